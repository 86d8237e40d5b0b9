#include "data/io/sequence.h"

#include "data/io/format.h"
#include "data/io/inputs.h"

#include <string.h>

sartre_status sequence_open(struct sequence *sequence, const struct paths *inputs,
                            const struct paths *excluded, const struct notes *notes,
                            struct error *error)
{
    TRY(inputs_expand(&sequence->files, inputs, excluded, &(struct numbering){0}, notes, error));
    return sequence_open_listed(sequence, PAGES_ANY, notes, error);
}

sartre_status sequence_open_listed(struct sequence *sequence, enum page_use use,
                                   const struct notes *notes, struct error *error)
{
    sequence->image_files = sequence->files.count;
    if (sequence->image_files == 0)
        return SARTRE_OK;
    sequence->format = format_or_default(sequence->files.list[0], TO_OPEN_IMAGES);
    if (sequence->raw.columns > 0 && !format_for(sequence->files.list[0], TO_OPEN_IMAGES))
        sequence->format = &raw_format;
    TRY(format_check_built(sequence->format, sequence->files.list[0], error));
    if (sequence->image_files > 1 && !sequence->format->in_series)
        return REFUSE(error, "%s: holds a whole image; give it as the only input",
                      sequence->files.list[0]);
    return sequence->format->open_images(sequence, use, notes, error);
}

sartre_status sequence_open_or_borrow(struct sequence *sequence, const struct paths *inputs,
                                      const struct image *array, const char *name,
                                      const struct notes *notes, struct error *error)
{
    if (!array)
        return sequence_open(sequence, inputs, &(struct paths){0}, notes, error);
    sequence->stored = reader_of(array);
    return paths_add(&sequence->files, error, "%s", name);
}

void sequence_close(struct sequence *sequence)
{
    if (sequence->close)
        sequence->close((void *)sequence->stored.context);
    paths_free(&sequence->files);
    *sequence = (struct sequence){0};
}

sartre_status sequence_check_depth(struct depth_check *check, const char *path, int bits,
                                   struct error *error)
{
    if (!check->path)
        check->path = path, check->bits = bits;
    if (check->use != PAGES_ANY && bits != check->bits)
        return REFUSE(error,
                      "%s: has %d-bit samples, but %s has %d-bit ones, so their scales may differ; "
                      "restore the original, or save all at one depth and scale",
                      path, bits, check->path, check->bits);
    return SARTRE_OK;
}

static int kept_columns(const struct sequence *sequence)
{
    return span_count(sequence->columns) > 0 ? span_count(sequence->columns)
                                             : sequence->stored.columns;
}

int sequence_views(const struct sequence *sequence, enum page_layout layout)
{
    return layout == LAYOUT_SINOGRAMS ? sequence->stored.rows : sequence->stored.pages;
}

int sequence_rows(const struct sequence *sequence, enum page_layout layout)
{
    return layout == LAYOUT_SINOGRAMS ? sequence->stored.pages : sequence->stored.rows;
}

static void swap_values(float *a, float *b)
{
    const float value = *a;
    *a = *b;
    *b = value;
}

/* Undoes the flips, and copies each row's kept columns to `values`, which may be the views' own. */
static void flip_and_cut(const struct sequence *sequence, const struct image *views, float *values)
{
    const int rows = views->rows, columns = views->columns;
    for (int view = 0; view < views->pages; view++) {
        for (int row = 0; sequence->rows_flipped && row < rows / 2; row++)
            for (int i = 0; i < columns; i++)
                swap_values(image_row(views, view, row) + i,
                            image_row(views, view, rows - 1 - row) + i);
        for (int row = 0; sequence->columns_flipped && row < rows; row++)
            for (int i = 0; i < columns / 2; i++)
                swap_values(image_row(views, view, row) + i,
                            image_row(views, view, row) + columns - 1 - i);
    }
    const int64_t kept = kept_columns(sequence);
    for (int64_t line = 0; kept < columns && line < (int64_t)views->pages * rows; line++)
        memmove(values + line * kept, views->values + line * columns + sequence->columns.first,
                sizeof *values * (size_t)kept);
}

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct sequence *sequence = context;
    const struct page_reader *stored = &sequence->stored;
    struct image whole = {stored->columns, span_count(rows), 1, values};
    if (kept_columns(sequence) < whole.columns)
        TRY(ALLOCATE(whole.values, image_count(&whole), error));
    rows = sequence->rows_flipped ? span_mirror(rows, stored->rows) : rows;
    const sartre_status status = stored->read(stored->context, page, rows, whole.values, error);
    flip_and_cut(sequence, &whole, values);
    if (whole.values != values)
        image_free(&whole);
    return status;
}

struct page_reader sequence_reader(const struct sequence *sequence)
{
    const struct page_reader *stored = &sequence->stored;
    return (struct page_reader){kept_columns(sequence), stored->rows, stored->pages, read_page,
                                .context = sequence};
}

/* Turns sinograms into views. A single sinogram already has its values in that order. */
static sartre_status swap_pages_and_rows(struct image *image, struct error *error)
{
    struct image sinograms = *image;
    *image = (struct image){sinograms.columns, sinograms.pages, sinograms.rows, sinograms.values};
    if (sinograms.pages == 1)
        return SARTRE_OK;
    const sartre_status status = ALLOCATE(image->values, image_count(image), error);
    for (int view = 0; view < image->pages && status == SARTRE_OK; view++)
        for (int row = 0; row < image->rows; row++)
            memcpy(image_row(image, view, row), image_row(&sinograms, row, view),
                   sizeof(float) * (size_t)image->columns);
    image_free(&sinograms);
    return status;
}

sartre_status sequence_read(const struct sequence *sequence, enum page_layout layout,
                            struct span rows, struct image *image, struct error *error)
{
    const struct page_reader *stored = &sequence->stored;
    rows = sequence->rows_flipped ? span_mirror(rows, sequence_rows(sequence, layout)) : rows;
    const struct span views = {0, sequence_views(sequence, layout)};
    const struct span pages = layout == LAYOUT_SINOGRAMS ? rows : views;
    const struct span lines = layout == LAYOUT_SINOGRAMS ? views : rows;
    TRY(image_create(image, stored->columns, span_count(lines), span_count(pages), error));
    TRY(sequence->read_together
            ? sequence->read_together(stored->context, pages, lines, image->values, error)
            : reader_fill(stored, pages.first, lines.first, image, error));
    if (layout == LAYOUT_SINOGRAMS)
        TRY(swap_pages_and_rows(image, error));
    flip_and_cut(sequence, image, image->values);
    image->columns = kept_columns(sequence);
    return SARTRE_OK;
}
