#include "recon/saving.h"

#include "data/threads.h"
#include "recon/saving_folder.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SECONDS_BETWEEN = 300 };

/* A checkpoint's numbers. Each iteration then has its residual and its seconds. Those from
 * AT_RESTART to AT_LAST are part of the format, but a run that resumes works them out anew. */
enum { AT_DONE = MARK_COUNT, AT_RESTART, AT_STALLS, AT_EARLY, AT_LAST, AT_ITERATIONS };

/* The arrays that outlast an iteration. Each is a volume's worth of the checkpoint's pages. */
static int list_arrays(struct needs needs, enum buffer *arrays)
{
    int count = 0;
    arrays[count++] = BUFFER_VOLUME;
    if (needs.momentum)
        arrays[count++] = BUFFER_PREVIOUS;
    for (enum buffer flow = BUFFER_FLOW_X; flow <= BUFFER_FLOW_Z && needs.smoothing_steps > 0;
         flow++)
        arrays[count++] = flow;
    return count;
}

void saving_recall_margins(const struct saving *settings, const struct method *method,
                           const struct grid *grid, struct margins *margins)
{
    if (!settings->resume || !settings->folder)
        return;
    const struct span chunk = checkpoint_first_chunk(settings->folder);
    struct checkpoint checkpoint = {0};
    struct error ignored;
    bool exists = false;
    if (checkpoint_locate(&checkpoint, settings->folder, chunk, &exists, &ignored) == SARTRE_OK &&
        exists && checkpoint_open(&checkpoint, &ignored) == SARTRE_OK) {
        enum buffer arrays[BUFFER_COUNT];
        const int slices = checkpoint.shape.pages / list_arrays(method_needs(method), arrays);
        const struct margins saved = {(checkpoint.shape.columns - grid->nx) / 2,
                                      chunk.end > 0 ? 0 : (slices - grid->nz) / 2};
        *margins = saved.around >= 0 && saved.above >= 0 ? saved : *margins;
    }
    checkpoint_close(&checkpoint);
}

static sartre_status check_marks(const struct saver *saver, struct span marks, struct error *error)
{
    FOR_SPAN (mark, marks)
        if (saver->checkpoint.numbers[mark] != saver->identity.marks[mark])
            return REFUSE(
                error,
                "%s: is of another job, with other %s; restore those, or name another folder",
                saver->checkpoint.path, mark_names[mark]);
    return SARTRE_OK;
}

static sartre_status check_numbers(const struct saver *saver, const struct method *method,
                                   struct error *error)
{
    const struct checkpoint *checkpoint = &saver->checkpoint;
    const double *numbers = checkpoint->numbers;
    if (checkpoint->number_count < AT_ITERATIONS || numbers[AT_DONE] != floor(numbers[AT_DONE]) ||
        checkpoint->number_count != AT_ITERATIONS + 2 * numbers[AT_DONE])
        return REFUSE(error, "%s: holds no solver's state; name another folder", checkpoint->path);
    TRY(check_marks(saver, (struct span){0, MARK_DATA}, error));
    if (numbers[AT_DONE] > method->iterations)
        return REFUSE(error,
                      "%s: is already at iteration %.0f; ask for at least so many --iterations",
                      checkpoint->path, numbers[AT_DONE]);
    return SARTRE_OK;
}

sartre_status saver_open(struct saver *saver, const struct saving *settings,
                         const struct problem *problem, const struct method *method,
                         struct page_reader *projections, struct error *error)
{
    *projections = problem->projections;
    saver->settings = *settings;
    saver->method = method;
    if (!settings->folder)
        return SARTRE_OK;
    bool exists;
    TRY(checkpoint_locate(&saver->checkpoint, settings->folder, settings->slices, &exists, error));
    if (!exists && settings->resume && settings->slices.first == 0)
        warn(settings->notes, "%s holds no checkpoint, so the run starts afresh", settings->folder);
    TRY(identity_begin(&saver->identity, problem, method, projections, error));
    saver->resuming = exists && settings->resume;
    if (!saver->resuming)
        return SARTRE_OK;
    TRY(checkpoint_open(&saver->checkpoint, error));
    return check_numbers(saver, method, error);
}

/* A checkpoint on its way to or from the devices. A failure to write it is kept here and not passed
 * up, where it would end the run. */
struct passage {
    struct checkpoint *checkpoint;
    atomic_bool failed;
    struct error cause;
};

static void keep_failure(struct passage *passage, sartre_status status, const struct error *error)
{
    if (status != SARTRE_OK && !atomic_exchange(&passage->failed, true))
        passage->cause = *error;
}

/* One array's pages of a checkpoint. */
struct part {
    struct passage *passage;
    int first_page;
    const struct image *pages; /* that are being put */
};

static sartre_status get_page(const void *context, int page, struct span rows, float *values,
                              struct error *error)
{
    (void)rows; /* always all */
    const struct part *part = context;
    return checkpoint_get(part->passage->checkpoint, part->first_page + page, values, error);
}

static sartre_status put_page(void *context, int page, struct error *error)
{
    const struct part *part = context;
    return checkpoint_put(part->passage->checkpoint, part->first_page + page,
                          image_row(part->pages, page, 0), error);
}

static sartre_status put_pages(void *context, int first, const struct image *pages,
                               struct error *error)
{
    const struct part *array = context;
    struct part part = {array->passage, array->first_page + first, pages};
    if (!part.passage->failed)
        keep_failure(part.passage, threads_try(pages->pages, put_page, &part, error), error);
    return SARTRE_OK;
}

static sartre_status move_arrays(struct team *team, struct worker *worker, void *context,
                                 struct error *error)
{
    struct passage *passage = context;
    const struct grid *grid = &team->matrices.grid;
    const struct image shape = {grid->nx, grid->ny, grid->nz, NULL};
    enum buffer arrays[BUFFER_COUNT];
    const int count = list_arrays(team->plan.needs, arrays);
    for (int i = 0; i < count * worker->slab_count; i++) {
        struct projector *slab = &worker->slabs[i % worker->slab_count];
        const int array = i / worker->slab_count;
        struct part part = {passage, array * grid->nz, NULL};
        const struct page_reader reader = {grid->nx, grid->ny, grid->nz, get_page,
                                           .context = &part};
        const struct page_writer writer = {NULL, put_pages, &part};
        TRY(passage->checkpoint->numbers
                ? projector_load_slices(slab, arrays[array], &reader, error)
                : projector_save_slices(slab, arrays[array], &shape, &writer, error));
    }
    return SARTRE_OK;
}

static struct image shape_for(const struct team *team)
{
    const struct grid *grid = &team->matrices.grid;
    enum buffer arrays[BUFFER_COUNT];
    return (struct image){grid->nx, grid->ny, grid->nz * list_arrays(team->plan.needs, arrays),
                          NULL};
}

sartre_status saver_restore(struct saver *saver, struct team *team, struct pace *pace,
                            struct iteration *iterations, struct error *error)
{
    struct checkpoint *checkpoint = &saver->checkpoint;
    if (saver->settings.folder)
        identity_finish(&saver->identity, &team->hardware->ranks);
    saver->last_time = seconds_now();
    if (!saver->resuming)
        return SARTRE_OK;
    TRY(check_marks(saver, (struct span){MARK_DATA, MARK_COUNT}, error));
    const struct image wanted = shape_for(team), held = checkpoint->shape;
    if (wanted.columns != held.columns || wanted.rows != held.rows || wanted.pages != held.pages)
        return REFUSE(error, "%s: holds arrays of another size; name another folder",
                      checkpoint->path);
    TRY(team_run(team, move_arrays, &(struct passage){.checkpoint = checkpoint}, error));
    const double *numbers = checkpoint->numbers;
    /* The tolerance may have changed, and with it the pace. */
    for (int i = 0; i < numbers[AT_DONE]; i++) {
        iterations[i] = (struct iteration){numbers[AT_ITERATIONS + 2 * i],
                                           .seconds = numbers[AT_ITERATIONS + 2 * i + 1]};
        TRY(pace_record(pace, saver->method, iterations[i].residual, error));
    }
    checkpoint_close(checkpoint);
    warn(saver->settings.notes, "resuming from %s, after iteration %d", checkpoint->path,
         pace->done);
    return SARTRE_OK;
}

/* All ranks must call it. */
static bool goes_well(struct passage *passage, const struct ranks *ranks)
{
    struct error elsewhere;
    if (ranks_any(ranks, passage->failed))
        keep_failure(passage,
                     FAIL(&elsewhere, "%s: another rank cannot write to it; check the free space",
                          passage->checkpoint->path),
                     &elsewhere);
    return !passage->failed;
}

static sartre_status commit(struct saver *saver, struct error *error)
{
    struct saving_folder *folder = saver->settings.state;
    if (folder->clears)
        TRY(checkpoint_clear(&saver->checkpoint, error));
    folder->clears = false;
    return checkpoint_commit(&saver->checkpoint,
                             saver->settings.replace || saver->resuming || saver->has_saved, error);
}

/* The first rank makes the file, and all write their own pages into it. */
static sartre_status write_file(struct saver *saver, struct team *team, const double *numbers,
                                int count, struct passage *passage, struct error *error)
{
    const struct ranks *ranks = &team->hardware->ranks;
    struct checkpoint *checkpoint = &saver->checkpoint;
    if (ranks->rank == 0)
        keep_failure(passage, checkpoint_begin(checkpoint, shape_for(team), numbers, count, error),
                     error);
    if (!goes_well(passage, ranks))
        return SARTRE_OK;
    if (ranks->rank > 0)
        keep_failure(passage, checkpoint_join(checkpoint, shape_for(team), count, error), error);
    TRY(team_run(team, move_arrays, passage, error));
    if (!passage->failed)
        keep_failure(passage, checkpoint_flush(checkpoint, error), error);
    if (goes_well(passage, ranks) && ranks->rank == 0)
        keep_failure(passage, commit(saver, error), error);
    return SARTRE_OK;
}

static sartre_status save(struct saver *saver, struct team *team, const struct pace *pace,
                          const struct iteration *iterations, struct passage *passage,
                          struct error *error)
{
    const int count = AT_ITERATIONS + 2 * pace->done;
    double *numbers;
    TRY(ALLOCATE(numbers, count, error));
    for (int mark = 0; mark < MARK_COUNT; mark++)
        numbers[mark] = saver->identity.marks[mark];
    numbers[AT_DONE] = pace->done;
    numbers[AT_RESTART] = pace->restart;
    numbers[AT_STALLS] = pace->stalls;
    numbers[AT_EARLY] = pace->early;
    numbers[AT_LAST] = pace->last;
    for (int i = 0; i < pace->done; i++) {
        numbers[AT_ITERATIONS + 2 * i] = iterations[i].residual;
        numbers[AT_ITERATIONS + 2 * i + 1] = iterations[i].seconds;
    }
    const sartre_status status = write_file(saver, team, numbers, count, passage, error);
    free(numbers);
    return status;
}

/* Of a row of failures only the first is said, and one that makes an interrupt lose work. */
static void tell_outcome(const struct saving *settings, const struct passage *passage, int done,
                         bool cancelled)
{
    if (passage->failed && (cancelled || !settings->state->failing))
        warn(settings->notes, "warning: iteration %d is not saved, %s. %s", done,
             cancelled ? "but any earlier checkpoint stays"
                       : "but the run goes on, and any earlier checkpoint stays",
             passage->cause.message);
    else if (!passage->failed && settings->state->failing)
        warn(settings->notes, "%s: is being saved again, from iteration %d",
             passage->checkpoint->path, done);
    settings->state->failing = passage->failed;
}

sartre_status saver_update(struct saver *saver, struct team *team, const struct pace *pace,
                           const struct iteration *iterations, bool cancelled, struct error *error)
{
    const struct saving *settings = &saver->settings;
    if (!settings->folder)
        return SARTRE_OK;
    const bool due = settings->every > 0 ? pace->done % settings->every == 0
                                         : seconds_now() > saver->last_time + SECONDS_BETWEEN;
    if (!ranks_any(&team->hardware->ranks, due) && !cancelled &&
        !iterations[pace->done - 1].is_last)
        return SARTRE_OK;
    struct passage passage = {.checkpoint = &saver->checkpoint};
    TRY(save(saver, team, pace, iterations, &passage, error));
    checkpoint_close(&saver->checkpoint);
    tell_outcome(settings, &passage, pace->done, cancelled);
    saver->has_saved |= !passage.failed;
    saver->last_time = seconds_now();
    return SARTRE_OK;
}

void saver_close(struct saver *saver)
{
    checkpoint_close(&saver->checkpoint);
    identity_free(&saver->identity);
}
