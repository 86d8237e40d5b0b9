/* Pinned host memory, which a device copies to and from at full speed and in the background. */
#ifndef PARTITION_MEMORY_STAGING_H
#define PARTITION_MEMORY_STAGING_H

#include "partition/device/device.h"

struct pinned {
    cl_mem buffer;
    void *memory;
};

sartre_status pinned_create(struct pinned *pinned, struct device *device, int64_t bytes,
                            struct error *error);
void pinned_free(struct pinned *pinned, struct device *device);

/* Two halves in turn: the host works on one while the device copies the other. */
struct staging {
    struct device *device;
    struct pinned halves[2];
    cl_event copies[2]; /* the last that uses each */
};

sartre_status staging_create(struct staging *staging, struct device *device, int64_t half_bytes,
                             struct error *error);
void staging_free(struct staging *staging);

/* Waits until the device is done with a half. */
sartre_status staging_await(struct staging *staging, int half, struct error *error);

/* A buffer that copies pass through, and their queue. */
struct conduit {
    cl_mem buffer;
    cl_command_queue queue;
    /* Follows the last kernel that read the buffer. It is NULL if the queue is the kernels' own. */
    cl_event vacated;
};

/* Queues a copy to the start of the buffer, from `start` bytes into a half. Later kernels follow
 * it. */
sartre_status staging_upload(struct staging *staging, int half, int64_t start, struct conduit to,
                             int64_t bytes, struct error *error);

/* A download follows the kernels queued so far. In another queue than theirs, later ones need not
 * wait for it. */
sartre_status staging_download(struct staging *staging, int half, struct conduit from,
                               int64_t bytes, struct error *error);

#endif
