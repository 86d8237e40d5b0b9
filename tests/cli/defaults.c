/* What the options leave open is found from the data. The oracle is the run with all of it stated,
 * as the scan was made. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>
#include <unistd.h>

#define CONE "--beam cone --sod 90 --sdd 180 --pixel 2 "
#define RUN "sartre reconstruct p.tif --force --report r.json --algorithm fbp "

static void make_scan(const char *geometry)
{
    write_text("body.txt", "0.3 0.6 0.6 0.9 0 0 0\n0.3 0.13 0.13 0.6 0.32 0.14 0.1\n"
                           "0.6 0.1 0.1 0.7 -0.25 0.32 -0.1\n-0.2 0.1 0.1 0.5 -0.07 -0.36 0.2\n");
    shell(0, "sartre phantom --phantom body.txt --size 56x56x6 %s --projections p.tif --force",
          geometry);
}

/* Returns what the first run said. */
static const char *expect_same(const char *found, const char *stated, double limit)
{
    shell(0, RUN "%s -o stated.tif", stated);
    const char *said = shell(0, RUN "%s -o found.tif", found);
    ck_assert_double_le(file_error("found.tif", "stated.tif"), limit);
    return said;
}

static void save_angles(int count, double step)
{
    FILE *file = fopen("a.txt", "w");
    for (int i = 0; i < count; i++)
        fprintf(file, "%.7f\n", i * step);
    fclose(file);
}

static void expect_repeat(void)
{
    const char *said = shell(0, "sartre reconstruct --config found.tif -o again.tif --force");
    ck_assert_ptr_null(strstr(said, "found"));
    ck_assert_double_eq(file_error("again.tif", "found.tif"), 0);
}

START_TEST(the_centre_is_found_and_a_stated_one_is_obeyed)
{
    make_scan("--views 90 --center 31.8");
    expect_words(expect_same("--range 0:180", "--range 0:180 --center 31.8", 0.03),
                 "found the centre");
    expect_repeat();
    shell(0, RUN "--range 0:180 --center 20 -o v.tif");
    ck_assert_double_eq(report_number("r.json", "center"), 20);
    make_scan("--views 90");
    expect_words(expect_same("--range 0:180", "--range 0:180 --center 27.5", 0), "middle column");
}
END_TEST

START_TEST(the_direction_is_found_and_a_stated_one_is_obeyed)
{
    make_scan(CONE "--views 120 --range 0:-360");
    expect_words(expect_same(CONE "--range 0:360", CONE "--range 0:-360", 0), "negated");
    expect_repeat();
    expect_words(shell(0, RUN CONE "--range 0:360 --direction given -o given.tif"), "opposite");
    ck_assert_double_gt(file_error("given.tif", "stated.tif"), 0.1);
}
END_TEST

START_TEST(the_range_and_the_layout_are_found)
{
    static const char *const ranges[] = {"--views 120 --range 0:360", "--views 61 --range 0:366",
                                         "--views 46 --range 0:184", "--views 60 --range 0:180"};
    char stated[128];
    snprintf(stated, sizeof stated, "%s --center 29.9", ranges[_i / 2]);
    make_scan(stated);
    struct image views = load_tiff("p.tif"), sinograms;
    OK(image_create(&sinograms, views.columns, views.pages, views.rows, ERROR));
    for (int i = 0; i < views.pages * views.rows; i++)
        memcpy(image_row(&sinograms, i % views.rows, i / views.rows), image_row(&views, 0, i),
               sizeof(float) * (size_t)views.columns);
    save_tiff("p.tif", _i % 2 ? &sinograms : &views);
    expect_words(expect_same("", stated, 0.03), _i % 2 ? "is a sinogram" : "is a view");
    expect_repeat();
    image_free(&views);
    image_free(&sinograms);
}
END_TEST

START_TEST(what_contradicts_the_defaults_is_refused_with_its_option)
{
    make_scan(CONE "--views 80 --range 0:240");
    expect_words(shell(2, RUN CONE "--layout projections -o v.tif"), "--range");
    make_scan("--views 120 --range 0:360 --center 0");
    expect_words(shell(2, RUN "--range 0:360 --views 120 -o v.tif"), "--center");
    save_angles(120, 0);
    expect_words(shell(2, RUN "--angles a.txt --angle-unit deg -o v.tif"), "angles are the same");
    make_scan("--views 60 --range 0:4 --angle-unit deg");
    expect_words(shell(2, RUN "--views 60 --range 0:4 -o v.tif"), "--angle-unit");
    struct image noise;
    OK(image_create(&noise, 40, 30, 20, ERROR));
    random_fill(&noise, 1, 0, 1);
    save_tiff("p.tif", &noise);
    image_free(&noise);
    expect_words(shell(2, RUN "-o v.tif"), "--layout");
    ck_assert_int_ne(access("v.tif", F_OK), 0);
}
END_TEST

START_TEST(return_views_are_refused_unless_angles_are_given)
{
    save_angles(61, 3);
    shell(0, "printf '90\\n0\\n' >>a.txt");
    make_scan("--angles a.txt --center 29.9");
    expect_words(shell(2, RUN "--layout projections -o v.tif"), "last 2 views (from view 62 of 63");
    expect_words(shell(0, RUN "--layout projections --range 0:180 --center 29.9 -o v.tif"),
                 "last 2 views");
    ck_assert_ptr_null(strstr(shell(0, RUN "--angles a.txt -o v.tif"), "warning"));
}
END_TEST

START_TEST(angles_that_the_views_contradict_are_obeyed_with_a_warning)
{
    make_scan("--views 90 --range 0:180");
    save_angles(90, 4);
    const char *stated = "--views 90 --range 0:360 --angle-unit deg --center 27.5";
    expect_words(expect_same("--views 90 --range 0:360 --center 27.5", stated, 0),
                 "views show 180;");
    expect_words(expect_same("--angles a.txt --center 27.5", stated, 0), "views show 180;");
    make_scan("--views 91 --range 0:360 --endpoint");
    expect_words(shell(0, RUN "--views 91 --range 0:180 --center 27.5 -o v.tif"),
                 "--range 0:360 --endpoint");
    ck_assert_ptr_null(
        strstr(shell(0, RUN "--views 91 --range 0:360 --endpoint -o v.tif"), "warning"));
}
END_TEST

START_TEST(distances_in_mm_with_no_pixel_are_refused)
{
    const char *orbit = "--beam fan --sod 60 --sdd 90 --range 0:360 --views 120";
    for (int in_pixels = 0; in_pixels < 2; in_pixels++) {
        char geometry[128];
        snprintf(geometry, sizeof geometry, "%s --pixel %g", orbit, in_pixels ? 1 : 0.1);
        make_scan(geometry);
        expect_words(shell(in_pixels ? 0 : 2, RUN "%s -o v.tif", orbit), "--pixel");
    }
}
END_TEST

START_TEST(flats_of_another_exposure_are_refused_or_made_up_for)
{
    make_scan("--views 60 --pixel 0.05");
    shell(0, RUN "--views 60 -o stated.tif");
    struct image counts = load_tiff("p.tif");
    for (int64_t i = 0; i < image_count(&counts); i++)
        counts.values[i] = 4000 * expf(-counts.values[i]);
    save_tiff("p.tif", &counts);
    counts.pages = 1;
    random_fill(&counts, 1, 1000, 1000);
    save_tiff("f.tif", &counts);
    image_free(&counts);
    expect_words(shell(2, RUN "--flats f.tif -o v.tif"), "4 times as bright");
    shell(0, RUN "--flats f.tif --air-columns 0:4 -o v.tif");
    BELOW(file_error("v.tif", "stated.tif"), 1e-4);
}
END_TEST

START_TEST(a_round_object_keeps_the_plain_assumptions)
{
    write_text("rod.txt", "1 0.7 0.7 9 0 0 0\n");
    shell(0, "sartre phantom --phantom rod.txt --size 48x48x2 --views 60 --photons 1e4 " CONE
             "--projections p.tif");
    const char *said =
        expect_same(CONE "--layout projections",
                    CONE "--views 60 --range 0:360 --center 23.5 --direction given", 0);
    expect_words(said, "do not show their range");
    expect_words(said, "does not tell the direction");
}
END_TEST

START_TEST(radians_are_found_over_any_number_of_turns)
{
    const double step = (double[]){1.5, 3, 3.5, 6, 111.246}[_i];
    save_angles(120, step * DEGREE);
    make_scan("--angles a.txt --angle-unit rad");
    expect_words(expect_same("--angles a.txt", "--angles a.txt --angle-unit rad", 0), "in radians");
    expect_repeat();
    shell(0, RUN "--angles a.txt --angle-unit deg --center 27.5 -o obeyed.tif");
    ck_assert_double_gt(file_error("obeyed.tif", "stated.tif"), 0.1);
}
END_TEST

/* Read as radians, these steps are near a half or a quarter turn, and the phantom is almost its own
 * mirror image. */
START_TEST(degrees_are_not_taken_for_radians_on_a_symmetric_object)
{
    const int views = (int[]){56, 58, 115}[_i];
    save_angles(views, 180.0 / views);
    shell(0, "sartre phantom --size 40 --angles a.txt --angle-unit deg --projections p.tif");
    expect_same("--angles a.txt", "--angles a.txt --angle-unit deg", 0);
}
END_TEST

/* Every fifth of these views is almost opposite the last, and the object looks the same from there.
 */
START_TEST(golden_radians_are_found_on_a_symmetric_object)
{
    save_angles(451, 111.246 * DEGREE);
    write_text("ellipse.txt", "0.02 0.8 0.4 9 0 0 0\n");
    shell(0, "sartre phantom --phantom ellipse.txt --size 64x64x2 --angles a.txt --angle-unit rad "
             "--projections p.tif");
    expect_same("--angles a.txt", "--angles a.txt --angle-unit rad", 0);
}
END_TEST

START_TEST(every_algorithm_says_when_lines_are_unmeasured)
{
    static const struct {
        const char *geometry, *words;
    } scans[] = {{"--range 0:120", "60 of the 180 degrees"},
                 {CONE "--range 0:180 --direction given", "of the 180 degrees"},
                 {CONE "--range 0:240 --center 45 --direction given", "offset"},
                 {"--range 0:180 --center 45", "offset"},
                 {"--range 0:180 --center 30", NULL},
                 {CONE "--range 0:220 --direction given", NULL},
                 {CONE "--range 0:360 --center 45 --direction given", NULL}};
    make_scan("--views 60 --center 42 --detector 56x6 --voxel 0.5");
    ck_assert_ptr_null(strstr(shell(0, "sartre info p.tif --views 60 --center 42"), "missing"));
    make_scan("--views 60");
    for (int i = 0; i < COUNT(scans); i++) {
        const char *said = shell(0, "sartre info p.tif --views 60 --center 27.5 %s --algorithm %s",
                                 scans[i].geometry, algorithm_names[_i]);
        ck_assert_msg(!scans[i].words == !strstr(said, "lines are missing"), "%d: %s", i, said);
        expect_words(said, scans[i].words ? scans[i].words : "");
    }
}
END_TEST

Suite *defaults_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "defaults");
    tcase_add_test(tests, the_centre_is_found_and_a_stated_one_is_obeyed);
    tcase_add_test(tests, the_direction_is_found_and_a_stated_one_is_obeyed);
    tcase_add_loop_test(tests, the_range_and_the_layout_are_found, 0, 8);
    tcase_add_test(tests, what_contradicts_the_defaults_is_refused_with_its_option);
    tcase_add_test(tests, return_views_are_refused_unless_angles_are_given);
    tcase_add_test(tests, angles_that_the_views_contradict_are_obeyed_with_a_warning);
    tcase_add_test(tests, distances_in_mm_with_no_pixel_are_refused);
    tcase_add_test(tests, flats_of_another_exposure_are_refused_or_made_up_for);
    tcase_add_test(tests, a_round_object_keeps_the_plain_assumptions);
    tcase_add_loop_test(tests, radians_are_found_over_any_number_of_turns, 0, 5);
    tcase_add_loop_test(tests, degrees_are_not_taken_for_radians_on_a_symmetric_object, 0, 3);
    tcase_add_test(tests, golden_radians_are_found_on_a_symmetric_object);
    tcase_add_loop_test(tests, every_algorithm_says_when_lines_are_unmeasured, 0,
                        ALGORITHM_FBP + 1);
    return suite;
}
