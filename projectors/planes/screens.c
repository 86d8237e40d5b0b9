#include "projectors/planes/screens.h"

#include "projectors/records.h"

#include <stdlib.h>

_Static_assert(sizeof(struct screen) % 16 == 0 && sizeof(struct pose) % 16 == 0,
               "kernels load their arrays as float4");

/* One view, as one slab sees it. */
struct viewing {
    const struct view_matrices *matrices;
    const struct view_matrix *matrix;
    struct facing facing;
    struct span voxels[3];
    const struct pose *pose;
    int step;
};

static void put_plane(float to[4], struct plane plane)
{
    for (int i = 0; i < 3; i++)
        to[i] = (float)vec3_at(plane.slope, i);
    to[3] = (float)plane.offset;
}

static int64_t region_end(const struct region *region)
{
    return region->start + (int64_t)region_size(region, 0) * region_size(region, 1);
}

static void region_set(struct region *region, int side, int first, int end)
{
    region->first[side] = first;
    region->end[side] = first + round_up(MAX(end - first, 0), 8);
}

/* A ramp from 0 at the position `outer` to 1 at `inner`. */
static struct plane ramp_of(struct plane position, struct plane depth, double outer, double inner)
{
    const double slope = 1 / (inner - outer);
    return (struct plane){vec3_scale(slope, vec3_step(position.slope, -outer, depth.slope)),
                          slope * (position.offset - outer * depth.offset)};
}

/* A ramp ends outside the blurred edge of the residuals. Otherwise a voxel to which many views give
 * only that blur would have no weight to divide it by. The rows' ramp is squared, which
 * brings it close to that edge's shape, so that an object that goes on has even end slices. */
static void describe_edges(struct pose *pose, const struct viewing *viewing)
{
    const struct view_matrices *matrices = viewing->matrices;
    const struct view_matrix *matrix = viewing->matrix;
    for (int i = 0; i < 4; i++) {
        const int axis = i / 2, last = i % 2;
        const double blur = fmax(viewing->facing.spans[axis], 1), inwards = last ? -1 : 1;
        const double edge = (last ? (axis ? matrices->rows : matrices->columns) : 0) - 0.5;
        const double inside = axis ? 0.6 * blur : fmax(matrices->fades[last] + 0.5, blur);
        put_plane(pose->edges[i], ramp_of(axis ? matrix->row : matrix->column, matrix->depth,
                                          edge - inwards * 2 * blur, edge + inwards * inside));
    }
}

static void describe_pose(struct pose *pose, const struct viewing *viewing, struct span band)
{
    const struct view_matrices *matrices = viewing->matrices;
    const struct view_matrix *matrix = viewing->matrix;
    const struct facing *facing = &viewing->facing;
    describe_edges(pose, viewing);
    const struct span pixels[2] = {{0, matrices->columns}, band};
    const struct ray steps[2] = {matrix->per_column, matrix->per_row};
    pose->step = viewing->step;
    pose->first_row = band.first;
    pose->end_row = band.end;
    pose->axis = facing->axis;
    pose->sideways = facing->sideways;
    pose->tube = (float)fabs(
        vec3_dot(vec3_cross(steps[0].origin, steps[1].origin), matrix->corner.direction));
    put_plane(pose->depth, matrix->depth);
    put_plane(pose->directions[0], (struct plane){matrix->corner.direction, 0});
    for (int i = 0; i < 2; i++) {
        const int side = i ^ facing->sideways, radius = facing_radius(facing->spans[i]);
        put_plane(pose->directions[1 + side], (struct plane){steps[i].direction, 0});
        pose->radii[side] = radius;
        if (span_count(band) > 0)
            region_set(&pose->image, side, pixels[i].first - radius, pixels[i].end + radius);
    }
}

/* The kernels use these planes only for SART's weights, which go as the inverse square of the
 * depth.
 */
static void weigh_pose(struct pose *pose, float weight)
{
    const float factor = 1 / sqrtf(weight);
    for (int i = 0; i < 4; i++) {
        pose->depth[i] *= factor;
        for (int edge = 0; edge < 4; edge++)
            pose->edges[edge][i] *= factor;
    }
}

static void describe_filters(struct filters *filters, const struct facing *facing)
{
    _Static_assert(FOR_CORRECTING == (int)RULE_CORRECT && FOR_PROJECTING == (int)RULE_SUM &&
                       FOR_FBP == (int)RULE_FILTERED &&
                       COUNT(filters->taps[0][0]) == MAX_RADIUS + 1,
                   "kernels find the taps by the rule");
    const int staggers = facing_staggers(facing);
    for (enum filtering_for use = 0; use < COUNT(filters->taps); use++)
        filters->corners[use] = facing_taps(
            facing, use == FOR_FBP && staggers > 1 ? FOR_FBP_STAGGERED : use, filters->taps[use]);
    filters->corners[FOR_FBP] /= (float)staggers;
    for (int i = 0; i <= MAX_RADIUS; i++)
        filters->taps[FOR_FBP][0][i] /= (float)staggers;
}

double screen_cell(const struct screen *screen, int side, double plane, double position)
{
    const double t = plane - screen->middle;
    return (position - screen->offsets[side] - t * screen->drifts[side]) / (1 + t * screen->rate);
}

/* A linear function on the screen, as its factors of u and v and its value at (0, 0). */
static vec3 on_screen(struct plane plane, const struct facing *facing, double middle)
{
    const double u = vec3_at(plane.slope, facing->sides[0]),
                 v = vec3_at(plane.slope, facing->sides[1]);
    return (vec3){u, v,
                  plane.offset + middle * vec3_at(plane.slope, facing->axis) +
                      u * facing->offsets[0] + v * facing->offsets[1]};
}

/* The cell (u, v) lies at (p / d, q / d). Pass 0's map follows from solving the second for v. Its
 * factor makes the denominator positive where the detector's middle is, as the depth is. */
static void put_maps(struct screen *screen, vec3 p, vec3 q, vec3 d, double middle_q)
{
    const vec3 pq = vec3_cross(p, q), pd = vec3_cross(p, d), dq = vec3_cross(d, q);
    const double factor = 1 / (q.y - middle_q * d.y);
    const double maps[2][2][4] = {{{-pq.x * factor, pq.z * factor, -dq.x * factor, dq.z * factor},
                                   {pd.x * factor, -pd.z * factor, 0, 0}},
                                  {{q.z, q.y, d.z, d.y}, {q.x, 0, d.x, 0}}};
    for (int i = 0; i < 16; i++)
        screen->maps[i / 8][i / 4 % 2][i % 4] = (float)maps[i / 8][i / 4 % 2][i % 4];
}

struct bounds {
    double low[2], high[2];
};

static const struct bounds NOWHERE = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

/* Adds the point (x / z, y / z). One that is past the horizon leaves no bounds. */
static void bounds_add(struct bounds *bounds, vec3 point)
{
    for (int i = 0; i < 2; i++) {
        const double value = vec3_at(point, i) / point.z;
        bounds->low[i] = point.z > 0 ? fmin(bounds->low[i], value) : -INFINITY;
        bounds->high[i] = point.z > 0 ? fmax(bounds->high[i], value) : INFINITY;
    }
}

/* The cells that the slab's voxels shadow and that the image's pixels see. The margins allow for
 * the pixels' tents, and for lines of pixels that cross the cells at a slant. */
static void place_cells(struct screen *screen, const struct viewing *viewing, vec3 p, vec3 q,
                        vec3 d)
{
    const struct region *image = &viewing->pose->image;
    const double sign = copysign(1, vec3_dot(vec3_cross(p, q), d));
    struct bounds shadow = NOWHERE, seen = NOWHERE;
    for (int corner = 0; corner < 4; corner++) {
        const double plane = corner & 1 ? screen->end_plane - 1 : screen->first_plane;
        double cell[2], pixel[2];
        for (int i = 0; i < 2; i++) {
            const struct span voxels = viewing->voxels[viewing->facing.sides[i]];
            cell[i] = screen_cell(screen, i, plane, (corner & 2 ? voxels.end : voxels.first) - 0.5);
            pixel[i] = corner >> i & 1 ? image->end[i] : image->first[i] - 1;
        }
        bounds_add(&shadow, (vec3){cell[0], cell[1], 1});
        bounds_add(&seen, vec3_scale(sign, vec3_cross(vec3_step(p, -pixel[0], d),
                                                      vec3_step(q, -pixel[1], d))));
    }
    for (int i = 0; i < 2; i++) {
        const double low = fmin(fmax(shadow.low[i], seen.low[i] - 3 * i), shadow.high[i] + 1);
        const double high = fmax(fmin(shadow.high[i], seen.high[i] + 3 * i), shadow.low[i] - 1);
        const int first = (int)round(low), end = (int)round(high) + 1;
        if (low < high)
            region_set(&screen->cells, i, first - !i, MAX(end + !i, first + 16 * i));
    }
}

/* The lines of the image that the cells reach. Rounding must not take them past the image's end,
 * since resample.cl reads them unchecked. */
static void place_halfway(struct screen *screen, const struct region *image, vec3 q, vec3 d)
{
    const struct region *cells = &screen->cells;
    struct bounds reach = NOWHERE;
    for (int corner = 0; corner < 4; corner++) {
        const vec3 cell = {corner & 1 ? cells->end[0] : cells->first[0],
                           (corner & 2 ? cells->end[1] : cells->first[1]) - 0.5, 1};
        bounds_add(&reach, (vec3){0, vec3_dot(q, cell), vec3_dot(d, cell)});
    }
    region_set(&screen->halfway, 0, cells->first[0], cells->end[0]);
    region_set(&screen->halfway, 1,
               (int)fmin(fmax(floor(reach.low[1]), image->first[1]), image->end[1]),
               (int)fmax(fmin(ceil(reach.high[1]) + 1, image->end[1]), image->first[1]));
    const int excess = MAX(screen->halfway.end[1] - image->end[1], 0);
    screen->halfway.first[1] -= excess;
    screen->halfway.end[1] -= excess;
}

/* A cell sums the rays that cross it, so it grows as the inverse square of the depth. */
static void raise_gains(struct screens *screens, const struct viewing *viewing, vec3 d,
                        const struct region *cells)
{
    double depth = INFINITY;
    for (int corner = 0; corner < 4; corner++)
        depth = fmin(depth, vec3_dot(d, (vec3){corner & 1 ? cells->end[0] : cells->first[0],
                                               corner & 2 ? cells->end[1] : cells->first[1], 1}));
    const double gain = pow(fmax(depth, 0.01), -2);
    screens->gains[0] = fmax(screens->gains[0], gain);
    screens->gains[1] =
        fmax(screens->gains[1],
             gain * vec3_length(viewing->matrix->corner.direction) / viewing->pose->tube);
}

/* The screen lies where the planes' scales are evenly above and below 1. While there is no list,
 * this only counts. */
static void add_screen(struct screens *screens, const struct viewing *viewing, struct span planes)
{
    const struct facing *facing = &viewing->facing;
    const struct view_matrix *matrix = viewing->matrix;
    const bool cone = viewing->matrices->beam == BEAM_CONE;
    const double source = vec3_at(facing->source, facing->axis);
    const double first = planes.first - source, last = planes.end - 1 - source;
    const double middle = (float)(cone ? source + copysign(sqrt(first * last), first)
                                       : (planes.first + planes.end - 1) / 2.0);
    planes = span_intersect(planes, viewing->voxels[facing->axis]);
    if (span_count(planes) == 0)
        return;
    const double rate = cone ? 1 / (middle - source) : 0;
    struct screen screen = {.middle = (float)middle,
                            .rate = (float)rate,
                            .axis = facing->axis,
                            .first_plane = planes.first,
                            .end_plane = planes.end,
                            .pose = viewing->step};
    for (int i = 0; i < 2; i++) {
        const double side = vec3_at(facing->source, facing->sides[i]);
        screen.offsets[i] = (float)facing->offsets[i];
        screen.drifts[i] = (float)(cone ? (facing->offsets[i] - side) * rate : side / source);
    }
    const vec3 p = on_screen(facing->sideways ? matrix->row : matrix->column, facing, middle),
               q = on_screen(facing->sideways ? matrix->column : matrix->row, facing, middle),
               d = on_screen(matrix->depth, facing, middle);
    const int lines = facing->sideways ? viewing->matrices->columns : viewing->matrices->rows;
    put_maps(&screen, p, q, d, (lines - 1) / 2.0);
    place_cells(&screen, viewing, p, q, d);
    if (region_end(&screen.cells) == 0)
        return;
    place_halfway(&screen, &viewing->pose->image, q, d);
    raise_gains(screens, viewing, d, &screen.cells);
    if (screens->list) {
        struct screen *to = &screens->list[screens->count];
        screen.cells.start = to->cells.start;
        screen.halfway.start = to->halfway.start;
        to[0] = screen;
        to[1].cells.start = region_end(&screen.cells);
        to[1].halfway.start = region_end(&screen.halfway);
    }
    screens->count++;
}

/* Groups of planes are halved until their scales are close enough, so that most views have the same
 * groups and read the volume in step. Cuts fall between the kernels' tiles of 16 where they can. */
static void add_screens(struct screens *screens, const struct viewing *viewing)
{
    const int axis = viewing->facing.axis;
    const struct span whole = viewing->matrices->whole[axis];
    const double source = vec3_at(viewing->facing.source, axis);
    for (int done = whole.first; done < whole.end;) {
        struct span planes = whole;
        while (planes.first < done ||
               (viewing->matrices->beam == BEAM_CONE &&
                fabs(log((planes.end - 1 - source) / (planes.first - source))) >
                    2 * log((double)LARGEST_SCALE))) {
            const int size = span_count(planes);
            const int cut = planes.first + (size > 16 ? (size + 15) / 32 * 16 : size / 2);
            *(done < cut ? &planes.end : &planes.first) = cut;
        }
        add_screen(screens, viewing, planes);
        done = planes.end;
    }
}

static void add_steps(struct screens *screens, const struct plan *plan, const struct slab *slab)
{
    const struct view_matrices *matrices = plan->matrices;
    screens->count = 0;
    for (int step = 0; step < matrices->count; step++) {
        const int view = plan->schedule->views[step];
        struct pose *pose = &screens->poses[step];
        struct viewing viewing = {matrices,
                                  &matrices->views[view],
                                  facing_of(matrices, view),
                                  {{0, matrices->grid.nx}, {0, matrices->grid.ny}, slab->slices},
                                  pose,
                                  step};
        if (!screens->list) {
            describe_pose(pose, &viewing, slab->bands[step].rows);
            weigh_pose(pose, plan->schedule->weights[step]);
        }
        const int sets = plan->rounds == ROUNDS_NONE ? facing_staggers(&viewing.facing) : 1;
        for (int set = 0; set < sets && region_size(&pose->image, 0) > 0; set++) {
            add_screens(screens, &viewing);
            facing_stagger(&viewing.facing);
        }
        pose->end_screen = pose[1].first_screen = screens->count;
        pose[1].image.start = region_end(&pose->image);
    }
}

sartre_status screens_create(struct screens *screens, const struct plan *plan, int slab,
                             struct error *error)
{
    *screens = (struct screens){.gains = {1, 1e-9}};
    for (int view = 0; view < plan->matrices->count && plan->rounds != ROUNDS_BY_CLASS; view++)
        if (facing_folds(plan->matrices, view))
            return REFUSE(
                error,
                "the cone of view %d is too wide and oblique for this algorithm; check the "
                "vectors, --crop the detector to the object, or use --algorithm art --init zero",
                view);
    TRY(ALLOCATE(screens->poses, plan->matrices->count + 1, error));
    add_steps(screens, plan, &plan->slabs[slab]);
    TRY(ALLOCATE(screens->list, screens->count + 1, error));
    add_steps(screens, plan, &plan->slabs[slab]);
    return SARTRE_OK;
}

sartre_status screens_add_filters(struct screens *screens, const struct plan *plan,
                                  struct error *error)
{
    if (!screens->list || screens->filters)
        return SARTRE_OK;
    screens->overshoots = facing_overshoots(plan->matrices);
    TRY(ALLOCATE(screens->filters, plan->matrices->count, error));
    for (int step = 0; step < plan->matrices->count; step++) {
        const struct facing facing = facing_of(plan->matrices, plan->schedule->views[step]);
        describe_filters(&screens->filters[step], &facing);
    }
    return SARTRE_OK;
}

void screens_free(struct screens *screens)
{
    free(screens->poses);
    free(screens->filters);
    free(screens->list);
    *screens = (struct screens){0};
}
