/* The checks on a caller's arrays. */
#ifndef RECON_API_ARRAYS_H
#define RECON_API_ARRAYS_H

#include "recon/job/options.h"

/* Only one of them is written. */
struct callers_arrays {
    struct image projections, volume;
};

struct callers_arrays arrays_of(const float *projections, sartre_shape scan, const float *volume,
                                sartre_shape grid);

/* Refuses shapes that cannot be, and options that are for files. The volume's shape becomes --size.
 */
sartre_status arrays_take_shapes(struct options *options, const struct callers_arrays *arrays,
                                 struct error *error);

/* Refuses arrays that are NULL, or that overlap. Their shapes must have been checked. */
sartre_status arrays_check(const struct callers_arrays *arrays, struct error *error);

/* `names` ends with NULL. */
sartre_status refuse_given(const struct options *options, const char *const *names,
                           const char *reason, struct error *error);

#endif
