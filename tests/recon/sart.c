#include "tests/reference.h"
#include "tests/suites.h"

/* SIRT, OS-SART and SART, with both limits, a taper, fading sides and rays left out. */
START_TEST(each_algorithm_equals_its_float64_reference)
{
    struct scene scene = scene_create(SCENE_CONE, 20, 22);
    scene.geometry.fades[0] = 9;
    scene.geometry.fades[1] = 4;
    for (int64_t i = 0; i < image_count(&scene.projections); i += 97)
        scene.projections.values[i] = NAN;
    const struct problem problem = scene_problem(&scene);
    struct method method = test_method((int[]){1, 5, 22}[_i], 4);
    method.relax = 0.8;
    method.taper = _i == 1 ? 0.5 : 0;
    method.limits.low = 0.001;
    method.limits.high = 0.04;

    double residual;
    struct image expected = reference_solve(&problem, &method, &residual);
    struct run_record got = {0};
    OK(reconstruct((struct run){&problem, &method, .hardware = test_hardware(3, KERNELS_PORTABLE)},
                   &got, ERROR));
    BELOW(relative_error(&got.volume, &expected), 1e-5);
    ck_assert_double_eq_tol(got.iterations[3].residual / residual, 1, 1e-4);
    image_free(&expected);
    record_free(&got);
    scene_free(&scene);
}
END_TEST

START_TEST(the_defaults_recover_the_phantom)
{
    const bool other_algorithm =
        _i >= SCENE_LAMINOGRAPHY; /* which leaves a cone of frequencies out */
    struct scene scene = scene_create(other_algorithm ? SCENE_FAN : (enum scene_kind)_i, 38,
                                      _i == SCENE_HELIX ? 181 : 60);
    struct method method = method_default();
    if (other_algorithm)
        method.algorithm = _i == SCENE_LAMINOGRAPHY ? ALGORITHM_SART : ALGORITHM_SIRT;
    OK(method_complete(&method, &scene.geometry, &scene.grid, ERROR));
    struct run_record record = scene_solve(&scene, method, test_hardware(1, KERNELS_AUTO));
    BELOW(relative_error(&record.volume, &scene.truth), 0.12);
    BELOW(record.iterations[method.iterations - 1].residual, 0.03);
    ck_assert_float_eq(image_statistics(&record.volume).low, 0);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

Suite *sart_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "sart");
    tcase_add_loop_test(tests, each_algorithm_equals_its_float64_reference, 0, 3);
    tcase_add_loop_test(tests, the_defaults_recover_the_phantom, 0, SCENE_COUNT + 1);
    return suite;
}
