#include "recon/operator/operator.h"

#include "data/prep/view_weights.h"
#include "exchange/halo.h"
#include "recon/operator/average.h"
#include "recon/operator/memory_plan.h"
#include "recon/operator/stencil.h"
#include "recon/operator/weighting.h"

#include <stdlib.h>
#include <string.h>

const struct array volume_array = {"volume", ARRAY_VOLUME, .saved = true};
const struct array measured_array = {"measured", .kind = ARRAY_RAYS};
const struct array spare_array = {"spare", .kind = ARRAY_VOLUME};

enum { LARGEST_BATCH = 32, SMALLEST_BATCH = 8 }; /* views */

/* A batch of the second scan takes about a twentieth of the volume's memory, at most. */
static int second_batch(const struct geometry *geometry, const struct grid *grid)
{
    const int64_t views = (int64_t)grid->nx * grid->ny / geometry->columns / 20;
    return (int)MIN(MAX(views, SMALLEST_BATCH), LARGEST_BATCH);
}

/* With no `subsets`, the views go in batches of up to `batch`. */
static sartre_status describe_scan(struct pair *pair, const struct geometry *geometry,
                                   const struct grid *grid, int subsets, int batch,
                                   struct error *error)
{
    const int views = geometry->view_count, batches = MAX(divide_up(views, batch), MIN(views, 12));
    TRY(matrices_create(&pair->matrices, geometry, grid, error));
    return subsets > 0 ? schedule_create(&pair->schedule, geometry, subsets, error)
                       : schedule_in_batches(&pair->schedule, geometry, batches, error);
}

static sartre_status plan_slabs(struct linear_operator *op, struct error *error)
{
    TRY(memory_plan_make(op, error));
    const struct plan *plan = &op->pair.plan;
    const struct span workers = op->local_workers =
        devices_local(&op->hardware.devices, plan->worker_count);
    if (span_count(workers) > 0)
        op->local_slabs =
            span_hull(plan->worker_slabs[workers.first], plan->worker_slabs[workers.end - 1]);
    return SARTRE_OK;
}

sartre_status operator_plan(struct linear_operator **planned, const struct hardware *hardware,
                            const struct geometry *geometry, const struct grid *grid,
                            struct demands demands, struct error *error)
{
    TRY(ALLOCATE(*planned, 1, error));
    struct linear_operator *op = *planned;
    op->hardware = *hardware;
    op->demands = demands;
    op->demands.arrays = (struct arrays){{&volume_array}, 1};
    for (int i = 0; i < demands.arrays.count; i++)
        arrays_add(&op->demands.arrays, demands.arrays.list[i]);
    TRY(describe_scan(&op->pair, geometry, grid, demands.subsets, LARGEST_BATCH, error));
    if (span_count(demands.slices) > 0)
        op->pair.matrices.held = demands.slices;
    if (demands.weighs_views && !demands.weighted)
        TRY(weigh_by_angle(&op->pair.schedule, geometry, error));
    if (demands.second_scan)
        TRY(describe_scan(&op->second, demands.second_scan, grid, 0,
                          second_batch(demands.second_scan, grid), error));
    average_declare(op);
    weighting_declare(&op->demands);
    return plan_slabs(op, error);
}

static sartre_status open_worker(void *context, int worker, struct error *error)
{
    struct linear_operator *op = context;
    struct store *store = &op->stores[worker];
    TRY(store_open(store, &op->workers.devices[worker], error));
    FOR_SPAN (slab, store->slabs)
        TRY(projector_open(&op->pair.projectors[slab], store, error));
    TRY(stencil_build(op, worker, error));
    return overlap_open(&op->overlaps[worker], &op->pair.plan.sharing, op->exchange, worker, error);
}

static sartre_status open_devices(struct linear_operator *op, struct error *error)
{
    struct hardware *hardware = &op->hardware;
    TRY(memory_plan_check(op, error));
    TRY(exchange_choose(&hardware->exchange, &hardware->devices, &op->largest_round, error));
    TRY(workers_open(&op->workers, &hardware->devices, op->pair.plan.worker_count,
                     hardware->exchange.contexts == CONTEXTS_SHARED, hardware->profiled, error));
    FOR_SPAN (worker, op->local_workers)
        op->workers.devices[worker].cancelled = hardware->cancelled;
    TRY(exchange_open(&op->exchange, &op->workers, &hardware->exchange, &op->largest_round, error));
    return workers_run(&op->workers, open_worker, op, error);
}

static void close_devices(struct linear_operator *op)
{
    FOR_SPAN (slab, op->local_slabs)
        projector_close(&op->pair.projectors[slab]);
    FOR_SPAN (worker, op->local_workers) {
        overlap_close(op->overlaps[worker]);
        op->overlaps[worker] = NULL;
        kernels_release(op->stencils[worker], COUNT(op->stencils[worker]));
        store_close(&op->stores[worker]);
    }
    exchange_close(op->exchange);
    workers_close(&op->workers);
    op->exchange = NULL;
    op->local_slabs = op->local_workers = (struct span){0, 0};
    memset(&op->workers, 0, sizeof op->workers);
}

/* Other kernels need another layout, so after a rejected program all ranks plan anew. */
sartre_status operator_open(struct linear_operator *op, struct error *error)
{
    for (;;) {
        const sartre_status status = open_devices(op, error);
        bool rejected = false;
        FOR_SPAN (worker, op->local_workers)
            rejected |= op->workers.devices[worker].rejected;
        if (status != SARTRE_OK && (!rejected || op->hardware.kernels == KERNELS_PORTABLE))
            return status;
        if (!ranks_any(&op->hardware.ranks, rejected))
            return average_prepare(op, error);
        hardware_fall_back(&op->hardware,
                           rejected ? error->message : "another rank could not build the kernels");
        close_devices(op);
        op->demands.resident = false;
        TRY(plan_slabs(op, error));
    }
}

void operator_hand_on(const struct linear_operator *op, struct hardware *hardware)
{
    if (op->workers.count < hardware->devices.count)
        return;
    hardware_release(hardware);
    *hardware = op->hardware;
    FOR_SPAN (i, op->local_workers) {
        hardware->devices.entries[i].context = op->workers.devices[i].context;
        clRetainContext(op->workers.devices[i].context);
    }
}

void operator_free(struct linear_operator *op)
{
    if (!op)
        return;
    close_devices(op);
    memory_plan_free(op);
    for (struct pair *pair = &op->pair; pair; pair = pair == &op->pair ? &op->second : NULL) {
        schedule_free(&pair->schedule);
        matrices_free(&pair->matrices);
    }
    free(op);
}

struct slab_run {
    struct linear_operator *op;
    slab_task *task;
    const void *context;
};

static sartre_status run_slabs(void *context, int worker, struct error *error)
{
    const struct slab_run *run = context;
    struct store *store = &run->op->stores[worker];
    FOR_SPAN (slab, store->slabs)
        TRY(run->task(run->op, store, slab, run->context, error));
    return SARTRE_OK;
}

sartre_status operator_each_slab(struct linear_operator *op, slab_task *task, const void *context,
                                 struct error *error)
{
    return workers_run(&op->workers, run_slabs, &(struct slab_run){op, task, context}, error);
}

/* Slabs that overlap are made to agree a second time, after the stencils. */
static int64_t planned_bytes(const struct plan *plan, const struct demands *demands)
{
    const int halo_rounds = demands->halo_rounds, steps = demands->descends ? demands->subsets : 1;
    const int passes = plan->sync == SYNC_ITERATION ? steps * (halo_rounds > 0 ? 2 : 1) : 1;
    return passes * sharing_total_bytes(&plan->sharing) + halo_rounds * halo_total_bytes(plan);
}

struct usage operator_usage(const struct linear_operator *op)
{
    const struct plan *plan = &op->pair.plan;
    struct usage usage = {.sync = plan->sync, .planned_bytes = planned_bytes(plan, &op->demands)};
    double measured[MAX_WORKERS + 1] = {0}; /* each device's peak, and then the bytes exchanged */
    if (op->exchange) {
        usage.exchange = exchange_summarize(op->exchange);
        FOR_SPAN (i, op->local_workers)
            measured[i] = (double)op->workers.devices[i].peak_bytes;
        measured[MAX_WORKERS] = (double)usage.exchange.bytes;
        ranks_combine(&op->hardware.ranks, SUM_DOUBLES, measured, COUNT(measured));
        usage.exchange.bytes = (int64_t)measured[MAX_WORKERS];
    }
    for (int i = 0; i < plan->worker_count; i++) {
        const struct span slabs = plan->worker_slabs[i];
        const struct footprint footprint = memory_plan_footprint(op, i);
        usage.devices[i] = (struct device_usage){
            .planned_bytes = footprint.device,
            .peak_bytes = (int64_t)measured[i],
            .host_bytes = footprint.streamed,
            .streaming = plan->slabs[slabs.first].streaming,
            .slab_count = span_count(slabs),
            .slices = {plan->slabs[slabs.first].slices.first - plan->matrices->held.first,
                       plan->slabs[slabs.end - 1].slices.end - plan->matrices->held.first},
            .kernels = op->pair.projectors[slabs.first].variant->name};
    }
    return usage;
}
