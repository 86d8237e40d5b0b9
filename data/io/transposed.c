/* A sequence whose rows are the columns of its files. */
#include "data/io/sequence.h"

#include <stdlib.h>

/* Pages are copied in squares of this side, which stay in the processor's cache. Pages that are
 * compressed together are unpacked this many rows at a time. */
enum { BLOCK = 32 };

/* `from` has these stored rows of a page. `values` gets their part of the transposed `rows`. */
static void transpose(const struct page_reader *stored, const float *from, struct span lines,
                      struct span rows, float *values)
{
    for (int first = lines.first; first < lines.end; first += BLOCK)
        FOR_SPAN (row, rows)
            for (int line = first; line < MIN(first + BLOCK, lines.end); line++)
                values[(int64_t)(row - rows.first) * stored->rows + line] =
                    from[(int64_t)(line - lines.first) * stored->columns + row];
}

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct page_reader *stored = &((const struct sequence *)context)->stored;
    const struct span all = {0, stored->rows};
    struct image whole;
    TRY(image_create(&whole, stored->columns, stored->rows, 1, error));
    const sartre_status status = stored->read(stored->context, page, all, whole.values, error);
    transpose(stored, whole.values, all, rows, values);
    image_free(&whole);
    return status;
}

static sartre_status read_together(const void *context, struct span pages, struct span rows,
                                   float *values, struct error *error)
{
    const struct sequence *files = context;
    const struct page_reader *stored = &files->stored;
    struct image band;
    TRY(image_create(&band, stored->columns, BLOCK, span_count(pages), error));
    sartre_status status = SARTRE_OK;
    for (int first = 0; first < stored->rows && status == SARTRE_OK; first += BLOCK) {
        const struct span lines = {first, MIN(first + BLOCK, stored->rows)};
        band.rows = span_count(lines);
        status = files->read_together(stored->context, pages, lines, band.values, error);
        for (int page = 0; page < band.pages; page++)
            transpose(stored, image_row(&band, page, 0), lines, rows,
                      values + (int64_t)page * span_count(rows) * stored->rows);
    }
    image_free(&band);
    return status;
}

static void close_files(void *context)
{
    struct sequence *files = context;
    if (files->close)
        files->close((void *)files->stored.context);
    free(files);
}

sartre_status sequence_transpose(struct sequence *sequence, struct error *error)
{
    struct sequence *files;
    TRY(ALLOCATE(files, 1, error));
    *files = *sequence;
    sequence->stored.columns = files->stored.rows;
    sequence->stored.rows = files->stored.columns;
    sequence->stored.read = read_page;
    sequence->stored.context = files;
    sequence->read_together = files->read_together ? read_together : NULL;
    sequence->close = close_files;
    sequence->rows_flipped = files->columns_flipped;
    sequence->columns_flipped = files->rows_flipped;
    sequence->is_transposed = !files->is_transposed;
    return SARTRE_OK;
}
