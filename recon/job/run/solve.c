/* One chunk, from its plan to its slices. */
#include "recon/job/run/chunk.h"

#include "recon/checkpoint/checkpoint.h"
#include "recon/operator/transfer.h"
#include "recon/operator/weighting.h"

struct work {
    const struct run *run;
    const struct chunk *chunk;
    const struct usage *planned;    /* for all chunks */
    const struct run_record *whole; /* of the earlier chunks */
    struct run_record record;
    struct solving solving;
    struct checkpoint checkpoint;
};

/* Tells the observer. If that of any rank wants to cancel, all do. */
static bool is_cancelled(const struct work *work, sartre_progress progress)
{
    const struct usage *usage = &work->chunk->usage;
    progress.chunk = work->chunk->own.first / usage->chunk_height + 1;
    progress.chunks = usage->chunk_count;
    const double later = (double)(progress.chunks - progress.chunk) * work->run->method->iterations;
    progress.seconds_left = (progress.iterations - progress.iteration + later) * progress.seconds;
    return ranks_any(&work->run->hardware->ranks, observer_cancels(&work->run->observer, progress));
}

static struct usage usage_so_far(const struct work *work)
{
    struct usage usage = operator_usage(work->solving.op);
    usage.host_bytes = work->chunk->usage.host_bytes;
    usage.chunk_count = work->chunk->usage.chunk_count;
    usage.chunk_height = work->chunk->usage.chunk_height;
    usage.solved_slices = work->chunk->usage.solved_slices;
    return usage;
}

static sartre_status announce(const struct work *work, struct error *error)
{
    const struct usage own = usage_so_far(work);
    struct usage usage = own.chunk_count > 1 ? *work->planned : own;
    usage.exchange = own.exchange;
    if (work->chunk->own.first == 0)
        run_tell_summary(work->run, &usage);
    return is_cancelled(
               work, (sartre_progress){SARTRE_STARTED, .iterations = work->run->method->iterations})
               ? CANCEL(error, "interrupted before the next step began")
               : SARTRE_OK;
}

/* Only the solver's step is timed and, on devices that are profiled, recorded. A rehearsal
 * records only its first. */
static sartre_status timed_step(struct work *work, struct iteration *done, struct error *error)
{
    struct workers *workers = &work->solving.op->workers;
    const struct hardware *hardware = work->run->hardware;
    const bool is_free = hardware->exchange.rehearsal && work->solving.convergence.done > 0;
    const struct span profiled =
        hardware->profiled && !is_free ? workers->local : (struct span){0, 0};
    FOR_SPAN (i, profiled)
        workers->devices[i].timeline = &work->record.timelines[i];
    const double start = seconds_now(), energy = work->record.energy;
    double misfit;
    TRY(solver_of(work->run->method)->step(&work->solving, &misfit, error));
    *done = (struct iteration){!isfinite(misfit) ? misfit
                               : energy > 0      ? sqrt(misfit / energy)
                                                 : 0,
                               .seconds = seconds_now() - start};
    FOR_SPAN (i, profiled) {
        struct device *device = &workers->devices[i];
        struct workload own;
        TRY(timeline_resolve(device->timeline, device->info->name, &own, error));
        device->timeline = NULL;
        done->workload.compute += own.compute / workers->count;
        done->workload.exchange += own.exchange / workers->count;
        done->workload.busy += own.busy / workers->count;
    }
    return SARTRE_OK;
}

static sartre_status iterate(struct work *work, struct error *error)
{
    const struct method *method = work->run->method;
    struct convergence *state = &work->solving.convergence;
    while (!convergence_finished(state, method)) {
        struct iteration *done = &work->record.iterations[state->done];
        TRY(timed_step(work, done, error));
        TRY(convergence_record(state, method, done->residual, error));
        if (work->run->snapshots)
            TRY(operator_save_volume(work->solving.op, &work->chunk->cutout.problem.grid,
                                     work->run->snapshots, 0, error));
        const bool cancelled = is_cancelled(
            work, (sartre_progress){SARTRE_ITERATED, .iteration = state->done,
                                    convergence_finished(state, method) ? state->done
                                                                        : method->iterations,
                                    record_residual_with(work->whole, state->done - 1,
                                                         done->residual, work->record.energy),
                                    done->seconds});
        TRY(checkpoint_update(&work->checkpoint, cancelled, error));
        if (cancelled)
            return CANCEL(error, "interrupted after iteration %d", state->done);
    }
    work->record.iteration_count = state->done;
    /* The split form may have rounded a voxel past a tiny limit, but not past 0. */
    const struct limits limits = method->limits;
    return array_clamp(work->solving.op, &volume_array,
                       (struct limits){limits.low != 0 ? limits.low : -INFINITY,
                                       limits.high != 0 ? limits.high : INFINITY},
                       error);
}

static sartre_status start_solver(struct work *work, struct error *error)
{
    const struct chunk *chunk = work->chunk;
    const struct method *method = work->run->method;
    struct linear_operator *op = work->solving.op;
    if (method->start == START_GIVEN)
        TRY(operator_load(op, &volume_array, &chunk->cutout.problem.start, error));
    else if (method->start == START_FBP || !method_iterates(method))
        TRY(operator_add_filtered(op, error));
    reader_rest(&chunk->cutout.problem.projections);
    TRY(solver_of(method)->start(&work->solving, error));
    return method_iterates(method) ? array_bound(op, &volume_array, &op->largest, error)
                                   : SARTRE_OK;
}

static sartre_status solve(struct work *work, struct error *error)
{
    struct linear_operator *op = work->solving.op;
    struct page_reader projections, weights;
    TRY(ALLOCATE(work->record.iterations, work->run->method->iterations, error));
    work->checkpoint.iterations = work->record.iterations;
    TRY(checkpoint_prepare(&work->checkpoint, &work->chunk->cutout.problem, &projections, &weights,
                           error));
    TRY(operator_open(op, error));
    if (!method_iterates(work->run->method)) {
        TRY(announce(work, error));
        return start_solver(work, error);
    }
    if (op->demands.weighted)
        TRY(operator_load(op, &weights_array, &weights, error));
    TRY(operator_load_measured(op, &projections, &work->record.energy, error));
    reader_rest(&projections);
    TRY(solver_of(work->run->method)->prepare(&work->solving, error));
    TRY(checkpoint_restore(&work->checkpoint, error));
    if (!work->checkpoint.resuming)
        TRY(start_solver(work, error));
    exchange_reset(op->exchange); /* the report counts the iterations' traffic */
    TRY(announce(work, error));
    return iterate(work, error);
}

/* The first of several chunks begins the whole volume, whose range is not known yet. */
static sartre_status begin_chunk(void *context, struct image shape, struct statistics values,
                                 struct error *error)
{
    const struct work *work = context;
    const struct page_writer *writer = work->run->writer;
    TRY(writer_check_finite(shape, values, error));
    shape.pages = work->run->problem->grid.nz;
    if (work->chunk->usage.chunk_count > 1)
        values = (struct statistics){NAN, NAN, image_count(&shape)};
    return work->chunk->own.first > 0 ? SARTRE_OK
                                      : writer->begin(writer->context, shape, values, error);
}

static sartre_status put_own_slices(void *context, int first, const struct image *pages,
                                    struct error *error)
{
    const struct work *work = context;
    const struct page_writer *writer = work->run->writer;
    first += work->chunk->cutout.slices.first;
    const struct span own =
        span_intersect((struct span){first, first + pages->pages}, work->chunk->own);
    if (span_count(own) == 0)
        return SARTRE_OK;
    const struct image kept = {pages->columns, pages->rows, span_count(own),
                               image_row(pages, own.first - first, 0)};
    return writer->put(writer->context, own.first, &kept, error);
}

sartre_status chunk_solve(struct chunk *chunk, const struct run *run, const struct usage *planned,
                          struct checkpoint_folder *folder, struct run_record *whole,
                          struct error *error)
{
    struct work work = {run, chunk, planned, whole, .solving = {run->method, .op = chunk->op}};
    work.checkpoint = (struct checkpoint){
        folder,
        &work.solving,
        .chunk = chunk->usage.chunk_count > 1 ? chunk->own : (struct span){0, 0},
        chunk->cutout.slices.first,
        run->problem->grid.nz,
        run->problem->margins.above};
    sartre_status status = solve(&work, error);
    if (status == SARTRE_OK) {
        work.record.usage = usage_so_far(&work);
        status = operator_save_volume(chunk->op, &chunk->cutout.problem.grid,
                                      &(struct page_writer){begin_chunk, put_own_slices, &work},
                                      run->writing_turns, error);
    }
    if (status == SARTRE_OK)
        status = record_add(whole, &work.record, error);
    checkpoint_free(&work.checkpoint);
    record_free(&work.record);
    return status;
}
