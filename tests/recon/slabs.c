/* However the volume is cut, the result is that of one device. */
#include "recon/operator/memory_plan.h"
#include "tests/suites.h"

static void expect_same_result(const struct scene *scene, const struct run_record *whole,
                               const struct hardware *hardware)
{
    struct run_record cut = scene_solve(scene, test_method(6, 3), hardware);
    BELOW(relative_error(&cut.volume, &whole->volume), 1e-5);
    ck_assert_double_eq_tol(cut.iterations[2].residual / whole->iterations[2].residual, 1, 1e-4);
    record_free(&cut);
}

static struct run_record solve_whole(const struct scene *scene)
{
    return scene_solve(scene, test_method(6, 3), test_hardware(1, KERNELS_PORTABLE));
}

START_TEST(two_three_four_and_nine_slabs_agree_with_one)
{
    struct scene scene = scene_create(SCENE_CONE, 38, 36);
    struct run_record whole = solve_whole(&scene);
    expect_same_result(&scene, &whole, test_hardware((int[]){2, 3, 4, 9}[_i], KERNELS_PORTABLE));
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

START_TEST(uneven_slabs_on_separate_devices_agree_in_every_geometry)
{
    struct scene scene = scene_create((enum scene_kind)_i, 24, 36);
    struct run_record whole = solve_whole(&scene);
    struct hardware *hardware = mixed_hardware(4);
    hardware->weights[0] = 3;
    hardware->weights[2] = 0.01;
    expect_same_result(&scene, &whole, hardware);
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

/* Only a sweep may round its rays. The whole is in float32, so the limit is that of the halves. */
START_TEST(slabs_of_halves_agree_with_one_through_narrow_messages)
{
    struct scene scene = scene_create(SCENE_CONE, 38, 36);
    struct run_record whole = solve_whole(&scene);
    const struct hardware *hardware = test_hardware(2, KERNELS_NO_PTX);
    struct run_record cut = scene_solve(&scene, test_method(6, 3), hardware);
    BELOW(relative_error(&cut.volume, &whole.volume), 2e-4);
    for (int sweeps = 0; sweeps < 2; sweeps++) {
        struct linear_operator *op = NULL;
        OK(operator_plan(&op, hardware, &scene.geometry, &scene.grid,
                         (struct demands){.subsets = 6, .sweeps = sweeps}, ERROR));
        ck_assert_int_eq(op->pair.plan.sharing.narrow, sweeps);
        operator_free(op);
    }
    record_free(&cut);
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

START_TEST(there_may_be_more_devices_than_slices)
{
    struct scene scene = scene_create(SCENE_CONE, 24, 12);
    scene.grid.nz = 2;
    struct run_record whole = solve_whole(&scene);
    expect_same_result(&scene, &whole, test_hardware(4, KERNELS_PORTABLE));
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

START_TEST(a_share_beyond_the_largest_buffer_becomes_several_slabs)
{
    struct scene scene = scene_create(SCENE_CONE, 38, 36);
    struct run_record whole = solve_whole(&scene);
    struct hardware *hardware = test_hardware(2, KERNELS_PORTABLE);
    hardware->devices.entries[0].max_buffer = hardware->devices.entries[1].max_buffer = 150000;
    expect_same_result(&scene, &whole, hardware);

    struct linear_operator *op = NULL;
    OK(operator_plan(&op, hardware, &scene.geometry, &scene.grid, (struct demands){.subsets = 6},
                     ERROR));
    ck_assert_int_gt(op->pair.plan.slab_count, 2);
    op->hardware.devices.entries[0].memory = 500000;
    REFUSED(memory_plan_check(op, ERROR), "the job needs");
    operator_free(op);
    record_free(&whole);
    scene_free(&scene);
}
END_TEST

START_TEST(a_run_repeats_bit_for_bit)
{
    struct scene scene = scene_create(SCENE_CONE, 38, 36);
    const struct hardware *hardware =
        test_hardware(_i ? 2 : 9, _i ? KERNELS_NO_PTX : KERNELS_PORTABLE);
    struct run_record first = scene_solve(&scene, test_method(6, 3), hardware);
    struct run_record second = scene_solve(&scene, test_method(6, 3), hardware);
    ck_assert_double_eq(relative_error(&first.volume, &second.volume), 0);
    ck_assert_double_eq(first.iterations[2].residual, second.iterations[2].residual);
    record_free(&first);
    record_free(&second);
    scene_free(&scene);
}
END_TEST

/* A band has some 5 rows beyond its slab's shadow on each side, so the scan must be tall enough. */
START_TEST(each_of_four_devices_holds_at_most_45_percent)
{
    struct scene scene = scene_create(SCENE_CONE, 128, 96);
    struct run_record one =
        scene_solve(&scene, test_method(20, 1), test_hardware(1, KERNELS_PORTABLE));
    struct run_record four =
        scene_solve(&scene, test_method(20, 1), test_hardware(4, KERNELS_PORTABLE));
    const int64_t whole = one.usage.devices[0].peak_bytes;
    ck_assert_int_gt(whole, 4 * (image_count(&scene.truth) + image_count(&scene.projections)));
    for (int i = 0; i < 4; i++)
        BELOW((double)four.usage.devices[i].peak_bytes / (double)whole, 0.45);
    record_free(&one);
    record_free(&four);
    scene_free(&scene);
}
END_TEST

Suite *slabs_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "slabs");
    tcase_add_loop_test(tests, two_three_four_and_nine_slabs_agree_with_one, 0, 4);
    tcase_add_loop_test(tests, uneven_slabs_on_separate_devices_agree_in_every_geometry, 0,
                        SCENE_FULL_COUNT);
    tcase_add_test(tests, slabs_of_halves_agree_with_one_through_narrow_messages);
    tcase_add_test(tests, there_may_be_more_devices_than_slices);
    tcase_add_test(tests, a_share_beyond_the_largest_buffer_becomes_several_slabs);
    tcase_add_loop_test(tests, a_run_repeats_bit_for_bit, 0, 2);
    tcase_add_test(tests, each_of_four_devices_holds_at_most_45_percent);
    return suite;
}
