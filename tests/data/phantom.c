#include "data/phantom/phantom.h"
#include "tests/reference.h"
#include "tests/suites.h"

START_TEST(a_ball_lies_and_projects_where_it_should)
{
    /* Radius 4 mm, at x = +5 and y = +2.5. */
    const struct ellipsoid ball = {0.5, {0.4, 0.4, 0.4}, {0.5, 0.25, 0}, 0};
    const struct grid grid = {40, 40, 40, 0.5, 0.5};
    struct geometry geometry;
    struct image volume, projections;
    OK(geometry_create(&geometry, BEAM_PARALLEL, 41, 1, 2, ERROR));
    geometry_fill_orbit(&geometry, &(struct orbit){.pixel = 0.5, .center = 20}, (double[]){0, 90});
    OK(phantom_project((struct phantom){&ball, .count = 1}, &grid, &geometry, &projections, ERROR));
    ck_assert_double_eq_tol(image_row(&projections, 0, 0)[30], 4, 1e-6);
    ck_assert_double_eq_tol(image_row(&projections, 1, 0)[25], 4, 1e-6);
    ck_assert_double_eq_tol(image_row(&projections, 1, 0)[29], sqrt(12), 1e-6);

    OK(phantom_volume((struct phantom){&ball, .count = 1}, &grid, &volume, ERROR));
    ck_assert_float_eq(image_row(&volume, 20, 9)[30], 0.5F);
    ck_assert_float_eq(image_row(&volume, 20, 30)[30], 0);
    double sum = 0;
    for (int64_t i = 0; i < image_count(&volume); i++)
        sum += volume.values[i] / 8;
    ck_assert_double_eq_tol(sum, 0.5 * 4 / 3 * M_PI * 64, 0.2);
    image_free(&volume);
    image_free(&projections);
    geometry_free(&geometry);
}
END_TEST

static const struct ellipsoid blob = {0.7, {0.3, 0.2, 0.15}, {0.3, -0.2, 0.4}, 0};

static double blob_at(vec3 point, const struct grid *grid)
{
    const double x = (2 * point.x / (grid->nx * grid->voxel) - blob.centre.x) / blob.radii.x;
    const double y = (2 * point.y / (grid->ny * grid->voxel) - blob.centre.y) / blob.radii.y;
    const double z = (2 * point.z / (grid->nz * grid->spacing) - blob.centre.z) / blob.radii.z;
    return blob.value * pow(fmax(1 - x * x - y * y - z * z, 0), 2);
}

/* Rows that a blob cannot shadow are skipped, and this would show if one too many were. */
START_TEST(a_blob_has_the_integrals_of_its_formula)
{
    struct scene scene = scene_create((enum scene_kind)_i, 24, 3);
    const struct grid *grid = &scene.grid;
    const struct phantom phantom = {&blob, 1, 1};
    struct image volume, projections;
    OK(phantom_volume(phantom, grid, &volume, ERROR));
    OK(phantom_project(phantom, grid, &scene.geometry, &projections, ERROR));
    const double step = grid->voxel / 8;
    float *want = scene.projections.values;
    for (int view = 0; view < projections.pages; view++)
        for (int i = 0; i < projections.rows * projections.columns; i++, want++) {
            const int row = i / projections.columns, column = i % projections.columns;
            const struct ray ray = geometry_ray(&scene.geometry, view, column, row);
            const vec3 stride = vec3_scale(step / vec3_length(ray.direction), ray.direction);
            *want = 0;
            for (int t = -160; t <= 160; t++)
                *want += (float)(step * blob_at(vec3_step(ray.origin, t, stride), grid));
        }
    BELOW(relative_error(&projections, &scene.projections), 1e-3);
    if (!grid_shows_sections(grid)) {
        double mean = 0;
        for (int64_t i = 0; i < image_count(&volume); i++)
            mean += volume.values[i] / (double)image_count(&volume);
        ck_assert_double_eq_tol(mean / (0.7 * 0.3 * 0.2 * 0.15 * 4 * M_PI / 105), 1, 1e-3);
    }
    image_free(&volume);
    image_free(&projections);
    scene_free(&scene);
}
END_TEST

/* Ties the oracle to exact integrals. What remains is the blur of the voxels. */
START_TEST(the_reference_projector_gives_the_analytic_integrals)
{
    struct scene scene = scene_create((enum scene_kind)_i, 64, 5);
    struct image projected = reference_project(&scene.geometry, &scene.grid, &scene.truth);
    struct image by_rays = reference_project_rays(&scene.geometry, &scene.grid, &scene.truth);
    const double blur = _i == SCENE_LONG_GRID ? 0.05 : 0.025; /* it is only 21 voxels wide */
    BELOW(relative_error(&projected, &scene.projections), blur);
    BELOW(relative_error(&by_rays, &scene.projections), blur);
    image_free(&projected);
    image_free(&by_rays);
    scene_free(&scene);
}
END_TEST

Suite *phantom_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "phantom");
    tcase_add_test(tests, a_ball_lies_and_projects_where_it_should);
    tcase_add_loop_test(tests, the_reference_projector_gives_the_analytic_integrals, 0,
                        SCENE_FULL_COUNT);
    tcase_add_loop_test(tests, a_blob_has_the_integrals_of_its_formula, 0, SCENE_TOMOSYNTHESIS);
    return suite;
}
