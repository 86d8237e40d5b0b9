/* NeXus with no definition, single HDF5 datasets, and scan files as flats or darks. */
#include "tests/data/opening.h"
#include "tests/suites.h"

#ifdef HAVE_HDF5
#include "tests/hdf5_files.h"

enum { LATE_FLAT = 3600, FRAMES = VIEWS + 3, PIXELS = ROWS * COLUMNS };

static const double ANGLES[FRAMES] = {0, 10, 40, 70, 100, 130, 160, 160, 160};

static void save_level_in(const char *path, const char *name, float level)
{
    const struct image frame = {COLUMNS, ROWS, 1, (float[PIXELS]){0}};
    fill_page(&frame, 0, level);
    save_frames(path, name, &frame, NULL, 0);
}

static void save_entry(const char *path)
{
    const struct image frames = {COLUMNS, ROWS, FRAMES, (float[FRAMES * PIXELS]){0}};
    fill_page(&frames, 0, FLAT);
    memcpy(image_row(&frames, 1, 0), counts.values, sizeof(float[VIEWS * PIXELS]));
    fill_page(&frames, VIEWS + 1, LATE_FLAT);
    fill_page(&frames, VIEWS + 2, DARK);
    save_frames(path, "entry/instrument/pco/data", &frames, NULL, 0);
    save_frames(path, "entry/instrument/webcam/data", &counts, NULL, 0);
    save_numbers(path, "entry/instrument/pco/image_key", (double[]){1, 0, 0, 0, 0, 0, 0, 1, 2},
                 FRAMES, NULL);
    save_numbers(path, "entry/instrument/pco/x_pixel_size", &(double){2.5}, 1, "um");
    save_numbers(path, "entry/plot/stage_theta", ANGLES, FRAMES, NULL);
    save_numbers(path, "entry/plot/stage_theta_set", (double[FRAMES]){0, 9, 39}, FRAMES, NULL);
    save_numbers(path, "entry/plot/mirror_angle", (double[FRAMES]){0}, FRAMES, NULL);
    save_numbers(path, "entry/plot/current", (double[FRAMES]){300, 290}, FRAMES, NULL);
    save_link(path, "entry/plot/lost_angle", "missing.h5", NULL);
}

START_TEST(an_entry_with_no_definition_is_searched)
{
    save_entry("a.nxs");
    OK(open_scan(_i ? "a.nxs" : "a.nxs::entry"));
    ck_assert_str_eq(scan.format, "NeXus");
    ck_assert_double_eq_tol(scan.orbit.pixel, 0.0025, 1e-12);
    expect_angles(10, 30);
    expect_drift(FLAT, LATE_FLAT, DARK);
}
END_TEST

START_TEST(rival_rotations_and_detectors_are_refused_by_name)
{
    save_entry("a.nxs");
    save_numbers("a.nxs", "entry/sample/phi", (double[FRAMES]){0, 90}, FRAMES, NULL);
    REFUSED(open_scan("a.nxs"), "plot/stage_theta or sample/phi");
    setup.angles = "a.nxs::/entry/plot/stage_theta";
    OK(open_scan("a.nxs"));
    expect_angles(10, 30);

    save_frames("b.nxs", "entry/one/data", &counts, NULL, 0);
    save_frames("b.nxs", "entry/two/data", &counts, NULL, 0);
    REFUSED(open_scan("b.nxs"), "b.nxs::/entry/two/data");
}
END_TEST

START_TEST(datasets_serve_as_views_flats_darks_and_angles)
{
    double radians[VIEWS];
    for (int view = 0; view < VIEWS; view++)
        radians[view] = view * M_PI / VIEWS;
    save_frames("a.h5", "exchange/mine", &counts, NULL, 0);
    save_numbers("a.h5", "motor", radians, VIEWS, "rad");
    save_level_in("b.h5", "ob/before", FLAT);
    save_level_in("b.h5", "ob/after", LATE_FLAT);
    save_level_in("b.h5", "black", DARK);
    source.flats = (struct paths){(char *[]){"b.h5::/ob/before", "b.h5::ob/after"}, 2};
    source.darks = (struct paths){(char *[]){"b.h5::/black"}, 1};
    setup.angles = "a.h5::/motor";
    OK(open_scan("a.h5::/exchange/mine"));
    expect_angles(0, 30);
    expect_drift(FLAT, LATE_FLAT, DARK);

    REFUSED(open_scan("a.h5::/exchange/yours"), "of these: /exchange/mine");
    REFUSED(open_scan("a.h5::/yours"), "of these: /exchange/mine");
    setup.angles = "a.h5";
    REFUSED(open_scan("a.h5::/exchange/mine"), "of these: /motor");
}
END_TEST

START_TEST(a_scan_file_serves_as_flats_or_darks)
{
    save_frames("a.h5", "exchange/data", &counts, NULL, 0);
    save_level_in("only_flats.h5", "exchange/data_white", FLAT);
    save_level_in("as_views.nxs", "entry/camera/data", DARK);
    source.flats = (struct paths){(char *[]){"only_*.h5"}, 1};
    source.darks = (struct paths){(char *[]){"as_views.nxs"}, 1};
    OK(open_scan("a.h5"));
    expect_integrals(FLAT, DARK);

    save_entry("whole.nxs");
    source.flats.list[0] = source.darks.list[0] = "whole.nxs";
    OK(open_scan("a.h5"));
    expect_integrals((FLAT + LATE_FLAT) / 2.0, DARK);
    source.darks.list[0] = "only_flats.h5";
    REFUSED(open_scan("a.h5"), "only_flats.h5: has no darks");
}
END_TEST
#endif

Suite *nexus_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "nexus");
#ifdef HAVE_HDF5
    tcase_add_loop_test(tests, an_entry_with_no_definition_is_searched, 0, 2);
    tcase_add_test(tests, rival_rotations_and_detectors_are_refused_by_name);
    tcase_add_test(tests, datasets_serve_as_views_flats_darks_and_angles);
    tcase_add_test(tests, a_scan_file_serves_as_flats_or_darks);
#endif
    (void)tests;
    return suite;
}
