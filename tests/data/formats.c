/* Whole scans in the files of synchrotrons and scanners, as far as their line integrals. */
#include "data/io/scan.h"
#include "data/phantom/noise.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/stat.h>
#include <unistd.h>

enum { VIEWS = 6, ROWS = 5, COLUMNS = 8, DARK = 100, FLAT = 4000 };

static struct image counts;
static struct scan scan;
static struct scan_source source;
static struct scan_setup setup;
static char said[4096];

static void make_counts(void)
{
    OK(image_create(&counts, COLUMNS, ROWS, VIEWS, ERROR));
    random_fill(&counts, 1, 500, 3000);
    for (int64_t i = 0; i < image_count(&counts); i++)
        counts.values[i] = floorf(counts.values[i]);
    setup = scan_setup_default();
}

static void free_all(void)
{
    scan_close(&scan);
    image_free(&counts);
}

static void hear(void *context, const char *line)
{
    (void)context;
    snprintf(said + strlen(said), sizeof said - strlen(said), "%s\n", line);
}

static sartre_status open_scan(const char *path)
{
    struct scan_source with_input = source;
    with_input.inputs = (struct paths){(char *[]){(char *)path}, 1};
    scan_close(&scan);
    said[0] = 0;
    return scan_open(&scan, &with_input, &setup, &(struct notes){hear, NULL}, ERROR);
}

/* A flat of 0 is for values that stay as they are. */
static void expect_integrals(double flat, double dark)
{
    struct page_reader reader;
    struct image got = {0};
    OK(scan_read(&scan, &source, &reader, ERROR));
    OK(reader_load(&reader, &got, ERROR));
    ck_assert(got.pages == VIEWS && got.rows == span_count(scan.rows) && got.columns == COLUMNS);
    for (int view = 0; view < VIEWS; view++)
        for (int i = 0; i < got.rows * COLUMNS; i++) {
            const double value = image_row(&counts, view, source.rows.first)[i];
            ck_assert_double_eq_tol(image_row(&got, view, 0)[i],
                                    flat > 0 ? -log((value - dark) / (flat - dark)) : value, 1e-5);
        }
    image_free(&got);
}

static void expect_angles(double first, double step)
{
    for (int view = 0; view < VIEWS; view++)
        ck_assert_double_eq_tol(scan.angles[view], first + view * step, 1e-9);
}

static void expect_cone(double sod, double sdd, double pixel)
{
    ck_assert_int_eq(scan.geometry.beam, BEAM_CONE);
    ck_assert_double_eq_tol(scan.orbit.sod, sod, 1e-4);
    ck_assert_double_eq_tol(scan.orbit.sdd, sdd, 1e-4);
    ck_assert_double_eq_tol(scan.orbit.pixel, pixel, 1e-7);
}

static void fill_page(const struct image *image, int page, float level)
{
    for (int i = 0; i < image->rows * image->columns; i++)
        image_row(image, page, 0)[i] = level;
}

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
    source.rows = (struct span){1, 4};
    for (int i = 0; i < COUNT(paths); i++) {
        OK(open_scan(paths[i]));
        ck_assert_str_eq(scan.format, "Data Exchange");
        ck_assert(scan.flat_count == 2 && scan.dark_count == 2 && scan.detector_rows == ROWS);
        ck_assert(scan.values == VALUES_COUNTS && !scan.direction_unknown);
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
    source = (struct scan_source){.values = VALUES_ATTENUATION, .rows = {2, 5}};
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
    if (_i == 0)
        expect_cone(100, 150, 8);
    else
        ck_assert(scan.geometry.beam == BEAM_PARALLEL && scan.orbit.pixel == 8);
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
    REFUSED(open_scan("other.h5"), "neither /exchange nor");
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

/* In the folder "s". Beyond the last view, the first comes again. */
static void save_series(const char *prefix, int first, int count)
{
    mkdir("s", 0777);
    for (int i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "s/%s%04d.tif", prefix, first + i);
        save_page(name, &counts, i % VIEWS);
    }
}

#define NIKON_BUT_WHITE                                                                            \
    "[XTekCT]\nName=oak 2\nSrcToObject=70.5\nSrcToDetector=300\nDetectorPixelSizeX=0.2\n"          \
    "Projections=6\nInitialAngle=3.5\nAngularStep=60\n"
#define NIKON NIKON_BUT_WHITE "WhiteLevel=60000.0\n"

START_TEST(a_nikon_header_reads_the_same_however_it_is_saved)
{
    char untidy[2048];
    snprintf(untidy, sizeof untidy,
             "\uFEFF[xtekct]\r\nNote=%0194dProjections=9\r\nOperator=J\xFCrgen\r\nno key here\r\n"
             "NAME=other\r\nInputName=oak 2\r\nInputFolderName=.\\s\r\n  srctoobject = 70,5\r\n"
             "SrcToDetector=3e2 ; measured\r\nDetectorPixelSizeX=0,2\r\nProjections=6\r\n"
             "InitialAngle=3,5\r\nAngularStep=60\r\nWhiteLevel=60000\r\n[Xrays]\r\nProjections=1",
             0);
    save_series("oak 2_", 1, VIEWS + 1);
    write_text("s/a.xtekct", NIKON);
    write_text("s/copy.log", "copied 7 files");
    write_text("b.XTEKCT", untidy);
    OK(open_scan(((const char *[]){"s/a.xtekct", "b.XTEKCT", "s"})[_i]));
    ck_assert(scan.setup.center_auto && scan.direction_unknown && scan.orbit.center == 3.5);
    ck_assert(strstr(said, "left out 1 after") && (_i < 2 || strstr(said, "using s/a.xtekct")));
    ck_assert(paths_hold(&scan.views.files, _i == 1 ? "b.XTEKCT" : "s/a.xtekct"));
    expect_cone(70.5, 300, 0.2);
    expect_angles(3.5, 60);
    expect_integrals(60000, 0);
}
END_TEST

START_TEST(a_skyscan_log_gives_its_scan_unless_options_override_it)
{
    save_series("seed1", 0, VIEWS);
    save_tiff("s/seed1_arc.tif", &(struct image){2, 2, 1, counts.values});
    write_text("s/seed1.log",
               "[System]\nCamera Pixel Size (\xB5m)=9\n[Acquisition]\nFilename Prefix=seed1\n"
               "Number Of Files=    6\nObject to Source (mm)=50.000\nCamera to source (mm)=200\n"
               "Image Pixel Size (um)=   12,50\nOptical Axis (line)= 1\nDepth (bits)=12\n"
               "Rotation Step (deg)=36.000\n[Reconstruction]\nObject to Source (mm)=51\n");
    OK(open_scan("s"));
    ck_assert(strcmp(scan.format, "SkyScan") == 0 && scan.orbit.center_row == 1);
    expect_cone(50, 200, 0.05);
    expect_angles(0, 36);
    expect_integrals(4095, 0);

    setup.orbit.sod = 40, setup.orbit.center = 3, source.white = 3500;
    setup.range[0] = 0, setup.range[1] = 360;
    OK(open_scan("s"));
    ck_assert(!scan.setup.center_auto && !scan.direction_unknown);
    expect_cone(40, 200, 0.05);
    expect_angles(0, 60);
    expect_integrals(3500, 0);

    setup = scan_setup_default();
    setup.beam_stated = true, setup.view_count = VIEWS;
    OK(open_scan("s"));
    ck_assert_str_eq(scan.format, "TIFF");
    OK(open_scan("s/seed1.log"));
    ck_assert_double_eq_tol(scan.orbit.pixel, 0.0125, 1e-12);
}
END_TEST

START_TEST(unusable_headers_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {NIKON_BUT_WHITE, "no 'WhiteLevel'"},
        {NIKON_BUT_WHITE "WhiteLevel=60 000", "'WhiteLevel' is '60 000'"},
        {NIKON_BUT_WHITE "WhiteLevel=0", "above 0"},
        {NIKON "AngularStep=30", "two values of 'AngularStep'"},
        {NIKON "DetectorPixelSizeY=0.4", "not square"},
        {NIKON "InputName=elm", "such as elm_0001.tif"},
        {NIKON "Units=in", "'Units' are 'in'"},
    };
    save_series("oak 2_", 1, VIEWS);
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("s/a.xtekct", cases[i][0]);
        REFUSED(open_scan("s/a.xtekct"), cases[i][1]);
    }
    write_text("s/a.xtekct", NIKON);
    unlink("s/oak 2_0006.tif");
    REFUSED(open_scan("s"), "should be 6 images like oak 2_0001.tif, but there are 5");
    setup.view_count = 5;
    OK(open_scan("s"));
    unlink("s/oak 2_0003.tif");
    REFUSED(open_scan("s"), "oak 2_0004.tif: a gap");
}
END_TEST

START_TEST(a_moved_axis_is_as_if_it_had_been_stated)
{
    save_series("oak 2_", 1, VIEWS);
    write_text("s/a.xtekct", NIKON);
    source.rows = (struct span){3, 5};
    setup.orbit.tilt = 2;
    OK(open_scan("s"));
    scan_set_axis(&scan, 2.25, true);
    struct view moved[VIEWS];
    memcpy(moved, scan.geometry.views, sizeof moved);
    setup.orbit.center = 2.25, setup.range[0] = -3.5, setup.range[1] = -363.5;
    OK(open_scan("s"));
    ck_assert_mem_eq(moved, scan.geometry.views, sizeof moved);

    setup = scan_setup_default();
    setup.vectors = "vectors.txt", setup.center_auto = true;
    REFUSED(open_scan("s"), "whole geometry");
    setup.center_auto = false, setup.orbit.tilt = 1;
    REFUSED(open_scan("s"), "--tilt");
    setup.vectors = NULL, setup.beam = BEAM_FAN, setup.beam_stated = true;
    REFUSED(open_scan("s/a.xtekct"), "no --tilt");
}
END_TEST

START_TEST(flats_beside_the_views_are_never_views)
{
    save_series("flat_", 1, 3);
    save_series("white_oak_dark_before_", 1, 2);
    save_tiff("s/white_oak.tif", &counts);
    source = (struct scan_source){.layout = LAYOUT_PROJECTIONS, .white = FLAT};
    OK(open_scan("s"));
    ck_assert(strstr(said, "--flats 's/flat_*.tif'") && strstr(said, "--darks 's/white_oak_d"));
    expect_integrals(FLAT, 0);
    REFUSED(open_scan("s/*.tif"), "named like the flats");
}
END_TEST

/* A cylinder of attenuation `peak`, on a detector of 200 columns. */
static struct image cylinder(double axis, double radius, double peak)
{
    struct image sinogram;
    OK(image_create(&sinogram, 200, 40, 1, ERROR));
    for (int64_t i = 0; i < image_count(&sinogram); i++) {
        const double x = ((double)(i % 200) - axis) / radius;
        sinogram.values[i] = (float)(peak * sqrt(fmax(1 - x * x, 0)));
    }
    return sinogram;
}

static void to_counts(const struct image *image, float white, float dark)
{
    for (int64_t i = 0; i < image_count(image); i++)
        image->values[i] = roundf(dark + (white - dark) * expf(-image->values[i]));
}

START_TEST(white_is_found_despite_noise_hot_pixels_and_a_covered_side)
{
    const float white = 1100, saturation = _i == 0 ? INFINITY : 1050;
    struct image views = cylinder(20, 160, 1);
    OK(noise_add(&views, 1000, 5, ERROR));
    to_counts(&views, white, DARK);
    for (int64_t i = 0; i < image_count(&views); i++)
        views.values[i] =
            i % 200 == 191 || i % 53 == 0 ? 65535 : fminf(views.values[i], saturation);
    save_tiff("a.tif", &views);
    fill_page(&views, 0, DARK);
    save_tiff("d.tif", &(struct image){200, 1, 1, views.values});
    source = (struct scan_source){.white = WHITE_AUTO, .darks = {(char *[]){"d.tif"}, 1}};
    struct page_reader reader;
    OK(open_scan("a.tif"));
    OK(scan_read(&scan, &source, &reader, ERROR));
    ck_assert_double_eq_tol(scan.levels.white, fminf(white, saturation), 16); /* half the noise */
    image_free(&views);
}
END_TEST

START_TEST(counts_are_told_from_attenuation_wherever_the_axis_is)
{
    static const double axes[] = {100, 20, 179}, radii[] = {30, 90, 170};
    for (int i = 0; i < 9; i++) {
        struct image large = cylinder(axes[i % 3], radii[i / 3], 120);
        struct image usual = cylinder(axes[i % 3], radii[i / 3], 2);
        ck_assert_msg(!looks_like_counts(&large) && !looks_like_counts(&usual), "case %d", i);
        to_counts(&usual, _i == 0 ? 250 : 60000, 0);
        ck_assert_msg(looks_like_counts(&usual), "case %d", i);
        image_free(&large);
        image_free(&usual);
    }
}
END_TEST

Suite *formats_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "formats");
    tcase_add_checked_fixture(tests, make_counts, free_all);
    add_hdf5_tests(tests);
    tcase_add_loop_test(tests, a_nikon_header_reads_the_same_however_it_is_saved, 0, 3);
    tcase_add_test(tests, a_skyscan_log_gives_its_scan_unless_options_override_it);
    tcase_add_test(tests, unusable_headers_are_refused_with_the_cause);
    tcase_add_test(tests, a_moved_axis_is_as_if_it_had_been_stated);
    tcase_add_test(tests, flats_beside_the_views_are_never_views);
    tcase_add_loop_test(tests, white_is_found_despite_noise_hot_pixels_and_a_covered_side, 0, 2);
    tcase_add_loop_test(tests, counts_are_told_from_attenuation_wherever_the_axis_is, 0, 2);
    return suite;
}
