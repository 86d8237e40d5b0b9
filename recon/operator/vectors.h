/* Arithmetic on whole arrays. Two arrays in one call must be of one kind. */
#ifndef RECON_OPERATOR_VECTORS_H
#define RECON_OPERATOR_VECTORS_H

#include "recon/operator/operator.h"

/* Of a voxel, in 1/mm. Either may be infinite. */
struct limits {
    double low, high;
};

/* y = a x + b y. If a is 0, x may be NULL. */
sartre_status array_axpby(struct linear_operator *op, double a, const struct array *x, double b,
                          const struct array *y, struct error *error);

/* y = x y, value by value. */
sartre_status array_multiply(struct linear_operator *op, const struct array *x,
                             const struct array *y, struct error *error);
sartre_status array_clamp(struct linear_operator *op, const struct array *y, struct limits limits,
                          struct error *error);

/* Any formula of partition/memory/box.h. */
sartre_status array_combine(struct linear_operator *op, struct formula formula,
                            const struct array *x, const struct array *y, struct error *error);

/* The slabs' parts are added in their order, and what several hold counts once. Rays that are NaN
 * in `x` are left out, and the others count by their weights if they have any. */
sartre_status array_dot(struct linear_operator *op, const struct array *x, const struct array *y,
                        double *dot, struct error *error);

/* The same with these weights, or with none if they are NULL. */
sartre_status array_weighted_dot(struct linear_operator *op, const struct array *weights,
                                 const struct array *x, const struct array *y, double *dot,
                                 struct error *error);

/* Both ends are infinite if a value is not finite. Of a volume, only the middle that `window`
 * covers counts, unless that is NULL. If the slabs hold none of it, `high` is -INFINITY. */
sartre_status array_range(struct linear_operator *op, const struct array *x,
                          const struct grid *window, struct limits *range, struct error *error);

/* Raises `largest` to the largest size of a value. */
sartre_status array_bound(struct linear_operator *op, const struct array *x, double *largest,
                          struct error *error);

/* The sum of what the task finds for each slab, in slab order and over all ranks. */
typedef sartre_status slab_measure(struct linear_operator *op, struct store *store, int slab,
                                   const void *context, double *part, struct error *error);
sartre_status operator_sum_slabs(struct linear_operator *op, slab_measure *task,
                                 const void *context, double *sum, struct error *error);

#endif
