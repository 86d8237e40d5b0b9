#include "data/prep/filter.h"

#include "data/geometry/view_matrix.h"
#include "data/prep/gaps.h"

#include <stdlib.h>
#include <string.h>

const char *const window_names[] = {"ramp", "shepp-logan", "cosine", "hamming", "hann", NULL};

static double window_at(enum window window, double frequency)
{
    const double phase = M_PI * frequency;
    switch (window) {
    case WINDOW_SHEPP_LOGAN:
        return phase > 0 ? sin(phase) / phase : 1;
    case WINDOW_COSINE:
        return cos(phase);
    case WINDOW_HAMMING:
        return 0.54 + 0.46 * cos(2 * phase);
    case WINDOW_HANN:
        return 0.5 + 0.5 * cos(2 * phase);
    default:
        return 1;
    }
}

/* Samples the ramp in space. Sampled in frequency, it would wrap round and lower every voxel. */
static sartre_status make_response(struct filtering *job, enum window window, struct error *error)
{
    const int length = job->fourier.columns;
    TRY(fourier_allocate(&job->fourier, &job->response, error));
    job->response[0] = 0.25F;
    for (int lag = 1; 2 * lag <= length; lag += 2)
        job->response[lag] = job->response[length - lag] = (float)(-1 / pow(M_PI * lag, 2));
    fourier_forward(&job->fourier, job->response);
    for (int i = 0; i < job->fourier.pitch; i += 2)
        job->response[i / 2] =
            (float)(job->response[i] * window_at(window, i / 2.0 / length) / length);
    return SARTRE_OK;
}

/* The weights of a view's columns, from column -fade on. An object that leaves the detector would
 * end in a cliff, and get a bright rim, so its rows are continued like a cylinder's. */
static void weigh_columns(const struct filtering *job, int index, float *weights)
{
    const struct geometry *geometry = job->redundancy.geometry;
    const struct view *view = &geometry->views[index];
    const vec3 normal = vec3_cross(view->u, view->v);
    const double pitch = vec3_length(view->u) * view_reduction(view, geometry->beam);
    const double factor =
        job->spacings[index] / pitch * vec3_length(normal) / fabs(vec3_dot(view->source, normal));
    for (int column = -job->fade; column < geometry->columns + job->fade; column++) {
        const int beyond = MAX(0, MAX(-column, column - (geometry->columns - 1)));
        *weights++ = (float)(factor * redundancy_share(&job->redundancy, index, column) *
                             cos(M_PI / 2 * beyond / job->fade));
    }
}

static void filter_row(const struct filtering *job, int view, int row, const float *measured,
                       const float *weights, float *line)
{
    const struct geometry *geometry = job->redundancy.geometry;
    const int count = geometry->columns + 2 * job->fade;
    const vec3 source = geometry->views[view].source, outwards = {source.x, source.y, 0};
    const vec3 first = geometry_ray(geometry, view, -job->fade, row).direction;
    const vec3 turn = vec3_sub(geometry_ray(geometry, view, 1 - job->fade, row).direction, first);
    for (int i = 0; i < count; i++) {
        const vec3 ray = vec3_step(first, i, turn);
        const float cosine =
            (float)fabs(vec3_dot(ray, outwards)) / sqrtf((float)vec3_dot(ray, ray));
        line[i] = measured[MIN(MAX(i - job->fade, 0), geometry->columns - 1)] * weights[i] * cosine;
    }
    memset(line + count, 0, (size_t)(job->fourier.pitch - count) * sizeof *line);
    fourier_filter(&job->fourier, job->response, line);
}

/* Beyond the detector's first and last row, the object is taken to go on unchanged. */
static int nearest_row(const struct filtering *job, int row)
{
    return MIN(MAX(job->rows.first + row, 0), job->from.rows - 1);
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

struct room {
    struct image measured;
    float *weights, *line;
};

static sartre_status filter_rows(const struct filtering *job, int view, struct span rows,
                                 struct room *room, float *values, struct error *error)
{
    const struct span real = {nearest_row(job, rows.first), nearest_row(job, rows.end - 1) + 1};
    const int columns = job->from.columns;
    TRY(image_create(&room->measured, columns, span_count(real), 1, error));
    TRY(ALLOCATE(room->weights, columns + 2 * job->fade, error));
    TRY(fourier_allocate(&job->fourier, &room->line, error));
    TRY(job->from.read(job->from.context, view, real, room->measured.values, error));
    weigh_columns(job, view, room->weights);
    FOR_SPAN (row, rows) {
        const int source = nearest_row(job, row);
        if (row == rows.first || source != nearest_row(job, row - 1)) {
            float *measured = image_row(&room->measured, 0, source - real.first);
            TRY(replace_blank(job, view, source, measured, error));
            gaps_fill(measured, columns);
            filter_row(job, view, source, measured, room->weights, room->line);
        }
        FOR_SPAN (column, job->columns) {
            const int place = column + job->fade;
            *values++ = room->line[place < 0 ? place + job->fourier.columns : place];
        }
    }
    return SARTRE_OK;
}

static sartre_status read_filtered(const void *context, int view, struct span rows, float *values,
                                   struct error *error)
{
    struct room room = {0};
    const sartre_status status = filter_rows(context, view, rows, &room, values, error);
    image_free(&room.measured);
    free(room.weights);
    fftwf_free(room.line);
    return status;
}

/* Grows the span to hold a position, but to no more than `most` beyond the pixels. */
static void reach_for(struct span *span, double position, int pixels, int most)
{
    span->first = (int)fmin(span->first, fmax(floor(position + 1e-3), -most));
    span->end = (int)fmax(span->end, fmin(ceil(position - 1e-3) + 1, pixels + most));
}

static void cover_grid(struct filtering *job, const struct view_matrices *matrices)
{
    const struct grid *grid = &matrices->grid;
    const int sideways = job->redundancy.offset ? 3 * matrices->columns / 2 : matrices->columns / 2;
    const int upwards = matrices->alignment == ALIGNMENT_STACK ? 0 : matrices->rows / 2 + 1;
    for (int view = 0; view < matrices->count; view++)
        for (int corner = 0; corner < 8; corner++) {
            const vec3 voxel = {corner & 1 ? grid->nx - 1 : 0, corner & 2 ? grid->ny - 1 : 0,
                                corner & 4 ? grid->nz - 1 : 0};
            reach_for(&job->columns, matrix_column(&matrices->views[view], voxel),
                      matrices->columns, sideways);
            reach_for(&job->rows, matrix_row(matrices, view, voxel), matrices->rows, upwards);
        }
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
    TRY(geometry_copy(&job->geometry, geometry, error));
    geometry_crop(&job->geometry, job->columns, job->rows);
    return SARTRE_OK;
}

sartre_status filtering_create(struct filtering *job, const struct page_reader *projections,
                               const struct geometry *geometry, const struct grid *grid,
                               enum window window, struct error *error)
{
    const int columns = geometry->columns;
    *job = (struct filtering){
        .from = *projections, .columns = {0, columns}, .rows = {0, geometry->rows}};
    TRY(ALLOCATE(job->spacings, geometry->view_count, error));
    TRY(redundancy_find(&job->redundancy, geometry, job->spacings, error));
    TRY(enlarge_detector(job, geometry, grid, error));
    job->reader = (struct page_reader){
        span_count(job->columns), span_count(job->rows), geometry->view_count, read_filtered, job,
        projections->memory};
    /* Rows are continued over half the field's radius, as --extend auto also assumes. */
    const double far = job->redundancy.far / (job->redundancy.far - job->redundancy.near);
    job->fade = (int)ceil(columns * fmin(far, 1) / 2);
    const int longest_lag =
        job->fade + MAX(MAX(job->columns.end, columns - job->columns.first), job->fade);
    TRY(fourier_create(&job->fourier, fourier_length(2 * longest_lag), 1, 1, error));
    return make_response(job, window, error);
}

void filtering_free(struct filtering *job)
{
    geometry_free(&job->geometry);
    free(job->spacings);
    fourier_free(&job->fourier);
    fftwf_free(job->response);
}
