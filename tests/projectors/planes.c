/* The limits of the projectors that work through screens: poses that no scene has, and jobs that
 * outgrow the scratch buffer, the kernels' tables or local memory. */
#include "data/phantom/phantom.h"
#include "projectors/planes/batches.h"
#include "tests/reference.h"
#include "tests/suites.h"

static double tolerance(const struct hardware *hardware)
{
    return hardware->kernels == KERNELS_PORTABLE ? 1e-5 : 1e-3;
}

/* A scene with another grid or detector than it was made for, full of noise. */
static void refill(struct scene *scene)
{
    const struct geometry *scan = &scene->geometry;
    image_free(&scene->truth);
    image_free(&scene->projections);
    OK(image_create(&scene->truth, scene->grid.nx, scene->grid.ny, scene->grid.nz, ERROR));
    OK(image_create(&scene->projections, scan->columns, scan->rows, scan->view_count, ERROR));
    random_fill(&scene->truth, 1, 0, 1);
    random_fill(&scene->projections, 2, -1, 1);
}

static void expect_pair(const struct scene *scene, const struct hardware *hardware)
{
    struct usage usage;
    struct image projected = scene_project(scene, hardware, &usage);
    struct image rays = reference_project(&scene->geometry, &scene->grid, &scene->truth);
    struct image transposed = scene_backproject(scene, hardware);
    struct image voxels = reference_transpose(&scene->geometry, &scene->grid, &scene->projections);
    ck_assert_str_eq(usage.devices->kernels,
                     hardware->kernels == KERNELS_PORTABLE ? "portable" : "planes");
    BELOW(relative_error(&projected, &rays), tolerance(hardware));
    BELOW(relative_error(&transposed, &voxels), tolerance(hardware));
    image_free(&projected);
    image_free(&rays);
    image_free(&transposed);
    image_free(&voxels);
}

/* The second iteration of SIRT starts from voxels that are not 0, some of them at their limits. */
static void expect_sirt(const struct scene *scene, const struct hardware *hardware)
{
    const struct problem problem = scene_problem(scene);
    struct method method = test_method(1, 2);
    method.relax = 0.8;
    method.limits = (struct limits){-0.01, 0.015};
    struct image expected = reference_solve(&problem, &method, &(double){0});
    struct run_record got = scene_solve(scene, method, hardware);
    BELOW(relative_error(&got.volume, &expected), tolerance(hardware));
    image_free(&expected);
    record_free(&got);
}

/* How many screens SIRT has, and how many times their cells would fill the room for them. */
struct crowd {
    int screens;
    double batches;
};

static struct crowd crowd_of(const struct scene *scene, const struct hardware *hardware)
{
    struct linear_operator *op = NULL;
    OK(operator_plan(&op, hardware, &scene->geometry, &scene->grid,
                     (struct demands){.subsets = 1, .rounds = ROUNDS_BY_SUBSET}, ERROR));
    const struct projector *projector = op->pair.projectors;
    const struct screens *screens = &projector->screens;
    const int each = projector->tuning.halves ? 2 : 1;
    const struct crowd crowd = {screens->count, (double)screens->list[screens->count].cells.start /
                                                    each /
                                                    (double)projector->tuning.planes.cell_room};
    operator_free(op);
    return crowd;
}

static enum kernels floats_or_halves(int index)
{
    return index ? KERNELS_NO_PTX : KERNELS_PORTABLE;
}

static vec3 random_direction(struct dice *dice)
{
    const double z = random_between(dice, -1, 1), angle = random_between(dice, 0, 2 * M_PI);
    return (vec3){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
}

/* From any side, onto a detector that is turned, slanted and off centre, with oblong pixels. */
static struct view random_view(struct dice *dice, enum beam beam, double radius)
{
    const vec3 towards = random_direction(dice);
    const vec3 normal = vec3_step(towards, 0.3, random_direction(dice));
    const vec3 u = vec3_cross(normal, random_direction(dice)), v = vec3_cross(normal, u);
    const double pixel = exp(random_between(dice, -0.7, 1));
    return (struct view){
        vec3_scale(beam == BEAM_CONE ? radius * random_between(dice, 1.3, 5) : 1, towards),
        vec3_step(vec3_scale(-radius, towards), 3, random_direction(dice)),
        vec3_scale(pixel * random_between(dice, 0.7, 1.4) / vec3_length(u), u),
        vec3_scale((random_int(dice, 0, 1) ? pixel : -pixel) / vec3_length(v), v)};
}

START_TEST(any_pose_equals_the_reference)
{
    struct dice dice = {(uint64_t)_i};
    struct scene scene = {.grid = {.voxel = 1, .spacing = 1}};
    scene.grid.nx = random_int(&dice, 4, 30);
    scene.grid.ny = random_int(&dice, 4, 30);
    scene.grid.nz = random_int(&dice, 4, 30);
    const double radius = 1 + vec3_length((vec3){scene.grid.nx, scene.grid.ny, scene.grid.nz}) / 2;
    const int columns = random_int(&dice, 9, 40), rows = random_int(&dice, 9, 40);
    OK(geometry_create(&scene.geometry, _i % 3 ? BEAM_CONE : BEAM_PARALLEL, columns, rows, 40,
                       ERROR));
    for (int i = 0; i < scene.geometry.view_count; i++)
        scene.geometry.views[i] = random_view(&dice, scene.geometry.beam, radius);
    refill(&scene);
    expect_pair(&scene, test_hardware(1 + _i % 2 * 2, KERNELS_PORTABLE));
    expect_sirt(&scene, test_hardware(1 + _i % 2 * 2, KERNELS_PORTABLE));
    scene_free(&scene);
}
END_TEST

/* Screens cannot describe a fan. With one slice fewer than rows, each row lies between two slices.
 */
START_TEST(a_fan_that_is_no_stack_is_refused)
{
    struct scene scene = scene_create(SCENE_FAN, 20, 5);
    scene.grid.nz--;
    struct view_matrices matrices;
    REFUSED(matrices_create(&matrices, &scene.geometry, &scene.grid, ERROR), "between");
    matrices_free(&matrices);
    scene_free(&scene);
}
END_TEST

/* The source looks steeply down from close by. If the detector is also turned in its plane, the row
 * that sees straight down crosses the grid's shadow. */
START_TEST(a_view_whose_screens_fold_is_refused)
{
    const vec3 source = {13, 0, 22}, across = {0, 4, 0};
    const vec3 up = vec3_scale(1 / vec3_length(source), vec3_cross(source, across));
    const double turn = _i ? 0.75 : 0;
    struct scene scene = {.grid = {16, 16, 16, 1, 1}};
    OK(geometry_create(&scene.geometry, BEAM_CONE, 32, 32, 1, ERROR));
    scene.geometry.views[0] = (struct view){
        source, vec3_scale(-1, source), vec3_step(vec3_scale(cos(turn), across), sin(turn), up),
        vec3_step(vec3_scale(cos(turn), up), -sin(turn), across)};
    const struct hardware *hardware = test_hardware(1, KERNELS_PORTABLE);
    struct linear_operator *op = NULL;
    refill(&scene);
    if (_i)
        REFUSED(operator_plan(&op, hardware, &scene.geometry, &scene.grid,
                              (struct demands){.subsets = 1, .rounds = ROUNDS_BY_SUBSET}, ERROR),
                "oblique");
    else
        expect_pair(&scene, hardware);
    operator_free(op);
    scene_free(&scene);
}
END_TEST

/* Coarse pixels leave little room, since it grows with the rays. */
START_TEST(a_subset_may_take_several_batches)
{
    struct scene scene = scene_create(SCENE_COARSE_PIXELS, 38, 13);
    const struct hardware *hardware = test_hardware(1, floats_or_halves(_i));
    scene.geometry.fades[0] = 5;
    ck_assert_double_gt(crowd_of(&scene, hardware).batches, 2);
    expect_sirt(&scene, hardware);
    scene_free(&scene);
}
END_TEST

/* back.cl examines 128 screens at once. */
START_TEST(a_batch_may_have_more_than_128_screens)
{
    struct scene scene = scene_create(SCENE_FINE_PIXELS, 14, 60);
    const struct hardware *hardware = test_hardware(1, KERNELS_NO_PTX);
    const struct crowd crowd = crowd_of(&scene, hardware);
    ck_assert_double_gt(crowd.screens / ceil(crowd.batches), 128);
    expect_sirt(&scene, hardware);
    scene_free(&scene);
}
END_TEST

/* The most that a batch of a plain projection has. */
static int count_layers(const struct scene *scene, const struct hardware *hardware)
{
    struct linear_operator *op = NULL;
    OK(operator_plan(&op, hardware, &scene->geometry, &scene->grid,
                     (struct demands){.passes_rays = true}, ERROR));
    const struct projector *projector = op->pair.projectors;
    int layers = 0;
    for (int subset = 0; subset < op->pair.schedule.subset_count; subset++)
        for (struct span steps = op->pair.schedule.subsets[subset]; steps.first < steps.end;) {
            const struct batch batch = batch_of(projector, steps, FORWARDS);
            layers = MAX(layers, layers_of(projector, batch).layers);
            steps.first = batch.end_pose;
        }
    operator_free(op);
    return layers;
}

/* Tiles are up to 128 cells tall. A screen's planes are cut into layers if they would leave most
 * of the device's compute units idle. No deeper slab has windows of whole columns. */
START_TEST(a_grid_may_have_more_than_128_planes_and_slices)
{
    struct scene scene = scene_create(_i % 2 ? SCENE_TILTED : SCENE_TILTED_PARALLEL, 24, 5);
    struct hardware *hardware = test_hardware(1, _i == 5 ? KERNELS_GPU : floats_or_halves(_i >= 2));
    hardware->devices.entries->compute_units = _i < 4 ? 1 : 132;
    scene.grid = (struct grid){139, 11, 152, 0.125, 0.125};
    geometry_crop(&scene.geometry, (struct span){-4, 35}, (struct span){-8, 31});
    refill(&scene);
    ck_assert(_i < 4 || count_layers(&scene, hardware) > 1);
    expect_pair(&scene, hardware);
    scene_free(&scene);
}
END_TEST

/* Each batch has 3 views of 13 tiles. */
START_TEST(a_wide_grid_is_projected_in_passes)
{
    struct scene scene = scene_create(SCENE_TILTED, 24, 25);
    struct hardware *hardware = test_hardware(1, KERNELS_NO_PTX);
    hardware->devices.entries->compute_units = 1;
    scene.grid = (struct grid){790, 5, 9, 0.03, 0.03};
    refill(&scene);
    expect_pair(&scene, hardware);
    scene_free(&scene);
}
END_TEST

/* The views lie close to an axis of the grid, where the kernels' windows are smallest. */
START_TEST(the_tuned_kernels_work_in_32_kib_of_local_memory)
{
    struct scene scene = scene_create(SCENE_TILTED, 38, 130);
    scene.geometry.view_count = 5;
    struct hardware *hardware = test_hardware(1, KERNELS_NO_PTX);
    hardware->devices.entries->local_memory = 32 << 10;
    refill(&scene);
    expect_pair(&scene, hardware);
    expect_sirt(&scene, hardware);
    scene_free(&scene);
}
END_TEST

/* A CPU runs them through slow twins of the tensor helpers, so the jobs are tiny. */
START_TEST(the_tensor_kernels_equal_the_reference)
{
    struct scene scene = scene_create(SCENE_TILTED, 18, 5);
    const struct hardware *hardware = test_hardware(1, KERNELS_GPU);
    refill(&scene);
    expect_pair(&scene, hardware);
    expect_sirt(&scene, hardware);
    scene_free(&scene);
}
END_TEST

/* The rays are so steep that neighbouring planes of a back tile cannot share their loads. The grid
 * is too tall for forward windows of whole columns. */
START_TEST(the_tensor_kernels_take_a_tall_grid_in_a_very_wide_cone)
{
    struct scene scene = {.grid = {48, 40, 155, 1, 1}};
    struct orbit orbit = orbit_standard(BEAM_CONE, 48);
    orbit.sod = 62, orbit.sdd = 124, orbit.center_row = 77;
    OK(geometry_create(&scene.geometry, BEAM_CONE, 48, 155, 5, ERROR));
    geometry_fill_orbit(&scene.geometry, &orbit, (double[]){3, 43, 134, 190, 228});
    refill(&scene);
    expect_pair(&scene, test_hardware(1, KERNELS_GPU));
    scene_free(&scene);
}
END_TEST

/* With no limit to hold the voxels, any detail that a view amplifies grows without end. An empty
 * volume has an error of 1. */
static void expect_bounded(struct scene *scene, struct method method)
{
    method.limits.low = -INFINITY;
    struct run_record record = scene_solve(scene, method, test_hardware(1, KERNELS_PORTABLE));
    BELOW(relative_error(&record.volume, &scene->truth), 0.5);
    record_free(&record);
}

START_TEST(sart_stays_bounded_when_over_relaxed)
{
    const enum scene_kind kinds[] = {SCENE_HELIX, SCENE_TURNED_50, SCENE_TILTED_PARALLEL};
    struct scene scene = scene_create(kinds[_i % 3], 24, 60);
    struct method method = test_method(_i < 3 ? 60 : 30, 25);
    method.relax = _i < 3 ? 1.3 : 1.2; /* the latter is the most that takes the usual filter */
    expect_bounded(&scene, method);
    scene_free(&scene);
}
END_TEST

/* The filters sharpen most for voxels of 1.7 pixels. In a cone's first view, the cells line up with
 * the voxels. A relaxation of 0.8 is the most that may take the usual filter. */
static const struct {
    enum beam beam;
    double voxel, tilt, relax;
} strained[] = {{BEAM_PARALLEL, 1.7, 1, 0.8},   {BEAM_PARALLEL, 1.7, 1, 1.3},
                {BEAM_PARALLEL, 1.25, 1, 1.9},  {BEAM_CONE, 1.7, 0, 0.8},
                {BEAM_PARALLEL, 1.4, -30, 1.3}, {BEAM_CONE, 1.3, 30, 1.5},
                {BEAM_CONE, 1, 40, 1.9}};

START_TEST(sart_stays_bounded_with_large_voxels)
{
    const double voxel = strained[_i].voxel;
    struct scene scene = {.grid = {24, 24, 24, voxel, voxel}};
    struct orbit orbit = orbit_standard(strained[_i].beam, 42);
    orbit.tilt = strained[_i].tilt;
    double degrees[20];
    for (int i = 0; i < COUNT(degrees); i++)
        degrees[i] = (strained[_i].beam == BEAM_CONE ? 360.0 : 180.0) * i / COUNT(degrees);
    OK(geometry_create(&scene.geometry, strained[_i].beam, 42, 42, COUNT(degrees), ERROR));
    geometry_fill_orbit(&scene.geometry, &orbit, degrees);
    const struct ellipsoid ball = {1, {0.9, 0.9, 0.9}, {0, 0, 0}, 0};
    const struct phantom phantom = {&ball, .count = 1};
    OK(phantom_volume(phantom, &scene.grid, &scene.truth, ERROR));
    OK(phantom_project(phantom, &scene.grid, &scene.geometry, &scene.projections, ERROR));
    struct method method = test_method(COUNT(degrees), 50);
    method.relax = strained[_i].relax;
    expect_bounded(&scene, method);
    scene_free(&scene);
}
END_TEST

/* Every voxel of such a helix lies near an edge of the detector. */
START_TEST(a_helix_may_have_two_rows)
{
    struct scene scene = scene_create(SCENE_HELIX, 7, 160);
    struct run_record record =
        scene_solve(&scene, test_method(20, 10), test_hardware(1, KERNELS_PORTABLE));
    ck_assert_int_eq(scene.geometry.rows, 2);
    BELOW(relative_error(&record.volume, &scene.truth), 0.3);
    record_free(&record);
    scene_free(&scene);
}
END_TEST

/* A disc is round, so points at one distance from the axis must agree. (20, 0) and (16, 12) are
 * such a pair, and so are their halves and quarters. Seams would follow x and y. */
START_TEST(the_faces_of_a_flat_disc_have_no_seams)
{
    enum { SIZE = 65, MIDDLE = SIZE / 2 };
    const struct ellipsoid discs[] = {{1, {0.9, 0.9, 0.08}, {0, 0, 0.3}, 0},
                                      {1, {0.9, 0.9, 0.08}, {0, 0, -0.55}, 0}};
    struct scene scene = {.grid = {SIZE, SIZE, SIZE, 1, 1}};
    OK(geometry_standard(&scene.geometry, BEAM_CONE, SIZE, 128, ERROR));
    OK(phantom_project((struct phantom){discs, .count = COUNT(discs)}, &scene.grid, &scene.geometry,
                       &scene.projections, ERROR));
    struct run_record record =
        scene_solve(&scene, test_method(16, 4), test_hardware(1, KERNELS_PORTABLE));
    double worst = 0;
    for (int slice = 0; slice < SIZE; slice++)
        for (int k = 1; k <= 4; k++)
            worst = fmax(worst,
                         fabsf(image_row(&record.volume, slice, MIDDLE)[MIDDLE + 5 * k] -
                               image_row(&record.volume, slice, MIDDLE + 3 * k)[MIDDLE + 4 * k]));
    BELOW(worst, 0.1); /* cells that line up with the voxels give 0.13 */
    record_free(&record);
    scene_free(&scene);
}
END_TEST

Suite *planes_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "planes");
    tcase_add_loop_test(tests, any_pose_equals_the_reference, 0, 12);
    tcase_add_test(tests, a_fan_that_is_no_stack_is_refused);
    tcase_add_loop_test(tests, a_view_whose_screens_fold_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_subset_may_take_several_batches, 0, 2);
    tcase_add_test(tests, a_batch_may_have_more_than_128_screens);
    tcase_add_loop_test(tests, a_grid_may_have_more_than_128_planes_and_slices, 0, 6);
    tcase_add_test(tests, a_wide_grid_is_projected_in_passes);
    tcase_add_test(tests, the_tuned_kernels_work_in_32_kib_of_local_memory);
    tcase_add_test(tests, the_tensor_kernels_equal_the_reference);
    tcase_add_test(tests, the_tensor_kernels_take_a_tall_grid_in_a_very_wide_cone);
    tcase_add_loop_test(tests, sart_stays_bounded_when_over_relaxed, 0, 6);
    tcase_add_loop_test(tests, sart_stays_bounded_with_large_voxels, 0, COUNT(strained));
    tcase_add_test(tests, a_helix_may_have_two_rows);
    tcase_add_test(tests, the_faces_of_a_flat_disc_have_no_seams);
    return suite;
}
