/* One worker's hold on a device: a context, an in-order queue, and the buffers made there.
 * Only one thread at a time uses it. */
#ifndef PARTITION_DEVICE_H
#define PARTITION_DEVICE_H

#include "partition/discovery.h"

struct device {
    const struct device_info *info;
    int worker;
    cl_context context;
    cl_command_queue queue;
    int64_t bytes, peak_bytes; /* in buffers */
};

sartre_status device_open(struct device *device, const struct device_info *info, int worker,
                          struct error *error);
void device_close(struct device *device);

static inline sartre_status device_check(const struct device *device, cl_int code,
                                         const char *action, struct error *error)
{
    return opencl_check(code, device->info->name, action, error);
}

/* A buffer that starts as a copy of `contents` or, without them, as zeros. */
sartre_status device_allocate(struct device *device, int64_t bytes, const void *contents,
                              cl_mem *buffer, struct error *error);
void device_release(struct device *device, cl_mem *buffer);

sartre_status device_clear(struct device *device, cl_mem buffer, int64_t bytes,
                           struct error *error);

/* Both wait for the queue, and for the copy. */
sartre_status device_write(struct device *device, cl_mem buffer, int64_t offset, int64_t bytes,
                           const void *from, struct error *error);
sartre_status device_read(struct device *device, cl_mem buffer, int64_t offset, int64_t bytes,
                          void *to, struct error *error);

sartre_status device_finish(struct device *device, struct error *error);

#endif
