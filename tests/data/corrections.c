/* Beam hardening, and the corrections as a chain. The others have suites of their own. */
#include "tests/data/correcting.h"
#include "tests/suites.h"

START_TEST(hardening_is_a_polynomial_with_no_constant)
{
    const struct image scan = {5, 1, 1, (float[]){0, 2, -1, NAN, 1e30F}};
    struct image result =
        corrected(&scan, (struct corrections){.hardening = {{1, 0.5, 0.25}, .count = 3}});
    ck_assert(largest_difference(&result,
                                 &(struct image){5, 1, 1, (float[]){0, 6, -0.75F, NAN, NAN}}) == 0);
    image_free(&result);
}
END_TEST

static const struct corrections everything = {.spots = true,
                                              .air = {{0, 3}, {30, 33}},
                                              .stripes = true,
                                              .hardening = {{1, 0.1}, .count = 2},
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
    struct dice dice = {4};
    for (int view = 0; view < scan.pages; view++)
        for (struct span rows = {0, 0}; rows.end < scan.rows; rows.first = rows.end) {
            rows.end =
                random_int(&dice, rows.first + 1, MIN(rows.first + 1 + 12 * view, scan.rows));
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
                                       {.hardening = {{1}, .count = 1}},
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
    {{.hardening.count = 7}, "give 1 to 6"},
    {{.hardening.count = 2}, "all zeros"},
    {{.hardening = {{1, NAN}, .count = 2}}, "C2"},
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
    tcase_add_test(tests, hardening_is_a_polynomial_with_no_constant);
    tcase_add_loop_test(tests, any_rows_give_the_same_rays_and_gaps_do_not_spread, 0, 2);
    tcase_add_loop_test(tests, a_failed_read_is_passed_on, 0, 5);
    tcase_add_test(tests, contradictions_are_refused_by_their_options);
    return suite;
}
