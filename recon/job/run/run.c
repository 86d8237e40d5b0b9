#include "recon/job/run/chunking.h"

#include <string.h>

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

/* Chooses the chunks, of which there may be only one, and checks that they fit. */
static sartre_status plan(struct chunking *chunking, struct checkpoint_folder *folder,
                          struct error *error)
{
    const struct run *run = chunking->run;
    const struct problem *problem = run->problem;
    const int slices = problem->grid.nz;
    int chosen = slices;
    TRY(examine(problem, &chunking->is_stack, error));
    if (!run->snapshots)
        TRY(chunking_choose(chunking, &chosen, error));
    int height = chosen;
    TRY(checkpoint_folder_inspect(folder, slices, &height, error));
    TRY(chunking_plan(chunking, height, error));
    struct error *refusal = &chunking->refusal;
    if (refusal->message[0] && height > chosen) /* the usual remedies would make it another job */
        error_set(refusal,
                  "%s: can go on only %d slices at a time, as it was saved, and then %.*s; give it "
                  "the memory that it had, " OR_INIT,
                  folder->first.path, height, (int)strcspn(refusal->message, ";"),
                  refusal->message);
    else if (refusal->message[0] && height < slices)
        error_set(refusal, "even in chunks, %s", refusal->message);
    else if (height < slices && problem->needs_range)
        error_set(refusal,
                  "the volume is written in chunks, before its range is known, so --bits 16 "
                  "needs --window LOW:HIGH; a run on a few --rows shows the values");
    return SARTRE_OK;
}

static sartre_status solve_chunks(struct chunking *chunking, struct hardware *hardware,
                                  struct checkpoint_folder *folder, struct run_record *record,
                                  struct error *error)
{
    const struct run *run = chunking->run;
    TRY(plan(chunking, folder, error));
    if (chunking->refusal.message[0])
        return REFUSE(error, "%s", chunking->refusal.message);
    TRY(checkpoint_folder_claim(folder, &run->hardware->ranks, error));
    const int slices = run->problem->grid.nz, height = chunking->usage.chunk_height;
    for (int first = 0; first < slices; first += height) {
        if (height < slices || span_count(chunking->chunk.own) < slices) /* else it is planned */
            TRY(chunk_plan(&chunking->chunk, run, chunking->is_stack, first, height, false, error));
        TRY(chunk_solve(&chunking->chunk, run, &chunking->usage, folder, record, error));
        operator_hand_on(chunking->chunk.op, hardware);
    }
    return SARTRE_OK;
}

sartre_status reconstruct(struct run run, struct run_record *record, struct error *error)
{
    const struct page_writer into_record = writer_into(&record->volume);
    run.writer = run.writer ? run.writer : &into_record;
    struct checkpoint_folder folder = {.notes = &run.observer.notes};
    if (method_iterates(run.method))
        folder.wanted = run.checkpointing;
    struct hardware hardware = *run.hardware;
    run.hardware = &hardware;
    struct chunking chunking = {.run = &run};
    const sartre_status status = solve_chunks(&chunking, &hardware, &folder, record, error);
    chunk_free(&chunking.chunk);
    hardware_release(&hardware);
    checkpoint_release(&folder.first);
    if (status == SARTRE_CANCELLED && folder.wanted.folder)
        return CANCEL(error, "%s; --resume goes on from whatever is saved in %s", error->message,
                      folder.wanted.folder);
    return status;
}

sartre_status reconstruct_plan(struct run run, struct usage *usage, struct error *refusal,
                               struct error *error)
{
    struct chunking chunking = {.run = &run};
    const sartre_status status = plan(&chunking, &(struct checkpoint_folder){0}, error);
    *usage = chunking.usage;
    *refusal = chunking.refusal;
    chunk_free(&chunking.chunk);
    return status;
}
