#include "recon/solve.h"

#include "data/sample.h"
#include "data/threads.h"
#include "recon/average.h"
#include "recon/fit.h"
#include "recon/guess.h"
#include "recon/host.h"
#include "recon/pace.h"
#include "recon/project.h"
#include "recon/saving.h"
#include "recon/smooth.h"
#include "recon/sweep.h"
#include "recon/transfer.h"

struct run {
    const struct problem *problem;
    const struct method *method;
    const struct hardware *hardware;
    struct monitor monitor;
    struct run_record *record;

    struct team *team;
    struct filtering filtering;
    struct guess guess;
    struct saver saver;
    struct pace pace;
};

static struct update limits_of(const struct method *method)
{
    return (struct update){0, (float)method->low, (float)method->high, RULE_CORRECT};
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

static sartre_status iterate(struct run *run, struct error *error)
{
    const struct method *method = run->method;
    const struct monitor *monitor = &run->monitor;
    struct run_record *record = run->record;
    struct pace *pace = &run->pace;
    record->iteration_count = pace->done;
    while (!pace_finished(pace, method)) {
        const double start = seconds_now();
        const double length = pace_length(pace, method);
        struct stride stride = {limits_of(method), pace_momentum(pace, method),
                                length * method->tv};
        stride.update.relax = (float)(length * method->relax);
        double misfit;
        record_into(run->team, record->timelines);
        TRY(sweep(run->team, stride, &misfit, error));
        struct iteration done = {.residual = record->energy > 0 ? sqrt(misfit / record->energy) : 0,
                                 .seconds = seconds_now() - start};
        TRY(mean_workload(run->team, &done.workload, error));
        record_into(run->team, NULL);
        TRY(pace_record(pace, method, isfinite(misfit) ? done.residual : misfit, error));
        done.is_last = pace_finished(pace, method);
        record->iterations[record->iteration_count++] = done;
        if (monitor->snapshots)
            TRY(team_save_volume(run->team, &run->problem->grid, monitor->snapshots, error));
        const bool cancelled =
            ranks_any(&run->hardware->ranks,
                      monitor->iterated && monitor->iterated(monitor->context, pace->done, done));
        TRY(saver_update(&run->saver, run->team, pace, record->iterations, cancelled, error));
        if (cancelled)
            return CANCEL(error, "interrupted after iteration %d", pace->done);
    }
    return SARTRE_OK;
}

static sartre_status plan_run(struct run *run, struct error *error)
{
    const struct problem *problem = run->problem;
    struct needs needs = method_needs(run->method);
    if (!needs.one_pass) {
        const struct grid solved = grid_extend(problem->grid, problem->margins);
        return team_plan(&run->team, run->hardware, problem->geometry, &solved, needs, error);
    }
    needs.subsets = batches_for(problem->geometry);
    TRY(filtering_create(&run->filtering, &problem->projections, problem->geometry, &problem->grid,
                         run->method->window, error));
    return team_plan(&run->team, run->hardware, &run->filtering.geometry, &problem->grid, needs,
                     error);
}

static struct usage planned_usage(const struct run *run, struct usage usage)
{
    usage.host_bytes =
        host_need(run->team, &run->problem->projections, run->method->start == START_FBP);
    usage.chunk_count = 1;
    usage.chunk_height = run->problem->grid.nz;
    return usage;
}

static sartre_status announce(const struct run *run, struct error *error)
{
    const struct monitor *monitor = &run->monitor;
    const bool cancelled =
        monitor->started &&
        monitor->started(monitor->context, planned_usage(run, team_usage(run->team)));
    return ranks_any(&run->hardware->ranks, cancelled)
               ? CANCEL(error, "interrupted before the next step began")
               : SARTRE_OK;
}

static sartre_status clamp_slabs(struct team *team, struct worker *worker, void *method,
                                 struct error *error)
{
    (void)team;
    return worker_blend(worker, BLEND_SETTLE, limits_of(method), error);
}

static sartre_status smooth_once(struct team *team, struct worker *worker, void *context,
                                 struct error *error)
{
    const struct method *method = context;
    return smooth_slabs(team, worker, method->tv, limits_of(method), error);
}

static sartre_status solve_by_filtering(struct run *run, struct error *error)
{
    TRY(team_start(run->team, 1, error));
    TRY(announce(run, error));
    TRY(team_backproject(run->team, &run->filtering.reader, RULE_FILTERED, 1, error));
    reader_rest(&run->problem->projections);
    return team_run(run->team, run->method->tv > 0 ? smooth_once : clamp_slabs, (void *)run->method,
                    error);
}

/* The slices of the result that this rank holds. */
static struct span local_pages(const struct run *run)
{
    const struct span slices = team_local_slices(run->team);
    const int below = run->problem->margins.above;
    return span_intersect((struct span){slices.first - below, slices.end - below},
                          (struct span){0, run->problem->grid.nz});
}

static sartre_status solve_by_iterating(struct run *run, struct error *error)
{
    const struct problem *problem = run->problem;
    const struct method *method = run->method;
    struct team *team = run->team;
    struct page_reader projections;
    TRY(ALLOCATE(run->record->iterations, method->iterations, error));
    TRY(saver_open(&run->saver, &run->monitor.saving, problem, method, &projections, error));
    const enum start start = run->saver.resuming ? START_ZERO : method->start;
    if (start == START_FBP)
        TRY(guess_create(&run->guess, team, problem, method->window, error));
    struct statistics given = {0};
    if (method->start == START_GIVEN)
        TRY(sample_statistics(&problem->start, local_pages(run), &given, error));
    TRY(team_start(team, 1, error));
    TRY(average_prepare(team, error));
    TRY(team_load_rays(team, &projections, fmax(method->low, MAX(-given.low, given.high)),
                       &run->record->energy, error));
    reader_rest(&projections);
    TRY(saver_restore(&run->saver, team, &run->pace, run->record->iterations, error));
    if (start != START_ZERO)
        TRY(team_load_volume(team, start == START_FBP ? run->guess.reader : problem->start, error));
    guess_free(&run->guess);
    TRY(team_run(team, clamp_slabs, (void *)method, error));
    TRY(announce(run, error));
    return iterate(run, error);
}

static sartre_status solve_with(struct run *run, struct error *error)
{
    const struct page_writer into_outcome = writer_into(&run->record->volume);
    TRY(plan_run(run, error));
    TRY(fit_check(run->team, error));
    TRY((run->method->algorithm == ALGORITHM_FBP ? solve_by_filtering : solve_by_iterating)(run,
                                                                                            error));
    run->record->usage = planned_usage(run, team_pool_usage(run->team));
    return team_save_volume(run->team, &run->problem->grid,
                            run->monitor.writer ? run->monitor.writer : &into_outcome, error);
}

static void run_free(struct run *run)
{
    team_free(run->team);
    saver_close(&run->saver);
    filtering_free(&run->filtering);
    guess_free(&run->guess);
}

sartre_status solve(const struct problem *problem, const struct method *method,
                    const struct hardware *hardware, const struct monitor *monitor,
                    struct run_record *record, struct error *error)
{
    struct run run = {problem, method, hardware, monitor ? *monitor : (struct monitor){0},
                      .record = record};
    const sartre_status status = solve_with(&run, error);
    run_free(&run);
    return status;
}

sartre_status solve_plan(const struct problem *problem, const struct method *method,
                         const struct hardware *hardware, struct usage *usage,
                         struct error *refusal, struct error *error)
{
    struct run run = {problem, method, .hardware = hardware};
    sartre_status status = plan_run(&run, error);
    refusal->message[0] = 0;
    if (status == SARTRE_OK) {
        *usage = planned_usage(&run, team_usage(run.team));
        if (fit_check(run.team, refusal) == SARTRE_OK)
            host_check(run.team, usage->host_bytes, refusal);
        if (!refusal->message[0] && method->start == START_FBP)
            status = guess_plan(&run.guess, run.team, problem, refusal, error);
    }
    run_free(&run);
    return status;
}
