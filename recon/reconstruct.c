#include "recon/reconstruct.h"

#include "data/threads.h"
#include "recon/average.h"
#include "recon/sart.h"

#include <stdlib.h>

struct loading {
    const struct problem *problem;
    double largest_rays[MAX_WORKERS], largest_voxel;
    double energies[MAX_WORKERS]; /* the sum of measured^2 over the counted rows */
};

static sartre_status read_rays(struct team *team, struct worker *worker, void *context,
                               struct error *error)
{
    (void)team;
    struct loading *loading = context;
    const struct problem *problem = loading->problem;
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_load_rays(&worker->slabs[i], &problem->projections, problem->column_weights,
                                &loading->largest_rays[worker->index], error));
    return SARTRE_OK;
}

static sartre_status scale_rays(struct team *team, struct worker *worker, void *context,
                                struct error *error)
{
    (void)team;
    struct loading *loading = context;
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_rescale(&worker->slabs[i], loading->largest_voxel, error));
    return worker_take_misfit(worker, &loading->energies[worker->index], error);
}

/* All slabs must share one scale, and it is known only when the last ray has been read. */
static sartre_status load(struct team *team, const struct problem *problem, double least_voxel,
                          double *energy, struct error *error)
{
    struct loading loading = {.problem = problem, .largest_voxel = least_voxel};
    TRY(team_run(team, read_rays, &loading, error));
    /* At the most, one voxel accounts for a whole ray. */
    for (int i = 0; i < team->plan.worker_count; i++)
        loading.largest_voxel =
            fmax(loading.largest_voxel, loading.largest_rays[i] / problem->grid.voxel);
    TRY(team_run(team, scale_rays, &loading, error));
    *energy = 0;
    for (int i = 0; i < team->plan.worker_count; i++)
        *energy += loading.energies[i];
    return SARTRE_OK;
}

static sartre_status save(struct team *team, const struct grid *grid,
                          const struct page_writer *writer, struct error *error)
{
    const struct image shape = {grid->nx, grid->ny, grid->nz, NULL};
    struct statistics values = {0};
    for (int i = 0; i < team->plan.slab_count; i++)
        TRY(projector_survey(&team->slabs[i], &shape, &values, error));
    TRY(writer->begin(writer->context, shape, values, error));
    for (int i = 0; i < team->plan.slab_count; i++)
        TRY(projector_save_volume(&team->slabs[i], &shape, writer, error));
    return SARTRE_OK;
}

static sartre_status mean_workload(struct team *team, struct workload *mean, struct error *error)
{
    const int count = team->plan.worker_count;
    for (int i = 0; i < count && team->hardware->exchange.profiled; i++) {
        const struct device *device = exchange_device(team->exchange, i);
        struct workload own;
        TRY(timeline_resolve(device->timeline, device->info->name, &own, error));
        mean->compute += own.compute / count;
        mean->exchange += own.exchange / count;
        mean->busy += own.busy / count;
    }
    return SARTRE_OK;
}

/* With no timelines, it stops the recording. */
static void record_into(struct team *team, struct timeline *timelines)
{
    for (int i = 0; i < team->plan.worker_count && team->hardware->exchange.profiled; i++)
        exchange_device(team->exchange, i)->timeline = timelines ? &timelines[i] : NULL;
}

static sartre_status iterate(struct team *team, const struct method *method, double energy,
                             const struct monitor *monitor, struct outcome *outcome,
                             struct error *error)
{
    const struct update update = {(float)method->relax, (float)method->low, (float)method->high};
    TRY(ALLOCATE(outcome->iterations, method->iterations, error));
    while (outcome->iteration_count < method->iterations) {
        const double start = seconds_now();
        double misfit;
        TRY(sart_iterate(team, update, &misfit, error));
        if (!isfinite(misfit))
            return FAIL(error, "the iteration diverged; lower --relax, and check the geometry");
        struct iteration done = {.residual = energy > 0 ? sqrt(misfit / energy) : 0,
                                 .seconds = seconds_now() - start};
        TRY(mean_workload(team, &done.workload, error));
        outcome->iterations[outcome->iteration_count++] = done;
        if (monitor->iterated)
            monitor->iterated(monitor->context, outcome->iteration_count, done);
    }
    return SARTRE_OK;
}

static sartre_status check_coverage(const struct plan *plan, struct error *error)
{
    for (int slab = 0; slab < plan->slab_count; slab++)
        for (int step = 0; step < plan->schedule->view_count; step++)
            if (span_count(plan->slabs[slab].bands[step].rows) > 0)
                return SARTRE_OK;
    return REFUSE(error, "no detector row sees the grid; check --vectors and --rows");
}

static sartre_status solve(struct team *team, const struct problem *problem,
                           const struct method *method, const struct monitor *monitor,
                           struct outcome *outcome, struct error *error)
{
    const struct grid *grid = &problem->grid;
    TRY(check_coverage(&team->plan, error));
    TRY(team_check_memory(team, error));
    TRY(team_start(team, 1, error));
    TRY(average_prepare(team, error));
    double energy;
    TRY(load(team, problem, method->low, &energy, error));
    if (monitor->started)
        monitor->started(monitor->context, team);

    record_into(team, outcome->timelines);
    TRY(iterate(team, method, energy, monitor, outcome, error));
    record_into(team, NULL);
    outcome->usage = team_usage(team);
    const struct page_writer into_outcome = writer_into(&outcome->volume);
    return save(team, grid, monitor->writer ? monitor->writer : &into_outcome, error);
}

sartre_status reconstruct(const struct problem *problem, const struct method *method,
                          const struct hardware *hardware, const struct monitor *monitor,
                          struct outcome *outcome, struct error *error)
{
    const struct grid solved = grid_extend(problem->grid, problem->margins);
    struct team *team = NULL;
    sartre_status status =
        team_plan(&team, hardware, problem->geometry, &solved, method->subsets, error);
    if (status == SARTRE_OK)
        status =
            solve(team, problem, method, monitor ? monitor : &(struct monitor){0}, outcome, error);
    team_free(team);
    return status;
}

void outcome_free(struct outcome *outcome)
{
    image_free(&outcome->volume);
    free(outcome->iterations);
    for (int i = 0; i < MAX_WORKERS; i++)
        timeline_free(&outcome->timelines[i]);
    *outcome = (struct outcome){0};
}

sartre_status outcome_times(const struct outcome *outcome, struct iteration_times *times,
                            struct error *error)
{
    const int64_t count = MAX(outcome->iteration_count - 1, 1);
    double *seconds;
    TRY(ALLOCATE(seconds, 4 * count, error));
    double *compute = seconds + count, *exchange = compute + count, *wait = exchange + count;
    for (int i = 0; i < count; i++) {
        const struct iteration *iteration = &outcome->iterations[outcome->iteration_count - 1 - i];
        seconds[i] = iteration->seconds;
        compute[i] = iteration->workload.compute;
        exchange[i] = iteration->workload.exchange;
        wait[i] = fmax(0, iteration->seconds - iteration->workload.busy);
    }
    times->seconds = summarize(seconds, (int)count);
    times->compute = summarize(compute, (int)count).median;
    times->exchange = summarize(exchange, (int)count).median;
    times->wait = summarize(wait, (int)count).median;
    free(seconds);
    return SARTRE_OK;
}
