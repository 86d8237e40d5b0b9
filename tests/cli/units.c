/* With no known pixel, nothing claims mm. */
#include "tests/cli/shell.h"
#include "tests/suites.h"

#include <stdio.h>

#define FBP "sartre reconstruct p.tif --layout projections --range 0:180 --algorithm fbp "

/* The scan is of voxels of 0.25 mm, and does not say so. */
static void make_scan(void)
{
    shell(0, "sartre phantom --size 32x32x4 --pixel 0.25 --views 60 --projections p.tif");
}

static void expect_scale(const char *path, const char *unit, double voxel)
{
    char words[64];
    const char *description = "";
    float resolution = 0;
    TIFF *tiff = TIFFOpen(path, "r");
    ck_assert_ptr_nonnull(tiff);
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &resolution);
    snprintf(words, sizeof words, "\nunit=%s\n", unit);
    expect_words(description, words);
    snprintf(words, sizeof words, "\nvunit=1/%s\n", unit);
    expect_words(description, words);
    ck_assert_double_eq_tol(1 / resolution, voxel, 1e-6);
    TIFFClose(tiff);
}

START_TEST(with_no_pixel_lengths_are_pixels_and_values_are_per_pixel)
{
    make_scan();
    const char *said = shell(0, FBP "--bin 2 -o v.tif --report r.json --preview v.png");
    expect_words(said, "voxels of 2 pixels");
    ck_assert_ptr_null(strstr(said, " mm"));
    expect_scale("v.tif", "pixel", 2);
    shell(0, "grep '\"unit\": \"pixel\"' r.json");
    ck_assert_ptr_null(
        strstr(shell(0, "sartre info p.tif --layout projections --range 0:180"), " mm"));

    expect_words(shell(0, FBP "--bin 2 --pixel 0.25 -o mm.tif"), "voxels of 0.5 mm");
    expect_scale("mm.tif", "mm", 0.5);
    struct image per_pixel = load_tiff("v.tif"), per_mm = load_tiff("mm.tif");
    for (int64_t i = 0; i < image_count(&per_mm); i++)
        per_mm.values[i] *= 0.25F;
    BELOW(relative_error(&per_pixel, &per_mm), 1e-5);
    image_free(&per_pixel);
    image_free(&per_mm);

    shell(0, FBP "--bin 2 --pixel 1 -o one.tif --preview one.png && ! cmp -s one.png v.png");
    expect_scale("one.tif", "mm", 2);
}
END_TEST

START_TEST(a_repeated_run_keeps_its_unit)
{
    static const struct {
        const char *options, *unit;
        double voxel;
    } runs[] = {{"--bin 2", "pixel", 2}, {"--pixel 1", "mm", 1}, {"--voxel 2", "pixel", 2}};
    make_scan();
    shell(0, FBP "%s -o a.tif --report a.json", runs[_i].options);
    shell(0, "sartre reconstruct --config a.tif -o b.tif && cmp a.tif b.tif");
    shell(0, "sartre reconstruct --config a.json -o c.tif && cmp a.tif c.tif");
    shell(0, "sartre reconstruct --config b.tif --filter hann -o d.tif");
    expect_scale("b.tif", runs[_i].unit, runs[_i].voxel);
    expect_scale("d.tif", runs[_i].unit, runs[_i].voxel);
}
END_TEST

START_TEST(what_needs_a_length_is_refused_or_said)
{
    make_scan();
    expect_words(shell(2, FBP "--paganin 100 --energy 20 --distance 50 -o v.tif"), "add --pixel");
    expect_words(shell(2, FBP "--paganin 100 --energy 20 --distance 50 --voxel 1 -o v.tif"),
                 "add --pixel");
    expect_words(shell(2, FBP "--voxel 0.005 -o v.tif"), "give --pixel");
    shell(0, FBP "--voxel 2 -o v.tif");
    expect_scale("v.tif", "pixel", 2);
    expect_words(shell(0, "sartre phantom --size 8 --beam cone --sod 50 --sdd 100 -o t.tif"),
                 "all lengths are taken as pixels");
    expect_scale("t.tif", "pixel", 0.5);
}
END_TEST

/* Line integrals have no unit, so both volumes must give back the scan. */
START_TEST(a_volume_projects_at_the_size_that_it_records)
{
    shell(0, "echo 0.1 0.6 0.5 9 0.1 0 0 >rod.txt && rod='--phantom rod.txt --views 90' && "
             "sartre phantom $rod --size 128x128x4 --pixel 0.25 --projections p.tif && "
             "sartre phantom $rod --size 64x64x2 --pixel 0.5 --projections binned.tif");
    shell(0, FBP "--bin 2 --min 0 --bits 16 %s -o v.tif", _i ? "--pixel 0.25" : "");
    shell(0, "sartre project v.tif --views 90 -o again.tif --report r.json");
    BELOW(file_error("again.tif", "binned.tif"), 0.05);
    ck_assert_double_eq(report_number("r.json", "grid/voxel"), _i ? 0.5 : 2);
    shell(0, "grep '\"unit\": \"%s\"' r.json", _i ? "mm" : "pixel");
}
END_TEST

START_TEST(a_volume_in_the_other_unit_is_converted)
{
    const char *idle = "sartre reconstruct p.tif --layout projections --range 0:180 --extend none "
                       "--iterations 1 --relax 1e-6 --min none";
    make_scan();
    shell(0, FBP "-o pixels.tif && " FBP "--pixel 0.25 -o mm.tif");
    shell(0, "%s --init pixels.tif --pixel 0.25 -o a.tif && %s --init mm.tif -o b.tif", idle, idle);
    BELOW(file_error("a.tif", "mm.tif"), 1e-3);
    BELOW(file_error("b.tif", "pixels.tif"), 1e-3);
    shell(0, "sartre project pixels.tif --pixel 0.25 -o c.tif && sartre project mm.tif -o d.tif");
    BELOW(file_error("c.tif", "d.tif"), 1e-3);
    expect_words(shell(0, "sartre metrics pixels.tif mm.tif"), "voxels of 1 pixel");

    shell(0, "sartre phantom --size 16 -o e.tif && sartre phantom --size 16 --pixel 0.25 -o f.tif");
    shell(0, "sartre project e.tif --pixel 0.25 -o g.tif && sartre project f.tif -o h.tif");
    BELOW(file_error("g.tif", "h.tif"), 1e-6);
    shell(0, "sartre project f.tif --pixel 0.5 -o i.tif --report r.json");
    ck_assert_double_eq(report_number("r.json", "grid/voxel"), 0.25);
}
END_TEST

Suite *units_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "units");
    tcase_add_test(tests, with_no_pixel_lengths_are_pixels_and_values_are_per_pixel);
    tcase_add_loop_test(tests, a_repeated_run_keeps_its_unit, 0, 3);
    tcase_add_test(tests, what_needs_a_length_is_refused_or_said);
    tcase_add_loop_test(tests, a_volume_projects_at_the_size_that_it_records, 0, 2);
    tcase_add_test(tests, a_volume_in_the_other_unit_is_converted);
    return suite;
}
