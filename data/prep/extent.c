#include "data/prep/extent.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLED_VIEWS = 48 };

/* A line of the detector shows the object if its mean is this much of the view's darkest line. */
static const double VISIBLE = 0.05;

struct grid grid_extend(struct grid grid, struct margins margins)
{
    grid.nx += 2 * margins.around;
    grid.ny += 2 * margins.around;
    grid.nz += 2 * margins.above;
    return grid;
}

/* Means along the columns and along the rows of a view. */
struct profiles {
    double *columns, *rows;
};

static void take_profiles(const struct image *projections, int view, struct span rows,
                          struct profiles profiles)
{
    for (int column = 0; column < projections->columns; column++)
        profiles.columns[column] = 0;
    FOR_SPAN (row, rows) {
        const float *values = image_row(projections, view, row);
        profiles.rows[row] = 0;
        for (int column = 0; column < projections->columns; column++)
            if (!isnan(values[column])) {
                profiles.columns[column] += values[column];
                profiles.rows[row] += values[column];
            }
    }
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

/* Where rows were cropped the object surely goes on, however faint it is there. */
static sartre_status measure(const struct image *projections, const struct geometry *geometry,
                             const struct grid *grid, bool cropped, struct margins *margins,
                             struct error *error)
{
    struct profiles profiles;
    TRY(ALLOCATE(profiles.columns, geometry->columns + geometry->rows, error));
    profiles.rows = profiles.columns + geometry->columns;
    struct reach reach = {0, 0, 0};
    const int stride = divide_up(geometry->view_count, SAMPLED_VIEWS);
    for (int view = 0; view < geometry->view_count; view++) {
        /* The ends of a helix, and of its part that was kept, reach the highest. */
        const bool is_end = view == 0 || view == geometry->view_count - 1 ||
                            isnan(*image_row(projections, view - 1, 0)) !=
                                isnan(*image_row(projections, view + 1, 0));
        if (view % stride != 0 && !is_end)
            continue;
        const struct span rows = {0, geometry->rows};
        take_profiles(projections, view, rows, profiles);
        widen_reach(&reach, geometry, view,
                    visible_part(profiles.columns, (struct span){0, geometry->columns}),
                    cropped ? rows : visible_part(profiles.rows, rows));
    }
    free(profiles.columns);

    const int room = room_before_source(geometry, grid);
    const int around = voxels_beyond(reach.radius, grid->voxel, MIN(grid->nx, grid->ny));
    const int above =
        voxels_beyond(reach.height + reach.climb * reach.radius, grid->spacing, grid->nz);
    /* Rays along the axis climb without end. */
    *margins = (struct margins){MIN(around, room), MIN(above, MAX(grid->nx, geometry->rows))};
    return SARTRE_OK;
}

/* Blanks the views that miss the grid, and returns the rows that see it in any other. */
static struct span drop_blind_views(struct image *projections, const struct frames *frames)
{
    struct span seen = {frames->rows, 0};
    for (int view = 0; view < frames->count; view++) {
        const struct span rows = frames_shadow(frames, view, (struct span){0, frames->grid.nz});
        if (span_count(rows) > 0)
            seen = (struct span){MIN(seen.first, rows.first), MAX(seen.end, rows.end)};
        for (int64_t i = 0; span_count(rows) == 0 && i < (int64_t)frames->rows * frames->columns;
             i++)
            image_row(projections, view, 0)[i] = NAN;
    }
    return seen.end > 0 ? seen : (struct span){0, frames->rows};
}

static void crop_rows(struct image *projections, struct geometry *geometry, struct span rows)
{
    const struct image whole = *projections;
    projections->rows = span_count(rows);
    for (int view = 0; view < whole.pages && projections->rows < whole.rows; view++)
        memmove(image_row(projections, view, 0), image_row(&whole, view, rows.first),
                sizeof(float) * (size_t)projections->rows * (size_t)whole.columns);
    geometry_crop(geometry, rows);
}

sartre_status extend_for_grid(int voxels, struct image *projections, struct geometry *geometry,
                              const struct grid *grid, struct margins *margins, struct error *error)
{
    struct frames frames;
    *margins = (struct margins){voxels, voxels};
    sartre_status status = frames_create(&frames, geometry, grid, error);
    if (status == SARTRE_OK && voxels != 0)
        crop_rows(projections, geometry, drop_blind_views(projections, &frames));
    if (status == SARTRE_OK && voxels == EXTEND_AUTO)
        status = measure(projections, geometry, grid, geometry->rows < frames.rows, margins, error);
    if (frames.alignment == ALIGNMENT_STACK)
        margins->above = 0;
    frames_free(&frames);
    return status;
}
