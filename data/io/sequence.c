#include "data/io/sequence.h"

#include "data/io/format.h"
#include "data/io/inputs.h"

#include <string.h>

sartre_status sequence_open(struct sequence *sequence, const struct paths *inputs,
                            const struct paths *excluded, const struct notes *notes,
                            struct error *error)
{
    TRY(inputs_expand(&sequence->files, inputs, excluded, notes, error));
    return sequence_open_listed(sequence, PAGES_ANY, notes, error);
}

sartre_status sequence_open_listed(struct sequence *sequence, enum page_use use,
                                   const struct notes *notes, struct error *error)
{
    sequence->image_files = sequence->files.count;
    if (sequence->image_files == 0)
        return SARTRE_OK;
    sequence->format = format_or_default(sequence->files.list[0], TO_OPEN_IMAGES);
    return sequence->format->open_images(sequence, use, notes, error);
}

void sequence_close(struct sequence *sequence)
{
    if (sequence->close)
        sequence->close((void *)sequence->stored.context);
    paths_free(&sequence->files);
    *sequence = (struct sequence){0};
}

static int kept_columns(const struct sequence *sequence)
{
    return span_count(sequence->columns) > 0 ? span_count(sequence->columns)
                                             : sequence->stored.columns;
}

/* Copies the kept columns of each row to `values`, which may be the image's own. */
static void keep_columns(const struct sequence *sequence, const struct image *whole, float *values)
{
    const int64_t kept = kept_columns(sequence);
    for (int64_t line = 0; line < (int64_t)whole->pages * whole->rows; line++)
        memmove(values + line * kept,
                whole->values + line * whole->columns + sequence->columns.first,
                sizeof *values * (size_t)kept);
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

static void undo_flips(const struct sequence *sequence, const struct image *views)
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
}

static sartre_status read_upright(const struct sequence *sequence, int page, struct span rows,
                                  float *values, struct error *error)
{
    const struct page_reader *stored = &sequence->stored;
    rows = sequence->rows_flipped ? span_mirror(rows, stored->rows) : rows;
    TRY(stored->read(stored->context, page, rows, values, error));
    undo_flips(sequence, &(struct image){stored->columns, span_count(rows), 1, values});
    return SARTRE_OK;
}

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct sequence *sequence = context;
    if (kept_columns(sequence) == sequence->stored.columns)
        return read_upright(sequence, page, rows, values, error);
    struct image whole;
    TRY(image_create(&whole, sequence->stored.columns, span_count(rows), 1, error));
    const sartre_status status = read_upright(sequence, page, rows, whole.values, error);
    keep_columns(sequence, &whole, values);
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
    undo_flips(sequence, image);
    if (kept_columns(sequence) < image->columns)
        keep_columns(sequence, image, image->values);
    image->columns = kept_columns(sequence);
    return SARTRE_OK;
}
