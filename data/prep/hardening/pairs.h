/* Pairs of voxels that lie away from edges. Two that are of one material differ only by noise, once
 * the hardening is corrected. */
#ifndef DATA_PREP_HARDENING_PAIRS_H
#define DATA_PREP_HARDENING_PAIRS_H

#include "data/prep/hardening/plateaus.h"

enum { PATCHES_ACROSS = 12, PATCHES = PATCHES_ACROSS * PATCHES_ACROSS };

/* Voxels that differ by this part of the level agree, even with no noise: FBP is no more exact. */
#define EXACT 0.002

struct voxel_pair {
    struct responses difference;
    struct responses grain; /* the like difference of the slices' grain */
    int patch;              /* the part of the slices that it lies in */
};

/* It starts as zeros. Each curve's values are in units of its level. */
struct voxel_pairs {
    struct voxel_pair *list;
    int count, in_air;
    struct plateaus plateaus;
    struct squares noise; /* gives a pair's variance for each blend */
    bool *is_usable;      /* [voxel] */
};

/* Smooths the slices if they are noisy. */
sartre_status voxel_pairs_create(struct voxel_pairs *pairs, struct slices *slices,
                                 struct error *error);
void voxel_pairs_free(struct voxel_pairs *pairs);

/* Fills the list. Edges are sought in the slices as this blend corrects them. */
void voxel_pairs_choose(struct voxel_pairs *pairs, const struct slices *slices, struct blend blend);

/* The blend for which the most pairs agree. */
struct estimate flattest(struct voxel_pairs *pairs, const struct slices *slices);

#endif
