#include "data/phantom/exposure.h"
#include "data/phantom/spectrum.h"
#include "tests/suites.h"

enum { SIDE = 33, MIDDLE = SIDE / 2 };

/* One parallel view, whose middle pixel looks through the grid's middle. */
static struct image exposed(const struct ellipsoid *parts, int count, struct exposure exposure)
{
    struct geometry geometry;
    struct image view;
    OK(geometry_create(&geometry, BEAM_PARALLEL, SIDE, SIDE, 1, ERROR));
    geometry_fill_orbit(&geometry,
                        &(struct orbit){.pixel = 1, .center = MIDDLE, .center_row = MIDDLE},
                        (double[]){0});
    OK(phantom_expose((struct phantom){parts, .count = count}, &(struct grid){32, 32, 32, 1, 1},
                      &geometry, &exposure, &view, ERROR));
    geometry_free(&geometry);
    return view;
}

/* The manual's model, in steps of 0.01 keV. */
static double documented(double kvp, double prefilter, double soft, double metal)
{
    double open = 0, means[2] = {0}, signal = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 1000; i < 100 * kvp; i++) {
            const double e = i / 100.0, a = 1 / sqrt(1 + 4.2 * e / 511), b = pow(30 / e, 3);
            const double share = (kvp - e) * exp(-0.27 * prefilter * (0.195 * a + 0.955 * b));
            const double water = 0.224 * a + 0.175 * b, iron = 0.2 * a + 7.9 * b;
            if (pass == 0) {
                open += share;
                means[0] += share * water;
                means[1] += share * iron;
            } else
                signal += share * exp(-open * (soft * water / means[0] + metal * iron / means[1]));
        }
    return -log(signal / open);
}

START_TEST(the_beam_hardens_as_the_manual_says)
{
    /* The body is 24 mm thick, so the scale is 1/12. The bead is 4 mm thick. */
    const struct ellipsoid parts[] = {{1, {0.75, 0.75, 0.75}, {0, 0, 0}, 0},
                                      {_i == 0 ? 0 : 15, {0.125, 0.125, 0.125}, {0, 0, 0}, 0}};
    struct image view = exposed(parts, 2, (struct exposure){90, .prefilter = 2 * _i});
    const double want = 12 * documented(90, _i == 0 ? 1 : 2, 2, 5 * _i);
    ck_assert_double_eq_tol(image_row(&view, 0, MIDDLE)[MIDDLE] / want, 1, 5e-3);
    ck_assert_float_eq(view.values[0], 0);
    image_free(&view);
}
END_TEST

START_TEST(thin_rays_keep_their_integrals_and_thick_ones_stay_finite)
{
    const struct spectrum tube = spectrum_of_tube(120, 1);
    ck_assert_double_eq_tol(spectrum_attenuation(&tube, 1e-5, 2e-5), 3e-5, 1e-8);
    BELOW(spectrum_attenuation(&tube, 0, 2), 0.7 * spectrum_attenuation(&tube, 2, 0));
    BELOW(spectrum_attenuation(&tube, 1e6, 1e9), 1e9);
}
END_TEST

START_TEST(a_pixel_averages_intensities)
{
    const struct ellipsoid ball = {1, {0.5, 0.5, 0.5}, {0, 0, 0}, 0};
    struct image view = exposed(&ball, 1, (struct exposure){.supersample = 4});
    const float *got = view.values;
    for (int z = -MIDDLE; z <= MIDDLE; z++)
        for (int x = -MIDDLE; x <= MIDDLE; x++) {
            double intensity = 0;
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) {
                    const double r = hypot(x + (i - 1.5) / 4, z + (j - 1.5) / 4);
                    intensity += exp(-2 * sqrt(fmax(64 - r * r, 0)) / 8) / 16;
                }
            ck_assert_double_eq_tol(*got++, -8 * log(intensity), 1e-4);
        }
    image_free(&view);
}
END_TEST

START_TEST(impossible_beams_are_refused)
{
    REFUSED(exposure_check(&(struct exposure){.kvp = 80000}, ERROR), "in kV");
    REFUSED(exposure_check(&(struct exposure){.kvp = 8}, ERROR), "in kV");
    REFUSED(exposure_check(&(struct exposure){.prefilter = 2}, ERROR), "add --kvp");
    REFUSED(exposure_check(&(struct exposure){80, .prefilter = 1e5}, ERROR), "aluminium");
    REFUSED(exposure_check(&(struct exposure){.supersample = 99}, ERROR), "up to 16");
}
END_TEST

Suite *exposure_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "exposure");
    tcase_add_loop_test(tests, the_beam_hardens_as_the_manual_says, 0, 2);
    tcase_add_test(tests, thin_rays_keep_their_integrals_and_thick_ones_stay_finite);
    tcase_add_test(tests, a_pixel_averages_intensities);
    tcase_add_test(tests, impossible_beams_are_refused);
    return suite;
}
