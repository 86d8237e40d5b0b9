#include "recon/checkpoint/start.h"

#include "recon/checkpoint/file.h"
#include "recon/checkpoint/format1.h"

#include <string.h>

/* Opens a file, and finds the margins and the first slice that its volume has. The grid's mark says
 * whether they are right, and so also tells how many volumes a file of format 1 holds. */
static sartre_status open_volume(struct checkpoint_file *file, struct grid grid, struct span chunk,
                                 struct margins *margins, int *first, struct error *error)
{
    TRY(checkpoint_open(file, error));
    const int whole = grid.nz;
    const json_t *header = file->header, *saved_whole = json_object_get(header, "grid_slices");
    const double mark =
        json_number_value(json_object_get(json_object_get(header, "marks"), "grid"));
    const bool may_fit =
        chunk.end <= whole && (!saved_whole || json_integer_value(saved_whole) == whole);
    for (int i = 0; may_fit && i < (file->version == 1 ? COUNT(FORMAT1_CONTENTS) : 1); i++) {
        const int slices = file->shape.pages / FORMAT1_CONTENTS[i].volumes;
        grid.nz = chunk.end > 0 ? slices : whole;
        *margins = (struct margins){(file->shape.columns - grid.nx) / 2, (slices - grid.nz) / 2};
        *first = file->version == 1
                     ? MAX(chunk.first - FORMAT1_CONTENTS[i].overlap, 0)
                     : (int)json_integer_value(json_object_get(header, "first_slice"));
        if (fingerprint_of_grid(grid, *margins) == mark &&
            MIN(margins->around, margins->above) >= 0 &&
            file->shape.rows == grid.ny + 2 * margins->around)
            return SARTRE_OK;
    }
    return REFUSE(error,
                  "%s: is of another grid than this one, of %d x %d x %d voxels of %g; state the "
                  "--size, --voxel and --pixel of the run that saved it",
                  file->path, grid.nx, grid.ny, whole, grid.voxel);
}

static sartre_status read_slice(const void *context, int page, struct span rows, float *values,
                                struct error *error)
{
    const struct checkpoint_start *start = context;
    struct checkpoint_file file = {0};
    struct image saved = {0};
    const struct page_reader *reader = &start->reader;
    const size_t row_bytes = sizeof *values * (size_t)reader->columns;
    struct span chunk = {0, 0};
    const int slice = page - (reader->pages - start->grid.nz) / 2;
    bool exists = true;
    memcpy(file.path, start->path.text, sizeof file.path);
    sartre_status status = SARTRE_OK;
    if (checkpoint_chunk_named(base_name(file.path)).end > 0) {
        const struct long_path folder = folder_of(start->path.text);
        const int nearest = MIN(MAX(slice, 0), start->grid.nz - 1);
        chunk = checkpoint_first_chunk(folder.text, nearest);
        ATTEMPT(checkpoint_locate(&file, folder.text, chunk, &exists, error));
        exists &= span_holds(chunk, nearest);
    }
    memset(values, 0, row_bytes * (size_t)span_count(rows));
    if (!exists)
        goto clean_up;
    struct margins margins;
    int first;
    ATTEMPT(open_volume(&file, start->grid, chunk, &margins, &first, error));
    const int around = (file.shape.columns - reader->columns) / 2;
    if (around < 0)
        ATTEMPT(REFUSE(error, "%s: is of another job than the chunks beside it", file.path));
    const int record = slice - first + margins.above;
    if (record < 0 || record >= file.shape.pages) /* a chunk may hold only some of the margin */
        goto clean_up;
    ATTEMPT(image_create(&saved, file.shape.columns, file.shape.rows, 1, error));
    ATTEMPT(checkpoint_get(&file, (struct section){.floats = image_count(&saved)}, record,
                           saved.values, error));
    FOR_SPAN (row, rows)
        memcpy(values + (int64_t)(row - rows.first) * reader->columns,
               image_row(&saved, 0, row + around) + around, row_bytes);
clean_up:
    image_free(&saved);
    checkpoint_close(&file);
    return status;
}

sartre_status checkpoint_start_open(struct checkpoint_start *start, const char *path,
                                    const struct grid *grid, struct margins margins,
                                    struct error *error)
{
    const struct span chunk = checkpoint_chunk_named(base_name(path));
    *start = (struct checkpoint_start){.grid = *grid};
    struct checkpoint_file file = {0};
    snprintf(file.path, sizeof file.path, "%s", path);
    memcpy(start->path.text, file.path, sizeof file.path);
    const sartre_status status =
        open_volume(&file, *grid, chunk, &start->margins, &(int){0}, error);
    const json_int_t above = json_integer_value(json_object_get(file.header, "margin_slices"));
    if (chunk.end > 0)
        start->margins.above = (int)MIN(MAX(above, 0), MAX_DIMENSION);
    checkpoint_close(&file);
    const struct grid read =
        grid_extend(*grid, (struct margins){MIN(margins.around, start->margins.around),
                                            MIN(margins.above, start->margins.above)});
    start->reader = (struct page_reader){read.nx, read.ny, read.nz, read_slice, .context = start};
    return status;
}
