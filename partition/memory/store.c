#include "partition/memory/store.h"

#include <stdio.h>

static const char source[] = {
#include "partition/memory/box.h.inc"

#include "partition/memory/arrays.cl.inc"
    0};

enum { REFORM_GROUP = 256 }; /* as wide as the groups of the kernels that need the split form */

static const struct layout *first_layout(const struct store *store)
{
    return &store->layouts[store->slabs.first];
}

/* The buffers that an array is swapped through, or 0 if it stays on the device. With two, one can
 * be copied while kernels use the other; with three, copies go both ways at once. */
static int slots_for(const struct store *store, int array)
{
    const struct slab *slab = first_layout(store)->slab;
    if (store->arrays->list[array]->kind == ARRAY_RAYS)
        return slab->streaming == STREAM_NOTHING ? 0 : slab->streaming == STREAM_TIGHTLY ? 1 : 2;
    if (array == 0 && slab->streaming == STREAM_SLABS)
        return 3 + slab->spare_slots;
    return slab->streaming >= STREAM_SLABS;
}

int store_volume_slots(const struct store *store)
{
    return slots_for(store, 0);
}

/* An array is kept as items: one for each slab or, if rays are swapped, for each slab and subset.
 * The items of rays are numbered in the order in which an iteration visits them. */
static bool by_subset(const struct store *store, int array)
{
    return store->arrays->list[array]->kind == ARRAY_RAYS && slots_for(store, array) > 0;
}

static int item_count(const struct store *store, int array)
{
    return span_count(store->slabs) *
           (by_subset(store, array) ? first_layout(store)->plan->schedule->subset_count : 1);
}

static int64_t item_bytes(const struct store *store, int array, int item)
{
    const int slabs = span_count(store->slabs), subset = item / slabs;
    const struct layout *layouts = first_layout(store);
    if (by_subset(store, array))
        return layout_subset_bytes(&layouts[slab_in_turn(item % slabs, slabs, subset)], subset);
    return store->arrays->list[array]->kind == ARRAY_RAYS
               ? 4 * layouts[item].ray_starts[layouts->plan->schedule->view_count]
               : layout_volume_bytes(&layouts[item], store->arrays->list[array]);
}

static struct footprint array_footprint(const struct store *store, int array)
{
    int64_t total = 0, largest = 0;
    for (int item = 0; item < item_count(store, array); item++) {
        total += item_bytes(store, array, item);
        largest = MAX(largest, item_bytes(store, array, item));
    }
    const int slots = MIN(slots_for(store, array), item_count(store, array));
    return (struct footprint){slots > 0 ? slots * largest : total, largest,
                              .streamed = slots > 0 ? total : 0};
}

struct footprint store_footprint(const struct store *store)
{
    struct footprint all = {0};
    FOR_SPAN (slab, store->slabs) {
        all.scratch = MAX(all.scratch, store->layouts[slab].scratch_bytes);
        all.staging = MAX(all.staging, store->layouts[slab].staging_bytes);
        all.transit = MAX(all.transit, store->layouts[slab].transit_bytes);
        all.reforming = MAX(all.reforming, INT64_C(4) * store->layouts[slab].reformed_rows *
                                               store->layouts[slab].voxels.y_stride);
    }
    all.device = all.scratch + all.transit + all.reforming;
    all.largest_buffer = MAX(all.scratch, all.transit);
    for (int array = 0; array < store->arrays->count; array++) {
        const struct footprint one = array_footprint(store, array);
        all.device += one.device;
        all.streamed += one.streamed;
        all.largest_buffer = MAX(all.largest_buffer, one.largest_buffer);
    }
    return all;
}

static sartre_status open_array(struct store *store, int array, cl_command_queue queues[2],
                                struct error *error)
{
    const int items = item_count(store, array), slots = MIN(slots_for(store, array), items);
    if (slots == 0) {
        for (int item = 0; item < items; item++)
            TRY(device_allocate(store->device, item_bytes(store, array, item), NULL,
                                &store->own[item][array], error));
        return SARTRE_OK;
    }
    for (int i = 0; i < 2; i++)
        if (!queues[i])
            TRY(device_add_queue(store->device, &queues[i], error));
    struct swap *swap = &store->swaps[array];
    TRY(swap_open(swap, store->device, queues, slots, array_footprint(store, array).largest_buffer,
                  items, error));
    for (int item = 0; item < items; item++)
        swap->items[item].bytes = item_bytes(store, array, item);
    return SARTRE_OK;
}

sartre_status store_open(struct store *store, struct device *device, struct error *error)
{
    store->device = device;
    cl_command_queue queues[2] = {NULL, NULL};
    for (int array = 0; array < store->arrays->count; array++)
        TRY(open_array(store, array, queues, error));
    const struct footprint footprint = store_footprint(store);
    TRY(device_allocate(device, footprint.scratch, NULL, &store->scratch, error));
    TRY(staging_create(&store->staging, device, footprint.staging, error));
    if (footprint.reforming > 0)
        TRY(device_allocate(device, footprint.reforming, NULL, &store->reforming, error));
    if (footprint.transit > 0) {
        TRY(device_allocate(device, footprint.transit, NULL, &store->transit.buffer, error));
        TRY(queues[1] ? SARTRE_OK : device_add_queue(device, &queues[1], error));
        store->transit.queue = queues[1];
        TRY(device_mark(device, &store->transit.vacated, error));
    }
    store->kernels[STORE_COMBINE].name = "combine";
    store->kernels[STORE_REDUCE].name = "reduce";
    store->kernels[STORE_REORDER].name = "reorder";
    store->kernels[STORE_REFORM].name = "reform";
    char defines[32];
    snprintf(defines, sizeof defines, "-DREORDER_RUN=%d", REORDER_RUN);
    return kernels_build(device, (const char *[]){source}, 1, defines, store->kernels,
                         STORE_KERNELS, error);
}

void store_close(struct store *store)
{
    if (store->staging.device)
        staging_free(&store->staging);
    kernels_release(store->kernels, STORE_KERNELS);
    device_release(store->device, &store->scratch);
    device_release(store->device, &store->reforming);
    device_release(store->device, &store->transit.buffer);
    event_release(&store->transit.vacated);
    for (int array = 0; array < MAX_ARRAYS; array++) {
        swap_close(&store->swaps[array]);
        for (int i = 0; i < span_count(store->slabs); i++)
            device_release(store->device, &store->own[i][array]);
    }
}

static sartre_status reform(struct store *store, const struct layout *layout, float old_scale,
                            struct operand volume, struct error *error)
{
    const struct box *box = &layout->voxels;
    for (int y = 0; y < box->ny; y += layout->reformed_rows) {
        const int64_t rows = MIN(layout->reformed_rows, box->ny - y);
        const offset_t start = box->origin + (offset_t)y * box->y_stride;
        const cl_int code = clEnqueueCopyBuffer(store->device->queue, volume.buffer,
                                                store->reforming, 4 * (size_t)start, 0,
                                                4 * (size_t)(rows * box->y_stride), 0, NULL, NULL);
        TRY(device_check(store->device, code, "copying on the device", error));
        TRY(kernel_launch(store->device, &store->kernels[STORE_REFORM],
                          (struct launch){{box->y_stride, rows, 1}, REFORM_GROUP},
                          ARGUMENTS(BUFFER(store->reforming), ARGUMENT(old_scale),
                                    BUFFER(volume.buffer), ARGUMENT(start), ARGUMENT(box->y_stride),
                                    ARGUMENT(volume.scale)),
                          error));
    }
    return SARTRE_OK;
}

sartre_status store_take_as(struct store *store, int slab, const struct array *array, int subset,
                            enum use use, float scale, struct operand *operand, struct error *error)
{
    int index = 0;
    while (index < store->arrays->count && store->arrays->list[index] != array)
        index++;
    if (index == store->arrays->count)
        return FAIL(error, "the array '%s' was not declared", array->name);
    const int own = slab - store->slabs.first, slabs = span_count(store->slabs);
    const float old_scale = store->scales[own][index];
    if (use == USE_CHANGE)
        store->versions[own][index] = ++store->last_version;
    store->scales[own][index] = scale;
    *operand = (struct operand){store->own[own][index], 0, store->versions[own][index], scale};
    const struct layout *layout = &store->layouts[slab];
    if (operand->buffer && array->kind == ARRAY_RAYS)
        operand->start = layout->ray_starts[layout->plan->schedule->subsets[subset].first];
    const int item =
        array->kind == ARRAY_RAYS ? subset * slabs + slab_in_turn(own, slabs, subset) : own;
    if (!operand->buffer)
        TRY(swap_take(&store->swaps[index], item, scale != old_scale ? USE_CHANGE : use,
                      &operand->buffer, error));
    return scale != old_scale ? reform(store, layout, old_scale, *operand, error) : SARTRE_OK;
}

sartre_status store_reorder(struct store *store, struct operand operand, struct box box,
                            int inwards, float factor, struct place pages, struct error *error)
{
    const offset_t start = pages.offset / 4;
    box.origin += operand.start;
    const struct launch launch = {{box.nx, box.ny, divide_up(box.depth, REORDER_RUN)}, STORE_GROUP};
    return kernel_launch(store->device, &store->kernels[STORE_REORDER], launch,
                         ARGUMENTS(ARGUMENT(box), ARGUMENT(inwards), ARGUMENT(factor),
                                   BUFFER(operand.buffer), BUFFER(pages.buffer), ARGUMENT(start)),
                         error);
}
