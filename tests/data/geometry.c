#include "tests/suites.h"

static void expect_near(vec3 a, double x, double y, double z)
{
    BELOW(vec3_length(vec3_sub(a, (vec3){x, y, z})), 1e-9);
}

static struct geometry circle(enum beam beam, const double *angles, int count)
{
    struct geometry geometry;
    OK(geometry_create(&geometry, beam, 11, 5, count, ERROR));
    geometry_fill_orbit(&geometry, &(struct orbit){100, 250, 0.5, 4, 2, 0}, angles);
    return geometry;
}

START_TEST(a_circle_follows_the_convention)
{
    struct geometry geometry = circle(BEAM_CONE, (double[]){0, 90}, 2);
    expect_near(geometry.views[0].source, 0, -100, 0);
    expect_near(geometry.views[0].detector, 0.5, 150, 0);
    expect_near(geometry.views[0].u, 0.5, 0, 0);
    expect_near(geometry.views[1].source, 100, 0, 0);
    expect_near(geometry.views[1].u, 0, 0.5, 0);
    expect_near(geometry.views[1].v, 0, 0, 0.5);
    expect_near(geometry_ray(&geometry, 1, 4, 2).origin, 0, 0, 0);
    const struct grid grid = grid_default(&geometry, 0), coarse = grid_default(&geometry, 0.6);
    ck_assert(grid.nx == 11 && grid.ny == 11 && grid.nz == 5);
    ck_assert_double_eq_tol(grid.voxel, 0.2, 1e-12);
    ck_assert(coarse.nx == 4 && coarse.nz == 2);
    geometry_free(&geometry);
}
END_TEST

START_TEST(a_tilted_axis_leans_to_higher_columns_in_later_rows)
{
    struct geometry geometry = circle(_i ? BEAM_CONE : BEAM_PARALLEL, (double[]){0}, 1);
    geometry_fill_orbit(&geometry, &(struct orbit){100, 250, 0.5, 4, -3, 10}, (double[]){70});
    for (int row = 0; row < 5; row++) {
        const vec3 point = geometry_ray(&geometry, 0, 4 + (row + 3) * tan(10 * DEGREE), row).origin;
        expect_near(point, 0, 0, (row - 2) * (_i ? 0.2 : 0.5) / cos(10 * DEGREE));
    }
    geometry_free(&geometry);
}
END_TEST

START_TEST(points_on_a_ray_land_on_its_pixel)
{
    static const enum alignment expected[SCENE_COUNT] = {
        ALIGNMENT_STACK,   ALIGNMENT_STACK,   ALIGNMENT_UPRIGHT, ALIGNMENT_UPRIGHT,
        ALIGNMENT_UPRIGHT, ALIGNMENT_UPRIGHT, ALIGNMENT_NONE,    ALIGNMENT_NONE};
    struct scene scene = scene_create((enum scene_kind)_i, 12, 9);
    struct view_matrices matrices;
    OK(matrices_create(&matrices, &scene.geometry, &scene.grid, ERROR));
    ck_assert_int_eq(matrices.alignment, expected[_i]);
    for (int view = 0; view < matrices.count; view++) {
        const struct view_matrix *m = &matrices.views[view];
        const struct ray ray = {
            vec3_step(vec3_step(m->corner.origin, 3.25, m->per_column.origin), 2.5,
                      m->per_row.origin),
            vec3_step(vec3_step(m->corner.direction, 3.25, m->per_column.direction), 2.5,
                      m->per_row.direction)};
        const vec3 point = vec3_step(ray.origin, 4 / vec3_length(ray.direction), ray.direction);
        ck_assert_double_eq_tol(matrix_column(&matrices.views[view], point), 3.25, 1e-9);
        ck_assert_double_eq_tol(matrix_row(&matrices, view, point), 2.5, 1e-9);
    }
    matrices_free(&matrices);
    scene_free(&scene);
}
END_TEST

START_TEST(a_grid_round_the_source_is_refused)
{
    struct geometry geometry = circle(BEAM_CONE, (double[]){45}, 1);
    struct view_matrices matrices;
    REFUSED(matrices_create(&matrices, &geometry, &(struct grid){150, 150, 5, 1, 1}, ERROR),
            "source");
    matrices_free(&matrices);
    geometry_free(&geometry);
}
END_TEST

enum { VIEWS = 90 };

static void visiting_order(const double *angles, int subsets, double visited[VIEWS])
{
    struct geometry geometry = circle(BEAM_CONE, angles, VIEWS);
    struct schedule schedule;
    OK(schedule_create(&schedule, &geometry, subsets, ERROR));
    for (int subset = 0; subset < subsets; subset++)
        ck_assert_int_le(abs(span_count(schedule.subsets[subset]) * subsets - VIEWS), subsets);
    for (int step = 0; step < VIEWS; step++)
        visited[step] = fmod(round(angles[schedule.views[step]]) + 720, 360);
    schedule_free(&schedule);
    geometry_free(&geometry);
}

START_TEST(the_order_depends_only_on_the_ranks_of_the_angles)
{
    const int subsets = (int[]){1, 7, VIEWS}[_i];
    double plain[VIEWS], shuffled[VIEWS], first[VIEWS], second[VIEWS];
    struct dice dice = {3};
    for (int i = 0; i < VIEWS; i++) {
        plain[i] = 4 * i;
        shuffled[i] = 4 * (i * 37 % VIEWS) + 360 * (i % 3 - 1) + random_between(&dice, -1e-5, 1e-5);
    }
    visiting_order(plain, subsets, first);
    visiting_order(shuffled, subsets, second);
    int visits[VIEWS] = {0};
    for (int step = 0; step < VIEWS; step++) {
        ck_assert_double_eq(first[step], second[step]);
        ck_assert_int_eq(++visits[(int)first[step] / 4], 1);
        if (subsets == VIEWS && step > 0)
            ck_assert_double_gt(fabs(remainder(first[step] - first[step - 1], 180)), 30);
    }
}
END_TEST

Suite *geometry_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "geometry");
    tcase_add_test(tests, a_circle_follows_the_convention);
    tcase_add_loop_test(tests, a_tilted_axis_leans_to_higher_columns_in_later_rows, 0, 2);
    tcase_add_loop_test(tests, points_on_a_ray_land_on_its_pixel, 0, SCENE_COUNT);
    tcase_add_test(tests, a_grid_round_the_source_is_refused);
    tcase_add_loop_test(tests, the_order_depends_only_on_the_ranks_of_the_angles, 0, 3);
    return suite;
}
