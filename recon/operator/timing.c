#include "recon/operator/timing.h"

#include "partition/memory/arithmetic.h"
#include "recon/operator/passes.h"

#include <stdlib.h>

enum phase { PHASE_SHARED, PHASE_ALONE, PHASE_CORRECT, PHASE_COUNT };

struct stopwatch {
    struct device device;
    struct timeline timeline;
    struct store store;
    int *marks; /* [subset][phase]: the number of activities when the phase had been queued */
};

static sartre_status queue_subset(struct linear_operator *op, int slab, int subset, int *marks,
                                  struct error *error)
{
    struct projector *projector = &op->pair.projectors[slab];
    for (int phase = 0; phase < PHASE_COUNT; phase++) {
        if (phase == PHASE_CORRECT)
            TRY(slab_correct(op, slab, subset, (struct update){1, 0, INFINITY, RULE_CORRECT},
                             error));
        else
            TRY(slab_project(op, slab, subset, phase == PHASE_SHARED ? ROWS_SHARED : ROWS_ALONE,
                             &volume_array, op->largest, error));
        marks[phase] = projector->store->device->timeline->count;
    }
    return SARTRE_OK;
}

static double *phase_time(const struct timing *timing, int worker, int subset, enum phase phase)
{
    const struct plan *plan = &timing->op->pair.plan;
    if (plan->sync == SYNC_ITERATION)
        return &timing->times[worker].before;
    struct kernel_times *times = &timing->times[(int64_t)subset * plan->worker_count + worker];
    return phase == PHASE_SHARED  ? &times->before
           : phase == PHASE_ALONE ? &times->during
                                  : &times->after;
}

/* By the device's own clock, with the queue kept full as in a real run. */
static sartre_status time_slab(const struct timing *timing, int index, struct stopwatch *watch,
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
    TRY(queue_subset(op, index, 0, watch->marks, error)); /* to warm up */
    int next = timeline->count;
    for (int subset = 0; subset < subsets; subset++)
        TRY(queue_subset(op, index, subset, watch->marks + (int64_t)PHASE_COUNT * subset, error));
    struct workload unused;
    TRY(timeline_resolve(timeline, watch->device.info->name, &unused, error));
    for (int mark = 0; mark < PHASE_COUNT * subsets; mark++)
        for (; next < watch->marks[mark]; next++)
            *phase_time(timing, op->pair.plan.slabs[index].worker, mark / PHASE_COUNT,
                        (enum phase)(mark % PHASE_COUNT)) +=
                timeline->activities[next].end - timeline->activities[next - 1].end;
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
    TRY(ALLOCATE(timing->times, (int64_t)plan->sharing.round_count * plan->worker_count, error));
    struct stopwatch watch = {0};
    TRY(ALLOCATE(watch.marks, (int64_t)PHASE_COUNT * subsets, error));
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
    free(watch.marks);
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
    free(timing->times);
}

double slowest_worker(const struct timing *timing)
{
    const struct sharing *sharing = &timing->op->pair.plan.sharing;
    double slowest = 0;
    for (int worker = 0; worker < sharing->worker_count; worker++) {
        double seconds = 0;
        for (int64_t round = 0; round < sharing->round_count; round++) {
            const struct kernel_times *times =
                &timing->times[round * sharing->worker_count + worker];
            seconds += times->before + times->during + times->after;
        }
        slowest = fmax(slowest, seconds);
    }
    return slowest;
}
