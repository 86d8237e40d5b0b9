#include "tests/api/ball.h"

#include <stdio.h>

static const double SOD = 60, SDD = 120, PIXEL = 1.5, CENTER = 17.25, VOXEL = 0.75;
static const double RADIUS = 5.5, VALUE = 0.1;
static const vec3 MIDDLE = {2.5, -1.5, 1};

static double chord(vec3 from, vec3 to)
{
    const vec3 ray = vec3_sub(to, from), offset = vec3_sub(MIDDLE, from);
    const double along = vec3_dot(offset, ray) / vec3_length(ray);
    return 2 * sqrt(fmax(0, RADIUS * RADIUS - vec3_dot(offset, offset) + along * along));
}

static void scan_view(struct ball *ball, int view)
{
    const sartre_shape scan = ball->scan;
    ball->angles[view] = 9 * view + view % 3;
    const double s = sin(ball->angles[view] * DEGREE), c = cos(ball->angles[view] * DEGREE);
    const vec3 source = {SOD * s, -SOD * c, 0}, u = {PIXEL * c, PIXEL * s, 0}, v = {0, 0, PIXEL};
    const vec3 middle =
        vec3_step(vec3_scale(1 - SDD / SOD, source), (scan.columns - 1) / 2.0 - CENTER, u);
    ball->views[view] = (struct view){source, middle, u, v};
    for (int row = 0; row < scan.rows; row++)
        for (int column = 0; column < scan.columns; column++) {
            const vec3 in_row = vec3_step(middle, row - (scan.rows - 1) / 2.0, v);
            image_row(&ball->projections, view, row)[column] =
                (float)(VALUE *
                        chord(source, vec3_step(in_row, column - (scan.columns - 1) / 2.0, u)));
        }
}

/* A voxel that the surface cuts is filled in part. */
static void fill_truth(const struct image *truth)
{
    for (int page = 0; page < truth->pages; page++)
        for (int row = 0; row < truth->rows; row++)
            for (int column = 0; column < truth->columns; column++) {
                const vec3 steps = {column - (truth->columns - 1) / 2.0,
                                    (truth->rows - 1) / 2.0 - row, page - (truth->pages - 1) / 2.0};
                const double depth =
                    RADIUS - vec3_length(vec3_sub(vec3_scale(VOXEL, steps), MIDDLE));
                image_row(truth, page, row)[column] =
                    (float)(VALUE * fmin(1, fmax(0, 0.5 + depth / VOXEL)));
            }
}

sartre_status of_job(const sartre_job *job, sartre_status status)
{
    error_set(ERROR, "%s", sartre_error(job));
    return status;
}

void ball_create(struct ball *ball)
{
    *ball = (struct ball){
        .job = sartre_create(), .scan = {33, 27, COUNT(ball->angles)}, .grid = {29, 26, 21}};
    const sartre_shape scan = ball->scan, grid = ball->grid;
    OK(image_create(&ball->projections, scan.columns, scan.rows, scan.pages, ERROR));
    OK(image_create(&ball->truth, grid.columns, grid.rows, grid.pages, ERROR));
    OK(image_create(&ball->volume, grid.columns, grid.rows, grid.pages, ERROR));
    for (int view = 0; view < scan.pages; view++)
        scan_view(ball, view);
    fill_truth(&ball->truth);
    SET(ball->job, "beam", "cone");
    OK(sartre_set_number(ball->job, "sod", SOD));
    OK(sartre_set_number(ball->job, "sdd", SDD));
    OK(sartre_set_number(ball->job, "pixel", PIXEL));
    OK(sartre_set_number(ball->job, "center", CENTER));
    OK(sartre_set_angles(ball->job, ball->angles, scan.pages));
}

void ball_free(struct ball *ball)
{
    sartre_destroy(ball->job);
    image_free(&ball->projections);
    image_free(&ball->truth);
    image_free(&ball->volume);
}

void ball_save_angles(const struct ball *ball)
{
    FILE *file = fopen("angles.txt", "w");
    ck_assert_ptr_nonnull(file);
    for (int view = 0; view < ball->scan.pages; view++)
        fprintf(file, "%.0f\n", ball->angles[view]);
    fclose(file);
}

sartre_status ball_reconstruct(struct ball *ball)
{
    return sartre_reconstruct(ball->job, ball->projections.values, ball->scan, ball->volume.values,
                              ball->grid);
}
