/* The slope and the curvature of the misfit, for solvers that descend it. The misfit of some
 * subsets is the sum over their rays of weight (measured - A x)^2 / 2, divided by their number of
 * views. */
#ifndef RECON_OPERATOR_GRADIENT_H
#define RECON_OPERATOR_GRADIENT_H

#include "recon/operator/passes.h"

/* descent = -gradient at the volume. It needs no array of rays. See also operator_take_misfit. */
sartre_status operator_descent(struct linear_operator *op, struct span subsets,
                               const struct array *descent, struct error *error);

/* Each voxel's longest step along the descent that overshoots for no subset, even if all voxels
 * take theirs at once. It overwrites `work` and the spare array. */
sartre_status operator_find_steps(struct linear_operator *op, const struct array *work,
                                  const struct array *steps, struct error *error);

#endif
