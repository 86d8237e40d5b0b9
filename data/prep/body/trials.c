#include "data/prep/body/trials.h"

#include "data/geometry/view_matrix.h"
#include "data/prep/body/body.h"
#include "data/prep/body/flatness.h"
#include "data/prep/filter.h"

#include <stdlib.h>

/* The guesses run from an object of 1.005 fields to one of 8. */
static const double LEAST_CHORD = 0.1, MOST_CHORD = 8;

/* The images are SIDE x SIDE, over this part of the field. Its very rim rings. */
enum { SIDE = 48 };
static const double JUDGED = 0.95;

double guess_chord(double guess)
{
    return LEAST_CHORD * pow(MOST_CHORD / LEAST_CHORD, guess / (GUESSES - 1));
}

struct ellipse trials_section(const struct trials *trials, double guess)
{
    const int below = MIN((int)guess / GUESSES_A_TRIAL, TRIALS - 2);
    return ellipse_between(trials->sections[below], trials->sections[below + 1],
                           guess / GUESSES_A_TRIAL - below);
}

/* The caller frees the list. */
static sartre_status list_edges(const struct trials *trials, struct edge_rays *edges,
                                struct error *error)
{
    const struct geometry *geometry = &trials->geometry;
    *edges = (struct edge_rays){.field = body_field(geometry)};
    TRY(ALLOCATE(edges->list, INT64_C(2) * geometry->view_count, error));
    double sum = 0, squares = 0;
    for (int view = 0; view < geometry->view_count; view++)
        for (int side = 0; side < 2; side++) {
            if (!body_side_is_far(geometry, view, side))
                continue;
            const int column = side * (geometry->columns - 1);
            const double value = fmax(image_row(&trials->sinogram, view, 0)[column], 0);
            edges->list[edges->count++] =
                (struct edge_ray){geometry_ray(geometry, view, column, 0), value};
            sum += value;
            squares += value * value;
        }
    edges->typical = squares / sum;
    return SARTRE_OK;
}

sartre_status trials_misfit(const struct trials *trials, struct ellipse section, double *misfit,
                            struct error *error)
{
    struct edge_rays edges;
    double values = 0, chords = 0, products = 0;
    TRY(list_edges(trials, &edges, error));
    for (const struct edge_ray *edge = edges.list; edge < edges.list + edges.count; edge++) {
        const double chord = ellipse_chord(section, 0, edge->ray);
        values += edge->value * edge->value;
        chords += chord * chord;
        products += edge->value * chord;
    }
    free(edges.list);
    *misfit = chords > 0 ? 1 - products / values * products / chords : 1;
    return SARTRE_OK;
}

sartre_status trials_fit_width(const struct trials *trials, double width, struct ellipse *section,
                               struct error *error)
{
    struct edge_rays edges;
    TRY(list_edges(trials, &edges, error));
    double chords[2] = {0.02 * edges.field, 4 * fmax(width, edges.field)};
    for (int i = 0; i < 20; i++) {
        const double middle = sqrt(chords[0] * chords[1]);
        *section = ellipse_fit(&edges, middle);
        chords[ellipse_width(*section) > width] = middle;
    }
    free(edges.list);
    return SARTRE_OK;
}

/* One value for each trial. The innermost loops run over these, and so use vector instructions. */
struct values {
    float of[TRIALS];
};

static void add_values(struct values *restrict sums, float weight,
                       const struct values *restrict values)
{
    for (int i = 0; i < TRIALS; i++)
        sums->of[i] += weight * values->of[i];
}

struct work {
    struct trials *trials;
    struct filtering filtering;
    double kept, attenuations[TRIALS];
    struct view_matrices matrices;
    struct edge_rays edges;
    struct ray *rays; /* [column] of one view */
    float *weights, *taps;
    struct values *row, *filtered; /* from column -fade to as far beyond the last */
    struct values *pixels;
    vec3 *points; /* the pixels' places in the grid */
    int pixel_count;
};

/* Does to a row what body_remove_outside and FBP would do with this trial's body. */
static void complete_row(const struct work *work, int view, int trial)
{
    const struct geometry *geometry = &work->trials->geometry;
    const struct ellipse section = work->trials->sections[trial];
    const double attenuation = work->attenuations[trial];
    const float *measured = image_row(&work->trials->sinogram, view, 0);
    struct values *row = work->row + work->filtering.fade;
    for (int column = 0; column < geometry->columns; column++)
        row[column].of[trial] =
            measured[column] -
            (float)(attenuation * ellipse_chord(section, work->kept, work->rays[column]));
    for (int side = 0; side < 2; side++) {
        const int edge = side * (geometry->columns - 1), outwards = 2 * side - 1;
        const struct tail tail = ellipse_tail(section, work->kept, work->rays[edge],
                                              geometry_ray(geometry, view, edge + outwards, 0),
                                              measured[edge] / attenuation);
        for (int i = 1; i <= work->filtering.fade; i++)
            row[edge + outwards * i].of[trial] = row[edge].of[trial] * tail_at(tail, (float)i);
    }
}

static void filter_view(const struct work *work, int view)
{
    const struct geometry *geometry = &work->trials->geometry;
    const struct filtering *filtering = &work->filtering;
    const vec3 outwards = {geometry->views[view].source.x, geometry->views[view].source.y, 0};
    for (int column = 0; column < geometry->columns; column++)
        work->rays[column] = geometry_ray(geometry, view, column, 0);
    for (int trial = 0; trial < TRIALS; trial++)
        complete_row(work, view, trial);
    filtering_weigh(filtering, view, work->weights);
    const int count = geometry->columns + 2 * filtering->fade;
    for (int i = 0; i < count; i++) {
        const vec3 ray = geometry_ray(geometry, view, i - filtering->fade, 0).direction;
        work->weights[i] *=
            (float)fabs(vec3_dot(ray, outwards) / vec3_length(ray) / vec3_length(outwards));
    }
    FOR_SPAN (column, filtering->columns) {
        struct values sums = {{0}};
        for (int i = 0; i < count; i++)
            add_values(&sums, work->weights[i] * work->taps[abs(i - filtering->fade - column)],
                       &work->row[i]);
        work->filtered[column - filtering->columns.first] = sums;
    }
}

static void backproject(const struct work *work, const struct view_matrix *matrix)
{
    const struct span columns = work->filtering.columns;
    for (int i = 0; i < work->pixel_count; i++) {
        const double at = fmin(fmax(matrix_column(matrix, work->points[i]) - columns.first, 0),
                               span_count(columns) - 1.001);
        const float gain = (float)pow(plane_at(matrix->depth, work->points[i]), -2);
        const float upper = gain * (float)(at - floor(at));
        add_values(&work->pixels[i], gain - upper, &work->filtered[(int)at]);
        add_values(&work->pixels[i], upper, &work->filtered[(int)at + 1]);
    }
}

static sartre_status reconstruct_all(struct work *work, struct error *error)
{
    const struct geometry *geometry = &work->trials->geometry;
    const double voxel = 2 * JUDGED * work->edges.field / SIDE;
    const struct grid grid = {SIDE, SIDE, 1, voxel, geometry_pitch(geometry).row};
    const struct page_reader reader = reader_of(&work->trials->sinogram);
    const struct body body = {.kept = work->kept};
    TRY(filtering_create(&work->filtering, &reader, geometry, &grid, WINDOW_HANN,
                         (struct body_rows){&body, 0}, error));
    const int length = work->filtering.length;
    TRY(ALLOCATE(work->rays, geometry->columns, error));
    TRY(ALLOCATE(work->weights, INT64_C(2) * length, error));
    TRY(ALLOCATE(work->row, INT64_C(2) * length + (int64_t)SIDE * SIDE, error));
    TRY(ALLOCATE(work->points, (int64_t)SIDE * SIDE, error));
    work->taps = work->weights + length;
    work->filtered = work->row + length;
    work->pixels = work->filtered + length;
    for (int lag = 0; lag < length; lag++)
        work->taps[lag] = (float)window_tap(WINDOW_HANN, lag);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if (hypot(2 * x + 1 - SIDE, 2 * y + 1 - SIDE) < SIDE)
                work->points[work->pixel_count++] = (vec3){x, y, 0};
    TRY(matrices_create(&work->matrices, geometry, &grid, error));
    for (int view = 0; view < geometry->view_count; view++) {
        filter_view(work, view);
        backproject(work, &work->matrices.views[view]);
    }
    return SARTRE_OK;
}

static sartre_status judge_guesses(const struct work *work, struct error *error)
{
    struct image versions;
    TRY(image_create(&versions, work->pixel_count, GUESSES, 1, error));
    for (int guess = 0; guess < GUESSES; guess++) {
        const int below = MIN(guess / GUESSES_A_TRIAL, TRIALS - 2);
        const float fraction = (float)(guess - below * GUESSES_A_TRIAL) / GUESSES_A_TRIAL;
        for (int i = 0; i < work->pixel_count; i++) {
            const float *pair = work->pixels[i].of + below;
            image_row(&versions, 0, guess)[i] = pair[0] + fraction * (pair[1] - pair[0]);
        }
    }
    const sartre_status status = flatness_costs(&versions, work->trials->costs, error);
    image_free(&versions);
    return status;
}

sartre_status trials_judge(struct trials *trials, struct error *error)
{
    struct work work = {.trials = trials};
    sartre_status status;
    ATTEMPT(list_edges(trials, &work.edges, error));
    work.kept = body_usual_kept(&trials->geometry, work.edges.field);
    for (int i = 0; i < TRIALS; i++) {
        const double chord = 2 * work.edges.field * guess_chord(i * GUESSES_A_TRIAL);
        work.attenuations[i] = work.edges.typical / chord;
        trials->sections[i] = ellipse_fit(&work.edges, chord);
    }
    ATTEMPT(reconstruct_all(&work, error));
    ATTEMPT(judge_guesses(&work, error));
clean_up:
    filtering_free(&work.filtering);
    matrices_free(&work.matrices);
    free(work.edges.list);
    free(work.rays);
    free(work.weights);
    free(work.row);
    free(work.points);
    return status;
}
