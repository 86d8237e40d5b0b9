#include "recon/team.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static void drop_plan(struct team *team)
{
    for (int i = 0; team->slabs && i < team->plan.slab_count; i++)
        projector_close(&team->slabs[i]);
    free(team->slabs);
    team->slabs = NULL;
    plan_free(&team->plan);
}

static sartre_status make_plan(struct team *team, const struct share *shares, struct error *error)
{
    const struct hardware *hardware = team->hardware;
    struct plan *plan = &team->plan;
    drop_plan(team);
    TRY(plan_create(plan, &team->frames, &team->schedule, shares, hardware->devices.count, error));
    TRY(ALLOCATE(team->slabs, plan->slab_count, error));
    for (int i = 0; i < plan->worker_count; i++) {
        const struct span slabs = plan->worker_slabs[i];
        team->workers[i] = (struct worker){i, team->slabs + slabs.first, span_count(slabs), NULL};
        FOR_SPAN (slab, slabs)
            TRY(layout_create(&team->slabs[slab].layout, plan, slab, &hardware->devices.entries[i],
                              hardware->kernels, error));
    }
    team->capacities = (struct capacities){0};
    overlap_reserve(&plan->sharing, &team->capacities);
    return SARTRE_OK;
}

struct footprint {
    int64_t total, largest_buffer;
};

static struct footprint footprint_of(const struct team *team, const struct worker *worker)
{
    struct footprint footprint = {
        exchange_footprint(&team->capacities, team->plan.worker_count, worker->index), 0};
    for (int slab = 0; slab < worker->slab_count; slab++)
        for (int i = 0; i < BUFFER_COUNT; i++) {
            const int64_t bytes = worker->slabs[slab].layout.bytes[i];
            footprint.total += bytes;
            footprint.largest_buffer = MAX(footprint.largest_buffer, bytes);
        }
    return footprint;
}

/* Workers on the same device draw on the same memory. */
static sartre_status check_memory(const struct team *team, struct error *error)
{
    const struct device_info *devices = team->hardware->devices.entries;
    for (int i = 0; i < team->plan.worker_count; i++) {
        int64_t need = 0;
        for (int j = 0; j < team->plan.worker_count; j++)
            if (devices[j].index == devices[i].index)
                need += footprint_of(team, &team->workers[j]).total;
        if (need > devices[i].memory)
            return REFUSE(error,
                          "the job needs %s on %s, which has %s; add --devices, or make it smaller "
                          "with --rows, --size or --voxel",
                          size_text(need).text, devices[i].name, size_text(devices[i].memory).text);
    }
    return SARTRE_OK;
}

/* Cuts a worker's share into more slabs while one of its buffers is beyond the device's limit. */
static sartre_status fit_plan(struct team *team, struct error *error)
{
    const struct hardware *hardware = team->hardware;
    struct share shares[MAX_WORKERS] = {0};
    for (int i = 0; i < hardware->devices.count; i++)
        shares[i] = (struct share){hardware->weights[i] > 0 ? hardware->weights[i] : 1, 1};
    for (bool cut = true; cut;) {
        TRY(make_plan(team, shares, error));
        TRY(check_memory(team, error));
        cut = false;
        for (int i = 0; i < team->plan.worker_count; i++)
            if (footprint_of(team, &team->workers[i]).largest_buffer >
                    hardware->devices.entries[i].max_buffer &&
                shares[i].slabs < MIN(team->frames.grid.nz, MAX_SLABS_A_WORKER)) {
                shares[i].slabs++;
                cut = true;
            }
    }
    return SARTRE_OK;
}

sartre_status team_plan(struct team **planned, const struct hardware *hardware,
                        const struct geometry *geometry, const struct grid *grid, int subset_count,
                        struct error *error)
{
    TRY(ALLOCATE(*planned, 1, error));
    struct team *team = *planned;
    team->hardware = hardware;
    TRY(frames_create(&team->frames, geometry, grid, error));
    TRY(schedule_create(&team->schedule, geometry, subset_count, error));
    return fit_plan(team, error);
}

static sartre_status open_slabs(struct team *team, struct worker *worker, void *largest,
                                struct error *error)
{
    FOR_SPAN (slab, team->plan.worker_slabs[worker->index])
        TRY(projector_open(&team->slabs[slab], &team->devices[worker->index], &team->plan, slab,
                           *(double *)largest, error));
    cl_mem partials[MAX_SLABS_A_WORKER];
    for (int i = 0; i < worker->slab_count; i++)
        partials[i] = worker->slabs[i].buffers[BUFFER_PARTIAL];
    return overlap_open(&worker->overlap, &team->plan.sharing, team->exchange,
                        &team->devices[worker->index], partials, error);
}

sartre_status team_start(struct team *team, double largest, struct error *error)
{
    const struct hardware *hardware = team->hardware;
    for (int i = 0; i < team->plan.worker_count; i++)
        TRY(device_open(&team->devices[i], &hardware->devices.entries[i], i, error));
    TRY(exchange_open(&team->exchange, hardware->strategy, team->devices, team->plan.worker_count,
                      &team->capacities, error));
    return team_run(team, open_slabs, &largest, error);
}

void team_free(struct team *team)
{
    if (!team)
        return;
    for (int i = 0; i < MAX_WORKERS; i++)
        overlap_close(team->workers[i].overlap);
    exchange_close(team->exchange);
    drop_plan(team);
    for (int i = 0; i < MAX_WORKERS; i++)
        device_close(&team->devices[i]);
    schedule_free(&team->schedule);
    frames_free(&team->frames);
    free(team);
}

struct run {
    struct team *team;
    worker_task *task;
    void *context;
    atomic_int next_worker;
    atomic_bool failed;
    sartre_status status;
    struct error *error;
};

static void record_failure(struct run *run, sartre_status status, const struct error *error)
{
    if (!atomic_exchange(&run->failed, true)) {
        run->status = status;
        *run->error = *error;
    }
    exchange_abort(run->team->exchange);
}

static void *run_worker(void *argument)
{
    struct run *run = argument;
    struct error error;
    const sartre_status status =
        run->task(run->team, &run->team->workers[run->next_worker++], run->context, &error);
    if (status != SARTRE_OK)
        record_failure(run, status, &error);
    return NULL;
}

sartre_status team_run(struct team *team, worker_task *task, void *context, struct error *error)
{
    struct run run = {team, task, context, 0, false, SARTRE_OK, error};
    pthread_t threads[MAX_WORKERS];
    int started = 0;
    for (; started < team->plan.worker_count; started++) {
        const int code = pthread_create(&threads[started], NULL, run_worker, &run);
        if (code != 0) {
            struct error cause;
            record_failure(&run, FAIL(&cause, "cannot start a thread: %s", strerror(code)), &cause);
            break;
        }
    }
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return run.status;
}

sartre_status worker_project(struct worker *worker, int subset, struct error *error)
{
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_forward(&worker->slabs[i], subset, ROWS_SHARED, error));
    TRY(overlap_send(worker->overlap, subset, error));
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_forward(&worker->slabs[i], subset, ROWS_ALONE, error));
    return overlap_sum(worker->overlap, subset, error);
}

struct usage team_usage(const struct team *team)
{
    struct usage usage = {.strategy = strategy_name(exchange_strategy(team->exchange)),
                          .exchanged_bytes = exchange_bytes_moved(team->exchange)};
    for (int i = 0; i < team->plan.worker_count; i++) {
        const struct span slabs = team->plan.worker_slabs[i];
        usage.devices[i] = (struct device_usage){team->devices[i].peak_bytes,
                                                 {team->plan.slabs[slabs.first].slices.first,
                                                  team->plan.slabs[slabs.end - 1].slices.end},
                                                 team->workers[i].slabs[0].layout.variant.name};
    }
    return usage;
}
