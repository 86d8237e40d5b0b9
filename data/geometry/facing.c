#include "data/geometry/facing.h"

/* The planes are those that the source is farthest outside of. Slices must win by a factor, since
 * the kernels are slow on them. The bias between x and y moves their tie away from 45 degrees,
 * where real views lie and rounding would decide. */
static int axis_facing(const struct view_matrices *matrices, vec3 source)
{
    const struct span *whole = matrices->whole;
    double clear[3];
    for (int i = 0; i < 3; i++)
        clear[i] = matrices->beam == BEAM_PARALLEL
                       ? fabs(vec3_at(source, i))
                       : fabs(vec3_at(source, i) - (whole[i].first + whole[i].end - 1) / 2.0) -
                             span_count(whole[i]) / 2.0;
    if (clear[2] > 4.0001 * fmax(clear[0], clear[1]))
        return 2;
    return clear[0] > 1.0001 * clear[1] ? 0 : 1;
}

struct facing facing_of(const struct view_matrices *matrices, int view)
{
    const struct view_matrix *matrix = &matrices->views[view];
    const vec3 along = matrix->corner.direction;
    struct facing facing = {.source = along};
    if (matrices->beam != BEAM_PARALLEL)
        facing.source =
            vec3_step(matrix->corner.origin, -1 / vec3_dot(matrix->depth.slope, along), along);
    facing.axis = axis_facing(matrices, facing.source);
    facing.sides[0] = facing.axis == 0;
    facing.sides[1] = facing.axis == 2 ? 1 : 2;

    /* How the column and the row change with the position, in the detector's middle. */
    const vec3 slopes[2] = {
        vec3_step(matrix->column.slope, -(matrices->columns - 1) / 2.0, matrix->depth.slope),
        vec3_step(matrix->row.slope, -(matrices->rows - 1) / 2.0, matrix->depth.slope)};
    const double rises[2] = {fabs(vec3_at(slopes[0], facing.sides[1])),
                             fabs(vec3_at(slopes[1], facing.sides[1]))};
    const double area = fabs(vec3_at(vec3_cross(slopes[0], slopes[1]), facing.axis));
    facing.sideways = rises[0] > 1.0001 * rises[1];
    /* A chunk takes the spans of the whole grid, even if the detector leans towards the source. */
    const double depth = 1 - matrices->lowered * matrix->depth.slope.z;
    facing.spans[!facing.sideways] = rises[!facing.sideways] / depth;
    facing.spans[facing.sideways] = area / fmax(rises[!facing.sideways], 1e-9) / depth;
    const bool level = matrices->beam == BEAM_PARALLEL && fabs(along.z) < 1e-9 * vec3_length(along);
    if (rises[facing.sideways] > 0.1001 * rises[!facing.sideways])
        facing.slant = vec3_at(slopes[facing.sideways], facing.sides[1]) /
                       vec3_at(slopes[!facing.sideways], facing.sides[1]);
    facing.grains[!facing.sideways] = level ? GRAIN_EXACT : GRAIN_ALONG;
    facing.grains[facing.sideways] = facing.axis == 2 ? GRAIN_ALONG : GRAIN_ROUND;
    /* The multiples of these numbers spread evenly, modulo 1. */
    facing.offsets[0] = remainder(view * 0.7548776662, 1);
    facing.offsets[1] = level ? 0 : remainder(view * 0.6180339887, 1);
    return facing;
}

/* The lines v all point at one vanishing point. How fast they cross the lines q falls to 0 on the
 * line q through that point, and is negative beyond it. */
bool facing_folds(const struct view_matrices *matrices, int view)
{
    const struct facing facing = facing_of(matrices, view);
    const struct view_matrix *matrix = &matrices->views[view];
    const struct plane q = facing.sideways ? matrix->column : matrix->row;
    const double last = (facing.sideways ? matrices->columns : matrices->rows) - 1;
    const double rise = vec3_at(q.slope, facing.sides[1]),
                 lean = vec3_at(matrix->depth.slope, facing.sides[1]);
    for (int corner = 0; corner < 8; corner++) {
        const struct grid *grid = &matrices->grid;
        const vec3 point = {corner & 1 ? grid->nx - 0.5 : -0.5, corner & 2 ? grid->ny - 0.5 : -0.5,
                            corner & 4 ? grid->nz - 0.5 : -0.5};
        const double line = plane_at(q, point) / plane_at(matrix->depth, point);
        if ((rise - fmin(fmax(line, 0), last) * lean) * (rise - last / 2 * lean) <= 0)
            return true;
    }
    return false;
}

int facing_staggers(const struct facing *facing)
{
    const double span = fmax(facing->spans[0], facing->spans[1]);
    return span > 1.4501 ? 5 : span > 1.3001 ? 3 : span > 1.0501 ? 2 : 1;
}

/* Five sets lie a knight's move apart, which also cancels the aliases along both diagonals. */
void facing_stagger(struct facing *facing)
{
    const int sets = facing_staggers(facing);
    const double steps[2] = {1, sets == 5 ? 2 : 1};
    for (int side = 0; side < 2; side++)
        if (facing->grains[side ^ facing->sideways] != GRAIN_EXACT)
            facing->offsets[side] = remainder(facing->offsets[side] + steps[side] / sets, 1);
}
