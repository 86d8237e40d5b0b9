#include "tests/cli/shell.h"
#include "tests/suites.h"

#define CONE "--beam cone --sod 50 --sdd 80 --pixel 0.8 --views 40 --center 20.3 --center-row 14"

START_TEST(a_phantom_comes_back_with_a_report)
{
    shell(0, "sartre phantom --size 38x38x37 " CONE " -o truth.tif --projections views.tif");
    const char *printed =
        shell(0, "sartre reconstruct views.tif " CONE " --extend none "
                 "--devices 0,0 --init zero --iterations 4 -o got.tif --report r.json");
    ck_assert(strstr(printed, "iteration 1/4  residual") && strstr(printed, " left"));
    BELOW(file_error("got.tif", "truth.tif"), 0.3);
    ck_assert_double_eq(report_number("r.json", "center"), 20.3);
    ck_assert_double_eq(report_number("r.json", "grid/voxel"), 0.5);
    ck_assert_double_eq(report_number("r.json", "iterations"), 4);
    BELOW(report_number("r.json", "iterations/3/residual"),
          report_number("r.json", "iterations/0/residual") / 2);
    ck_assert_double_gt(report_number("r.json", "iterations/3/seconds"), 0);
    ck_assert_double_eq(report_number("r.json", "devices"), 2);
    ck_assert_double_gt(report_number("r.json", "devices/1/peak_bytes"), 38 * 38 * 18 * 4);
    ck_assert_double_gt(report_number("r.json", "exchange/bytes"), 0);
    ck_assert_int_eq(count_entries("."), 4);
}
END_TEST

START_TEST(vectors_describe_tilts_and_helices)
{
    struct scene scene = scene_create(_i ? SCENE_HELIX : SCENE_TILTED, 38, _i ? 181 : 60);
    save_scene(&scene);
    shell(0,
          "sartre project truth.tif --beam cone --vectors vectors.txt --detector %dx%d "
          "--voxel 0.5 -o projected.tif",
          scene.geometry.columns, scene.geometry.rows);
    BELOW(file_error("projected.tif", "views.tif"), 0.035);
    shell(0, "sartre reconstruct views.tif --beam cone --vectors vectors.txt --size 39x36x37 "
             "--voxel 0.5 --iterations 5 -o got.tif");
    BELOW(file_error("got.tif", "truth.tif"), 0.12);
    scene_free(&scene);
}
END_TEST

/* A sinogram written from the convention alone: a disc of 0.1/mm at x = +3 mm, y = +5 mm. */
START_TEST(the_image_is_the_right_way_up_and_in_the_right_units)
{
    const double voxel = (double[]){0.125, 0.25, 0.5, 1}[_i];
    struct image sinogram;
    OK(image_create(&sinogram, 128, 90, 1, ERROR));
    for (int view = 0; view < sinogram.rows; view++)
        for (int column = 0; column < sinogram.columns; column++) {
            const double t = 2 * view * DEGREE,
                         miss = (column - 60) * 0.25 - 3 * cos(t) - 5 * sin(t);
            image_row(&sinogram, 0, view)[column] = (float)(0.2 * sqrt(fmax(0, 49 - miss * miss)));
        }
    save_tiff("sinogram.tif", &sinogram);
    const int size = (int)(32 / voxel);
    shell(
        0,
        "sartre reconstruct sinogram.tif --pixel 0.25 --center 60 --voxel %g --size %d -o got.tif",
        voxel, size);
    struct image got = load_tiff("got.tif");
    double mass = 0, x = 0, y = 0;
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++) {
            const double value = image_row(&got, 0, row)[column];
            const double at_x = (column + 0.5) * voxel - 16, at_y = 16 - (row + 0.5) * voxel;
            if (hypot(at_x - 3, at_y - 5) < 3)
                ck_assert_double_eq_tol(value, 0.1, 0.008);
            mass += value, x += value * at_x, y += value * at_y;
        }
    ck_assert_double_eq_tol(mass * voxel * voxel / (0.1 * M_PI * 49), 1, 0.02);
    BELOW(hypot(x / mass - 3, y / mass - 5), 0.05);
    image_free(&got);
    image_free(&sinogram);
}
END_TEST

START_TEST(a_folder_holds_the_same_slices_and_force_replaces_only_those)
{
    shell(0, "sartre phantom --size 16x16x5 -o stack.tif && sartre phantom --size 16x16x5 -o out/");
    struct image stack = load_tiff("stack.tif");
    save_page("page.tif", &stack, 3);
    ck_assert_double_eq(file_error("out/slice_0003.tif", "page.tif"), 0);
    write_text("out/notes.txt", "mine");
    shell(2, "sartre phantom --size 16x16x2 -o out/");
    ck_assert_int_eq(count_entries("out"), 6);
    shell(0, "sartre phantom --size 16x16x2 -o out --force && test -s out/notes.txt");
    ck_assert_int_eq(count_entries("out"), 3);
    shell(0, "sartre project out -o new/ --report new/r.json && test -s new/r.json");
    image_free(&stack);
}
END_TEST

START_TEST(bench_times_and_checks_its_jobs)
{
    const char *printed = shell(
        0, "sartre bench parallel-500-real cone-512-tilt --size 32 --slabs 2 --report r.json");
    ck_assert(strstr(printed, " ok\n") && strstr(printed, "slowest of 2 slabs"));
    ck_assert_double_eq(report_number("r.json", "jobs"), 2);
    ck_assert_double_eq_tol(report_number("r.json", "jobs/0/gups") *
                                report_number("r.json", "jobs/0/seconds"),
                            2e-9 * 32 * 32 * 32 * 45, 1e-9);
    BELOW(report_number("r.json", "jobs/1/error"), 0.5);
}
END_TEST

START_TEST(bench_times_whole_commands_and_leaves_no_files)
{
    shell(0, "mkdir t && TMPDIR=t sartre bench fbp-lab fbp-beamline-stripes --size 48 --iterations "
             "1 --report r.json && rmdir t");
    ck_assert_double_eq(report_number("r.json", "jobs/0/views"), 76);
    ck_assert_double_eq(report_number("r.json", "jobs/1/size/2"), 6);
    BELOW(0, report_number("r.json", "jobs/0/seconds"));
    BELOW(report_number("r.json", "jobs/0/error"), 0.35);
    /* The command hears of the hardware's options, and its failure is the job's. */
    expect_words(shell(1, "mkdir t && TMPDIR=t sartre bench fbp-lab --size 48 --device-memory 1K"),
                 "raise --device-memory");
    shell(0, "rmdir t");
}
END_TEST

START_TEST(the_written_range_is_that_of_the_volume)
{
    shell(
        0,
        "sartre phantom --size 16x16x40 --views 24 --projections p.tif && sartre reconstruct p.tif "
        "--views 24 --min 0.125 --max 0.25 --devices 0,0 --exchange host -o v.tif && "
        "grep -aqx min=0.125 v.tif && grep -aqx max=0.25 v.tif");
}
END_TEST

START_TEST(help_and_devices_answer)
{
    ck_assert_ptr_nonnull(strstr(shell(0, "sartre --help"), "reconstruct"));
    const char *help = shell(0, "sartre reconstruct --help");
    ck_assert(strstr(help, "--center-row") && strstr(help, "Examples:") &&
              !strstr(help, "--detector"));
    ck_assert_ptr_nonnull(strstr(shell(0, "sartre devices"), " yes "));
    ck_assert_str_eq(shell(0, "sartre phantom --size 16x16x1 --quiet --projections s.tif && "
                              "sartre reconstruct s.tif --quiet -o a.tif"),
                     "");
    expect_words(shell(0, "sartre reconstruct s.tif -o b.tif"), "middle column, 7.5");
    ck_assert_ptr_null(strstr(shell(0, "sartre reconstruct s.tif --center 7 -o c.tif"), "middle"));
}
END_TEST

Suite *commands_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "commands");
    tcase_add_test(tests, a_phantom_comes_back_with_a_report);
    tcase_add_loop_test(tests, vectors_describe_tilts_and_helices, 0, 2);
    tcase_add_loop_test(tests, the_image_is_the_right_way_up_and_in_the_right_units, 0, 4);
    tcase_add_test(tests, a_folder_holds_the_same_slices_and_force_replaces_only_those);
    tcase_add_test(tests, help_and_devices_answer);
    tcase_add_test(tests, bench_times_and_checks_its_jobs);
    tcase_add_test(tests, bench_times_whole_commands_and_leaves_no_files);
    tcase_add_test(tests, the_written_range_is_that_of_the_volume);
    return suite;
}
