#include "data/phantom/phantom.h"
#include "tests/suites.h"

#include <stdio.h>

static struct image drawn(const char *name, int seed, struct grid grid)
{
    struct phantom phantom;
    struct image volume;
    OK(phantom_open(&phantom, name, seed, ERROR));
    OK(phantom_volume(phantom, &grid, &volume, ERROR));
    phantom_free(&phantom);
    return volume;
}

/* How often a line of values rises through 1/2. */
static int count_rises(const float *values, int64_t count)
{
    int rises = 0;
    for (int64_t i = 1; i < count; i++)
        rises += values[i - 1] < 0.5F && values[i] >= 0.5F;
    return rises;
}

START_TEST(the_axis_crosses_seven_discs)
{
    float axis[200];
    struct image volume = drawn("defrise", 0, (struct grid){9, 9, COUNT(axis), 1, 1});
    for (int z = 0; z < COUNT(axis); z++)
        axis[z] = image_row(&volume, z, 4)[4];
    ck_assert_int_eq(count_rises(axis, COUNT(axis)), 7);
    image_free(&volume);
}
END_TEST

START_TEST(voids_lie_apart_inside_the_foam)
{
    struct phantom foam;
    OK(phantom_open(&foam, "foam", _i, ERROR));
    ck_assert_int_eq(foam.count, 501);
    double wall = INFINITY;
    const struct ellipsoid *body = foam.ellipsoids;
    for (const struct ellipsoid *a = body + 1; a < body + foam.count; a++) {
        wall = fmin(wall, body->radii.x - vec3_length(a->centre) - a->radii.x);
        for (const struct ellipsoid *b = body + 1; b < a; b++)
            wall =
                fmin(wall, vec3_length(vec3_sub(a->centre, b->centre)) - a->radii.x - b->radii.x);
    }
    ck_assert_double_gt(wall, 0.01);
    phantom_free(&foam);

    /* Without voids, each of the 128 rows would rise once at most. */
    struct image slice = drawn("foam", _i, (struct grid){128, 128, 1, 1, 1});
    ck_assert_int_gt(count_rises(slice.values, image_count(&slice)), 256);
    image_free(&slice);
}
END_TEST

/* Small ellipsoids are skipped where they cannot be, and this would show if they were clipped. */
START_TEST(the_volume_and_every_view_hold_the_foams_mass)
{
    const struct grid grid = {64, 64, 64, 1, 1};
    struct phantom foam;
    struct geometry geometry;
    struct image images[2];
    OK(phantom_open(&foam, "foam", 3, ERROR));
    OK(phantom_volume(foam, &grid, &images[0], ERROR));
    OK(geometry_create(&geometry, BEAM_PARALLEL, 64, 64, 1, ERROR));
    geometry_fill_orbit(&geometry, &(struct orbit){.pixel = 1, .center = 31.5, .center_row = 31.5},
                        (double[]){37});
    OK(phantom_project(foam, &grid, &geometry, &images[1], ERROR));
    double mass = 0;
    for (int i = 0; i < foam.count; i++)
        mass += foam.ellipsoids[i].value * 4 / 3 * M_PI * pow(32 * foam.ellipsoids[i].radii.x, 3);
    for (int i = 0; i < COUNT(images); i++) {
        double sum = 0;
        for (int64_t j = 0; j < image_count(&images[i]); j++)
            sum += images[i].values[j];
        ck_assert_double_eq_tol(sum / mass, 1, i == 0 ? 2e-4 : 2e-3);
        image_free(&images[i]);
    }
    geometry_free(&geometry);
    phantom_free(&foam);
}
END_TEST

START_TEST(the_texture_is_seeded_and_nowhere_flat)
{
    const struct grid grid = {128, 128, 1, 1, 1};
    struct image slices[] = {drawn("textured", 1, grid), drawn("textured", 1, grid),
                             drawn("textured", 2, grid)};
    ck_assert_double_eq(image_difference(&slices[0], &slices[1]), 0);
    ck_assert_double_gt(image_difference(&slices[0], &slices[2]), 0.03);
    ck_assert_float_eq(image_statistics(&slices[0]).low, 0);
    int flat = 0;
    for (int y = 32; y < 96; y++)
        for (int x = 32; x < 96; x++)
            flat += image_row(&slices[0], 0, y)[x] == image_row(&slices[0], 0, y)[x + 1];
    BELOW(flat, 64 * 64 / 10.0);
    for (int i = 0; i < COUNT(slices); i++)
        image_free(&slices[i]);
}
END_TEST

static const char *const spellings[] = {
    "0.5 1 2 3 0 0 0\n-1 0.1 0.2 0.3 0.4 -0.5 0.6 30",
    "\uFEFFvalue,rx,ry,rz,x,y,z,angle\r\n0.5,1,2,3,0,0,0,\r\n-1,0.1,0.2,0.3,0.4,-0.5,0.6,30\r\n",
    "# mine\n0,5;1;2;3;0;0;0\n\n-1;0,1;0,2;0,3;0,4;-0,5;0,6;30 # a void\n",
    "0,5\t1\t2\t3\t0\t0\t0\r\u22121 0,1 0,2 0,3 0,4 -0,5 0,6 30\u00B0\r",
    "\"0,5\",1,2,3,0,0,0\n-1,\"0,1\",\"0,2\",\"0,3\",\"0,4\",\"-0,5\",\"0,6\",30\n",
    ",v,a,b,c,x,y,z,t\n0,0.5,1,2,3,0,0,0,0\n1,-1,0.1,0.2,0.3,0.4,-0.5,0.6,30\n",
};

START_TEST(files_are_read_however_they_are_spelt)
{
    static const struct ellipsoid wanted[] = {{0.5, {1, 2, 3}, {0, 0, 0}, 0},
                                              {-1, {0.1, 0.2, 0.3}, {0.4, -0.5, 0.6}, 30}};
    struct phantom phantom;
    write_text("mine.txt", spellings[_i]);
    OK(phantom_open(&phantom, "mine.txt", 0, ERROR));
    ck_assert_int_eq(phantom.count, 2);
    for (int i = 0; i < COUNT(wanted); i++) {
        const struct ellipsoid *got = &phantom.ellipsoids[i];
        ck_assert(got->value == wanted[i].value && got->angle == wanted[i].angle);
        ck_assert_double_eq(vec3_length(vec3_sub(got->radii, wanted[i].radii)), 0);
        ck_assert_double_eq(vec3_length(vec3_sub(got->centre, wanted[i].centre)), 0);
    }
    phantom_free(&phantom);
}
END_TEST

static const char *const faults[][2] = {
    {"", "has no line of numbers"},
    {"# one\n1 1 1 1 0 0 0\n\n1 1 1 0 0 0\n", "line 4: has 6 numbers"},
    {"1;1;1;1;0,5;0\n", "line 1: has 6 numbers"},
    {"1 1 1 1 0 0 0\n1 1 1 1 O 0 0\n", "line 2: 'O' is not a number"},
    {"1 1 1 nan 0 0 0\n", "line 1: 'nan' is not a number"},
    {"1,1,1,1,,0,0,0.5\n", "line 1: has an empty cell"},
    {",1,1,1,1,0,0,0\n1,1,1,1,0,0,0,0\n", "line 1: has an empty cell"},
    {"#DIV/0!,1,1,1,0,0,0\n1,1,1,1,0,0,0\n", "line 1: '#DIV/0!' is not a number"},
    {"1 0 0 0 0.5 0.5 0.5\n", "line 1: a radius"},
    {"1 5 5 5 20 0 0\n", "line 1: it lies outside the grid"},
    {"1e30 1 1 1 0 0 0\n", "line 1: its value"},
    {"0 1 1 1 1 0 0 0\n1 1 1 1 1 0 0 0\n", "values or line numbers"},
    {"1 .02 .5 .4 .3 .1 .2 .3\n2 .01 .2 .2 .2 .1 .1 .1\n", "values or line numbers"},
};

START_TEST(faults_are_named)
{
    struct phantom phantom;
    write_text("mine.txt", faults[_i][0]);
    REFUSED(phantom_open(&phantom, "mine.txt", 0, ERROR), faults[_i][1]);
    phantom_free(&phantom);
}
END_TEST

START_TEST(values_of_1_and_2_pass_if_they_cannot_number_the_lines)
{
    struct phantom phantom;
    write_text("mine.txt", "1 .5 .4 .3 0 0 0 0\n2 .2 .2 .2 .1 .1 .1 30\n");
    OK(phantom_open(&phantom, "mine.txt", 0, ERROR));
    ck_assert(phantom.ellipsoids[1].value == 2 && phantom.ellipsoids[1].angle == 30);
    phantom_free(&phantom);
}
END_TEST

START_TEST(a_file_holds_up_to_ten_thousand)
{
    struct phantom phantom;
    FILE *file = fopen("many.txt", "w");
    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < 10000 + _i; i++)
        fputs("1 1 1 1 0 0 0\n", file);
    fclose(file);
    const sartre_status status = phantom_open(&phantom, "many.txt", 0, ERROR);
    if (_i == 0)
        ck_assert(status == SARTRE_OK && phantom.count == 10000);
    else
        REFUSED(status, "over the limit of 10000");
    phantom_free(&phantom);
}
END_TEST

Suite *catalogue_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "catalogue");
    tcase_add_test(tests, the_axis_crosses_seven_discs);
    tcase_add_loop_test(tests, voids_lie_apart_inside_the_foam, 0, 5);
    tcase_add_test(tests, the_volume_and_every_view_hold_the_foams_mass);
    tcase_add_test(tests, the_texture_is_seeded_and_nowhere_flat);
    tcase_add_loop_test(tests, files_are_read_however_they_are_spelt, 0, COUNT(spellings));
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT(faults));
    tcase_add_loop_test(tests, a_file_holds_up_to_ten_thousand, 0, 2);
    tcase_add_test(tests, values_of_1_and_2_pass_if_they_cannot_number_the_lines);
    return suite;
}
