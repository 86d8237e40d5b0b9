#include "data/prep/extent.h"

#include "data/prep/survey.h"
#include "data/sample.h"

#include <stdlib.h>

struct grid grid_extend(struct grid grid, struct margins margins)
{
    grid.nx += 2 * margins.around;
    grid.ny += 2 * margins.around;
    grid.nz += 2 * margins.above;
    return grid;
}

/* Where a ray passes closest to the axis, and its climb for each mm of level travel. */
struct approach {
    double distance, height, climb;
};

static struct approach approach_of(struct ray ray)
{
    const double length = fmax(hypot(ray.direction.x, ray.direction.y), 1e-12);
    const vec3 nearest = ray_nearest_axis(ray);
    return (struct approach){hypot(nearest.x, nearest.y), nearest.z,
                             fabs(ray.direction.z) / length};
}

/* The object's bounds, as a cylinder about the axis, in mm. How high a ray gets depends on the
 * radius, which is known last, so the greatest height and the greatest climb are kept apart. */
struct reach {
    double radius, height, climb;
    double cut_radius; /* of an object that leaves the detector, or 0 if that is not known */
};

static void widen_reach(struct reach *reach, const struct geometry *geometry, int view,
                        struct span columns, struct span rows)
{
    if (span_count(columns) == 0 || span_count(rows) == 0)
        return;
    for (int side = 0; side < 2; side++) {
        const int column = side ? columns.end - 1 : columns.first;
        const int row = side ? rows.end - 1 : rows.first;
        const double middle_row = (rows.first + rows.end - 1) / 2.0;
        const bool cut_off = column == 0 || column == geometry->columns - 1;
        const double distance =
            approach_of(geometry_ray(geometry, view, column, middle_row)).distance;
        const double beyond = reach->cut_radius > 0 ? reach->cut_radius : KEPT_FIELDS * distance;
        reach->radius = fmax(reach->radius, cut_off ? beyond : distance);
        /* On a tilted detector a row is highest at one end. */
        for (int i = 0; i <= 2; i++) {
            const struct approach approach = approach_of(geometry_ray(
                geometry, view, columns.first + i * (span_count(columns) - 1) / 2.0, row));
            reach->height = fmax(reach->height, fabs(approach.height));
            reach->climb = fmax(reach->climb, approach.climb);
        }
    }
}

static int voxels_beyond(double reach, double voxel, int count)
{
    return (int)fmin(fmax(ceil(reach / voxel - (count - 1) / 2.0 - 1e-3), 0), MAX_DIMENSION);
}

double source_distance(const struct geometry *geometry)
{
    double nearest = INFINITY;
    for (int view = 0; geometry->beam != BEAM_PARALLEL && view < geometry->view_count; view++)
        nearest =
            fmin(nearest, hypot(geometry->views[view].source.x, geometry->views[view].source.y));
    return nearest;
}

/* For some sampled views, the sum of each column and row, and the number of rays in each sum. */
struct profiles {
    struct survey survey;
    double *sums; /* [sample][sums, rays][columns, rows]; an extra sample holds the totals */
};

static double *profiles_of(const struct profiles *profiles, int sample)
{
    const struct page_reader *reader = profiles->survey.projections;
    return profiles->sums + 2 * (int64_t)sample * (reader->columns + reader->rows);
}

static void add_band(void *context, struct sighting sighting)
{
    const struct profiles *profiles = context;
    const struct page_reader *reader = profiles->survey.projections;
    double *columns = profiles_of(profiles, sighting.sample), *rows = columns + reader->columns;
    const int rays = reader->columns + reader->rows;
    const float *value = sighting.pixels->values;
    FOR_SPAN (row, sighting.rows)
        for (int column = 0; column < reader->columns; column++, value++) {
            columns[column] += isnan(*value) ? 0 : *value;
            rows[row] += isnan(*value) ? 0 : *value;
            columns[rays + column] += !isnan(*value);
            rows[rays + row] += !isnan(*value);
        }
}

static sartre_status sum_profiles(struct profiles *profiles, const struct page_reader *reader,
                                  const bool *blind, struct error *error)
{
    TRY(survey_plan(&profiles->survey, reader, blind, error));
    const int64_t sums =
        2 * ((int64_t)profiles->survey.count + 1) * (reader->columns + reader->rows);
    TRY(ALLOCATE(profiles->sums, sums, error));
    TRY(survey_run(&profiles->survey, add_band, profiles, error));
    reader_pool(reader, profiles->sums, sums, true);
    return SARTRE_OK;
}

/* Adds a sample's sums to the totals, turns them into means, and finds the object's outline. */
static sartre_status outline_sample(const struct profiles *profiles, int sample,
                                    struct outline *outline, struct error *error)
{
    const struct survey *survey = &profiles->survey;
    const int columns = survey->projections->columns, rows = survey->projections->rows;
    double *sums = profiles_of(profiles, sample), *all = profiles_of(profiles, survey->count);
    const double views = sample < survey->count ? 1 : survey->count;
    for (int i = 0; sample < survey->count && i < 2 * (columns + rows); i++)
        all[i] += sums[i];
    for (int i = 0; i < columns + rows; i++)
        sums[i] = sums[columns + rows + i] > 0 ? sums[i] / sums[columns + rows + i] : NAN;
    return outline_find((struct profile){sums, columns, views * rows},
                        (struct profile){sums + columns, rows, views * columns}, outline, error);
}

/* Where rows were cropped the object surely goes on, however faint it is there. */
static sartre_status find_reach(const struct page_reader *projections,
                                const struct geometry *geometry, const bool *blind, bool cropped,
                                struct reach *reach, struct error *error)
{
    struct profiles profiles = {0};
    sartre_status status = sum_profiles(&profiles, projections, blind, error);
    const struct survey survey = profiles.survey;
    /* The mean of all views comes last. It shows a faint body that noise hides in each. */
    for (int i = 0; survey.count > 0 && i <= survey.count && status == SARTRE_OK; i++) {
        struct outline outline = {0};
        status = outline_sample(&profiles, i, &outline, error);
        widen_reach(reach, geometry, survey.views[i < survey.count ? i : survey.count / 2],
                    outline.columns, cropped ? (struct span){0, geometry->rows} : outline.rows);
    }
    survey_free(&profiles.survey);
    free(profiles.sums);
    return status;
}

sartre_status object_radius(const struct page_reader *projections, const struct geometry *geometry,
                            double *radius, struct error *error)
{
    struct reach reach = {0};
    TRY(find_reach(projections, geometry, NULL, false, &reach, error));
    *radius = reach.radius;
    return SARTRE_OK;
}

static double mean_of_row(const struct image *views, int row)
{
    double sum = 0, count = 0;
    for (int view = 0; view < views->pages; view++)
        for (int column = 0; column < views->columns; column++) {
            const float value = image_row(views, view, row)[column];
            sum += isnan(value) ? 0 : value;
            count += !isnan(value);
        }
    return sum / count;
}

/* An end with under a twentieth of the thickest row's attenuation has too little to go astray. A
 * dead row is no proof that the object ends. */
sartre_status object_is_tall(const struct page_reader *projections, bool *is_tall,
                             struct error *error)
{
    enum { ROWS = 5 };
    const int count = MIN(projections->rows, ROWS);
    int rows[ROWS] = {0};
    for (int i = 1; i < count; i++)
        rows[i] = i * (projections->rows - 1) / (count - 1);
    struct image sample = {0};
    const sartre_status status = sample_rows(projections, rows, count, &sample, error);
    if (status == SARTRE_OK) {
        double least = 0;
        for (int i = 0; i < count; i++)
            least = fmax(least, mean_of_row(&sample, i) / 20);
        *is_tall = !(mean_of_row(&sample, 0) <= least && mean_of_row(&sample, count - 1) <= least);
    }
    image_free(&sample);
    return status;
}

/* Whether every view's detector leans towards the axis by 10 to 85 degrees, as in a laminography.
 */
static bool detector_leans(const struct geometry *geometry)
{
    bool leans = true;
    for (int i = 0; i < geometry->view_count; i++) {
        const vec3 normal = vec3_cross(geometry->views[i].u, geometry->views[i].v);
        const double degrees = atan2(fabs(normal.z), hypot(normal.x, normal.y)) / DEGREE;
        leans &= degrees > 10.001 && degrees < 85.001;
    }
    return leans;
}

static sartre_status measure(const struct selection *selection, double radius,
                             const struct page_reader *projections, const struct geometry *geometry,
                             const struct grid *grid, struct margins *margins, struct error *error)
{
    struct reach reach = {.cut_radius = radius};
    TRY(find_reach(projections, geometry, selection->blind,
                   geometry->rows < selection->window.from.rows, &reach, error));
    const int room = voxels_beyond(CLEAR_OF_SOURCE * source_distance(geometry), grid->voxel,
                                   MAX(grid->nx, grid->ny) + 2);
    const int around = voxels_beyond(reach.radius, grid->voxel, MIN(grid->nx, grid->ny));
    /* A laminography's sample is flat, and so no higher than what its rays pass at the axis. */
    if (detector_leans(geometry))
        reach.climb = 0;
    /* A ray also takes in the voxels beside it. */
    const double beside = fmax(geometry_pitch(geometry).row, grid->spacing);
    const int above =
        voxels_beyond(reach.height + reach.climb * reach.radius + beside, grid->spacing, grid->nz);
    /* The height is capped, since for rays along the axis it would be infinite. */
    *margins = (struct margins){MIN(around, room), MIN(above, MAX(grid->nx, geometry->rows))};
    return SARTRE_OK;
}

static sartre_status read_selected(const void *context, int view, struct span rows, float *values,
                                   struct error *error)
{
    const struct selection *selection = context;
    if (!selection->blind[view])
        return selection->from.read(selection->from.context, view, rows, values, error);
    for (int64_t i = 0; i < (int64_t)span_count(rows) * selection->from.columns; i++)
        values[i] = NAN;
    return SARTRE_OK;
}

sartre_status rows_seeing(const struct geometry *geometry, const struct grid *grid, bool *blind,
                          struct span *seen, struct error *error)
{
    struct view_matrices matrices;
    const sartre_status status = matrices_create(&matrices, geometry, grid, error);
    *seen = (struct span){geometry->rows, 0};
    for (int view = 0; view < matrices.count && status == SARTRE_OK; view++) {
        const struct span rows = matrices_shadow(&matrices, view, (struct span){0, grid->nz});
        if (blind)
            blind[view] = span_count(rows) == 0;
        if (span_count(rows) > 0)
            *seen = span_hull(*seen, rows);
    }
    *seen = seen->end > 0 ? *seen : (struct span){0, geometry->rows};
    matrices_free(&matrices);
    return status;
}

static sartre_status select_rays(struct selection *selection, struct page_reader *projections,
                                 struct geometry *geometry, struct grid grid, struct error *error)
{
    struct span seen;
    TRY(ALLOCATE(selection->blind, geometry->view_count, error));
    TRY(rows_seeing(geometry, &grid, selection->blind, &seen, error));
    geometry_crop(geometry, (struct span){0, geometry->columns}, seen);
    reader_keep_rows(projections, seen, &selection->window);
    selection->from = *projections;
    projections->read = read_selected;
    projections->context = selection;
    return SARTRE_OK;
}

void selection_free(struct selection *selection)
{
    free(selection->blind);
}

sartre_status extend_for_grid(int voxels, int context, double radius, struct selection *selection,
                              struct page_reader *projections, struct geometry *geometry,
                              const struct grid *grid, struct margins *margins, struct error *error)
{
    struct view_matrices matrices;
    const sartre_status status = matrices_create(&matrices, geometry, grid, error);
    const bool is_stack = matrices.alignment == ALIGNMENT_STACK;
    matrices_free(&matrices);
    TRY(status);
    const bool is_cut = context > 0;
    *margins = (struct margins){voxels, voxels};
    if (voxels != 0 || is_cut)
        TRY(select_rays(selection, projections, geometry,
                        grid_extend(*grid, (struct margins){0, is_stack ? 0 : context}), error));
    if (voxels == EXTEND_AUTO || is_cut)
        TRY(measure(selection, radius, projections, geometry, grid, margins, error));
    margins->around = voxels == EXTEND_AUTO ? margins->around : voxels;
    margins->above = is_stack ? 0 : margins->above;
    return SARTRE_OK;
}
