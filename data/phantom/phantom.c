#include "data/phantom/phantom.h"

#include "data/threads.h"

#include <stdlib.h>

struct phantom phantom_shepp_logan(void)
{
    static const struct ellipsoid head[] = {
        {1.0, {0.69, 0.92, 0.81}, {0, 0, 0}, 0},
        {-0.8, {0.6624, 0.874, 0.78}, {0, -0.0184, 0}, 0},
        {-0.2, {0.11, 0.31, 0.22}, {0.22, 0, 0}, -18},
        {-0.2, {0.16, 0.41, 0.28}, {-0.22, 0, 0}, 18},
        {0.1, {0.21, 0.25, 0.41}, {0, 0.35, -0.15}, 0},
        {0.1, {0.046, 0.046, 0.05}, {0, 0.1, 0.25}, 0},
        {0.1, {0.046, 0.046, 0.05}, {0, -0.1, 0.25}, 0},
        {0.1, {0.046, 0.023, 0.05}, {-0.08, -0.605, 0}, 0},
        {0.1, {0.023, 0.023, 0.02}, {0, -0.606, 0}, 0},
        {0.1, {0.023, 0.046, 0.02}, {0.06, -0.605, 0}, 0},
    };
    return (struct phantom){head, .count = COUNT(head)};
}

/* An ellipsoid as the map from mm to the space in which it is the unit ball. */
struct ball {
    vec3 axes[3], centre;
    double value;
    double reach_y, reach_z; /* how far it extends from its centre, in mm */
    bool is_blob;
};

static struct ball ball_of(const struct ellipsoid *e, bool is_blob, const struct grid *grid)
{
    const vec3 half = {grid->nx * grid->voxel / 2, grid->ny * grid->voxel / 2,
                       grid->nz * grid->spacing / 2};
    const double c = cos(e->angle * DEGREE), s = sin(e->angle * DEGREE);
    return (struct ball){{vec3_scale(1 / e->radii.x, (vec3){c / half.x, s / half.y, 0}),
                          vec3_scale(1 / e->radii.y, (vec3){-s / half.x, c / half.y, 0}),
                          {0, 0, 1 / (e->radii.z * half.z)}},
                         {e->centre.x * half.x, e->centre.y * half.y, e->centre.z * half.z},
                         e->value,
                         hypot(s * e->radii.x, c * e->radii.y) * half.y,
                         e->radii.z * half.z,
                         is_blob};
}

static vec3 ball_map(const struct ball *ball, vec3 a)
{
    return (vec3){vec3_dot(ball->axes[0], a), vec3_dot(ball->axes[1], a),
                  vec3_dot(ball->axes[2], a)};
}

/* The part of a ray inside a ball, in multiples of its direction. A miss has no width. */
struct chord {
    double middle, half;
    double inside; /* 1 - r^2 at its middle */
};

static struct chord ball_chord(const struct ball *ball, struct ray ray)
{
    const vec3 origin = ball_map(ball, vec3_sub(ray.origin, ball->centre));
    const vec3 direction = ball_map(ball, ray.direction);
    const double slowness = 1 / vec3_dot(direction, direction);
    const double middle = -vec3_dot(origin, direction) * slowness;
    const vec3 nearest = vec3_step(origin, middle, direction);
    const double inside = 1 - vec3_dot(nearest, nearest);
    return (struct chord){middle, inside > 0 ? sqrt(inside * slowness) : 0, inside};
}

/* a + b t + c t^2 through its values at t = -1, 0 and 1. */
struct parabola {
    double a, b, c;
};

static struct parabola parabola_through(const double values[3])
{
    return (struct parabola){values[1], (values[2] - values[0]) / 2,
                             (values[2] + values[0]) / 2 - values[1]};
}

/* The columns or rows, spread from t = -1 to 1, outside which a parabola is negative. */
static struct span positive_span(struct parabola p, int count)
{
    /* Where it is nearly straight, its curvature may be only rounding. */
    if (p.c >= -1e-9 * (fabs(p.a) + fabs(p.b)))
        return (struct span){0, count};
    const double peak = -p.b / (2 * p.c), squared = peak * peak - p.a / p.c;
    if (squared < 0)
        return (struct span){0, 0};
    const double middle = (peak + 1) * count / 2, half = sqrt(squared) * count / 2 + 1;
    return (struct span){(int)fmin(fmax(middle - half, 0), count),
                         (int)fmin(fmax(middle + half + 1, 0), count)};
}

/* In the unit ball, a ray with origin o and direction d has a half chord of d times sqrt(d.d - |o x
 * d|^2) / d.d. Along a row d and o x d are linear, so each product is a parabola. */
static void add_ball_to_row(const struct ball *ball, const struct ray rays[3], int columns,
                            double *sums)
{
    double speeds[3], depths[3];
    for (int i = 0; i < 3; i++) {
        const vec3 direction = ball_map(ball, rays[i].direction);
        const vec3 moment =
            vec3_cross(ball_map(ball, vec3_sub(rays[i].origin, ball->centre)), direction);
        speeds[i] = vec3_dot(direction, direction);
        depths[i] = speeds[i] - vec3_dot(moment, moment);
    }
    const struct parabola speed = parabola_through(speeds), depth = parabola_through(depths);
    const struct span shadow = positive_span(depth, columns);
    FOR_SPAN (column, shadow) {
        const double t = 2.0 * column / columns - 1, inside = depth.a + t * (depth.b + t * depth.c);
        if (inside <= 0)
            continue;
        const double squared = speed.a + t * (speed.b + t * speed.c);
        const double chord = 2 * ball->value * sqrt(inside) / squared;
        /* Along a chord, a blob's mean is 8/15 of its value at the chord's middle. */
        sums[column] +=
            ball->is_blob ? chord * 8 / 15 * inside * inside / (squared * squared) : chord;
    }
}

/* The rays at the start, the middle and the end of a row. */
struct row_rays {
    struct ray at[3];
    bool is_level; /* they all lie at one z */
};

/* The rows that a ball may shadow, of `count` whose first, middle and end are given. A row's rays
 * span a plane with normal n, which cuts the unit ball if n.n > (n.o)^2: a parabola in the row. */
static struct span shadowed_rows(const struct ball *ball, const struct row_rays rows[3], int count)
{
    /* In a single slice, nearly all of a phantom's blobs lie above or below every ray. */
    const double from = rows[0].at[0].origin.z - ball->centre.z,
                 to =
                     from + (rows[2].at[0].origin.z - rows[0].at[0].origin.z) * (count - 1) / count;
    if (rows[0].is_level && rows[1].is_level &&
        (MIN(from, to) > ball->reach_z || MAX(from, to) < -ball->reach_z))
        return (struct span){0, 0};
    double depths[3];
    for (int i = 0; i < 3; i++) {
        const struct ray *rays = rows[i].at;
        const vec3 normal = vec3_cross(ball_map(ball, rays[0].direction),
                                       ball_map(ball, vec3_sub(rays[2].origin, rays[0].origin)));
        const double height =
            vec3_dot(normal, ball_map(ball, vec3_sub(rays[0].origin, ball->centre)));
        depths[i] = vec3_dot(normal, normal) - height * height;
    }
    return positive_span(parabola_through(depths), count);
}

static struct row_rays rays_of_row(const struct geometry *geometry, int view, double across,
                                   double row)
{
    struct row_rays rays;
    for (int i = 0; i < 3; i++)
        rays.at[i] = geometry_ray(geometry, view, across + i * geometry->columns / 2.0, row);
    rays.is_level = rays.at[0].direction.z == 0 && rays.at[2].origin.z == rays.at[0].origin.z;
    return rays;
}

/* Rows are summed in blocks, which stay in the cache while every ball is added. */
enum { BLOCK = 64 };

sartre_status drawing_project(const struct drawing *drawing, int view, struct span rows,
                              double across, double down, float *values, struct error *error)
{
    const struct geometry *geometry = drawing->geometry;
    const int columns = geometry->columns;
    double *sums;
    TRY(ALLOCATE(sums, (int64_t)MIN(BLOCK, span_count(rows)) * columns, error));
    for (int first = rows.first; first < rows.end; first += BLOCK) {
        const int count = MIN(BLOCK, rows.end - first);
        struct row_rays bounds[3], block[BLOCK];
        for (int i = 0; i < 3; i++)
            bounds[i] = rays_of_row(geometry, view, across, first + down + i * count / 2.0);
        for (int row = 0; row < count; row++)
            block[row] = rays_of_row(geometry, view, across, first + down + row);
        for (const struct ball *ball = drawing->balls; ball < drawing->balls + drawing->count;
             ball++) {
            const struct span shadow = shadowed_rows(ball, bounds, count);
            FOR_SPAN (row, shadow)
                add_ball_to_row(ball, block[row].at, columns, sums + (int64_t)row * columns);
        }
        double *sum = sums;
        for (int row = 0; row < count; row++) {
            const struct ray *rays = block[row].at;
            const vec3 turn =
                vec3_scale(1.0 / columns, vec3_sub(rays[2].direction, rays[0].direction));
            for (int column = 0; column < columns; column++) {
                *values++ = (float)(*sum * vec3_length(vec3_step(rays[0].direction, column, turn)));
                *sum++ = 0;
            }
        }
    }
    free(sums);
    return SARTRE_OK;
}

static sartre_status project_rows(const void *context, int view, struct span rows, float *values,
                                  struct error *error)
{
    return drawing_project(context, view, rows, 0, 0, values, error);
}

/* Adds a step of `height`, at x voxels from the left, to a row stored as differences. */
static void add_edge(double *rises, int nx, double x, double height)
{
    x = fmin(fmax(x, 0), nx);
    const int voxel = (int)x;
    rises[voxel] += height * (voxel + 1 - x);
    rises[voxel + 1] += height * (x - voxel);
}

/* Adds a blob's chord to such a row. Along it the blob falls from `height` as (1 - t^2)^2. */
static void add_bump(double *rises, int nx, struct chord chord, double height)
{
    const int first = (int)fmin(fmax(chord.middle - chord.half, 0), nx);
    const int last = (int)fmin(fmax(chord.middle + chord.half + 1, 0), nx);
    double before = 0;
    for (int x = first; x <= last; x++) {
        const double t = MIN(MAX((x - chord.middle) / chord.half, -1), 1);
        const double integral = height * chord.half * t * (1 - t * t * (2.0 / 3 - t * t / 5));
        if (x > first) {
            rises[x - 1] += integral - before;
            rises[x] -= integral - before;
        }
        before = integral;
    }
}

/* Adds an ellipsoid to a row of voxels: exact along x, and averaged over a few such lines. */
static void draw_row(const struct ball *ball, const struct grid *grid, int slice, int row,
                     double *rises)
{
    const double y = (grid->ny / 2.0 - row - 0.5) * grid->voxel;
    if (fabs(y - ball->centre.y) > ball->reach_y + grid->voxel / 2)
        return;
    const int across = 4, up = grid_shows_sections(grid) ? 1 : across;
    for (int k = 0; k < up; k++)
        for (int j = 0; j < across; j++) {
            const struct ray line = {{-grid->nx * grid->voxel / 2,
                                      (grid->ny / 2.0 - row - (j + 0.5) / across) * grid->voxel,
                                      (slice + (k + 0.5) / up - grid->nz / 2.0) * grid->spacing},
                                     {grid->voxel, 0, 0}};
            const struct chord chord = ball_chord(ball, line);
            if (chord.half == 0)
                continue;
            const double height = ball->value / (across * up);
            if (ball->is_blob) {
                add_bump(rises, grid->nx, chord, height * chord.inside * chord.inside);
                continue;
            }
            add_edge(rises, grid->nx, chord.middle - chord.half, height);
            add_edge(rises, grid->nx, chord.middle + chord.half, -height);
        }
}

static sartre_status draw_slice(void *context, int slice, struct error *error)
{
    const struct drawing *drawing = context;
    const struct grid *grid = drawing->grid;
    const int nx = grid->nx;
    const double z = (slice + 0.5 - grid->nz / 2.0) * grid->spacing;
    double *all_rises;
    TRY(ALLOCATE(all_rises, (int64_t)grid->ny * (nx + 2), error));
    for (const struct ball *ball = drawing->balls; ball < drawing->balls + drawing->count; ball++)
        if (fabs(z - ball->centre.z) <= ball->reach_z + grid->spacing / 2)
            for (int row = 0; row < grid->ny; row++)
                draw_row(ball, grid, slice, row, all_rises + (int64_t)row * (nx + 2));
    for (int row = 0; row < grid->ny; row++) {
        const double *rises = all_rises + (int64_t)row * (nx + 2);
        double value = 0, largest = 0;
        for (int x = 0; x < nx; x++) {
            value += rises[x];
            largest = MAX(largest, fabs(value));
            /* Air stays exactly 0 where rises and falls cancel but for rounding. */
            image_row(drawing->image, slice, row)[x] =
                fabs(value) > 1e-12 * largest ? (float)value : 0;
        }
    }
    free(all_rises);
    return SARTRE_OK;
}

sartre_status drawing_create(struct drawing *drawing, struct phantom phantom,
                             const struct grid *grid, const struct geometry *geometry,
                             struct error *error)
{
    *drawing = (struct drawing){.count = phantom.count, .grid = grid, .geometry = geometry};
    TRY(ALLOCATE(drawing->balls, phantom.count, error));
    for (int i = 0; i < phantom.count; i++)
        drawing->balls[i] =
            ball_of(&phantom.ellipsoids[i], i >= phantom.count - phantom.blobs, grid);
    return SARTRE_OK;
}

void drawing_free(struct drawing *drawing)
{
    free(drawing->balls);
}

sartre_status phantom_volume(struct phantom phantom, const struct grid *grid, struct image *volume,
                             struct error *error)
{
    struct drawing drawing;
    TRY(image_create(volume, grid->nx, grid->ny, grid->nz, error));
    TRY(drawing_create(&drawing, phantom, grid, NULL, error));
    drawing.image = volume;
    const sartre_status status = threads_try(grid->nz, draw_slice, &drawing, error);
    drawing_free(&drawing);
    return status;
}

sartre_status phantom_reader(struct drawing *drawing, struct phantom phantom,
                             const struct grid *grid, const struct geometry *geometry,
                             struct page_reader *reader, struct error *error)
{
    TRY(drawing_create(drawing, phantom, grid, geometry, error));
    *reader = (struct page_reader){geometry->columns, geometry->rows, geometry->view_count,
                                   project_rows, .context = drawing};
    return SARTRE_OK;
}

sartre_status phantom_project(struct phantom phantom, const struct grid *grid,
                              const struct geometry *geometry, struct image *projections,
                              struct error *error)
{
    struct drawing drawing;
    struct page_reader reader;
    TRY(phantom_reader(&drawing, phantom, grid, geometry, &reader, error));
    const sartre_status status = reader_load(&reader, projections, error);
    drawing_free(&drawing);
    return status;
}
