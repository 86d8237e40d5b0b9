#include "data/prep/extent.h"

#include "data/threads.h"

#include <stdlib.h>

enum { SURVEYED_VIEWS = 48 };

/* A line of the detector shows the object if its mean is this much of the view's darkest line. */
static const double VISIBLE = 0.05;

struct grid grid_extend(struct grid grid, struct margins margins)
{
    grid.nx += 2 * margins.around;
    grid.ny += 2 * margins.around;
    grid.nz += 2 * margins.above;
    return grid;
}

/* From the first to the last line that shows the object. */
static struct span visible_part(const double *profile, struct span lines)
{
    double darkest = 0;
    FOR_SPAN (line, lines)
        darkest = MAX(darkest, profile[line]);
    while (lines.first < lines.end && !(profile[lines.first] > VISIBLE * darkest))
        lines.first++;
    while (lines.first < lines.end && !(profile[lines.end - 1] > VISIBLE * darkest))
        lines.end--;
    return lines;
}

/* Where a ray passes closest to the axis, and its climb for each mm of level travel. */
struct approach {
    double distance, height, climb;
};

static struct approach approach_of(struct ray ray)
{
    const vec3 level = {ray.direction.x, ray.direction.y, 0};
    const double length = fmax(vec3_length(level), 1e-12);
    const vec3 nearest =
        vec3_step(ray.origin, -vec3_dot(ray.origin, level) / (length * length), ray.direction);
    return (struct approach){hypot(nearest.x, nearest.y), nearest.z,
                             fabs(ray.direction.z) / length};
}

/* The object, as a cylinder about the axis in mm. A ray's height depends on the radius, which is
 * known last, so the steepest and highest rays stand for all. */
struct reach {
    double radius, height, climb;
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
        /* An object that leaves the detector is taken to be half as wide again. */
        const bool cut_off = column == 0 || column == geometry->columns - 1;
        const double distance =
            approach_of(geometry_ray(geometry, view, column, middle_row)).distance;
        const struct approach approach =
            approach_of(geometry_ray(geometry, view, (columns.first + columns.end - 1) / 2.0, row));
        *reach = (struct reach){fmax(reach->radius, (cut_off ? 1.5 : 1) * distance),
                                fmax(reach->height, fabs(approach.height)),
                                fmax(reach->climb, approach.climb)};
    }
}

static int voxels_beyond(double reach, double voxel, int count)
{
    return (int)fmin(fmax(ceil(reach / voxel - (count - 1) / 2.0 - 1e-3), 0), MAX_DIMENSION);
}

/* The widest margin that keeps the grid's corners well clear of the source. */
static int room_before_source(const struct geometry *geometry, const struct grid *grid)
{
    double nearest = INFINITY;
    for (int view = 0; geometry->beam != BEAM_PARALLEL && view < geometry->view_count; view++)
        nearest =
            fmin(nearest, hypot(geometry->views[view].source.x, geometry->views[view].source.y));
    return voxels_beyond(0.6 * nearest, grid->voxel, MAX(grid->nx, grid->ny) + 2);
}

/* The sums along the columns and the rows of some views. */
struct survey {
    const struct page_reader *projections;
    struct span band; /* the rows that are being added */
    int *views, count;
    double *profiles; /* [sample][column, then row] */
};

static double *profiles_of(const struct survey *survey, int sample)
{
    const struct page_reader *reader = survey->projections;
    return survey->profiles + (int64_t)sample * (reader->columns + reader->rows);
}

static sartre_status add_band(void *context, int sample, struct error *error)
{
    const struct survey *survey = context;
    const struct page_reader *reader = survey->projections;
    double *columns = profiles_of(survey, sample), *rows = columns + reader->columns;
    struct image pixels;
    TRY(image_create(&pixels, reader->columns, span_count(survey->band), 1, error));
    const sartre_status status =
        reader->read(reader->context, survey->views[sample], survey->band, pixels.values, error);
    const float *value = pixels.values;
    FOR_SPAN (row, survey->band)
        for (int column = 0; column < pixels.columns; column++, value++) {
            columns[column] += isnan(*value) ? 0 : *value;
            rows[row] += isnan(*value) ? 0 : *value;
        }
    image_free(&pixels);
    return status;
}

static sartre_status survey_views(struct survey *survey, const bool *blind, struct error *error)
{
    const struct page_reader *reader = survey->projections;
    TRY(ALLOCATE(survey->views, reader->pages, error));
    for (int view = 0; view < reader->pages; view++) {
        /* The ends of a helix, and of its part that was kept, reach the highest. */
        const bool is_end =
            view == 0 || view == reader->pages - 1 || blind[view - 1] || blind[view + 1];
        if (!blind[view] && (is_end || view % divide_up(reader->pages, SURVEYED_VIEWS) == 0))
            survey->views[survey->count++] = view;
    }
    const int64_t sums = (int64_t)survey->count * (reader->columns + reader->rows);
    TRY(ALLOCATE(survey->profiles, sums, error));
    const struct span rows = reader_share(reader);
    const int height = reader_band(reader, 2 * SURVEYED_VIEWS);
    for (int first = rows.first; first < rows.end; first += height) {
        survey->band = (struct span){first, MIN(first + height, rows.end)};
        TRY(threads_try(survey->count, add_band, survey, error));
        reader_rest(reader);
    }
    reader_pool(reader, survey->profiles, sums, true);
    return SARTRE_OK;
}

static sartre_status measure(const struct selection *selection,
                             const struct page_reader *projections, const struct geometry *geometry,
                             const struct grid *grid, struct margins *margins, struct error *error)
{
    struct survey survey = {.projections = projections};
    const sartre_status status = survey_views(&survey, selection->blind, error);
    /* Where rows were cropped the object surely goes on, however faint it is there. */
    const bool cropped = geometry->rows < selection->from.rows;
    struct reach reach = {0, 0, 0};
    const struct span columns = {0, geometry->columns}, rows = {0, geometry->rows};
    for (int i = 0; i < survey.count && status == SARTRE_OK; i++) {
        const double *profiles = profiles_of(&survey, i);
        widen_reach(&reach, geometry, survey.views[i], visible_part(profiles, columns),
                    cropped ? rows : visible_part(profiles + columns.end, rows));
    }
    free(survey.views);
    free(survey.profiles);

    const int room = room_before_source(geometry, grid);
    const int around = voxels_beyond(reach.radius, grid->voxel, MIN(grid->nx, grid->ny));
    const int above =
        voxels_beyond(reach.height + reach.climb * reach.radius, grid->spacing, grid->nz);
    /* Rays along the axis climb without end. */
    *margins = (struct margins){MIN(around, room), MIN(above, MAX(grid->nx, geometry->rows))};
    return status;
}

static sartre_status read_selected(const void *context, int view, struct span rows, float *values,
                                   struct error *error)
{
    const struct selection *selection = context;
    const struct span whole = {rows.first + selection->first_row, rows.end + selection->first_row};
    if (!selection->blind[view])
        return selection->from.read(selection->from.context, view, whole, values, error);
    for (int64_t i = 0; i < (int64_t)span_count(rows) * selection->from.columns; i++)
        values[i] = NAN;
    return SARTRE_OK;
}

static sartre_status select_rays(struct selection *selection, struct page_reader *projections,
                                 struct geometry *geometry, const struct frames *frames,
                                 struct error *error)
{
    TRY(ALLOCATE(selection->blind, frames->count, error));
    struct span seen = {frames->rows, 0};
    for (int view = 0; view < frames->count; view++) {
        const struct span rows = frames_shadow(frames, view, (struct span){0, frames->grid.nz});
        selection->blind[view] = span_count(rows) == 0;
        if (!selection->blind[view])
            seen = (struct span){MIN(seen.first, rows.first), MAX(seen.end, rows.end)};
    }
    seen = seen.end > 0 ? seen : (struct span){0, frames->rows};
    geometry_crop(geometry, (struct span){0, geometry->columns}, seen);
    selection->from = *projections;
    selection->first_row = seen.first;
    *projections = (struct page_reader){geometry->columns, geometry->rows, geometry->view_count,
                                        read_selected,     selection,      projections->memory};
    return SARTRE_OK;
}

void selection_free(struct selection *selection)
{
    free(selection->blind);
}

sartre_status extend_for_grid(int voxels, struct selection *selection,
                              struct page_reader *projections, struct geometry *geometry,
                              const struct grid *grid, struct margins *margins, struct error *error)
{
    struct frames frames;
    *margins = (struct margins){voxels, voxels};
    sartre_status status = frames_create(&frames, geometry, grid, error);
    if (status == SARTRE_OK && voxels != 0)
        status = select_rays(selection, projections, geometry, &frames, error);
    if (status == SARTRE_OK && voxels == EXTEND_AUTO)
        status = measure(selection, projections, geometry, grid, margins, error);
    if (frames.alignment == ALIGNMENT_STACK)
        margins->above = 0;
    frames_free(&frames);
    return status;
}
