/* Removes bright spots (zingers), which stray photons leave by hitting the sensor itself.
 *
 * A ray is judged against the ring of 16 rays two pixels away, so that a spot may be 2 x 2 pixels.
 * An edge or a line brightens at least two of the ring as well, and is spared. A detector of one
 * row takes the views before and after for its missing rows. */
#ifndef DATA_PREP_SPOTS_H
#define DATA_PREP_SPOTS_H

#include "data/stream.h"

#define DEFAULT_SPOT_THRESHOLD 5.0

struct spots {
    struct page_reader from;
    float threshold; /* in standard deviations of the local noise */
};

/* Wraps the reader in the correction. `job` must outlive it. */
void spots_open(struct spots *job, double threshold, struct page_reader *projections);

#endif
