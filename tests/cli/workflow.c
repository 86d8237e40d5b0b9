/* From a scan that is a little wrong to a picture: centres, quick looks, settings and `info`. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#define FAN "--beam fan --sod 150 --sdd 300 --pixel 2"

static void make_fan_scan(const char *more)
{
    shell(0,
          "sartre phantom --size 64x64x1 --detector 80x1 --views 120 " FAN " --center 41.3 %s "
          "-o truth.tif --projections s.tif",
          more);
}

START_TEST(the_centre_and_the_direction_come_from_the_data)
{
    make_fan_scan("--range 0:-360 --photons 1e5");
    const char *job = "sartre reconstruct s.tif " FAN " --size 64 --force -o v.tif";
    expect_words(shell(0, "%s --center 41.3 --direction given", job), "opposite direction");
    ck_assert_ptr_null(strstr(shell(0, "%s --center 41.3 --direction reversed", job), "warning"));
    shell(0, "mv v.tif stated.tif && %s --center auto --direction auto --report r.json", job);
    ck_assert_double_eq_tol(report_number("r.json", "center"), 41.3, 0.25);
    BELOW(file_error("v.tif", "stated.tif"), 0.06);
    BELOW(file_error("stated.tif", "truth.tif"), 0.2);
}
END_TEST

/* Its first angle is not 0, it turns backwards, and its top rows are empty. */
START_TEST(a_scanner_folder_needs_no_option_and_repeats)
{
    shell(
        0,
        "sartre phantom --size 40x40x12 --detector 48x24 --beam cone --sod 80 --sdd 160 --pixel 2 "
        "--views 90 --range -40:-400 --center 26.3 -o truth.tif --projections scan/");
    write_text("scan/view.xtekct",
               "[XTekCT]\nName=view\nInputSeparator=_\nSrcToObject=80\nSrcToDetector=160\n"
               "DetectorPixelSizeX=2\nDetectorPixelSizeY=2\nProjections=90\nInitialAngle="
               "40\nAngularStep=4\nWhiteLevel=1\n");
    const char *job =
        "sartre reconstruct scan --values attenuation --algorithm fbp --force -o v.tif";
    expect_words(shell(0, "%s --center auto --size 40x40x12", job), "negated");
    BELOW(file_error("v.tif", "truth.tif"), 0.5);
    shell(0, "sartre reconstruct scan --beam cone --sod 80 --sdd 160 --pixel 2 --views 90 --range "
             "-40:-400 --center 26.3 --size 40x40x12 --algorithm fbp -o stated.tif");
    BELOW(file_error("v.tif", "stated.tif"), 0.02);
    shell(0, "sartre reconstruct --config v.tif -o w.tif && cmp v.tif w.tif");
    shell(0, "%s --rows 0:2 --report r.json", job);
    ck_assert_double_eq_tol(report_number("r.json", "center"), 26.3, 0.25);
    expect_words(shell(0, "%s --range 0:20 --angle-unit deg --center 26.3", job),
                 "does not tell the direction");
}
END_TEST

START_TEST(a_sweep_has_the_slice_of_each_centre)
{
    make_fan_scan("");
    shell(0,
          "sartre reconstruct s.tif " FAN " --center-sweep 39.3:42.3:1 --iterations 3 -o pages/");
    shell(0, "sartre reconstruct s.tif " FAN " --center 41.3 --algorithm fbp -o v.tif");
    ck_assert_int_eq(count_entries("pages"), 4);
    BELOW(file_error("pages/slice_0002.tif", "v.tif"), 1e-5);
    ck_assert_double_gt(file_error("pages/slice_0001.tif", "v.tif"), 0.1);
}
END_TEST

START_TEST(a_sweep_of_a_fan_with_no_middle_row_takes_the_next)
{
    shell(0, "sartre phantom --size 32x32x6 " FAN " --projections s.tif");
    shell(0, "sartre reconstruct s.tif " FAN " --center-sweep 15.5:16.5 -o pages/");
    shell(0, "sartre reconstruct s.tif " FAN " --center 15.5 --algorithm fbp -o volume/");
    BELOW(file_error("pages/slice_0000.tif", "volume/slice_0003.tif"), 1e-5);
}
END_TEST

START_TEST(binning_keeps_the_values_and_the_meaning_of_the_centre)
{
    const char *scan =
        _i ? "--beam cone --sod 300 --sdd 600 --pixel 2 --center 33.2 --tilt 2" : "--center 33.2";
    shell(0, "sartre phantom --size 64x64x32 --views 60 %s --projections p.tif", scan);
    shell(0, "sartre phantom --size 32x32x16 -o truth.tif");
    shell(0,
          "sartre reconstruct p.tif --views 60 %s --bin 2 -o v.tif --preview v.png --report r.json",
          scan);
    ck_assert_double_eq(report_number("r.json", "center"), 33.2);
    ck_assert_double_eq_tol(report_number("r.json", "grid/voxel"), 2, 1e-9);
    BELOW(file_error("v.tif", "truth.tif"), 0.25);
    shell(0, "head -c 4 v.png | grep -q PNG");
}
END_TEST

/* The largest departure from 1 of the mean round each circle, out to this many voxels. */
static double worst_ring(const char *path, int radius)
{
    struct image volume = load_tiff(path);
    double worst = 0;
    for (int ring = 0; ring < radius; ring++) {
        double sum = 0, count = 0;
        for (int i = 0; i < volume.rows * volume.columns; i++) {
            const int row = i / volume.columns, column = i % volume.columns;
            if ((int)hypot(column - (volume.columns - 1) / 2.0, row - (volume.rows - 1) / 2.0) ==
                ring)
                sum += image_row(&volume, volume.pages / 2, row)[column], count++;
        }
        worst = fmax(worst, fabs(sum / count - 1));
    }
    image_free(&volume);
    return worst;
}

START_TEST(an_offset_detector_gets_a_wider_grid_and_no_ring)
{
    const char *scan = _i % 2 ? FAN " --center 44.6" : "--range 0:360 --center 4.4";
    write_text("rod.txt", "1 0.8 0.8 100 0.1 0 0\n");
    shell(0,
          "sartre phantom --phantom rod.txt --size 90x90x1 --detector 50x1 --views 240 %s "
          "--projections s.tif",
          scan);
    shell(0, "sartre reconstruct s.tif %s --algorithm %s -o v.tif --report r.json", scan,
          _i < 2 ? "os-sart" : "fbp");
    ck_assert_double_eq_tol(report_number("r.json", "grid/size/0"), 88, 3);
    BELOW(worst_ring("v.tif", 27), 0.01);
}
END_TEST

/* Without a margin these have rims of 3 and more. Since the scan does not see all of the object, a
 * dip remains. */
START_TEST(a_wide_or_tall_object_has_no_bright_rim_or_end_slices)
{
    const char *scan =
        _i % 2 ? "--beam cone --sod 80 --sdd 160 --pixel 2 --views 48" : "--views 100";
    write_text("rod.txt", _i % 2 ? "1 0.7 0.7 100 0 0 0\n" : "1 1 1 100 0 0 0\n");
    shell(0, "sartre phantom --phantom rod.txt --size %s %s --projections s.tif",
          _i % 2 ? "32" : "96x96x1 --detector 64x1", scan);
    shell(0, "sartre reconstruct s.tif %s --algorithm %s -o v.tif", scan,
          _i < 2 ? "os-sart" : "fbp");
    struct image volume = load_tiff("v.tif");
    BELOW(image_statistics(&volume).high, 1.25);
    for (int slice = 0; slice < volume.pages; slice++) {
        double sum = 0;
        for (int i = 0; i < 12 * 12; i++)
            sum += image_row(&volume, slice,
                             volume.rows / 2 - 6 + i / 12)[volume.columns / 2 - 6 + i % 12];
        BELOW(sum / (12 * 12), 1.1);
    }
    ck_assert_double_eq_tol(
        image_row(&volume, volume.pages / 2, volume.rows / 2)[volume.columns / 2], 1, 0.05);
    ck_assert(_i % 2 || worst_ring("v.tif", 28) < 0.1);
    image_free(&volume);
}
END_TEST

/* The row is taller than the slice, but the object does not end with the slice. */
START_TEST(a_single_row_keeps_its_values_in_finer_voxels)
{
    const char *scan = _i ? "--beam cone --sod 80 --sdd 160 --pixel 2" : "--pixel 1";
    write_text("rod.txt", "1 0.7 0.7 100 0 0 0\n");
    shell(0, "sartre phantom --phantom rod.txt --size 32x32x1 %s --projections s.tif", scan);
    shell(0, "sartre reconstruct s.tif %s --voxel 0.7 --size 46 -o v.tif", scan);
    struct image volume = load_tiff("v.tif");
    ck_assert_double_eq_tol(image_row(&volume, 0, 23)[23], 1, 0.05);
    image_free(&volume);
}
END_TEST

/* Odd names, a start in another folder, and everything automatic. */
START_TEST(a_run_repeats_from_its_volume_or_its_report)
{
    make_fan_scan("--photons 1e4");
    shell(0, "mkdir else && mv s.tif 'images=7 \"é\".tif'");
    shell(0, "sartre reconstruct images* " FAN " --center auto --tv auto --remove-stripes --bin 2 "
             "--air-columns 0:3 --max 0.9 -o v.tif --report r.json");
    shell(0, "cd else && sartre reconstruct --config ../v.tif -o a.tif && cmp a.tif ../v.tif");
    shell(0, "cd else && sartre reconstruct --config ../r.json -o b.tif && cmp b.tif ../v.tif");
    shell(0, "sartre reconstruct --config v.tif --iterations 1 -o c.tif --report c.json");
    ck_assert_double_eq(report_number("c.json", "iterations"), 1);
    shell(0, "sartre reconstruct --config v.tif --algorithm fbp --bin 1 --remove-stripes=false -o "
             "e.tif --report e.json");
    ck_assert_double_eq(report_number("e.json", "grid/size/0"), 80);
    expect_words(shell(2, "sartre reconstruct --config truth.tif -o d.tif"), "truth.tif");
}
END_TEST

// clang-format off
static const char *const same_configs[] = {
    "input = s.tif\nbeam = fan\nsod = 150\nsdd = 300\npixel = 2\ncenter = 41.3\nremove-spots = true\n",
    "\xEF\xBB\xBF[scan]\r\n  Input=\"s.tif\"\r\n  BEAM : Fan ; why\r\n\r\n# note\r\n[more]\r\n--sod=150\r\n"
    "\tsdd\t=\t3e2  # mm\r\npixel='2'\r\ncenter=41.30\r\nRemove_Spots=YES\r\nremove stripes = no",
    "beam=fan\rsod=150\rsdd=300\rsdd=300\rpixel=2\rcenter=41.3\rremove-spots=1\rinput=\u00A0s.tif\r"
    "photons=5\r",
};
// clang-format on

START_TEST(a_config_file_reads_the_same_however_it_is_typed)
{
    make_fan_scan("");
    shell(0, "sartre reconstruct s.tif " FAN
             " --center 41.3 --remove-spots -o v.tif && mkdir scan && mv s.tif scan");
    write_text("scan/job.ini", same_configs[_i]);
    shell(0, "sartre reconstruct --config scan/job.ini -o w.tif");
    ck_assert_double_eq(file_error("w.tif", "v.tif"), 0);
}
END_TEST

static const struct {
    const char *text, *words;
} bad_configs[] = {
    {"pixel = 2\ncentre = 3\n", "line 2: 'centre' is not an option"},
    {"center = 41,3\n", "decimal point"},
    {"sod = 1\nsod = 2\n", "set twice"},
    {"remove-spots = maybe\n", "true or false"},
    {"pixel =\n", "needs a value"},
    {"\n\npixel\t2\n", "line 3: is neither"},
    {"config = job.ini\n", "not an option that a file can set"},
};

START_TEST(a_doubtful_config_file_is_refused_with_the_cause)
{
    write_text("job.ini", bad_configs[_i].text);
    const char *said = shell(2, "sartre reconstruct s.tif --config job.ini -o v.tif");
    expect_words(said, bad_configs[_i].words);
    expect_words(said, "job.ini");
}
END_TEST

START_TEST(info_tells_what_reconstruct_then_does)
{
    make_fan_scan("");
    const char *said = shell(0, "sartre info s.tif " FAN " --center 30 --report i.json");
    expect_words(said, "views   120, in s.tif");
    expect_words(said, "0 to 357 degrees, in steps of 3");
    expect_words(said, "grid    80 x 80 x 1 voxels of 1 mm");
    ck_assert_double_eq_tol(report_number("i.json", "center_found"), 41.3, 0.25);
    shell(0, "sartre reconstruct --config i.json -o v.tif --report r.json");
    ck_assert_double_eq_tol(report_number("i.json", "devices/0/planned_bytes") /
                                report_number("r.json", "devices/0/peak_bytes"),
                            1, 0.01);
    expect_words(shell(0, "sartre info s.tif --size 40000x40000x100"),
                 "memory  even in chunks, the job needs");
}
END_TEST

Suite *workflow_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "workflow");
    tcase_add_test(tests, the_centre_and_the_direction_come_from_the_data);
    tcase_add_test(tests, a_scanner_folder_needs_no_option_and_repeats);
    tcase_add_test(tests, a_sweep_has_the_slice_of_each_centre);
    tcase_add_loop_test(tests, a_single_row_keeps_its_values_in_finer_voxels, 0, 2);
    tcase_add_test(tests, a_sweep_of_a_fan_with_no_middle_row_takes_the_next);
    tcase_add_loop_test(tests, binning_keeps_the_values_and_the_meaning_of_the_centre, 0, 2);
    tcase_add_loop_test(tests, an_offset_detector_gets_a_wider_grid_and_no_ring, 0, 4);
    tcase_add_loop_test(tests, a_wide_or_tall_object_has_no_bright_rim_or_end_slices, 0, 4);
    tcase_add_test(tests, a_run_repeats_from_its_volume_or_its_report);
    tcase_add_loop_test(tests, a_config_file_reads_the_same_however_it_is_typed, 0,
                        COUNT(same_configs));
    tcase_add_loop_test(tests, a_doubtful_config_file_is_refused_with_the_cause, 0,
                        COUNT(bad_configs));
    tcase_add_test(tests, info_tells_what_reconstruct_then_does);
    return suite;
}
