/* How the stack variants lay out their work on one slab. */
#ifndef PROJECTORS_STACK_TUNING_H
#define PROJECTORS_STACK_TUNING_H

#include <stdbool.h>

struct stack_tuning {
    struct {
        int lanes, run; /* along z, so many neighbouring work-items take so many slices each */
        int tile;       /* a group's columns of voxels along x */
        int block;      /* the widest block of a forward pass */
        bool chunks_first;
    } vectors;
    struct {
        int cluster; /* the most views in a forward group */
        int window;  /* the voxels of each plane that a forward group can hold */
        float strip; /* a width in voxels that at most 32 rays of a view cross */
        int longest; /* the most planes in a forward pass */
    } tensors;
};

#endif
