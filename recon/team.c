#include "recon/team.h"

#include "exchange/halo.h"

#include <stdlib.h>

void hardware_repeat(struct hardware *to, const struct hardware *from, int device, int count)
{
    *to = *from;
    to->devices.count = count;
    for (int i = 0; i < count; i++) {
        to->devices.entries[i] = from->devices.entries[device];
        to->weights[i] = 1;
    }
}

static void drop_plan(struct team *team)
{
    for (int i = 0; team->slabs && i < team->plan.slab_count; i++)
        projector_close(&team->slabs[i]);
    free(team->slabs);
    team->slabs = NULL;
    plan_free(&team->plan);
}

/* The plan knows which slices are shared, and only the layouts know where they lie. */
static void place_slices(struct team *team)
{
    for (int slab = 0; slab < team->plan.slab_count; slab++) {
        const struct shape *shape = &team->slabs[slab].layout.shape;
        for (int y = 0; y < shape->ny; y++) {
            struct holding *holding = sharing_holding(&team->plan.sharing, slab, y);
            holding->offset = shape->origin + (int64_t)y * shape->y_stride;
            holding->pitch = shape->x_stride;
        }
    }
}

static sartre_status make_plan(struct team *team, struct needs needs, const struct share *shares,
                               struct error *error)
{
    const struct hardware *hardware = team->hardware;
    struct plan *plan = &team->plan;
    drop_plan(team);
    TRY(plan_create(plan, &team->frames, &team->schedule, hardware->sync, needs, shares,
                    hardware->devices.count, error));
    TRY(ALLOCATE(team->slabs, plan->slab_count, error));
    for (int i = 0; i < plan->worker_count; i++) {
        const struct span slabs = plan->worker_slabs[i];
        team->workers[i] =
            (struct worker){i, team->slabs + slabs.first, span_count(slabs), NULL, NULL};
        FOR_SPAN (slab, slabs)
            TRY(layout_create(&team->slabs[slab].layout, plan, slab, &hardware->devices.entries[i],
                              hardware->kernels, error));
    }
    if (plan->sync == SYNC_ITERATION)
        place_slices(team);
    team->largest_round = (struct traffic){0};
    traffic_reserve(&team->largest_round, &plan->sharing);
    if (needs.smoothing_steps > 0)
        halo_reserve(&team->largest_round, plan);
    return SARTRE_OK;
}

struct footprint {
    int64_t total, largest_buffer;
};

static struct footprint footprint_of(const struct team *team, const struct worker *worker)
{
    struct footprint footprint = {exchange_footprint(&team->largest_round, worker->index), 0};
    for (int slab = 0; slab < worker->slab_count; slab++)
        for (int i = 0; i < BUFFER_COUNT; i++) {
            const int64_t bytes = worker->slabs[slab].layout.bytes[i];
            footprint.total += bytes;
            footprint.largest_buffer = MAX(footprint.largest_buffer, bytes);
        }
    return footprint;
}

/* Workers on the same device draw on the same memory. */
sartre_status team_check_memory(const struct team *team, struct error *error)
{
    const struct device_info *devices = team->hardware->devices.entries;
    for (int i = 0; i < team->plan.worker_count; i++) {
        int64_t need = 0;
        for (int j = 0; j < team->plan.worker_count; j++)
            if (devices[j].index == devices[i].index)
                need += footprint_of(team, &team->workers[j]).total;
        if (need > devices[i].memory && team->plan.sync == SYNC_ITERATION)
            return REFUSE(error,
                          "with --sync iteration the slabs overlap, and the job needs %s on %s, "
                          "which has %s; use --sync subset",
                          size_text(need).text, devices[i].name, size_text(devices[i].memory).text);
        if (need > devices[i].memory)
            return REFUSE(error,
                          "the job needs %s on %s, which has %s; add --devices, or make it smaller "
                          "with --rows, --size or --voxel",
                          size_text(need).text, devices[i].name, size_text(devices[i].memory).text);
    }
    return SARTRE_OK;
}

/* Cuts a worker's share into more slabs while one of its buffers is beyond the device's limit. */
static sartre_status fit_plan(struct team *team, struct needs needs, struct error *error)
{
    const struct hardware *hardware = team->hardware;
    struct share shares[MAX_WORKERS] = {0};
    for (int i = 0; i < hardware->devices.count; i++)
        shares[i] = (struct share){hardware->weights[i] > 0 ? hardware->weights[i] : 1, 1};
    for (bool cut = true; cut;) {
        TRY(make_plan(team, needs, shares, error));
        cut = false;
        for (int i = 0; i < team->plan.worker_count; i++) {
            const struct device_info *device = &hardware->devices.entries[i];
            const struct footprint footprint = footprint_of(team, &team->workers[i]);
            if (footprint.largest_buffer > device->max_buffer &&
                footprint.total <= device->memory &&
                shares[i].slabs < MIN(team->frames.grid.nz, MAX_SLABS_A_WORKER)) {
                shares[i].slabs++;
                cut = true;
            }
        }
    }
    return SARTRE_OK;
}

sartre_status team_plan(struct team **planned, const struct hardware *hardware,
                        const struct geometry *geometry, const struct grid *grid,
                        struct needs needs, struct error *error)
{
    TRY(ALLOCATE(*planned, 1, error));
    struct team *team = *planned;
    team->hardware = hardware;
    TRY(frames_create(&team->frames, geometry, grid, error));
    TRY(schedule_create(&team->schedule, geometry, needs.subsets, error));
    return fit_plan(team, needs, error);
}

static sartre_status open_slabs(struct team *team, struct worker *worker, void *largest,
                                struct error *error)
{
    const struct plan *plan = &team->plan;
    cl_mem shared[MAX_SLABS_A_WORKER];
    for (int i = 0; i < worker->slab_count; i++) {
        struct projector *slab = &worker->slabs[i];
        TRY(projector_open(slab, exchange_device(team->exchange, worker->index), plan,
                           plan->worker_slabs[worker->index].first + i, *(double *)largest, error));
        shared[i] = slab->buffers[plan->sync == SYNC_SUBSET ? BUFFER_PARTIAL : BUFFER_VOLUME];
    }
    return overlap_open(plan->sync == SYNC_SUBSET ? &worker->rows : &worker->slices, &plan->sharing,
                        team->exchange, worker->index, shared, error);
}

sartre_status team_start(struct team *team, double largest, struct error *error)
{
    const struct hardware *hardware = team->hardware;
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
    drop_plan(team);
    exchange_close(team->exchange);
    schedule_free(&team->schedule);
    frames_free(&team->frames);
    free(team);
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
    *misfit = 0;
    for (int i = 0; i < team->plan.slab_count; i++) {
        double own;
        TRY(projector_take_misfit(&team->slabs[i], &own, error));
        *misfit += own;
    }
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
        const struct projector *first = team->workers[i].slabs;
        usage.devices[i] =
            (struct device_usage){.planned_bytes = footprint_of(team, &team->workers[i]).total,
                                  .peak_bytes = team->exchange ? first->device->peak_bytes : 0,
                                  .slices = {team->plan.slabs[slabs.first].slices.first,
                                             team->plan.slabs[slabs.end - 1].slices.end},
                                  .kernels = first->layout.variant.name};
    }
    return usage;
}
