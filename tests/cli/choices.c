/* The default method suits itself to the scan. The oracles are the phantom, FBP, and the same
 * method at other numbers of iterations. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define SLICE "--phantom foam --size 128x128x1 --supersample 2 "
#define RUN "sartre reconstruct p.tif --center 63.5 --force --report r.json -o v.tif "

static double error_with(const char *options)
{
    shell(0, RUN "--range 0:180 %s", options);
    return file_error("v.tif", "truth.tif");
}

START_TEST(it_beats_every_filter_and_stops_near_its_best)
{
    static const char *const exposures[] = {
        "--photons 300 --views 180", "--photons 1e6 --views 180", "--photons 1e4 --views 30"};
    shell(0, "sartre phantom " SLICE "%s -o truth.tif --projections p.tif", exposures[_i]);
    const double error = error_with("");
    BELOW(error, error_with("--algorithm fbp --min 0 --filter ramp"));
    BELOW(error, error_with("--algorithm fbp --min 0 --filter cosine"));
    BELOW(error, error_with("--algorithm fbp --min 0 --filter hann"));
    BELOW(error, 1.15 * error_with("--iterations 1"));
    BELOW(error, 1.15 * error_with("--iterations 3"));
    BELOW(error, 1.15 * error_with("--iterations 9"));
}
END_TEST

/* Pixels that sample a point alias, and those with an area blur. */
START_TEST(only_a_blurred_scan_gets_the_sharpest_filter)
{
    shell(0, "sartre phantom --phantom foam --size 256x256x1 --supersample %d --projections p.tif",
          _i ? 3 : 1);
    expect_words(shell(0, "sartre info p.tif --range 0:180"),
                 _i ? "--init fbp --min" : "--init fbp --filter shepp-logan");
}
END_TEST

/* No single window suits both the bright rays that graze the body and the dark ones through it. */
START_TEST(a_filter_that_adapts_to_each_ray_beats_any_single_one)
{
    shell(0, "sartre phantom --phantom textured --size 128x128x1 --supersample 2 --photons 3e3 "
             "-o truth.tif --projections p.tif");
    const double error = error_with("");
    BELOW(error, 0.98 * error_with("--adaptive-filter off"));
    BELOW(error, error_with("--filter hann --cutoff 0.5"));
    BELOW(error, error_with("--filter hann --cutoff 0.7"));
    BELOW(error, error_with("--filter hann"));
    BELOW(error_with("--algorithm fbp --filter hann --adaptive-filter on"),
          0.98 * error_with("--algorithm fbp --filter hann"));
}
END_TEST

START_TEST(more_views_in_one_direction_do_no_harm)
{
    double errors[2];
    FILE *file = fopen("a.txt", "w");
    for (int crowded = 0; crowded < 2; crowded++) {
        for (int i = 0; i < (crowded ? 1000 : 200); i++)
            fprintf(file, "%.3f\n", crowded ? 40.01 + 0.02 * i : 0.9 * i);
        fflush(file);
        shell(0, "sartre phantom " SLICE "--angles a.txt -o truth.tif --projections p.tif --force");
        shell(0, RUN "--angles a.txt %s", _i ? "--init zero" : "");
        errors[crowded] = file_error("v.tif", "truth.tif");
    }
    fclose(file);
    BELOW(errors[1], 1.1 * errors[0]);
}
END_TEST

/* The first row holds only air and its noise. */
START_TEST(any_rows_get_the_method_of_the_whole_scan_and_the_record_repeats_it)
{
    shell(0, "sartre phantom --size 128x128x6 --views 180 --photons 100 --projections p.tif");
    expect_words(shell(0, RUN "--range 0:180"), "--init fbp --filter hann");
    const double subsets = report_number("r.json", "subsets");
    const double cutoff = report_number("r.json", "cutoff");
    shell(0, "sartre reconstruct --config v.tif -o again.tif");
    ck_assert_double_eq(file_error("again.tif", "v.tif"), 0);
    shell(0, RUN "--range 0:180 --rows 0:1");
    ck_assert_double_eq(report_number("r.json", "subsets"), subsets);
    ck_assert_double_eq(report_number("r.json", "cutoff"), cutoff);
}
END_TEST

/* Columns that read too high would pass for detail in the rows that keep their stripes. */
START_TEST(rows_get_the_method_of_the_whole_scan_without_its_stripes)
{
    shell(0, "sartre phantom --phantom textured --size 64x64x16 --views 90 --photons 100 "
             "--projections p.tif");
    struct image scan = load_tiff("p.tif");
    for (int64_t i = 20; i < image_count(&scan); i += 64)
        scan.values[i] += 5, scan.values[i + 1] += 5;
    save_tiff("p.tif", &scan);
    image_free(&scan);
    shell(0, "i='sartre info p.tif --center 31.5 --range 0:180 --remove-stripes' && "
             "$i --report all.json && $i --rows 0:1 --report row.json");
    BELOW(report_number("all.json", "cutoff"), 1);
    ck_assert_double_eq(report_number("row.json", "cutoff"), report_number("all.json", "cutoff"));
}
END_TEST

START_TEST(a_dead_pixel_and_zingers_are_not_detail)
{
    const char *info = "sartre info p.tif --center 63.5 --range 0:180 --force --report r.json";
    shell(0,
          "sartre phantom --phantom textured --size 128x128x1 --photons 500 --projections p.tif");
    shell(0, "%s", info);
    const double cutoff = report_number("r.json", "cutoff");
    BELOW(cutoff, 0.8);
    struct image scan = load_tiff("p.tif");
    for (int64_t i = 0; i < image_count(&scan); i++)
        scan.values[i] = i % 128 == 40 ? 7 : i % 499 == 0 ? -2 : scan.values[i];
    save_tiff("p.tif", &scan);
    image_free(&scan);
    shell(0, "%s", info);
    ck_assert_double_eq_tol(report_number("r.json", "cutoff"), cutoff, 0.11);
}
END_TEST

START_TEST(stated_settings_are_obeyed_and_a_missing_wedge_starts_from_zero)
{
    const char *info = "sartre info p.tif --center 63.5 --range";
    shell(0, "sartre phantom " SLICE "--views 180 --photons 300 --projections p.tif");
    expect_words(shell(0, "%s 0:180 --filter cosine", info),
                 "0.4 --init fbp --filter cosine --min");
    expect_words(shell(0, "%s 0:180 --relax 0.5", info), "--relax 0.5 --init fbp");
    expect_words(shell(0, "%s 0:180 --relax-taper 0", info), "--relax-decay 0.1 --init fbp");
    expect_words(shell(0, "%s 0:180 --init zero", info), "--relax-decay 0.1 --min");
    expect_words(shell(0, "%s 0:120", info), "--relax-decay 0.1 --min");
}
END_TEST

Suite *choices_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "choices");
    tcase_add_loop_test(tests, it_beats_every_filter_and_stops_near_its_best, 0, 3);
    tcase_add_loop_test(tests, only_a_blurred_scan_gets_the_sharpest_filter, 0, 2);
    tcase_add_test(tests, a_filter_that_adapts_to_each_ray_beats_any_single_one);
    tcase_add_loop_test(tests, more_views_in_one_direction_do_no_harm, 0, 2);
    tcase_add_test(tests, any_rows_get_the_method_of_the_whole_scan_and_the_record_repeats_it);
    tcase_add_test(tests, rows_get_the_method_of_the_whole_scan_without_its_stripes);
    tcase_add_test(tests, a_dead_pixel_and_zingers_are_not_detail);
    tcase_add_test(tests, stated_settings_are_obeyed_and_a_missing_wedge_starts_from_zero);
    return suite;
}
