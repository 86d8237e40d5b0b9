/* Launches for variants whose kernels are the `forward`, `stage` and `back` of common.cl. */
#ifndef PROJECTORS_LAUNCHES_H
#define PROJECTORS_LAUNCHES_H

#include "projectors/projector.h"

/* These read the volume and the rays as float32. */
variant_forward floats_forward;
variant_back floats_back;

/* These read halves, which are scaled to suit the values. The packed copy of the volume is made
 * when a projection needs it, and SART's update keeps it up to date. */
variant_forward halves_forward;
variant_back halves_back;

/* On x by y work-items, in the variant's groups. */
sartre_status launch_plain(struct projector *projector, int kernel, int64_t x, int64_t y,
                           const struct argument *arguments, struct error *error);

static inline struct span steps_of(const struct projector *projector, int subset)
{
    return projector->layout->plan->schedule->subsets[subset];
}

#endif
