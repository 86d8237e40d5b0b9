/* Total variation. */
#include "data/phantom/noise.h"
#include "tests/suites.h"

/* Known on paper: of a step between layers m and n voxels thick, each side moves by the weight over
 * its thickness. With no relaxation the start is smoothed alone, once in each iteration. */
START_TEST(a_step_shrinks_by_the_weight_over_its_width)
{
    struct scene scene = scene_create(SCENE_CONE, 8, 3);
    struct image *step = &scene.truth;
    const int sides[] = {step->columns, step->rows, step->pages};
    const int strides[] = {1, step->columns, step->columns * step->rows};
    for (int i = 0; i < image_count(step); i++)
        step->values[i] = i / strides[_i] % sides[_i] < 3 ? 0.5F : 0.1F;
    struct problem problem = scene_problem(&scene);
    problem.start = reader_of(step);
    struct method method = test_method(1, 40);
    method.relax = 0;
    method.start = START_GIVEN;
    method.weights[PRIOR_TV] = 0.003;
    struct run_record record = {0};
    OK(reconstruct((struct run){&problem, &method, .hardware = test_hardware(3, KERNELS_PORTABLE)},
                   &record, ERROR));
    const double moved = 40 * method.weights[PRIOR_TV];
    for (int i = 0; i < image_count(step); i++)
        ck_assert_double_eq_tol(
            record.volume.values[i],
            step->values[i] > 0.3 ? 0.5 - moved / 3 : 0.1 + moved / (sides[_i] - 3), 0.001);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

/* With total variation, momentum and a filtered start, where the algorithm has them. */
static struct method with_everything(enum algorithm algorithm, const struct scene *scene, bool tv)
{
    struct method method = method_default();
    method.algorithm = algorithm;
    method.weights[PRIOR_TV] = tv ? 2e-4 : 0;
    if (algorithm != ALGORITHM_FBP) {
        method.iterations = 4;
        method.momentum = MOMENTUM_ON;
        method.start = START_FBP;
    }
    OK(method_complete(&method, &scene->geometry, &scene->grid, ERROR));
    return method;
}

START_TEST(four_slabs_agree_with_one_in_every_algorithm_and_strategy)
{
    struct scene scene = scene_create(SCENE_CONE, 22, 20);
    for (int tv = 0; tv < 2; tv++) {
        const struct method method = with_everything((enum algorithm)_i, &scene, tv);
        struct run_record one = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
        for (int i = 0; i < (tv ? STRATEGY_COUNT : 1); i++) {
            struct hardware *hardware = test_hardware(4, KERNELS_PORTABLE);
            hardware->exchange.strategy = strategy_at(i);
            struct run_record four = scene_solve(&scene, method, hardware);
            BELOW(relative_error(&four.volume, &one.volume), 1e-5);
            ck_assert_int_eq(four.usage.exchange.bytes,
                             four.usage.planned_bytes * MAX(four.iteration_count, 1));
            record_free(&four);
        }
        record_free(&one);
    }
    scene_free(&scene);
}
END_TEST

START_TEST(halos_pass_between_slabs_that_share_no_rows_or_one_worker)
{
    struct scene scene = scene_create(SCENE_PARALLEL, 22, 20);
    const struct method method = with_everything(ALGORITHM_OS_SART, &scene, true);
    struct run_record one = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
    struct hardware *hardware = test_hardware(2, KERNELS_PORTABLE);
    hardware->devices.entries[0].max_buffer = hardware->devices.entries[1].max_buffer = 20000;
    struct run_record cut = scene_solve(&scene, method, hardware);
    BELOW(relative_error(&cut.volume, &one.volume), 1e-5);
    ck_assert_int_eq(cut.usage.planned_bytes,
                     INT64_C(4) * 23 * 20 * 2 * method_demands(&method).halo_rounds);
    record_free(&one);
    record_free(&cut);
    scene_free(&scene);
}
END_TEST

START_TEST(the_automatic_weight_cleans_few_noisy_views)
{
    struct scene scene = scene_create(SCENE_CONE, 38, 20);
    OK(noise_add(&scene.projections, 1e3, 1, ERROR));
    struct hardware *hardware = test_hardware(_i ? 3 : 1, KERNELS_AUTO);
    hardware->sync = _i ? SYNC_ITERATION : SYNC_SUBSET;
    const struct problem problem = scene_problem(&scene);
    struct method method = test_method(10, 10);
    struct run_record plain = scene_solve(&scene, method, hardware);
    method.weights[PRIOR_TV] = WEIGHT_AUTO;
    OK(method_weigh_prior(&method, &problem, ERROR));
    struct run_record smooth = scene_solve(&scene, method, hardware);
    BELOW(relative_error(&smooth.volume, &scene.truth),
          0.7 * relative_error(&plain.volume, &scene.truth));
    ck_assert_int_eq(smooth.usage.exchange.bytes, 10 * smooth.usage.planned_bytes);
    record_free(&plain);
    record_free(&smooth);
    scene_free(&scene);
}
END_TEST

Suite *variation_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "variation");
    tcase_add_loop_test(tests, a_step_shrinks_by_the_weight_over_its_width, 0, 3);
    tcase_add_loop_test(tests, four_slabs_agree_with_one_in_every_algorithm_and_strategy, 0,
                        ALGORITHM_FBP + 1);
    tcase_add_test(tests, halos_pass_between_slabs_that_share_no_rows_or_one_worker);
    tcase_add_loop_test(tests, the_automatic_weight_cleans_few_noisy_views, 0, 2);
    return suite;
}
