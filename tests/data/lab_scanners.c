/* The folders of Waygate, Tescan and FleX-ray scanners. */
#include "tests/data/opening.h"
#include "tests/suites.h"

#include <stdio.h>
#include <unistd.h>

/* Its name ends with a digit, and so do those of another scan's images. */
static sartre_status open_waygate(const char *keys)
{
    char text[1024];
    snprintf(
        text, sizeof text,
        "[CalibValue]\r\nNumberImages=18\r\n[Geometry]\r\nFDD=800\r\nFOD=20\r\n"
        "VoxelSizeX=0.005\r\nVoxelSizeY=0.005\r\ncx=3.5\r\ncy=1.5\r\n[CT]\r\nNumberImages=6\r\n"
        "RotationSector=360\r\n[Image]\r\nDimX=8\r\nDimY=5\r\nFreeRay=4000\r\n"
        "[AutoScO]\r\nActive=1\r\n%s\r\n",
        keys);
    save_series("oak10", 1, VIEWS + 1);
    save_series("oak100", 1, 2);
    write_text("s/oak1.pca", text);
    return open_scan("s");
}

START_TEST(a_waygate_header_gives_its_geometry)
{
    OK(open_waygate(""));
    expect_cone(20, 800, 0.2);
    expect_angles(0, 60);
    ck_assert(scan.geometry.view_count == VIEWS && !strstr(said, "and left out"));
    ck_assert(scan.orbit.center_row == 1.5 && scan.levels.white == FLAT);
    OK(open_waygate("[Geometry]\nDetectorRot=2\n[Multiscan]\nActive=1"));
    ck_assert(scan.orbit.tilt == 2 && strstr(said, "one part of a multiscan"));
    REFUSED(open_waygate("[Helixscan]\nActive=1"), "a helical scan");
    REFUSED(open_waygate("[Trajectory]\nActive=1"), "planar CT");
    REFUSED(open_waygate("[Geometry]\nTilt=30"), "laminography");
    setup.trajectory = (struct trajectory){.laminography = 30, .pitch = 0.01};
    OK(open_waygate("[Geometry]\nTilt=30\n[Helixscan]\nActive=1"));
}
END_TEST

START_TEST(waygates_log_gives_angles_that_are_not_even)
{
#define LOG                                                                                        \
    "datos|x 2 acquisition 2.8.2\nImgNr\tRotPos\tU\tTime\n1\t0.000\t90\t2021-07-23 12:28:14\n"
    OK(open_waygate(""));
    write_text("s/oak1.pcp", LOG "2\t60.001\t90\t2021-07-23 12:28:15\n");
    OK(open_scan("s"));
    expect_angles(0, 60);
    write_text("s/oak1.pcp", LOG "2\t50\n3\t100\n");
    REFUSED(open_scan("s"), "only 3 views");
    write_text("s/oak1.pcp", LOG "2\t50\n3\t100\n4\t150\n5\t200\n6\t250\n7\t300\n");
    OK(open_scan("s"));
    expect_angles(0, 50);
}
END_TEST

#define FLEXRAY(count)                                                                             \
    "START\ndate: 1/2/2020; time: 10:00:00\nVC : 1.25\nSDD : 200.0\nSOD : 50.0\nVoxel size : 40\n" \
    "Comment :\nBinning value : 2\nROI (LTRB) : 32,8,47,17\nsmooth scan\n# projections: " count    \
    "\nStart angle : 10\nLast angle : 370\n# pre flat fields: 20\n"

static const char *const settings[][2] = {
    {"s/scan settings.txt", FLEXRAY("5")},
    {"s/scan settings.txt", FLEXRAY("6")},
    {"s/Acquisition settings XRE.txt",
     "[Geometry]\r\nSDD = \"200\"\r\nSOD = \"50,0\"\r\nVC = \"1.25\"\r\n[Camera]\r\nColumns = "
     "\"8\"\r\n"
     "Rows = \"5\"\r\nBinned pixelsize (mm) = \"0.16\"\r\n[Scan]\r\nbasename = \"scan\"\r\n"
     "total projections = \"6\"\r\nCT start angle = \"10\"\r\nCT stop angle = \"370\"\r\n"}};

START_TEST(a_tescan_folder_gives_its_geometry_flats_and_darks)
{
    save_series("scan_00", 0, VIEWS);
    save_level("s/io000000.tif", FLAT);
    save_level("s/io000001.tif", FLAT - 300);
    save_level("s/di000000.tif", DARK);
    write_text("s/data settings XRE.txt", "SOD = \"1\"\nSDD = \"2\"\nLast angle = \"3\"\n");
    write_text("s/notes.txt", "sod = 70\nsdd = 112\n");
    write_text(settings[_i][0], settings[_i][1]);
    OK(open_scan("s"));
    ck_assert_str_eq(scan.format, _i < 2 ? "FleX-ray" : "Tescan");
    expect_cone(50, 200, 0.16);
    expect_angles(10, 72);
    ck_assert_double_eq(scan.orbit.center_row, 1.25);
    expect_drift(FLAT, FLAT - 300, DARK);

    ck_assert(unlink("s/scan_000005.tif") == 0 && unlink("s/scan_000004.tif") == 0);
    REFUSED(open_scan("s"), "give --views 4");
    write_text("s/scan settings.txt", "SDD : 200.0\nSO"); /* cut short */
    REFUSED(open_scan("s"), "has no 'SOD'");
}
END_TEST

Suite *lab_scanners_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "lab_scanners");
    tcase_add_test(tests, a_waygate_header_gives_its_geometry);
    tcase_add_test(tests, waygates_log_gives_angles_that_are_not_even);
    tcase_add_loop_test(tests, a_tescan_folder_gives_its_geometry_flats_and_darks, 0,
                        COUNT(settings));
    return suite;
}
