#include "data/phantom/noise.h"
#include "data/phantom/phantom.h"
#include "tests/suites.h"

static struct method fbp(enum window window)
{
    return (struct method){ALGORITHM_FBP, .limits = {-INFINITY, INFINITY}, .window = window};
}

enum { SIZE = 96 };

struct circle {
    enum beam beam;
    int views;
    double first, arc, jitter; /* degrees, degrees, steps */
    int columns;
    double center;
};

/* A uniform disc of 0.02/mm, off the axis, in one slice with voxels of 0.5 mm. */
static struct scene disc_scene(struct circle circle, double radius)
{
    const struct ellipsoid disc = {0.02, {radius, radius, 100}, {0.1, -0.05, 0}, 0};
    const struct orbit orbit = {80, 160, circle.beam == BEAM_PARALLEL ? 0.5 : 1, circle.center,
                                0,  0};
    double angles[720];
    for (int i = 0; i < circle.views; i++)
        angles[i] = circle.first + circle.arc * (i + circle.jitter * sin(i / 9.0)) / circle.views;
    struct scene scene = {.grid = {SIZE, SIZE, 1, 0.5, 0.5}};
    OK(geometry_create(&scene.geometry, circle.beam, circle.columns, 1, circle.views, ERROR));
    geometry_fill_orbit(&scene.geometry, &orbit, angles);
    OK(phantom_volume((struct phantom){&disc, .count = 1}, &scene.grid, &scene.truth, ERROR));
    OK(phantom_project((struct phantom){&disc, .count = 1}, &scene.grid, &scene.geometry,
                       &scene.projections, ERROR));
    return scene;
}

/* Within so many voxels of the disc's centre, in units of its value. */
struct flatness {
    double mean, worst, deviation;
};

static struct flatness flatness_of(const struct image *volume, double radius)
{
    double sum = 0, squares = 0, worst = 0, count = 0;
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            if (hypot(x + 0.5 - 0.55 * SIZE, y + 0.5 - 0.525 * SIZE) < radius) {
                const double excess = image_row(volume, 0, y)[x] / 0.02 - 1;
                sum += excess, squares += excess * excess, count++;
                worst = fmax(worst, fabs(excess));
            }
    return (struct flatness){1 + sum / count, worst, sqrt(squares / count)};
}

static const struct circle circles[] = {
    {BEAM_PARALLEL, 180, 0, 180, 0, 100, 51.3},
    {BEAM_PARALLEL, 181, 0, 181, 0, 100, 49.5},    /* with both ends */
    {BEAM_PARALLEL, 270, 400, -270, 0, 100, 49.5}, /* a quarter turn twice, backwards */
    {BEAM_PARALLEL, 240, 0, 180, 7, 100, 49.5},    /* uneven */
    {BEAM_PARALLEL, 720, 0, 1080, 0, 100, 49.5},   /* three turns */
    {BEAM_PARALLEL, 360, 0, 360, 0, 60, 6},        /* the axis at a tenth of the width */
    {BEAM_FAN, 361, 0, 361, 0, 104, 51.5},
    {BEAM_FAN, 360, 10, 360, 7, 104, 53.2},
    {BEAM_FAN, 220, 30, 220, 0, 104, 51.5}, /* short scans: the fan is 36 degrees wide */
    {BEAM_FAN, 220, 200, -220, 0, 104, 51.5},
    {BEAM_FAN, 300, 0, 300, 0, 104, 53.2},
    {BEAM_FAN, 360, 0, 360, 0, 60, 53},
    {BEAM_CONE, 360, 0, -360, 0, 60, 6},
};

START_TEST(a_disc_comes_out_flat_from_any_circular_scan)
{
    struct scene scene = disc_scene(circles[_i], 0.8);
    struct run_record record =
        scene_solve(&scene, fbp(WINDOW_RAMP), test_hardware(1, KERNELS_AUTO));
    const struct flatness flatness = flatness_of(&record.volume, 0.34 * SIZE);
    ck_assert_double_eq_tol(flatness.mean, 1, 0.003);
    BELOW(flatness.worst, 0.01);
    BELOW(relative_error(&record.volume, &scene.truth), 0.06); /* the grid's corners too */
    record_free(&record);
    scene_free(&scene);
}
END_TEST

/* The slice lies 20 rows from the detector's middle, where the axis has moved by 1.4 columns. */
START_TEST(a_tilted_offset_detector_leaves_no_ring)
{
    enum { VIEWS = 180, ROWS = 56 };
    const struct ellipsoid rod = {0.02, {0.8, 0.8, 1e4}, {0.1, -0.05, 0}, 0};
    struct scene scene = {.grid = {SIZE, SIZE, 1, 0.5, 0.5}};
    double angles[VIEWS];
    for (int i = 0; i < VIEWS; i++)
        angles[i] = 360.0 * i / VIEWS;
    OK(geometry_create(&scene.geometry, _i ? BEAM_CONE : BEAM_PARALLEL, 60, ROWS, VIEWS, ERROR));
    geometry_fill_orbit(&scene.geometry,
                        &(struct orbit){400, 800, _i ? 1 : 0.5, _i ? 50 : 9, (ROWS - 1) / 2.0, 4},
                        angles);
    geometry_lower(&scene.geometry, 10);
    OK(phantom_project((struct phantom){&rod, .count = 1}, &scene.grid, &scene.geometry,
                       &scene.projections, ERROR));
    struct run_record record =
        scene_solve(&scene, fbp(WINDOW_HANN), test_hardware(1, KERNELS_AUTO));
    BELOW(flatness_of(&record.volume, 0.34 * SIZE).worst, 0.02);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

START_TEST(each_window_keeps_the_value_and_has_less_noise_than_the_last)
{
    struct scene scene = disc_scene(circles[0], 0.8);
    OK(noise_add(&scene.projections, 1e4, 1, ERROR));
    double last = INFINITY;
    for (enum window window = WINDOW_RAMP; window_names[window]; window++) {
        struct run_record record = scene_solve(&scene, fbp(window), test_hardware(1, KERNELS_AUTO));
        const struct flatness flatness = flatness_of(&record.volume, 0.34 * SIZE);
        ck_assert_double_eq_tol(flatness.mean, 1, 0.005);
        BELOW(flatness.deviation, last);
        last = flatness.deviation;
        record_free(&record);
    }
    scene_free(&scene);
}
END_TEST

START_TEST(dead_rays_and_a_wide_object_leave_no_ring_or_rim)
{
    struct scene scene = disc_scene(circles[0], 1.5);
    for (int view = 0; view < scene.projections.pages; view++)
        image_row(&scene.projections, view, 0)[0] = image_row(&scene.projections, view, 0)[60] =
            NAN;
    struct run_record record =
        scene_solve(&scene, fbp(WINDOW_RAMP), test_hardware(1, KERNELS_AUTO));
    BELOW(flatness_of(&record.volume, 0.43 * SIZE).worst, 0.15);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

/* The last seven views are missing, or every tenth is dead. */
START_TEST(lost_views_do_not_dim_the_disc)
{
    struct scene scene = disc_scene(circles[(int[]){0, 5, 6, 11}[_i / 2]], 0.8);
    struct image *views = &scene.projections;
    if (_i % 2)
        scene.geometry.view_count = views->pages -= 7;
    for (int64_t i = 0; _i % 2 == 0 && i < image_count(views); i++)
        views->values[i] = i / views->columns % 10 == 3 ? NAN : views->values[i];
    struct run_record record =
        scene_solve(&scene, fbp(WINDOW_RAMP), test_hardware(1, KERNELS_AUTO));
    const struct flatness flatness = flatness_of(&record.volume, 0.34 * SIZE);
    ck_assert_double_eq_tol(flatness.mean, 1, 0.003);
    BELOW(flatness.worst, 0.1); /* lines that nothing measures leave faint streaks */
    record_free(&record);
    scene_free(&scene);
}
END_TEST

/* The coarse scan's screens are staggered. */
START_TEST(tuned_kernels_filter_alike)
{
    struct scene scene = scene_create((enum scene_kind)_i, 38, 60);
    struct run_record plain =
        scene_solve(&scene, fbp(WINDOW_RAMP), test_hardware(1, KERNELS_PORTABLE));
    struct run_record tuned =
        scene_solve(&scene, fbp(WINDOW_RAMP), test_hardware(1, KERNELS_NO_PTX));
    BELOW(relative_error(&plain.volume, &scene.truth), 0.16);
    BELOW(relative_error(&tuned.volume, &plain.volume), 3e-4);
    record_free(&plain);
    record_free(&tuned);
    scene_free(&scene);
}
END_TEST

START_TEST(all_algorithms_agree_on_a_uniform_region)
{
    struct scene scene = disc_scene(circles[_i ? 6 : 0], 0.8);
    const struct problem problem = scene_problem(&scene);
    for (enum algorithm algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++) {
        struct method method = method_default();
        method.algorithm = algorithm;
        OK(method_complete(&method, &scene.geometry, &scene.grid, ERROR));
        OK(method_weigh_prior(&method, &problem, ERROR));
        struct run_record record = scene_solve(&scene, method, test_hardware(1, KERNELS_AUTO));
        ck_assert_double_eq_tol(flatness_of(&record.volume, 0.3 * SIZE).mean, 1, 0.005);
        record_free(&record);
    }
    scene_free(&scene);
}
END_TEST

START_TEST(scans_that_are_no_circle_are_refused)
{
    struct scene scene = scene_create(_i ? SCENE_HELIX : SCENE_LAMINOGRAPHY, 20, 24);
    struct method method = fbp(WINDOW_RAMP);
    REFUSED(method_complete(&method, &scene.geometry, &scene.grid, ERROR),
            _i ? "moves along" : "tilted");
    method = method_default();
    method.start = START_FBP;
    REFUSED(method_complete(&method, &scene.geometry, &scene.grid, ERROR), "--init fbp");
    scene_free(&scene);
}
END_TEST

Suite *fbp_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "fbp");
    tcase_add_loop_test(tests, a_disc_comes_out_flat_from_any_circular_scan, 0, COUNT(circles));
    tcase_add_loop_test(tests, a_tilted_offset_detector_leaves_no_ring, 0, 2);
    tcase_add_test(tests, each_window_keeps_the_value_and_has_less_noise_than_the_last);
    tcase_add_test(tests, dead_rays_and_a_wide_object_leave_no_ring_or_rim);
    tcase_add_loop_test(tests, lost_views_do_not_dim_the_disc, 0, 8);
    tcase_add_loop_test(tests, tuned_kernels_filter_alike, SCENE_FAN, SCENE_PARALLEL_COARSE + 1);
    tcase_add_loop_test(tests, all_algorithms_agree_on_a_uniform_region, 0, 2);
    tcase_add_loop_test(tests, scans_that_are_no_circle_are_refused, 0, 2);
    return suite;
}
