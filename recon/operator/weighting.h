/* An operator whose rays have weights W. Its passes then serve weighted least squares: dot products
 * of rays and misfits are weighted, and the adjoint is transpose(A) W. */
#ifndef RECON_OPERATOR_WEIGHTING_H
#define RECON_OPERATOR_WEIGHTING_H

#include "recon/operator/operator.h"

/* Each ray's weight, from 0 to 1. */
extern const struct array weights_array;

/* What each voxel's correction is multiplied by, so that low weights do not slow it down. A factor
 * that belongs to the voxel, and not to the ray, leaves the solution where it is. */
extern const struct array pace_array;

/* Adds the arrays that a weighted operator needs, if it is one. For operator_plan. */
void weighting_declare(struct demands *demands);

/* The slab's weights of one subset. Their buffer is NULL if the rays are not weighted. */
sartre_status slab_take_weights(struct linear_operator *op, int slab, int subset,
                                struct operand *weights, struct error *error);

/* Sets pace_array from the weights, for sweeps with this relaxation, or 0 if there will be none. It
 * must be called again whenever the weights change. It takes up to three backprojections. */
sartre_status operator_find_pace(struct linear_operator *op, double relax, struct error *error);

/* Queues SART's correction of a slab by the residuals in WORK_PARTIAL, at each voxel's pace. */
sartre_status slab_correct_at_pace(struct linear_operator *op, int slab, int subset,
                                   struct update update, struct error *error);

#endif
