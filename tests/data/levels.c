/* What is guessed from the values alone: that they are counts, and their white level. */
#include "data/phantom/noise.h"
#include "data/prep/counts.h"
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

static bool looks_like_counts(const struct image *views)
{
    enum appearance appearance;
    OK(appearance_of(views, &appearance, ERROR));
    return appearance != LIKE_ATTENUATION;
}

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

/* Of a tube wider than the detector, under an uneven beam, behind a collimator, of a faint sample,
 * of a dense one that covers a side, in a narrow beam, and between soft slits. */
START_TEST(counts_are_known_even_where_no_edge_is_brightest)
{
    for (int kind = 0; kind < 7; kind++) {
        struct image views = cylinder(kind == 4 ? 10 : 100, kind == 0 || kind == 4 ? 120 : 50,
                                      kind == 3   ? 0.002
                                      : kind == 4 ? 6
                                                  : 0.3);
        struct image bore = cylinder(100, 108, 0.27);
        for (int64_t i = 0; i < image_count(&views); i++) {
            const double x = (double)(i % 200) / 100 - 1;
            const double beam = kind == 1                    ? exp(-x * x)
                                : kind == 5                  ? exp(-6 * x * x)
                                : kind == 6                  ? 1 / (1 + exp(40 * (fabs(x) - 0.85)))
                                : kind == 2 && fabs(x) > 0.9 ? 0.002
                                                             : 1;
            const double value =
                4e4 * beam * expf((kind == 0 ? bore.values[i] : 0) - views.values[i]);
            views.values[i] = (float)(_i ? round(value) : value);
        }
        ck_assert_msg(looks_like_counts(&views), "kind %d", kind);
        image_free(&views);
        image_free(&bore);
    }
}
END_TEST

START_TEST(scaled_line_integrals_are_not_counts_but_transmission_is)
{
    struct image views = cylinder(100, 80, 30000);
    for (int64_t i = 0; i < image_count(&views); i++)
        views.values[i] = roundf(views.values[i]);
    ck_assert(!looks_like_counts(&views));
    image_free(&views);
    views = cylinder(_i ? 20 : 100, 80, 1);
    for (int64_t i = 0; i < image_count(&views); i++)
        views.values[i] = expf(-views.values[i]);
    ck_assert(looks_like_counts(&views));
    image_free(&views);
}
END_TEST

Suite *levels_suite(void)
{
    Suite *suite;
    TCase *tests = new_scan_case(&suite, "levels");
    tcase_add_loop_test(tests, white_is_found_despite_noise_hot_pixels_and_a_covered_side, 0, 2);
    tcase_add_loop_test(tests, counts_are_told_from_attenuation_wherever_the_axis_is, 0, 2);
    tcase_add_loop_test(tests, counts_are_known_even_where_no_edge_is_brightest, 0, 2);
    tcase_add_loop_test(tests, scaled_line_integrals_are_not_counts_but_transmission_is, 0, 2);
    return suite;
}
