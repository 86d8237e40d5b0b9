#include "data/sample.h"

#include "data/threads.h"

#include <string.h>

/* Wanted rows that lie close enough to be read together. */
struct band {
    const struct page_reader *reader;
    const int *pages, *rows;
    struct span wanted; /* indices into `rows` */
    const struct image *sample;
};

static sartre_status sample_band(void *context, int page, struct error *error)
{
    const struct band *band = context;
    const struct page_reader *reader = band->reader;
    const struct span rows = {band->rows[band->wanted.first], band->rows[band->wanted.end - 1] + 1};
    struct image all;
    TRY(image_create(&all, reader->columns, span_count(rows), 1, error));
    const sartre_status status =
        reader->read(reader->context, band->pages[page], rows, all.values, error);
    FOR_SPAN (i, band->wanted)
        memcpy(image_row(band->sample, page, i), image_row(&all, 0, band->rows[i] - rows.first),
               sizeof(float) * (size_t)all.columns);
    image_free(&all);
    return status;
}

sartre_status sample_views(const struct page_reader *reader, const int *views, int pages,
                           const int *rows, int count, struct image *sample, struct error *error)
{
    TRY(image_create(sample, reader->columns, count, pages, error));
    /* Read single rows if a cache could not keep the rows in between, or a peer may own them, or
     * they are so many more that a job on a few rows would spend its time on them. */
    const int most = reader_band(reader, 4 * MIN(pages, SAMPLED_VIEWS));
    const bool sparing =
        most < reader->rows || reader->memory.peers.others > 0 || reader->rows > 8 * count;
    const int height = reader->memory.cache && sparing ? 1 : most;
    struct band band = {reader, views, rows, {0, 0}, sample};
    while (band.wanted.end < count) {
        band.wanted.first = band.wanted.end;
        while (band.wanted.end < count && rows[band.wanted.end] < rows[band.wanted.first] + height)
            band.wanted.end++;
        TRY(threads_try(pages, sample_band, &band, error));
        reader_rest(reader);
    }
    return SARTRE_OK;
}

sartre_status sample_rows(const struct page_reader *reader, const int *rows, int count,
                          struct image *sample, struct error *error)
{
    const int stride = divide_up(reader->pages, SAMPLED_VIEWS);
    int views[SAMPLED_VIEWS], pages = 0;
    for (int view = 0; view < reader->pages; view += stride)
        views[pages++] = view;
    return sample_views(reader, views, pages, rows, count, sample, error);
}

int sample_glanced_row(int rows, int index)
{
    return index * (rows - 1) / MAX(MIN(rows, GLANCED_ROWS) - 1, 1);
}

sartre_status sample_glance(const struct page_reader *reader, struct image *sample,
                            struct error *error)
{
    int rows[GLANCED_ROWS] = {0};
    const int count = MIN(reader->rows, GLANCED_ROWS);
    for (int i = 1; i < count; i++)
        rows[i] = sample_glanced_row(reader->rows, i);
    return sample_rows(reader, rows, count, sample, error);
}

sartre_status sample_each_page(const struct page_reader *reader, struct span pages,
                               void (*look)(void *context, const struct image *page), void *context,
                               struct error *error)
{
    struct image page;
    TRY(image_create(&page, reader->columns, reader->rows, 1, error));
    sartre_status status = SARTRE_OK;
    for (int i = pages.first; i < pages.end && status == SARTRE_OK; i++) {
        status = reader->read(reader->context, i, (struct span){0, page.rows}, page.values, error);
        look(context, &page);
    }
    image_free(&page);
    return status;
}

static void add_statistics(void *context, const struct image *page)
{
    struct statistics *values = context;
    *values = statistics_merge(*values, image_statistics(page));
}

sartre_status sample_statistics(const struct page_reader *reader, struct span pages,
                                struct statistics *values, struct error *error)
{
    *values = (struct statistics){0};
    return sample_each_page(reader, pages, add_statistics, values, error);
}
