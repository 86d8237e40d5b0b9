/* The file that --init names: a volume, or a checkpoint. Without one, these functions do nothing.
 */
#include "recon/job/steps.h"

#include "data/sample.h"

#include <string.h>

/* A folder stands for its checkpoints only if it holds no images. */
sartre_status start_open(struct job *job, const struct options *options, struct error *error)
{
    char *path = (char *)options->method.start_path;
    if (!path)
        return SARTRE_OK;
    struct checkpoint_file saved = {0};
    bool is_saved = !options->start_array && checkpoint_recognises(path);
    snprintf(saved.path, sizeof saved.path, "%s", path);
    if (!is_saved) {
        const sartre_status status =
            sequence_open_or_borrow(&job->start_files, &(struct paths){&path, 1},
                                    options->start_array, path, &options->observer.notes, error);
        if (status == SARTRE_BAD_INPUT && is_folder(path))
            TRY(checkpoint_locate(&saved, path, checkpoint_first_chunk(path, 0), &is_saved, error));
        if (!is_saved)
            return status;
    }
    memcpy(job->saved_start.path.text, saved.path, sizeof saved.path);
    /* They are listed as inputs, so that no output replaces them. */
    struct paths *files = &job->start_files.files;
    return checkpoint_chunk_named(base_name(saved.path)).end > 0
               ? checkpoint_list(folder_of(saved.path).text, files, error)
               : paths_add(files, error, "%s", saved.path);
}

sartre_status start_read(struct job *job, const struct notes *notes, struct error *error)
{
    if (job->method.start != START_GIVEN)
        return SARTRE_OK;
    struct problem *problem = &job->problem;
    if (job->saved_start.path.text[0]) {
        const struct long_path path = job->saved_start.path;
        TRY(checkpoint_start_open(&job->saved_start, path.text, &problem->grid, problem->margins,
                                  error));
        problem->start = job->saved_start.reader;
        return SARTRE_OK;
    }
    const char *name = job->start_files.files.list[0];
    const struct page_reader *start = &job->start_files.stored;
    const struct grid *grid = &job->framing.region.grid;
    if (start->columns != grid->nx || start->rows != grid->ny || start->pages != grid->nz)
        return REFUSE(
            error, "%s: is %d x %d x %d voxels, but the grid is %d x %d x %d; --init must match it",
            name, start->columns, start->rows, start->pages, grid->nx, grid->ny, grid->nz);
    TRY(units_convert(&job->start, &job->start_files, grid, job->in_pixels, notes, error));
    problem->start = region_reader(&job->framing.region, &problem->grid, job->start.reader);
    if (job->hardware.ranks.rank > 0)
        return SARTRE_OK;
    struct statistics values;
    TRY(sample_statistics(&job->start.reader, (struct span){0, grid->nz}, &values, error));
    if (values.finite < (int64_t)grid->nx * grid->ny * grid->nz)
        return REFUSE(error, "%s: has values that are NaN or infinite; replace them", name);
    return SARTRE_OK;
}
