#include "recon/solvers/convergence.h"
#include "tests/suites.h"

static struct convergence after(const struct method *method, const double *residuals, int count)
{
    struct convergence state = {0};
    for (int i = 0; i < count; i++)
        OK(convergence_record(&state, method, residuals[i], ERROR));
    return state;
}

START_TEST(momentum_builds_up_and_starts_again_when_the_residual_rises)
{
    const struct method method = test_method(1, 10);
    const double residuals[] = {1, 0.5, 0.3, 0.31, 0.2, 0.1},
                 expected[] = {0, 0, 0.25, 0.4, 0, 0, 0.25};
    for (int i = 0; i < COUNT(expected); i++) {
        const struct convergence state = after(&method, residuals, i);
        ck_assert_double_eq_tol(convergence_momentum(&state, &method), expected[i], 1e-12);
    }
}
END_TEST

START_TEST(only_a_tolerance_ends_a_stalled_run_early)
{
    struct method method = test_method(1, 10);
    const double residuals[] = {1, 0.5, 0.499, 0.4, 0.4, 0.4};
    for (int i = 0; i < 2 * COUNT(residuals); i++) {
        method.tolerance = i % 2 ? 0.01 : 0;
        const struct convergence state = after(&method, residuals, i / 2 + 1);
        ck_assert_int_eq(convergence_finished(&state, &method), i == 11);
    }
}
END_TEST

START_TEST(a_stated_relaxation_is_constant)
{
    struct scene scene = scene_create(SCENE_FAN, 20, 24);
    struct method method = method_default();
    method.relax = _i ? 0.7 : 0;
    OK(method_complete(&method, &scene.geometry, &scene.grid, ERROR));
    const double first = method.relax * convergence_step_length(&(struct convergence){0}, &method),
                 later = method.relax *
                         convergence_step_length(&(struct convergence){.done = 9}, &method);
    ck_assert(_i ? first == 0.7 && later == 0.7 : later < first);
    scene_free(&scene);
}
END_TEST

START_TEST(momentum_saves_half_of_the_iterations)
{
    struct scene scene = scene_create(SCENE_FAN, 38, 60);
    struct method method = test_method(1, 40);
    struct run_record plain = scene_solve(&scene, method, test_hardware(1, KERNELS_AUTO));
    method.momentum = MOMENTUM_ON;
    method.iterations = 20;
    struct run_record fast = scene_solve(&scene, method, test_hardware(1, KERNELS_AUTO));
    BELOW(fast.iterations[19].residual, plain.iterations[39].residual);
    record_free(&plain);
    record_free(&fast);
    scene_free(&scene);
}
END_TEST

START_TEST(momentum_leaves_a_high_relaxation_stable)
{
    struct scene scene = scene_create(SCENE_FAN, 38, 60);
    struct method method = test_method(1, 60);
    method.relax = (double[]){1.3, 1.5, 1.9}[_i];
    method.limits.low = -INFINITY;
    method.momentum = MOMENTUM_ON;
    struct run_record record = scene_solve(&scene, method, test_hardware(1, KERNELS_AUTO));
    BELOW(record.iterations[59].residual, 0.03);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

/* Halves saturate, so the residual need never become infinite. */
START_TEST(a_diverging_run_stops_and_gives_no_volume)
{
    struct scene scene = scene_create(SCENE_FAN, 38, 24);
    struct method method = test_method(1, 1000);
    method.relax = 3;
    method.limits.low = -INFINITY;
    const struct problem problem = scene_problem(&scene);
    struct run_record record = {0};
    FAILED(reconstruct(
               (struct run){&problem, &method,
                            .hardware = test_hardware(1, _i ? KERNELS_NO_PTX : KERNELS_PORTABLE)},
               &record, ERROR),
           "diverged");
    ck_assert(record.iteration_count < 10 && !record.volume.values);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

Suite *momentum_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "momentum");
    tcase_add_test(tests, momentum_builds_up_and_starts_again_when_the_residual_rises);
    tcase_add_test(tests, only_a_tolerance_ends_a_stalled_run_early);
    tcase_add_loop_test(tests, a_stated_relaxation_is_constant, 0, 2);
    tcase_add_test(tests, momentum_saves_half_of_the_iterations);
    tcase_add_loop_test(tests, momentum_leaves_a_high_relaxation_stable, 0, 3);
    tcase_add_loop_test(tests, a_diverging_run_stops_and_gives_no_volume, 0, 2);
    return suite;
}
