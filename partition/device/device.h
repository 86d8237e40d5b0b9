/* One worker's hold on a device: a context, an in-order queue, and the buffers made there.
 * Only one thread at a time uses it. */
#ifndef PARTITION_DEVICE_DEVICE_H
#define PARTITION_DEVICE_DEVICE_H

#include "partition/device/discovery.h"
#include "partition/device/timeline.h"

enum { MAX_QUEUES = 5 };

struct device {
    const struct device_info *info;
    int worker;
    int ticket; /* on a CPU, a number that no other open device has; else 0 */
    cl_context context;
    cl_command_queue queue; /* of the kernels */
    cl_command_queue queues[MAX_QUEUES];
    int queue_count;
    bool profiled;
    bool rejected;                /* its compiler has rejected a program */
    struct timeline *timeline;    /* while set, commands are recorded; that needs `profiled` */
    const atomic_bool *cancelled; /* once it is set, no kernel is launched; may be NULL */
    int64_t bytes, peak_bytes;    /* in buffers */
};

struct place {
    cl_mem buffer;
    int64_t offset; /* bytes */
};

/* Creates one context for devices of one platform. A device may be listed several times. */
sartre_status context_create(const struct device_info *devices, int count, cl_context *context,
                             struct error *error);

/* Opens the device in the `shared` context or, if that is NULL, in one of its own. */
sartre_status device_open(struct device *device, const struct device_info *info, int worker,
                          cl_context shared, bool profiled, struct error *error);
void device_close(struct device *device);

/* Creates a further in-order queue, which closes with the device. */
sartre_status device_add_queue(struct device *device, cl_command_queue *queue, struct error *error);

/* Waits for all the device's queues, and ignores failed commands. */
void device_drain(struct device *device);

static inline sartre_status device_check(const struct device *device, cl_int code,
                                         const char *action, struct error *error)
{
    return opencl_check(code, device->info->name, action, error);
}

/* Checks a command that has just been queued, and records it if there is a timeline. */
sartre_status device_queued(struct device *device, cl_int code, cl_event event, const char *name,
                            enum lane lane, struct error *error);

/* Creates a buffer that starts as a copy of `contents` or, if that is NULL, as zeros. */
sartre_status device_allocate(struct device *device, int64_t bytes, const void *contents,
                              cl_mem *buffer, struct error *error);
void device_release(struct device *device, cl_mem *buffer);

sartre_status device_fill(struct device *device, cl_mem buffer, int64_t bytes, float value,
                          struct error *error);

/* Copies to the host after all queued kernels, and waits until that is done. */
sartre_status device_read(struct device *device, cl_mem buffer, int64_t offset, int64_t bytes,
                          void *to, struct error *error);

/* Sets `event` to one that follows all kernels queued so far, and starts them. */
sartre_status device_mark(struct device *device, cl_event *event, struct error *error);

/* Makes kernels that are queued later wait for the event. The host does not wait. */
sartre_status device_hold_kernels(struct device *device, cl_event event, struct error *error);

/* Both start the queued kernels, and device_finish also waits for them. */
sartre_status device_flush(struct device *device, struct error *error);
sartre_status device_finish(struct device *device, struct error *error);

/* Queued kernels cannot be cancelled, and a whole pass of them may take a CPU minutes. So between
 * subsets, a job that can be cancelled waits for such a device. */
static inline sartre_status device_catch_up(struct device *device, struct error *error)
{
    return device->cancelled && device->info->is_cpu ? device_finish(device, error) : SARTRE_OK;
}

#endif
