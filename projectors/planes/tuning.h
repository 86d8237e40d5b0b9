/* How the variants of this folder lay out their work on one slab. */
#ifndef PROJECTORS_PLANES_TUNING_H
#define PROJECTORS_PLANES_TUNING_H

#include <stdbool.h>
#include <stdint.h>

struct planes_tuning {
    int lanes, wide, rounds;             /* of resample.cl */
    int forward_items, forward_cells[2]; /* a group's work-items, and its cells along u and v */
    int pass;                            /* the most planes in one forward launch */
    int slots;          /* layers are made while a launch has no more groups than this */
    bool whole_columns; /* a window spans the slab's depth, and one tile along v its shadow */
    int back_items, back_voxels[3]; /* a group's work-items, and its voxels along x, y and z */
    bool chunks_first;
    /* The scratch buffer starts with room for resampling some views, and goes on with room for the
     * cells of perhaps more. Both count floats. */
    int64_t resampling_room, cell_room;
};

#endif
