/* From what a detector recorded to line integrals of attenuation. */
#ifndef DATA_PREP_ATTENUATION_H
#define DATA_PREP_ATTENUATION_H

#include "data/image.h"

#include <stdbool.h>

/* The detector's response to the open beam and to none: one page each, or a level for all. */
struct levels {
    struct image flat, dark; /* used where they have values */
    double white;
};

/* value = -ln((value - dark) / (flat - dark)). A ray for which that is no number becomes NaN. */
void attenuation_from_counts(struct image *projections, const struct levels *levels);

/* Infinities become NaN. */
void attenuation_drop_infinite(struct image *projections);

/* Whether the detector's sides, where air is expected, are brighter than its middle. */
bool looks_like_counts(const struct image *projections);

/* Creates one page, the mean of the finite values in the frames. */
sartre_status average_frames(const struct image *frames, struct image *mean, struct error *error);

#endif
