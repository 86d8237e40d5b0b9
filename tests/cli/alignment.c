/* The tilt and the central row, as the program finds, reports, records and resumes them. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define CONE "--beam cone --sod 100 --sdd 200 --pixel 2 --views 60 "
#define INFO "sartre info p.tif --layout projections --force --report r.json "

static void make_scan(const char *geometry)
{
    shell(0,
          "sartre phantom --phantom foam --size 64x64x96 --supersample 2 --photons 1e4 %s "
          "--projections p.tif",
          geometry);
}

/* With no angles given, the tilt must not hide that the scan is a full turn. */
START_TEST(a_tilt_is_found_with_the_centre_unless_an_option_settles_it)
{
    make_scan("--views 90 --range 0:360 --tilt -5 --center 33");
    expect_words(shell(0, INFO), "span 0 to 360");
    ck_assert_double_eq_tol(report_number("r.json", "tilt"), -5, 0.05);
    ck_assert_double_eq_tol(report_number("r.json", "center"), 33, 0.05);
    expect_words(shell(0, INFO "--range 0:360 --center 33"), "add --tilt auto");
    ck_assert_double_eq(report_number("r.json", "tilt"), 0);
    shell(0, INFO "--range 0:360 --center 33 --tilt auto");
    const double tilt = report_number("r.json", "tilt");
    ck_assert_double_eq_tol(tilt, -5, 0.05);
    shell(0, "sartre info --config r.json --report again.json");
    ck_assert_double_eq(report_number("again.json", "tilt"), tilt);
    shell(0, INFO "--range 0:360 --center 33 --tilt 1");
    ck_assert_double_eq(report_number("r.json", "tilt"), 1);
    expect_words(shell(2, INFO "--center-row auto"), "for a cone");
}
END_TEST

/* In this scan, a few noisy bands of rows agree on a tilt of -5 degrees. */
START_TEST(whole_views_overrule_bands_that_feign_a_tilt)
{
    shell(0, "sartre phantom --phantom metal --seed 124 --size 48x48x96 --views 72 --center 24.61 "
             "--photons 1e4 --projections p.tif");
    shell(0, INFO "--range 0:180");
    ck_assert_double_eq(report_number("r.json", "tilt"), 0);
    ck_assert_double_eq_tol(report_number("r.json", "center"), 24.61, 0.5);
}
END_TEST

START_TEST(a_resumed_run_keeps_the_row_and_the_tilt_that_were_found)
{
    make_scan(CONE "--center-row 56 --tilt 2");
    const char *run =
        "sartre reconstruct p.tif " CONE "--range 0:360 --crop 8:96 --bin 2 --center-row auto "
        "--subsets 8 --force -o v.tif --checkpoint c --resume --report r.json";
    shell(0, "%s --iterations 1", run);
    const double row = report_number("r.json", "center_row");
    ck_assert_double_eq_tol(row, 56, 0.5);
    ck_assert_double_eq_tol(report_number("r.json", "tilt"), 2, 0.05);
    ck_assert(!strstr(shell(0, "%s --iterations 2", run), "found"));
    ck_assert_double_eq(report_number("r.json", "center_row"), row);
}
END_TEST

/* Rows 36 and 59 are the same, counted from opposite ends. The scan is a short one. */
START_TEST(the_data_settles_from_which_end_skyscan_counts_its_optical_axis)
{
    make_scan(CONE "--range 0:210 --center-row 36");
    struct image views = load_tiff("p.tif");
    const float scale = 2 / image_statistics(&views).high;
    for (int64_t i = 0; i < image_count(&views); i++)
        views.values[i] = 57000 * expf(-scale * views.values[i]);
    char text[400];
    for (int view = 0; view < views.pages; view++) {
        snprintf(text, sizeof text, "a%04d.tif", view);
        save_page(text, &views, view);
    }
    for (int line = 36; line <= 59; line += 23) {
        snprintf(text, sizeof text,
                 "[Acquisition]\nObject to Source (mm)=100\nCamera to Source (mm)=200\n"
                 "Image Pixel Size (um)=1000\nRotation Step (deg)=3.5\nNumber of Files=60\n"
                 "Reference Intensity=57000\nOptical Axis (line)=%d\n",
                 line);
        write_text("a.log", text);
        expect_words(shell(0, "sartre info a.log --force --report r.json"),
                     line == 36 ? "fits" : "from the last row");
        ck_assert_double_eq(report_number("r.json", "center_row"), 36);
        ck_assert_double_eq(report_number("r.json", "tilt"), 0);
    }
    image_free(&views);
}
END_TEST

Suite *alignment_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "alignment");
    tcase_add_test(tests, a_tilt_is_found_with_the_centre_unless_an_option_settles_it);
    tcase_add_test(tests, whole_views_overrule_bands_that_feign_a_tilt);
    tcase_add_test(tests, a_resumed_run_keeps_the_row_and_the_tilt_that_were_found);
    tcase_add_test(tests, the_data_settles_from_which_end_skyscan_counts_its_optical_axis);
    return suite;
}
