/* The OpenCL devices of all platforms, and the choice among them. */
#ifndef PARTITION_DEVICE_DISCOVERY_H
#define PARTITION_DEVICE_DISCOVERY_H

#include "partition/device/opencl.h"
#include "partition/plan/plan.h"

struct device_info {
    int index; /* the one that --devices takes */
    cl_platform_id platform;
    cl_device_id id;
    cl_context context; /* NULL, or a lasting one in which workers open it */
    char name[256], platform_name[256], driver[256];
    char flaw[96];  /* why it cannot be used, as a clause; empty if it can */
    uint64_t card;  /* a GPU's, whichever process or driver sees it; 0 if that is not known */
    bool is_repeat; /* a better driver offers the same card, at the index `original` */
    int original;
    int rank, node; /* in an MPI run */
    bool remote;    /* it is another rank's, and its handles mean nothing here */
    bool is_gpu, is_cpu;
    int compute_units;
    int compute_capability;                   /* NVIDIA's, times 10; 0 for other drivers */
    int max_group;                            /* work-items */
    int64_t memory, max_buffer, local_memory; /* bytes */
};

/* Tells the devices of one machine apart. */
static inline uint64_t device_identity(const struct device_info *info)
{
    return info->card ? info->card : (uint64_t)info->index;
}

static inline bool is_same_device(const struct device_info *a, const struct device_info *b)
{
    return device_identity(a) == device_identity(b) && a->node == b->node;
}

/* A device may be listed several times, and each entry is then a worker of its own. */
struct device_list {
    int count;
    struct device_info entries[MAX_WORKERS];
};

/* This rank's entries among the first `count`. They are always adjacent. */
struct span devices_local(const struct device_list *devices, int count);

/* Skips a platform that fails, with a warning. Fails if there is no device at all. */
sartre_status devices_discover(struct device_list *all, const struct notes *notes,
                               struct error *error);

enum { DEVICES_DEFAULT = 0, DEVICES_ALL = -1 };

/* Chooses the devices at `count` indices. A count of DEVICES_DEFAULT or DEVICES_ALL takes each
 * usable GPU once, and warns of the others. With none, the default takes the first usable device,
 * and DEVICES_ALL takes every one. */
sartre_status devices_select(const struct device_list *all, const int *indices, int count,
                             struct device_list *chosen, const struct notes *notes,
                             struct error *error);

/* For lists of devices: what keeps this one from being chosen by default, or nothing. */
struct device_note {
    char text[128];
};

struct device_note device_note(const struct device_info *info);

/* Whether the first `count` entries are all one device. */
bool devices_are_one(const struct device_list *devices, int count);

/* Whether the list has the device with this index among all. */
bool devices_include(const struct device_list *list, int index);

static inline const char *device_type_name(const struct device_info *info)
{
    return info->is_gpu ? "GPU" : info->is_cpu ? "CPU" : "other";
}

#endif
