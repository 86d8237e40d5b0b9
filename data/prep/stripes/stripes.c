#include "data/prep/stripes/stripes.h"

#include "data/prep/order.h"
#include "data/prep/stripes/soft/soft.h"
#include "data/threads.h"

enum { MOST_SAMPLES = 512, BAND_VALUES = 64 << 20 };

_Static_assert(2 * MAX_STRIPE_WIDTH + 1 <= MAX_MEDIAN_WINDOW, "dead pixels are found by a median");

/* A band of rows whose pixels' responses are being learnt. */
struct lesson {
    const struct stripes *job;
    const struct geometry *geometry;
    int width;
    struct span rows;
    struct image sinograms; /* a page for each row of the band, with a row for each sample */
    struct soft_search soft;
};

static sartre_status sample_view(void *context, int sample, struct error *error)
{
    const struct lesson *lesson = context;
    const struct page_reader *from = &lesson->job->from;
    const int view = sampled_view(sample, lesson->sinograms.rows, from->pages);
    struct image band;
    TRY(image_create(&band, from->columns, span_count(lesson->rows), 1, error));
    const sartre_status status = from->read(from->context, view, lesson->rows, band.values, error);
    for (int row = 0; row < band.rows; row++) {
        const float *given = image_row(&band, 0, row);
        float *kept = image_row(&lesson->sinograms, row, sample);
        /* Differences of values near the largest float would overflow. */
        for (int i = 0; i < band.columns; i++)
            kept[i] = fabsf(given[i]) < 1e15F ? given[i] : NAN;
    }
    image_free(&band);
    return status;
}

/* A ray's moment about the axis: zero if it meets the axis, and linear in the column. */
static double moment_about_axis(const struct geometry *geometry, int column, int row)
{
    const struct ray ray = geometry_ray(geometry, 0, column, row);
    return vec3_cross(ray.origin, ray.direction).z;
}

double axis_column(const struct geometry *geometry, int row)
{
    const double moment = moment_about_axis(geometry, 0, row);
    return moment / (moment - moment_about_axis(geometry, 1, row));
}

static sartre_status learn_row(void *context, int index, struct error *error)
{
    const struct lesson *lesson = context;
    const struct image *all = &lesson->sinograms;
    const struct image sinogram = {all->columns, all->rows, 1, image_row(all, index, 0)};
    const int row = lesson->rows.first + index;
    struct response *responses = lesson->job->responses + (int64_t)row * all->columns;
    TRY(responses_learn(&sinogram, axis_column(lesson->geometry, row), lesson->width, responses,
                        error));
    return soft_search_row(&lesson->soft, &sinogram, row, lesson->width, responses, error);
}

static sartre_status learn_span(struct lesson *lesson, struct span wanted, struct error *error)
{
    const struct page_reader *from = &lesson->job->from;
    const struct span rows = reader_share(from, wanted);
    const int height = lesson->sinograms.pages;
    for (int first = rows.first; first < rows.end; first += height) {
        lesson->rows = (struct span){first, MIN(first + height, rows.end)};
        TRY(threads_try(lesson->sinograms.rows, sample_view, lesson, error));
        reader_rest(from);
        TRY(threads_try(span_count(lesson->rows), learn_row, lesson, error));
    }
    return SARTRE_OK;
}

static sartre_status learn_bands(struct lesson *lesson, struct wanted_rows wanted,
                                 struct error *error)
{
    const struct page_reader *from = &lesson->job->from;
    const int samples = MIN(from->pages, MOST_SAMPLES);
    const int height =
        MIN(MAX(MIN(BAND_VALUES / samples / from->columns, span_count(wanted.span)), 1),
            reader_band(from, samples));
    TRY(image_create(&lesson->sinograms, from->columns, samples, height, error));
    TRY(soft_search_create(&lesson->soft, lesson->geometry, samples, error));
    TRY(learn_span(lesson, wanted.span, error));
    for (int i = 0; i < wanted.other_count; i++) {
        const int row = wanted.others[i];
        if (row < wanted.span.first || row >= wanted.span.end)
            TRY(learn_span(lesson, (struct span){row, row + 1}, error));
    }
    const int64_t floats = sizeof(struct response) / sizeof(float);
    reader_pool(from, lesson->job->responses, floats * from->rows * from->columns, false);
    return SARTRE_OK;
}

static sartre_status read_without_stripes(const void *context, int view, struct span rows,
                                          float *values, struct error *error)
{
    const struct stripes *job = context;
    const struct response *responses = job->responses + (int64_t)rows.first * job->from.columns;
    TRY(job->from.read(job->from.context, view, rows, values, error));
    for (int64_t i = 0; i < (int64_t)span_count(rows) * job->from.columns; i++)
        values[i] = response_undo(responses[i], values[i]);
    return SARTRE_OK;
}

sartre_status stripes_open(struct stripes *job, int width, struct wanted_rows rows,
                           const struct geometry *geometry, struct page_reader *projections,
                           struct error *error)
{
    job->from = *projections;
    TRY(ALLOCATE(job->responses, (int64_t)projections->rows * projections->columns, error));
    struct lesson lesson = {.job = job, .geometry = geometry, .width = width};
    const sartre_status status = learn_bands(&lesson, rows, error);
    soft_search_free(&lesson.soft);
    image_free(&lesson.sinograms);
    TRY(status);
    projections->read = read_without_stripes;
    projections->context = job;
    projections->memory.held +=
        (int64_t)sizeof *job->responses * projections->rows * projections->columns;
    return SARTRE_OK;
}
