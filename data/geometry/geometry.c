#include "data/geometry/geometry.h"

#include "data/image.h"

#include <stdlib.h>
#include <string.h>

const char *const beam_names[] = {"parallel", "fan", "cone"};

sartre_status geometry_create(struct geometry *geometry, enum beam beam, int columns, int rows,
                              int view_count, struct error *error)
{
    *geometry = (struct geometry){beam, columns, rows, .view_count = view_count};
    return ALLOCATE(geometry->views, view_count, error);
}

sartre_status geometry_copy(struct geometry *copy, const struct geometry *geometry,
                            struct error *error)
{
    *copy = *geometry;
    TRY(ALLOCATE(copy->views, geometry->view_count, error));
    memcpy(copy->views, geometry->views, (size_t)geometry->view_count * sizeof *copy->views);
    return SARTRE_OK;
}

void geometry_free(struct geometry *geometry)
{
    free(geometry->views);
    *geometry = (struct geometry){0};
}

void geometry_fill_orbit(struct geometry *geometry, const struct orbit *orbit, const double *angles)
{
    const enum beam beam = geometry->beam;
    const double reduction = beam == BEAM_PARALLEL ? 1 : orbit->sod / orbit->sdd;
    const double c = cos(orbit->tilt * DEGREE), s = sin(orbit->tilt * DEGREE);
    /* The offset from pixel (center, center_row) to the detector's middle. */
    const double columns = (geometry->columns - 1) / 2.0 - orbit->center;
    const double rows = beam == BEAM_FAN ? 0 : (geometry->rows - 1) / 2.0 - orbit->center_row;
    const double sideways = (c * columns - s * rows) * orbit->pixel;
    const double upwards = (s * columns + c * rows) * orbit->pixel;
    const vec3 on_axis = {0, 0, -rows * orbit->pixel / c * reduction}, z = {0, 0, 1};

    for (int i = 0; i < geometry->view_count; i++) {
        const double angle = fmod(angles[i], 360) * DEGREE;
        const vec3 along = {cos(angle), sin(angle), 0}, to_source = {along.y, -along.x, 0};
        struct view *view = &geometry->views[i];
        view->u = vec3_scale(orbit->pixel, vec3_step(vec3_scale(c, along), s, z));
        view->v = vec3_scale(beam == BEAM_FAN ? orbit->pixel * reduction : orbit->pixel,
                             vec3_step(vec3_scale(c, z), -s, along));
        view->detector = vec3_step((vec3){0, 0, on_axis.z + upwards}, sideways, along);
        view->source = to_source;
        if (beam != BEAM_PARALLEL) {
            view->source = vec3_step(on_axis, orbit->sod, to_source);
            view->detector = vec3_step(view->detector, orbit->sod - orbit->sdd, to_source);
        }
    }
}

struct orbit orbit_standard(enum beam beam, int size)
{
    return (struct orbit){3.0 * size,       6.0 * size,       beam == BEAM_PARALLEL ? 1 : 2,
                          (size - 1) / 2.0, (size - 1) / 2.0, 0};
}

int standard_views(int size)
{
    return divide_up(45 * size, 32);
}

sartre_status geometry_standard(struct geometry *geometry, enum beam beam, int size, int view_count,
                                struct error *error)
{
    TRY(geometry_create(geometry, beam, size, size, view_count, error));
    double *angles;
    TRY(ALLOCATE(angles, view_count, error));
    for (int i = 0; i < view_count; i++)
        angles[i] = (beam == BEAM_PARALLEL ? 180.0 : 360.0) * i / view_count;
    const struct orbit orbit = orbit_standard(beam, size);
    geometry_fill_orbit(geometry, &orbit, angles);
    free(angles);
    return SARTRE_OK;
}

void geometry_crop(struct geometry *geometry, struct span columns, struct span rows)
{
    const double sideways = (columns.first + columns.end - geometry->columns) / 2.0;
    const double upwards = (rows.first + rows.end - geometry->rows) / 2.0;
    for (int i = 0; i < geometry->view_count; i++) {
        struct view *view = &geometry->views[i];
        view->detector = vec3_step(vec3_step(view->detector, sideways, view->u), upwards, view->v);
    }
    geometry->columns = span_count(columns);
    geometry->rows = span_count(rows);
}

void geometry_lower(struct geometry *geometry, double distance)
{
    for (struct view *view = geometry->views; view < geometry->views + geometry->view_count;
         view++) {
        view->detector.z -= distance;
        view->source.z -= geometry->beam == BEAM_PARALLEL ? 0 : distance;
    }
}

/* A grid is centred on the origin, so the scan moves instead. */
sartre_status geometry_for_slices(struct geometry *copy, const struct geometry *geometry,
                                  const struct grid *grid, struct span slices, struct error *error)
{
    TRY(geometry_copy(copy, geometry, error));
    copy->lowered = (slices.first + slices.end - grid->nz) / 2.0 * grid->spacing;
    geometry_lower(copy, copy->lowered);
    return SARTRE_OK;
}

void geometry_move_axis(struct geometry *geometry, double distance)
{
    for (struct view *view = geometry->views; view < geometry->views + geometry->view_count; view++)
        view->detector = vec3_step(view->detector, -distance / vec3_length(view->u), view->u);
}

const char *view_defect(const struct view *view, enum beam beam)
{
    const vec3 normal = vec3_cross(view->u, view->v);
    const double area = vec3_length(normal);
    if (!(area > 1e-6 * vec3_length(view->u) * vec3_length(view->v)))
        return "the column and row vectors span no plane";
    const vec3 ray = beam == BEAM_PARALLEL ? view->source : vec3_sub(view->detector, view->source);
    if (!(fabs(vec3_dot(ray, normal)) > 1e-6 * area * vec3_length(ray)))
        return "the rays do not cross the detector";
    if (!(view_reduction(view, beam) > 0))
        return "the origin is not in front of the source";
    return NULL;
}

double view_reduction(const struct view *view, enum beam beam)
{
    if (beam == BEAM_PARALLEL)
        return 1;
    const vec3 normal = vec3_cross(view->u, view->v);
    return vec3_dot(view->source, normal) /
           vec3_dot(vec3_sub(view->source, view->detector), normal);
}

double view_angle(const struct view *view)
{
    return atan2(view->source.x, -view->source.y) / DEGREE;
}

struct ray geometry_ray(const struct geometry *geometry, int view_index, double column, double row)
{
    const struct view *view = &geometry->views[view_index];
    vec3 pixel = vec3_step(view->detector, column - (geometry->columns - 1) / 2.0, view->u);
    pixel = vec3_step(pixel, row - (geometry->rows - 1) / 2.0, view->v);

    /* The point is taken in the detector's parallel plane through the origin, so that its
     * coordinates are small and survive float32. */
    if (geometry->beam == BEAM_PARALLEL) {
        const vec3 normal = vec3_cross(view->u, view->v);
        const double back = vec3_dot(pixel, normal) / vec3_dot(view->source, normal);
        return (struct ray){vec3_step(pixel, -back, view->source), view->source};
    }
    vec3 source = view->source;
    if (geometry->beam == BEAM_FAN)
        source.z = pixel.z;
    const vec3 direction = vec3_sub(pixel, source);
    return (struct ray){vec3_step(source, view_reduction(view, geometry->beam), direction),
                        direction};
}

vec3 ray_nearest_axis(struct ray ray)
{
    const vec3 level = {ray.direction.x, ray.direction.y, 0};
    const double squared = fmax(vec3_dot(level, level), 1e-24);
    return vec3_step(ray.origin, -vec3_dot(ray.origin, level) / squared, ray.direction);
}

struct pitch geometry_pitch(const struct geometry *geometry)
{
    struct pitch sum = {0, 0};
    for (int i = 0; i < geometry->view_count; i++) {
        const struct view *view = &geometry->views[i];
        const double reduction = view_reduction(view, geometry->beam);
        sum.column += vec3_length(view->u) * reduction;
        sum.row += vec3_length(view->v) * (geometry->beam == BEAM_FAN ? 1 : reduction);
    }
    return (struct pitch){sum.column / geometry->view_count, sum.row / geometry->view_count};
}

static int voxels_across(int pixels, double pitch, double voxel)
{
    return (int)fmax(1, fmin(pixels, round(pixels * pitch / voxel)));
}

struct grid grid_default(const struct geometry *geometry, double voxel)
{
    const struct pitch pitch = geometry_pitch(geometry);
    struct grid grid = {.voxel = voxel > 0 ? voxel : pitch.column};
    grid.spacing = geometry->beam == BEAM_FAN ? pitch.row : grid.voxel;
    grid.nx = grid.ny = voxels_across(geometry->columns, pitch.column, grid.voxel);
    grid.nz = voxel > 0 ? voxels_across(geometry->rows, pitch.row, grid.spacing) : geometry->rows;
    return grid;
}

static double height_at_axis(const struct geometry *geometry, int view, double column, double row)
{
    return ray_nearest_axis(geometry_ray(geometry, view, column, row)).z;
}

double geometry_height(const struct geometry *geometry, double column, double row)
{
    double sum = 0;
    for (int view = 0; view < geometry->view_count; view++)
        sum += height_at_axis(geometry, view, column, row);
    return sum / geometry->view_count;
}

/* How far the detector's middle moves along the axis, or 0 for a circle. `reach` is the furthest
 * from the origin that it sees of the axis. */
static double find_travel(const struct geometry *geometry, double *reach)
{
    const double middle = (geometry->columns - 1) / 2.0;
    double low = INFINITY, high = -INFINITY;
    *reach = 0;
    for (int view = 0; view < geometry->view_count; view++) {
        const double first = height_at_axis(geometry, view, middle, -0.5);
        const double last = height_at_axis(geometry, view, middle, geometry->rows - 0.5);
        low = fmin(low, (first + last) / 2);
        high = fmax(high, (first + last) / 2);
        *reach = fmax(*reach, fmax(fabs(first), fabs(last)));
    }
    /* Less travel than this is a circle's wobble. Rays along the axis give absurd heights. */
    const double pitch = geometry_pitch(geometry).row;
    const double most = (double)geometry->view_count * geometry->rows * pitch;
    const double least = fmax(2, 0.05 * geometry->rows) * pitch + geometry->sway;
    return high - low >= least && high - low < most ? high - low : 0;
}

int slices_for_travel(struct grid grid, const struct geometry *geometry)
{
    double reach;
    if (find_travel(geometry, &reach) == 0)
        return grid.nz;
    return (int)fmin(fmax(ceil(2 * reach / grid.spacing - 1e-6), grid.nz), MAX_DIMENSION);
}

double geometry_sightings(const struct geometry *geometry)
{
    double reach;
    const double height = geometry->rows * geometry_pitch(geometry).row;
    return geometry->view_count * height / fmax(find_travel(geometry, &reach), height);
}
