/* Every kernel variant against the float64 reference, on noise, which hides no error. */
#include "data/phantom/phantom.h"
#include "recon/operator/passes.h"
#include "recon/operator/transfer.h"
#include "tests/reference.h"
#include "tests/suites.h"

static const struct {
    enum scene_kind scene;
    enum kernels kernels;
    int slabs;
    const char *variant;
} cases[] = {
    {SCENE_PARALLEL, KERNELS_PORTABLE, 1, "stack"},
    {SCENE_FAN, KERNELS_PORTABLE, 2, "stack"},
    {SCENE_CONE, KERNELS_PORTABLE, 1, "portable"},
    {SCENE_PARALLEL_COARSE, KERNELS_PORTABLE, 2, "portable"},
    {SCENE_HELIX, KERNELS_PORTABLE, 2, "portable"},
    {SCENE_FLIPPED, KERNELS_PORTABLE, 2, "portable"},
    {SCENE_TILTED, KERNELS_PORTABLE, 2, "portable"},
    {SCENE_LAMINOGRAPHY, KERNELS_PORTABLE, 2, "portable"},
    {SCENE_TILTED_PARALLEL, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_TURNED_90, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_TURNED_50, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_TOMOSYNTHESIS, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_NEAR_SOURCE, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_FINE_PIXELS, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_COARSE_PIXELS, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_LONG_GRID, KERNELS_PORTABLE, 3, "portable"},
    {SCENE_TOMOSYNTHESIS, KERNELS_NO_PTX, 1, "portable"},
    {SCENE_PARALLEL, KERNELS_AUTO, 1, "stack"},
    {SCENE_FAN, KERNELS_AUTO, 2, "stack"},
    {SCENE_PARALLEL, KERNELS_GPU, 1, "stack"},
    {SCENE_PARALLEL, KERNELS_NO_PTX, 2, "stack"},
    {SCENE_FAN, KERNELS_NO_PTX, 2, "stack"},
    {SCENE_CONE, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_CONE, KERNELS_NO_PTX, 2, "planes"},
    {SCENE_PARALLEL_COARSE, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_HELIX, KERNELS_NO_PTX, 2, "planes"},
    {SCENE_FLIPPED, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_TILTED, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_LAMINOGRAPHY, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_TILTED_PARALLEL, KERNELS_NO_PTX, 2, "planes"},
    {SCENE_TURNED_90, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_TURNED_50, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_NEAR_SOURCE, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_FINE_PIXELS, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_COARSE_PIXELS, KERNELS_NO_PTX, 1, "planes"},
    {SCENE_LONG_GRID, KERNELS_NO_PTX, 1, "planes"},
};

static double tolerance(int index)
{
    const bool floats =
        cases[index].kernels == KERNELS_PORTABLE || strcmp(cases[index].variant, "portable") == 0;
    return floats ? 1e-5 : 3e-4;
}

START_TEST(forward_equals_the_reference)
{
    struct scene scene = scene_create(cases[_i].scene, 38, 13);
    random_fill(&scene.truth, 5, 0, 1);
    struct image expected = reference_project(&scene.geometry, &scene.grid, &scene.truth);
    struct usage usage;
    struct image got =
        scene_project(&scene, test_hardware(cases[_i].slabs, cases[_i].kernels), &usage);
    ck_assert_str_eq(usage.devices[0].kernels, cases[_i].variant);
    BELOW(relative_error(&got, &expected), tolerance(_i));
    image_free(&expected);
    image_free(&got);
    scene_free(&scene);
}
END_TEST

/* One unclamped SIRT step from zero is the backprojection of the measured rays. */
START_TEST(back_equals_the_reference)
{
    struct scene scene = scene_create(cases[_i].scene, 38, 13);
    random_fill(&scene.projections, 6, 0, 1);
    const struct problem problem = scene_problem(&scene);
    struct method method = test_method(1, 1);
    method.limits.low = -INFINITY;
    double residual;
    struct image expected = reference_solve(&problem, &method, &residual);
    struct run_record got =
        scene_solve(&scene, method, test_hardware(cases[_i].slabs, cases[_i].kernels));
    BELOW(relative_error(&got.volume, &expected), tolerance(_i));
    image_free(&expected);
    record_free(&got);
    scene_free(&scene);
}
END_TEST

START_TEST(the_backprojector_equals_the_references_transpose)
{
    struct scene scene = scene_create(cases[_i].scene, 38, 13);
    random_fill(&scene.projections, 7, -1, 1);
    struct image expected = reference_transpose(&scene.geometry, &scene.grid, &scene.projections);
    struct image got = scene_backproject(&scene, test_hardware(cases[_i].slabs, cases[_i].kernels));
    BELOW(relative_error(&got, &expected), tolerance(_i) == 1e-5 ? 1e-5 : 1e-3);
    image_free(&expected);
    image_free(&got);
    scene_free(&scene);
}
END_TEST

static const struct array rays = {"rays", .kind = ARRAY_RAYS},
                          smeared = {"smeared", .kind = ARRAY_VOLUME};

static struct linear_operator *plan_case(int index, const struct scene *scene)
{
    struct linear_operator *op = NULL;
    const struct demands demands = {3, .arrays = {{&measured_array, &rays, &smeared}, 3}};
    OK(operator_plan(&op, test_hardware(cases[index].slabs, cases[index].kernels), &scene->geometry,
                     &scene->grid, demands, ERROR));
    return op;
}

/* <A x, y> = <x, transpose(A) y>, for one subset and for all. */
START_TEST(the_backprojector_is_adjoint_to_the_projector)
{
    struct scene scene = scene_create(cases[_i].scene, 38, 13);
    random_fill(&scene.truth, 1, -0.1, 0.3);
    random_fill(&scene.projections, 2, -1, 2);
    const struct page_reader x = reader_of(&scene.truth), y = reader_of(&scene.projections);
    struct linear_operator *op = plan_case(_i, &scene);
    double forwards, backwards;
    OK(operator_open(op, ERROR));
    OK(operator_load(op, &volume_array, &x, ERROR));
    OK(operator_load_measured(op, &y, &forwards, ERROR));
    for (int subset = 1; subset >= EVERY_SUBSET; subset -= 2) {
        OK(operator_forward(op, subset, &volume_array, &rays, ERROR));
        OK(operator_adjoint(op, subset, &measured_array, &smeared, ERROR));
        OK(array_dot(op, &rays, &measured_array, &forwards, ERROR));
        OK(array_dot(op, &volume_array, &smeared, &backwards, ERROR));
        ck_assert_double_eq_tol(forwards / backwards, 1, tolerance(_i));
    }
    operator_free(op);
    scene_free(&scene);
}
END_TEST

/* A GPU never runs the variant that is meant for CPUs. */
START_TEST(every_variant_has_a_case)
{
    for (const struct variant *const *variant = variants; *variant; variant++) {
        int uses = !test_hardware(1, KERNELS_AUTO)->devices.entries->is_cpu;
        for (int i = 0; i < COUNT(cases); i++) {
            struct scene scene = scene_create(cases[i].scene, 17, 15);
            struct linear_operator *op = plan_case(i, &scene);
            uses += op->pair.projectors->variant == *variant;
            operator_free(op);
            scene_free(&scene);
        }
        ck_assert_msg(uses > 0, "no case runs a variant named %s", (*variant)->name);
    }
}
END_TEST

START_TEST(halves_serve_data_of_any_scale)
{
    struct scene scene = scene_create(_i % 2 ? SCENE_CONE : SCENE_PARALLEL, 38, 30);
    for (int64_t i = 0; i < image_count(&scene.projections); i++)
        scene.projections.values[i] *= _i < 2 ? 1e-6F : 1e6F;
    scene.geometry.fades[_i / 2] = 20;
    struct run_record tuned =
        scene_solve(&scene, test_method(5, 20), test_hardware(2, KERNELS_NO_PTX));
    struct run_record plain =
        scene_solve(&scene, test_method(5, 20), test_hardware(1, KERNELS_PORTABLE));
    BELOW(relative_error(&tuned.volume, &plain.volume), 1e-3);
    record_free(&tuned);
    record_free(&plain);
    scene_free(&scene);
}
END_TEST

/* As when a short object passes through a few views of a long helix. */
START_TEST(halves_serve_a_scan_whose_views_are_mostly_faint)
{
    struct scene scene = scene_create(SCENE_PARALLEL, 38, 60);
    const int64_t pixels = image_count(&scene.projections) / 60;
    for (int64_t i = 0; i < image_count(&scene.projections); i++)
        scene.projections.values[i] *= i / pixels == 7 ? 1 : 1e-6F;
    struct run_record tuned =
        scene_solve(&scene, test_method(1, 3), test_hardware(2, KERNELS_NO_PTX));
    struct run_record plain =
        scene_solve(&scene, test_method(1, 3), test_hardware(1, KERNELS_PORTABLE));
    BELOW(relative_error(&tuned.volume, &plain.volume), 1e-3);
    record_free(&tuned);
    record_free(&plain);
    scene_free(&scene);
}
END_TEST

START_TEST(wide_cones_and_long_helices_keep_the_tuned_kernels)
{
    struct scene scene = scene_create(_i ? SCENE_HELIX : SCENE_CONE, 64, 8);
    scene.grid.nz *= _i ? 16 : 1;
    struct hardware *hardware = test_hardware(1, KERNELS_NO_PTX);
    hardware->devices.entries->local_memory = 32 << 10;
    struct linear_operator *op = NULL;
    OK(operator_plan(&op, hardware, &scene.geometry, &scene.grid, (struct demands){.subsets = 1},
                     ERROR));
    ck_assert_str_eq(op->pair.projectors->variant->name, "planes");
    operator_free(op);
    scene_free(&scene);
}
END_TEST

/* Wider than a block of the forward pass, with more views than a batch of the backprojection; then
 * one view a subset, which changes the order of the groups. */
START_TEST(blocks_and_batches_change_nothing)
{
    struct geometry geometry;
    struct image projections;
    const bool cone = _i % 2;
    const struct grid grid = {cone ? 300 : 530, 21, 9, 1, 1};
    OK(geometry_standard(&geometry, cone ? BEAM_CONE : BEAM_PARALLEL, grid.nx, _i < 2 ? 72 : 8,
                         ERROR));
    geometry.rows = 9;
    OK(phantom_project(phantom_shepp_logan(), &grid, &geometry, &projections, ERROR));
    const struct scene scene = {geometry, grid, .projections = projections};
    const struct method method = test_method(_i < 2 ? 1 : 8, 3);
    struct run_record tuned = scene_solve(&scene, method, test_hardware(1, KERNELS_NO_PTX));
    struct run_record plain = scene_solve(&scene, method, test_hardware(1, KERNELS_PORTABLE));
    ck_assert_str_eq(tuned.usage.devices[0].kernels, cone ? "planes" : "stack");
    BELOW(relative_error(&tuned.volume, &plain.volume), 1e-3);
    record_free(&tuned);
    record_free(&plain);
    image_free(&projections);
    geometry_free(&geometry);
}
END_TEST

Suite *variants_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "variants");
    tcase_add_loop_test(tests, forward_equals_the_reference, 0, COUNT(cases));
    tcase_add_loop_test(tests, back_equals_the_reference, 0, COUNT(cases));
    tcase_add_loop_test(tests, the_backprojector_is_adjoint_to_the_projector, 0, COUNT(cases));
    tcase_add_loop_test(tests, the_backprojector_equals_the_references_transpose, 0, COUNT(cases));
    tcase_add_test(tests, every_variant_has_a_case);
    tcase_add_loop_test(tests, halves_serve_data_of_any_scale, 0, 4);
    tcase_add_loop_test(tests, blocks_and_batches_change_nothing, 0, 4);
    tcase_add_test(tests, halves_serve_a_scan_whose_views_are_mostly_faint);
    tcase_add_loop_test(tests, wide_cones_and_long_helices_keep_the_tuned_kernels, 0, 2);
    return suite;
}
