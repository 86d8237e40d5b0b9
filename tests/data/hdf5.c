/* Data Exchange and NXtomo files, as far as their line integrals. */
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_HDF5
#include "tests/hdf5_files.h"

/* Two frames with this mean. They last until the next call. */
static const struct image *frames_round(float level)
{
    static float values[2 * ROWS * COLUMNS];
    static const struct image frames = {COLUMNS, ROWS, 2, values};
    fill_page(&frames, 0, level - 10);
    fill_page(&frames, 1, level + 10);
    return &frames;
}

static const double ANGLES[VIEWS] = {10, 40.1, 70.2, 100.3, 130.4, 160.5};

static void save_exchange_but_views(const char *path)
{
    save_frames(path, "exchange/data_white", frames_round(FLAT), NULL, 0);
    save_frames(path, "exchange/data_dark", frames_round(DARK), NULL, 0);
    save_numbers(path, "exchange/theta", ANGLES, VIEWS, NULL);
}

START_TEST(data_exchange_is_read_however_it_is_stored)
{
    static const hsize_t chunks[][3] = {{0}, {1, ROWS, COLUMNS}, {VIEWS, 1, COLUMNS}, {4, 2, 3}};
    const char *const paths[] = {"s/plain.h5", "s/linked.h5", "s/virtual.HDF5"};
    ck_assert_int_eq(mkdir("s", 0777), 0);
    save_frames(paths[0], "exchange/data", &counts, _i ? chunks[_i] : NULL, H5Z_FILTER_DEFLATE);
    save_link(paths[1], "exchange/data", "plain.h5", NULL);
    save_link(paths[2], "exchange/data", "plain.h5", &counts);
    for (int i = 0; i < COUNT(paths); i++)
        save_exchange_but_views(paths[i]);
    source.crop.rows = (struct span){1, 4};
    for (int i = 0; i < COUNT(paths); i++) {
        OK(open_scan(paths[i]));
        ck_assert_str_eq(scan.format, "Data Exchange");
        ck_assert(scan.flat_count == 2 && scan.dark_count == 2 && scan.detector_rows == ROWS);
        ck_assert(scan.values == VALUES_COUNTS);
        expect_angles(10, 30.1); /* though they were saved as float32 */
        expect_integrals(FLAT, DARK);
        ck_assert_int_eq(scan.cache != NULL, chunks[_i][0] > 1);
    }
}
END_TEST

START_TEST(data_exchange_may_hold_sinograms_and_radians)
{
    float values[VIEWS * ROWS * COLUMNS];
    double radians[VIEWS];
    const struct image sinograms = {COLUMNS, VIEWS, ROWS, values};
    for (int view = 0; view < VIEWS; view++) {
        radians[view] = ANGLES[view] * M_PI / 180;
        for (int row = 0; row < ROWS; row++)
            memcpy(image_row(&sinograms, row, view), image_row(&counts, view, row),
                   sizeof(float[COLUMNS]));
    }
    save_frames("a.h5", "exchange/data", &sinograms, NULL, 0);
    save_string("a.h5", "exchange/data", "axes", "y:theta:x");
    save_numbers("a.h5", "exchange/theta", radians, VIEWS, NULL);
    source = (struct scan_source){.values = VALUES_ATTENUATION, .crop.rows = {2, 5}};
    REFUSED(open_scan("a.h5"), "like radians");
    scan_close(&scan);
    save_string("a.h5", "exchange/theta", "units", "radians");
    OK(open_scan("a.h5"));
    expect_angles(10, 30.1);
    expect_integrals(0, 0);
}
END_TEST

START_TEST(options_override_an_hdf5_file)
{
    save_frames("a.h5", "exchange/data", &counts, NULL, 0);
    save_exchange_but_views("a.h5");
    save_string("a.h5", "exchange/theta", "units", "turns");
    REFUSED(open_scan("a.h5"), "is in 'turns'");
    setup.range[0] = 0, setup.range[1] = -360;
    source.white = 5000;
    OK(open_scan("a.h5"));
    expect_angles(0, -60);
    expect_integrals(5000, DARK);

    save_tiff("d.tif", frames_round(50));
    source = (struct scan_source){.darks = {(char *[]){"d.tif"}, 1}};
    OK(open_scan("a.h5"));
    expect_integrals(FLAT, 50);
    source = (struct scan_source){.values = VALUES_TRANSMISSION};
    OK(open_scan("a.h5"));
    expect_integrals(1, 0);
}
END_TEST

START_TEST(nxtomo_frames_go_by_their_keys)
{
    static const double keys[] = {2, 1, 0, 0, 3, 0, 1, 0, 0, 0}, sod[] = {-0.1, -150};
    double angles[COUNT(keys)] = {0};
    float values[COUNT(keys) * ROWS * COLUMNS];
    const struct image frames = {COLUMNS, ROWS, COUNT(keys), values};
    for (int i = 0, view = 0; i < COUNT(keys); i++) {
        fill_page(&frames, i, keys[i] == 1 ? FLAT : DARK);
        if (keys[i] == 0) {
            angles[i] = ANGLES[view];
            memcpy(image_row(&frames, i, 0), image_row(&counts, view++, 0),
                   sizeof(float[ROWS * COLUMNS]));
        }
    }
    save_string("a.nxs", "a/definition", NULL, "NXfluo");
    save_string("a.nxs", "b/c/definition", NULL, "NXtomo");
    save_frames("a.nxs", "b/c/instrument/detector/data", &frames, NULL, 0);
    save_numbers("a.nxs", "b/c/instrument/detector/image_key", keys, COUNT(keys), NULL);
    save_numbers("a.nxs", "b/c/sample/rotation_angle", angles, COUNT(keys), "degree");
    save_numbers("a.nxs", "b/c/instrument/detector/x_pixel_size", (double[]){8000}, 1, "microns");
    save_numbers("a.nxs", "b/c/instrument/detector/distance", (double[]){5}, 1, "cm");
    save_numbers("a.nxs", "b/c/instrument/source/distance", &sod[_i], 1, "m");
    OK(open_scan("a.nxs"));
    ck_assert(scan.flat_count == 2 && scan.dark_count == 1);
    expect_angles(10, 30.1);
    expect_integrals(FLAT, DARK);
    if (_i == 0) {
        expect_cone(100, 150, 8);
    } else {
        ck_assert_int_eq(scan.geometry.beam, BEAM_PARALLEL);
        ck_assert_double_eq_tol(scan.orbit.pixel, 8 * 150 / 150.05, 1e-9);
    }
}
END_TEST

START_TEST(unusable_hdf5_is_refused_with_the_cause)
{
    save_frames("filter.h5", "exchange/data", &counts, (hsize_t[]){1, 1, COLUMNS}, 499);
    REFUSED(open_scan("filter.h5"), "needs HDF5 filter 499");
    save_link("link.h5", "exchange/data", "gone.h5", NULL);
    REFUSED(open_scan("link.h5"), "broken link to exchange/data in gone.h5");
    save_link("virtual.h5", "exchange/data", "gone.h5", &counts);
    REFUSED(open_scan("virtual.h5"), "broken link to exchange/data in gone.h5");
    save_frames("other.h5", "images", &counts, NULL, 0);
    REFUSED(open_scan("other.h5"), "other.h5::/PATH, of these: /images");
    save_frames("few.h5", "exchange/data", &counts, NULL, 0);
    save_numbers("few.h5", "exchange/theta", ANGLES, 4, "deg");
    REFUSED(open_scan("few.h5"), "has 4 angles, but 6 views");
    ck_assert_int_eq(truncate("other.h5", 900), 0);
    REFUSED(open_scan("other.h5"), "truncated");
}
END_TEST

static void add_hdf5_tests(TCase *tests)
{
    tcase_add_loop_test(tests, data_exchange_is_read_however_it_is_stored, 0, 4);
    tcase_add_test(tests, data_exchange_may_hold_sinograms_and_radians);
    tcase_add_test(tests, options_override_an_hdf5_file);
    tcase_add_loop_test(tests, nxtomo_frames_go_by_their_keys, 0, 2);
    tcase_add_test(tests, unusable_hdf5_is_refused_with_the_cause);
}
#else
START_TEST(hdf5_is_refused_with_the_remedy)
{
    REFUSED(open_scan("a.h5"), "built without HDF5");
}
END_TEST

static void add_hdf5_tests(TCase *tests)
{
    tcase_add_test(tests, hdf5_is_refused_with_the_remedy);
}
#endif

Suite *hdf5_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "hdf5");
    add_hdf5_tests(tests);
    return suite;
}
