/* What HDF5 files say of their geometry, and the other files that they lead to. */
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#ifdef HAVE_HDF5
#include "tests/hdf5_files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define INSTRUMENT "measurement/instrument/"
#define DETECTOR "e/instrument/detector/"

static void save_number(const char *path, const char *name, double number, const char *units)
{
    save_numbers(path, name, &number, 1, units);
}

START_TEST(data_exchange_gives_the_pixel_at_the_sample_or_none)
{
    static const struct {
        const char *name, *units;
        double number, pixel;
    } cases[] = {
        {INSTRUMENT "detection_system/objective/resolution", "microns", 1.25, 0.00125},
        {INSTRUMENT "objective/resolution", "um", 1.25, 0.00125},
        {INSTRUMENT "detector/actual_pixel_size_x", NULL, 2e-6, 0.002},
        {INSTRUMENT "objective/resolution", NULL, 1.25, NAN},
        {INSTRUMENT "objective/magnification", NULL, 5, NAN},
    };
    save_frames("a.h5", "exchange/data", &counts, NULL, 0);
    save_number("a.h5", INSTRUMENT "detector/pixel_size", 6.5, "microns");
    save_number("a.h5", cases[_i].name, cases[_i].number, cases[_i].units);
    OK(open_scan("a.h5"));
    if (isnan(cases[_i].pixel))
        ck_assert(isnan(scan.setup.orbit.pixel));
    else
        ck_assert_double_eq_tol(scan.orbit.pixel, cases[_i].pixel, 1e-9);
}
END_TEST

START_TEST(data_exchange_without_theta_follows_its_plan)
{
    save_frames("a.h5", "exchange/data", &counts, NULL, 0);
    save_number("a.h5", "process/acquisition/rotation/rotation_start", 10, "degrees");
    save_number("a.h5", "process/acquisition/rotation/rotation_step", 45, "degrees");
    save_number("a.h5", "process/acquisition/rotation/num_angles", VIEWS, NULL);
    OK(open_scan("a.h5"));
    expect_angles(10, 45);
    scan_close(&scan);
    save_string("a.h5", "exchange/data", "axes", "theta:x:y");
    REFUSED(open_scan("a.h5"), "'axes'");
}
END_TEST

/* A flat and a dark that differ from pixel to pixel, and then the views, all stored as flipped. */
static float upright[VIEWS + 2][ROWS][COLUMNS];

static void save_nxtomo(bool rows_flipped, bool columns_flipped)
{
    static float stored[VIEWS + 2][ROWS][COLUMNS];
    memcpy(upright[2], counts.values, sizeof(float[VIEWS][ROWS][COLUMNS]));
    for (int frame = 0; frame < VIEWS + 2; frame++)
        for (int y = 0; y < ROWS; y++)
            for (int x = 0; x < COLUMNS; x++) {
                if (frame < 2)
                    upright[frame][y][x] = (float)((frame ? DARK : FLAT) + 9 * y + x);
                stored[frame][rows_flipped ? ROWS - 1 - y : y]
                      [columns_flipped ? COLUMNS - 1 - x : x] = upright[frame][y][x];
            }
    save_string("a.nxs", "e/definition", NULL, "NXtomo");
    save_frames("a.nxs", DETECTOR "data", &(struct image){COLUMNS, ROWS, VIEWS + 2, stored[0][0]},
                NULL, 0);
    save_numbers("a.nxs", DETECTOR "image_key", (double[VIEWS + 2]){1, 2}, VIEWS + 2, NULL);
}

START_TEST(flipped_frames_are_read_upright)
{
    static const struct {
        const char *name, *units;
        double value, version;
        bool rows, columns;
    } cases[] = {
        {DETECTOR "transformations/rx", "deg", 180, 2, true, false},
        {DETECTOR "transformations/ry", "rad", -M_PI, 2, false, true},
        {DETECTOR "transformations/rz", "deg", 180, 2, true, true},
        {DETECTOR "transformations/rx", "deg", 0, 2, false, false},
        {DETECTOR "transformations/ry", "deg", 180, 1.4, true, false},
        {DETECTOR "transformations/rz", "deg", 180, 1.4, false, true},
        {DETECTOR "x_flipped", NULL, 1, 1.2, false, true},
        {DETECTOR "y_flipped", NULL, 1, 1.2, true, false},
    };
    save_nxtomo(cases[_i].rows, cases[_i].columns);
    save_number("a.nxs", cases[_i].name, cases[_i].value, cases[_i].units);
    save_attribute("a.nxs", "e", "version", &cases[_i].version, 1);
    source.crop.rows = (struct span){0, 3};
    struct page_reader reader;
    struct image got = {0};
    OK(open_scan("a.nxs"));
    OK(scan_read(&scan, &source, &reader, NULL, ERROR));
    OK(reader_load(&reader, &got, ERROR));
    for (int view = 0; view < VIEWS; view++)
        for (int y = 0; y < got.rows; y++)
            for (int x = 0; x < COLUMNS; x++) {
                const double signal = upright[view + 2][y][x] - upright[1][y][x];
                ck_assert_double_eq_tol(image_row(&got, view, y)[x], -log(signal / (FLAT - DARK)),
                                        1e-5);
            }
    image_free(&got);
}
END_TEST

START_TEST(other_moves_of_the_detector_or_the_sample_are_used_or_refused)
{
    save_nxtomo(false, false);
    save_number("a.nxs", DETECTOR "x_pixel_size", 0.01, "mm");
    save_numbers("a.nxs", "e/sample/x_translation", (double[VIEWS + 2]){5, 0, 0.01}, VIEWS + 2,
                 "mm");
    save_number("a.nxs", DETECTOR "transformations/roll", 3, "deg");
    save_attribute("a.nxs", DETECTOR "transformations/roll", "vector", (double[]){0, 0, 1}, 3);
    OK(open_scan("a.nxs"));
    ck_assert(scan.orbit.tilt == 3 && scan.tilt_sign_unknown);
    scan_close(&scan);
    save_number("a.nxs", DETECTOR "transformations/rx", 20, "deg");
    REFUSED(open_scan("a.nxs"), "transformations/rx turns the detector by 20");
    scan_close(&scan);
    save_numbers("a.nxs", "e/sample/y_translation", (double[]){0, 0, 1, 2, 3, 4, 5, 6}, VIEWS + 2,
                 "mm");
    REFUSED(open_scan("a.nxs"), "sample/y_translation moves by 5 mm");
}
END_TEST

START_TEST(nxtomo_gives_the_pixel_at_the_sample_or_none)
{
    save_nxtomo(false, false);
    save_string("a.nxs", DETECTOR "x_pixel_size", NULL, "not recorded");
    OK(open_scan("a.nxs"));
    ck_assert(isnan(scan.setup.orbit.pixel));
    scan_close(&scan);
    save_number("a.nxs", "e/instrument/source/distance", -100, "mm");
    save_number("a.nxs", DETECTOR "distance", 300, "mm");
    REFUSED(open_scan("a.nxs"), "no pixel size; give --pixel");
    scan_close(&scan);
    save_number("a.nxs", "e/sample/x_pixel_size", _i ? 8 : 0.5, "mm");
    OK(open_scan("a.nxs"));
    if (_i)
        expect_cone(100, 400, 32);
    else
        ck_assert(scan.geometry.beam == BEAM_PARALLEL && scan.orbit.pixel == 0.5);
}
END_TEST

START_TEST(a_helix_is_refused_however_its_moves_are_given)
{
    static const double places[] = {0, 0, 1, 2, 3, 4, 5, 6};
    const bool has_pixel = _i != 0, has_units = _i != 1;
    const int skipped = _i == 2 ? 2 : 0; /* the flat and the dark */
    save_nxtomo(false, false);
    if (has_pixel)
        save_number("a.nxs", DETECTOR "x_pixel_size", 0.01, "mm");
    save_numbers("a.nxs", "e/sample/x_translation", (double[VIEWS + 2]){5, 0, 0.01, 0, 0.01},
                 VIEWS + 2, has_units ? "mm" : NULL);
    save_numbers("a.nxs", "e/sample/y_translation", places + skipped, COUNT(places) - skipped,
                 has_units ? "mm" : NULL);
    REFUSED(open_scan("a.nxs"), "sample/y_translation moves");
}
END_TEST

START_TEST(a_near_source_without_a_detector_distance_is_no_parallel_beam)
{
    save_nxtomo(false, false);
    save_number("a.nxs", "e/sample/x_pixel_size", 8, "mm");
    save_number("a.nxs", "e/instrument/source/distance", -100, "mm");
    REFUSED(open_scan("a.nxs"), "give --sdd");
    scan_close(&scan);
    setup.orbit.sdd = 400;
    OK(open_scan("a.nxs"));
    expect_cone(100, 400, 32);
}
END_TEST

START_TEST(a_flip_may_be_a_word)
{
    save_nxtomo(false, false);
    save_string("a.nxs", DETECTOR "x_flipped", NULL, "False");
    save_string("a.nxs", DETECTOR "y_flipped", NULL, "True");
    OK(open_scan("a.nxs"));
    ck_assert(scan.views.rows_flipped && !scan.views.columns_flipped);
}
END_TEST

START_TEST(one_of_several_entries_must_be_named)
{
    save_nxtomo(false, false);
    const hid_t file = H5Fopen("a.nxs", H5F_ACC_RDWR, H5P_DEFAULT);
    ck_assert(H5Lcreate_soft("/e", file, "alias", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    if (_i)
        ck_assert(H5Ocopy(file, "e", file, "second", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    H5Fclose(file);
    if (_i) {
        save_number("a.nxs", "second/sample/x_pixel_size", 0.25, "mm");
        REFUSED(open_scan("a.nxs"),
                "2 NXtomo entries (alias, second); give one of them, as a.nxs::alias");
        scan_close(&scan);
    }
    OK(open_scan(_i ? "a.nxs::/second" : "a.nxs"));
    ck_assert_int_eq(scan.setup.orbit.pixel == 0.25, _i);
    ck_assert(paths_hold(&scan.views.files, "a.nxs"));
    scan_close(&scan);
    REFUSED(open_scan("a.nxs::third"), "no NXtomo entry 'third'");
}
END_TEST

/* s/a.h5 reaches its views by way of three files, and has links that no scan reads. */
static void save_chain(void)
{
    ck_assert(mkdir("s", 0777) == 0 && mkdir("s/deep", 0777) == 0);
    save_frames("s/deep/views.h5", "exchange/data", &counts, NULL, 0);
    save_link("s/deep/inner.h5", "exchange/data", "views.h5", &counts);
    save_link("s/middle.h5", "exchange/data", "deep/inner.h5", NULL);
    save_link("s/a.h5", "exchange/data", "/moved/middle.h5", &counts);
    save_numbers("s/angles.h5", "exchange/theta", (double[]){0, 9, 18, 27, 36, 45}, VIEWS, NULL);
    save_link("s/a.h5", "exchange/theta", "angles.h5", NULL);
    save_external("s/notes.h5", "notes/image", "s/image.raw", &counts);
    save_link("s/notes.h5", "notes/back", "a.h5", NULL);
    save_link("s/a.h5", "notes", "notes.h5", NULL);
    save_link("s/a.h5", "lost", "gone.h5", NULL);
}

START_TEST(every_linked_file_is_an_input)
{
    static const char *const linked[] = {"s/a.h5",          "s/middle.h5", "s/deep/inner.h5",
                                         "s/deep/views.h5", "s/angles.h5", "s/notes.h5",
                                         "s/image.raw"};
    save_chain();
    source.values = VALUES_ATTENUATION;
    OK(open_scan("s/a.h5"));
    expect_integrals(0, 0);
    expect_angles(0, 9);
    for (int i = 0; i < COUNT(linked); i++)
        ck_assert_msg(paths_hold(&scan.views.files, linked[i]), "%s is not listed", linked[i]);
}
END_TEST

START_TEST(parts_that_are_missing_locked_or_circular_are_named)
{
    static const char *const locked[] = {"s/a.h5", "s/angles.h5", "s/deep/views.h5",
                                         "s/deep/inner.h5"};
    save_chain();
    for (int i = 0; i < COUNT(locked); i++) {
        const int file = open(locked[i], O_RDWR); /* as the library does for a writer */
        ck_assert(file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0);
        REFUSED(open_scan("s/a.h5"), "is locked");
        ck_assert_ptr_nonnull(strstr(test_error.message, base_name(locked[i])));
        scan_close(&scan);
        close(file);
    }
    ck_assert_int_eq(unlink("s/deep/views.h5"), 0);
    REFUSED(open_scan("s/a.h5"), "broken link to exchange/data in views.h5");
    scan_close(&scan);
    save_link("s/deep/views.h5", "exchange/data", "inner.h5", &counts);
    REFUSED(open_scan("s/a.h5"), "lead back to themselves");
}
END_TEST
#endif

Suite *hdf5_keys_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "hdf5_keys");
#ifdef HAVE_HDF5
    tcase_add_loop_test(tests, data_exchange_gives_the_pixel_at_the_sample_or_none, 0, 5);
    tcase_add_test(tests, data_exchange_without_theta_follows_its_plan);
    tcase_add_loop_test(tests, flipped_frames_are_read_upright, 0, 8);
    tcase_add_test(tests, other_moves_of_the_detector_or_the_sample_are_used_or_refused);
    tcase_add_loop_test(tests, nxtomo_gives_the_pixel_at_the_sample_or_none, 0, 2);
    tcase_add_loop_test(tests, a_helix_is_refused_however_its_moves_are_given, 0, 3);
    tcase_add_test(tests, a_near_source_without_a_detector_distance_is_no_parallel_beam);
    tcase_add_test(tests, a_flip_may_be_a_word);
    tcase_add_loop_test(tests, one_of_several_entries_must_be_named, 0, 2);
    tcase_add_test(tests, every_linked_file_is_an_input);
    tcase_add_test(tests, parts_that_are_missing_locked_or_circular_are_named);
#else
    (void)tests;
#endif
    return suite;
}
