/* The arrays of a job, and where each slab's part of them lies in its buffers. Needs no device. */
#ifndef PARTITION_MEMORY_LAYOUT_H
#define PARTITION_MEMORY_LAYOUT_H

#include "partition/memory/box.h"
#include "partition/plan/plan.h"

/* A float32 array that is spread over the slabs. Whoever needs one defines it as a constant, adds
 * it to the job's list before planning, and names it by its address. It starts as zeros. */
struct array {
    const char *name;
    enum { ARRAY_VOLUME, ARRAY_RAYS } kind;
    /* If not 0, a slab holds its own slices and this many on each side, with no padding. Such a
     * volume is for stencils: it cannot be projected, or combined with one that has no halo. */
    int halo;
    bool saved; /* in checkpoints */
};

enum { MAX_ARRAYS = 16 };

struct arrays {
    const struct array *list[MAX_ARRAYS];
    int count;
};

/* Adding an array again changes nothing. */
static inline void arrays_add(struct arrays *arrays, const struct array *array)
{
    for (int i = 0; i < arrays->count; i++)
        if (arrays->list[i] == array)
            return;
    arrays->list[arrays->count++] = array;
}

/* Zeros surround a slab's voxels, so that the projectors' inner loops need no bounds test. */
enum { VOLUME_PAD = 2 };

/* One slab's layout. Its rays are stored [step of the schedule][column][row of the band]. */
struct layout {
    const struct plan *plan;
    const struct slab *slab;
    struct box voxels;
    int64_t *ray_starts;  /* [step], and one more: the rays of all earlier steps */
    int64_t subset_bytes; /* of the subset with the most rays */
    /* A worker has one scratch buffer, and one pinned buffer on the host, for all its slabs. This
     * is the least that the slab needs of the first, and of each half of the second. */
    int64_t scratch_bytes, staging_bytes;
    int64_t transit_bytes; /* 0, or the same for the store's `transit` */
    int reformed_rows;     /* 0, or how many rows of y go to or from the split form at once */
};

/* A column of voxels starts on a multiple of `alignment` floats. Unless `padded`, no zeros need lie
 * between one column and the next. */
sartre_status layout_create(struct layout *layout, const struct plan *plan, int slab, int alignment,
                            bool padded, struct error *error);
void layout_free(struct layout *layout);

/* The slab's part of a volume, and the size of its buffer. */
struct box layout_volume(const struct layout *layout, const struct array *array);
int64_t layout_volume_bytes(const struct layout *layout, const struct array *array);

/* The slab's band in one step, counted from the start of the step's subset. */
struct box layout_band(const struct layout *layout, int subset, int step);
int64_t layout_subset_bytes(const struct layout *layout, int subset);

/* The part of a box that has these z. */
struct box box_cut(struct box box, struct span z);

static inline int64_t box_bytes(struct box box)
{
    return INT64_C(4) * box.nx * box.ny * box.depth;
}

#endif
