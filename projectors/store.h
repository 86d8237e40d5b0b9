/* The device memory of one worker's slabs. Normally each slab has buffers of its own. A worker that
 * streams keeps the large arrays on the host instead, and its slabs share buffers for them. */
#ifndef PROJECTORS_STORE_H
#define PROJECTORS_STORE_H

#include "partition/memory/swap.h"
#include "projectors/layout.h"

struct store {
    struct device *device;
    const struct plan *plan;
    struct span slabs;
    cl_mem own[MAX_SLABS_A_WORKER][BUFFER_COUNT], scratch[BUFFER_COUNT];
    struct swap swaps[BUFFER_COUNT];
    int mirrored; /* the slab whose halves are in a shared mirror, or -1 */
};

struct footprint {
    int64_t device, largest_buffer, host; /* bytes */
};

/* `layouts` has one for each slab of the plan. */
struct footprint store_footprint(const struct plan *plan, struct span slabs,
                                 const struct layout *layouts);

/* All starts as zeros, but for the views. */
sartre_status store_open(struct store *store, struct device *device, const struct plan *plan,
                         struct span slabs, const struct layout *layouts, struct error *error);
void store_close(struct store *store);

/* Where a slab's array is for the commands queued next; NULL if it is on the host until taken. Of
 * the measured rays, that is the part of `subset`. */
cl_mem store_find(const struct store *store, int slab, enum buffer buffer);
sartre_status store_take(struct store *store, int slab, enum buffer buffer, int subset,
                         enum use use, cl_mem *memory, struct error *error);

#endif
