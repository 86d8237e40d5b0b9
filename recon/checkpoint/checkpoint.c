#include "recon/checkpoint/checkpoint.h"

#include "recon/checkpoint/format1.h"
#include "recon/operator/transfer.h"

enum { SECONDS_BETWEEN = 300 };

/* The first name in either object whose values differ, or NULL. */
static const char *first_difference(json_t *a, json_t *b)
{
    const char *name;
    json_t *value;
    for (int side = 0; side < 2; side++)
        json_object_foreach (side ? b : a, name, value)
            if (!json_equal(value, json_object_get(side ? a : b, name)))
                return name;
    return NULL;
}

/* Compares the marks that the checkpoint and the job both have so far. */
static sartre_status check_marks(const struct checkpoint *checkpoint, struct error *error)
{
    const char *name;
    json_t *saved;
    json_object_foreach (json_object_get(checkpoint->file.header, "marks"), name, saved) {
        json_t *own = json_object_get(checkpoint->fingerprint.marks, name);
        const char *setting = first_difference(saved, own);
        if (own && !json_equal(saved, own))
            return REFUSE(error, "%s: is of another job, with other %s%s; restore those, " OR_INIT,
                          checkpoint->file.path, setting ? "algorithm settings, such as --" : name,
                          setting ? setting : "");
    }
    return SARTRE_OK;
}

sartre_status checkpoint_prepare(struct checkpoint *checkpoint, const struct problem *problem,
                                 struct page_reader *projections, struct page_reader *weights,
                                 struct error *error)
{
    const struct checkpointing *wanted = &checkpoint->folder->wanted;
    const struct method *method = checkpoint->solving->method;
    struct checkpoint_file *file = &checkpoint->file;
    *projections = problem->projections;
    *weights = problem->weights;
    if (!wanted->folder)
        return SARTRE_OK;
    bool exists;
    TRY(checkpoint_locate(file, wanted->folder, checkpoint->chunk, &exists, error));
    if (!exists && wanted->resume && checkpoint->chunk.first == 0)
        warn(checkpoint->folder->notes, "%s holds no checkpoint, so the run starts afresh",
             wanted->folder);
    TRY(fingerprint_begin(&checkpoint->fingerprint, problem, method, error));
    TRY(fingerprint_watch(&checkpoint->fingerprint.data, projections, error));
    if (method_weights_rays(method))
        TRY(fingerprint_watch(&checkpoint->fingerprint.weights, weights, error));
    checkpoint->resuming = exists && wanted->resume;
    if (!checkpoint->resuming)
        return SARTRE_OK;
    TRY(checkpoint_open(file, error));
    if (file->version == 1)
        TRY(format1_add_mark(&checkpoint->fingerprint, problem, method, error));
    TRY(check_marks(checkpoint, error));
    const size_t done = json_array_size(json_object_get(file->header, "iterations"));
    if (done > (size_t)method->iterations)
        return REFUSE(
            error,
            "%s: is already at iteration %zu; ask for at least so many --iterations, " OR_INIT,
            file->path, done);
    return SARTRE_OK;
}

/* One array on its way to or from the file. A record is a slice of a volume, or a row of a view.
 * A failure to write is kept here and not passed up, where it would end the run. */
struct passage {
    struct checkpoint_file *file;
    struct section section;
    int records_a_page;
    bool is_saving;
    atomic_bool failed;
    struct error cause;
};

static void keep_failure(struct passage *passage, sartre_status status, const struct error *error)
{
    if (status != SARTRE_OK && !atomic_exchange(&passage->failed, true))
        passage->cause = *error;
}

static sartre_status move_rows(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct passage *passage = context;
    const struct span records = passage->records_a_page > 1 ? rows : (struct span){0, 1};
    FOR_SPAN (i, records) {
        const int64_t record = (int64_t)page * passage->records_a_page + i;
        TRY(passage->is_saving
                ? checkpoint_put(passage->file, passage->section, record, values, error)
                : checkpoint_get(passage->file, passage->section, record, values, error));
        values += passage->section.floats;
    }
    return SARTRE_OK;
}

static sartre_status put_rows(void *context, int page, struct span rows, const float *values,
                              struct error *error)
{
    struct passage *passage = context;
    if (!passage->failed)
        keep_failure(passage, move_rows(passage, page, rows, (float *)values, error), error);
    return SARTRE_OK;
}

/* Leaves the passage's section at the end of the saved arrays, and on the way `moves` them. */
static sartre_status move_arrays(struct linear_operator *op, bool moves, struct passage *passage,
                                 struct error *error)
{
    const struct view_matrices *scan = &op->pair.matrices;
    passage->section = (struct section){0};
    for (int i = 0; i < op->demands.arrays.count; i++) {
        const struct array *array = op->demands.arrays.list[i];
        const bool rays = array->kind == ARRAY_RAYS;
        if (!array->saved)
            continue;
        const struct page_reader pages = {
            rays ? scan->columns : scan->grid.nx, rays ? scan->rows : scan->grid.ny,
            rays ? scan->count : scan->grid.nz, move_rows, .context = passage};
        passage->records_a_page = rays ? pages.rows : 1;
        passage->section.floats = (int64_t)pages.columns * pages.rows / passage->records_a_page;
        if (moves)
            TRY(passage->is_saving
                    ? operator_dump(op, array, (struct row_writer){put_rows, passage}, error)
                    : operator_load(op, array, &pages, error));
        passage->section =
            section_after(passage->section, (int64_t)pages.pages * passage->records_a_page);
    }
    return SARTRE_OK;
}

static json_t *list_arrays(const struct arrays *arrays)
{
    json_t *names = json_array();
    for (int i = 0; i < arrays->count; i++)
        if (arrays->list[i]->saved)
            json_array_append_new(names, json_string(arrays->list[i]->name));
    return names;
}

static sartre_status restore_arrays(struct checkpoint *checkpoint, struct error *error)
{
    struct linear_operator *op = checkpoint->solving->op;
    struct checkpoint_file *file = &checkpoint->file;
    struct passage passage = {.file = file};
    TRY(move_arrays(op, false, &passage, error));
    json_t *names = list_arrays(&op->demands.arrays);
    const bool same =
        file->version == 1 || json_equal(names, json_object_get(file->header, "arrays"));
    json_decref(names);
    if (!same || passage.section.offset != file->data_bytes)
        return REFUSE(error, "%s: holds other arrays than this job has; start afresh, " OR_INIT,
                      file->path);
    TRY(move_arrays(op, true, &passage, error));
    const json_t *largest = json_object_get(file->header, "largest");
    op->largest = largest ? json_number_value(largest) : op->largest;
    return largest ? SARTRE_OK : array_bound(op, &volume_array, &op->largest, error);
}

sartre_status checkpoint_restore(struct checkpoint *checkpoint, struct error *error)
{
    struct solving *solving = checkpoint->solving;
    if (checkpoint->folder->wanted.folder)
        TRY(fingerprint_finish(&checkpoint->fingerprint, &solving->op->hardware.ranks, error));
    checkpoint->last_time = seconds_now();
    if (!checkpoint->resuming)
        return SARTRE_OK;
    TRY(check_marks(checkpoint, error));
    TRY(restore_arrays(checkpoint, error));
    const json_t *header = checkpoint->file.header, *done = json_object_get(header, "iterations");
    const char *const *names = solver_of(solving->method)->numbers;
    for (int i = 0; i < MAX_NUMBERS && names[i]; i++)
        solving->numbers[i] =
            json_number_value(json_object_get(json_object_get(header, "numbers"), names[i]));
    /* The convergence is worked out anew, since the tolerance may have changed. */
    for (size_t i = 0; i < json_array_size(done); i++) {
        const json_t *pair = json_array_get(done, i);
        checkpoint->iterations[i] =
            (struct iteration){json_number_value(json_array_get(pair, 0)),
                               .seconds = json_number_value(json_array_get(pair, 1))};
        TRY(convergence_record(&solving->convergence, solving->method,
                               checkpoint->iterations[i].residual, error));
    }
    json_object_del(checkpoint->fingerprint.marks, FORMAT1_MARK);
    checkpoint_close(&checkpoint->file);
    warn(checkpoint->folder->notes, "resuming from %s, after iteration %d", checkpoint->file.path,
         solving->convergence.done);
    return SARTRE_OK;
}

/* NULL if memory ran out. */
static json_t *make_header(const struct checkpoint *checkpoint)
{
    const struct solving *solving = checkpoint->solving;
    const char *const *names = solver_of(solving->method)->numbers;
    const char *settings = checkpoint->folder->wanted.settings;
    json_t *numbers = json_object(), *done = json_array();
    int failed = 0;
    for (int i = 0; i < MAX_NUMBERS && names[i]; i++)
        failed |= json_object_set_new(numbers, names[i], json_real(solving->numbers[i]));
    for (int i = 0; i < solving->convergence.done; i++)
        failed |= json_array_append_new(done, json_pack("[f,f]", checkpoint->iterations[i].residual,
                                                        checkpoint->iterations[i].seconds));
    return json_pack("{s:O, s:o*, s:i, s:i, s:i, s:o, s:o, s:f, s:o}", "marks",
                     failed ? NULL : checkpoint->fingerprint.marks, "settings",
                     settings ? json_loads(settings, 0, NULL) : NULL, "first_slice",
                     checkpoint->first_slice, "grid_slices", checkpoint->grid_slices,
                     "margin_slices", checkpoint->margin_slices, "arrays",
                     list_arrays(&solving->op->demands.arrays), "numbers", numbers, "largest",
                     solving->op->largest, "iterations", done);
}

/* All ranks must call it. */
static bool goes_well(struct passage *passage, const struct ranks *ranks)
{
    struct error elsewhere;
    if (ranks_any(ranks, passage->failed))
        keep_failure(passage,
                     FAIL(&elsewhere, "%s: another rank cannot write to it; check the free space",
                          passage->file->path),
                     &elsewhere);
    return !passage->failed;
}

static sartre_status commit(struct checkpoint *checkpoint, struct error *error)
{
    struct checkpoint_folder *folder = checkpoint->folder;
    if (folder->clears)
        TRY(checkpoint_clear(&checkpoint->file, error));
    folder->clears = false;
    return checkpoint_commit(
        &checkpoint->file, folder->wanted.replace || checkpoint->resuming || checkpoint->has_saved,
        error);
}

/* The first rank makes the file, and all write their own records into it. */
static sartre_status save(struct checkpoint *checkpoint, struct passage *passage,
                          struct error *error)
{
    struct linear_operator *op = checkpoint->solving->op;
    const struct ranks *ranks = &op->hardware.ranks;
    const struct grid *grid = &op->pair.matrices.grid;
    struct checkpoint_file *file = &checkpoint->file;
    TRY(move_arrays(op, false, passage, error));
    if (ranks->rank == 0)
        keep_failure(passage,
                     checkpoint_begin(file, (struct image){grid->nx, grid->ny, grid->nz, NULL},
                                      make_header(checkpoint), passage->section.offset, error),
                     error);
    if (!goes_well(passage, ranks))
        return SARTRE_OK;
    ranks_share(ranks, &file->header_bytes, sizeof file->header_bytes);
    if (ranks->rank > 0)
        keep_failure(passage, checkpoint_join(file, error), error);
    TRY(move_arrays(op, true, passage, error));
    if (!passage->failed)
        keep_failure(passage, checkpoint_flush(file, error), error);
    if (goes_well(passage, ranks) && ranks->rank == 0)
        keep_failure(passage, commit(checkpoint, error), error);
    return SARTRE_OK;
}

/* Of several failures in a row only the first is said, and any that makes an interrupt lose work.
 */
static void tell_how_it_went(struct checkpoint_folder *folder, const struct passage *passage,
                             int done, bool cancelled)
{
    if (passage->failed && (cancelled || !folder->failing))
        warn(folder->notes, "warning: iteration %d is not saved, %s. %s", done,
             cancelled ? "but any earlier checkpoint stays"
                       : "but the run goes on, and any earlier checkpoint stays",
             passage->cause.message);
    else if (!passage->failed && folder->failing)
        warn(folder->notes, "%s: is being saved again, from iteration %d", passage->file->path,
             done);
    folder->failing = passage->failed;
}

sartre_status checkpoint_update(struct checkpoint *checkpoint, bool cancelled, struct error *error)
{
    const struct checkpointing *wanted = &checkpoint->folder->wanted;
    const struct solving *solving = checkpoint->solving;
    const int done = solving->convergence.done;
    if (!wanted->folder)
        return SARTRE_OK;
    const bool due = wanted->every > 0 ? done % wanted->every == 0
                                       : seconds_now() > checkpoint->last_time + SECONDS_BETWEEN;
    if (!ranks_any(&solving->op->hardware.ranks, due) && !cancelled &&
        !convergence_finished(&solving->convergence, solving->method))
        return SARTRE_OK;
    struct passage passage = {.file = &checkpoint->file, .is_saving = true};
    TRY(save(checkpoint, &passage, error));
    checkpoint_close(&checkpoint->file);
    tell_how_it_went(checkpoint->folder, &passage, done, cancelled);
    checkpoint->has_saved |= !passage.failed;
    checkpoint->last_time = seconds_now();
    return SARTRE_OK;
}

void checkpoint_free(struct checkpoint *checkpoint)
{
    checkpoint_close(&checkpoint->file);
    fingerprint_free(&checkpoint->fingerprint);
}
