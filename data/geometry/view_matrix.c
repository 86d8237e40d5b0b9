#include "data/geometry/view_matrix.h"

#include "data/geometry/facing_filters.h"

#include <stdlib.h>

/* Misalignment by less than this many voxels or rows across the whole grid is rounding. */
static const double ALIGNED = 1e-4;

static struct ray to_voxels(const struct geometry *geometry, const struct grid *grid,
                            struct ray ray)
{
    const vec3 o = vec3_sub(ray.origin, (vec3){geometry->middle[0], geometry->middle[1], 0});
    const vec3 d = ray.direction;
    return (struct ray){{o.x / grid->voxel + (grid->nx - 1) / 2.0,
                         -o.y / grid->voxel + (grid->ny - 1) / 2.0,
                         o.z / grid->spacing + (grid->nz - 1) / 2.0},
                        {d.x / grid->voxel, -d.y / grid->voxel, d.z / grid->spacing}};
}

static struct ray ray_step(struct ray a, double factor, struct ray b)
{
    return (struct ray){vec3_step(a.origin, factor, b.origin),
                        vec3_step(a.direction, factor, b.direction)};
}

/* The plane that is 0 on `point` and along `a` and `b`, and grows by 1 along `unit`. */
static struct plane plane_through(vec3 point, vec3 a, vec3 b, vec3 unit)
{
    const vec3 normal = vec3_cross(a, b);
    const vec3 slope = vec3_scale(1 / vec3_dot(normal, unit), normal);
    return (struct plane){slope, -vec3_dot(slope, point)};
}

static struct view_matrix matrix_of(const struct geometry *geometry, const struct grid *grid,
                                    int view)
{
    struct view_matrix matrix = {.corner =
                                     to_voxels(geometry, grid, geometry_ray(geometry, view, 0, 0))};
    const struct ray next_column = to_voxels(geometry, grid, geometry_ray(geometry, view, 1, 0));
    const struct ray next_row = to_voxels(geometry, grid, geometry_ray(geometry, view, 0, 1));
    matrix.per_column = ray_step(next_column, -1, matrix.corner);
    matrix.per_row = ray_step(next_row, -1, matrix.corner);

    const vec3 corner = matrix.corner.origin, along = matrix.corner.direction;
    const vec3 u = matrix.per_column.origin, v = matrix.per_row.origin;
    matrix.column = plane_through(corner, along, v, u);
    matrix.row = plane_through(corner, along, u, v);
    matrix.depth = (struct plane){{0, 0, 0}, 1};
    if (geometry->beam != BEAM_PARALLEL) {
        const double reduction = view_reduction(&geometry->views[view], geometry->beam);
        matrix.depth = plane_through(corner, u, v, vec3_scale(reduction, along));
        matrix.depth.offset += 1;
    }
    return matrix;
}

/* One of the 8 corners of the box outside which these slices, linearly interpolated, are zero. */
static vec3 support_corner(const struct grid *grid, struct span slices, int corner)
{
    return (vec3){corner & 1 ? grid->nx : -1, corner & 2 ? grid->ny : -1,
                  corner & 4 ? slices.end : slices.first - 1};
}

static bool is_upright(const struct view_matrices *matrices, const struct view_matrix *matrix)
{
    const vec3 u = matrix->per_column.origin, v = matrix->per_row.origin;
    if (fabs(u.z) * matrices->columns > ALIGNED || hypot(v.x, v.y) * matrices->rows > ALIGNED)
        return false;
    /* The steepest ray is in the first or last row, in the column nearest the source. Below a
     * slope of 1/sqrt(2) it crosses planes of x or y faster than slices. */
    const vec3 normal = {u.y, -u.x, 0};
    const double level = fabs(vec3_dot(matrix->corner.direction, normal)) / vec3_length(normal);
    const struct ray last = ray_step(matrix->corner, matrices->rows - 1, matrix->per_row);
    const double rise = fmax(fabs(matrix->corner.direction.z), fabs(last.direction.z));
    return rise < 0.7 * level;
}

/* A single row that runs through a single slice is a stack, whatever their heights. */
static bool is_stacked(const struct view_matrices *matrices, const struct view_matrix *matrix)
{
    const struct grid *grid = &matrices->grid;
    const bool single = matrices->rows == 1 && grid->nz == 1;
    for (int corner = 0; corner < 8; corner++) {
        vec3 point = support_corner(grid, (struct span){0, grid->nz}, corner);
        point.z *= !single;
        if (fabs(plane_at(matrix->row, point) - point.z - matrices->row_shift) > ALIGNED)
            return false;
    }
    return matrices->beam != BEAM_CONE || (single && matrices->row_shift == 0);
}

static void find_alignment(struct view_matrices *matrices)
{
    matrices->row_shift = (int)fmax(-1e9, fmin(1e9, round(matrices->views[0].row.offset)));
    matrices->alignment = ALIGNMENT_STACK;
    for (int i = 0; i < matrices->count && matrices->alignment != ALIGNMENT_NONE; i++) {
        if (!is_upright(matrices, &matrices->views[i]))
            matrices->alignment = ALIGNMENT_NONE;
        else if (!is_stacked(matrices, &matrices->views[i]))
            matrices->alignment = ALIGNMENT_UPRIGHT;
    }
    if (matrices->alignment == ALIGNMENT_STACK && matrices->beam == BEAM_CONE)
        matrices->beam = BEAM_FAN; /* which is what its one row is */
    /* In a stack each row sees one slice, so make that exact, lest rounding bring in the next. */
    for (int i = 0; i < matrices->count && matrices->alignment == ALIGNMENT_STACK; i++) {
        struct view_matrix *matrix = &matrices->views[i];
        matrix->row = (struct plane){{0, 0, 1}, matrices->row_shift};
        matrix->corner.origin.z = -matrices->row_shift;
        matrix->corner.direction.z = matrix->per_column.origin.z = matrix->per_column.direction.z =
            0;
        matrix->per_row = (struct ray){{0, 0, 1}, {0, 0, 0}};
    }
}

/* A whole volume that might reach a source is ignored. */
static void find_whole(struct view_matrices *matrices, const struct geometry *geometry)
{
    const struct grid *grid = &matrices->grid;
    const int sizes[] = {grid->nx, grid->ny, grid->nz};
    const double widest = fmax(geometry->whole_width,
                               MAX(grid->nx, grid->ny) * grid->voxel +
                                   2 * fmax(fabs(geometry->middle[0]), fabs(geometry->middle[1])));
    const double half = geometry->whole_width / grid->voxel / 2;
    const vec3 axis = to_voxels(geometry, grid, (struct ray){0}).origin;
    bool is_part = half > 0;
    for (int i = 0; i < geometry->view_count && geometry->beam != BEAM_PARALLEL; i++)
        is_part &= hypot(geometry->views[i].source.x, geometry->views[i].source.y) > 0.75 * widest;
    for (int i = 0; i < 3; i++) {
        const double middle = vec3_at(axis, i) + 0.5;
        matrices->whole[i] = (struct span){0, sizes[i]};
        if (is_part && i < 2)
            matrices->whole[i] =
                span_hull(matrices->whole[i],
                          (struct span){(int)lround(middle - half), (int)lround(middle + half)});
    }
}

sartre_status matrices_create(struct view_matrices *matrices, const struct geometry *geometry,
                              const struct grid *grid, struct error *error)
{
    *matrices = (struct view_matrices){.beam = geometry->beam,
                                       .columns = geometry->columns,
                                       .rows = geometry->rows,
                                       .count = geometry->view_count,
                                       .fades = {geometry->fades[0], geometry->fades[1]},
                                       .grid = *grid,
                                       .held = {0, grid->nz},
                                       .lowered = geometry->lowered / grid->spacing};
    find_whole(matrices, geometry);
    TRY(ALLOCATE(matrices->views, matrices->count, error));
    for (int i = 0; i < matrices->count; i++) {
        matrices->views[i] = matrix_of(geometry, grid, i);
        for (int corner = 0; corner < 8; corner++) {
            const vec3 point = support_corner(grid, (struct span){0, grid->nz}, corner);
            if (!(plane_at(matrices->views[i].depth, point) > 0.01))
                return REFUSE(error,
                              "the grid, %.4g mm wide, reaches the source in view %d; check --sod "
                              "and --pixel (both mm), or reduce --size, --voxel or --extend",
                              MAX(grid->nx, grid->ny) * grid->voxel, i);
        }
    }
    find_alignment(matrices);
    if (geometry->beam == BEAM_FAN && matrices->alignment != ALIGNMENT_STACK)
        return REFUSE(error, "a fan beam has a slice for each detector row, but these rows lie "
                             "between the slices; use --beam cone");
    return SARTRE_OK;
}

void matrices_free(struct view_matrices *matrices)
{
    free(matrices->views);
    *matrices = (struct view_matrices){0};
}

double matrix_column(const struct view_matrix *matrix, vec3 point)
{
    return plane_at(matrix->column, point) / plane_at(matrix->depth, point);
}

double matrix_row(const struct view_matrices *matrices, int view, vec3 point)
{
    const struct view_matrix *matrix = &matrices->views[view];
    const double row = plane_at(matrix->row, point);
    return matrices->beam == BEAM_CONE ? row / plane_at(matrix->depth, point) : row;
}

/* How far the detector position plane / depth can change across the box, at depth 1. */
static double spread(struct plane plane, double position, struct plane depth, vec3 box)
{
    const vec3 slope = vec3_step(plane.slope, -position, depth.slope);
    return fabs(slope.x) * box.x + fabs(slope.y) * box.y + fabs(slope.z) * box.z;
}

/* The most that a box spans along one axis of the detector, from the positions of the grid's
 * corners. A box that touches the detector reaches past it by no more than its own span. */
static double span_of(struct plane plane, const double positions[8], int pixels, struct plane depth,
                      double nearest, vec3 box)
{
    double anywhere = 0, on_detector = 0;
    for (int corner = 0; corner < 8; corner++) {
        const double position = positions[corner];
        anywhere = fmax(anywhere, spread(plane, position, depth, box));
        on_detector =
            fmax(on_detector, spread(plane, fmin(fmax(position, -1), pixels), depth, box));
    }
    const double room = nearest - spread(depth, 0, depth, box);
    return fmin(anywhere / nearest, room > 0 ? on_detector / room : INFINITY);
}

struct stretch matrices_stretch(const struct view_matrices *matrices, vec3 box)
{
    const bool cone = matrices->beam == BEAM_CONE;
    const struct span slices = {0, matrices->grid.nz + (int)box.z};
    const struct plane flat = {{0, 0, 0}, 1};
    struct stretch most = {0, 0};
    for (int view = 0; view < matrices->count; view++) {
        const struct view_matrix *matrix = &matrices->views[view];
        double nearest = INFINITY, columns[8], rows[8];
        for (int corner = 0; corner < 8; corner++) {
            const vec3 point = support_corner(&matrices->grid, slices, corner);
            nearest = fmin(nearest, plane_at(matrix->depth, point));
            columns[corner] = matrix_column(matrix, point);
            rows[corner] = matrix_row(matrices, view, point);
        }
        most = (struct stretch){
            fmax(most.columns,
                 span_of(matrix->column, columns, matrices->columns, matrix->depth, nearest, box)),
            fmax(most.rows, span_of(matrix->row, rows, matrices->rows, cone ? matrix->depth : flat,
                                    cone ? nearest : 1, box))};
    }
    return most;
}

/* A voxel reaches to the far side of each cell that it overlaps, which is up to 1.11 voxels beyond
 * its own side. From there the pixels' tents and the view's filter reach further. In a sideways
 * view, the resampling's second pass also moves along the rows. */
struct span matrices_shadow(const struct view_matrices *matrices, int view, struct span slices)
{
    if (matrices->alignment == ALIGNMENT_STACK)
        return (struct span){MIN(MAX(slices.first + matrices->row_shift, 0), matrices->rows),
                             MIN(MAX(slices.end + matrices->row_shift, 0), matrices->rows)};
    const struct facing facing = facing_of(matrices, view);
    const double reach = 1.01 + facing_radius(facing.spans[1]) + facing.sideways;
    double low = INFINITY, high = -INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        const vec3 outwards = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        const vec3 point =
            vec3_step(support_corner(&matrices->grid, slices, corner), 0.61, outwards);
        if (plane_at(matrices->views[view].depth, point) <= 0)
            return (struct span){0, matrices->rows};
        low = fmin(low, matrix_row(matrices, view, point) - reach);
        high = fmax(high, matrix_row(matrices, view, point) + reach);
    }
    const double first = fmin(fmax(floor(low) + 1, 0), matrices->rows);
    return (struct span){(int)first, (int)fmin(fmax(ceil(high), first), matrices->rows)};
}
