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
    return (struct page_reader){image->columns, image->rows, image->pages, read_image, image};
}

struct sampling {
    const struct page_reader *reader;
    int first, stride;
    const struct image *sample;
};

static sartre_status sample_page(void *context, int index, struct error *error)
{
    const struct sampling *job = context;
    return job->reader->read(job->reader->context, job->first + index * job->stride,
                             (struct span){0, job->reader->rows}, image_row(job->sample, index, 0),
                             error);
}

sartre_status reader_sample(const struct page_reader *reader, int first, int stride,
                            struct image *sample, struct error *error)
{
    TRY(image_create(sample, reader->columns, reader->rows,
                     divide_up(reader->pages - first, stride), error));
    return threads_try(sample->pages, sample_page,
                       &(struct sampling){reader, first, stride, sample}, error);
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

/* In threads, because the first touch of fresh memory is slow. */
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

static sartre_status begin_both(void *context, struct image shape, struct statistics values,
                                struct error *error)
{
    const struct page_writer *pair = context;
    TRY(pair[0].begin(pair[0].context, shape, values, error));
    return pair[1].begin(pair[1].context, shape, values, error);
}

static sartre_status put_in_both(void *context, int first, const struct image *pages,
                                 struct error *error)
{
    const struct page_writer *pair = context;
    TRY(pair[0].put(pair[0].context, first, pages, error));
    return pair[1].put(pair[1].context, first, pages, error);
}

struct page_writer writer_to_both(const struct page_writer pair[2])
{
    return (struct page_writer){begin_both, put_in_both, (void *)pair};
}

sartre_status writer_take(const struct page_writer *writer, const struct image *image,
                          struct error *error)
{
    const struct image shape = {image->columns, image->rows, image->pages, NULL};
    TRY(writer->begin(writer->context, shape, image_statistics(image), error));
    return writer->put(writer->context, 0, image, error);
}
