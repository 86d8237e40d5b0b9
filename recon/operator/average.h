/* Slabs that overlap. With SYNC_ITERATION each slab sweeps a whole iteration alone. Then the voxels
 * that several hold are averaged, each slab weighted by its band's share of that voxel's
 * backprojection weight. Where no slabs overlap, these functions do nothing. */
#ifndef RECON_OPERATOR_AVERAGE_H
#define RECON_OPERATOR_AVERAGE_H

#include "recon/operator/vectors.h"

/* Such slabs are summed where they lie on the device, so they cannot be streamed. */
static inline bool slabs_overlap(enum sync sync, const struct view_matrices *matrices)
{
    return sync == SYNC_ITERATION && matrices->alignment != ALIGNMENT_STACK;
}

/* Before the slabs are cut, after they are laid out, and once they are open. */
void average_declare(struct linear_operator *op);
void average_place_slices(struct pair *pair);
sartre_status average_prepare(struct linear_operator *op, struct error *error);

/* A slice that several slabs hold becomes, in each: the sum of theirs; their average; or that of
 * the slab which writes it out. */
sartre_status slices_sum(struct linear_operator *op, const struct array *array,
                         struct error *error);
sartre_status slices_average(struct linear_operator *op, struct limits limits, struct error *error);
sartre_status slices_follow_owners(struct linear_operator *op, const struct array *array,
                                   struct error *error);

#endif
