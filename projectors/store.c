#include "projectors/store.h"

/* Where one kind of array is kept. */
struct keeping {
    enum { KEEP_OWN, KEEP_SCRATCH, KEEP_SHELF } how;
    int slots, items;
    int64_t largest, total; /* bytes of a buffer, and of all slabs' arrays */
};

static int64_t item_bytes(const struct plan *plan, int slab, int subset)
{
    int64_t rows = 0;
    FOR_SPAN (step, plan->schedule->subsets[subset])
        rows += span_count(plan->slabs[slab].bands[step].rows);
    return 4 * rows * plan->matrices->columns;
}

static int slots_for(enum buffer buffer, const struct slab *slab)
{
    const enum streaming streaming = slab->streaming;
    if (buffer == BUFFER_MEASURED && streaming >= STREAM_RAYS)
        return streaming == STREAM_TIGHTLY ? 1 : 2;
    if (buffer == BUFFER_VOLUME && streaming == STREAM_SLABS)
        return 3 + slab->spare_slots;
    const bool like_volume = buffer <= BUFFER_FLOW_Z && buffer != BUFFER_MIRROR;
    return like_volume && streaming >= STREAM_SLABS;
}

static struct keeping keeping_of(const struct plan *plan, struct span slabs,
                                 const struct layout *layouts, enum buffer buffer)
{
    const enum streaming streaming = plan->slabs[slabs.first].streaming;
    const int slots = slots_for(buffer, &plan->slabs[slabs.first]);
    const int parts = buffer == BUFFER_MEASURED ? plan->schedule->subset_count : 1;
    struct keeping keeping = {KEEP_OWN, .items = parts * span_count(slabs)};
    FOR_SPAN (slab, slabs) {
        keeping.largest = MAX(keeping.largest, layouts[slab].bytes[buffer]);
        keeping.total += layouts[slab].bytes[buffer];
    }
    /* These hold nothing that outlasts a slab's turn. */
    if ((buffer == BUFFER_STAGED && !plan->needs.ray_by_ray) ||
        (buffer == BUFFER_MEASURED && plan->needs.one_pass) ||
        (buffer == BUFFER_MIRROR && streaming >= STREAM_SLABS)) {
        keeping.how = KEEP_SCRATCH;
        keeping.slots = 1;
    } else if (slots > 0 && keeping.largest > 0) {
        keeping.how = KEEP_SHELF;
        keeping.slots = MIN(slots, keeping.items);
    }
    return keeping;
}

/* The rays' items follow the order of an iteration, and the others that of the slabs. */
static int place_of(struct span slabs, enum buffer buffer, int subset, int index)
{
    return buffer == BUFFER_MEASURED ? slab_in_turn(index, span_count(slabs), subset) : index;
}

static int64_t shelved_bytes(const struct plan *plan, struct span slabs,
                             const struct layout *layouts, enum buffer buffer, int item)
{
    const int subset = item / span_count(slabs);
    const int slab = slabs.first + place_of(slabs, buffer, subset, item % span_count(slabs));
    return buffer == BUFFER_MEASURED ? item_bytes(plan, slab, subset) : layouts[slab].bytes[buffer];
}

struct footprint store_footprint(const struct plan *plan, struct span slabs,
                                 const struct layout *layouts)
{
    struct footprint footprint = {0};
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        const struct keeping keeping = keeping_of(plan, slabs, layouts, buffer);
        footprint.device +=
            keeping.how == KEEP_OWN ? keeping.total : keeping.slots * keeping.largest;
        footprint.largest_buffer = MAX(footprint.largest_buffer, keeping.largest);
        for (int item = 0; keeping.how == KEEP_SHELF && item < keeping.items; item++)
            footprint.host += shelved_bytes(plan, slabs, layouts, buffer, item);
    }
    return footprint;
}

static sartre_status open_buffers(struct store *store, const struct layout *layouts,
                                  enum buffer buffer, cl_command_queue queues[2],
                                  struct error *error)
{
    const struct keeping keeping = keeping_of(store->plan, store->slabs, layouts, buffer);
    if (keeping.how == KEEP_SCRATCH)
        return device_allocate(store->device, keeping.largest, NULL, &store->scratch[buffer],
                               error);
    if (keeping.how == KEEP_OWN) {
        FOR_SPAN (slab, store->slabs)
            TRY(device_allocate(store->device, layouts[slab].bytes[buffer],
                                buffer == BUFFER_VIEWS ? layouts[slab].views : NULL,
                                &store->own[slab - store->slabs.first][buffer], error));
        return SARTRE_OK;
    }
    struct swap *swap = &store->swaps[buffer];
    for (int i = 0; i < 2; i++)
        if (!queues[i])
            TRY(device_add_queue(store->device, &queues[i], error));
    TRY(swap_open(swap, store->device, queues, keeping.slots, keeping.largest, keeping.items,
                  error));
    for (int item = 0; item < keeping.items; item++)
        swap->items[item].bytes = shelved_bytes(store->plan, store->slabs, layouts, buffer, item);
    return SARTRE_OK;
}

sartre_status store_open(struct store *store, struct device *device, const struct plan *plan,
                         struct span slabs, const struct layout *layouts, struct error *error)
{
    *store = (struct store){device, plan, slabs, .mirrored = -1};
    cl_command_queue queues[2] = {NULL, NULL};
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
        TRY(open_buffers(store, layouts, buffer, queues, error));
    return SARTRE_OK;
}

void store_close(struct store *store)
{
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        swap_close(&store->swaps[buffer]);
        device_release(store->device, &store->scratch[buffer]);
        for (int i = 0; i < span_count(store->slabs); i++)
            device_release(store->device, &store->own[i][buffer]);
    }
}

cl_mem store_find(const struct store *store, int slab, enum buffer buffer)
{
    return store->scratch[buffer] ? store->scratch[buffer]
                                  : store->own[slab - store->slabs.first][buffer];
}

sartre_status store_take(struct store *store, int slab, enum buffer buffer, int subset,
                         enum use use, cl_mem *memory, struct error *error)
{
    struct swap *swap = &store->swaps[buffer];
    const int item = subset * span_count(store->slabs) +
                     place_of(store->slabs, buffer, subset, slab - store->slabs.first);
    return swap->device ? swap_take(swap, item, use, memory, error) : SARTRE_OK;
}
