/* Objects that are wider than the field or taller than the cone. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#define CONE "--beam cone --sod 150 --sdd 300 --pixel 2 --views 48 --range 0:360 --center 15.5 "
#define RUN "sartre reconstruct p.tif --layout projections --values attenuation --force "
#define INFO "sartre info p.tif --layout projections --values attenuation --force " CONE
#define FBP "--algorithm fbp "

static void make_scan(const char *ellipsoids, const char *geometry)
{
    write_text("body.txt", ellipsoids);
    shell(0, "sartre phantom --phantom body.txt --size 32 %s --projections p.tif -o truth.tif",
          geometry);
}

/* The largest relative error of the mean in any ring of any slice, out to this radius. */
static double worst_ring(const char *file, int radius)
{
    struct image got = load_tiff(file), truth = load_tiff("truth.tif");
    double worst = 0;
    for (int slice = 0; slice < got.pages; slice++)
        for (int ring = 0; ring < radius; ring += 3) {
            double sum = 0, wanted = 0;
            for (int y = 0; y < 32; y++)
                for (int x = 0; x < 32; x++)
                    if (span_holds((struct span){ring, ring + 3}, (int)hypot(x - 15.5, y - 15.5))) {
                        sum += image_row(&got, slice, y)[x];
                        wanted += image_row(&truth, slice, y)[x];
                    }
            worst = isnan(sum) ? INFINITY : fmax(worst, fabs(sum / wanted - 1));
        }
    image_free(&got);
    image_free(&truth);
    return worst;
}

/* The last one tapers from 3.1 fields to 2.7 within the cone. */
static const char *const wide[] = {"0.02 1.15 1.15 99 0 0 0\n",
                                   "0.01 3.4 2.6 99 0.3 0 0 25\n-0.01 0.2 0.2 99 0.3 0.3 0\n",
                                   "0.01 3.1 3.1 3.5 0 0 0.8\n"};

START_TEST(a_wide_object_has_its_values)
{
    make_scan(wide[_i], CONE);
    expect_words(shell(0, RUN CONE FBP "-o v.tif"), "its values are estimates");
    BELOW(worst_ring("v.tif", 15), 0.05);
    if (_i > 0)
        return;
    shell(0, RUN CONE FBP "--object-width none -o v.tif");
    ck_assert_double_gt(worst_ring("v.tif", 15), 0.15);
}
END_TEST

START_TEST(a_tall_object_has_no_dim_ends_and_a_wide_one_no_dim_rim)
{
    const char *tall = "0.03 0.85 0.85 99 0 0 0\n";
    const char *method =
        (const char *[]){"", "", "--tv auto --iterations 3", "--algorithm cgls"}[_i];
    make_scan((const char *[]){tall, wide[0], tall, wide[0]}[_i], CONE);
    shell(0, RUN CONE "%s -o v.tif", method);
    BELOW(worst_ring("v.tif", 12), 0.03);
    if (_i < 3)
        return;
    shell(0, "sartre reconstruct --config v.tif -o again.tif");
    ck_assert_double_eq(file_error("again.tif", "v.tif"), 0);
    shell(0, RUN CONE "%s --init zero -o v.tif", method);
    ck_assert_double_gt(worst_ring("v.tif", 12), 0.06);
}
END_TEST

START_TEST(an_object_that_fits_and_textbook_sirt_start_from_zero)
{
    make_scan(_i ? wide[0] : "0.03 0.8 0.8 0.8 0 0 0\n", CONE);
    const char *method = _i ? "--algorithm sirt --iterations 9" : "--algorithm cgls";
    ck_assert_ptr_null(strstr(shell(0, INFO "%s", method), "--init fbp"));
}
END_TEST

START_TEST(a_dead_row_of_a_wide_object_leaves_no_band)
{
    make_scan("0.01 2.5 2.5 99 0 0 0\n", CONE);
    struct image views = load_tiff("p.tif");
    for (int i = 0; i < views.pages * views.columns; i++)
        image_row(&views, i / views.columns, 16)[i % views.columns] = NAN;
    save_tiff("p.tif", &views);
    shell(0, RUN CONE FBP "-o v.tif");
    BELOW(worst_ring("v.tif", 15), 0.02);
    image_free(&views);
}
END_TEST

START_TEST(all_parts_of_a_job_agree_on_the_body)
{
    make_scan(wide[2], CONE);
    shell(0, RUN CONE FBP "-o whole.tif");
    shell(0, RUN CONE FBP "--rows 22:26 -o part.tif");
    struct image whole = load_tiff("whole.tif"), part = load_tiff("part.tif");
    BELOW(relative_error(&part, &(struct image){32, 32, 4, image_row(&whole, 22, 0)}), 1e-4);
    image_free(&whole);
    image_free(&part);
}
END_TEST

START_TEST(a_stated_width_is_used_or_refused)
{
    make_scan(wide[0], CONE);
    expect_words(shell(0, INFO "--object-width 50 --report r.json"), "taken to be 50 mm wide");
    ck_assert_double_eq_tol(report_number("r.json", "object_width/1"), 50, 0.1);
    expect_words(shell(0, INFO "--extend 9 --object-width auto"), "its values are estimates");
    expect_words(shell(2, INFO "--object-width 300"), "would reach the source");
    expect_words(shell(2, INFO "--object-width 0"), "a positive length");
    expect_words(shell(2, INFO "--object-width 50 --tilt 20"), "needs a circular scan");
    shell(0, "rm p.tif truth.tif");
    make_scan("0.02 0.7 0.7 99 0 0 0\n", CONE);
    expect_words(shell(0, INFO "--object-width 50"), "--object-width is unused");
}
END_TEST

/* No ellipse describes a rod and a plate beside the field, which reaches 23 voxels from the axis.
 */
START_TEST(the_margins_hold_the_object_and_little_more)
{
    make_scan(_i ? "0.02 0.6 0.6 99 0 0 0\n0.1 0.5 0.1 99 0.95 0 0\n" : wide[0], CONE);
    shell(0, INFO "--report r.json");
    ck_assert_double_eq_tol(report_number("r.json", "solved_size/0"), _i ? 49 : 40, 2.5);
}
END_TEST

Suite *extent_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "extent");
    tcase_add_loop_test(tests, a_wide_object_has_its_values, 0, COUNT(wide));
    tcase_add_loop_test(tests, a_tall_object_has_no_dim_ends_and_a_wide_one_no_dim_rim, 0, 4);
    tcase_add_loop_test(tests, an_object_that_fits_and_textbook_sirt_start_from_zero, 0, 2);
    tcase_add_test(tests, a_dead_row_of_a_wide_object_leaves_no_band);
    tcase_add_test(tests, all_parts_of_a_job_agree_on_the_body);
    tcase_add_test(tests, a_stated_width_is_used_or_refused);
    tcase_add_loop_test(tests, the_margins_hold_the_object_and_little_more, 0, 2);
    return suite;
}
