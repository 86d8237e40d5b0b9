/* The OpenCL devices of all platforms, and the choice among them. */
#ifndef PARTITION_DEVICE_DISCOVERY_H
#define PARTITION_DEVICE_DISCOVERY_H

#include "partition/device/opencl.h"
#include "partition/plan/plan.h"

struct device_info {
    int index; /* the one that --devices takes */
    cl_platform_id platform;
    cl_device_id id;
    char name[256], platform_name[256], driver[256];
    int rank, node; /* in an MPI run */
    bool remote;    /* it is another rank's, and its handles mean nothing here */
    bool is_gpu, is_cpu;
    int compute_units;
    int compute_capability;                   /* NVIDIA's, times 10; 0 for other drivers */
    int max_group;                            /* work-items */
    int64_t memory, max_buffer, local_memory; /* bytes */
};

static inline bool is_same_device(const struct device_info *a, const struct device_info *b)
{
    return a->index == b->index && a->node == b->node;
}

/* A device may be listed several times, and each entry is then a worker of its own. */
struct device_list {
    int count;
    struct device_info entries[MAX_WORKERS];
};

/* This rank's entries among the first `count`. They are always adjacent. */
struct span devices_local(const struct device_list *devices, int count);

/* Fails if there is no device at all. */
sartre_status devices_discover(struct device_list *all, struct error *error);

enum { DEVICES_DEFAULT = 0, DEVICES_ALL = -1 };

/* Chooses the devices at `count` indices. A count of DEVICES_DEFAULT or DEVICES_ALL takes all GPUs;
 * with no GPU, the default takes the first device, and DEVICES_ALL takes every one. */
sartre_status devices_select(const struct device_list *all, const int *indices, int count,
                             struct device_list *chosen, struct error *error);

/* Whether the list has the device with this index among all. */
bool devices_include(const struct device_list *list, int index);

static inline const char *device_type_name(const struct device_info *info)
{
    return info->is_gpu ? "GPU" : info->is_cpu ? "CPU" : "other";
}

#endif
