/* The keys of Nikon's and SkyScan's headers that change the geometry or the level of air. */
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

#include <sys/stat.h>
#include <unistd.h>

enum { WIDE = 80, HIGH = 20 };

/* In the folder "s": a cylinder of this radius in columns, with air at this level. */
static void save_cylinder(const char *prefix, double air, double radius)
{
    static float values[HIGH * WIDE];
    for (int i = 0; i < COUNT(values); i++)
        values[i] = (float)round(air * exp(-sqrt(fmax(1 - pow((i % WIDE - 39.5) / radius, 2), 0))));
    mkdir("s", 0777);
    for (int view = 0; view < VIEWS; view++) {
        char name[64];
        snprintf(name, sizeof name, "s/%s%04d.tif", prefix, view + 1);
        save_tiff(name, &(struct image){WIDE, HIGH, 1, values});
    }
}

static sartre_status open_nikon(const char *keys)
{
    char text[1024];
    snprintf(text, sizeof text,
             "[XTekCT]\nName=a\nSrcToObject=100\nSrcToDetector=400\nDetectorPixelSizeX=2\n"
             "Projections=6\nAngularStep=60\nWhiteLevel=60000\n%s\n",
             keys);
    save_cylinder("a_", 60000, 20);
    write_text("s/a.xtekct", text);
    return open_scan("s");
}

static void save_log(const char *path, const char *prefix, const char *keys)
{
    char text[1024];
    snprintf(text, sizeof text,
             "[Acquisition]\nFilename Prefix=%s\nNumber Of Files=6\nObject to Source (mm)=50\n"
             "Camera to Source (mm)=200\nImage Pixel Size (um)=10\nOptical Axis (line)=12\n"
             "Depth (bits)=16\nRotation Step (deg)=60\n%s\n",
             prefix, keys);
    write_text(path, text);
}

static sartre_status open_skyscan(const char *keys)
{
    save_cylinder("a", 57000, 20);
    save_log("s/a.log", "a", keys);
    return open_scan("s");
}

/* The images are 40 mm high, and tan(2.8624 degrees) is 2/40. */
static const struct {
    sartre_status (*open)(const char *keys);
    const char *keys;
    double pixel, center_row, tilt;
} used[] = {
    {open_nikon, "CentreOfRotationTop=3\nCentreOfRotationBottom=5", 2, 9.5, 2.8624},
    {open_nikon, "CentreOfRotationTop=3\nCentreOfRotationBottom=3\nObjectRoll=", 2, 9.5, 0},
    {open_nikon, "ObjectRoll=-1,5\nObjectOffsetX=0.5\nObjectTilt=0.02\nDetectorOffsetX=3", 2, 9.5,
     -1.5},
    {open_nikon, "ObjectRoll=0.001\nDetectorOffsetY=1\nObjectOffsetY=0.01", 2, 10, 0},
    {open_nikon,
     "DetectorPixelsX=100\nDetectorPixelsY=50\nRegionStartY=10\nRegionPixelsX=80\nRegionPixelsY=20",
     2, 14.5, 0},
    {open_nikon,
     "DetectorPixelsX=80\nDetectorPixelsY=20\nRegionStartY=5\nRegionPixelsX=40\nRegionPixelsY=10",
     2, 9.5, 0},
    {open_nikon, "DetectorPixelsX=100\nDetectorPixelsY=20", 2, 9.5, 0},
    {open_skyscan, "Image Rotation=0.5\nGeometrical Correction=ON\nCameraXYRatio=0.99", 0.04, 12,
     0},
    {open_skyscan, "Image Rotation=0.5\nGeometrical Correction=OFF", 0.04, 12, 0.5},
    {open_skyscan, "Scaled Image Pixel Size (um)=10.1", 0.0404, 12, 0},
    {open_skyscan,
     "Number Of Columns=42\nNumber Of Horizontal Offset Positions=2\nHorizontal Overlap (pixel)=4",
     0.04, 12, 0},
    {open_skyscan,
     "Number Of Columns=80\nNumber Of Horizontal Offset Positions=2\nHorizontal Overlap (pixel)=4",
     0.04, 12, 0},
};

START_TEST(keys_that_change_the_geometry_are_used)
{
    OK(used[_i].open(used[_i].keys));
    ck_assert_double_eq_tol(scan.orbit.pixel, used[_i].pixel, 1e-9);
    ck_assert_double_eq_tol(scan.orbit.center_row, used[_i].center_row, 1e-9);
    ck_assert_double_eq_tol(scan.orbit.tilt, used[_i].tilt, 1e-4);
    ck_assert_int_eq(scan.tilt_sign_unknown, used[_i].tilt != 0);
    setup.tilt_stated = true;
    OK(used[_i].open(used[_i].keys));
    ck_assert(scan.orbit.tilt == 0 && !scan.tilt_sign_unknown);
}
END_TEST

static const struct {
    sartre_status (*open)(const char *keys);
    const char *keys, *named, *option;
} refused[] = {
    {open_nikon, "ObjectTilt=30", "'ObjectTilt'", "--vectors"},
    {open_nikon, "ObjectRoll=90", "'ObjectRoll'", "--vectors"},
    {open_nikon, "DetectorOffsetY=12", "'DetectorOffsetY'",
     "--center-row 15.50 or --center-row 3.50"},
    {open_nikon, "ObjectOffsetX=15", "'ObjectOffsetX'", "--center "},
    {open_nikon, "ObjectOffsetY=15", "'ObjectOffsetY'", "--sod"},
    {open_nikon, "DetectorPixelsX=160\nDetectorPixelsY=40", "'DetectorPixelsX'",
     "--pixel 4 if they were binned"},
    {open_nikon, "DetectorPixelsX=80\nDetectorPixelsY=40", "'DetectorPixelsY'", "--center-row"},
    {open_skyscan, "Image crop origin Y=4", "'Image crop origin Y'", "--center-row"},
    {open_skyscan, "Geometrical Correction=OFF\nCameraXYRatio=0.99", "'CameraXYRatio'", "--pixel"},
    {open_skyscan, "Scanning Trajectory=SPIRAL", "'Scanning Trajectory'", "--vectors"},
    {open_skyscan, "High Aspect Ratio=YES", "'High Aspect Ratio'", "--angles"},
};

START_TEST(other_keys_are_refused_by_name_until_the_option_is_given)
{
    const char *option = refused[_i].option;
    REFUSED(refused[_i].open(refused[_i].keys), refused[_i].named);
    ck_assert_ptr_nonnull(strstr(test_error.message, option));
#define VECTORS "0 -50 0 0 50 0 1 0 0 0 0 1\n"
    write_text("vectors.txt", VECTORS VECTORS VECTORS VECTORS VECTORS "50 0 0 -50 0 0 0 1 0 0 0 1");
    write_text("angles.txt", "0 10 30 60 100 150");
    setup.vectors = strstr(option, "--vectors") ? "vectors.txt" : NULL;
    setup.angles = strstr(option, "--angles") ? "angles.txt" : NULL;
    setup.orbit.center_row = strstr(option, "--center-row") ? 3 : NAN;
    setup.orbit.center = strstr(option, "--center ") ? 60 : NAN;
    setup.orbit.sod = strstr(option, "--sod") ? 115 : NAN;
    setup.orbit.pixel = strstr(option, "--pixel") ? 4 : NAN;
    OK(refused[_i].open(refused[_i].keys));
}
END_TEST

START_TEST(binned_images_keep_their_central_row)
{
    setup.orbit.pixel = 0.08;
    OK(open_skyscan("Number Of Columns=160\nNumber Of Rows=40"));
    ck_assert_double_eq(scan.orbit.center_row, 5.75); /* a bin of rows 12 and 13 is centred on 6 */
}
END_TEST

START_TEST(nikons_times_are_never_its_angles)
{
    static const char *const texts[] = {
        "Projection\tAngle(deg)\tTime(s)\n1\t\t0\n2\t\t9\n3\t\t18\n4\t\t27\n5\t\t36\n6\t\t45\n",
        "projection time\n1 0\n2 9\n3 18\n4 27\n5 36\n6 45\n",
        "Projection Time(s) Angle(deg)\n1 0 0\n2 9 60\n3 18 120\n4 27 180\n5 36 240\n6 45 300\n"};
    mkdir("s", 0777);
    write_text("s/a_ctdata.txt", texts[_i]);
    REFUSED(open_nikon(""), "then its angle on every line");
}
END_TEST

START_TEST(nikons_angle_files_are_used)
{
    static const char *const files[][2] = {
        {"s/a.ang",
         "Proj:Angle(deg)\r\n1: 5\r\n2: 50.5\r\n3: 130\r\n4: 170\r\n5: 250\r\n6: 300\r\n"},
        {"s/a_ctdata.txt",
         "Projections\tFrames\tExposure(ms)\n6\t1\t500,0\nProjection\tAngle(deg)\tTime(s)\n"
         "1\t5\t0\n2\t050,5\t1\n3\t130\t2\n4\t170\t3\n5\t250\t4\n6\t300\t5\n7\t5\t6\n"}};
    static const double angles[] = {5, 50.5, 130, 170, 250, 300};
    mkdir("s", 0777);
    write_text(files[_i][0], files[_i][1]);
    OK(open_nikon(""));
    ck_assert_mem_eq(scan.angles, angles, sizeof angles);
    ck_assert_ptr_nonnull(strstr(said, files[_i][0]));
    OK(open_nikon("[CTPro]\nAngleFile_Use=False"));
    expect_angles(0, 60);
    ck_assert(paths_hold(&scan.views.files, files[_i][0]));

    write_text(files[_i][0], "Angles\n1: 10\n2: 310\n4: 190\n");
    OK(open_nikon(""));
    expect_angles(0, 60);
    write_text(files[_i][0], "Angles\n1: 10\n2: 40\n4: 190\n");
    REFUSED(open_nikon(""), "no angle for view 3");
    setup.range[0] = 0, setup.range[1] = 180;
    OK(open_nikon(""));
    expect_angles(0, 30);
}
END_TEST

START_TEST(skyscans_air_is_checked_against_the_views)
{
    static const struct {
        const char *keys;
        double air, radius, white;
        const char *words;
    } cases[] = {
        {"Reference Intensity=57000", 57100, 20, 57000, "agrees"},
        {"Reference Intensity=57000", 40000, 20, 40000, "air is at 40000"},
        {"Reference Intensity=57000", 62000, 20, 62000, "air is at 62000"},
        {"Reference Intensity=57000", 57000, 45, 57000, "no air"},
        {"Reference Intensity=57000", 57000, 200, 57000, "no air"},
        {"", 52000, 20, 52000, "not the header's 65535"},
    };
    save_cylinder("a", cases[_i].air, cases[_i].radius);
    save_log("s/a.log", "a", cases[_i].keys);
    struct page_reader reader;
    OK(open_scan("s"));
    OK(scan_read(&scan, &source, &reader, &hearing, ERROR));
    ck_assert_double_eq(scan.levels.white, cases[_i].white);
    ck_assert_msg(strstr(said, cases[_i].words), "said: %s", said);
    source.white = 30000;
    OK(open_scan("s"));
    OK(scan_read(&scan, &source, &reader, &hearing, ERROR));
    ck_assert_double_eq(scan.levels.white, 30000);
}
END_TEST

START_TEST(connected_scans_are_joined_and_one_part_never_passes_for_them)
{
    const char *keys = _i == 0 ? "Number of connected scans=2\nScanning position=35.1 mm"
                               : "Scanning position=35.1 mm";
    save_cylinder("a~00", 57000, 20);
    save_cylinder("a~01", 57000, 20);
    save_log("s/a.log", "a~00", keys);
    save_log("s/a_rec.log", "a~00", keys);
    save_log("s/a~00.log", "a~00", keys);
    save_log("s/a~01.log", "a~01", "Scanning position=35,25 mm\nScaled Image Pixel Size (um)=10.2");
    REFUSED(open_scan("s"), "a~01.log: has another magnification");
    save_log("s/a~01.log", "a~01", "Number of connected scans=2\nScanning position=35,25 mm");
    setup.range[0] = _i ? 0 : NAN, setup.range[1] = 360;
    OK(open_scan(_i ? "s" : "s/a.log"));
    ck_assert_int_eq(scan.geometry.view_count, INTMAX_C(2) * VIEWS);
    ck_assert_str_eq(scan.views.files.list[VIEWS], "s/a~010001.tif");
    for (const struct view *view = scan.geometry.views; view < scan.geometry.views + VIEWS; view++)
        BELOW(vec3_length(
                  vec3_sub(view[VIEWS].source, vec3_step(view->source, 0.15, (vec3){0, 0, 1}))),
              1e-9);
    OK(open_scan("s/a~01.log"));
    ck_assert_str_eq(scan.views.files.list[0], "s/a~010001.tif");
    ck_assert_ptr_nonnull(strstr(said, "one of 2 connected scans"));
    if (_i == 0) {
        ck_assert_int_eq(unlink("s/a~00.log"), 0);
        REFUSED(open_scan("s"), "a~00.log is missing");
        ck_assert_int_eq(unlink("s/a.log"), 0);
        REFUSED(open_scan("s"), "one part: a~01.log");
    }
}
END_TEST

START_TEST(a_folder_stands_for_its_one_scan_despite_reconstructions)
{
    save_cylinder("oak_rec_", 57000, 20);
    ck_assert_int_eq(mkdir("s/slices", 0777), 0);
    save_log("s/oak_rec_.log", "oak_rec_", "");
    save_log("s/oak_rec__rec.log", "oak_rec_", "");
    save_log("s/other.log", "oak_rec_", "[File name convention]\nFilename Prefix=other");
    save_log("s/slices/oak_rec__rec.log", "oak_rec_", "");
    OK(open_scan("s"));
    ck_assert_str_eq(scan.path, "s/oak_rec_.log");
    REFUSED(open_scan("s/slices"), "the log of a reconstruction");
    save_log("s/elm.log", "elm", "");
    REFUSED(open_scan("s"), "2 scanners' headers (elm.log, oak_rec_.log)");
    setup.beam_stated = true, setup.view_count = VIEWS;
    OK(open_scan("s"));
    ck_assert_str_eq(scan.format, "TIFF");
}
END_TEST

Suite *headers_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "headers");
    tcase_add_loop_test(tests, keys_that_change_the_geometry_are_used, 0, COUNT(used));
    tcase_add_loop_test(tests, other_keys_are_refused_by_name_until_the_option_is_given, 0,
                        COUNT(refused));
    tcase_add_test(tests, binned_images_keep_their_central_row);
    tcase_add_loop_test(tests, nikons_times_are_never_its_angles, 0, 3);
    tcase_add_loop_test(tests, nikons_angle_files_are_used, 0, 2);
    tcase_add_loop_test(tests, skyscans_air_is_checked_against_the_views, 0, 6);
    tcase_add_loop_test(tests, connected_scans_are_joined_and_one_part_never_passes_for_them, 0, 2);
    tcase_add_test(tests, a_folder_stands_for_its_one_scan_despite_reconstructions);
    return suite;
}
