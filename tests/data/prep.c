#include "data/phantom/phantom.h"
#include "data/prep/attenuation.h"
#include "data/prep/resample.h"
#include "tests/suites.h"

START_TEST(counts_become_attenuation_and_bad_rays_are_left_out)
{
    float counts[] = {60, 110, 10, 5, NAN, INFINITY, 60, 5};
    float flat[] = {110, 110, 110, 110, 110, 110, 10, 8}, dark[] = {10, 10, 10, 10, 10, 10, 10, 10};
    const struct levels levels = {{8, 1, 1, flat}, {8, 1, 1, dark}, .white = 0};
    ck_assert_int_eq(attenuation_of_row(counts, 8, 0, 0, &levels), 6);
    ck_assert_double_eq_tol(counts[0], log(2), 1e-6);
    ck_assert_float_eq(counts[1], 0);
    for (int i = 2; i < COUNT(counts); i++)
        ck_assert_float_nan(counts[i]);
}
END_TEST

START_TEST(only_rays_far_beyond_the_object_are_absurd)
{
    float thin[] = {0, 1, 2, 3, -1e9F, 1e9F, 0, 65535}, thick[] = {0, 3e6F, 2e6F, 4e6F, 0, 1e9F};
    const float absurd = attenuation_find_absurd(&(struct image){COUNT(thin), 1, 1, thin});
    ck_assert(isnan(thin[4]) && isnan(thin[5]) && thin[3] == 3 && thin[7] == 65535);
    ck_assert_float_eq(attenuation_find_absurd(&(struct image){COUNT(thick), 1, 1, thick}), 2e10F);
    ck_assert_float_eq(thick[5], 1e9F);
    float impulse[] = {0, 0, 1e9F, 0, 0};
    ck_assert_float_eq(attenuation_find_absurd(&(struct image){COUNT(impulse), 1, 1, impulse}), 0);
    ck_assert_float_eq(impulse[2], 1e9F);

    float row[37] = {[5] = 9e4F, [20] = -2e5F, [36] = 1e9F};
    ck_assert_int_eq(attenuation_of_row(row, COUNT(row), 0, 0, &(struct levels){.absurd = absurd}),
                     2);
    ck_assert(row[5] == 9e4F && isnan(row[20]) && isnan(row[36]));
}
END_TEST

START_TEST(a_resampled_detector_matches_its_new_geometry)
{
    const double ratio = (double[]){0.5, 2, 3.2, 2, 4}[_i];
    const struct ellipsoid wide = {1, {3, 2, 3}, {0.3, 0, 0.4}, 30}; /* smooth on the detector */
    struct scene scene = scene_create(_i < 3 ? SCENE_CONE : SCENE_PARALLEL, 24, 5);
    struct image original, resampled, exact;
    OK(phantom_project((struct phantom){&wide, .count = 1}, &scene.grid, &scene.geometry, &original,
                       ERROR));
    const struct grid grid = grid_default(&scene.geometry, ratio * scene.grid.voxel);
    struct resampling resampling;
    struct page_reader reader = reader_of(&original);
    ck_assert(resample_for_grid(&resampling, &reader, &scene.geometry, &grid));
    OK(reader_load(&reader, &resampled, ERROR));
    image_free(&original);
    ck_assert_double_eq_tol(geometry_pitch(&scene.geometry).column / grid.voxel, 1, 0.1);
    OK(phantom_project((struct phantom){&wide, .count = 1}, &scene.grid, &scene.geometry, &exact,
                       ERROR));
    BELOW(relative_error(&resampled, &exact), 3e-3);
    struct view_matrices matrices;
    OK(matrices_create(&matrices, &scene.geometry, &grid, ERROR));
    ck_assert_int_eq(matrices.alignment == ALIGNMENT_STACK, scene.geometry.beam == BEAM_PARALLEL);
    matrices_free(&matrices);
    image_free(&resampled);
    image_free(&exact);
    scene_free(&scene);
}
END_TEST

/* An object that the grid holds, one that is wider than the detector's field, and a taller one. */
START_TEST(margins_remove_the_bright_rim_and_end_slices)
{
    static const vec3 radii[] = {{0.6, 0.6, 0.6}, {1.6, 1.6, 0.6}, {0.7, 0.7, 4}};
    const struct ellipsoid object = {1, radii[_i], {0, 0, 0}, 0};
    struct scene scene = scene_create(SCENE_CONE, 24, 48);
    image_free(&scene.projections);
    OK(phantom_project((struct phantom){&object, .count = 1}, &scene.grid, &scene.geometry,
                       &scene.projections, ERROR));
    struct problem problem = scene_problem(&scene);
    struct run_record plain =
        scene_solve(&scene, test_method(12, 4), test_hardware(1, KERNELS_AUTO));
    struct selection selection = {0};
    OK(extend_for_grid(EXTEND_AUTO, 0, 0, &selection, &problem.projections, &scene.geometry,
                       &scene.grid, &problem.margins, ERROR));
    ck_assert_int_eq(problem.margins.around > 0, _i == 1);
    ck_assert(_i == 1 || (problem.margins.above > 0) == (_i == 2));

    const struct method method = test_method(12, 4);
    struct run_record extended = {0};
    OK(reconstruct((struct run){&problem, &method, .hardware = test_hardware(3, KERNELS_AUTO)},
                   &extended, ERROR));
    BELOW(image_statistics(&extended.volume).high, 1.5);
    ck_assert(_i == 0 || image_statistics(&plain.volume).high > 1.5);
    selection_free(&selection);
    record_free(&extended);
    record_free(&plain);
    scene_free(&scene);
}
END_TEST

/* Checks that each slice has the mass of the rod's section, and returns the residual. */
static double solve_rod(enum beam beam, double voxel, int slices)
{
    const int width = (int)(24 / voxel);
    const struct ellipsoid rod = {1, {0.7, 0.7, 100}, {0, 0, 0}, 0};
    struct geometry geometry;
    struct image projections;
    OK(geometry_standard(&geometry, beam, 24, 36, ERROR));
    OK(phantom_project((struct phantom){&rod, .count = 1}, &(struct grid){24, 24, 24, 1, 1},
                       &geometry, &projections, ERROR));
    struct problem problem = {&geometry, reader_of(&projections),
                              .grid = {width, width, slices, voxel, voxel}};
    struct resampling resampling;
    struct selection selection = {0};
    resample_for_grid(&resampling, &problem.projections, &geometry, &problem.grid);
    OK(extend_for_grid(EXTEND_AUTO, 0, 0, &selection, &problem.projections, &geometry,
                       &problem.grid, &problem.margins, ERROR));
    const struct method method = test_method(12, 10);
    struct run_record record = {0};
    OK(reconstruct((struct run){&problem, &method, .hardware = test_hardware(2, KERNELS_AUTO)},
                   &record, ERROR));
    for (int slice = 0; slice < slices; slice++) {
        double sum = 0;
        for (int i = 0; i < width * width; i++)
            sum += image_row(&record.volume, slice, 0)[i];
        ck_assert_double_eq_tol(sum * voxel * voxel / (M_PI * 8.4 * 8.4), 1, 0.03);
    }
    const double residual = record.iterations[9].residual;
    selection_free(&selection);
    record_free(&record);
    image_free(&projections);
    geometry_free(&geometry);
    return residual;
}

/* Rows between two slices cannot see them alternate, so an error at the ends would spread. Coarse
 * voxels cannot fit the rod's sharp rim, so their residual is judged by that of a taller grid. */
START_TEST(a_short_grid_in_a_tall_object_has_even_slices)
{
    const enum beam beam = _i % 2 ? BEAM_CONE : BEAM_PARALLEL;
    const double voxel = (double[]){1, 1, 1, 0.8, 0.5, 1.4}[_i / 2];
    const double residual = solve_rod(beam, voxel, (int[]){1, 5, 6, 16, 11, 4}[_i / 2]);
    BELOW(residual, voxel > 1 ? 1.02 * solve_rod(beam, voxel, 10) : 0.05);
}
END_TEST

Suite *prep_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "prep");
    tcase_add_test(tests, counts_become_attenuation_and_bad_rays_are_left_out);
    tcase_add_test(tests, only_rays_far_beyond_the_object_are_absurd);
    tcase_add_loop_test(tests, a_resampled_detector_matches_its_new_geometry, 0, 5);
    tcase_add_loop_test(tests, margins_remove_the_bright_rim_and_end_slices, 0, 3);
    tcase_add_loop_test(tests, a_short_grid_in_a_tall_object_has_even_slices, 0, 12);
    return suite;
}
