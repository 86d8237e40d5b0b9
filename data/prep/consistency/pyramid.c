#include "data/prep/consistency/pyramid.h"

#include "data/prep/consistency/bands.h"
#include "data/threads.h"

#include <stdlib.h>

/* A level has at least LEAST_SIDE columns and rows, and at most WIDEST times as many of one. */
enum { LEAST_SIDE = 24, WIDEST = 16, COARSE_PIXELS = 72 * 72 };

/* Sinograms, and views that are compressed together, are loaded whole up to this size. */
#define MOST_CACHED_BYTES 0x1p30

int pyramid_bin(const struct page_reader *reader, int pixels, int least)
{
    const int bin = MAX((int)ceil(sqrt((double)reader->columns * reader->rows / pixels)), least);
    const int shorter = MIN(reader->columns, reader->rows);
    const bool usable = shorter / bin >= LEAST_SIDE &&
                        MAX(reader->columns, reader->rows) <= WIDEST * shorter &&
                        (double)reader->memory.row_bytes * reader->rows <= MOST_CACHED_BYTES;
    return usable ? bin : 0;
}

/* Adds `weight` times the means of bin x bin pixels to a line. A mean of no number is NaN.
 * `sums` has room for two rows. */
static void add_binned(const float *pixels, int columns, int bin, float weight, float *sums,
                       float *line)
{
    float *counts = sums + columns;
    for (int i = 0; i < columns; i++)
        sums[i] = counts[i] = 0;
    for (int row = 0; row < bin; row++, pixels += columns)
        for (int i = 0; i < columns; i++) {
            sums[i] += isnan(pixels[i]) ? 0 : pixels[i];
            counts[i] += isnan(pixels[i]) ? 0 : 1;
        }
    for (int i = 0; i + bin <= columns; i += bin) {
        float sum = 0, count = 0;
        for (int k = i; k < i + bin; k++)
            sum += sums[k], count += counts[k];
        *line++ += count > 0 ? weight * sum / count : NAN;
    }
}

struct reading {
    const struct page_reader *reader;
    const struct pyramid *pyramid;
    const struct term *terms;
    int count;
    struct span rows; /* of level 0 */
};

static sartre_status read_page(void *context, int page, struct error *error)
{
    const struct reading *job = context;
    const struct page_reader *reader = job->reader;
    const struct image *level = job->pyramid->levels;
    const int bin = job->pyramid->bin;
    const struct span rows = {bin * job->rows.first, bin * job->rows.end};
    struct image pixels = {0};
    sartre_status status;
    ATTEMPT(image_create(&pixels, reader->columns, span_count(rows) + 2, 1, error));
    for (const struct term *term = job->terms; term < job->terms + job->count; term++) {
        if (term->page != page || term->weight == 0)
            continue;
        ATTEMPT(reader->read(reader->context, term->view, rows, pixels.values, error));
        FOR_SPAN (row, job->rows)
            add_binned(image_row(&pixels, 0, bin * row - rows.first), reader->columns, bin,
                       term->weight, image_row(&pixels, 0, span_count(rows)),
                       image_row(level, page, row));
    }
    FOR_SPAN (row, job->rows)
        clean_line(image_row(level, page, row), level->columns);
clean_up:
    image_free(&pixels);
    return status;
}

sartre_status pyramid_read(struct pyramid *pyramid, const struct page_reader *reader, int bin,
                           const struct term *terms, int count, struct error *error)
{
    const int rows = reader->rows / bin, pages = terms[count - 1].page + 1;
    const int band = MAX(reader_band(reader, pages) / bin, 1);
    struct reading job = {reader, pyramid, terms, .count = count};
    *pyramid = (struct pyramid){.count = 1, bin};
    TRY(image_create(pyramid->levels, reader->columns / bin, rows, pages, error));
    const struct span own = reader_share(reader, (struct span){0, rows});
    for (int first = own.first; first < own.end; first += band) {
        job.rows = (struct span){first, MIN(first + band, own.end)};
        TRY(threads_try(pages, read_page, &job, error));
        reader_rest(reader);
    }
    reader_pool(reader, pyramid->levels->values, image_count(pyramid->levels), false);
    return SARTRE_OK;
}

/* Averages each value with the one `stride` after it, and then with the one before it. */
static void average(float *values, int64_t count, int64_t stride)
{
    for (int64_t i = 0; i + stride < count; i++)
        values[i] = (values[i] + values[i + stride]) / 2;
    for (int64_t i = count - 1; i >= stride; i--)
        values[i] = (values[i] + values[i - stride]) / 2;
}

static void smooth_page(void *context, int page)
{
    const struct image *image = context;
    for (int pass = 0; pass < SMOOTHED; pass++) {
        for (int row = 0; row < image->rows; row++)
            average(image_row(image, page, row), image->columns, 1);
        average(image_row(image, page, 0), (int64_t)image->columns * image->rows, image->columns);
    }
}

sartre_status pyramid_build(struct pyramid *pyramid, struct error *error)
{
    float *sums;
    TRY(ALLOCATE(sums, INT64_C(2) * pyramid->levels->columns, error));
    sartre_status status = SARTRE_OK;
    for (struct image *fine = pyramid->levels;
         pyramid->count < MAX_LEVELS && MIN(fine->columns, fine->rows) >= 2 * LEAST_SIDE &&
         fine->columns * fine->rows > COARSE_PIXELS;
         fine++, pyramid->count++) {
        ATTEMPT(image_create(fine + 1, fine->columns / 2, fine->rows / 2, fine->pages, error));
        for (int page = 0; page < fine->pages; page++)
            for (int row = 0; row < fine[1].rows; row++)
                add_binned(image_row(fine, page, 2 * row), fine->columns, 2, 1, sums,
                           image_row(fine + 1, page, row));
    }
    for (struct image *level = pyramid->levels; level < pyramid->levels + pyramid->count; level++)
        threads_each(level->pages, smooth_page, level);
clean_up:
    free(sums);
    return status;
}

void pyramid_free(struct pyramid *pyramid)
{
    for (int i = 0; i < MAX_LEVELS; i++)
        image_free(&pyramid->levels[i]);
}
