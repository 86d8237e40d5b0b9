#include "data/geometry/facing.h"

#include <stdlib.h>

/* The planes are those that the source is farthest outside of. Slices must win by a factor, since
 * the kernels are slow on them. The bias between x and y moves their tie away from 45 degrees,
 * where real views lie and rounding would decide. */
static int axis_facing(const struct view_matrices *matrices, vec3 source)
{
    const struct grid *grid = &matrices->grid;
    const int sizes[3] = {grid->nx, grid->ny, grid->nz};
    double clear[3];
    for (int i = 0; i < 3; i++)
        clear[i] = matrices->beam == BEAM_PARALLEL
                       ? fabs(vec3_at(source, i))
                       : fabs(vec3_at(source, i) - (sizes[i] - 1) / 2.0) - sizes[i] / 2.0;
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
    facing.spans[!facing.sideways] = rises[!facing.sideways];
    facing.spans[facing.sideways] = area / fmax(rises[!facing.sideways], 1e-9);
    return facing;
}

static double knob(const char *name, double value)
{
    return getenv(name) ? atof(getenv(name)) : value;
}

static double width_of(double span)
{
    return span < knob("KT", 1.123) ? 1 : fmin(span * knob("KW", 1), 5);
}

int facing_radius(double span)
{
    return (int)ceil(3 * width_of(span) - 1e-3) - 1;
}

void facing_taps(double span, bool level, enum filtering_for use, float taps[MAX_RADIUS + 1])
{
    const double width = width_of(span), c = fmin(span, 1);
    const double b1 = use == FOR_FBP ? knob("F1", 0.22) * c * c + knob("F0", 0)
        : use == FOR_PROJECTING ? (level ? knob("AP", 0.2) : knob("AQ", 0.125)) * (2 + c * c) / 3
                                : (level ? knob("BP", 0.4) : knob("BQ", 0.125)) * c * c;
    const double b2 = use == FOR_FBP ? 0 : use == FOR_PROJECTING ? (level ? knob("AP2", 0.04) : knob("AQ2", 0.028))
                                : (level ? knob("BP2", 0.0) : knob("BQ2", 0.028)) * c * c * c * c;
    const double sharp[5] = {b2, -b1 - 4 * b2, 1 + 2 * b1 + 6 * b2, -b1 - 4 * b2, b2};
    double values[MAX_RADIUS + 1] = {0}, sum = 0;
    for (int i = 0; i <= facing_radius(span); i++) {
        for (int k = 0; k < 5; k++)
            values[i] += sharp[k] * fmax(0, 1 - fabs(i / width - (k - 2)));
        sum += i ? 2 * values[i] : values[i];
    }
    for (int i = 0; i <= MAX_RADIUS; i++)
        taps[i] = (float)(values[i] / sum);
}
