/* The arrays of one worker's slabs. Normally each slab has a buffer for each array. A worker that
 * streams keeps arrays on the host instead, and swaps them through a few buffers. */
#ifndef PARTITION_MEMORY_STORE_H
#define PARTITION_MEMORY_STORE_H

#include "partition/device/program.h"
#include "partition/memory/layout.h"
#include "partition/memory/swap.h"

enum { STORE_COMBINE, STORE_REDUCE, STORE_REORDER, STORE_REFORM, STORE_KERNELS };
enum { STORE_GROUP = 64, REORDER_RUN = 16 };

struct store {
    /* The planner sets these three. The first array is the one that is projected most. */
    const struct arrays *arrays;
    const struct layout *layouts; /* [slab of the plan] */
    struct span slabs;

    struct device *device;
    cl_mem own[MAX_SLABS_A_WORKER][MAX_ARRAYS];
    struct swap swaps[MAX_ARRAYS];
    int64_t versions[MAX_SLABS_A_WORKER][MAX_ARRAYS], last_version;
    float scales[MAX_SLABS_A_WORKER][MAX_ARRAYS]; /* as in struct operand */
    cl_mem scratch;                               /* holds nothing from one operation to the next */
    cl_mem reforming; /* rows that change their form, which may happen within an operation */
    /* Rays pass through this while the kernels go on. It is zeros unless the layouts have room. */
    struct conduit transit;
    struct staging staging;
    struct kernel kernels[STORE_KERNELS];
};

static inline struct conduit scratch_conduit(const struct store *store)
{
    return (struct conduit){store->scratch, store->device->queue, NULL};
}

/* In bytes. The last four are the sizes of those buffers, or of each half of the staging. */
struct footprint {
    int64_t device, largest_buffer, streamed, scratch, staging, transit, reforming;
};

/* Of a store that need not be open. */
struct footprint store_footprint(const struct store *store);

/* If slabs are streamed, how many of the volume's the device has room for. */
int store_volume_slots(const struct store *store);

sartre_status store_open(struct store *store, struct device *device, struct error *error);
void store_close(struct store *store);

/* A slab's part of a volume, or its rays of one subset, as a kernel's argument. */
struct operand {
    cl_mem buffer;
    offset_t start;  /* of the subset, in floats */
    int64_t version; /* a new number whenever the values may have changed */
    float scale;     /* of a volume in split form (see box.h), or 0 for floats */
};

/* Brings that part to the device, for all commands that are queued until the array's next part is
 * taken. A volume ignores `subset`. It is converted if it was last taken with another `scale`,
 * which must be 0 unless the layout has room for that. */
sartre_status store_take_as(struct store *store, int slab, const struct array *array, int subset,
                            enum use use, float scale, struct operand *operand,
                            struct error *error);

/* The same, as floats. */
static inline sartre_status store_take(struct store *store, int slab, const struct array *array,
                                       int subset, enum use use, struct operand *operand,
                                       struct error *error)
{
    return store_take_as(store, slab, array, subset, use, 0, operand, error);
}

/* Queues a copy of a box, times `factor`, between the operand and the host's order at `pages`. */
sartre_status store_reorder(struct store *store, struct operand operand, struct box box,
                            int inwards, float factor, struct place pages, struct error *error);

#endif
