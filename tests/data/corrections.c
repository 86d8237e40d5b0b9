#include "data/prep/corrections.h"
#include "data/phantom/catalogue.h"
#include "data/prep/order.h"
#include "data/summary.h"
#include "tests/suites.h"

#include <complex.h>

static double random_normal(struct random *random)
{
    const double radius = sqrt(-2 * log(random_between(random, 1e-12, 1)));
    return radius * cos(random_between(random, 0, 2 * M_PI));
}

/* Half a turn, with the axis in the middle. */
static struct geometry geometry_of(enum beam beam, const struct image *scan, struct orbit orbit)
{
    double angles[600];
    for (int i = 0; i < scan->pages; i++)
        angles[i] = 180.0 * i / scan->pages;
    orbit.center = (scan->columns - 1) / 2.0;
    orbit.center_row = (scan->rows - 1) / 2.0;
    struct geometry geometry;
    OK(geometry_create(&geometry, beam, scan->columns, scan->rows, scan->pages, ERROR));
    geometry_fill_orbit(&geometry, &orbit, angles);
    return geometry;
}

static struct image blank(int columns, int rows, int views)
{
    struct image image;
    OK(image_create(&image, columns, rows, views, ERROR));
    return image;
}

static struct image corrected_in(const struct geometry *geometry, const struct image *scan,
                                 struct corrections settings)
{
    struct corrector corrector = {0};
    struct page_reader reader = reader_of(scan);
    struct image result;
    OK(corrector_open(&corrector, &settings, geometry, &reader, ERROR));
    OK(reader_load(&reader, &result, ERROR));
    corrector_close(&corrector);
    return result;
}

/* In a parallel beam, with pixels of a micron. */
static struct image corrected(const struct image *scan, struct corrections settings)
{
    struct geometry geometry = geometry_of(BEAM_PARALLEL, scan, (struct orbit){.pixel = 1e-3});
    const struct image result = corrected_in(&geometry, scan, settings);
    geometry_free(&geometry);
    return result;
}

static struct image copy_of(const struct image *scan)
{
    return corrected(scan, (struct corrections){0});
}

static const struct ellipsoid disc[] = {{1, {0.7, 0.7, 9}, {0, 0, 0}, 0}};
static const struct ellipsoid tube[] = {{1, {0.7, 0.7, 9}, {0, 0, 0}, 0},
                                        {-1, {0.65, 0.65, 9}, {0, 0, 0}, 0},
                                        {1, {0.03, 0.03, 9}, {0, 0, 0}, 0}};

enum object { SHEPP_LOGAN, FOAM, DISC, TUBE, OBJECT_COUNT };

/* The thickest ray has a line integral of 2. No photons stand for no noise. */
static struct scene scene_of(enum object object, struct image shape, double photons)
{
    struct scene scene = {.geometry =
                              geometry_of(BEAM_PARALLEL, &shape, (struct orbit){.pixel = 1}),
                          .grid = {shape.columns, shape.columns, shape.rows, 1, 1}};
    struct phantom named;
    OK(phantom_open(&named, object == FOAM ? "foam" : NULL, 0, ERROR));
    const struct phantom phantoms[] = {named, named, {disc, COUNT(disc)}, {tube, COUNT(tube)}};
    OK(phantom_project(phantoms[object], &scene.grid, &scene.geometry, &scene.projections, ERROR));
    phantom_free(&named);
    const double scale = 2 / image_statistics(&scene.projections).high;
    struct random random = {5};
    for (int64_t i = 0; i < image_count(&scene.projections); i++) {
        const double value = scale * scene.projections.values[i];
        const double noise = photons > 0 ? random_normal(&random) * sqrt(exp(value) / photons) : 0;
        scene.projections.values[i] = (float)(value + noise);
    }
    return scene;
}

static double largest_difference(const struct image *a, const struct image *b)
{
    double largest = 0;
    for (int64_t i = 0; i < image_count(a); i++)
        if (!isnan(a->values[i]) || !isnan(b->values[i])) {
            const double difference = fabsf(a->values[i] - b->values[i]);
            largest = isnan(difference) ? INFINITY : fmax(largest, difference);
        }
    return largest;
}

START_TEST(ranks_agree_with_sorting)
{
    struct random random = {1};
    for (int count = 1; count < 70; count++) {
        float values[70];
        double sorted[70], sum = 0;
        for (int i = 0; i < count; i++)
            sorted[i] = values[i] = (float)random_int(&random, 0, count % 2 ? 3 : 1000);
        summarize(sorted, count);
        const struct span half = {count / 4, count - count / 4};
        FOR_SPAN (i, half)
            sum += sorted[i];
        ck_assert(order_median_in(values, count, (struct span){-3, 99}) == sorted[count / 2]);
        const struct middle_half found = order_middle_half(values, count);
        ck_assert(found.low == sorted[half.first] && found.high == sorted[half.end - 1]);
        ck_assert_double_eq_tol(found.mean, sum / span_count(half), 1e-3);
    }
}
END_TEST

START_TEST(spots_go_and_the_rest_stays)
{
    const struct image shapes[] = {{128, 1, 200, NULL}, {128, 128, 2, NULL}};
    struct scene scene =
        scene_of(_i / 2 % 2 ? DISC : SHEPP_LOGAN, shapes[_i % 2], _i < 4 ? 0 : 1e4);
    struct image spotted = copy_of(&scene.projections);
    const int64_t count = image_count(&spotted);
    ck_assert_ptr_nonnull(scene.projections.values);
    for (int64_t i = 0; i < count - 1; i += 397)
        spotted.values[i] -= 1, spotted.values[i + 1] -= (float)(i % 2);
    struct image result = corrected(&spotted, (struct corrections){.spots = true});
    int spots = 0, missed = 0, harmed = 0;
    for (int64_t i = 0; i < count; i++) {
        const bool is_spot = spotted.values[i] != scene.projections.values[i];
        spots += is_spot;
        missed += is_spot && fabsf(result.values[i] - scene.projections.values[i]) > 0.25;
        harmed += !is_spot && result.values[i] != spotted.values[i];
    }
    BELOW(missed, 0.1 * spots);
    BELOW(harmed, 2e-4 * (double)count);
    image_free(&result);
    image_free(&spotted);
    scene_free(&scene);
}
END_TEST

START_TEST(the_spot_threshold_is_in_units_of_the_noise_and_lines_are_spared)
{
    struct image scan = blank(40, 40, 1);
    struct random random = {2};
    for (int i = 0; i < 40 * 40; i++)
        scan.values[i] = (float)(0.01 * random_normal(&random)) - (i % 40 == 8 ? 1.0F : 0);
    image_row(&scan, 0, 20)[25] = -0.12F;
    struct image strict = corrected(&scan, (struct corrections){.spots = true});
    struct image lax = corrected(&scan, (struct corrections){.spots = true, .spot_threshold = 20});
    ck_assert(largest_difference(&lax, &scan) == 0);
    BELOW(fabsf(image_row(&strict, 0, 20)[25]), 0.02);
    image_row(&strict, 0, 20)[25] = -0.12F;
    ck_assert(largest_difference(&strict, &scan) == 0);
    image_free(&lax);
    image_free(&strict);
    image_free(&scan);
}
END_TEST

START_TEST(air_columns_undo_drift_and_add_no_streaks)
{
    const bool two = _i % 2;
    struct scene scene = scene_of(DISC, (struct image){80, _i / 2 ? 100 : 30, 6, NULL}, 1e4);
    struct image *truth = &scene.projections, drifting = copy_of(truth);
    for (int64_t i = 0; i < image_count(truth); i++) {
        const int view = (int)(i / truth->columns / truth->rows), column = (int)(i % 80);
        drifting.values[i] += (float)(0.1 * sin(view) + two * 0.001 * view * column);
        if (i % 83 == 0)
            drifting.values[i] = truth->values[i] = NAN;
    }
    struct image result =
        corrected(&drifting, (struct corrections){.air = {{0, 8}, {72 * two, 80 * two}}});
    BELOW(largest_difference(&result, truth), 0.003); /* a row's own mean would stray by 0.01 */
    image_free(&result);
    image_free(&drifting);
    scene_free(&scene);
}
END_TEST

START_TEST(a_view_with_no_air_borrows_and_a_scan_with_none_is_refused)
{
    struct image scan = {2, 1, 4, (float[]){NAN, 5, 1, 5, 2, 5, NAN, 5}};
    const struct corrections settings = {.air = {{0, 1}}};
    struct image result = corrected(&scan, settings);
    ck_assert(largest_difference(
                  &result, &(struct image){2, 1, 4, (float[]){NAN, 4, 0, 4, 0, 3, NAN, 3}}) == 0);
    scan.values[2] = scan.values[4] = NAN;
    struct geometry geometry = geometry_of(BEAM_PARALLEL, &scan, (struct orbit){.pixel = 1});
    struct corrector corrector = {0};
    struct page_reader reader = reader_of(&scan);
    REFUSED(corrector_open(&corrector, &settings, &geometry, &reader, ERROR), "no usable ray");
    corrector_close(&corrector);
    geometry_free(&geometry);
    image_free(&result);
}
END_TEST

enum fault { EVERY_PIXEL, STRONG, WIDE, DEAD, NONLINEAR, FLICKERING, MIXED, FAULT_COUNT };

static float with_fault(enum fault fault, float value, int column, struct random *flicker)
{
    const int place = column - 45, site = place / 37, within = place % 37;
    const bool narrow = place >= 0 && site < 5 && within <= site % 2;
    const float sign = site % 3 ? 1 : -1;
    struct random gain = {(uint64_t)column * UINT64_C(0x2545F4914F6CDD1D) + 1};
    const float ripple = (float)random_normal(&gain);
    const float strong = narrow ? 0.2F * sign : 0;
    const float wide =
        place >= 0 && site < 4 && within >= 14 && within < 18 + 3 * site ? 0.1F * sign : 0;
    switch (fault) {
    case EVERY_PIXEL:
        return value + 0.02F * ripple;
    case STRONG:
        return value + strong;
    case WIDE:
        return value + wide;
    case DEAD:
        return narrow ? 0.75F * (float)site : value;
    case NONLINEAR:
        return narrow ? value + 0.15F * sign * value * value : value;
    case FLICKERING:
        return narrow ? value + (float)(0.3 * random_normal(flicker)) : value;
    default:
        return value + 0.01F * ripple + strong + wide;
    }
}

static struct image slice_of(struct scene scene, const struct image *projections)
{
    const struct method fbp = {ALGORITHM_FBP, .low = -INFINITY, .high = INFINITY};
    scene.projections = *projections;
    struct outcome outcome = scene_solve(&scene, fbp, test_hardware(1, KERNELS_AUTO));
    const struct image slice = outcome.volume;
    outcome.volume = (struct image){0};
    outcome_free(&outcome);
    return slice;
}

static double slice_error(const struct scene *scene, const struct image *projections)
{
    struct image slice = slice_of(*scene, projections);
    const double error = relative_error(&slice, &scene->truth);
    image_free(&slice);
    return error;
}

/* The share of the fault's error that is removed. */
static double share_removed(const struct scene *scene, enum fault fault)
{
    struct image faulty = copy_of(&scene->projections);
    struct random flicker = {9};
    for (int64_t i = 0; i < image_count(&faulty); i++)
        faulty.values[i] = with_fault(fault, faulty.values[i], (int)(i % faulty.columns), &flicker);
    struct image result = corrected(&faulty, (struct corrections){.stripes = true});
    const double share = 1 - slice_error(scene, &result) / slice_error(scene, &faulty);
    image_free(&result);
    image_free(&faulty);
    return share;
}

static const struct image sinogram_shape = {256, 1, 360, NULL};

/* By enum fault. The object hides the longer waves of a fault in every pixel, a foam more so. */
static const struct {
    enum object object;
    double photons, least_shares[FAULT_COUNT];
} striped[] = {{SHEPP_LOGAN, 0, {0.8, 0.95, 0.95, 0.95, 0.9, 0.9, 0.9}},
               {FOAM, 1e4, {0.45, 0.95, 0.9, 0.95, 0.85, 0.85, 0.8}}};

START_TEST(stripe_removal_clears_most_of_the_error_in_a_slice)
{
    struct scene scene = scene_of(striped[_i].object, sinogram_shape, striped[_i].photons);
    scene.truth = slice_of(scene, &scene.projections);
    for (enum fault fault = EVERY_PIXEL; fault < FAULT_COUNT; fault++)
        BELOW(striped[_i].least_shares[fault], share_removed(&scene, fault));
    scene_free(&scene);
}
END_TEST

START_TEST(stripe_removal_spares_a_scan_with_none)
{
    struct scene scene = scene_of((enum object)(_i / 2), sinogram_shape, _i % 2 * 1e4);
    struct image result = corrected(&scene.projections, (struct corrections){.stripes = true});
    BELOW(relative_error(&result, &scene.projections), _i / 2 == FOAM ? 4e-3 : 3e-4);
    image_free(&result);
    scene_free(&scene);
}
END_TEST

START_TEST(a_stripe_wider_than_the_setting_stays)
{
    struct image scan = blank(100, 2, 20), zeros = blank(100, 2, 20);
    for (int view = 0; view < scan.pages; view++)
        for (int column = 10; column < 40; column++)
            image_row(&scan, view, 1)[column] = 0.1F;
    struct image kept = corrected(&scan, (struct corrections){.stripes = true});
    struct image gone = corrected(&scan, (struct corrections){.stripes = true, .stripe_width = 30});
    BELOW(largest_difference(&kept, &scan), 1e-6);
    BELOW(largest_difference(&gone, &zeros), 1e-6);
    image_free(&gone);
    image_free(&kept);
    image_free(&zeros);
    image_free(&scan);
}
END_TEST

START_TEST(hardening_is_a_polynomial_with_no_constant)
{
    const struct image scan = {5, 1, 1, (float[]){0, 2, -1, NAN, 1e30F}};
    struct image result =
        corrected(&scan, (struct corrections){.hardening = {1, 0.5, 0.25}, .hardening_count = 3});
    ck_assert(largest_difference(&result,
                                 &(struct image){5, 1, 1, (float[]){0, 6, -0.75F, NAN, NAN}}) == 0);
    image_free(&result);
}
END_TEST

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

static const struct corrections everything = {.spots = true,
                                              .air = {{0, 3}, {30, 33}},
                                              .stripes = true,
                                              .hardening = {1, 0.1},
                                              .hardening_count = 2,
                                              .delta_beta = 100,
                                              .energy = 20,
                                              .distance = 10};

START_TEST(any_rows_give_the_same_rays_and_gaps_do_not_spread)
{
    struct image scan = blank(33, _i ? 400 : 1, 16);
    random_fill(&scan, 3, 0.5, 0.6);
    for (int64_t i = 0; i < image_count(&scan); i++) {
        const int64_t row = i / scan.columns, view = row / scan.rows;
        const float spot = i % 101 == 0 ? -1 : 0;
        scan.values[i] += i % 61 == 0 || row % 200 == 7 || view == 9 ? NAN : spot;
    }
    struct image whole = corrected(&scan, everything), pieces = copy_of(&scan);
    int wrong = 0;
    for (int64_t i = 0; i < image_count(&scan); i++)
        wrong += isnan(scan.values[i]) ? !isnan(whole.values[i]) : !isfinite(whole.values[i]);
    ck_assert_int_eq(wrong, 0);
    struct geometry geometry = geometry_of(BEAM_PARALLEL, &scan, (struct orbit){.pixel = 1e-3});
    struct corrector corrector = {0};
    struct page_reader reader = reader_of(&scan);
    OK(corrector_open(&corrector, &everything, &geometry, &reader, ERROR));
    struct random random = {4};
    for (int view = 0; view < scan.pages; view++)
        for (struct span rows = {0, 0}; rows.end < scan.rows; rows.first = rows.end) {
            rows.end =
                random_int(&random, rows.first + 1, MIN(rows.first + 1 + 12 * view, scan.rows));
            OK(reader.read(reader.context, view, rows, image_row(&pieces, view, rows.first),
                           ERROR));
        }
    ck_assert(largest_difference(&pieces, &whole) == 0);
    corrector_close(&corrector);
    geometry_free(&geometry);
    image_free(&pieces);
    image_free(&whole);
    image_free(&scan);
}
END_TEST

static sartre_status read_nothing(const void *context, int view, struct span rows, float *values,
                                  struct error *error)
{
    (void)context, (void)view, (void)rows, (void)values;
    return FAIL(error, "the disk is gone");
}

START_TEST(a_failed_read_is_passed_on)
{
    const struct corrections each[] = {{.spots = true},
                                       {.air = {{0, 2}}},
                                       {.stripes = true},
                                       {.hardening = {1}, .hardening_count = 1},
                                       {.delta_beta = 1, .energy = 1, .distance = 1}};
    struct image scan = {20, 3, 20, NULL};
    struct geometry geometry = geometry_of(BEAM_PARALLEL, &scan, (struct orbit){.pixel = 1});
    struct corrector corrector = {0};
    struct page_reader reader = {20, 3, 20, .read = read_nothing};
    sartre_status status = corrector_open(&corrector, &each[_i], &geometry, &reader, ERROR);
    if (status == SARTRE_OK)
        status = reader_load(&reader, &scan, ERROR);
    FAILED(status, "the disk is gone");
    image_free(&scan);
    corrector_close(&corrector);
    geometry_free(&geometry);
}
END_TEST

static const struct {
    struct corrections settings;
    const char *words;
} refusals[] = {
    {{.spot_threshold = 3}, "add --remove-spots"},
    {{.spots = true, .spot_threshold = -1}, "--spot-threshold is -1"},
    {{.air = {{30, 41}}}, "within 0:40"},
    {{.air = {{0, 4}, {9, 9}}}, "--air-columns 9:9"},
    {{.air = {{0, 10}, {9, 12}}}, "overlap"},
    {{.stripe_width = 3}, "add --remove-stripes"},
    {{.stripes = true, .stripe_width = 21}, "1 to 20"},
    {{.hardening_count = 7}, "give 1 to 6"},
    {{.hardening_count = 2}, "all zeros"},
    {{.hardening = {1, NAN}, .hardening_count = 2}, "C2"},
    {{.energy = 20}, "--energy does nothing"},
    {{.distance = 20}, "--distance does nothing"},
    {{.delta_beta = -5}, "--paganin is -5"},
    {{.delta_beta = 100, .distance = 10}, "give --energy"},
    {{.delta_beta = 100, .energy = 10}, "give --distance"},
};

START_TEST(contradictions_are_refused_by_their_options)
{
    struct geometry geometry = {BEAM_PARALLEL, 40, 1, .view_count = 30};
    for (int i = 0; i < COUNT(refusals); i++)
        REFUSED(corrections_check(&refusals[i].settings, &geometry, ERROR), refusals[i].words);
    geometry.view_count = 15;
    REFUSED(corrections_check(&(struct corrections){.stripes = true}, &geometry, ERROR),
            "16 views");
}
END_TEST

Suite *corrections_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "corrections");
    tcase_add_test(tests, ranks_agree_with_sorting);
    tcase_add_loop_test(tests, spots_go_and_the_rest_stays, 0, 8);
    tcase_add_test(tests, the_spot_threshold_is_in_units_of_the_noise_and_lines_are_spared);
    tcase_add_loop_test(tests, air_columns_undo_drift_and_add_no_streaks, 0, 4);
    tcase_add_test(tests, a_view_with_no_air_borrows_and_a_scan_with_none_is_refused);
    tcase_add_loop_test(tests, stripe_removal_clears_most_of_the_error_in_a_slice, 0,
                        COUNT(striped));
    tcase_add_loop_test(tests, stripe_removal_spares_a_scan_with_none, 0, 2 * OBJECT_COUNT);
    tcase_add_test(tests, a_stripe_wider_than_the_setting_stays);
    tcase_add_test(tests, hardening_is_a_polynomial_with_no_constant);
    tcase_add_loop_test(tests, paganin_recovers_a_ball_from_its_fresnel_pattern, 0,
                        COUNT(beamlines));
    tcase_add_test(tests, paganin_has_no_seams_and_no_halo_round_rays_left_out);
    tcase_add_loop_test(tests, any_rows_give_the_same_rays_and_gaps_do_not_spread, 0, 2);
    tcase_add_loop_test(tests, a_failed_read_is_passed_on, 0, 5);
    tcase_add_test(tests, contradictions_are_refused_by_their_options);
    return suite;
}
