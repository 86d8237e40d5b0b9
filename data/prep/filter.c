#include "data/prep/filter.h"

#include "data/fourier.h"
#include "data/geometry/facing_filters.h"
#include "data/prep/extent.h"
#include "data/prep/gaps.h"

#include <stdlib.h>

const char *const window_names[] = {"ramp", "shepp-logan", "cosine", "hamming", "hann", NULL};

static double sinc(double x)
{
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

/* The ramp that ends at half a cycle a pixel, as a function of the distance in pixels. */
static double ramp_at(double lag)
{
    return sinc(lag) / 2 - sinc(lag / 2) * sinc(lag / 2) / 4;
}

/* A window that is a cosine of the frequency is a mean of shifted ramps. */
double window_tap(enum window window, double lag)
{
    switch (window) {
    case WINDOW_SHEPP_LOGAN:
        return ((1 + 2 * lag) * pow(sinc(0.25 + lag / 2), 2) +
                (1 - 2 * lag) * pow(sinc(0.25 - lag / 2), 2)) /
               8;
    case WINDOW_COSINE:
        return (ramp_at(lag - 0.5) + ramp_at(lag + 0.5)) / 2;
    case WINDOW_HAMMING:
        return 0.54 * ramp_at(lag) + 0.23 * (ramp_at(lag - 1) + ramp_at(lag + 1));
    case WINDOW_HANN:
        return 0.5 * ramp_at(lag) + 0.25 * (ramp_at(lag - 1) + ramp_at(lag + 1));
    default:
        return ramp_at(lag);
    }
}

/* What each window passes halfway to its end. */
static const double window_middles[] = {1, 0.9003, M_SQRT1_2, 0.54, 0.5};

static double cutoff_of(const struct filtering *job)
{
    return job->cutoff > 0 ? job->cutoff : 1;
}

/* Samples the ramp in space. Sampled in frequency, it would wrap round and lower every voxel. */
sartre_status filtering_response(const struct filtering *job, float *response, struct error *error)
{
    struct fourier fourier;
    float *taps = NULL;
    const int count = 2 * job->length;
    const double cutoff = cutoff_of(job);
    sartre_status status = fourier_create(&fourier, count, 1, 1, error);
    if (status == SARTRE_OK)
        status = fourier_allocate(&fourier, &taps, error);
    if (status == SARTRE_OK) {
        for (int lag = 0; 2 * lag < job->length; lag++)
            taps[lag] = taps[(count - lag) % count] =
                (float)(cutoff * cutoff * window_tap(job->window, cutoff * lag));
        fourier_forward(&fourier, taps);
        for (int i = 0; i <= count; i += 2)
            response[i / 2] = taps[i];
    }
    fftwf_free(taps);
    fourier_free(&fourier);
    return status;
}

void filtering_weigh(const struct filtering *job, int view, float *weights)
{
    const struct geometry *geometry = job->redundancy.geometry;
    const struct view *pose = &geometry->views[view];
    const vec3 normal = vec3_cross(pose->u, pose->v);
    const double pitch = vec3_length(pose->u) * view_reduction(pose, geometry->beam);
    const double factor = job->spacings[view] / pitch * hypot(pose->source.x, pose->source.y) *
                          vec3_length(normal) / fabs(vec3_dot(pose->source, normal));
    for (int column = -job->fade; column < geometry->columns + job->fade; column++)
        *weights++ = (float)(factor * redundancy_share(&job->redundancy, view, column));
}

static int nearest_row(const struct filtering *job, int row)
{
    return MIN(MAX(job->rows.first + row, 0), job->from.rows - 1);
}

struct span filtering_sources(const struct filtering *job, struct span rows)
{
    return (struct span){nearest_row(job, rows.first), nearest_row(job, rows.end - 1) + 1};
}

static bool is_blank(const float *row, int columns)
{
    for (int i = 0; i < columns; i++)
        if (!isnan(row[i]))
            return false;
    return true;
}

/* The nearest view whose source is over `beyond` away, or -1. Raises `beyond` to its distance. */
static int nearest_view(const struct geometry *geometry, int view, double *beyond)
{
    double least = INFINITY;
    int nearest = -1;
    for (int i = 0; i < geometry->view_count; i++) {
        const double distance =
            vec3_length(vec3_sub(geometry->views[i].source, geometry->views[view].source));
        if (i != view && distance > *beyond && distance < least)
            least = distance, nearest = i;
    }
    *beyond = least;
    return nearest;
}

/* Replaces a row that is all NaN by the same row of a nearby view, or else by a nearby row. */
static sartre_status replace_blank(const struct filtering *job, int view, int row, float *values,
                                   struct error *error)
{
    enum { TRIES = 8 };
    double beyond = -1;
    for (int i = 0; i < 2 * TRIES && is_blank(values, job->from.columns); i++) {
        const int page = i < TRIES ? nearest_view(job->redundancy.geometry, view, &beyond) : view;
        const int other = i < TRIES ? row : row + ((i - TRIES) / 2 + 1) * (i % 2 ? 1 : -1);
        if (page >= 0 && other >= 0 && other < job->from.rows)
            TRY(job->from.read(job->from.context, page, (struct span){other, other + 1}, values,
                               error));
    }
    return SARTRE_OK;
}

sartre_status filtering_read(const struct filtering *job, int view, struct span rows, float *values,
                             float *largest, struct error *error)
{
    const int columns = job->from.columns;
    TRY(job->from.read(job->from.context, view, rows, values, error));
    struct image all = {columns, span_count(rows), 1, values};
    *largest = 0;
    FOR_SPAN (row, rows) {
        struct magnitude magnitude = magnitude_of(values, columns);
        if (magnitude.has_nan) {
            TRY(replace_blank(job, view, row, values, error));
            gaps_fill(values, columns);
            magnitude = magnitude_of(values, columns);
        }
        *largest = MAX(*largest, magnitude.largest);
        values += columns;
    }
    if (job->noise.exponent == 0)
        return SARTRE_OK;
    TRY(adapt_rows(job->noise, cutoff_of(job), window_middles[job->window], &all, error));
    *largest = magnitude_of(all.values, image_count(&all)).largest;
    return SARTRE_OK;
}

/* Grows the span to hold all within `reach` of a position, but to no more than `most` beyond the
 * pixels. */
static void reach_for(struct span *span, double position, double reach, int pixels, int most)
{
    span->first = (int)fmin(span->first, fmax(floor(position - reach + 1e-3), -most));
    span->end = (int)fmax(span->end, fmin(ceil(position + reach - 1e-3) + 1, pixels + most));
}

/* Through screens a voxel reads pixels well beyond its centre, as matrices_shadow explains. */
static void cover_grid(struct filtering *job, const struct view_matrices *matrices)
{
    const struct grid *grid = &matrices->grid;
    const bool is_stack = matrices->alignment == ALIGNMENT_STACK;
    const int sideways = job->redundancy.offset ? 3 * matrices->columns / 2 : matrices->columns / 2;
    const int upwards = is_stack ? 0 : matrices->rows / 2 + 5;
    for (int view = 0; view < matrices->count; view++) {
        const struct view_matrix *matrix = &matrices->views[view];
        const struct facing facing = facing_of(matrices, view);
        for (int corner = 0; corner < 8; corner++) {
            const vec3 voxel = {corner & 1 ? grid->nx - 1 : 0, corner & 2 ? grid->ny - 1 : 0,
                                corner & 4 ? grid->nz - 1 : 0};
            double reach[2] = {0, 0};
            for (int i = 0; i < 2 && !is_stack; i++)
                reach[i] = facing_radius(facing.spans[i]) +
                           1.61 * facing.spans[i] / plane_at(matrix->depth, voxel);
            reach_for(&job->columns, matrix_column(matrix, voxel), reach[0], matrices->columns,
                      sideways);
            reach_for(&job->rows, matrix_row(matrices, view, voxel), reach[1], matrices->rows,
                      upwards);
        }
    }
}

sartre_status filtering_move(struct filtering *job, const struct geometry *geometry,
                             struct error *error)
{
    job->redundancy.geometry = geometry;
    geometry_free(&job->geometry);
    TRY(geometry_copy(&job->geometry, geometry, error));
    geometry_crop(&job->geometry, job->columns, job->rows);
    return SARTRE_OK;
}

static sartre_status enlarge_detector(struct filtering *job, const struct geometry *geometry,
                                      const struct grid *grid, struct error *error)
{
    struct view_matrices matrices;
    const sartre_status status = matrices_create(&matrices, geometry, grid, error);
    if (status == SARTRE_OK)
        cover_grid(job, &matrices);
    matrices_free(&matrices);
    TRY(status);
    return filtering_move(job, geometry, error);
}

/* As far as the shadow of the body's kept part, or else half the field's radius. */
static int columns_to_continue(const struct filtering *job, const struct geometry *geometry)
{
    const double far = job->redundancy.far;
    if (!job->outside.body)
        return (int)ceil(geometry->columns * fmin(far / (far - job->redundancy.near), 1) / 2);
    const double distance = source_distance(geometry);
    const double radii[] = {fabs(far), job->outside.body->kept};
    double shadows[2];
    for (int i = 0; i < 2; i++)
        shadows[i] = radii[i] / sqrt(fmax(1 - pow(radii[i] / distance, 2), 0.01));
    return (int)fmin(ceil((shadows[1] - shadows[0]) / geometry_pitch(geometry).column) + 1,
                     2.0 * geometry->columns);
}

sartre_status filtering_create(struct filtering *job, const struct page_reader *projections,
                               const struct geometry *geometry, const struct grid *grid,
                               enum window window, struct body_rows outside, struct error *error)
{
    const int columns = geometry->columns;
    *job = (struct filtering){.columns = {0, columns},
                              .rows = {0, geometry->rows},
                              *projections,
                              window,
                              outside,
                              .length = 4};
    TRY(ALLOCATE(job->spacings, geometry->view_count, error));
    TRY(redundancy_find(&job->redundancy, geometry, job->spacings, error));
    TRY(enlarge_detector(job, geometry, grid, error));
    job->fade = columns_to_continue(job, geometry);
    const int longest_lag =
        job->fade + MAX(MAX(job->columns.end, columns - job->columns.first), job->fade);
    while (job->length < 2 * longest_lag)
        job->length *= 2;
    return SARTRE_OK;
}

void filtering_free(struct filtering *job)
{
    geometry_free(&job->geometry);
    free(job->spacings);
}
