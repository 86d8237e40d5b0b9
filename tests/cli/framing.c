/* Which part of a scan is read, and which part of its volume is solved. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define CONE "--beam cone --sod 50 --sdd 100 --pixel 2 --views 48 --range 0:360 "
#define RUN "sartre reconstruct p.tif --layout projections --force --report r.json "

static void make_scan(const char *geometry)
{
    write_text("body.txt", "0.03 0.7 0.7 2 0 0 0\n0.05 0.2 0.2 0.15 0.3 0.1 0.45\n"
                           "0.06 0.15 0.15 0.15 -0.25 0.3 0.6\n-0.02 0.2 0.2 0.2 0 -0.3 -0.5\n");
    shell(0, "sartre phantom --phantom body.txt --size 32 %s --projections p.tif", geometry);
}

START_TEST(rows_give_the_slices_of_the_whole_run)
{
    static const struct {
        const char *geometry, *options;
        int bin;
        double limit;
    } runs[] = {{CONE, "", 1, 0.005},
                {CONE, "--algorithm fbp --remove-stripes", 1, 1e-4},
                {CONE, "--bin 2 --tv auto", 2, 0.01},
                {CONE "--center-row 9", "--algorithm fbp --voxel 2", 2, 1e-4},
                {"--views 48 --range 0:180 --tilt 4 --center 15.5", "", 1, 0.005},
                {"--views 48 --range 0:180 --pixel 0.001",
                 "--algorithm fbp --paganin 50 --energy 20 --distance 50", 1, 1e-4}};
    make_scan(runs[_i].geometry);
    shell(0, RUN "%s %s -o whole.tif", runs[_i].geometry, runs[_i].options);
    shell(0, RUN "%s %s --rows 22:26 -o part.tif", runs[_i].geometry, runs[_i].options);
    struct image whole = load_tiff("whole.tif"), part = load_tiff("part.tif"), same = whole;
    same.pages = 4 / runs[_i].bin;
    same.values = image_row(&whole, 22 / runs[_i].bin, 0);
    ck_assert_int_eq(part.pages, same.pages);
    BELOW(relative_error(&part, &same), runs[_i].limit);
    shell(0, "sartre reconstruct --config part.tif -o again.tif");
    ck_assert_double_eq(file_error("again.tif", "part.tif"), 0);
    image_free(&whole);
    image_free(&part);
}
END_TEST

/* Its --rows was what --crop is now, and it recorded no crop. */
START_TEST(a_record_of_the_first_release_repeats_with_its_rows)
{
    make_scan(CONE);
    shell(0, RUN CONE "--crop 22:26 -o then.tif && grep -v '\"crop\"' r.json >old.json");
    shell(0, "sartre reconstruct --config old.json -o now.tif");
    ck_assert_double_eq(file_error("now.tif", "then.tif"), 0);
}
END_TEST

/* The oracle is a file that never had those pixels. Here they are garbage. */
START_TEST(cropped_pixels_are_never_seen)
{
    make_scan(CONE "--detector 40x32 --center 21");
    struct image views = load_tiff("p.tif"), kept;
    OK(image_create(&kept, 33, 20, views.pages, ERROR));
    for (int64_t i = 0; i < image_count(&views); i++) {
        const int column = (int)(i % 40) - 5, row = (int)(i / 40 % 32) - 4;
        if (span_holds((struct span){0, 33}, column) && span_holds((struct span){0, 20}, row))
            image_row(&kept, (int)(i / 40 / 32), row)[column] = views.values[i];
        else
            views.values[i] = i % 2 ? NAN : 6e4F;
    }
    save_tiff("p.tif", &views);
    shell(0, RUN CONE "--crop 4:24,5:38 --air-columns 5:7 -o cropped.tif");
    ck_assert_double_eq_tol(report_number("r.json", "center"), 21, 0.1);
    ck_assert_double_eq(report_number("r.json", "dropped_rays"), 0);
    const double center = report_number("r.json", "center");
    expect_words(shell(2, RUN CONE "--crop 4:40 -o v.tif"), "--crop goes past");
    expect_words(shell(2, RUN CONE "--crop 4:24 --rows 2:8 -o v.tif"), "rows of --crop");
    expect_words(shell(2, RUN CONE "--crop :,5: --center 2 -o v.tif"), "outside the columns");
    expect_words(shell(2, RUN CONE "--crop 4,5 -o v.tif"), "rows and then columns");
    save_tiff("p.tif", &kept);
    shell(0, RUN CONE "--center %.2f --center-row 11.5 --air-columns 0:2 -o small.tif", center - 5);
    BELOW(file_error("cropped.tif", "small.tif"), 1e-5);
    image_free(&views);
    image_free(&kept);
}
END_TEST

START_TEST(a_soft_body_round_metal_has_its_value_in_a_small_grid)
{
    write_text("body.txt", "0.0005 0.94 0.94 9 0 0 0\n0.1 0.12 0.12 9 0 0.08 0\n");
    shell(0, "sartre phantom --phantom body.txt --size 128x128x1 --views 180 --projections s.tif");
    shell(0, "sartre reconstruct s.tif --size 48x48x1 -o part.tif --report r.json");
    ck_assert_double_eq_tol(report_number("r.json", "solved_size/0"), 121, 2);
    shell(0, "sartre reconstruct s.tif -o whole.tif");
    struct image part = load_tiff("part.tif"), whole = load_tiff("whole.tif");
    double in_part = 0, in_whole = 0, count = 0;
    for (int y = 0; y < 48; y++)
        for (int x = 0; x < 48; x++)
            if (hypot(x - 23.5, y - 18.4) > 16) {
                in_part += image_row(&part, 0, y)[x];
                in_whole += image_row(&whole, 0, y + 40)[x + 40];
                count++;
            }
    ck_assert_double_eq_tol(in_part / in_whole, 1, 0.1);
    ck_assert_double_eq_tol(in_part / count / 0.0005, 1, 0.25);
    image_free(&part);
    image_free(&whole);
}
END_TEST

/* The source climbs from -20 to 20 mm, and the rows see 4 mm either way at the axis. */
START_TEST(the_default_grid_holds_what_a_helix_scanned)
{
    FILE *file = fopen("v.txt", "w");
    for (int i = 0; i <= 160; i++) {
        const double c = cos(i * 13.5 * DEGREE), s = sin(i * 13.5 * DEGREE), z = i / 4.0 - 20;
        fprintf(file, "%f %f %f %f %f %f %f %f 0 0 0 2\n", 60 * s, -60 * c, z, -60 * s, 60 * c, z,
                2 * c, 2 * s);
    }
    fclose(file);
    write_text("body.txt", "1 0.6 0.6 0.8 0.1 0 0\n");
    shell(0, "sartre phantom --phantom body.txt --size 16x16x48 --detector 16x8 --beam cone "
             "--vectors v.txt --projections p.tif -o truth.tif");
    shell(0, RUN "--beam cone --vectors v.txt -o v.tif");
    ck_assert_double_eq(report_number("r.json", "grid/size/2"), 48);
    BELOW(file_error("v.tif", "truth.tif"), 0.15);
    shell(0, "sartre reconstruct --config v.tif -o again.tif");
    ck_assert_double_eq(file_error("again.tif", "v.tif"), 0);
}
END_TEST

/* As a checkpoint's may differ from those that a later version finds. */
START_TEST(a_resumed_run_keeps_its_margins)
{
    make_scan(CONE);
    shell(0, RUN CONE "--extend 3 --subsets 8 --iterations 2 -o want.tif");
    shell(0, RUN CONE "--extend 3 --subsets 8 --iterations 1 --checkpoint c -o v.tif");
    shell(0, RUN CONE "--subsets 8 --iterations 2 --checkpoint c --resume -o v.tif");
    ck_assert_double_eq(file_error("v.tif", "want.tif"), 0);
}
END_TEST

/* The region is 12 x 10 x 6 voxels, with its middle 5 to the right, 6 down and 7 up the axis. The
 * body goes on outside it on every side. */
START_TEST(a_region_off_the_axis_is_that_part_of_the_whole_volume)
{
    static const struct {
        const char *geometry, *options;
        double limit;
    } runs[] = {{CONE, "", 0.005},
                {CONE, "--algorithm fbp", 1e-4},
                {"--views 48 --range 0:180", "", 1e-4},
                {"--beam fan --sod 50 --sdd 100 --pixel 2 --views 48", "--algorithm fbp", 1e-4}};
    make_scan(runs[_i].geometry);
    shell(0, RUN "%s %s -o whole.tif", runs[_i].geometry, runs[_i].options);
    shell(0, RUN "%s %s --size 12x10x6 --origin 5,-6,7 -o part.tif", runs[_i].geometry,
          runs[_i].options);
    ck_assert_double_eq(report_number("r.json", "grid/size/0"), 12);
    struct image whole = load_tiff("whole.tif"), part = load_tiff("part.tif"), same;
    OK(image_create(&same, 12, 10, 6, ERROR));
    ck_assert_int_eq(image_count(&part), image_count(&same));
    for (int line = 0; line < 60; line++)
        memcpy(image_row(&same, 0, line), image_row(&whole, 20 + line / 10, 17 + line % 10) + 15,
               12 * sizeof(float));
    BELOW(relative_error(&part, &same), runs[_i].limit);
    shell(0, "sartre reconstruct --config part.tif -o again.tif");
    ck_assert_double_eq(file_error("again.tif", "part.tif"), 0);
    if (_i == 2) { /* so small a step leaves the start as it is */
        shell(0, "sartre reconstruct --config part.tif --init part.tif --relax 1e-6 -o kept.tif");
        BELOW(file_error("kept.tif", "part.tif"), 1e-3);
        expect_words(shell(2, RUN "--views 48 --origin 0,0,17 -o v.tif"), "outside the volume");
        expect_words(shell(2, RUN "--views 48 --origin 40,0 -o v.tif"), "outside the field");
        expect_words(shell(2, RUN "--views 48 --origin 0,0,1 --rows 2:4 -o v.tif"), "only one");
    }
    image_free(&whole);
    image_free(&part);
    image_free(&same);
}
END_TEST

/* The image as a file holds it if it takes so many quarter turns, and then a flip of the rows. */
static struct image stored_as(const struct image *upright, int quarters, bool mirrored)
{
    struct image stored;
    const int columns = upright->columns, rows = upright->rows;
    OK(image_create(&stored, quarters % 2 ? rows : columns, quarters % 2 ? columns : rows,
                    upright->pages, ERROR));
    for (int64_t i = 0; i < image_count(upright); i++) {
        int x = (int)(i % columns), y = (int)(i / columns % rows), width = columns, height = rows;
        y = mirrored ? rows - 1 - y : y;
        for (int turn = 0; turn < quarters; turn++) { /* anticlockwise */
            const int old_x = x, old_width = width;
            x = y, y = width - 1 - old_x, width = height, height = old_width;
        }
        image_row(&stored, (int)(i / columns / rows), y)[x] = upright->values[i];
    }
    return stored;
}

/* The flat is uneven, so it must turn with the views. */
START_TEST(turned_images_give_the_volume_of_upright_ones)
{
    static const char *const options[] = {"", "--rotate 90", "--rotate 180 --flip rows",
                                          "--rotate 270", "--rotate 90 --flip rows"};
    make_scan(CONE "--detector 40x32");
    struct image images[] = {load_tiff("p.tif"), {0}};
    OK(image_create(&images[1], 40, 32, 1, ERROR));
    random_fill(&images[1], 3, 900, 1100);
    for (int64_t i = 0; i < image_count(images); i++)
        images->values[i] = images[1].values[i % 1280] * expf(-images->values[i]);
    for (int i = 0; i < COUNT(options); i++) {
        for (int k = 0; k < 2; k++) {
            struct image stored = stored_as(&images[k], i < 4 ? i : 1, i == 2 || i == 4);
            save_tiff(k ? "flat.tif" : "p.tif", &stored);
            image_free(&stored);
        }
        if (i == 1)
            expect_words(shell(2, RUN CONE "--flats flat.tif -o v.tif"), "--rotate 90");
        shell(0, RUN CONE "--flats flat.tif --algorithm fbp --crop 0:32,4:36 %s -o %d.tif",
              options[i], i > 0);
        ck_assert_double_eq(file_error(i > 0 ? "1.tif" : "0.tif", "0.tif"), 0);
    }
    image_free(&images[0]);
    image_free(&images[1]);
}
END_TEST

Suite *framing_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "framing");
    tcase_add_loop_test(tests, rows_give_the_slices_of_the_whole_run, 0, 6);
    tcase_add_test(tests, a_record_of_the_first_release_repeats_with_its_rows);
    tcase_add_test(tests, cropped_pixels_are_never_seen);
    tcase_add_test(tests, a_soft_body_round_metal_has_its_value_in_a_small_grid);
    tcase_add_test(tests, the_default_grid_holds_what_a_helix_scanned);
    tcase_add_test(tests, a_resumed_run_keeps_its_margins);
    tcase_add_loop_test(tests, a_region_off_the_axis_is_that_part_of_the_whole_volume, 0, 4);
    tcase_add_test(tests, turned_images_give_the_volume_of_upright_ones);
    return suite;
}
