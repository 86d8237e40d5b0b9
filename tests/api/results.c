/* The library's functions that allocate their result or report, arrays as settings, and cancelling.
 */
#include "tests/api/ball.h"
#include "tests/cli/shell.h"
#include "tests/suites.h"

static struct ball ball;
static struct image made;

static void create(void)
{
    ball_create(&ball);
}

static void destroy(void)
{
    ball_free(&ball);
    image_free(&made);
}

static float *make(void *refuses, sartre_shape shape)
{
    if (refuses)
        return NULL;
    image_free(&made);
    OK(image_create(&made, shape.columns, shape.rows, shape.pages, ERROR));
    return made.values;
}

static sartre_shape shape_of(const struct image *image)
{
    return (sartre_shape){image->columns, image->rows, image->pages};
}

#define CALL(function, ...) of_job(ball.job, sartre_##function(ball.job, __VA_ARGS__))
#define SCAN ball.projections.values, ball.scan

static double reported(const char *path)
{
    write_text("r.json", sartre_report(ball.job));
    return report_number("r.json", path);
}

START_TEST(a_new_volume_equals_the_callers_own)
{
    OK(of_job(ball.job, ball_reconstruct(&ball)));
    SET(ball.job, "size", "29x26x21");
    OK(CALL(reconstruct_new, SCAN, make, NULL));
    ck_assert_double_eq(relative_error(&made, &ball.volume), 0);
    ck_assert_double_eq(reported("center"), 17.25);
    ck_assert_int_eq(CALL(reconstruct_new, SCAN, make, &ball), SARTRE_FAILED);
    ck_assert_str_eq(sartre_report(ball.job), "");
    ck_assert_int_eq(CALL(reconstruct_new, SCAN, NULL, NULL), SARTRE_BAD_INPUT);
}
END_TEST

START_TEST(a_call_that_is_refused_at_once_leaves_no_report)
{
    double center;
    OK(of_job(ball.job, ball_reconstruct(&ball)));
    ck_assert_str_ne(sartre_report(ball.job), "");
    if (_i == 0) {
        ck_assert_int_eq(CALL(reconstruct, SCAN, NULL, shape_of(&ball.volume)), SARTRE_BAD_INPUT);
    } else {
        SET(ball.job, "config", "missing.ini");
        ck_assert_int_eq(_i == 1 ? ball_reconstruct(&ball) : CALL(read_scan, SCAN, make, NULL),
                         SARTRE_BAD_INPUT);
    }
    ck_assert_str_eq(sartre_report(ball.job), "");
    ck_assert_int_eq(CALL(get_used, "center", &center), _i < 2 ? SARTRE_BAD_INPUT : SARTRE_OK);
}
END_TEST

START_TEST(a_scan_is_read_with_flats_from_an_array_until_they_are_unset)
{
    struct image *rays = &ball.projections, flat;
    OK(image_create(&flat, rays->columns, rays->rows, 1, ERROR));
    random_fill(&flat, 1, 900, 1100);
    const float wanted = image_row(rays, 3, 13)[17];
    for (int64_t i = 0; i < image_count(rays); i++)
        rays->values[i] = flat.values[i % image_count(&flat)] * expf(-rays->values[i]);
    OK(CALL(set_array, "flats", flat.values, shape_of(&flat)));
    SET(ball.job, "crop", ":,2:");
    SET(ball.job, "rows", "10:15");
    OK(CALL(read_scan, SCAN, make, NULL));
    ck_assert(made.columns == rays->columns - 2 && made.rows == 5 && made.pages == rays->pages);
    ck_assert_double_eq_tol(image_row(&made, 3, 3)[15], wanted, 1e-5);
    ck_assert_double_eq(reported("center"), 15.25);
    SET(ball.job, "flats", NULL);
    image_free(&flat);
    ck_assert_int_eq(CALL(read_scan, SCAN, make, NULL), SARTRE_BAD_INPUT);
    ck_assert_int_eq(CALL(set_array, "sod", SCAN), SARTRE_BAD_INPUT);
}
END_TEST

START_TEST(phantoms_and_scores_are_the_programs)
{
    ball_save_angles(&ball);
    shell(0, "sartre phantom " BALL_OPTIONS "--photons 50 -o v.tif --projections p.tif");
    SET(ball.job, "size", "29x26x21");
    SET(ball.job, "photons", "50");
    for (int is_scan = 0; is_scan < 2; is_scan++) {
        OK(is_scan ? CALL(phantom_scan, make, NULL) : CALL(phantom_volume, make, NULL));
        struct image programs = load_tiff(is_scan ? "p.tif" : "v.tif");
        OK(CALL(compare, made.values, programs.values, shape_of(&made), 0));
        ck_assert_double_eq(reported("rmse"), 0);
        made.values[0] += 2;
        OK(CALL(compare, made.values, programs.values, shape_of(&made), 0));
        ck_assert_double_eq_tol(reported("rmse"), 2 / sqrt((double)image_count(&made)), 1e-6);
        image_free(&programs);
    }
    OK(of_job(ball.job, sartre_list_devices(ball.job)));
    ck_assert_double_gt(reported("0/memory"), 0);
}
END_TEST

static void cancel_at_summary(void *job, sartre_message_kind kind, const char *line)
{
    (void)line;
    if (kind == SARTRE_SUMMARY)
        sartre_cancel(job);
}

START_TEST(a_cancel_ends_one_call_and_leaves_no_file)
{
    SET(ball.job, "algorithm", _i ? "fbp" : "os-sart");
    SET(ball.job, "devices", "0,0");
    SET(ball.job, "output", "v.tif");
    sartre_cancel(ball.job);
    ck_assert_int_eq(ball_reconstruct(&ball), SARTRE_CANCELLED);
    sartre_on_message(ball.job, cancel_at_summary, ball.job);
    ck_assert_int_eq(ball_reconstruct(&ball), SARTRE_CANCELLED);
    ck_assert_int_eq(count_entries("."), 0);
    sartre_on_message(ball.job, NULL, NULL);
    OK(of_job(ball.job, ball_reconstruct(&ball)));
    BELOW(relative_error(&ball.volume, &ball.truth), 0.15);
}
END_TEST

Suite *results_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "results");
    tcase_add_checked_fixture(tests, create, destroy);
    tcase_add_test(tests, a_new_volume_equals_the_callers_own);
    tcase_add_loop_test(tests, a_call_that_is_refused_at_once_leaves_no_report, 0, 3);
    tcase_add_test(tests, a_scan_is_read_with_flats_from_an_array_until_they_are_unset);
    tcase_add_test(tests, phantoms_and_scores_are_the_programs);
    tcase_add_loop_test(tests, a_cancel_ends_one_call_and_leaves_no_file, 0, 2);
    return suite;
}
