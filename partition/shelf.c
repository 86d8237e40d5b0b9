#include "partition/shelf.h"

#include <stdlib.h>

sartre_status shelf_open(struct shelf *shelf, struct device *device,
                         const cl_command_queue queues[2], int slot_count, int64_t slot_bytes,
                         int item_count, struct error *error)
{
    *shelf = (struct shelf){device, queues[0], queues[1], .slot_count = slot_count};
    TRY(ALLOCATE(shelf->items, item_count, error));
    shelf->item_count = item_count;
    for (struct slot *slot = shelf->slots; slot < shelf->slots + slot_count; slot++) {
        slot->item = -1;
        TRY(device_allocate(device, slot_bytes, NULL, &slot->buffer, error));
        TRY(device_mark(device, &slot->last, error));
    }
    return SARTRE_OK;
}

void shelf_close(struct shelf *shelf)
{
    if (shelf->device)
        device_drain(shelf->device);
    for (int i = 0; i < shelf->item_count; i++) {
        event_release(&shelf->items[i].saved);
        pinned_free(&shelf->items[i].host, shelf->device);
    }
    for (int i = 0; i < shelf->slot_count; i++) {
        event_release(&shelf->slots[i].last);
        device_release(shelf->device, &shelf->slots[i].buffer);
    }
    free(shelf->items);
    *shelf = (struct shelf){0};
}

/* Makes a copy that has just been queued the slot's last command, and starts it. */
static sartre_status follow(struct shelf *shelf, struct slot *slot, cl_int code, cl_event copy,
                            enum lane lane, struct error *error)
{
    const char *name = lane == LANE_IN ? "streaming in" : "streaming out";
    event_release(&slot->last);
    slot->last = copy;
    TRY(device_queued(shelf->device, code, copy, name, lane, error));
    return device_check(shelf->device,
                        clFlush(lane == LANE_IN ? shelf->in_queue : shelf->out_queue), name, error);
}

static sartre_status put_back(struct shelf *shelf, struct slot *slot, struct error *error)
{
    if (!slot->changed || shelf->items[slot->item].bytes == 0)
        return SARTRE_OK;
    struct item *item = &shelf->items[slot->item];
    if (!item->host.memory)
        TRY(pinned_create(&item->host, shelf->device, item->bytes, error));
    cl_event copy = NULL;
    const cl_int code =
        clEnqueueReadBuffer(shelf->out_queue, slot->buffer, CL_FALSE, 0, (size_t)item->bytes,
                            item->host.memory, 1, &slot->last, &copy);
    TRY(follow(shelf, slot, code, copy, LANE_OUT, error));
    event_release(&item->saved);
    clRetainEvent(item->saved = copy);
    return SARTRE_OK;
}

static sartre_status replace(struct shelf *shelf, struct slot *slot, int index, struct error *error)
{
    const struct item *item = &shelf->items[index];
    TRY(put_back(shelf, slot, error));
    *slot = (struct slot){slot->buffer, index, slot->last, .blank = !item->saved};
    if (slot->blank)
        return SARTRE_OK;
    const cl_event before[] = {slot->last, item->saved};
    cl_event copy = NULL;
    const cl_int code =
        clEnqueueWriteBuffer(shelf->in_queue, slot->buffer, CL_FALSE, 0, (size_t)item->bytes,
                             item->host.memory, 2, before, &copy);
    return follow(shelf, slot, code, copy, LANE_IN, error);
}

/* The slot that holds an item. Failing that an empty one, or the one that is furthest behind. */
static struct slot *slot_for(struct shelf *shelf, int item, struct span wanted)
{
    struct slot *spare = shelf->slots;
    int furthest = 0;
    for (struct slot *slot = shelf->slots; slot < shelf->slots + shelf->slot_count; slot++) {
        if (slot->item == item)
            return slot;
        const int distance = slot->item < 0                   ? shelf->item_count
                             : span_holds(wanted, slot->item) ? 0
                                                              : abs(slot->item - item);
        if (distance > furthest)
            furthest = distance, spare = slot;
    }
    return spare;
}

/* Fills the slots with the item and those that follow it, the nearest first. */
static sartre_status move_to(struct shelf *shelf, int item, struct error *error)
{
    const bool down = shelf->current && shelf->current->item == item + 1;
    const int first = down ? item + 1 - shelf->slot_count : item;
    const struct span wanted = {MAX(first, 0), MIN(first + shelf->slot_count, shelf->item_count)};
    if (shelf->current)
        TRY(device_mark(shelf->device, &shelf->current->last, error));
    for (int next = item; span_holds(wanted, next); next += down ? -1 : 1) {
        struct slot *slot = slot_for(shelf, next, wanted);
        if (slot->item != next)
            TRY(replace(shelf, slot, next, error));
    }
    struct slot *slot = shelf->current = slot_for(shelf, item, wanted);
    TRY(device_hold_kernels(shelf->device, slot->last, error));
    if (slot->blank)
        TRY(device_fill(shelf->device, slot->buffer, shelf->items[item].bytes, 0, error));
    slot->blank = false;
    return SARTRE_OK;
}

sartre_status shelf_take(struct shelf *shelf, int item, enum use use, cl_mem *buffer,
                         struct error *error)
{
    if (!shelf->current || shelf->current->item != item)
        TRY(move_to(shelf, item, error));
    shelf->current->changed |= use == USE_CHANGE;
    *buffer = shelf->current->buffer;
    return SARTRE_OK;
}
