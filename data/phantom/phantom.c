#include "data/phantom/phantom.h"

#include "data/threads.h"

#include <stdlib.h>
#include <string.h>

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
    return (struct phantom){head, COUNT(head)};
}

/* An ellipsoid as the map from mm to the space in which it is the unit ball. */
struct ball {
    vec3 axes[3], centre;
    double value;
    double reach_y, reach_z; /* how far it extends from its centre, in mm */
};

static struct ball ball_of(const struct ellipsoid *e, const struct grid *grid)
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
                         e->radii.z * half.z};
}

static vec3 ball_map(const struct ball *ball, vec3 a)
{
    return (vec3){vec3_dot(ball->axes[0], a), vec3_dot(ball->axes[1], a),
                  vec3_dot(ball->axes[2], a)};
}

/* The part of a ray inside a ball, in multiples of its direction. A miss has no width. */
struct chord {
    double middle, half;
};

static struct chord ball_chord(const struct ball *ball, struct ray ray)
{
    const vec3 origin = ball_map(ball, vec3_sub(ray.origin, ball->centre));
    const vec3 direction = ball_map(ball, ray.direction);
    const double slowness = 1 / vec3_dot(direction, direction);
    const double middle = -vec3_dot(origin, direction) * slowness;
    const vec3 nearest = vec3_step(origin, middle, direction);
    const double inside = 1 - vec3_dot(nearest, nearest);
    return (struct chord){middle, inside > 0 ? sqrt(inside * slowness) : 0};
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

/* The columns, spread from t = -1 to 1, outside which a parabola is negative. */
static struct span positive_columns(struct parabola p, int columns)
{
    /* Where it is nearly straight, its curvature may be only rounding. */
    if (p.c >= -1e-9 * (fabs(p.a) + fabs(p.b)))
        return (struct span){0, columns};
    const double peak = -p.b / (2 * p.c), squared = peak * peak - p.a / p.c;
    if (squared < 0)
        return (struct span){0, 0};
    const double middle = (peak + 1) * columns / 2, half = sqrt(squared) * columns / 2 + 1;
    return (struct span){(int)fmin(fmax(middle - half, 0), columns),
                         (int)fmin(fmax(middle + half + 1, 0), columns)};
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
    const struct span shadow = positive_columns(depth, columns);
    FOR_SPAN (column, shadow) {
        const double t = 2.0 * column / columns - 1, inside = depth.a + t * (depth.b + t * depth.c);
        if (inside > 0)
            sums[column] +=
                2 * ball->value * sqrt(inside) / (speed.a + t * (speed.b + t * speed.c));
    }
}

static sartre_status project_rows(const void *context, int view, struct span rows, float *values,
                                  struct error *error)
{
    const struct drawing *drawing = context;
    const int columns = drawing->geometry->columns;
    double *sums;
    TRY(ALLOCATE(sums, columns, error));
    FOR_SPAN (row, rows) {
        struct ray rays[3];
        for (int i = 0; i < 3; i++)
            rays[i] = geometry_ray(drawing->geometry, view, i * columns / 2.0, row);
        for (int i = 0; i < drawing->count; i++)
            add_ball_to_row(&drawing->balls[i], rays, columns, sums);
        const vec3 turn = vec3_scale(1.0 / columns, vec3_sub(rays[2].direction, rays[0].direction));
        for (int column = 0; column < columns; column++) {
            *values++ =
                (float)(sums[column] * vec3_length(vec3_step(rays[0].direction, column, turn)));
            sums[column] = 0;
        }
    }
    free(sums);
    return SARTRE_OK;
}

/* Adds a step of `height`, at x voxels from the left, to a row stored as differences. */
static void add_edge(double *rises, int nx, double x, double height)
{
    x = fmin(fmax(x, 0), nx);
    const int voxel = (int)x;
    rises[voxel] += height * (voxel + 1 - x);
    rises[voxel + 1] += height * (x - voxel);
}

/* Adds an ellipsoid to a row of voxels: exact along x, and averaged over a few such lines. */
static void draw_row(const struct ball *ball, const struct grid *grid, int slice, int row,
                     double *rises)
{
    const double y = (grid->ny / 2.0 - row - 0.5) * grid->voxel;
    const double z = (slice + 0.5 - grid->nz / 2.0) * grid->spacing;
    if (fabs(z - ball->centre.z) > ball->reach_z + grid->spacing / 2 ||
        fabs(y - ball->centre.y) > ball->reach_y + grid->voxel / 2)
        return;
    /* A grid of few slices is meant to show sections, so its voxels are not averaged along z. */
    const int across = 4, up = grid->nz < 16 ? 1 : across;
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
            add_edge(rises, grid->nx, chord.middle - chord.half, height);
            add_edge(rises, grid->nx, chord.middle + chord.half, -height);
        }
}

static sartre_status draw_slice(void *context, int slice, struct error *error)
{
    const struct drawing *drawing = context;
    const int nx = drawing->grid->nx;
    double *rises;
    TRY(ALLOCATE(rises, nx + 2, error));
    for (int row = 0; row < drawing->grid->ny; row++) {
        memset(rises, 0, (size_t)(nx + 2) * sizeof *rises);
        for (int i = 0; i < drawing->count; i++)
            draw_row(&drawing->balls[i], drawing->grid, slice, row, rises);
        double value = 0, largest = 0;
        for (int x = 0; x < nx; x++) {
            value += rises[x];
            largest = MAX(largest, fabs(value));
            /* Air stays exactly 0 where rises and falls cancel but for rounding. */
            image_row(drawing->image, slice, row)[x] =
                fabs(value) > 1e-12 * largest ? (float)value : 0;
        }
    }
    free(rises);
    return SARTRE_OK;
}

static sartre_status place(struct drawing *drawing, struct phantom phantom, const struct grid *grid,
                           struct error *error)
{
    *drawing = (struct drawing){.grid = grid};
    TRY(ALLOCATE(drawing->balls, phantom.count, error));
    for (; drawing->count < phantom.count; drawing->count++)
        drawing->balls[drawing->count] = ball_of(&phantom.ellipsoids[drawing->count], grid);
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
    TRY(place(&drawing, phantom, grid, error));
    drawing.image = volume;
    const sartre_status status = threads_try(grid->nz, draw_slice, &drawing, error);
    drawing_free(&drawing);
    return status;
}

sartre_status phantom_reader(struct drawing *drawing, struct phantom phantom,
                             const struct grid *grid, const struct geometry *geometry,
                             struct page_reader *reader, struct error *error)
{
    TRY(place(drawing, phantom, grid, error));
    drawing->geometry = geometry;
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
