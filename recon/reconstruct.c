#include "recon/reconstruct.h"

#include "recon/chunks.h"
#include "recon/saving_folder.h"
#include "recon/solve.h"

#include <string.h>

/* A job that goes chunk by chunk. It stands between each chunk and the job's own monitor. */
struct chunked {
    const struct problem *problem;
    const struct method *method;
    const struct hardware *hardware;
    struct monitor monitor;
    struct run_record *record;

    int height;
    struct chunk chunk;
    struct run_record part; /* the chunk's */
};

static bool tell_start(void *context, struct usage usage)
{
    const struct chunked *job = context;
    usage.chunk_count = divide_up(job->problem->grid.nz, job->height);
    usage.chunk_height = job->height;
    return job->monitor.started && job->monitor.started(job->monitor.context, usage);
}

static bool tell_iteration(void *context, int number, struct iteration iteration)
{
    const struct chunked *job = context;
    iteration.residual =
        record_residual_with(job->record, number - 1, iteration.residual, job->part.energy);
    return job->monitor.iterated && job->monitor.iterated(job->monitor.context, number, iteration);
}

static sartre_status begin_chunk(void *context, struct image shape, struct statistics values,
                                 struct error *error)
{
    const struct chunked *job = context;
    const struct page_writer *writer = job->monitor.writer;
    TRY(writer_check_finite(shape, values, error));
    if (job->chunk.own.first > 0)
        return SARTRE_OK;
    shape.pages = job->problem->grid.nz;
    return writer->begin(writer->context, shape, (struct statistics){NAN, NAN, image_count(&shape)},
                         error);
}

static sartre_status put_own_slices(void *context, int first, const struct image *pages,
                                    struct error *error)
{
    const struct chunked *job = context;
    const struct page_writer *writer = job->monitor.writer;
    first += job->chunk.solved.first;
    const struct span own =
        span_intersect((struct span){first, first + pages->pages}, job->chunk.own);
    if (span_count(own) == 0)
        return SARTRE_OK;
    const struct image kept = {pages->columns, pages->rows, span_count(own),
                               image_row(pages, own.first - first, 0)};
    return writer->put(writer->context, own.first, &kept, error);
}

static sartre_status solve_chunk(struct chunked *job, int first, struct error *error)
{
    struct chunk *chunk = &job->chunk;
    TRY(chunk_create(chunk, job->problem, job->method, first, job->height, error));
    const struct page_writer writer = {begin_chunk, put_own_slices, job};
    struct monitor monitor = {tell_start, tell_iteration, job, &writer,
                              .saving = job->monitor.saving};
    monitor.saving.slices = chunk->own;
    TRY(solve(&chunk->problem, job->method, job->hardware, &monitor, &job->part, error));
    return record_add(job->record, &job->part, error);
}

static sartre_status solve_in_chunks(struct chunked job, struct error *error)
{
    const struct page_writer into_outcome = writer_into(&job.record->volume);
    job.monitor.writer = job.monitor.writer ? job.monitor.writer : &into_outcome;
    sartre_status status = SARTRE_OK;
    for (int first = 0; first < job.problem->grid.nz && status == SARTRE_OK; first += job.height) {
        status = solve_chunk(&job, first, error);
        record_free(&job.part);
        chunk_free(&job.chunk);
    }
    job.record->usage.chunk_height = job.height;
    return status;
}

static sartre_status plan_chunks(const struct problem *problem, const struct method *method,
                                 const struct hardware *hardware, bool is_stack, int height,
                                 struct usage *usage, struct error *refusal, struct error *error)
{
    TRY(chunks_plan(problem, method, hardware, height, usage, refusal, error));
    if (refusal->message[0] && !is_stack && problem->geometry->beam != BEAM_CONE)
        error_set(refusal,
                  "%s. It could go in chunks if each row saw one slice, as with no --tilt, --voxel "
                  "or third number in --size",
                  refusal->message);
    if (!refusal->message[0] && usage->chunk_count > 1 && problem->needs_range)
        error_set(refusal,
                  "the volume is written in chunks, before its range is known, so --bits 16 "
                  "needs --window LOW:HIGH; a run on a few --rows shows the values");
    return SARTRE_OK;
}

/* A ray that passes between two slices corrects neither. */
static bool sees_slice(const struct view_matrices *matrices, int view, int slice)
{
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 4; corner++) {
        const vec3 voxel = {corner & 1 ? matrices->grid.nx - 1 : 0,
                            corner & 2 ? matrices->grid.ny - 1 : 0, slice};
        low = fmin(low, matrix_row(matrices, view, voxel));
        high = fmax(high, matrix_row(matrices, view, voxel));
    }
    return high > -0.999 && low < matrices->rows - 0.001;
}

static bool sees_grid(const struct view_matrices *matrices)
{
    const struct span all = {0, matrices->grid.nz};
    for (int view = 0; view < matrices->count; view++)
        if (span_count(matrices_shadow(matrices, view, all)) > 0)
            FOR_SPAN (slice, all)
                if (sees_slice(matrices, view, slice))
                    return true;
    return false;
}

/* Refuses a scan that misses the grid, and says whether the slices are scans of their own. */
static sartre_status examine(const struct problem *problem, bool *is_stack, struct error *error)
{
    const struct grid solved = grid_extend(problem->grid, problem->margins);
    struct view_matrices matrices;
    sartre_status status = matrices_create(&matrices, problem->geometry, &solved, error);
    if (status == SARTRE_OK && !sees_grid(&matrices))
        status = REFUSE(
            error, "no detector row sees the grid; check --vectors, --rows, --voxel and --size");
    *is_stack = matrices.alignment == ALIGNMENT_STACK && problem->margins.above == 0;
    matrices_free(&matrices);
    return status;
}

static sartre_status reconstruct_with(struct chunked job, struct saving_folder *folder,
                                      struct error *error)
{
    const struct problem *problem = job.problem;
    struct saving *saving = &job.monitor.saving;
    bool is_stack;
    TRY(examine(problem, &is_stack, error));
    if (is_stack && !job.monitor.snapshots)
        TRY(chunks_choose(problem, job.method, job.hardware, &job.height, error));
    const int chosen = job.height;
    TRY(saving_folder_inspect(folder, saving, is_stack, problem->grid.nz, &job.height, error));
    struct usage usage;
    struct error refusal;
    TRY(plan_chunks(problem, job.method, job.hardware, is_stack, job.height, &usage, &refusal,
                    error));
    /* The usual remedies would make it another job. */
    if (refusal.message[0] && job.height > chosen)
        return REFUSE(error,
                      "%s: can go on only %d slices at a time, as it was saved, and then %.*s; "
                      "give it the memory that it had, or name another folder",
                      folder->first.path, job.height, (int)strcspn(refusal.message, ";"),
                      refusal.message);
    if (refusal.message[0])
        return REFUSE(error, "%s", refusal.message);
    TRY(saving_folder_claim(folder, saving, &job.hardware->ranks, error));
    return usage.chunk_count > 1
               ? solve_in_chunks(job, error)
               : solve(problem, job.method, job.hardware, &job.monitor, job.record, error);
}

sartre_status reconstruct(const struct problem *problem, const struct method *method,
                          const struct hardware *hardware, const struct monitor *monitor,
                          struct run_record *record, struct error *error)
{
    struct chunked job = {problem,  method,
                          hardware, monitor ? *monitor : (struct monitor){0},
                          record,   .height = problem->grid.nz};
    if (method->algorithm == ALGORITHM_FBP)
        job.monitor.saving.folder = NULL;
    struct saving_folder folder = {0};
    const sartre_status status = reconstruct_with(job, &folder, error);
    saving_folder_release(&folder);
    if (status == SARTRE_CANCELLED && job.monitor.saving.folder)
        return CANCEL(error, "%s; --resume goes on from whatever is saved in %s", error->message,
                      job.monitor.saving.folder);
    return status;
}

sartre_status reconstruct_plan(const struct problem *problem, const struct method *method,
                               const struct hardware *hardware, struct usage *usage,
                               struct error *refusal, struct error *error)
{
    int height = problem->grid.nz;
    bool is_stack;
    TRY(examine(problem, &is_stack, error));
    if (is_stack)
        TRY(chunks_choose(problem, method, hardware, &height, error));
    return plan_chunks(problem, method, hardware, is_stack, height, usage, refusal, error);
}
