/* One scan, saved in the ways that users have it, must give one volume. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#define RUN "sartre reconstruct --iterations 2 --kernels portable --force "

enum { VIEWS = 24, ROWS = 15, COLUMNS = 23 };

static struct image scan;

static void reconstruct_plainly(void)
{
    struct scene scene = scene_create(SCENE_PARALLEL, 16, VIEWS);
    scan = scene.projections;
    scene.projections.values = NULL;
    scene_free(&scene);
    save_tiff("views.tif", &scan);
    shell(0, RUN "views.tif --layout projections -o plain.tif");
}

static void free_scan(void)
{
    image_free(&scan);
}

static void expect_plain_result(const char *arguments)
{
    shell(0, RUN "%s -o got.tif", arguments);
    BELOW(file_error("got.tif", "plain.tif"), 1e-4);
}

START_TEST(sinograms_folders_and_patterns)
{
    struct image sinograms;
    OK(image_create(&sinograms, COLUMNS, VIEWS, ROWS, ERROR));
    shell(0, "mkdir views; seq 0 7.5 172.5 >angles.txt");
    for (int view = 0; view < VIEWS; view++) {
        char name[32];
        snprintf(name, sizeof name, "views/p_%d.tif", view);
        save_page(name, &scan, view);
        for (int row = 0; row < ROWS; row++)
            memcpy(image_row(&sinograms, row, view), image_row(&scan, view, row),
                   sizeof(float[COLUMNS]));
    }
    save_tiff("sinograms.tif", &sinograms);
    expect_plain_result("sinograms.tif --angles angles.txt");
    expect_plain_result("sinograms.tif --layout sinograms --range 0:180");
    expect_plain_result("views --angles angles.txt");
    expect_plain_result("views/*.tif --views 24");
    ck_assert_ptr_nonnull(
        strstr(shell(0, "rm views/p_7.tif; " RUN "'views/p*' --views 23 -o got.tif"),
               "gap in the numbers"));
    image_free(&sinograms);
}
END_TEST

START_TEST(counts_with_flats_and_darks)
{
    struct image flats, darks;
    OK(image_create(&flats, COLUMNS, ROWS, 2, ERROR));
    OK(image_create(&darks, COLUMNS, ROWS, 1, ERROR));
    random_fill(&flats, 1, 900, 1100);
    random_fill(&darks, 2, 10, 50);
    for (int64_t i = 0; i < image_count(&scan); i++)
        scan.values[i] = expf(-scan.values[i]);
    save_tiff("transmission.tif", &scan);
    const int64_t pixels = image_count(&darks);
    for (int64_t i = 0; i < image_count(&scan); i++) {
        const float flat = (flats.values[i % pixels] + flats.values[i % pixels + pixels]) / 2;
        scan.values[i] =
            darks.values[i % pixels] + (flat - darks.values[i % pixels]) * scan.values[i];
    }
    shell(0, "mkdir scan");
    save_tiff("scan/counts.tif", &scan);
    save_tiff("scan/flats.tif", &flats);
    save_tiff("scan/darks.tif", &darks);
    expect_plain_result("scan --flats scan/flats.tif --darks scan/darks.tif");
    expect_plain_result("transmission.tif --views 24 --values transmission");
    expect_plain_result("transmission.tif --views 24 --white 1");
    ck_assert_ptr_nonnull(strstr(shell(2, RUN "scan/counts.tif --views 24 -o x.tif"), "--white"));
    const char *printed = shell(2, "cp scan/flats.tif f1.tif; cp f1.tif f2.tif; " RUN
                                   "scan/counts.tif --flats f?.tif -o x.tif");
    ck_assert_ptr_nonnull(strstr(printed, "in quotes"));
    image_free(&flats);
    image_free(&darks);
}
END_TEST

START_TEST(selected_rows_give_their_own_slices)
{
    shell(0, RUN "views.tif --views 24 --rows 4:5 -o got.tif");
    struct image plain = load_tiff("plain.tif");
    save_page("page.tif", &plain, 4);
    BELOW(file_error("got.tif", "page.tif"), 1e-5);
    image_free(&plain);
}
END_TEST

START_TEST(bad_rays_are_counted_and_left_out)
{
    image_row(&scan, 3, 7)[11] = NAN;
    image_row(&scan, 9, 7)[12] = INFINITY;
    save_tiff("bad.tif", &scan);
    shell(0, RUN "bad.tif --views 24 -o got.tif --report r.json");
    ck_assert_double_eq(report_number("r.json", "dropped_rays"), 2);
    BELOW(file_error("got.tif", "plain.tif"), 0.01);
}
END_TEST

START_TEST(angles_pair_with_views_by_position)
{
    struct image shuffled;
    OK(image_create(&shuffled, COLUMNS, ROWS, VIEWS, ERROR));
    FILE *angles = fopen("angles.txt", "w");
    ck_assert_ptr_nonnull(angles);
    for (int i = 0; i < VIEWS; i++) {
        const int view = (VIEWS - 1 - i) * 7 % VIEWS;
        fprintf(angles, "%g\n", 7.5 * view + 360 * (i - 3));
        memcpy(image_row(&shuffled, i, 0), image_row(&scan, view, 0),
               sizeof(float[ROWS * COLUMNS]));
    }
    fclose(angles);
    save_tiff("shuffled.tif", &shuffled);
    expect_plain_result("shuffled.tif --angles angles.txt");
    image_free(&shuffled);
}
END_TEST

START_TEST(sixteen_bits_hold_the_volume_or_its_window)
{
    shell(0, RUN "views.tif --views 24 --bits 16 -o got.tif");
    shell(0, "sartre metrics got.tif plain.tif --max-error 1e-4");
    shell(0, RUN "views.tif --views 24 --bits 16 --window 0.1:0.2 -o got/");
    struct image plain = load_tiff("plain.tif"), got = {0};
    for (int64_t i = 0; i < image_count(&plain); i++)
        plain.values[i] = fminf(fmaxf(plain.values[i], 0.1F), 0.2F);
    OK(read_pages("got", 0, &got));
    BELOW(relative_error(&got, &plain), 1e-5);
    image_free(&plain);
    image_free(&got);
}
END_TEST

Suite *inputs_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "inputs");
    tcase_add_checked_fixture(tests, reconstruct_plainly, free_scan);
    tcase_add_test(tests, sinograms_folders_and_patterns);
    tcase_add_test(tests, counts_with_flats_and_darks);
    tcase_add_test(tests, selected_rows_give_their_own_slices);
    tcase_add_test(tests, bad_rays_are_counted_and_left_out);
    tcase_add_test(tests, angles_pair_with_views_by_position);
    tcase_add_test(tests, sixteen_bits_hold_the_volume_or_its_window);
    return suite;
}
