/* The stack variants on scans of many shapes. On a CPU, KERNELS_GPU runs the tensor kernels through
 * the twins of their helpers. */
#include "recon/operator/images.h"
#include "tests/reference.h"
#include "tests/scarcity.h"
#include "tests/suites.h"

extern const struct variant stack_tensors;

/* Voxels and rows are 1 mm apart, and the axis is off centre. */
static const struct stack {
    int nx, ny, nz, columns, rows, views;
    double pixel, degrees;
    double sod; /* 0 for a parallel beam */
    bool has_tensors;
} stacks[] = {
    {45, 38, 45, 53, 45, 14, 1, 180, 0, true},
    {29, 34, 16, 40, 12, 9, 1.6, 360, 0, true},   /* coarse pixels, and slices that no row sees */
    {27, 22, 14, 70, 18, 70, 0.55, 180, 0, true}, /* fine pixels, and many views */
    {41, 44, 30, 50, 30, 19, 1, 360, 130, true},
    {30, 27, 1, 33, 1, 11, 1, 360, 24, false}, /* one slice, and a source that nearly touches it */
    {19, 23, 5, 9, 5, 8, 4, 180, 0, false},
    {13, 12, 35, 120, 35, 6, 0.15, 200, 40, false},
};

static const enum kernels kinds[] = {KERNELS_PORTABLE, KERNELS_NO_PTX, KERNELS_GPU};

static struct scene noisy_scene(const struct stack *stack)
{
    struct scene scene = {.grid = {stack->nx, stack->ny, stack->nz, 1, 1}};
    const struct orbit orbit = {
        stack->sod, stack->sod, 1, stack->columns / 2.0 + 0.8, (stack->rows - 1) / 2.0, 0};
    double angles[100];
    for (int i = 0; i < stack->views; i++)
        angles[i] = stack->degrees * (i + sin(i) / 4) / stack->views;
    OK(geometry_create(&scene.geometry, stack->sod > 0 ? BEAM_FAN : BEAM_PARALLEL, stack->columns,
                       stack->rows, stack->views, ERROR));
    geometry_fill_orbit(&scene.geometry, &orbit, angles);
    for (struct view *view = scene.geometry.views; view < scene.geometry.views + stack->views;
         view++)
        view->u = vec3_scale(stack->pixel, view->u);
    OK(image_create(&scene.truth, stack->nx, stack->ny, stack->nz, ERROR));
    OK(image_create(&scene.projections, stack->columns, stack->rows, stack->views, ERROR));
    random_fill(&scene.truth, 1, -1, 1);
    random_fill(&scene.projections, 2, -1, 1);
    return scene;
}

/* With all views in one subset. */
static struct linear_operator *open_pair(const struct scene *scene, enum kernels kernels)
{
    struct linear_operator *op = NULL;
    OK(operator_plan(&op, test_hardware(1, kernels), &scene->geometry, &scene->grid,
                     (struct demands){.subsets = 1}, ERROR));
    OK(operator_open(op, ERROR));
    ck_assert_str_eq(op->pair.projectors->variant->name, "stack");
    return op;
}

static double tolerance(enum kernels kernels)
{
    return kernels == KERNELS_PORTABLE ? 1e-5 : 1e-3;
}

static void expect_solution(const struct scene *scene, struct method method, enum kernels kernels)
{
    const struct problem problem = scene_problem(scene);
    struct image expected = reference_solve(&problem, &method, &(double){0});
    struct run_record got = scene_solve(scene, method, test_hardware(1, kernels));
    BELOW(relative_error(&got.volume, &expected), tolerance(kernels));
    image_free(&expected);
    record_free(&got);
}

/* The first step of CGLS is a multiple of the transpose's result. */
START_TEST(every_kernel_equals_the_reference_on_noise)
{
    const struct stack *stack = &stacks[_i / COUNT(kinds)];
    const enum kernels kernels = kinds[_i % COUNT(kinds)];
    struct scene scene = noisy_scene(stack);
    struct method method = test_method(1, 1);
    method.limits.low = -INFINITY;
    /* OS-SART also weights the views. That needs no test on the finest pixels, where the rounding
     * of positions alone takes nearly all of the tolerance. */
    method.algorithm = stack->pixel < 0.5 ? ALGORITHM_SIRT : ALGORITHM_OS_SART;
    expect_solution(&scene, method, kernels);
    method.algorithm = ALGORITHM_CGLS;
    expect_solution(&scene, method, kernels);

    struct linear_operator *op = open_pair(&scene, kernels);
    const struct device_info *device = op->hardware.devices.entries;
    if (device->is_cpu || device->compute_capability >= 80)
        ck_assert_int_eq(op->pair.projectors->variant == &stack_tensors,
                         kernels == KERNELS_GPU && stack->has_tensors);
    struct image expected = reference_project(&scene.geometry, &scene.grid, &scene.truth);
    OK(operator_project(op, &scene.truth, &scene.projections, ERROR));
    BELOW(relative_error(&scene.projections, &expected), tolerance(kernels));
    image_free(&expected);
    operator_free(op);
    scene_free(&scene);
}
END_TEST

/* On a large grid, the rays of a few views spread until they fill a window of the tensor kernel. */
START_TEST(a_window_holds_all_that_its_rays_sample)
{
    const struct stack stack = {250, 243, 10, 330, 10, 14, 1, 180, 0, true};
    struct scene scene = noisy_scene(&stack);
    struct linear_operator *op = open_pair(&scene, KERNELS_GPU);
    struct image expected = reference_project(&scene.geometry, &scene.grid, &scene.truth);
    OK(operator_project(op, &scene.truth, &scene.projections, ERROR));
    BELOW(relative_error(&scene.projections, &expected), 1e-3);
    image_free(&expected);
    operator_free(op);
    scene_free(&scene);
}
END_TEST

/* Each slice has one voxel of 1, so its projection is a column of the matrix. The grid is so long
 * that float32 rounds positions by more than the tolerance: both kernels must round alike. */
START_TEST(the_backprojector_is_the_transpose_far_from_the_origin)
{
    const struct stack stack = {900, 24, 32, 700, 32, 7, 1, 360, _i % 2 ? 4000 : 0, true};
    struct scene scene = noisy_scene(&stack);
    struct linear_operator *op = open_pair(&scene, kinds[_i / 2]);
    struct image smeared, columns;
    OK(image_create(&smeared, stack.nx, stack.ny, stack.nz, ERROR));
    OK(image_create(&columns, stack.columns, stack.rows, stack.views, ERROR));
    OK(operator_backproject(op, &scene.projections, &smeared, ERROR));
    memset(scene.truth.values, 0, sizeof(float) * (size_t)image_count(&scene.truth));
    for (int z = 0; z < stack.nz; z++)
        image_row(&scene.truth, z, z % stack.ny)[29L * z] = 1;
    OK(operator_project(op, &scene.truth, &columns, ERROR));

    double misfit = 0, size = 0;
    for (int z = 0; z < stack.nz; z++) {
        double expected = 0;
        for (int view = 0; view < stack.views; view++)
            for (int column = 0; column < stack.columns; column++)
                expected += (double)image_row(&columns, view, z)[column] *
                            image_row(&scene.projections, view, z)[column];
        misfit += pow(image_row(&smeared, z, z % stack.ny)[29L * z] - expected, 2);
        size += expected * expected;
    }
    BELOW(sqrt(misfit / size), tolerance(kinds[_i / 2]));
    image_free(&smeared);
    image_free(&columns);
    operator_free(op);
    scene_free(&scene);
}
END_TEST

/* Its subsets have enough views for the tensor kernels. */
static const struct stack small = {21, 18, 32, 26, 32, 15, 1, 180, 0, true};

START_TEST(an_absurd_pixel_changes_no_other_slice)
{
    enum { SLICE = 13 };
    struct scene scene = noisy_scene(&small);
    struct method method = test_method(3, 2);
    method.limits.low = -INFINITY;
    expect_solution(&scene, method, kinds[_i]);
    struct run_record clean = scene_solve(&scene, method, test_hardware(1, kinds[_i]));
    image_row(&scene.projections, 4, SLICE)[11] = 1e9F;
    struct run_record spoilt = scene_solve(&scene, method, test_hardware(1, kinds[_i]));
    const size_t bytes = sizeof(float) * (size_t)small.nx * (size_t)small.ny;
    for (int z = 0; z < small.nz; z++)
        ck_assert_int_eq(
            memcmp(image_row(&clean.volume, z, 0), image_row(&spoilt.volume, z, 0), bytes) != 0,
            z == SLICE);
    expect_solution(&scene, method, kinds[_i]);
    record_free(&clean);
    record_free(&spoilt);
    scene_free(&scene);
}
END_TEST

/* The scales of the halves must follow voxels that a limit, and not a ray, has raised. */
START_TEST(a_lower_limit_may_lie_far_above_the_rays)
{
    struct scene scene = noisy_scene(&small);
    struct method method = test_method(3, 1);
    method.limits.low = 1e4;
    const struct problem problem = scene_problem(&scene);
    double residual;
    struct image expected = reference_solve(&problem, &method, &residual);
    struct run_record got = scene_solve(&scene, method, test_hardware(1, kinds[_i]));
    BELOW(fabs(got.iterations[0].residual / residual - 1), 1e-3);
    image_free(&expected);
    record_free(&got);
    scene_free(&scene);
}
END_TEST

/* Streamed slabs share one packed copy, but each must keep its own scales. */
START_TEST(slabs_and_streaming_change_no_bit)
{
    const struct stack stack = {41, 38, 192, 46, 192, 15, 1, 180, 0, true};
    struct scene scene = noisy_scene(&stack);
    const struct method method = test_method(3, 2);
    struct run_record one = scene_solve(&scene, method, test_hardware(1, KERNELS_NO_PTX));
    struct hardware *hardware = test_hardware(2, KERNELS_NO_PTX);
    stream_slabs(&scene, &method, hardware);
    struct run_record streamed = scene_solve(&scene, method, hardware);
    ck_assert(relative_error(&streamed.volume, &one.volume) == 0);
    record_free(&one);
    record_free(&streamed);
    scene_free(&scene);
}
END_TEST

/* FBP takes 12 batches of views, so there must be many for the tensor kernels to take them. */
START_TEST(tensors_serve_several_slabs_and_filtered_rays)
{
    const struct stack stack = {26, 25, 30, 33, 30, 60, 1, 360, _i ? 150 : 0, true};
    struct scene scene = noisy_scene(&stack);
    struct method method = test_method(5, 1);
    method.start = START_FBP;
    struct run_record plain = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
    struct run_record tuned = scene_solve(&scene, method, test_hardware(2, KERNELS_GPU));
    BELOW(relative_error(&tuned.volume, &plain.volume), 1e-3);
    record_free(&plain);
    record_free(&tuned);
    scene_free(&scene);
}
END_TEST

Suite *stack_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "stack");
    tcase_add_loop_test(tests, every_kernel_equals_the_reference_on_noise, 0,
                        COUNT(stacks) * COUNT(kinds));
    tcase_add_loop_test(tests, the_backprojector_is_the_transpose_far_from_the_origin, 0,
                        2 * COUNT(kinds));
    tcase_add_loop_test(tests, an_absurd_pixel_changes_no_other_slice, 0, COUNT(kinds));
    tcase_add_loop_test(tests, a_lower_limit_may_lie_far_above_the_rays, 1, COUNT(kinds));
    tcase_add_test(tests, a_window_holds_all_that_its_rays_sample);
    tcase_add_test(tests, slabs_and_streaming_change_no_bit);
    tcase_add_loop_test(tests, tensors_serve_several_slabs_and_filtered_rays, 0, 2);
    return suite;
}
