/* Arrays that live on the host, and take turns in some buffers on a device. They are expected in
 * order, upwards or downwards, so those ahead arrive and those behind leave while kernels work on
 * one. Any other order is only slower. Nothing here waits for the device. */
#ifndef PARTITION_MEMORY_SWAP_H
#define PARTITION_MEMORY_SWAP_H

#include "partition/memory/staging.h"

enum { MAX_SLOTS = MAX_SLABS_A_WORKER };

enum use { USE_READ, USE_CHANGE };

struct swap {
    struct device *device;
    cl_command_queue in_queue, out_queue;
    struct slot {
        cl_mem buffer;
        int item;      /* or -1 */
        cl_event last; /* the last copy or kernel that uses it */
        bool changed;
        bool blank; /* its item is zeros, which have yet to be written */
    } slots[MAX_SLOTS];
    struct item {
        int64_t bytes;
        struct pinned host; /* none while it is still zeros */
        cl_event saved;
    } * items;
    int slot_count, item_count;
    struct slot *current; /* the one that kernels have, or NULL */
};

/* The caller then sets each item's size, up to `slot_bytes`. Items start as zeros. */
sartre_status swap_open(struct swap *swap, struct device *device, const cl_command_queue queues[2],
                        int slot_count, int64_t slot_bytes, int item_count, struct error *error);
void swap_close(struct swap *swap);

/* The buffer holds the item for all commands queued from now until another item is taken. */
sartre_status swap_take(struct swap *swap, int item, enum use use, cl_mem *buffer,
                        struct error *error);

#endif
