/* Every solver of the table through slabs, streaming, MPI and resuming, and CGLS against its
 * oracle.
 */
#include "tests/cli/shell.h"
#include "tests/reference.h"
#include "tests/scarcity.h"
#include "tests/suites.h"

static struct method method_for(int algorithm, const struct scene *scene, int iterations)
{
    struct method method = method_default();
    method.algorithm = (enum algorithm)algorithm;
    method.iterations = method_iterates(&method) ? iterations : 0;
    OK(method_complete(&method, &scene->geometry, &scene->grid, ERROR));
    const struct problem problem = scene_problem(scene);
    OK(method_weigh_prior(&method, &problem, ERROR));
    return method;
}

static void expect_volume(const struct scene *scene, struct method method,
                          const struct hardware *hardware, const struct image *expected)
{
    struct run_record got = scene_solve(scene, method, hardware);
    BELOW(relative_error(&got.volume, expected), 1e-5);
    ck_assert_int_eq(got.usage.exchange.bytes, got.usage.planned_bytes * got.iteration_count);
    record_free(&got);
}

START_TEST(slabs_and_streaming_change_only_the_rounding)
{
    struct scene scene = scene_create(SCENE_CONE, 32, 16);
    const struct method method = method_for(_i, &scene, 3);
    struct run_record one = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
    BELOW(relative_error(&one.volume, &scene.truth), 0.5);
    expect_volume(&scene, method, test_hardware(3, KERNELS_PORTABLE), &one.volume);
    struct hardware *hardware = test_hardware(1, KERNELS_PORTABLE);
    stream_slabs(&scene, &method, hardware);
    expect_volume(&scene, method, hardware, &one.volume);
    record_free(&one);
    scene_free(&scene);
}
END_TEST

#define SCAN "--beam cone --sod 60 --sdd 120 --pixel 2 --views 24"
#define JOB "sartre reconstruct p.tif " SCAN " --kernels portable --algorithm %s "

enum { WAY_PLAIN, WAY_STREAMED, WAY_RANKS };

#ifdef HAVE_MPI
enum { WAYS = WAY_RANKS + 1 };
#else
enum { WAYS = WAY_RANKS };
#endif

START_TEST(a_run_resumes_bit_for_bit_however_it_is_spread)
{
    const struct method method = {.algorithm = (enum algorithm)(_i / WAYS)};
    const int way = _i % WAYS;
    /* Without momentum's volume, SIRT's one subset leaves too little that could be streamed. */
    const char *name = method.algorithm == ALGORITHM_SIRT ? "sirt --momentum on"
                                                          : algorithm_names[method.algorithm];
    const char *launcher = way == WAY_RANKS ? MPIRUN "-n 2 " : "";
    const bool iterates = method_iterates(&method);
    const char *all = iterates ? "--iterations 3" : "";
    shell(0, "sartre phantom --size 20x20x40 " SCAN " --projections p.tif");
    shell(0, JOB "%s -o alone.tif --report r.json", name, all);
    char options[64] = "";
    if (way == WAY_STREAMED)
        snprintf(options, sizeof options, "--device-memory %.0f",
                 0.85 * report_number("r.json", "devices/0/planned_bytes"));
    const char *said = shell(0, "%s" JOB "%s %s -o whole.tif", launcher, name, options, all);
    ck_assert_int_eq(strstr(said, " streams ") != NULL, way == WAY_STREAMED);
    BELOW(file_error("whole.tif", "alone.tif"), 1e-5);
    if (!iterates)
        return;
    shell(0, "%s" JOB "%s --iterations 2 --checkpoint c -o part.tif", launcher, name, options);
    expect_words(shell(0, "cp -r c copy && %s" JOB "%s %s --checkpoint c --resume -o resumed.tif",
                       launcher, name, options, all),
                 "after iteration 2");
    ck_assert_double_eq(file_error("resumed.tif", "whole.tif"), 0);
    if (way != WAY_PLAIN) {
        shell(0, JOB "%s --checkpoint copy --resume -o moved.tif", name, all);
        BELOW(file_error("moved.tif", "alone.tif"), 1e-5);
    }
}
END_TEST

START_TEST(cgls_equals_its_float64_twin)
{
    struct scene scene = scene_create((enum scene_kind)_i, 20, 30);
    for (int64_t i = 0; i < image_count(&scene.projections); i += 97)
        scene.projections.values[i] = NAN;
    const struct problem problem = scene_problem(&scene);
    const struct method method = method_for(ALGORITHM_CGLS, &scene, 10);
    struct hardware *hardware = test_hardware(1 + _i % 3, KERNELS_AUTO);
    hardware->sync = _i % 2 ? SYNC_ITERATION : SYNC_SUBSET;
    double residual;
    struct image expected = reference_solve(&problem, &method, &residual);
    struct run_record got = scene_solve(&scene, method, hardware);
    BELOW(relative_error(&got.volume, &expected), 1e-4);
    ck_assert_double_eq_tol(got.iterations[9].residual / residual, 1, 1e-3);
    image_free(&expected);
    record_free(&got);
    scene_free(&scene);
}
END_TEST

START_TEST(cgls_serves_data_of_any_scale_and_an_empty_scan)
{
    struct scene scene = scene_create(SCENE_CONE, 12, 12);
    const struct method method = method_for(ALGORITHM_CGLS, &scene, 4);
    struct run_record plain = scene_solve(&scene, method, test_hardware(1, KERNELS_AUTO));
    const float factor = (float[]){0x1p-70F, 0x1p70F, 0}[_i];
    for (int64_t i = 0; i < image_count(&scene.projections); i++)
        scene.projections.values[i] *= factor;
    struct run_record scaled = scene_solve(&scene, method, test_hardware(1, KERNELS_AUTO));
    for (int64_t i = 0; i < image_count(&plain.volume); i++)
        plain.volume.values[i] *= factor;
    BELOW(image_difference(&scaled.volume, &plain.volume), 1e-6);
    record_free(&plain);
    record_free(&scaled);
    scene_free(&scene);
}
END_TEST

START_TEST(a_setting_that_the_solver_does_not_take_is_refused)
{
    static const char *const settings[] = {"tv 0.1",    "min 0",   "max 1",
                                           "subsets 2", "relax 1", "momentum on"};
    shell(0, "sartre phantom --size 8 " SCAN " --projections p.tif");
    for (int i = 0; i < COUNT(settings); i++) {
        char words[32];
        snprintf(words, sizeof words, "leave out --%.*s", (int)strcspn(settings[i], " "),
                 settings[i]);
        expect_words(shell(2, JOB "--%s -o v.tif", "cgls", settings[i]), words);
    }
    shell(0, JOB "--min none --tv 0 --init fbp -o v.tif", "cgls");
    shell(0, "sartre reconstruct --config v.tif -o again.tif && cmp v.tif again.tif");
}
END_TEST

Suite *solvers_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "solvers");
    tcase_add_loop_test(tests, slabs_and_streaming_change_only_the_rounding, 0, ALGORITHM_COUNT);
    tcase_add_loop_test(tests, a_run_resumes_bit_for_bit_however_it_is_spread, 0,
                        ALGORITHM_COUNT * WAYS);
    tcase_add_loop_test(tests, cgls_equals_its_float64_twin, 0, SCENE_FULL_COUNT);
    tcase_add_loop_test(tests, cgls_serves_data_of_any_scale_and_an_empty_scan, 0, 3);
    tcase_add_test(tests, a_setting_that_the_solver_does_not_take_is_refused);
    return suite;
}
