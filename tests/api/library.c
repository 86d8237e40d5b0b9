/* The public functions, one job at a time. */
#include "tests/api/ball.h"
#include "tests/cli/shell.h"
#include "tests/reference.h"
#include "tests/suites.h"

#include <langinfo.h>
#include <locale.h>
#include <stdio.h>

static struct ball ball;

static void create(void)
{
    ball_create(&ball);
}

static void destroy(void)
{
    ball_free(&ball);
}

#define CALL(function, ...) of_job(ball.job, sartre_##function(ball.job, __VA_ARGS__))
#define RECONSTRUCT() of_job(ball.job, ball_reconstruct(&ball))

START_TEST(a_ball_comes_back_where_it_was)
{
    SET(ball.job, "algorithm", ((const char *[]){"os-sart", "fbp", "art"})[_i]);
    random_fill(&ball.volume, 1, 5, 6);
    OK(RECONSTRUCT());
    BELOW(relative_error(&ball.volume, &ball.truth), 0.15);
    ck_assert_double_eq_tol(image_row(&ball.volume, 11, 14)[17], 0.1, 0.005);
    ck_assert_int_eq(count_entries("."), 0);
}
END_TEST

START_TEST(arrays_give_what_the_program_gives)
{
    save_tiff("views.tif", &ball.projections);
    ball_save_angles(&ball);
    shell(0, "sartre reconstruct views.tif " BALL_OPTIONS "--devices 0,0 --tv auto -o program.tif");
    SET(ball.job, "devices", "0,0");
    SET(ball.job, "tv", "auto");
    SET(ball.job, "output", "also.tif");
    SET(ball.job, "report", "report.json");
    OK(RECONSTRUCT());
    save_tiff("array.tif", &ball.volume);
    ck_assert_double_eq(file_error("array.tif", "program.tif"), 0);
    ck_assert_double_eq(file_error("also.tif", "program.tif"), 0);
    ck_assert_double_eq(report_number("report.json", "center"), 17.25);

    SET(ball.job, "report", NULL);
    SET(ball.job, "input", "views.tif");
    SET(ball.job, "size", "29x26x21");
    SET(ball.job, "output", "files.tif");
    OK(of_job(ball.job, sartre_reconstruct_files(ball.job)));
    expect_words(shell(2, "sartre reconstruct --config files.tif -o again.tif"), "in memory");
    shell(0,
          "sartre reconstruct --config files.tif --angles angles.txt --devices 0,0 -o again.tif");
    ck_assert_double_eq(file_error("files.tif", "program.tif"), 0);
    ck_assert_double_eq(file_error("again.tif", "program.tif"), 0);
}
END_TEST

static void describe_by_vectors(void)
{
    static const char *const circular[] = {"sod", "sdd", "pixel", "center"};
    for (int i = 0; i < COUNT(circular); i++)
        SET(ball.job, circular[i], NULL);
    SET(ball.job, "voxel", "0.75");
    OK(CALL(set_vectors, (const double *)ball.views, ball.scan.pages));
}

START_TEST(projection_matches_the_reference_and_has_its_transpose)
{
    if (_i >= 2)
        describe_by_vectors();
    SET(ball.job, "kernels", "portable");
    SET(ball.job, "devices", "0,0");
    SET(ball.job, "algorithm", _i % 2 ? "art" : NULL);
    struct image projected;
    OK(image_create(&projected, ball.scan.columns, ball.scan.rows, ball.scan.pages, ERROR));
    random_fill(&projected, 1, 5, 6);
    OK(CALL(project, ball.truth.values, ball.grid, projected.values, ball.scan));
    const struct geometry geometry = {BEAM_CONE, ball.scan.columns, ball.scan.rows, ball.scan.pages,
                                      .views = ball.views};
    const struct grid grid = {ball.grid.columns, ball.grid.rows, ball.grid.pages, 0.75, 0.75};
    struct image expected = reference_project(&geometry, &grid, &ball.truth);
    BELOW(relative_error(&projected, &expected), 1e-5);
    image_free(&expected);
    OK(CALL(backproject, ball.projections.values, ball.scan, ball.volume.values, ball.grid));
    ck_assert_double_eq_tol(
        image_dot(&projected, &ball.projections) / image_dot(&ball.truth, &ball.volume), 1, 1e-5);
    image_free(&projected);
}
END_TEST

START_TEST(an_operator_lasts_and_repeats_the_single_calls)
{
    SET(ball.job, "devices", "0,0");
    SET(ball.job, "algorithm", _i ? "cgls" : NULL);
    struct image once, again, smeared;
    OK(image_create(&once, ball.scan.columns, ball.scan.rows, ball.scan.pages, ERROR));
    OK(image_create(&again, once.columns, once.rows, once.pages, ERROR));
    OK(image_create(&smeared, ball.grid.columns, ball.grid.rows, ball.grid.pages, ERROR));
    OK(CALL(project, ball.truth.values, ball.grid, once.values, ball.scan));
    OK(CALL(backproject, once.values, ball.scan, smeared.values, ball.grid));
    SET(ball.job, "checkpoint", "saved"); /* which is for reconstructing, and must not matter */
    SET(ball.job, "resume", "true");
    SET(ball.job, "iterations", "1");
    OK(RECONSTRUCT());
    sartre_operator *pair;
    REFUSED(CALL(operator_open, ball.scan, (sartre_shape){29, 26, 0}, &pair), "29 x 26 x 0");
    ck_assert(!pair &&
              sartre_operator_project(pair, ball.truth.values, again.values) == SARTRE_FAILED);
    OK(CALL(operator_open, ball.scan, ball.grid, &pair));
    sartre_destroy(ball.job);
    ball.job = NULL;
    for (int call = 0; call < 3; call++) {
        ball.volume.values[5] = NAN;
        ck_assert_int_eq(sartre_operator_project(pair, ball.volume.values, again.values),
                         SARTRE_BAD_INPUT);
        expect_words(sartre_operator_error(pair), "NaN");
        ck_assert_int_eq(sartre_operator_project(pair, ball.truth.values, again.values), SARTRE_OK);
        ck_assert_int_eq(sartre_operator_backproject(pair, again.values, ball.volume.values),
                         SARTRE_OK);
        ck_assert_str_eq(sartre_operator_error(pair), "");
        ck_assert(relative_error(&again, &once) == 0 &&
                  relative_error(&ball.volume, &smeared) == 0);
    }
    sartre_operator_close(pair);
    image_free(&once);
    image_free(&again);
    image_free(&smeared);
}
END_TEST

START_TEST(vectors_reconstruct_too_and_nan_leaves_a_ray_out)
{
    describe_by_vectors();
    for (int64_t i = 0; i < image_count(&ball.projections); i += 97)
        ball.projections.values[i] = NAN;
    OK(RECONSTRUCT());
    BELOW(relative_error(&ball.volume, &ball.truth), 0.15);
}
END_TEST

START_TEST(counts_are_refused_until_the_job_says_what_they_are)
{
    for (int64_t i = 0; i < image_count(&ball.projections); i++)
        ball.projections.values[i] = 5000 * expf(-ball.projections.values[i]);
    REFUSED(RECONSTRUCT(), "looks like counts");
    SET(ball.job, "values", "attenuation");
    OK(RECONSTRUCT());
    ck_assert_double_gt(relative_error(&ball.volume, &ball.truth), 100);
    SET(ball.job, "values", NULL);
    SET(ball.job, "white", "5000");
    OK(RECONSTRUCT());
    BELOW(relative_error(&ball.volume, &ball.truth), 0.15);
}
END_TEST

START_TEST(a_job_tells_what_it_found)
{
    double value;
    REFUSED(CALL(get_used, "center", &value), "until a reconstruction");
    SET(ball.job, "center", "auto");
    OK(RECONSTRUCT());
    OK(CALL(get_used, "center", &value));
    ck_assert_double_eq_tol(value, 17.25, 0.2);
    OK(CALL(get_used, "voxel", &value));
    ck_assert_double_eq_tol(value, 0.75, 1e-12);
    REFUSED(CALL(get_used, "beam", &value), "no number");
    REFUSED(CALL(get_used, "size", &value), "no number");
    REFUSED(CALL(get_used, "centre", &value), "no number");
}
END_TEST

START_TEST(arrays_override_a_file_of_settings)
{
    SET(ball.job, "output", "first.tif");
    SET(ball.job, "iterations", "2");
    OK(RECONSTRUCT());
    write_text("job.ini", "input = views/\nsize = 500\nrange = 0:90\niterations = 2\n");
    SET(ball.job, "iterations", NULL);
    SET(ball.job, "config", _i ? "first.tif" : "job.ini");
    SET(ball.job, "output", "second.tif");
    OK(RECONSTRUCT());
    ck_assert_double_eq(file_error("second.tif", "first.tif"), 0);
}
END_TEST

struct watcher {
    sartre_progress seen[32];
    int count, stop_at;
    char said[2048];
};

static int watch(void *context, const sartre_progress *progress)
{
    struct watcher *watcher = context;
    ck_assert_int_lt(watcher->count, COUNT(watcher->seen));
    watcher->seen[watcher->count++] = *progress;
    return watcher->count == watcher->stop_at;
}

static void hear(void *context, sartre_message_kind kind, const char *line)
{
    char *said = ((struct watcher *)context)->said;
    snprintf(said + strlen(said), 2048 - strlen(said), "%d %s\n", kind, line);
}

START_TEST(progress_is_told_and_can_cancel)
{
    struct watcher watcher = {0};
    sartre_on_message(ball.job, hear, &watcher);
    sartre_on_progress(ball.job, watch, &watcher);
    SET(ball.job, "iterations", "3");
    SET(ball.job, "init", "zero");
    for (int stop_at = 1; stop_at <= 3; stop_at++) {
        watcher = (struct watcher){.stop_at = stop_at};
        ck_assert_int_eq(ball_reconstruct(&ball), SARTRE_CANCELLED);
        ck_assert_int_eq(watcher.count, stop_at);
        ck_assert_str_ne(sartre_error(ball.job), "");
    }
    watcher = (struct watcher){0};
    ball.projections.values[0] = INFINITY;
    OK(RECONSTRUCT());
    ck_assert_str_eq(sartre_error(ball.job), "");
    ck_assert_int_eq(watcher.count, 4);
    const sartre_progress *seen = watcher.seen;
    ck_assert(seen[0].stage == SARTRE_STARTED && seen[0].chunk == 1 && seen[0].chunks == 1);
    for (int i = 1; i <= 3; i++)
        ck_assert(seen[i].stage == SARTRE_ITERATED && seen[i].iteration == i &&
                  seen[i].iterations == 3 && seen[i].seconds > 0);
    BELOW(seen[3].residual, seen[1].residual / 2);
    ck_assert(seen[1].seconds_left > 0 && seen[3].seconds_left == 0);
    expect_words(watcher.said, "2 scan    cone beam, 40 views of 33 x 27 pixels\n");
    expect_words(watcher.said, "0 left out 1 rays");
}
END_TEST

START_TEST(a_cancelled_job_leaves_no_output_and_can_resume)
{
    SET(ball.job, "iterations", "4");
    OK(RECONSTRUCT());
    save_tiff("whole.tif", &ball.volume);
    struct watcher watcher = {.stop_at = 3};
    sartre_on_progress(ball.job, watch, &watcher);
    SET(ball.job, "checkpoint", "run");
    SET(ball.job, "resume", "true");
    SET(ball.job, "output", "resumed.tif");
    ck_assert_int_eq(ball_reconstruct(&ball), SARTRE_CANCELLED);
    ck_assert_int_eq(count_entries("."), 2);
    watcher = (struct watcher){0};
    OK(RECONSTRUCT());
    ck_assert_int_eq(watcher.seen[1].iteration, 3);
    ck_assert_double_eq(file_error("resumed.tif", "whole.tif"), 0);
}
END_TEST

START_TEST(wrong_settings_are_refused_and_change_nothing)
{
    REFUSED(CALL(set, "bean", "cone"), "'bean' is not a setting");
    REFUSED(CALL(set, NULL, "cone"), "is not a setting");
    REFUSED(CALL(set, "beam=fan", "cone"), "is not a setting");
    REFUSED(CALL(set, "beam", "pencil"), "pencil");
    REFUSED(CALL(set, "sod", ""), "needs a value");
    REFUSED(CALL(set_number, "sod", NAN), "sod");
    REFUSED(CALL(set_number, "iterations", 2.5), "iterations");
    REFUSED(CALL(set_angles, (double[]){0, NAN}, 2), "view 2");
    REFUSED(CALL(set_angles, ball.angles, -1), "-1 views");
    OK(RECONSTRUCT());
    BELOW(relative_error(&ball.volume, &ball.truth), 0.15);
}
END_TEST

START_TEST(wrong_arrays_are_refused)
{
    float *rays = ball.projections.values, *voxels = ball.volume.values;
    REFUSED(CALL(reconstruct, NULL, ball.scan, voxels, ball.grid), "projections are NULL");
    REFUSED(CALL(project, NULL, ball.grid, rays, ball.scan), "volume is NULL");
    REFUSED(CALL(reconstruct, rays, ball.scan, voxels, (sartre_shape){29, 26, 0}), "29 x 26 x 0");
    REFUSED(CALL(backproject, rays, (sartre_shape){-3, 27, 40}, voxels, ball.grid), "-3 x 27");
    REFUSED(CALL(reconstruct, rays, (sartre_shape){33, 27, 39}, voxels, ball.grid),
            "has 40, but the scan has 39");
    REFUSED(CALL(project, voxels, ball.grid, rays, (sartre_shape){33, 27, 39}),
            "has 40, but the scan has 39");
    rays[5] = INFINITY;
    REFUSED(CALL(backproject, rays, ball.scan, voxels, ball.grid), "infinite");
    voxels[5] = NAN;
    REFUSED(CALL(project, voxels, ball.grid, rays, ball.scan), "NaN");
    REFUSED(of_job(ball.job, sartre_reconstruct_files(ball.job)), "no input");
    SET(ball.job, "voxel", "3"); /* the one row passes between the two slices */
    REFUSED(CALL(reconstruct, rays, (sartre_shape){33, 1, 40}, voxels, (sartre_shape){8, 8, 2}),
            "no detector row sees");
    SET(ball.job, "size", "64");
    REFUSED(RECONSTRUCT(), "size is for files");
}
END_TEST

static sartre_status call_with(int function, float *volume, float *projections)
{
    if (function == 0)
        return CALL(project, volume, ball.grid, projections, ball.scan);
    return function == 1 ? CALL(backproject, projections, ball.scan, volume, ball.grid)
                         : CALL(reconstruct, projections, ball.scan, volume, ball.grid);
}

START_TEST(arrays_may_touch_but_not_overlap)
{
    const int64_t voxels = image_count(&ball.volume), rays = image_count(&ball.projections);
    float *both = calloc((size_t)(voxels + rays), sizeof *both);
    ck_assert_ptr_nonnull(both);
    REFUSED(call_with(_i, both, both), "overlap");
    REFUSED(call_with(_i, both, both + voxels - 1), "overlap");
    REFUSED(call_with(_i, both + rays - 1, both), "overlap");
    OK(call_with(_i, both, both + voxels));
    OK(call_with(_i, both + rays, both));
    free(both);
}
END_TEST

static int take_the_checkpoint(void *context, const sartre_progress *progress)
{
    (void)context;
    if (progress->stage == SARTRE_STARTED)
        write_text("c/checkpoint.sartre", "other");
    return 0;
}

START_TEST(a_checkpoint_that_appears_during_the_run_stays)
{
    SET(ball.job, "checkpoint", "c");
    sartre_on_progress(ball.job, take_the_checkpoint, NULL);
    OK(RECONSTRUCT());
    BELOW(relative_error(&ball.volume, &ball.truth), 0.15);
    ck_assert_str_eq(shell(0, "cat c/*"), "other");
}
END_TEST

START_TEST(a_job_that_could_not_be_made_only_fails)
{
    sartre_on_progress(NULL, watch, NULL);
    sartre_on_message(NULL, hear, NULL);
    FAILED(of_job(NULL, sartre_set(NULL, "beam", "cone")), "memory ran out");
    FAILED(of_job(NULL, sartre_set_angles(NULL, ball.angles, 40)), "memory ran out");
    FAILED(of_job(NULL, sartre_reconstruct_files(NULL)), "memory ran out");
    sartre_destroy(NULL);
}
END_TEST

static int see_comma(void *seen, const sartre_progress *progress)
{
    (void)progress;
    *(char *)seen = *nl_langinfo(RADIXCHAR);
    return 0;
}

START_TEST(a_locale_with_decimal_commas_changes_nothing)
{
    write_text("comma.txt", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\n"
                            "END LC_NUMERIC\n");
    write_text("map.txt", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    shell(0, "localedef -c -f ./map.txt -i ./comma.txt ./comma; test -s comma/LC_NUMERIC");
    setenv("LOCPATH", ".", 1);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    OK(CALL(set_number, "pixel", 1.5));
    SET(ball.job, "center", "17.25");
    SET(ball.job, "output", "volume.tif");
    SET(ball.job, "report", "report.json");
    char in_handler = 0;
    sartre_on_progress(ball.job, see_comma, &in_handler);
    OK(RECONSTRUCT());
    ck_assert_int_eq(in_handler, ',');
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
    BELOW(relative_error(&ball.volume, &ball.truth), 0.15);
    ck_assert_double_eq(report_number("report.json", "center"), 17.25);
    shell(0, "grep -aqx spacing=0.75 volume.tif");
}
END_TEST

Suite *library_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "library");
    tcase_add_checked_fixture(tests, create, destroy);
    tcase_add_loop_test(tests, a_ball_comes_back_where_it_was, 0, 3);
    tcase_add_test(tests, arrays_give_what_the_program_gives);
    tcase_add_loop_test(tests, projection_matches_the_reference_and_has_its_transpose, 0, 4);
    tcase_add_loop_test(tests, an_operator_lasts_and_repeats_the_single_calls, 0, 2);
    tcase_add_test(tests, vectors_reconstruct_too_and_nan_leaves_a_ray_out);
    tcase_add_test(tests, counts_are_refused_until_the_job_says_what_they_are);
    tcase_add_test(tests, a_job_tells_what_it_found);
    tcase_add_loop_test(tests, arrays_override_a_file_of_settings, 0, 2);
    tcase_add_test(tests, progress_is_told_and_can_cancel);
    tcase_add_test(tests, a_cancelled_job_leaves_no_output_and_can_resume);
    tcase_add_test(tests, wrong_settings_are_refused_and_change_nothing);
    tcase_add_test(tests, wrong_arrays_are_refused);
    tcase_add_loop_test(tests, arrays_may_touch_but_not_overlap, 0, 3);
    tcase_add_test(tests, a_checkpoint_that_appears_during_the_run_stays);
    tcase_add_test(tests, a_job_that_could_not_be_made_only_fails);
    tcase_add_test(tests, a_locale_with_decimal_commas_changes_nothing);
    return suite;
}
