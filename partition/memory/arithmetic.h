/* Arithmetic on one slab's part of the arrays. Two arrays in one call must be of one kind. */
#ifndef PARTITION_MEMORY_ARITHMETIC_H
#define PARTITION_MEMORY_ARITHMETIC_H

#include "partition/memory/store.h"

/* Queues the formula for the values of `y` that have these z. `x` is NULL if it is not used. */
sartre_status slab_combine(struct store *store, int slab, struct formula formula,
                           const struct array *x, const struct array *y, struct span z,
                           struct error *error);

/* The same for all z, with `x` multiplied by the weights first. `y` is left in the form that
 * `y_scale` gives in store_take_as. */
sartre_status slab_combine_weighted(struct store *store, int slab, struct formula formula,
                                    const struct array *weights, const struct array *x,
                                    const struct array *y, float y_scale, struct error *error);

/* Queues product = weights rays, for one subset. */
sartre_status slab_multiply_rays(struct store *store, int slab, int subset, struct operand weights,
                                 struct operand rays, struct operand product, struct error *error);

/* The next two wait for the device. They take a slab's own slices or counted rows, so that all
 * slabs together take each value once, and they pass over rays that are NaN in `x`. */

/* Both factors are multiplied by `scale` on the device, to keep their product within float32.
 * `weights` may be NULL. */
sartre_status slab_dot(struct store *store, int slab, const struct array *weights,
                       const struct array *x, const struct array *y, double scale, double *dot,
                       struct error *error);

/* Raises `extremes` to the largest value and the largest negated one, or both to INFINITY if a
 * value is not finite. Of a volume, only the voxels within `window` count, unless that is NULL. */
sartre_status slab_extremes(struct store *store, int slab, const struct array *x,
                            const struct grid *window, double extremes[2], struct error *error);

/* The part of a box that lies within a smaller grid, in the middle of one of `nz` slices. */
struct box box_window(struct box box, int nz, const struct grid *window);

#endif
