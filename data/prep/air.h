/* Removes the source's drift, by making the air beside the object read zero in each view. All rows
 * share one correction, since correcting each alone would turn noise into streaks. */
#ifndef DATA_PREP_AIR_H
#define DATA_PREP_AIR_H

#include "data/stream.h"

/* What a view reads in air: level + slope * column. */
struct baseline {
    float level, slope;
};

struct air {
    struct page_reader from;
    struct span columns[2];     /* the second may be empty, and then there is no slope */
    struct baseline *baselines; /* [view] */
};

/* Measures the air in every view, and wraps the reader in the correction. `job` must outlive it. */
sartre_status air_open(struct air *job, const struct span columns[2],
                       struct page_reader *projections, struct error *error);
void air_close(struct air *job);

#endif
