/* What a device did and when, from OpenCL's own profiling. */
#ifndef PARTITION_DEVICE_TIMELINE_H
#define PARTITION_DEVICE_TIMELINE_H

#include "partition/device/opencl.h"

enum lane {
    LANE_COMPUTE, /* kernels of the solver */
    LANE_PACKING, /* kernels of the exchange */
    LANE_OUT,     /* the exchange's copies from the device, and to it */
    LANE_IN,
    LANE_COUNT
};

struct activity {
    const char *name;
    enum lane lane;
    double start, end; /* on the clock of seconds_now */
    cl_event event;    /* until it is resolved; `start` is then when it was queued */
};

struct timeline {
    struct activity *activities;
    int count, resolved, capacity;
};

/* Takes its own reference to the event of a command that has just been queued. */
sartre_status timeline_add(struct timeline *timeline, cl_event event, const char *name,
                           enum lane lane, struct error *error);

/* A device's seconds of work. Copies may run beside kernels, so `busy` can be below the sum. */
struct workload {
    double compute, exchange, busy;
};

/* Waits for the activities added since the last call, finds their times, and sums them up. */
sartre_status timeline_resolve(struct timeline *timeline, const char *device_name,
                               struct workload *workload, struct error *error);

/* Appends the activities of a later timeline. Both timelines must be resolved. */
sartre_status timeline_append(struct timeline *timeline, const struct timeline *later,
                              struct error *error);
void timeline_free(struct timeline *timeline);

#endif
