#include "recon/operator/timing.h"

#include "partition/memory/arithmetic.h"
#include "recon/operator/passes.h"

struct stopwatch {
    struct device device;
    struct timeline timeline;
    struct store store;
};

static sartre_status queue_subset(struct linear_operator *op, int slab, int subset,
                                  struct error *error)
{
    for (int wave = 0; wave < op->pair.plan.waves; wave++)
        TRY(slab_project(op, slab, subset, wave, &volume_array, op->largest, error));
    return slab_correct(op, slab, subset, (struct update){1, 0, INFINITY, RULE_CORRECT}, error);
}

/* By the device's own clock, with the queue kept full as in a real run. */
static sartre_status time_slab(struct timing *timing, int index, struct stopwatch *watch,
                               struct error *error)
{
    struct linear_operator *op = timing->op;
    struct timeline *timeline = &watch->timeline;
    const int subsets = op->pair.schedule.subset_count;
    op->largest = 0.3; /* any but 0, with which kernels skip some stores */
    watch->store =
        (struct store){&op->demands.arrays, op->pair.layouts, .slabs = {index, index + 1}};
    TRY(store_open(&watch->store, &watch->device, error));
    TRY(projector_open(&op->pair.projectors[index], &watch->store, error));
    TRY(slab_combine(&watch->store, index,
                     (struct formula){OPERATION_SHIFT, (float)op->largest, 0, 0, INFINITY}, NULL,
                     &measured_array, (struct span){0, INT32_MAX}, error));
    TRY(queue_subset(op, index, 0, error)); /* to warm up */
    const int warming = timeline->count;
    for (int subset = 0; subset < subsets; subset++)
        TRY(queue_subset(op, index, subset, error));
    struct workload unused;
    TRY(timeline_resolve(timeline, watch->device.info->name, &unused, error));
    timing->seconds[op->pair.plan.slabs[index].worker] +=
        timeline->activities[timeline->count - 1].end - timeline->activities[warming - 1].end;
    return SARTRE_OK;
}

static sartre_status time_slabs(struct timing *timing, const struct hardware *hardware,
                                const struct geometry *geometry, const struct grid *grid,
                                int subsets, bool *rejected, struct error *error)
{
    TRY(operator_plan(&timing->op, hardware, geometry, grid,
                      (struct demands){subsets, .arrays = {{&measured_array}, 1}}, error));
    const struct plan *plan = &timing->op->pair.plan;
    for (int i = 0; i < plan->slab_count; i++)
        if (plan->slabs[i].streaming)
            return REFUSE(error, "slabs are timed only where they fit on %s; make the job smaller",
                          hardware->devices.entries->name);
    struct stopwatch watch = {0};
    sartre_status status =
        device_open(&watch.device, hardware->devices.entries, 0, NULL, true, error);
    watch.device.timeline = &watch.timeline;
    for (int i = 0; i < plan->slab_count && status == SARTRE_OK; i++) {
        status = time_slab(timing, i, &watch, error);
        projector_close(&timing->op->pair.projectors[i]);
        store_close(&watch.store);
        timeline_free(&watch.timeline);
    }
    *rejected = watch.device.rejected;
    device_close(&watch.device);
    return status;
}

sartre_status time_workers(struct timing *timing, const struct hardware *hardware,
                           const struct geometry *geometry, const struct grid *grid, int subsets,
                           struct error *error)
{
    struct hardware apart = *hardware;
    apart.device_memory = 0;
    for (int i = 0; i < apart.devices.count; i++) /* they are never on the device at once */
        apart.devices.entries[i].node = i;
    for (;;) {
        bool rejected = false;
        const sartre_status status =
            time_slabs(timing, &apart, geometry, grid, subsets, &rejected, error);
        if (!rejected || apart.kernels == KERNELS_PORTABLE)
            return status;
        hardware_fall_back(&apart, error->message);
        timing_free(timing);
        *timing = (struct timing){0};
    }
}

void timing_free(struct timing *timing)
{
    operator_free(timing->op);
}

double slowest_worker(const struct timing *timing)
{
    double slowest = 0;
    for (int worker = 0; worker < timing->op->pair.plan.worker_count; worker++)
        slowest = fmax(slowest, timing->seconds[worker]);
    return slowest;
}
