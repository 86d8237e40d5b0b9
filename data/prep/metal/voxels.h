/* The voxels that hold metal: taken from a first volume, and put back into the last. */
#ifndef DATA_PREP_METAL_VOXELS_H
#define DATA_PREP_METAL_VOXELS_H

#include "data/prep/extent.h"

/* x is a column of the slices, y a row and z a slice. */
struct metal_voxel {
    int x, y, z;
    float value;
};

/* It starts as zeros, but for the threshold. */
struct metal_voxels {
    double threshold;
    struct metal_voxel *list; /* in the order of the volume */
    int64_t count, capacity;
    struct image shape; /* of that volume */
};

/* Lists the voxels above the threshold, and their neighbours in the slice, which hold the rest of
 * the metal's blurred edge. It refuses a threshold that takes a quarter of the volume. */
struct page_writer metal_voxels_writer(struct metal_voxels *voxels);

/* Puts a list that was joined from several in order. */
void metal_voxels_sort(struct metal_voxels *voxels);

/* The place in the list of the first voxel that is not before this one. */
int64_t metal_voxels_seek(const struct metal_voxels *voxels, int x, int y, int z);

/* The state of a writer that puts the metal into a volume on its way to another writer. */
struct metal_pasting {
    const struct metal_voxels *voxels;
    struct margins margins; /* by which the voxels' volume is larger */
    float most;             /* that a voxel may be */
    const struct page_writer *to;
};

struct page_writer metal_pasting_writer(struct metal_pasting *pasting);

#endif
