/* Screens resample twice more than Joseph's method and linear interpolation do, and must lose no
 * detail by that. A stack uses those two, so it is the yardstick: the same scan of an object that
 * does not change along z goes through screens if its rows lie between the slices. */
#include "data/phantom/phantom.h"
#include "tests/suites.h"

enum { SIZE = 56, ROWS = 16 };

struct likeness {
    double error;
    double steepness; /* the slice's gradient along the phantom's */
};

static struct likeness likeness_of(const struct image *volume, const struct image *truth)
{
    double squares = 0, steepness = 0;
    const float *got = image_row(volume, ROWS / 2, 0), *wanted = image_row(truth, ROWS / 2, 0);
    for (int i = SIZE; i < SIZE * (SIZE - 1); i++) {
        squares += pow(got[i] - wanted[i], 2);
        for (int step = 1; step <= SIZE; step += SIZE - 1)
            steepness += (got[i + step] - got[i - step]) * (wanted[i + step] - wanted[i - step]);
    }
    return (struct likeness){sqrt(squares), steepness};
}

/* The Shepp-Logan head's middle section, in voxels that are `span` columns wide. */
static struct likeness solve_head(struct method method, double span, int views, bool as_stack)
{
    const struct phantom head = phantom_shepp_logan();
    struct ellipsoid rods[16];
    for (int i = 0; i < head.count; i++) {
        rods[i] = head.ellipsoids[i];
        rods[i].radii.z = 1e4;
    }
    const struct phantom phantom = {rods, .count = head.count};
    struct scene scene = {.grid = {SIZE, SIZE, ROWS, span, 1}};
    OK(geometry_standard(&scene.geometry, BEAM_PARALLEL, (int)lround(SIZE * span), views, ERROR));
    scene.geometry.rows = ROWS + !as_stack;
    OK(phantom_volume(phantom, &scene.grid, &scene.truth, ERROR));
    OK(phantom_project(phantom, &scene.grid, &scene.geometry, &scene.projections, ERROR));
    struct run_record record = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
    ck_assert_str_eq(record.usage.devices[0].kernels, as_stack ? "stack" : "portable");
    const struct likeness likeness = likeness_of(&record.volume, &scene.truth);
    record_free(&record);
    scene_free(&scene);
    return likeness;
}

static void expect_as_sharp(struct method method, double span, int views)
{
    const struct likeness stack = solve_head(method, span, views, true),
                          screens = solve_head(method, span, views, false);
    BELOW(screens.error, 1.05 * stack.error);
    BELOW(0.97 * stack.steepness, screens.steepness);
}

static const double spans[] = {0.75, 1, 1.2, 1.4, 1.7};

START_TEST(fbp_loses_no_detail)
{
    expect_as_sharp((struct method){ALGORITHM_FBP, .limits = {-INFINITY, INFINITY}}, spans[_i],
                    150);
}
END_TEST

/* From voxels of 1.3 pixels on, iterations do lose some detail: see docs/internals.md. */
START_TEST(short_steps_of_sart_converge_as_fast)
{
    struct method method = test_method(80, 2);
    method.relax = 0.3;
    expect_as_sharp(method, spans[_i], 80);
}
END_TEST

/* The error in a flat blob's projections, on a detector that is turned in its plane. */
static double error_of_blob(double degrees)
{
    const struct ellipsoid blob = {1, {0.8, 0.8, 0.2}, {0, 0, 0}, 0};
    const struct phantom phantom = {&blob, 1, 1};
    struct scene scene = {.grid = {24, 24, 24, 1, 1}};
    const double angle = degrees * M_PI / 180;
    OK(geometry_standard(&scene.geometry, BEAM_CONE, 24, 15, ERROR));
    for (int i = 0; i < scene.geometry.view_count; i++) {
        struct view *view = &scene.geometry.views[i];
        const vec3 u = view->u, v = view->v;
        view->u = vec3_step(vec3_scale(cos(angle), u), sin(angle), v);
        view->v = vec3_step(vec3_scale(cos(angle), v), -sin(angle), u);
    }
    OK(phantom_volume(phantom, &scene.grid, &scene.truth, ERROR));
    OK(phantom_project(phantom, &scene.grid, &scene.geometry, &scene.projections, ERROR));
    struct image rays =
        scene_project(&scene, test_hardware(1, KERNELS_PORTABLE), &(struct usage){0});
    const double error = relative_error(&rays, &scene.projections);
    image_free(&rays);
    scene_free(&scene);
    return error;
}

/* Without the filter's corners, the ratios are 1.27 and 1.87. */
START_TEST(a_turned_detector_blurs_little_along_z)
{
    const double degrees[] = {20, -40, 50};
    BELOW(error_of_blob(degrees[_i]), (_i ? 1.6 : 1.2) * error_of_blob(0));
}
END_TEST

Suite *sharpness_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "sharpness");
    tcase_add_loop_test(tests, fbp_loses_no_detail, 0, COUNT(spans));
    tcase_add_loop_test(tests, short_steps_of_sart_converge_as_fast, 0, 3);
    tcase_add_loop_test(tests, a_turned_detector_blurs_little_along_z, 0, 3);
    return suite;
}
