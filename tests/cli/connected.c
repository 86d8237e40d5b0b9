/* SkyScan's connected scans: each part's own axis, and the way their heights count, from the data.
 */
#include "recon/job/job.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <stdio.h>

enum { PARTS = 3, VIEWS = 90, COLUMNS = 96, ROWS = 40, BALLS = 40, WHITE = 57000 };

static const double SOD = 20, SDD = 50, PIXEL = 0.125, STEP = 1.4; /* mm from part to part */
static const double centers[PARTS] = {48.9, 47.2, 45.6};

static struct {
    vec3 middle;
    double radius;
} balls[BALLS];

/* They lie all along a tall object. */
static void place_balls(void)
{
    struct dice dice = {5};
    for (int i = 0; i < BALLS; i++) {
        const double x = random_between(&dice, -1, 1), y = random_between(&dice, -1, 1);
        balls[i].middle = (vec3){x, y, 4.4 * i / BALLS - 2.2};
        balls[i].radius = random_between(&dice, 0.3, 0.6);
    }
}

static float counts_of(vec3 source, vec3 pixel)
{
    const vec3 ray = vec3_scale(1 / vec3_length(vec3_sub(pixel, source)), vec3_sub(pixel, source));
    double sum = 0;
    for (int i = 0; i < BALLS; i++) {
        const vec3 to = vec3_sub(balls[i].middle, source);
        const double radius = balls[i].radius;
        const double along = vec3_dot(to, ray);
        sum += sqrt(fmax(radius * radius - vec3_dot(to, to) + along * along, 0));
    }
    return (float)round(WHITE * exp(-0.4 * sum));
}

static struct view view_of(int part, int index, int sign)
{
    const double angle = index * 360.0 / VIEWS * DEGREE;
    const vec3 along = {cos(angle), sin(angle), 0}, back = {along.y, -along.x, 0};
    const vec3 source = vec3_step((vec3){0, 0, sign * (part - 1) * STEP}, SOD, back);
    const double aside = ((COLUMNS - 1) / 2.0 - centers[part]) * PIXEL;
    return (struct view){source,
                         vec3_step(vec3_step(source, -SDD, back), aside, along),
                         vec3_scale(PIXEL, along),
                         {0, 0, PIXEL}};
}

static void save_part(int part, int sign)
{
    static float values[ROWS * COLUMNS];
    char name[32], log[512];
    for (int index = 0; index < VIEWS; index++) {
        const struct view view = view_of(part, index, sign);
        for (int row = 0; row < ROWS; row++)
            for (int i = 0; i < COLUMNS; i++)
                values[row * COLUMNS + i] =
                    counts_of(view.source,
                              vec3_step(vec3_step(view.detector, i - (COLUMNS - 1) / 2.0, view.u),
                                        row - (ROWS - 1) / 2.0, view.v));
        snprintf(name, sizeof name, "a~%02d%04d.tif", part, index);
        save_tiff(name, &(struct image){COLUMNS, ROWS, 1, values});
    }
    snprintf(log, sizeof log,
             "[Acquisition]\nFilename Prefix=a~%02d\nNumber Of Files=90\nRotation Step (deg)=4\n"
             "Object to Source (mm)=20\nCamera to Source (mm)=50\nImage Pixel Size (um)=50\n"
             "Reference Intensity=57000\nScanning position=%.3f mm\n",
             part, 35 + part * STEP);
    snprintf(name, sizeof name, "a~%02d.log", part);
    write_text(name, log);
    if (part == 0)
        write_text("a.log", log);
}

START_TEST(each_part_is_placed_where_it_was_taken)
{
    const int sign = _i ? -1 : 1;
    place_balls();
    for (int part = 0; part < PARTS; part++)
        save_part(part, sign);
    struct options options;
    struct job job = {0};
    OK(options_parse(&options, "reconstruct", FOR_RECONSTRUCT, (char *[]){".", NULL}, ERROR));
    OK(job_read(&job, &options, ERROR));
    ck_assert_int_eq(job.scan.geometry.view_count, INTMAX_C(1) * PARTS * VIEWS);
    for (int i = 0; i < PARTS * VIEWS; i++) {
        const struct view truth = view_of(i / VIEWS, i % VIEWS, sign),
                          *got = &job.scan.geometry.views[i];
        BELOW(vec3_length(vec3_sub(got->source, truth.source)), 1e-6);
        BELOW(vec3_length(vec3_sub(got->detector, truth.detector)), 0.15 * PIXEL);
    }
    job_close(&job);
    options_free(&options);
}
END_TEST

Suite *connected_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "connected");
    tcase_add_loop_test(tests, each_part_is_placed_where_it_was_taken, 0, 2);
    return suite;
}
