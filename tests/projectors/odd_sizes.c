/* The kernels on sizes that fill no work-group, in jobs small enough for Oclgrind, which checks
 * each access. They have one worker, because Oclgrind crashes when two threads use it. */
#include "tests/reference.h"
#include "tests/scarcity.h"
#include "tests/suites.h"

static const struct method OS_SART = {ALGORITHM_OS_SART, 1, .subsets = 2},
                           SIRT = {ALGORITHM_SIRT, .iterations = 1},
                           MOMENTUM = {ALGORITHM_SIRT, 2, .momentum = MOMENTUM_ON},
                           ART = {ALGORITHM_ART, .iterations = 1},
                           CGLS = {ALGORITHM_CGLS, 2, .limits.low = NAN},
                           FISTA = {ALGORITHM_FISTA, 2, .subsets = 3, .weights[PRIOR_HUBER] = 1e-4,
                                    .edge = 1e-3},
                           FBP = {.algorithm = ALGORITHM_FBP},
                           SMOOTH_FBP = {ALGORITHM_FBP, .weights[PRIOR_TV] = 1e-4};

/* The grid is size + 1 by size - 2 by size - 1. */
static const struct {
    enum scene_kind kind;
    int size, views;
    enum kernels kernels;
    const char *variant;
    const struct method *method;
    int slabs; /* at least */
} jobs[] = {
    {SCENE_TILTED, 6, 3, KERNELS_AUTO, "portable", &MOMENTUM, 1},
    {SCENE_LAMINOGRAPHY, 6, 3, KERNELS_GPU, "planes", &OS_SART, 1},
    {SCENE_TOMOSYNTHESIS, 6, 3, KERNELS_NO_PTX, "portable", &OS_SART, 1},
    {SCENE_TURNED_50, 6, 3, KERNELS_AUTO, "portable", &OS_SART, 1},
    {SCENE_FAN, 6, 3, KERNELS_AUTO, "stack", &OS_SART, 1},
    {SCENE_PARALLEL, 10, 5, KERNELS_NO_PTX, "stack", &SIRT, 1},
    {SCENE_PARALLEL, 14, 5, KERNELS_GPU, "stack", &SIRT, 1}, /* the tensor kernels */
    {SCENE_CONE, 10, 3, KERNELS_NO_PTX, "planes", &OS_SART, 1},
    {SCENE_PARALLEL_COARSE, 6, 5, KERNELS_NO_PTX, "planes", &SIRT, 1},
    {SCENE_CONE, 6, 3, KERNELS_AUTO, "portable", &ART, 1},
    {SCENE_CONE, 6, 3, KERNELS_AUTO, "portable", &CGLS, 1},
    {SCENE_CONE, 8, 3, KERNELS_AUTO, "portable", &FISTA, 2},
    {SCENE_CONE, 6, 5, KERNELS_NO_PTX, "planes", &FBP, 1},
    {SCENE_FAN, 6, 5, KERNELS_NO_PTX, "stack", &SMOOTH_FBP, 1},
    {SCENE_CONE, 8, 5, KERNELS_AUTO, "portable", &SMOOTH_FBP, 2},
    {SCENE_CONE, 8, 3, KERNELS_AUTO, "portable", &OS_SART, 2},
};

START_TEST(an_odd_job_gives_what_the_reference_does)
{
    struct scene scene = scene_create(jobs[_i].kind, jobs[_i].size, jobs[_i].views);
    struct hardware *hardware = test_hardware(1, jobs[_i].kernels);
    struct method method = *jobs[_i].method;
    method.limits.high = INFINITY;
    OK(method_complete(&method, &scene.geometry, &scene.grid, ERROR));
    split_slabs(&scene, &method, jobs[_i].slabs, hardware);
    struct run_record record = scene_solve(&scene, method, hardware);
    BELOW(relative_error(&record.volume, &scene.truth), 0.7);
    /* The float64 reference has no FBP and no prior's steps. The portable kernels on one slab stand
     * in. */
    struct run_record expected = {0};
    const struct problem problem = scene_problem(&scene);
    if (method.algorithm == ALGORITHM_FBP || method_prior(&method))
        expected = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
    else
        expected.volume = reference_solve(&problem, &method, &(double){0});
    const bool halves =
        jobs[_i].kernels >= KERNELS_NO_PTX && strcmp(jobs[_i].variant, "portable") != 0;
    BELOW(relative_error(&record.volume, &expected.volume), halves ? 1e-3 : 1e-5);
    record_free(&expected);
    ck_assert_str_eq(record.usage.devices->kernels, jobs[_i].variant);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

START_TEST(thin_slabs_agree_with_one)
{
    struct scene scene = scene_create(SCENE_CONE, 18, 2);
    scene.grid.nz = 83;
    scene.grid.spacing = 0.25;
    const struct method method = test_method(2, 1);
    struct run_record one = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
    struct hardware *hardware = test_hardware(1, KERNELS_NO_PTX);
    split_slabs(&scene, &method, 5, hardware);
    struct run_record thin = scene_solve(&scene, method, hardware);
    BELOW(relative_error(&thin.volume, &one.volume), 1e-3);
    ck_assert_str_eq(thin.usage.devices->kernels, "planes");
    record_free(&one);
    record_free(&thin);
    scene_free(&scene);
}
END_TEST

Suite *odd_sizes_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "odd_sizes");
    tcase_add_loop_test(tests, an_odd_job_gives_what_the_reference_does, 0, COUNT(jobs) / 2);
    tests = add_case(suite, "more_odd_sizes"); /* so that two of Oclgrind's processes share them */
    tcase_add_loop_test(tests, an_odd_job_gives_what_the_reference_does, COUNT(jobs) / 2,
                        COUNT(jobs));
    tcase_add_test(tests, thin_slabs_agree_with_one);
    return suite;
}
