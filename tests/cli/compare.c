#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <math.h>

#define SMALL "--size 16 --iterations 3 --subsets 3 --kernels portable --quiet "

/* A number in t.csv, from the first row that meets an awk condition. */
static double cell(const char *condition, int column)
{
    const char *text = shell(0, "awk -F, '%s { print $%d; exit }' t.csv", condition, column);
    ck_assert_msg(*text && *text != '\n', "no value where %s", condition);
    return strtod(text, NULL);
}

/* The table has six digits. */
static void expect_cell(const char *condition, int column, const char *in_report)
{
    const double wanted = report_number("r.json", in_report);
    ck_assert_double_le(fabs(cell(condition, column) - wanted), 1e-5 * wanted);
}

START_TEST(every_setting_is_measured_or_explained)
{
    const char *printed =
        shell(0, "sartre compare " SMALL "--report r.json --csv t.csv --chart c.svg");
    ck_assert(strstr(printed, "not multi-GPU scaling") &&
              strstr(printed, "unusable: --exchange peer"));
    ck_assert_double_eq(report_number("r.json", "strategies"), 4 * STRATEGY_COUNT);
    BELOW(report_number("r.json", "strategies/9/measured/difference"), 1e-5);
    ck_assert_double_gt(report_number("r.json", "strategies/10/measured/difference"), 1e-5);
    ck_assert_double_eq(
        report_number("r.json", "strategies/2/measured/bytes"),
        report_number("r.json", "strategies/2/exchange/planned_bytes_an_iteration"));
    ck_assert_double_gt(report_number("r.json", "strategies/2/measured/exchange_seconds"), 0);
    BELOW(report_number("r.json", "strategies/2/measured/compute_seconds"),
          report_number("r.json", "strategies/2/measured/seconds/max"));
    ck_assert_double_gt(
        report_number("r.json", "strategies/8/exchange/gsm/channels/1/mean_occupancy"), 0);
    ck_assert_str_eq(shell(0, "awk -F, 'NF == 17' t.csv | wc -l; tail -n 1 c.svg"), "22\n</svg>\n");
    const char *pinned = "$2 == \"pinned\" && $3 == \"subset\" && $4 == \"per-device\"";
    expect_cell(pinned, 6, "strategies/2/measured/bytes");
    expect_cell(pinned, 7, "strategies/2/measured/seconds/median");
    expect_cell(pinned, 11, "strategies/2/measured/exchange_seconds");
    expect_cell(pinned, 13, "one_device/residual");
    /* The chart labels each bar with its median. */
    shell(0, "grep -A 3 '>pinned, subset, per-device<' c.svg | grep '>%.3g s<'",
          report_number("r.json", "strategies/2/measured/seconds/median"));
}
END_TEST

START_TEST(the_prediction_follows_the_users_link)
{
    shell(0, "sartre compare " SMALL "--exchange host --sync subset --contexts per-device "
             "--gpus 2 --link-bandwidth 0.000001 --link-latency 0 --report r.json --csv t.csv");
    ck_assert_double_eq(report_number("r.json", "strategies"), 1);
    const double bytes = report_number("r.json", "strategies/0/measured/bytes");
    ck_assert_double_eq(report_number("r.json", "prediction/plans/1/bytes"), bytes);
    /* At 1000 bytes a second nothing else counts: each GPU sends half, then receives half. */
    ck_assert_double_eq_tol(report_number("r.json", "prediction/links/0/modelled_seconds/pinned/1"),
                            bytes / 1000, 0.5);
    ck_assert_double_eq_tol(report_number("r.json", "prediction/links/0/modelled_seconds/peer/1"),
                            bytes / 2000, 0.5);
    ck_assert_double_eq_tol(report_number("r.json", "prediction/links/0/modelled_seconds/host/0"),
                            report_number("r.json", "prediction/plans/0/measured_kernel_seconds"),
                            1e-9);
    ck_assert_str_eq(shell(0, "awk -F, '$7 == \"\" && $16 > 0' t.csv | wc -l"), "12\n");
    ck_assert_double_eq_tol(cell("$1 == \"modelled\" && $2 == \"peer\" && $5 == 2", 16),
                            bytes / 2000, 0.5);
}
END_TEST

static double stage(int plan, const char *name)
{
    char path[96];
    snprintf(path, sizeof path, "prediction/links/0/modelled_jobs/%d/stages/%s", plan, name);
    return report_number("r.json", path);
}

/* At 10 bytes a second only the link counts, so the stages follow from the sizes. */
#define CRAWL "--link-bandwidth 0.00000001 --link-latency 0 --report r.json "

START_TEST(the_prediction_covers_the_whole_default_job)
{
    shell(0, "sartre phantom --size 16 --beam cone --sod 48 --sdd 96 --projections p.tif");
    const char *job = "p.tif --views 24 --beam cone --sod 48 --sdd 96 --kernels portable --quiet";
    shell(0, "sartre reconstruct %s --devices 0,0 --exchange host -o v.tif --report real.json",
          job);
    expect_words(shell(0, "sartre compare %s --only-predict --gpus 2 " CRAWL, job),
                 "MODELLED seconds of the whole job");
    const double iterations = report_number("real.json", "iterations"),
                 bytes = report_number("real.json", "exchange/bytes");
    ck_assert_double_eq(report_number("r.json", "prediction/iterations"), iterations);
    ck_assert_double_eq(iterations * report_number("r.json", "prediction/plans/1/bytes"), bytes);
    ck_assert_double_eq_tol(stage(1, "iterations"), bytes / 10, 30);
    /* The rays travel twice: to be kept, and to be filtered for the start. */
    ck_assert_double_eq_tol(stage(0, "start"), 2 * 4 * 24 * 16 * 16 / 10.0, 1e-6);
    ck_assert_double_eq_tol(stage(1, "saving"), 4 * 16 * 16 * 16 / 10.0, 1e-6);
    ck_assert(stage(1, "setup") > 0 && stage(1, "opening") > 0);
}
END_TEST

START_TEST(a_tolerance_alone_cannot_be_predicted)
{
    expect_words(shell(2, "sartre compare --size 12 --only-predict --tolerance 0.1"),
                 "--iterations");
}
END_TEST

/* Of 4 GPUs, the first and the last have no slice to save. */
START_TEST(a_part_may_lie_wholly_in_the_margin)
{
    shell(0, "sartre compare --size 12 --views 24 --extend 8 --iterations 1 --kernels portable "
             "--only-predict --gpus 4 " CRAWL);
    ck_assert_double_eq_tol(stage(1, "saving"), 4 * 12 * 12 * 12 / 10.0, 1e-6);
}
END_TEST

START_TEST(fbp_is_predicted_without_an_exchange)
{
    const char *fbp = "sartre compare --size 16 --views 24 --algorithm fbp --kernels portable ";
    shell(0, "%s --gpus 2 " CRAWL "--chart c.svg --csv t.csv && ! grep -i nan c.svg t.csv", fbp);
    ck_assert(stage(1, "iterations") == 0 &&
              report_number("r.json", "prediction/plans/1/bytes") == 0);
    /* One GPU gets every ray once. Of two, each gets its half and the rows that they share. */
    ck_assert_double_eq_tol(stage(0, "start"), 4 * 24 * 16 * 16 / 10.0, 1e-6);
    ck_assert(stage(1, "start") > stage(0, "start") / 2 && stage(1, "start") < stage(0, "start"));
    expect_cell("$1 == \"modelled_job\" && $5 == 2", 16,
                "prediction/links/0/modelled_jobs/1/seconds");
    expect_words(shell(2, "%s --gpus 17", fbp), "up to 16");
    expect_words(shell(2, "%s", fbp), "add --predict");
}
END_TEST

static int count_events(const json_t *events, const char *name)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        count += strcmp(json_string_value(json_object_get(event, "name")), name) == 0 &&
                 json_real_value(json_object_get(event, "ts")) >= 0;
    }
    return count;
}

/* Each strategy leaves its own pattern of copies: 2 slabs x 3 subsets x 2 waves x 3 iterations is
 * 36 messages. */
START_TEST(the_trace_shows_the_path_that_the_data_took)
{
    static const int out[] = {36, 36, 0, 0}, in[] = {36, 36, 0, 36};
    shell(0,
          "sartre phantom --size 16 --beam cone --sod 48 --sdd 96 --projections p.tif && "
          "sartre reconstruct p.tif --views 24 --beam cone --sod 48 --sdd 96 " SMALL
          "--devices 0,0 --exchange %s --gsm-chunk 64 -o v.tif --trace t.json",
          strategy_name(strategy_at(_i)));
    json_t *trace = json_load_file("t.json", 0, NULL);
    const json_t *events = json_object_get(trace, "traceEvents");
    ck_assert_int_eq(count_events(events, "residual"), 30); /* twice, but in a first subset */
    ck_assert_int_ge(count_events(events, "back"), 18);     /* a subset may take several batches */
    if (_i < COUNT(out))
        ck_assert(count_events(events, "copy out") == out[_i] &&
                  count_events(events, "copy in") == in[_i]);
    else
        ck_assert_int_gt(count_events(events, "copy in"), 200);
    json_decref(trace);
}
END_TEST

Suite *compare_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "compare");
    tcase_add_test(tests, every_setting_is_measured_or_explained);
    tcase_add_test(tests, the_prediction_follows_the_users_link);
    tcase_add_test(tests, the_prediction_covers_the_whole_default_job);
    tcase_add_test(tests, a_tolerance_alone_cannot_be_predicted);
    tcase_add_test(tests, a_part_may_lie_wholly_in_the_margin);
    tcase_add_test(tests, fbp_is_predicted_without_an_exchange);
    tcase_add_loop_test(tests, the_trace_shows_the_path_that_the_data_took, 0, STRATEGY_COUNT);
    return suite;
}
