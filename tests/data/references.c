/* Flats and darks that lie among the views, and flats from several moments of a scan. */
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/stat.h>

enum { LATE_FLAT = 3600 };

static void save_views(void)
{
    save_series("oak_", 1, VIEWS);
    source.layout = LAYOUT_PROJECTIONS;
}

static const char *const clear_names[][2] = {{"s/flat_1.tif", "s/dark_1.tif"},
                                             {"s/ob_0001.tif", "s/dc_0001.tif"},
                                             {"s/OB_oak_30s_1.tif", "s/DC_oak_1.tif"},
                                             {"s/oak_open_beam.tif", "s/oak_dark_current.tif"},
                                             {"s/io000000.tif", "s/di000000.tif"}};

START_TEST(flats_and_darks_with_clear_names_are_used)
{
    save_views();
    save_level(clear_names[_i][0], FLAT);
    save_level(clear_names[_i][1], DARK);
    OK(open_scan("s"));
    expect_integrals(FLAT, DARK);
    OK(open_scan("s/*.tif"));
    expect_integrals(FLAT, DARK);
    source.values = VALUES_ATTENUATION;
    OK(open_scan("s"));
    ck_assert(scan.flat_count == 0 && scan.dark_count == 0 && scan.geometry.view_count == VIEWS);
}
END_TEST

START_TEST(names_that_leave_doubt_are_not_used)
{
    save_views();
    save_level("s/oak_flat_1.tif", FLAT);
    if (_i == 0)
        save_level("s/pine_flat_1.tif", FLAT);
    else
        save_series("pine_", 1, 3);
    OK(open_scan("s"));
    ck_assert(scan.flat_count == 0 && strstr(said, "add --flats"));
}
END_TEST

START_TEST(corrected_views_are_not_corrected_again)
{
    for (int64_t i = 0; i < image_count(&counts); i++)
        counts.values[i] /= FLAT;
    save_views();
    save_level("s/dark.tif", DARK);
    OK(open_scan("s"));
    ck_assert_int_eq(scan.dark_count, 0);
    save_level("s/flat.tif", FLAT);
    OK(open_scan("s"));
    REFUSED(scan_read(&scan, &source, &(struct page_reader){0}, NULL, ERROR), "corrected already");
}
END_TEST

START_TEST(views_named_like_darks_do_not_give_way_to_a_stray_image)
{
    save_series("dc_motor_", 1, 60);
    save_level("s/volume.tif", FLAT);
    source.layout = LAYOUT_PROJECTIONS;
    REFUSED(open_scan("s"), "whether the 60 files like it are the views or darks");
    OK(open_scan("s/dc_motor_*.tif"));
    ck_assert_int_eq(scan.geometry.view_count, 60);
}
END_TEST

static const struct {
    const char *early, *late;
    char *given[2];
} moments[] = {
    {"s/flat_before_1.tif", "s/flat_after_1.tif", {NULL}},
    {"s/pre_ob_1.tif", "s/post_ob_1.tif", {NULL}},
    {"before/1.tif", "after/1.tif", {"after", "before"}},
    {"flats/start.tif", "flats/end.tif", {"flats"}},
    {"s/oak_0000.tif", "s/oak_0007.tif", {"s/oak_000[07].tif"}},
};

START_TEST(flats_from_before_and_after_are_interpolated)
{
    save_views();
    mkdir("before", 0777), mkdir("after", 0777), mkdir("flats", 0777);
    save_level(moments[_i].early, FLAT);
    save_level(moments[_i].late, LATE_FLAT);
    save_level("s/dark.tif", DARK);
    char *const *given = moments[_i].given;
    source.flats = (struct paths){(char **)given, (given[0] != NULL) + (given[1] != NULL)};
    source.crop.rows = (struct span){_i % 2, ROWS};
    OK(open_scan("s"));
    expect_drift(FLAT, LATE_FLAT, DARK);
    source.flat_field = FLAT_FIELD_MEAN;
    OK(open_scan("s"));
    expect_integrals((FLAT + LATE_FLAT) / 2.0, DARK);
}
END_TEST

START_TEST(a_moment_with_only_a_stray_flat_does_not_count)
{
    save_views();
    save_level("s/flat_before_1.tif", FLAT);
    save_level("s/flat_before_2.tif", FLAT);
    save_level("s/flat_after_1.tif", DARK);
    OK(open_scan("s"));
    expect_integrals(FLAT, 0);
}
END_TEST

Suite *references_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "references");
    tcase_add_loop_test(tests, flats_and_darks_with_clear_names_are_used, 0, COUNT(clear_names));
    tcase_add_loop_test(tests, names_that_leave_doubt_are_not_used, 0, 2);
    tcase_add_test(tests, corrected_views_are_not_corrected_again);
    tcase_add_loop_test(tests, flats_from_before_and_after_are_interpolated, 0, COUNT(moments));
    tcase_add_test(tests, a_moment_with_only_a_stray_flat_does_not_count);
    tcase_add_test(tests, views_named_like_darks_do_not_give_way_to_a_stray_image);
    return suite;
}
