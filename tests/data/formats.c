/* Folders of TIFFs, alone or with a scanner's header, as far as their line integrals. */
#include "data/io/text/text.h"
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/stat.h>
#include <unistd.h>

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
    ck_assert(isnan(scan.setup.orbit.center) && scan.orbit.center == 3.5);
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
    ck_assert(!isnan(scan.setup.orbit.center));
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
    source.crop.rows = (struct span){3, 5};
    setup.orbit.tilt = 2;
    OK(open_scan("s"));
    scan.orbit.center = 2.25;
    for (int view = 0; view < VIEWS; view++)
        scan.angles[view] = -scan.angles[view];
    scan_place(&scan, scan.rows, &scan.geometry);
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
    source =
        (struct scan_source){.layout = LAYOUT_PROJECTIONS, .white = FLAT, .ignores_names = true};
    OK(open_scan("s"));
    ck_assert(strstr(said, "--flats 's/flat_*.tif'") && strstr(said, "--darks 's/white_oak_d"));
    expect_integrals(FLAT, 0);
    REFUSED(open_scan("s/*.tif"), "named like the flats");
}
END_TEST

START_TEST(a_gap_among_views_with_no_angles_is_refused)
{
    save_series("p_", 1, 6);
    save_series("p_", 9, 6);
    source.layout = LAYOUT_PROJECTIONS;
    REFUSED(open_scan("s"), "p_0009.tif: a gap");
    setup.range[0] = 0, setup.range[1] = 180;
    OK(open_scan("s"));
    expect_angles(0, 15);

    setup = scan_setup_default();
    save_series("p_", 7, 2);
    source.flats = (struct paths){(char *[]){"s/p_000[78].tif"}, 1};
    OK(open_scan("s"));
    ck_assert(scan.geometry.view_count == 12 && scan.flat_count == 2);
}
END_TEST

START_TEST(a_tilde_stands_for_the_home_folder)
{
    setenv("HOME", path_placed(".").text, 1);
    save_series("oak 2_", 1, VIEWS);
    save_level("s/dark.tif", DARK);
    mkdir("f", 0777);
    save_level("f/start.tif", FLAT);
    save_level("f/end.tif", FLAT - 400);
    source.flats = (struct paths){(char *[]){"~/f"}, 1};
    OK(open_scan("~/s/"));
    expect_drift(FLAT, FLAT - 400, DARK);
    write_text("s/a.xtekct", NIKON);
    OK(open_scan(_i ? "~/s" : "~/s/a.xtekct"));
    expect_cone(70.5, 300, 0.2);
}
END_TEST

START_TEST(views_that_are_all_flats_too_are_refused_as_that)
{
    save_series("p_", 1, VIEWS);
    source.flats = (struct paths){(char *[]){"s"}, 1};
    REFUSED(open_scan("s/"), "given as flats or darks too");
    REFUSED(open_scan("s/*.tif"), "given as flats or darks too");
}
END_TEST

START_TEST(views_of_two_integer_depths_are_refused)
{
    const struct image view = {COLUMNS, ROWS, 1, (float[ROWS * COLUMNS]){0}};
    mkdir("s", 0777);
    save_tiff("s/p_0.tif", &view);
    save_styled("s/p_1.tif", &view, (struct tiff_style){.format = SAMPLEFORMAT_UINT, .bits = 16});
    source.layout = LAYOUT_PROJECTIONS;
    OK(open_scan("s"));
    save_styled("s/p_2.tif", &view, (struct tiff_style){.format = SAMPLEFORMAT_UINT, .bits = 8});
    REFUSED(open_scan("s"), "p_2.tif: has 8-bit samples, but s/p_1.tif has 16-bit");
}
END_TEST

static sartre_status keep_value(void *kept, struct ini_entry entry, struct error *error)
{
    (void)error;
    snprintf(kept, PATH_MAX, "%s", entry.value);
    return SARTRE_OK;
}

START_TEST(a_typed_value_is_whole_or_refused_with_the_cause)
{
    static const char *const cases[][2] = {{"a = 'scan #2 ' # why", "scan #2 "},
                                           {"a = b#c;d ; why", "b#c;d"},
                                           {"a = # why", ""},
                                           {"a=#1.tif", "#1.tif"}};
    char text[10000], value[PATH_MAX];
    for (int i = 0; i < COUNT(cases); i++) {
        write_text("a.ini", cases[i][0]);
        OK(ini_read("a.ini", keep_value, value, ERROR));
        ck_assert_str_eq(value, cases[i][1]);
    }
    write_text("a.ini", "\na = \"b ;c\"");
    REFUSED(ini_read("a.ini", keep_value, value, ERROR), "line 2: its quote is not closed");
    snprintf(text, sizeof text, "a = %09000d", 1);
    write_text("a.ini", text);
    REFUSED(ini_read("a.ini", keep_value, value, ERROR), "line 1: is over the limit");
    snprintf(text, sizeof text, "; %05000d\na = %04000d", 0, 1);
    write_text("a.ini", text);
    if (ini_read("a.ini", keep_value, value, ERROR) == SARTRE_OK)
        ck_assert_str_eq(value, strstr(text, "= ") + 2);
    else /* only Debian's inih can be told to take longer lines */
        ck_assert(access("/etc/debian_version", F_OK) != 0);
}
END_TEST

Suite *formats_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "formats");
    tcase_add_loop_test(tests, a_nikon_header_reads_the_same_however_it_is_saved, 0, 3);
    tcase_add_test(tests, a_skyscan_log_gives_its_scan_unless_options_override_it);
    tcase_add_test(tests, unusable_headers_are_refused_with_the_cause);
    tcase_add_test(tests, a_moved_axis_is_as_if_it_had_been_stated);
    tcase_add_test(tests, flats_beside_the_views_are_never_views);
    tcase_add_test(tests, a_gap_among_views_with_no_angles_is_refused);
    tcase_add_loop_test(tests, a_tilde_stands_for_the_home_folder, 0, 2);
    tcase_add_test(tests, views_that_are_all_flats_too_are_refused_as_that);
    tcase_add_test(tests, views_of_two_integer_depths_are_refused);
    tcase_add_test(tests, a_typed_value_is_whole_or_refused_with_the_cause);
    return suite;
}
