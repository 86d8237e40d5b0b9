/* The operator's passes over the views. Rays that the scan leaves out are no rows of A. */
#ifndef RECON_OPERATOR_PASSES_H
#define RECON_OPERATOR_PASSES_H

#include "recon/operator/vectors.h"

/* The next three work on one subset, or on EVERY_SUBSET. The other subsets' rays are not touched.
 */
enum { EVERY_SUBSET = -1 };

/* rays = A x */
sartre_status operator_forward(struct linear_operator *op, int subset, const struct array *x,
                               const struct array *rays, struct error *error);

/* rays = measured - A x */
sartre_status operator_residual(struct linear_operator *op, int subset, const struct array *x,
                                const struct array *rays, struct error *error);

/* x = transpose(A) rays, each times its weight if it has one. */
sartre_status operator_adjoint(struct linear_operator *op, int subset, const struct array *rays,
                               const struct array *x, struct error *error);

/* One iteration of SART on the volume, or of ART if the rounds are by class: each subset in turn is
 * projected and then corrected. Over the last part `taper` of the subsets, the relaxation falls
 * evenly towards 0. `misfit` is the sum of (measured - projected)^2, with each ray
 * taken just before its own correction. */
sartre_status operator_sweep(struct linear_operator *op, double relax, double taper,
                             struct limits limits, double *misfit, struct error *error);

/* The sum of (measured - projected)^2 over all subsets that were corrected, or whose gradient was
 * found, since the last call. */
sartre_status operator_take_misfit(struct linear_operator *op, double *misfit, struct error *error);

/* The rest are the steps of those passes, for the operator's other files. */

/* Queues one slab's projection in one wave, or its correction by SART. */
sartre_status slab_project(struct linear_operator *op, int slab, int subset, int wave,
                           const struct array *x, double largest, struct error *error);
sartre_status slab_correct(struct linear_operator *op, int slab, int subset, struct update update,
                           struct error *error);

/* Leaves the whole projection of a subset in the WORK_PARTIAL of each of the worker's slabs. */
sartre_status worker_project(struct linear_operator *op, int worker, int subset,
                             const struct array *x, double largest, struct error *error);

/* Adds `factor` times the transpose of a subset's rays to `x`. */
sartre_status slab_add_transpose(struct linear_operator *op, int slab, int subset,
                                 struct operand rays, double factor, const struct array *x,
                                 double largest, struct error *error);

#endif
