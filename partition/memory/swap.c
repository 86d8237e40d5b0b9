#include "partition/memory/swap.h"

#include <stdlib.h>

sartre_status swap_open(struct swap *swap, struct device *device, const cl_command_queue queues[2],
                        int slot_count, int64_t slot_bytes, int item_count, struct error *error)
{
    *swap = (struct swap){device, queues[0], queues[1], .slot_count = slot_count};
    TRY(ALLOCATE(swap->items, item_count, error));
    swap->item_count = item_count;
    for (struct slot *slot = swap->slots; slot < swap->slots + slot_count; slot++) {
        slot->item = -1;
        TRY(device_allocate(device, slot_bytes, NULL, &slot->buffer, error));
        TRY(device_mark(device, &slot->last, error));
    }
    return SARTRE_OK;
}

void swap_close(struct swap *swap)
{
    if (swap->device)
        device_drain(swap->device);
    for (int i = 0; i < swap->item_count; i++) {
        event_release(&swap->items[i].saved);
        pinned_free(&swap->items[i].host, swap->device);
    }
    for (int i = 0; i < swap->slot_count; i++) {
        event_release(&swap->slots[i].last);
        device_release(swap->device, &swap->slots[i].buffer);
    }
    free(swap->items);
    *swap = (struct swap){0};
}

/* Makes a copy that has just been queued the slot's last command, and starts it. */
static sartre_status follow(struct swap *swap, struct slot *slot, cl_int code, cl_event copy,
                            enum lane lane, struct error *error)
{
    const char *name = lane == LANE_IN ? "streaming in" : "streaming out";
    event_release(&slot->last);
    slot->last = copy;
    TRY(device_queued(swap->device, code, copy, name, lane, error));
    return device_check(swap->device, clFlush(lane == LANE_IN ? swap->in_queue : swap->out_queue),
                        name, error);
}

static sartre_status put_back(struct swap *swap, struct slot *slot, struct error *error)
{
    if (!slot->changed || swap->items[slot->item].bytes == 0)
        return SARTRE_OK;
    struct item *item = &swap->items[slot->item];
    if (!item->host.memory)
        TRY(pinned_create(&item->host, swap->device, item->bytes, error));
    cl_event copy = NULL;
    const cl_int code =
        clEnqueueReadBuffer(swap->out_queue, slot->buffer, CL_FALSE, 0, (size_t)item->bytes,
                            item->host.memory, 1, &slot->last, &copy);
    TRY(follow(swap, slot, code, copy, LANE_OUT, error));
    event_release(&item->saved);
    clRetainEvent(item->saved = copy);
    return SARTRE_OK;
}

static sartre_status replace(struct swap *swap, struct slot *slot, int index, struct error *error)
{
    const struct item *item = &swap->items[index];
    TRY(put_back(swap, slot, error));
    *slot = (struct slot){slot->buffer, index, slot->last, .blank = !item->saved};
    if (slot->blank)
        return SARTRE_OK;
    const cl_event before[] = {slot->last, item->saved};
    cl_event copy = NULL;
    const cl_int code =
        clEnqueueWriteBuffer(swap->in_queue, slot->buffer, CL_FALSE, 0, (size_t)item->bytes,
                             item->host.memory, 2, before, &copy);
    return follow(swap, slot, code, copy, LANE_IN, error);
}

/* The slot that holds an item. Failing that an empty one, or the one that is furthest behind. */
static struct slot *slot_for(struct swap *swap, int item, struct span wanted)
{
    struct slot *spare = swap->slots;
    int furthest = 0;
    for (struct slot *slot = swap->slots; slot < swap->slots + swap->slot_count; slot++) {
        if (slot->item == item)
            return slot;
        const int distance = slot->item < 0                   ? swap->item_count
                             : span_holds(wanted, slot->item) ? 0
                                                              : abs(slot->item - item);
        if (distance > furthest)
            furthest = distance, spare = slot;
    }
    return spare;
}

/* Fills the slots with the item and those that follow it, the nearest first. */
static sartre_status move_to(struct swap *swap, int item, struct error *error)
{
    const bool down = swap->current && swap->current->item == item + 1;
    const int first = down ? item + 1 - swap->slot_count : item;
    const struct span wanted = {MAX(first, 0), MIN(first + swap->slot_count, swap->item_count)};
    if (swap->current)
        TRY(device_mark(swap->device, &swap->current->last, error));
    for (int next = item; span_holds(wanted, next); next += down ? -1 : 1) {
        struct slot *slot = slot_for(swap, next, wanted);
        if (slot->item != next)
            TRY(replace(swap, slot, next, error));
    }
    struct slot *slot = swap->current = slot_for(swap, item, wanted);
    TRY(device_hold_kernels(swap->device, slot->last, error));
    if (slot->blank)
        TRY(device_fill(swap->device, slot->buffer, swap->items[item].bytes, 0, error));
    slot->blank = false;
    return SARTRE_OK;
}

sartre_status swap_take(struct swap *swap, int item, enum use use, cl_mem *buffer,
                        struct error *error)
{
    if (!swap->current || swap->current->item != item)
        TRY(move_to(swap, item, error));
    swap->current->changed |= use == USE_CHANGE;
    *buffer = swap->current->buffer;
    return SARTRE_OK;
}
