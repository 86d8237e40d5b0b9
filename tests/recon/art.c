#include "tests/reference.h"
#include "tests/suites.h"

static struct method art(int views, int iterations)
{
    struct method method = test_method(views, iterations);
    method.algorithm = ALGORITHM_ART;
    method.relax = 0.8;
    return method;
}

/* Were two rays of a class to share a voxel, their order would show. */
START_TEST(art_equals_kaczmarz_one_ray_at_a_time)
{
    struct scene scene = scene_create((enum scene_kind)_i, 20, 13);
    scene.geometry.fades[0] = 9;
    scene.geometry.fades[1] = 4;
    for (int64_t i = 0; i < image_count(&scene.projections); i += 97)
        scene.projections.values[i] = NAN;
    struct problem problem = scene_problem(&scene);
    struct method method = art(13, 2);
    method.taper = _i == 1 ? 0.5 : 0;
    method.limits.low = _i % 2 ? -INFINITY : 0.001;
    method.limits.high = 0.04;

    double residual;
    struct image expected = reference_solve(&problem, &method, &residual);
    struct run_record got = {0};
    OK(reconstruct(
        (struct run){&problem, &method, .hardware = test_hardware(1 + _i % 3, KERNELS_AUTO)}, &got,
        ERROR));
    BELOW(relative_error(&got.volume, &expected), 1e-5);
    ck_assert_double_eq_tol(got.iterations[1].residual / residual, 1, 1e-4);
    image_free(&expected);
    record_free(&got);
    scene_free(&scene);
}
END_TEST

/* With no relaxation, the residual of x against y is |y - Ax| / |y| by ART's own projector. */
static double misfit_of(struct scene *scene, const struct image *x)
{
    struct problem problem = scene_problem(scene);
    problem.start = reader_of(x);
    struct method method = art(scene->geometry.view_count, 1);
    method.start = START_GIVEN;
    method.relax = 0;
    method.limits.low = -INFINITY;
    struct run_record record = {0};
    OK(reconstruct((struct run){&problem, &method, .hardware = test_hardware(2, KERNELS_AUTO)},
                   &record, ERROR));
    const double residual = record.iterations->residual;
    record_free(&record);
    return residual * residual * image_dot(&scene->projections, &scene->projections);
}

START_TEST(art_projects_by_josephs_method)
{
    struct scene scene = scene_create((enum scene_kind)_i, 20, 13);
    struct image *x = &scene.truth, *y = &scene.projections;
    random_fill(x, 1, -0.1, 0.3);
    random_fill(y, 2, -1, 2);
    struct image projected = reference_project_rays(&scene.geometry, &scene.grid, x);

    /* |y + Ax|^2 - |y - Ax|^2 = 4 <Ax, y>, over the rays that meet the grid. */
    for (int64_t i = 0; i < image_count(y); i++)
        y->values[i] *= projected.values[i] != 0 ? 1.0F : 0;
    const double minus = misfit_of(&scene, x);
    for (int64_t i = 0; i < image_count(x); i++)
        x->values[i] *= -1;
    ck_assert_double_eq_tol((misfit_of(&scene, x) - minus) / 4 / image_dot(&projected, y), 1, 1e-5);
    image_free(&projected);
    scene_free(&scene);
}
END_TEST

START_TEST(art_converges_when_slabs_meet_once_an_iteration)
{
    struct scene scene = scene_create(SCENE_CONE, 32, 48);
    struct hardware *hardware = test_hardware(3, KERNELS_AUTO);
    hardware->sync = SYNC_ITERATION;
    struct run_record record = scene_solve(&scene, art(48, 5), hardware);
    BELOW(relative_error(&record.volume, &scene.truth), 0.15);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

Suite *art_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "art");
    tcase_add_loop_test(tests, art_equals_kaczmarz_one_ray_at_a_time, 0, SCENE_FULL_COUNT);
    tcase_add_loop_test(tests, art_projects_by_josephs_method, 0, SCENE_COUNT);
    tcase_add_test(tests, art_converges_when_slabs_meet_once_an_iteration);
    return suite;
}
