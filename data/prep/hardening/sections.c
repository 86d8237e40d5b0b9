#include "data/prep/hardening/sections.h"

#include "data/geometry/circle.h"
#include "data/prep/coverage.h"
#include "data/prep/gaps.h"
#include "data/prep/order.h"
#include "data/sample.h"
#include "data/threads.h"

#include <stdlib.h>

/* Views this many degrees apart are enough for a slice of 256 voxels. */
#define VIEW_STEP 0.45

/* Rays that climb by more degrees than this no longer stay in one section. */
#define STEEPEST 2.0

/* A ray sees the object if it has this part of the largest line integral. */
#define FAINTEST 0.04

/* A section's rows and an edge's columns are this part of the detector's width. */
enum { PARTS = 128, MAX_HEIGHT = 8 };

struct reading {
    const struct page_reader *projections;
    struct level_sections *sections;
    struct station *stations; /* [view that is read] */
    double heights[MAX_LEVEL_SECTIONS];
    int section; /* the one being read */
};

static sartre_status choose_views(struct reading *job, const struct geometry *geometry,
                                  struct error *error)
{
    struct level_sections *sections = job->sections;
    struct station *stations = job->stations;
    for (int i = 0; i < geometry->view_count; i++)
        stations[i] = (struct station){circle_wrap(view_angle(&geometry->views[i]), 360), i};
    circle_sort(stations, geometry->view_count);
    int count = 1;
    for (int i = 1; i < geometry->view_count; i++)
        if (stations[i].angle - stations[count - 1].angle > VIEW_STEP - SAME_ANGLE)
            stations[count++] = stations[i];
    TRY(geometry_create(&sections->geometry, geometry->beam, geometry->columns, geometry->rows,
                        count, error));
    for (int i = 0; i < count; i++)
        sections->geometry.views[i] = geometry->views[stations[i].view];
    TRY(ALLOCATE(sections->spacings, count, error));
    return redundancy_find(&sections->redundancy, &sections->geometry, sections->spacings, error);
}

/* A cone has only the source's plane. Other beams get the rows that divide the object's mass into
 * equal parts, so that no section is empty and no single one decides. */
static sartre_status choose_heights(struct reading *job, int *count, struct error *error)
{
    const struct geometry *geometry = &job->sections->geometry;
    *count = 1;
    job->heights[0] = geometry->views->source.z;
    if (geometry->beam == BEAM_CONE)
        return SARTRE_OK;
    struct image glance = {0};
    double masses[GLANCED_ROWS + 1] = {0}; /* of the rows before each */
    const sartre_status status = sample_glance(job->projections, &glance, error);
    for (int row = 0; row < glance.rows && status == SARTRE_OK; row++) {
        double mass = 0;
        for (int view = 0; view < glance.pages; view++)
            for (const float *p = image_row(&glance, view, row);
                 p < image_row(&glance, view, row + 1); p++)
                mass += isnan(*p) ? 0 : *p;
        masses[row + 1] = masses[row] + fmax(mass, 0);
    }
    *count = 0;
    for (int i = 1, row = 0, last = -1; i <= MAX_LEVEL_SECTIONS; i++, last = row) {
        while (row + 1 < glance.rows &&
               masses[row + 1] < masses[glance.rows] * i / (MAX_LEVEL_SECTIONS + 1))
            row++;
        if (row != last)
            job->heights[(*count)++] =
                geometry_ray(geometry, 0, (geometry->columns - 1) / 2.0,
                             row * (geometry->rows - 1.0) / MAX(glance.rows - 1, 1))
                    .origin.z;
    }
    image_free(&glance);
    return status;
}

/* The row in which a column's ray passes at this height. It may lie beyond the detector. */
static double row_at_height(const struct geometry *geometry, int view, double column, double z)
{
    const double first = geometry_ray(geometry, view, column, 0).origin.z;
    return (z - first) / (geometry_ray(geometry, view, column, 1).origin.z - first);
}

static bool is_level(const struct geometry *geometry, double z)
{
    const double middle = (geometry->columns - 1) / 2.0;
    const double row = fmin(fmax(row_at_height(geometry, 0, middle, z), 0), geometry->rows - 1);
    const vec3 direction = geometry_ray(geometry, 0, middle, row).direction;
    return fabs(direction.z) < sin(STEEPEST * DEGREE) * vec3_length(direction);
}

/* Averages a band of rows, which slants if the detector is tilted. */
static sartre_status read_view(void *context, int view, struct error *error)
{
    const struct reading *job = context;
    const struct geometry *geometry = &job->sections->geometry;
    const int columns = geometry->columns;
    const int height = MIN(MIN(divide_up(columns, PARTS), MAX_HEIGHT), geometry->rows);
    double tops[2];
    for (int i = 0; i < 2; i++)
        tops[i] = row_at_height(geometry, view, i * columns, job->heights[job->section]) + 1.001 -
                  height / 2.0;
    const double last = geometry->rows - height;
    const struct span rows = {(int)fmin(fmax(fmin(tops[0], tops[1]), 0), last),
                              (int)fmin(fmax(fmax(tops[0], tops[1]), 0), last) + height};
    struct image band;
    TRY(image_create(&band, columns, span_count(rows), 1, error));
    const sartre_status status = job->projections->read(
        job->projections->context, job->stations[view].view, rows, band.values, error);
    float *line = image_row(&job->sections->sinograms, job->section, view);
    for (int column = 0; column < columns; column++) {
        const double top = tops[0] + (tops[1] - tops[0]) * column / columns;
        const int first = (int)fmin(fmax(top - rows.first, 0), band.rows - height);
        float sum = 0, count = 0;
        for (int row = first; row < first + height; row++) {
            const float p = image_row(&band, 0, row)[column];
            sum += isnan(p) ? 0 : p;
            count += isnan(p) ? 0 : 1;
        }
        line[column] = count > 0 ? sum / count : NAN;
    }
    gaps_fill(line, columns);
    image_free(&band);
    return status;
}

static float without_spike(const float *line, int column, int columns)
{
    return median_of_three(line[MAX(column - 1, 0)], line[column],
                           line[MIN(column + 1, columns - 1)]);
}

static double thickest_ray(const struct image *sinogram)
{
    float thickest = 0;
    for (int view = 0; view < sinogram->rows; view++)
        for (int column = 1; column < sinogram->columns - 1; column++)
            thickest = MAX(thickest,
                           without_spike(image_row(sinogram, 0, view), column, sinogram->columns));
    return thickest;
}

/* The line integrals at one side of the detector, over all views. */
struct edge {
    float level, noise;
    bool is_air;
};

/* `values` has room for two a view. */
static struct edge edge_of(const struct image *sinogram, int side, double thickest, float *values)
{
    const int views = sinogram->rows,
              width = MIN(divide_up(sinogram->columns, PARTS), MAX_MEDIAN_WINDOW);
    const struct span first = {0, width},
                      columns = side ? span_mirror(first, sinogram->columns) : first;
    float *steps = values + views;
    for (int view = 0; view < views; view++) {
        values[view] = order_median_in(image_row(sinogram, 0, view), sinogram->columns, columns);
        steps[view] = fabsf(values[view] - values[MAX(view - 1, 0)]);
    }
    struct edge edge = {order_median(values, views),
                        DEVIATIONS_A_MEDIAN * order_median(steps, views) / sqrtf(2), false};
    /* A corner that leaves the field in a few views does no harm. */
    edge.is_air = fmax(edge.level, order_rank(values, views, views * 97 / 100) - 2.5 * edge.noise) <
                  FAINTEST * thickest;
    return edge;
}

/* Adds a section's measures to those of all, and sets its air to 0. Returns why it cannot serve. */
static const char *survey(struct level_sections *sections, const struct image *sinogram,
                          float *scratch)
{
    const struct redundancy *sides = &sections->redundancy;
    const double thickest = thickest_ray(sinogram);
    const struct edge edges[] = {edge_of(sinogram, 0, thickest, scratch),
                                 edge_of(sinogram, 1, thickest, scratch)};
    const struct ray first = geometry_ray(&sections->geometry, 0, 0, 0),
                     last = geometry_ray(&sections->geometry, 0, sinogram->columns - 1, 0);
    const struct edge *far =
        &edges[hypot(last.origin.x, last.origin.y) > hypot(first.origin.x, first.origin.y)];
    if (thickest <= 8 * far->noise)
        return "the slices that it can use show too little of the object";
    if (!far->is_air || (!sides->offset && !(edges[0].is_air && edges[1].is_air)))
        return "the object is wider than the field, or the air beside it does not read 0";
    const float air =
        edges[0].is_air && edges[1].is_air ? (edges[0].level + edges[1].level) / 2 : far->level;
    for (int64_t i = 0; i < image_count(sinogram); i++)
        sinogram->values[i] -= air;
    sections->thickest = fmax(sections->thickest, thickest - air);
    for (int column = 0; column < sinogram->columns; column++) {
        for (int view = 0; view < sinogram->rows; view++)
            scratch[view] = without_spike(image_row(sinogram, 0, view), column, sinogram->columns);
        const struct span own = {column, column + 1};
        if (order_rank(scratch, sinogram->rows, sinogram->rows * 97 / 100) > FAINTEST * thickest)
            sections->shadow =
                span_count(sections->shadow) > 0 ? span_hull(sections->shadow, own) : own;
    }
    return NULL;
}

sartre_status level_sections_read(struct level_sections *sections,
                                  const struct page_reader *projections,
                                  const struct geometry *geometry, const char **obstacle,
                                  struct error *error)
{
    struct coverage coverage;
    const struct grid grid = grid_default(geometry, 0);
    TRY(coverage_of(geometry, &grid, &coverage, error));
    *obstacle =
        coverage.missing > 0 ? "the views do not cover all directions" : orbit_defect(geometry);
    if (*obstacle)
        return SARTRE_OK;
    struct reading job = {.projections = projections, .sections = sections};
    struct image *sinograms = &sections->sinograms;
    float *scratch = NULL;
    int count;
    sartre_status status;
    ATTEMPT(ALLOCATE(job.stations, geometry->view_count, error));
    ATTEMPT(ALLOCATE(scratch, 2 * (int64_t)geometry->view_count, error));
    ATTEMPT(choose_views(&job, geometry, error));
    ATTEMPT(choose_heights(&job, &count, error));
    if (!is_level(&sections->geometry, job.heights[0])) {
        *obstacle = "no row of the detector looks at right angles to the axis";
        goto clean_up;
    }
    ATTEMPT(
        image_create(sinograms, geometry->columns, sections->geometry.view_count, count, error));
    for (int i = 0; i < count; i++) {
        job.heights[job.section] = job.heights[i];
        ATTEMPT(threads_try(sinograms->rows, read_view, &job, error));
        reader_rest(projections);
        const struct image sinogram = {sinograms->columns, sinograms->rows, 1,
                                       image_row(sinograms, job.section, 0)};
        *obstacle = survey(sections, &sinogram, scratch);
        job.section += !*obstacle;
    }
    sinograms->pages = job.section;
    *obstacle = job.section > 0 ? NULL : *obstacle;
clean_up:
    free(job.stations);
    free(scratch);
    return status;
}

void level_sections_free(struct level_sections *sections)
{
    geometry_free(&sections->geometry);
    free(sections->spacings);
    image_free(&sections->sinograms);
}
