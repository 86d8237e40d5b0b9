#include "data/stream.h"

#include "data/threads.h"

#include <string.h>

static sartre_status read_image(const void *context, int page, struct span rows, float *values,
                                struct error *error)
{
    (void)error;
    const struct image *image = context;
    memcpy(values, image_row(image, page, rows.first),
           sizeof *values * (size_t)span_count(rows) * (size_t)image->columns);
    return SARTRE_OK;
}

struct page_reader reader_of(const struct image *image)
{
    return (struct page_reader){image->columns, image->rows, image->pages, read_image,
                                .context = image};
}

static sartre_status read_window(const void *context, int page, struct span rows, float *values,
                                 struct error *error)
{
    const struct row_window *window = context;
    const struct span whole = {window->first + rows.first, window->first + rows.end};
    return window->from.read(window->from.context, page, whole, values, error);
}

void reader_keep_rows(struct page_reader *reader, struct span rows, struct row_window *window)
{
    *window = (struct row_window){*reader, rows.first};
    reader->rows = span_count(rows);
    reader->read = read_window;
    reader->context = window;
}

static sartre_status read_kept_view(const void *context, int view, struct span rows, float *values,
                                    struct error *error)
{
    const struct view_window *window = context;
    return window->from.read(window->from.context, window->first + view, rows, values, error);
}

void reader_keep_views(struct page_reader *reader, struct span views, struct view_window *window)
{
    *window = (struct view_window){*reader, views.first};
    reader->pages = span_count(views);
    reader->read = read_kept_view;
    reader->context = window;
}

static sartre_status read_unless_cancelled(const void *context, int page, struct span rows,
                                           float *values, struct error *error)
{
    const struct cancellable *state = context;
    TRY(check_cancelled(state->cancelled, error));
    return state->from.read(state->from.context, page, rows, values, error);
}

void reader_heed(struct page_reader *reader, const atomic_bool *cancelled,
                 struct cancellable *state)
{
    *state = (struct cancellable){*reader, cancelled};
    reader->read = read_unless_cancelled;
    reader->context = state;
}

int reader_band(const struct page_reader *reader, int pages)
{
    const struct reader_memory *memory = &reader->memory;
    const int64_t row_bytes = MAX(INT64_C(4) * reader->columns * pages, memory->row_bytes);
    return memory->room > 0 ? (int)MIN(MAX(memory->room / row_bytes, 1), reader->rows)
                            : reader->rows;
}

struct span reader_share(const struct page_reader *reader, struct span rows)
{
    const struct peers *peers = &reader->memory.peers;
    const int count = peers->others + 1;
    return (struct span){rows.first + span_count(rows) * peers->index / count,
                         rows.first + span_count(rows) * (peers->index + 1) / count};
}

void reader_pool(const struct page_reader *reader, void *values, int64_t count, bool doubles)
{
    const struct peers *peers = &reader->memory.peers;
    if (peers->others > 0)
        peers->add(peers->context, values, count, doubles);
}

void reader_rest(const struct page_reader *reader)
{
    const struct reader_memory *memory = &reader->memory;
    if (memory->cache && memory->room > 0)
        row_cache_trim(memory->cache, memory->room / (memory->second_cache ? 2 : 1));
    if (memory->second_cache && memory->room > 0)
        row_cache_trim(memory->second_cache, memory->room / 2);
}

struct loading {
    const struct page_reader *reader;
    const struct image *image;
    int first_page, first_row; /* the reader's, that are the image's first */
    struct span rows;          /* that are read now */
};

static sartre_status load_page(void *context, int page, struct error *error)
{
    const struct loading *job = context;
    return job->reader->read(job->reader->context, job->first_page + page, job->rows,
                             image_row(job->image, page, job->rows.first - job->first_row), error);
}

sartre_status reader_fill(const struct page_reader *reader, int first_page, int first_row,
                          const struct image *image, struct error *error)
{
    struct loading job = {
        reader, image, first_page, first_row, {first_row, first_row + image->rows}};
    return threads_try(image->pages, load_page, &job, error);
}

sartre_status reader_fill_by_bands(const struct page_reader *reader, struct span rows,
                                   const struct image *views, struct error *error)
{
    const int height = reader_band(reader, reader->pages);
    for (int row = rows.first; row < rows.end; row += height) {
        struct loading job = {reader, views, 0, rows.first, {row, MIN(row + height, rows.end)}};
        TRY(threads_try(reader->pages, load_page, &job, error));
        reader_rest(reader);
    }
    return SARTRE_OK;
}

sartre_status reader_load(const struct page_reader *reader, struct image *image,
                          struct error *error)
{
    TRY(image_create(image, reader->columns, reader->rows, reader->pages, error));
    return reader_fill(reader, 0, 0, image, error);
}

sartre_status writer_check_finite(struct image shape, struct statistics values, struct error *error)
{
    if (values.finite < image_count(&shape))
        return FAIL(error, "the result is not finite, so it was not written; check the units of "
                           "the input, and lower --relax");
    return SARTRE_OK;
}

static sartre_status begin_image(void *image, struct image shape, struct statistics values,
                                 struct error *error)
{
    (void)values;
    return image_create(image, shape.columns, shape.rows, shape.pages, error);
}

struct copying {
    const struct image *from, *to;
    int first;
};

/* Pages are copied in threads, because the first touch of fresh memory is slow. */
static void copy_page(void *context, int page)
{
    const struct copying *job = context;
    memcpy(image_row(job->to, job->first + page, 0), image_row(job->from, page, 0),
           sizeof(float) * (size_t)job->to->rows * (size_t)job->to->columns);
}

static sartre_status put_in_image(void *image, int first, const struct image *pages,
                                  struct error *error)
{
    (void)error;
    threads_each(pages->pages, copy_page, &(struct copying){pages, image, first});
    return SARTRE_OK;
}

struct page_writer writer_into(struct image *image)
{
    return (struct page_writer){begin_image, put_in_image, image};
}

static sartre_status begin_over(void *image, struct image shape, struct statistics values,
                                struct error *error)
{
    (void)image;
    return writer_check_finite(shape, values, error);
}

struct page_writer writer_over(struct image *image)
{
    return (struct page_writer){begin_over, put_in_image, image};
}

static sartre_status begin_all(void *context, struct image shape, struct statistics values,
                               struct error *error)
{
    const struct writers *all = context;
    for (int i = 0; i < all->count; i++)
        TRY(all->list[i].begin(all->list[i].context, shape, values, error));
    return SARTRE_OK;
}

static sartre_status put_in_all(void *context, int first, const struct image *pages,
                                struct error *error)
{
    const struct writers *all = context;
    for (int i = 0; i < all->count; i++)
        TRY(all->list[i].put(all->list[i].context, first, pages, error));
    return SARTRE_OK;
}

struct page_writer writer_to_all(struct writers *writers)
{
    return (struct page_writer){begin_all, put_in_all, writers};
}

sartre_status writer_take(const struct page_writer *writer, const struct image *image,
                          struct error *error)
{
    const struct image shape = {image->columns, image->rows, image->pages, NULL};
    TRY(writer->begin(writer->context, shape, image_statistics(image), error));
    return writer->put(writer->context, 0, image, error);
}
