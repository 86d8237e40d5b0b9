#include "recon/reconstruct.h"

#include "data/threads.h"
#include "recon/average.h"
#include "recon/sart.h"

#include <stdlib.h>

struct loading {
    const struct problem *problem;
    double energies[MAX_WORKERS]; /* the sum of measured^2 over the counted rows */
};

static double energy_of(const struct projector *slab, const struct image *projections)
{
    const struct schedule *schedule = slab->plan->schedule;
    double sum = 0;
    for (int step = 0; step < schedule->view_count; step++) {
        const struct span rows = slab->slab->bands[step].counted;
        const float *values = image_row(projections, schedule->views[step], rows.first);
        for (int64_t i = 0; i < (int64_t)span_count(rows) * projections->columns; i++)
            sum += isnan(values[i]) ? 0 : (double)values[i] * values[i];
    }
    return sum;
}

static sartre_status load(struct team *team, struct worker *worker, void *context,
                          struct error *error)
{
    (void)team;
    struct loading *loading = context;
    const struct problem *problem = loading->problem;
    for (int i = 0; i < worker->slab_count; i++) {
        struct projector *slab = &worker->slabs[i];
        TRY(projector_load_rays(slab, problem->projections, problem->column_weights, error));
        loading->energies[worker->index] += energy_of(slab, problem->projections);
        TRY(device_finish(slab->device, error));
    }
    return SARTRE_OK;
}

static sartre_status save(struct team *team, struct worker *worker, void *volume,
                          struct error *error)
{
    (void)team;
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_save_volume(&worker->slabs[i], volume, error));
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
        if (monitor)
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
    TRY(image_create(&outcome->volume, grid->nx, grid->ny, grid->nz, error));
    /* At the most, one voxel accounts for a whole ray. */
    const struct statistics rays = image_statistics(problem->projections);
    TRY(team_start(team, fmax(MAX(-rays.low, rays.high) / grid->voxel, method->low), error));
    TRY(average_prepare(team, error));

    struct loading loading = {.problem = problem};
    TRY(team_run(team, load, &loading, error));
    double energy = 0;
    for (int i = 0; i < team->plan.worker_count; i++)
        energy += loading.energies[i];
    if (monitor)
        monitor->started(monitor->context, team);

    record_into(team, outcome->timelines);
    TRY(iterate(team, method, energy, monitor, outcome, error));
    record_into(team, NULL);
    outcome->usage = team_usage(team);
    return team_run(team, save, &outcome->volume, error);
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
        status = solve(team, problem, method, monitor, outcome, error);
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
