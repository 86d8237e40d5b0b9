/* Scans that depart from a plain circle. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define CONE "--beam cone --sod 50 --sdd 100 --pixel 2 --views 48 --range 0:360 "
#define PARALLEL "--views 48 --range 0:360 "
#define RUN "sartre reconstruct p.tif --layout projections --force --report r.json "

static void write_body(void)
{
    write_text("body.txt", "0.03 0.6 0.5 0.6 0 0 0\n0.05 0.2 0.2 0.15 0.3 0.1 0.25\n"
                           "0.06 0.15 0.15 0.15 -0.25 0.2 0\n");
}

/* The oracle moves the pixels themselves, which have air all round. */
START_TEST(shifted_views_give_the_volume_of_steady_ones)
{
    const char *geometry = _i ? CONE : PARALLEL;
    write_body();
    shell(0, "sartre phantom --phantom body.txt --size 32 %s --center 16 --projections p.tif",
          geometry);
    /* A hair of tilt gives a parallel beam the same projector as its shifts will. */
    shell(0, RUN "%s --algorithm fbp --center 16 --tilt 0.002 --size 20x20x20 -o steady.tif",
          geometry);
    struct image views = load_tiff("p.tif"), shaken;
    OK(image_create(&shaken, 32, 32, 48, ERROR));
    struct dice dice = {7};
    FILE *file = fopen("shifts.csv", "w");
    fputs(_i ? "view,x,y\n" : "# 48 views\nView, Y-Shift, X-Shift\n", file);
    for (int view = 0; view < 48; view++) {
        const int x = random_int(&dice, -3, 3), y = random_int(&dice, -3, 3);
        fprintf(file, "%d,%d,%d\n", view, _i ? x : y, _i ? y : x);
        for (int row = 3; row < 29; row++)
            memcpy(image_row(&shaken, view, row + y) + 3 + x, image_row(&views, view, row) + 3,
                   26 * sizeof(float));
    }
    fclose(file);
    save_tiff("p.tif", &shaken);
    shell(0, "sartre info p.tif %s --shifts shifts.csv --report info.json", geometry);
    ck_assert_double_eq_tol(report_number("info.json", "center"), 16, 0.05);
    ck_assert_double_eq(report_number("info.json", "grid/size/2"), 32);
    shell(0, RUN "%s --algorithm fbp --center 16 --size 20x20x20 --shifts shifts.csv -o v.tif",
          geometry);
    BELOW(file_error("v.tif", "steady.tif"), 0.01);
    shell(0,
          "sartre phantom --phantom body.txt --size 32 %s --center 16 --shifts shifts.csv "
          "--projections made.tif",
          geometry);
    BELOW(file_error("made.tif", "p.tif"), 1e-5);
    image_free(&views);
    image_free(&shaken);
}
END_TEST

START_TEST(unusable_shifts_are_refused)
{
    static const char *const cases[][3] = {
        {"1 0\n2 0\n", "", "has 2 shifts, but there are 3 views"},
        {"0.5\n0.1\n0.2\n", "", "the shift in columns, and that in rows"},
        {"1 0.5\n2 0.1\n3 0.2\n", "", "only counts the views"},
        {"0 0\n0 9\n0 0\n", "", "view 2: a shift of 0 columns and 9 rows leaves the detector"},
        {"0 0\n0 1\n0 0\n", "--beam fan --sod 50 --sdd 90", "cannot shift"}};
    write_text("s.txt", cases[_i][0]);
    expect_words(shell(2, "sartre phantom --size 8 --views 3 --shifts s.txt %s --projections p.tif",
                       cases[_i][1]),
                 cases[_i][2]);
}
END_TEST

/* The formulas of docs/geometry.md, for 96 views with SOD 60, SDD 120 and the axis 1 column right
 * of the middle. */
static void write_vectors(bool cone, double degrees, double pitch, double range)
{
    FILE *file = fopen("v.txt", "w");
    const double level = cos(degrees * DEGREE), climb = sin(degrees * DEGREE), pixel = cone ? 2 : 1;
    for (int i = 0; i < 96; i++) {
        const double c = cos(i * range / 96 * DEGREE), s = sin(i * range / 96 * DEGREE);
        const vec3 beam = {-s * level, c * level, climb}, u = {pixel * c, pixel * s, 0};
        const vec3 middle = {0, 0, pitch * (i - 47.5) * range / 96 / 360};
        const vec3 parts[] = {cone ? vec3_step(middle, -60, beam) : vec3_scale(-1, beam),
                              vec3_sub(vec3_step(middle, cone ? 60 : 0, beam), u), u,
                              vec3_scale(pixel, (vec3){s * climb, -c * climb, level})};
        for (int k = 0; k < 4; k++)
            fprintf(file, "%.15g %.15g %.15g%c", parts[k].x, parts[k].y, parts[k].z, " \n"[k == 3]);
    }
    fclose(file);
}

START_TEST(a_laminography_and_a_helix_match_their_vectors)
{
    const bool cone = _i % 2, is_helix = _i / 2;
    const char *beam = cone ? "--beam cone" : "";
    const char *orbit = cone ? "--beam cone --sod 60 --sdd 120 --pixel 2" : "--pixel 1";
    const char *path = is_helix ? "--pitch 10 --range 0:720" : "--laminography 25";
    write_body();
    write_vectors(cone, is_helix ? 0 : 25, is_helix ? 10 : 0, is_helix ? 720 : 360);
    shell(0,
          "sartre phantom --phantom body.txt --size 32x32x32 --detector 32x%d %s --vectors v.txt "
          "--projections p.tif",
          is_helix ? 12 : 32, beam);
    if (cone) {
        shell(0, RUN "%s --vectors v.txt --iterations 1 -o vectors.tif", beam);
        shell(0, RUN "%s %s --center 16.5 --iterations 1 -o v.tif", orbit, path);
        BELOW(file_error("v.tif", "vectors.tif"), 1e-4);
    }
    shell(0,
          "sartre phantom --phantom body.txt --size 32x32x32 --detector 32x%d --views 96 %s %s "
          "--center 16.5 --projections made.tif",
          is_helix ? 12 : 32, orbit, path);
    BELOW(file_error("made.tif", "p.tif"), 1e-5);

    const char *info = "sartre info p.tif --views 96 --force --report r.json";
    ck_assert(!strstr(shell(0, "%s %s %s", info, orbit, path), "negated"));
    ck_assert_double_eq_tol(report_number("r.json", "center"), 16.5, 0.15);
    ck_assert_double_eq(report_number("r.json", "tilt"), 0);
    ck_assert_double_eq(report_number("r.json", "grid/size/2"), 32);
    expect_words(shell(2, "sartre reconstruct p.tif --views 96 %s %s --center-sweep 16:17 -o s.tif",
                       orbit, path),
                 "--center-sweep needs a circular scan");
    if (is_helix) {
        expect_words(shell(2, "%s %s --pitch -10 --range 0:720", info, orbit), "give --pitch 10");
        expect_words(shell(2, "%s %s --pitch 10", info, orbit), "the angles of all turns");
    } else {
        expect_words(shell(0, "%s %s %s --range 0:-360", info, orbit, path), "negated");
    }
}
END_TEST

Suite *trajectories_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "trajectories");
    tcase_add_loop_test(tests, shifted_views_give_the_volume_of_steady_ones, 0, 2);
    tcase_add_loop_test(tests, unusable_shifts_are_refused, 0, 5);
    tcase_add_loop_test(tests, a_laminography_and_a_helix_match_their_vectors, 0, 4);
    return suite;
}
