/* The algorithms' options, and `validate`. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

START_TEST(validate_passes_and_reports_each_check)
{
    ck_assert_ptr_nonnull(strstr(shell(0, "sartre validate --report r.json"), "No check failed"));
    ck_assert_double_ge(report_number("r.json", "checks"), 30 + STRATEGY_COUNT);
}
END_TEST

START_TEST(validate_fails_when_the_axis_is_one_pixel_off)
{
    const char *job = _i ? "--size 40" : "--beam parallel --size 256x256x1 --photons 1e5";
    shell(0, "sartre validate %s --center-error 0", job);
    const char *said = shell(
        1, "sartre validate %s --center-error %d --max-error 1 --report r.json", job, _i ? 1 : -1);
    ck_assert_ptr_nonnull(strstr(said, "FAIL  axis"));
    ck_assert_double_eq_tol(report_number("r.json", "checks/0/value"), 1, 0.25);
}
END_TEST

START_TEST(validate_scores_as_metrics_does_and_draws_the_run)
{
    const char *job = "--beam fan --sod 200 --sdd 300 --size 64x64x1 --views 50";
    const char *phantom = "--phantom foam --seed 3 --photons 1e5";
    shell(0,
          "sartre validate %s %s --iterations 3 --csv c.csv --chart c.svg --preview p.png --report "
          "v.json",
          job, phantom);
    shell(0, "sartre phantom %s %s -o truth.tif --projections views.tif", job, phantom);
    shell(0,
          "sartre reconstruct views.tif %s --iterations 3 -o v.tif && sartre metrics v.tif "
          "truth.tif --report m.json",
          job);
    ck_assert_double_eq_tol(report_number("v.json", "scores/psnr"), report_number("m.json", "psnr"),
                            1e-4);
    ck_assert_double_eq_tol(strtod(shell(0, "sed -n 4p c.csv | cut -d, -f7"), NULL),
                            report_number("m.json", "ssim"), 1e-5);
    shell(0, "head -c 4 p.png | grep -q PNG && test $(grep -c '<circle' c.svg) = 6");
    shell(1, "sartre validate %s %s --max-error 0.001", job, phantom);
}
END_TEST

START_TEST(a_run_goes_on_from_a_file_and_stops_at_a_tolerance)
{
    const char *plain = "sartre reconstruct s.tif --momentum off --relax 1 --extend none";
    shell(0, "sartre phantom --size 48x48x1 --photons 1e4 --projections s.tif");
    shell(0,
          "%s --init zero --iterations 4 -o four.tif && %s --init zero --iterations 2 -o two.tif",
          plain, plain);
    shell(0, "%s --init two.tif --iterations 2 -o more.tif", plain);
    BELOW(file_error("more.tif", "four.tif"), 1e-5);
    shell(0, "%s --tolerance 0.01 --iterations 500 -o t.tif --report t.json", plain);
    const double done = report_number("t.json", "iterations");
    ck_assert(done > 2 && done < 100);
    ck_assert_ptr_nonnull(strstr(shell(2, "%s --init two.tif -o two.tif --force", plain), "input"));
    ck_assert_ptr_nonnull(
        strstr(shell(2, "%s --init two.tif --size 40 -o x.tif", plain), "48 x 48 x 1"));
    ck_assert_ptr_nonnull(
        strstr(shell(0, "sartre reconstruct s.tif --algorithm fbp --range 0:120 -o l.tif"),
               "60 of the 180 degrees"));
    ck_assert_ptr_nonnull(strstr(shell(2, "%s --algorithm fbp -o x.tif", plain), "--relax"));
}
END_TEST

Suite *methods_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "methods");
    tcase_add_test(tests, validate_passes_and_reports_each_check);
    tcase_add_loop_test(tests, validate_fails_when_the_axis_is_one_pixel_off, 0, 2);
    tcase_add_test(tests, validate_scores_as_metrics_does_and_draws_the_run);
    tcase_add_test(tests, a_run_goes_on_from_a_file_and_stops_at_a_tolerance);
    return suite;
}
