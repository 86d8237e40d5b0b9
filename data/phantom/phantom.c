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
};

struct drawing {
    struct ball *balls;
    int count;
    const struct grid *grid;
    const struct geometry *geometry;
    struct image *image;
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
                         e->value};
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

static sartre_status project_view(void *context, int view, struct error *error)
{
    (void)error;
    const struct drawing *drawing = context;
    for (int row = 0; row < drawing->image->rows; row++) {
        float *line = image_row(drawing->image, view, row);
        for (int column = 0; column < drawing->image->columns; column++) {
            const struct ray ray = geometry_ray(drawing->geometry, view, column, row);
            double sum = 0;
            for (int i = 0; i < drawing->count; i++)
                sum += drawing->balls[i].value * ball_chord(&drawing->balls[i], ray).half;
            line[column] = (float)(2 * sum * vec3_length(ray.direction));
        }
    }
    return SARTRE_OK;
}

/* Records, as differences from voxel to voxel, a rise by `height` at x voxels from the left. */
static void add_edge(double *rises, int nx, double x, double height)
{
    x = fmin(fmax(x, 0), nx);
    const int voxel = (int)x;
    rises[voxel] += height * (voxel + 1 - x);
    rises[voxel + 1] += height * (x - voxel);
}

/* Exact along x, and averaged over a few lines through each row of voxels. */
static void draw_row(const struct drawing *drawing, int slice, int row, double *rises)
{
    const struct grid *grid = drawing->grid;
    /* A few slices stretched over the whole phantom are meant as sections of it. */
    const int across = 4, up = grid->nz < 16 ? 1 : across;
    for (int k = 0; k < up; k++)
        for (int j = 0; j < across; j++) {
            const struct ray line = {{-grid->nx * grid->voxel / 2,
                                      (grid->ny / 2.0 - row - (j + 0.5) / across) * grid->voxel,
                                      (slice + (k + 0.5) / up - grid->nz / 2.0) * grid->spacing},
                                     {grid->voxel, 0, 0}};
            for (int i = 0; i < drawing->count; i++) {
                const struct chord chord = ball_chord(&drawing->balls[i], line);
                if (chord.half == 0)
                    continue;
                const double height = drawing->balls[i].value / (across * up);
                add_edge(rises, grid->nx, chord.middle - chord.half, height);
                add_edge(rises, grid->nx, chord.middle + chord.half, -height);
            }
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
        draw_row(drawing, slice, row, rises);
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

static sartre_status draw(struct drawing drawing, struct phantom phantom, fallible_task *draw_page,
                          struct error *error)
{
    TRY(ALLOCATE(drawing.balls, phantom.count, error));
    for (; drawing.count < phantom.count; drawing.count++)
        drawing.balls[drawing.count] = ball_of(&phantom.ellipsoids[drawing.count], drawing.grid);
    const sartre_status status = threads_try(drawing.image->pages, draw_page, &drawing, error);
    free(drawing.balls);
    return status;
}

sartre_status phantom_volume(struct phantom phantom, const struct grid *grid, struct image *volume,
                             struct error *error)
{
    TRY(image_create(volume, grid->nx, grid->ny, grid->nz, error));
    return draw((struct drawing){.grid = grid, .image = volume}, phantom, draw_slice, error);
}

sartre_status phantom_project(struct phantom phantom, const struct grid *grid,
                              const struct geometry *geometry, struct image *projections,
                              struct error *error)
{
    TRY(image_create(projections, geometry->columns, geometry->rows, geometry->view_count, error));
    return draw((struct drawing){.grid = grid, .geometry = geometry, .image = projections}, phantom,
                project_view, error);
}
