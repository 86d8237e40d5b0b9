/* The discretisation of every scan but a stack, in the words of projectors/planes/records.h. It is
 * a chain of linear stages: voxels, cells, halfway values, the image and the rays. Each stage lists
 * its weights once and runs in either direction, so the transpose is exact by construction. */
#include "data/geometry/facing_filters.h"
#include "tests/reference/model.h"

enum pass { PROJECT, TRANSPOSE, SMEAR };

struct sight {
    const struct model *model;
    enum pass pass;
    struct view view;
    int axis, sides[2];
    int p, q;          /* the detector's axes: 0 for the column and 1 for the row */
    double slant;      /* of the screen's lines u, in p for each q */
    double offsets[2]; /* of the cells from the whole numbers */
    double spans[2];   /* by the detector's axis */
};

/* Values on a rectangle of whole numbers. */
struct sheet {
    struct span spans[2];
    double *values;
};

static struct sheet sheet_create(struct span first, struct span second)
{
    return (struct sheet){{first, second}, zeros((int64_t)span_count(first) * span_count(second))};
}

static double *sheet_at(const struct sheet *sheet, int i, int j)
{
    return &sheet->values[(int64_t)(i - sheet->spans[0].first) * span_count(sheet->spans[1]) + j -
                          sheet->spans[1].first];
}

/* One weight of a stage. `input` is the value that is nearer the voxels. */
static void join(const struct sight *sight, double *input, double weight, double *output)
{
    if (sight->pass == PROJECT)
        *output += weight * *input;
    else
        *input += weight * *output;
}

/* ---- How the view faces the grid ---- */

static bool is_cone(const struct sight *sight)
{
    return sight->model->geometry->beam == BEAM_CONE;
}

static bool is_level(const struct sight *sight)
{
    return !is_cone(sight) && fabs(sight->view.source.z) < 1e-9;
}

static vec3 point_at(const struct sight *sight, double plane, double u, double v)
{
    double at[3];
    at[sight->axis] = plane;
    at[sight->sides[0]] = u;
    at[sight->sides[1]] = v;
    return (vec3){at[0], at[1], at[2]};
}

static vec3 on_detector(const struct view *view, double column, double row)
{
    return vec3_step(vec3_step(view->detector, column, view->u), row, view->v);
}

static void choose_axis(struct sight *sight)
{
    double clear[3];
    for (int i = 0; i < 3; i++) {
        const double source = vec3_at(sight->view.source, i), last = sight->model->size[i] - 0.5;
        clear[i] = is_cone(sight) ? fmax(-0.5 - source, source - last) : fabs(source);
    }
    sight->axis = clear[2] > 4.0001 * fmax(clear[0], clear[1]) ? 2
                  : clear[0] > 1.0001 * clear[1]               ? 0
                                                               : 1;
    sight->sides[0] = sight->axis == 0 ? 1 : 0;
    sight->sides[1] = sight->axis == 2 ? 1 : 2;
}

/* By central differences, on the middle ray at the depth of the grid's centre. */
static void measure_spans(struct sight *sight)
{
    const struct model *model = sight->model;
    const struct view *view = &sight->view;
    vec3 middle =
        on_detector(view, (model->geometry->columns - 1) / 2.0, (model->geometry->rows - 1) / 2.0);
    middle = vec3_step(middle, magnification_at(model, view, middle) - 1,
                       heading_at(model, view, middle));
    const double nudge = 1e-4;
    double slopes[2][2]; /* [the plane's side][the detector's axis] */
    for (int side = 0; side < 2; side++) {
        const vec3 way = point_at(sight, 0, side == 0, side == 1);
        double before[2], after[2];
        find_pixel(model, view, vec3_step(middle, -nudge, way), before);
        find_pixel(model, view, vec3_step(middle, nudge, way), after);
        for (int i = 0; i < 2; i++)
            slopes[side][i] = (after[i] - before[i]) / (2 * nudge);
    }
    sight->q = fabs(slopes[1][0]) > 1.0001 * fabs(slopes[1][1]) ? 0 : 1;
    sight->p = 1 - sight->q;
    const double slant = slopes[1][sight->p] / slopes[1][sight->q];
    sight->slant = fabs(slant) > 0.1001 ? slant : 0;
    sight->spans[sight->q] = fabs(slopes[1][sight->q]);
    sight->spans[sight->p] =
        fabs(slopes[0][0] * slopes[1][1] - slopes[0][1] * slopes[1][0]) / sight->spans[sight->q];
}

static struct sight sight_of(const struct model *model, int view, enum pass pass)
{
    struct sight sight = {.model = model, .pass = pass, .view = view_in_voxels(model, view)};
    choose_axis(&sight);
    measure_spans(&sight);
    sight.offsets[0] = remainder(view * 0.7548776662, 1);
    sight.offsets[1] = is_level(&sight) ? 0 : remainder(view * 0.6180339887, 1);
    return sight;
}

/* ---- Voxels and cells ---- */

/* Where the ray through a position on one side of the plane `from` meets the plane `to`. */
static double carry(const struct sight *sight, int side, double position, double from, double to)
{
    const vec3 heading =
        heading_at(sight->model, &sight->view, point_at(sight, from, position, position));
    return position +
           (to - from) * vec3_at(heading, sight->sides[side]) / vec3_at(heading, sight->axis);
}

/* The cells that the planes shadow, along one side. */
static struct span shadow_of(const struct sight *sight, int side, struct span planes, double screen)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 4; i++) {
        const double rim = (i & 1 ? sight->model->size[sight->sides[side]] : 0) - 0.5;
        const double cell = carry(sight, side, rim, i & 2 ? planes.end - 1 : planes.first, screen) -
                            sight->offsets[side];
        low = fmin(low, cell);
        high = fmax(high, cell);
    }
    return (struct span){(int)round(low), (int)round(high) + 1};
}

/* The voxels under a cell along one side of a plane, and the part of the cell that each fills. */
struct cover {
    struct span voxels;
    double parts[3];
};

static struct cover cover_of(const struct sight *sight, int side, int cell, double screen,
                             int plane)
{
    const double low = carry(sight, side, cell + sight->offsets[side] - 0.5, screen, plane),
                 high = carry(sight, side, cell + sight->offsets[side] + 0.5, screen, plane);
    struct cover cover = {
        .voxels = span_intersect((struct span){(int)round(low), (int)round(high) + 1},
                                 (struct span){0, sight->model->size[sight->sides[side]]})};
    if (span_count(cover.voxels) > COUNT(cover.parts))
        ck_abort_msg("a cell covers %g voxels", high - low);
    FOR_SPAN (voxel, cover.voxels)
        cover.parts[voxel - cover.voxels.first] =
            (fmin(high, voxel + 0.5) - fmax(low, voxel - 0.5)) / (high - low);
    return cover;
}

static void join_plane(const struct sight *sight, double *volume, int plane, double screen,
                       const struct sheet *cells)
{
    const int *size = sight->model->size;
    const int64_t strides[3] = {1, size[0], (int64_t)size[0] * size[1]};
    struct cover *ups;
    OK(ALLOCATE(ups, span_count(cells->spans[1]), ERROR));
    FOR_SPAN (v, cells->spans[1])
        ups[v - cells->spans[1].first] = cover_of(sight, 1, v, screen, plane);
    FOR_SPAN (u, cells->spans[0]) {
        const struct cover across = cover_of(sight, 0, u, screen, plane), *up = ups;
        for (int v = cells->spans[1].first; v < cells->spans[1].end; v++, up++)
            FOR_SPAN (i, across.voxels)
                FOR_SPAN (j, up->voxels)
                    join(sight,
                         &volume[plane * strides[sight->axis] + i * strides[sight->sides[0]] +
                                 j * strides[sight->sides[1]]],
                         across.parts[i - across.voxels.first] * up->parts[j - up->voxels.first],
                         sheet_at(cells, u, v));
    }
    free(ups);
}

/* ---- Cells, halfway values and the image ---- */

/* The area of the unit tent that lies below this distance from its middle. */
static double tent_below(double distance)
{
    const double tail = fmax(0, 1 - fabs(distance));
    return distance < 0 ? tail * tail / 2 : 1 - tail * tail / 2;
}

/* Joins a value that covers the interval between two ends to a line of pixels. */
static void join_interval(const struct sight *sight, double *value, const double ends[2],
                          struct span pixels, double *first_pixel, int64_t stride)
{
    const double low = fmin(ends[0], ends[1]), high = fmax(ends[0], ends[1]);
    const int first = (int)fmin(fmax(floor(low), pixels.first), pixels.end);
    for (int pixel = first; pixel < pixels.end && pixel < high + 1; pixel++)
        join(sight, value, tent_below(high - pixel) - tent_below(low - pixel),
             first_pixel + (pixel - pixels.first) * stride);
}

static void join_cells(const struct sight *sight, double screen, const struct sheet *cells,
                       const struct sheet *halfway)
{
    const struct span lines = halfway->spans[1];
    FOR_SPAN (u, cells->spans[0])
        FOR_SPAN (v, cells->spans[1]) {
            double pixels[2][2];
            for (int i = 0; i < 2; i++)
                find_pixel(
                    sight->model, &sight->view,
                    point_at(sight, screen, u + sight->offsets[0], v + sight->offsets[1] + i - 0.5),
                    pixels[i]);
            join_interval(sight, sheet_at(cells, u, v),
                          (double[]){pixels[0][sight->q], pixels[1][sight->q]}, lines,
                          sheet_at(halfway, u, lines.first), 1);
        }
}

/* The p at which the plane of the rays through the screen's line u cuts the detector's line q. */
static double crossing(const struct sight *sight, double screen, double u, int q)
{
    const vec3 point = point_at(sight, screen, u + sight->offsets[0], 0),
               steps[2] = {sight->view.u, sight->view.v};
    const vec3 normal =
        vec3_cross(heading_at(sight->model, &sight->view, point), point_at(sight, 0, 0, 1));
    const vec3 start = vec3_step(sight->view.detector, q, steps[sight->q]);
    return vec3_dot(normal, vec3_sub(point, start)) / vec3_dot(normal, steps[sight->p]);
}

static void join_halfway(const struct sight *sight, double screen, const struct sheet *halfway,
                         const struct sheet *image)
{
    FOR_SPAN (u, halfway->spans[0])
        FOR_SPAN (q, halfway->spans[1])
            join_interval(sight, sheet_at(halfway, u, q),
                          (double[]){crossing(sight, screen, u - 0.5, q),
                                     crossing(sight, screen, u + 0.5, q)},
                          image->spans[0], sheet_at(image, image->spans[0].first, q),
                          span_count(image->spans[1]));
}

static void join_group(const struct sight *sight, double *volume, struct span planes, double screen,
                       const struct sheet *image)
{
    const struct sheet cells =
        sheet_create(shadow_of(sight, 0, planes, screen), shadow_of(sight, 1, planes, screen));
    const struct sheet halfway = sheet_create(cells.spans[0], image->spans[1]);
    if (sight->pass != PROJECT) {
        join_halfway(sight, screen, &halfway, image);
        join_cells(sight, screen, &cells, &halfway);
    }
    FOR_SPAN (plane, planes)
        join_plane(sight, volume, plane, screen, &cells);
    if (sight->pass == PROJECT) {
        join_cells(sight, screen, &cells, &halfway);
        join_halfway(sight, screen, &halfway, image);
    }
    free(cells.values);
    free(halfway.values);
}

/* NOLINTNEXTLINE(misc-no-recursion): the groups are defined by recursion. */
static void join_planes(const struct sight *sight, double *volume, struct span planes,
                        const struct sheet *image)
{
    const double source = vec3_at(sight->view.source, sight->axis);
    const double first = planes.first - source, ratio = (planes.end - 1 - source) / first;
    const int size = span_count(planes);
    if (!is_cone(sight)) {
        join_group(sight, volume, planes, planes.first + (size - 1) / 2.0, image);
    } else if (fmax(ratio, 1 / ratio) <= 1.108 * 1.108) {
        join_group(sight, volume, planes, source + first * sqrt(ratio), image);
    } else {
        const int cut = planes.first + (size > 16 ? (size + 15) / 32 * 16 : size / 2);
        join_planes(sight, volume, (struct span){planes.first, cut}, image);
        join_planes(sight, volume, (struct span){cut, planes.end}, image);
    }
}

/* ---- The image and the rays ---- */

static void weigh_image(const struct sight *sight, const struct sheet *image)
{
    const struct view *view = &sight->view;
    const double shrinking = magnification_at(sight->model, view, view->detector);
    FOR_SPAN (p, image->spans[0])
        FOR_SPAN (q, image->spans[1]) {
            const vec3 pixel = sight->p == 0 ? on_detector(view, p, q) : on_detector(view, q, p);
            const vec3 heading = heading_at(sight->model, view, pixel);
            const double factor = sight->pass == SMEAR
                                      ? shrinking * shrinking * volume_of(view->u, view->v, heading)
                                      : millimetres(sight->model, heading);
            *sheet_at(image, p, q) *= fabs(factor / vec3_at(heading, sight->axis));
        }
}

/* Filters along one axis of the sheets. The input is the longer one, by the filter's radius at each
 * end. */
static void join_filter(const struct sight *sight, int along, const float *taps,
                        const struct sheet *input, const struct sheet *output)
{
    const int radius = facing_radius(sight->spans[along == 0 ? sight->p : sight->q]);
    FOR_SPAN (p, output->spans[0])
        FOR_SPAN (q, output->spans[1])
            for (int i = -radius; i <= radius; i++)
                join(sight, along == 0 ? sheet_at(input, p + i, q) : sheet_at(input, p, q + i),
                     taps[abs(i)], sheet_at(output, p, q));
}

static void join_corners(const struct sight *sight, double corner, const struct sheet *image,
                         const struct sheet *filtered)
{
    FOR_SPAN (p, filtered->spans[0])
        FOR_SPAN (q, filtered->spans[1])
            for (int i = -1; i <= 1; i += 2)
                for (int j = -1; j <= 1; j += 2)
                    join(sight, sheet_at(image, p + i, q + j), i * j * corner,
                         sheet_at(filtered, p, q));
}

static double taps_of(const struct sight *sight, float taps[2][MAX_RADIUS + 1])
{
    struct facing facing = {
        .sideways = sight->p, .spans = {sight->spans[0], sight->spans[1]}, .slant = sight->slant};
    facing.grains[sight->p] = sight->axis == 2 ? GRAIN_ALONG : GRAIN_ROUND;
    facing.grains[sight->q] = is_level(sight) ? GRAIN_EXACT : GRAIN_ALONG;
    return facing_taps(&facing, sight->pass == SMEAR ? sight->model->correcting : FOR_PROJECTING,
                       taps);
}

static void join_rays(const struct sight *sight, const struct sheet *filtered, double *rays)
{
    const int strides[2] = {1, sight->model->geometry->columns};
    FOR_SPAN (p, filtered->spans[0])
        FOR_SPAN (q, filtered->spans[1])
            join(sight, sheet_at(filtered, p, q), 1,
                 &rays[p * strides[sight->p] + q * strides[sight->q]]);
}

static void join_all(const struct sight *sight, double *volume, double *rays)
{
    const struct geometry *geometry = sight->model->geometry;
    struct span pixels[2] = {{0, geometry->columns}, {0, geometry->rows}}, wider[2];
    for (int i = 0; i < 2; i++)
        wider[i] = (struct span){pixels[i].first - facing_radius(sight->spans[i]),
                                 pixels[i].end + facing_radius(sight->spans[i])};
    const struct sheet image = sheet_create(wider[sight->p], wider[sight->q]),
                       half_filtered = sheet_create(pixels[sight->p], wider[sight->q]),
                       filtered = sheet_create(pixels[sight->p], pixels[sight->q]);
    float taps[2][MAX_RADIUS + 1];
    const double corner = taps_of(sight, taps);
    if (sight->pass != PROJECT) {
        join_rays(sight, &filtered, rays);
        join_corners(sight, corner, &image, &filtered);
        join_filter(sight, 1, taps[1], &half_filtered, &filtered);
        join_filter(sight, 0, taps[0], &image, &half_filtered);
        weigh_image(sight, &image);
    }
    join_planes(sight, volume, (struct span){0, sight->model->size[sight->axis]}, &image);
    if (sight->pass == PROJECT) {
        weigh_image(sight, &image);
        join_filter(sight, 0, taps[0], &image, &half_filtered);
        join_filter(sight, 1, taps[1], &half_filtered, &filtered);
        join_corners(sight, corner, &image, &filtered);
        join_rays(sight, &filtered, rays);
    }
    free(image.values);
    free(half_filtered.values);
    free(filtered.values);
}

/* ---- The three passes ---- */

static void project(const struct model *model, int view, double *volume, double *rays)
{
    const struct sight sight = sight_of(model, view, PROJECT);
    join_all(&sight, volume, rays);
}

static void transpose(const struct model *model, int view, double *volume, double *rays)
{
    const struct sight sight = sight_of(model, view, TRANSPOSE);
    join_all(&sight, volume, rays);
}

/* How far a voxel at this position has come onto the detector, from 0 to 1. */
static double ramp(double position, int pixels, const int fades[2], double span)
{
    const double blur = fmax(span, 1), inside[2] = {position + 0.5, pixels - 0.5 - position};
    double part = 1;
    for (int i = 0; i < 2; i++)
        part = fmin(part, (inside[i] + 2 * blur) / (fmax(fades[i] + 0.5, blur) + 2 * blur));
    return fmax(part, 0);
}

static void smear(const struct model *model, int view, double *sums, double *weights, double *rays)
{
    const struct geometry *geometry = model->geometry;
    const struct sight sight = sight_of(model, view, SMEAR);
    join_all(&sight, sums, rays);
    for (int64_t voxel = 0; voxel < model->voxels; voxel++) {
        const vec3 centre = voxel_centre(model, voxel);
        const double magnification = magnification_at(model, &sight.view, centre);
        double pixel[2];
        find_pixel(model, &sight.view, centre, pixel);
        const double inside = (geometry->rows / 2.0 - fabs(pixel[1] - (geometry->rows - 1) / 2.0)) /
                              fmax(sight.spans[1], 1);
        weights[voxel] += magnification * magnification *
                          ramp(pixel[0], geometry->columns, geometry->fades, sight.spans[0]) *
                          pow(fmin(fmax((inside + 2) / 2.6, 0), 1), 2);
    }
}

const struct discretisation by_screens = {project, transpose, smear};
