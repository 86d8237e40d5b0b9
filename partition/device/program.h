/* Building kernels from their embedded source, and launching them. */
#ifndef PARTITION_DEVICE_PROGRAM_H
#define PARTITION_DEVICE_PROGRAM_H

#include "partition/device/device.h"

struct kernel {
    const char *name;
    enum lane lane;
    cl_kernel handle;
};

/* Compiles the sources as one text and fills in the handles of the named kernels. */
sartre_status kernels_build(struct device *device, const char **sources, int source_count,
                            const char *defines, struct kernel *kernels, int kernel_count,
                            struct error *error);
void kernels_release(struct kernel *kernels, int kernel_count);

struct argument {
    size_t size;
    const void *value;
};

#define ARGUMENT(variable) ((struct argument){sizeof(variable), &(variable)})
#define BUFFER(variable) ((struct argument){sizeof(cl_mem), &(variable)})
#define ARGUMENTS(...) ((const struct argument[]){__VA_ARGS__, {0, NULL}})

/* Work-items along three axes. The first is rounded up to whole groups, so kernels test it. */
struct launch {
    int64_t items[3];
    int group;
};

/* Queues the kernel, unless there is no item. */
sartre_status kernel_launch(struct device *device, const struct kernel *kernel,
                            struct launch launch, const struct argument *arguments,
                            struct error *error);

#endif
