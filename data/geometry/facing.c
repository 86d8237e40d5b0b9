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

/* Where voxels are much larger than pixels, the filter stretches with them, and so smooths the
 * steps between cells. The odd threshold keeps rounding from deciding at a common ratio. */
static const double WIDE_SPAN = 1.777;

static double width_of(double span)
{
    return span < WIDE_SPAN ? 1 : fmin(span, (MAX_RADIUS + 1) / 3.0);
}

int facing_radius(double span)
{
    return (int)ceil(3 * width_of(span) - 1e-3) - 1;
}

/* Resampling blurs, and these undo that. Each pair multiplies the second and the fourth difference,
 * for voxels and pixels of one size.
 *
 * Along the grain, projecting and correcting together must not amplify any detail, or SIRT would
 * diverge. Round the object the same holds for SART's long steps. The other pairs were fitted to
 * errors from analytic phantoms, so that SART converges as fast, and FBP's edges are as steep, as
 * with linear interpolation of the pixels. */
static const double sharpening[FILTER_USES][3][2] = {
    [FOR_CORRECTING] = {{0.42, -0.018}, {0.16, 0}, {0.06, 0}},
    [FOR_PROJECTING] = {{0.175, 0.04}, {0.17, 0.055}, {0.125, 0}},
    [FOR_LONG_STEPS] = {{0.21, 0}, {0.16, 0}, {0.06, 0}},
    [FOR_LONGEST_STEPS] = {{0}},
    [FOR_FBP] = {{0.24, 0.015}, {0.13, 0.06}, {0.09, 0}},
    [FOR_FBP_STAGGERED] = {{0.11, 0.09}, {0.13, 0.055}, {0.09, 0}}};

struct differences {
    double second, fourth;
};

/* Smaller voxels blur less, and larger ones more. Along the grain, SART would diverge if long steps
 * or slanted views undid that. The projector also has the pixel's tent to undo. `size` is the
 * voxel's, in steps of the filter. */
static struct differences differences_of(double size, enum grain grain, enum filtering_for use,
                                         bool slanted)
{
    const bool fbp = use == FOR_FBP || use == FOR_FBP_STAGGERED;
    const bool safe = fbp || (use != FOR_LONG_STEPS && !slanted);
    const bool grows = grain == GRAIN_ROUND || (grain == GRAIN_ALONG && safe);
    /* With 1.55 in place of 1.3, long steps diverge on a tilted parallel beam. */
    const double largest = !grows ? 1 : use == FOR_LONG_STEPS ? 1.3 : WIDE_SPAN;
    const double area = pow(fmin(size, largest), 2);
    const double shares[FILTER_USES][2] = {[FOR_CORRECTING] = {area, area * area},
                                           [FOR_PROJECTING] = {(2 + area) / 3, 1},
                                           [FOR_LONG_STEPS] = {area, area * area},
                                           [FOR_FBP] = {area, area * fmin(area, 1)},
                                           [FOR_FBP_STAGGERED] = {area, area * fmin(area, 1)}};
    return (struct differences){shares[use][0] * sharpening[use][grain][0],
                                shares[use][1] * sharpening[use][grain][1]};
}

static void put_taps(float taps[MAX_RADIUS + 1], double span, struct differences by)
{
    const double sharp[3] = {1 + 2 * by.second + 6 * by.fourth, -by.second - 4 * by.fourth,
                             by.fourth};
    const double width = width_of(span);
    const int radius = facing_radius(span);
    double values[MAX_RADIUS + 1] = {0}, sum = 0;
    for (int i = 0; i <= radius; i++) {
        for (int k = -2; k <= 2; k++)
            values[i] += sharp[MAX(k, -k)] * fmax(0, 1 - fabs(i / width - k));
        sum += i ? 2 * values[i] : values[i];
    }
    for (int i = 0; i <= MAX_RADIUS; i++)
        taps[i] = (float)(values[i] / sum);
}

/* The second differences follow the voxels, and not the pixels. That of q runs along (slant, 1).
 * What p has beyond GRAIN_ALONG runs round the object, along (1, -slant). It fades out towards 45
 * degrees, where SART would diverge with it. The mixed parts of the two make the corner. A
 * stretched filter has none, since its corners would lie further out. */
float facing_taps(const struct facing *facing, enum filtering_for use,
                  float taps[2][MAX_RADIUS + 1])
{
    const int p = facing->sideways, q = !p;
    const double widths[2] = {width_of(facing->spans[p]), width_of(facing->spans[q])};
    const double slant = facing->slant * widths[1] / widths[0], square = slant * slant;
    const double sizes[2] = {facing->spans[p] / widths[0] / sqrt(1 + square),
                             facing->spans[q] / widths[1]};
    struct differences along_p = differences_of(sizes[0], facing->grains[p], use, slant != 0),
                       along_q = differences_of(sizes[1], facing->grains[q], use, slant != 0);
    const double plain = differences_of(sizes[0], GRAIN_ALONG, use, slant != 0).second;
    const double beyond = (along_p.second - plain) * fmax(1 - square, 0) / (1 + square);
    const double corner = slant * (beyond - along_q.second) / 2;
    along_p.second = plain + beyond + square * along_q.second;
    along_q.second += square * beyond;
    /* The fourth differences cannot follow the slant, and would make the projected edges ring. */
    const double kept = use == FOR_PROJECTING ? 1 - fmin(square, 1) / 2 : 1;
    along_p.fourth *= kept;
    along_q.fourth *= kept;
    put_taps(taps[0], facing->spans[p], along_p);
    put_taps(taps[1], facing->spans[q], along_q);
    return widths[0] * widths[1] > 1 ? 0 : (float)corner;
}

/* What a filter leaves of a wave of this frequency, in radians a pixel. */
static double response(const float taps[MAX_RADIUS + 1], double span, double frequency)
{
    double sum = taps[0];
    for (int i = 1; i <= facing_radius(span); i++)
        sum += 2 * taps[i] * cos(i * frequency);
    return sum;
}

/* Cells of alternate signs go to the pixels and back. Each way they pass a cell's box, a pixel's
 * tent and a filter, and they return as two aliases. The voxels get all of that only in a view
 * whose cells happen to line up with them, but one such view is enough to diverge. A slanted view
 * also amplifies diagonal detail, by up to 1.9 in trials. */
static double overshoot(const struct facing *facing, enum filtering_for use)
{
    float there[2][MAX_RADIUS + 1], back[2][MAX_RADIUS + 1];
    facing_taps(facing, FOR_PROJECTING, there);
    facing_taps(facing, use, back);
    double product = 1;
    for (int i = 0; i < 2; i++) {
        const double span = facing->spans[i ^ facing->sideways], frequency = M_PI / fmax(span, 1);
        const double box = 2 / M_PI, tent = pow(sin(frequency / 2) / (frequency / 2), 2);
        product *= fmax(1, 2 * pow(box * tent, 2) * response(there[i], span, frequency) *
                               response(back[i], span, frequency));
    }
    return facing->slant != 0 ? fmax(product, 1.9) : product;
}

struct overshoots facing_overshoots(const struct view_matrices *matrices)
{
    struct overshoots most = {1, 1};
    for (int view = 0; view < matrices->count; view++) {
        const struct facing facing = facing_of(matrices, view);
        most.usual = fmax(most.usual, overshoot(&facing, FOR_CORRECTING));
        most.long_steps = fmax(most.long_steps, overshoot(&facing, FOR_LONG_STEPS));
    }
    return most;
}

/* A step that corrects a detail by over twice its size makes it grow. For the finest detail, the
 * overshoots tell that; an opposite view in the subset adds about a third. Coarser detail sets
 * fixed limits, found by trial. With one view, the usual filter gains nothing from 0.8 on. */
enum filtering_for facing_correction(struct overshoots overshoots, int views, double relax)
{
    const double step = views > 1 ? 1.3 * relax / views : relax;
    const bool few = views <= FEW_VIEWS;
    if (step * overshoots.usual < 2 && relax < (views == 1 ? 0.8001 : few ? 1.2001 : 1.5001))
        return FOR_CORRECTING;
    return step * overshoots.long_steps < 2 && (!few || relax < 1.3001) ? FOR_LONG_STEPS
                                                                        : FOR_LONGEST_STEPS;
}
