/* Whole reconstructions through every exchange strategy, in both sync modes. */
#include "tests/reference.h"
#include "tests/suites.h"

enum { ITERATIONS = 2 };

/* Returns the bytes moved. */
static int64_t expect_volume(const struct scene *scene, const struct hardware *hardware,
                             const struct image *expected)
{
    struct run_record got = scene_solve(scene, test_method(6, ITERATIONS), hardware);
    const struct usage usage = got.usage;
    BELOW(relative_error(&got.volume, expected), 1e-5);
    ck_assert_str_eq(usage.exchange.strategy, strategy_name(hardware->exchange.strategy));
    ck_assert_int_eq(usage.exchange.bytes, ITERATIONS * usage.planned_bytes);
    record_free(&got);
    return usage.exchange.bytes;
}

static struct run_record solve_plainly(const struct scene *scene, int slabs, enum sync sync)
{
    struct hardware *hardware = test_hardware(slabs, KERNELS_PORTABLE);
    hardware->sync = sync;
    return scene_solve(scene, test_method(6, ITERATIONS), hardware);
}

START_TEST(two_three_and_nine_slabs_give_the_one_device_volume)
{
    struct scene scene = scene_create(SCENE_CONE, 24, 24);
    struct run_record whole = solve_plainly(&scene, 1, SYNC_SUBSET);
    struct hardware *hardware = separate_hardware((int[]){2, 3, 9}[_i / STRATEGY_COUNT]);
    hardware->exchange.strategy = strategy_at(_i % STRATEGY_COUNT);
    hardware->exchange.gsm.capacity = 4096; /* a fraction of one message */
    ck_assert_int_gt(expect_volume(&scene, hardware, &whole.volume), 0);
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

/* In a helix, pairs of slabs fall silent for some subsets. */
START_TEST(host_pinned_and_gsm_cross_platforms)
{
    struct scene scene = scene_create(_i < 3 ? SCENE_CONE : SCENE_HELIX, 24, _i < 3 ? 24 : 6);
    struct run_record whole = solve_plainly(&scene, 1, SYNC_SUBSET);
    struct hardware *hardware = mixed_hardware(4);
    hardware->exchange.strategy = strategy_named((const char *[]){"host", "pinned", "gsm"}[_i % 3]);
    expect_volume(&scene, hardware, &whole.volume);
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

START_TEST(iteration_sync_is_the_same_through_every_strategy)
{
    struct scene scene = scene_create(SCENE_CONE, 24, 24);
    struct run_record baseline = solve_plainly(&scene, 3, SYNC_ITERATION);
    struct hardware *hardware = separate_hardware(3);
    hardware->exchange.strategy = strategy_at(_i);
    hardware->sync = SYNC_ITERATION;
    ck_assert_int_gt(expect_volume(&scene, hardware, &baseline.volume), 0);
    record_free(&baseline);
    scene_free(&scene);
}
END_TEST

START_TEST(a_parallel_beam_moves_nothing)
{
    struct scene scene = scene_create(SCENE_PARALLEL, 24, 24);
    struct run_record whole = solve_plainly(&scene, 1, SYNC_SUBSET);
    struct hardware *hardware = test_hardware(3, KERNELS_PORTABLE);
    hardware->sync = (enum sync)_i;
    ck_assert_int_eq(expect_volume(&scene, hardware, &whole.volume), 0);
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

static double sart_error(const struct scene *scene, int slabs, enum sync sync, enum kernels kernels,
                         int iterations)
{
    struct hardware *hardware = test_hardware(slabs, kernels);
    hardware->sync = sync;
    struct run_record got =
        scene_solve(scene, test_method(scene->geometry.view_count, iterations), hardware);
    const double error = relative_error(&got.volume, &scene->truth);
    record_free(&got);
    return error;
}

/* A wide cone, with projections that the grid can explain exactly, so that the error goes on
 * falling. */
static struct scene consistent_scene(void)
{
    struct scene scene = scene_create(SCENE_CONE, 32, 60);
    image_free(&scene.projections);
    scene.projections = reference_project(&scene.geometry, &scene.grid, &scene.truth);
    return scene;
}

START_TEST(iteration_sync_stays_close_to_the_exact_mode)
{
    struct scene scene = _i == 2 ? scene_create(SCENE_CONE, 32, 60) : consistent_scene();
    const enum kernels kernels = _i == 1 ? KERNELS_NO_PTX : KERNELS_PORTABLE;
    const double exact = sart_error(&scene, 1, SYNC_SUBSET, kernels, 5);
    const double averaged = sart_error(&scene, 3, SYNC_ITERATION, kernels, 5);
    ck_assert(averaged < 1.15 * exact && averaged != exact);
    scene_free(&scene);
}
END_TEST

START_TEST(iteration_sync_on_eight_slabs_still_improves_at_forty_iterations)
{
    struct scene scene = consistent_scene();
    const double before = sart_error(&scene, 8, SYNC_ITERATION, KERNELS_PORTABLE, 39);
    BELOW(sart_error(&scene, 8, SYNC_ITERATION, KERNELS_PORTABLE, 40), before);
    BELOW(before, sart_error(&scene, 8, SYNC_ITERATION, KERNELS_PORTABLE, 10));
    scene_free(&scene);
}
END_TEST

Suite *strategies_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "strategies");
    tcase_add_loop_test(tests, two_three_and_nine_slabs_give_the_one_device_volume, 0,
                        2 * STRATEGY_COUNT);
    tcase_add_loop_test(tests, host_pinned_and_gsm_cross_platforms, 0, 6);
    tcase_add_loop_test(tests, iteration_sync_is_the_same_through_every_strategy, 0,
                        STRATEGY_COUNT);
    tcase_add_loop_test(tests, a_parallel_beam_moves_nothing, 0, 2);
    return suite;
}

/* PoCL compiles the kernels anew for each worker. */
Suite *nine_slabs_suite(void)
{
    Suite *suite;
    tcase_add_loop_test(new_case(&suite, "nine_slabs"),
                        two_three_and_nine_slabs_give_the_one_device_volume, 2 * STRATEGY_COUNT,
                        3 * STRATEGY_COUNT);
    return suite;
}

Suite *convergence_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "convergence");
    tcase_add_loop_test(tests, iteration_sync_stays_close_to_the_exact_mode, 0, 3);
    tcase_add_test(tests, iteration_sync_on_eight_slabs_still_improves_at_forty_iterations);
    return suite;
}
