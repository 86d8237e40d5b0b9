/* What is guessed from the values alone: that they are counts, and their white level. */
#include "data/phantom/noise.h"
#include "tests/data/opening.h"
#include "tests/files.h"
#include "tests/suites.h"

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
    OK(scan_read(&scan, &source, &reader, NULL, ERROR));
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

Suite *levels_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "levels");
    tcase_add_loop_test(tests, white_is_found_despite_noise_hot_pixels_and_a_covered_side, 0, 2);
    tcase_add_loop_test(tests, counts_are_told_from_attenuation_wherever_the_axis_is, 0, 2);
    return suite;
}
