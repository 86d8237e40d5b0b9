#include "recon/team.h"

#include "exchange/halo.h"
#include "recon/fit.h"

#include <stdlib.h>

void hardware_repeat(struct hardware *to, const struct hardware *from, int device, int count)
{
    *to = *from;
    to->ranks = (struct ranks){0};
    to->devices.count = count;
    for (int i = 0; i < count; i++) {
        to->devices.entries[i] = from->devices.entries[device];
        to->weights[i] = 1;
    }
}

sartre_status team_plan(struct team **planned, const struct hardware *hardware,
                        const struct geometry *geometry, const struct grid *grid,
                        struct needs needs, struct error *error)
{
    TRY(ALLOCATE(*planned, 1, error));
    struct team *team = *planned;
    team->hardware = hardware;
    TRY(matrices_create(&team->matrices, geometry, grid, error));
    TRY(schedule_create(&team->schedule, geometry, needs.subsets, error));
    TRY(fit_plan(team, needs, error));
    const struct span workers = team->local_workers =
        devices_local(&hardware->devices, team->plan.worker_count);
    if (span_count(workers) > 0)
        team->local_slabs = (struct span){team->plan.worker_slabs[workers.first].first,
                                          team->plan.worker_slabs[workers.end - 1].end};
    return SARTRE_OK;
}

static sartre_status open_slabs(struct team *team, struct worker *worker, void *largest,
                                struct error *error)
{
    const struct plan *plan = &team->plan;
    const struct span slabs = plan->worker_slabs[worker->index];
    struct store *store = &team->stores[worker->index];
    TRY(store_open(store, exchange_device(team->exchange, worker->index), plan, slabs,
                   team->layouts, error));
    cl_mem shared[MAX_SLABS_A_WORKER];
    for (int i = 0; i < worker->slab_count; i++) {
        struct projector *slab = &worker->slabs[i];
        TRY(projector_open(slab, store, slabs.first + i, &team->layouts[slabs.first + i],
                           *(double *)largest, error));
        shared[i] = slab->buffers[plan->sync == SYNC_SUBSET ? BUFFER_PARTIAL : BUFFER_VOLUME];
    }
    return overlap_open(plan->sync == SYNC_SUBSET ? &worker->rows : &worker->slices, &plan->sharing,
                        team->exchange, worker->index, shared, error);
}

sartre_status team_start(struct team *team, double largest, struct error *error)
{
    const struct hardware *hardware = team->hardware;
    const struct plan *plan = &team->plan;
    TRY(ALLOCATE(team->stores, plan->worker_count, error));
    TRY(ALLOCATE(team->slabs, plan->slab_count, error));
    for (int i = 0; i < plan->worker_count; i++)
        team->workers[i] = (struct worker){i, team->slabs + plan->worker_slabs[i].first,
                                           span_count(plan->worker_slabs[i]), NULL, NULL};
    TRY(exchange_connect(&team->exchange, &hardware->exchange, &hardware->devices,
                         &team->largest_round, error));
    return team_run(team, open_slabs, &largest, error);
}

void team_free(struct team *team)
{
    if (!team)
        return;
    for (int i = 0; i < MAX_WORKERS; i++) {
        overlap_close(team->workers[i].rows);
        overlap_close(team->workers[i].slices);
    }
    for (int i = 0; team->slabs && i < team->plan.slab_count; i++)
        projector_close(&team->slabs[i]);
    for (int i = 0; team->stores && i < team->plan.worker_count; i++)
        store_close(&team->stores[i]);
    free(team->slabs);
    free(team->stores);
    fit_free(team);
    exchange_close(team->exchange);
    schedule_free(&team->schedule);
    matrices_free(&team->matrices);
    free(team);
}

struct span team_local_slices(const struct team *team)
{
    struct span slices = {team->matrices.grid.nz, 0};
    FOR_SPAN (i, team->local_slabs)
        slices = (struct span){MIN(slices.first, team->plan.slabs[i].slices.first),
                               MAX(slices.end, team->plan.slabs[i].slices.end)};
    return (struct span){slices.first, MAX(slices.first, slices.end)};
}

struct run {
    struct team *team;
    worker_task *task;
    void *context;
};

static sartre_status run_worker(void *context, int index, struct error *error)
{
    const struct run *run = context;
    TRY(run->task(run->team, &run->team->workers[index], run->context, error));
    return device_flush(exchange_device(run->team->exchange, index), error);
}

sartre_status team_run(struct team *team, worker_task *task, void *context, struct error *error)
{
    return exchange_run(team->exchange, run_worker, &(struct run){team, task, context}, error);
}

sartre_status worker_project(struct worker *worker, int subset, struct error *error)
{
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_forward(&worker->slabs[i], subset, ROWS_SHARED, error));
    return worker_complete_projection(worker, subset, error);
}

sartre_status worker_complete_projection(struct worker *worker, int subset, struct error *error)
{
    TRY(overlap_send(worker->rows, subset, error));
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_forward(&worker->slabs[i], subset, ROWS_ALONE, error));
    return overlap_sum(worker->rows, subset, error);
}

sartre_status worker_blend(struct worker *worker, enum blend step, struct update update,
                           struct error *error)
{
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_blend(&worker->slabs[i], step, update, error));
    return SARTRE_OK;
}

sartre_status team_take_misfit(struct team *team, double *misfit, struct error *error)
{
    double parts[MAX_WORKERS * MAX_SLABS_A_WORKER] = {0};
    FOR_SPAN (i, team->local_slabs)
        TRY(projector_take_misfit(&team->slabs[i], &parts[i], error));
    ranks_combine(&team->hardware->ranks, SUM_DOUBLES, parts, team->plan.slab_count);
    *misfit = 0;
    for (int i = 0; i < team->plan.slab_count; i++)
        *misfit += parts[i];
    return SARTRE_OK;
}

/* After smoothing, slabs that overlap are made to agree a second time. */
static int64_t planned_bytes(const struct plan *plan)
{
    const int steps = plan->needs.smoothing_steps;
    const int passes = steps > 0 && plan->sync == SYNC_ITERATION ? 2 : 1;
    return passes * sharing_total_bytes(&plan->sharing) + steps * halo_total_bytes(plan);
}

struct usage team_usage(const struct team *team)
{
    struct usage usage = {.sync = team->plan.sync, .planned_bytes = planned_bytes(&team->plan)};
    if (team->exchange)
        usage.exchange = exchange_summarize(team->exchange);
    for (int i = 0; i < team->plan.worker_count; i++) {
        const struct span slabs = team->plan.worker_slabs[i];
        const struct footprint footprint = fit_footprint(team, i);
        usage.devices[i] = (struct device_usage){
            .planned_bytes = footprint.device,
            .host_bytes = footprint.host,
            .streaming = team->plan.slabs[slabs.first].streaming,
            .slab_count = span_count(slabs),
            .peak_bytes = team->exchange ? exchange_device(team->exchange, i)->peak_bytes : 0,
            .slices = {team->plan.slabs[slabs.first].slices.first,
                       team->plan.slabs[slabs.end - 1].slices.end},
            .kernels = team->layouts[slabs.first].variant.name};
    }
    return usage;
}

struct usage team_pool_usage(const struct team *team)
{
    struct usage usage = team_usage(team);
    double bytes[1 + MAX_WORKERS] = {(double)usage.exchange.bytes};
    for (int i = 0; i < MAX_WORKERS; i++)
        bytes[1 + i] = (double)usage.devices[i].peak_bytes;
    ranks_combine(&team->hardware->ranks, SUM_DOUBLES, bytes, COUNT(bytes));
    usage.exchange.bytes = (int64_t)bytes[0];
    for (int i = 0; i < MAX_WORKERS; i++)
        usage.devices[i].peak_bytes = (int64_t)bytes[1 + i];
    return usage;
}
