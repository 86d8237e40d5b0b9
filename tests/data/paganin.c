/* --paganin, judged against Fresnel propagation. */
#include "tests/data/correcting.h"
#include "tests/suites.h"

#include <complex.h>

enum { WAVE_SIZE = 96 };

/* A plain Fourier sum, then Fresnel's phase exp(-i pi spread f^2), then the sum back. The phase
 * is separable, so a plane is propagated one axis after the other. */
static void propagate(double complex *wave, int64_t stride, double spread)
{
    double complex spectrum[WAVE_SIZE] = {0}, turns[WAVE_SIZE];
    for (int k = 0; k < WAVE_SIZE; k++)
        turns[k] = cexp(-2 * M_PI * I * k / WAVE_SIZE);
    for (int k = 0; k < WAVE_SIZE; k++) {
        for (int x = 0; x < WAVE_SIZE; x++)
            spectrum[k] += wave[x * stride] * turns[k * x % WAVE_SIZE];
        spectrum[k] *= cexp(-M_PI * I * spread * pow(remainder((double)k / WAVE_SIZE, 1), 2));
    }
    for (int x = 0; x < WAVE_SIZE; x++) {
        wave[x * stride] = 0;
        for (int k = 0; k < WAVE_SIZE; k++)
            wave[x * stride] += spectrum[k] * conj(turns[k * x % WAVE_SIZE]) / WAVE_SIZE;
    }
}

/* A ball with a soft surface, or its middle row, and what a detector sees of it. `spread` is the
 * wavelength times the distance, in square pixels. */
static void image_ball(const struct image *truth, const struct image *seen, double delta_beta,
                       double spread)
{
    double complex wave[WAVE_SIZE * WAVE_SIZE];
    for (int i = 0; i < image_count(truth); i++) {
        const int column = i % WAVE_SIZE, row = i / WAVE_SIZE;
        const double radius = hypot(column - 45, truth->rows > 1 ? row - 50 : 0);
        truth->values[i] = (float)(0.01 / (1 + exp((radius - 18) / 1.5)));
        wave[i] = cexp(-truth->values[i] / 2 * (1 + I * delta_beta));
    }
    for (int64_t row = 0; row < truth->rows; row++)
        propagate(wave + row * WAVE_SIZE, 1, spread);
    for (int column = 0; truth->rows > 1 && column < WAVE_SIZE; column++)
        propagate(wave + column, WAVE_SIZE, spread);
    for (int i = 0; i < image_count(truth); i++)
        seen->values[i] = (float)(-2 * log(cabs(wave[i])));
}

/* At 12.4 keV the wavelength is 1e-7 mm. Each has pixels of a micron at the axis, and acts like a
 * parallel beam over 10 mm. */
static const struct {
    enum beam beam;
    int rows;
    struct orbit orbit;
    double distance;
} beamlines[] = {
    {BEAM_PARALLEL, WAVE_SIZE, {.pixel = 1e-3}, 10},
    {BEAM_PARALLEL, 1, {.pixel = 1e-3}, 10},
    {BEAM_CONE, WAVE_SIZE, {.sod = 12.5, .sdd = 62.5, .pixel = 5e-3}, 0},
    {BEAM_CONE, WAVE_SIZE, {.sod = 1, .sdd = 2, .pixel = 2e-3}, 20},
    {BEAM_FAN, WAVE_SIZE, {.sod = 20, .sdd = 40, .pixel = 2e-3}, 0},
};

START_TEST(paganin_recovers_a_ball_from_its_fresnel_pattern)
{
    struct image truth = blank(WAVE_SIZE, beamlines[_i].rows, 1), seen = copy_of(&truth);
    image_ball(&truth, &seen, 200, 1);
    struct geometry geometry = geometry_of(beamlines[_i].beam, &seen, beamlines[_i].orbit);
    const struct corrections settings = {
        .delta_beta = 200, .energy = 12.398, .distance = beamlines[_i].distance};
    struct image result = corrected_in(&geometry, &seen, settings);
    BELOW(0.3, relative_error(&seen, &truth));
    BELOW(relative_error(&result, &truth), 0.005);
    image_free(&result);
    geometry_free(&geometry);
    image_free(&seen);
    image_free(&truth);
}
END_TEST

/* A wave of transmission down the rows of several tiles. Away from the detector's ends, the filter
 * only scales it. */
START_TEST(paganin_has_no_seams_and_no_halo_round_rays_left_out)
{
    const double decay_squared = 100 * 1e-7 * 10 / (4 * M_PI) / 1e-6, turn = 2 * M_PI / 50;
    struct image scan = blank(8, 700, 1), expected = copy_of(&scan);
    for (int i = 0; i < 8 * 700; i++) {
        const int row = i / 8;
        const double wave = 0.3 * cos(turn * row);
        scan.values[i] = i % 29 ? (float)-log(0.5 + wave) : NAN;
        expected.values[i] =
            i % 29 ? (float)-log(0.5 + wave / (1 + decay_squared * turn * turn)) : NAN;
    }
    struct image result = corrected(
        &scan, (struct corrections){.delta_beta = 100, .energy = 12.39842, .distance = 10});
    const struct image inner[] = {{8, 620, 1, image_row(&result, 0, 40)},
                                  {8, 620, 1, image_row(&expected, 0, 40)}};
    BELOW(largest_difference(&inner[0], &inner[1]), 2e-5);
    BELOW(largest_difference(&result, &expected), 0.2);
    image_free(&result);
    image_free(&expected);
    image_free(&scan);
}
END_TEST

Suite *paganin_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "paganin");
    tcase_add_loop_test(tests, paganin_recovers_a_ball_from_its_fresnel_pattern, 0,
                        COUNT(beamlines));
    tcase_add_test(tests, paganin_has_no_seams_and_no_halo_round_rays_left_out);
    return suite;
}
