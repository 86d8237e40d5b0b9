/* What the default method is chosen by: the finest detail above the noise, how the noise differs
 * between rays, and the views' weights. */
#include "data/prep/detail.h"
#include "data/phantom/noise.h"
#include "data/phantom/phantom.h"
#include "data/prep/view_weights.h"
#include "tests/suites.h"

static double detail_in(const struct image *rays, const struct geometry *geometry)
{
    const struct page_reader reader = reader_of(rays);
    struct detail detail;
    OK(detail_of(&reader, geometry, geometry->view_count, 1, &detail, ERROR));
    return detail.frequency;
}

static struct image scan_head(struct geometry *geometry, int views, double photons)
{
    struct image rays;
    OK(geometry_standard(geometry, BEAM_PARALLEL, 256, views, ERROR));
    geometry_crop(geometry, (struct span){0, 256}, (struct span){127, 129});
    OK(phantom_project(phantom_shepp_logan(), &(struct grid){256, 256, 2, 1, 1}, geometry, &rays,
                       ERROR));
    OK(noise_add(&rays, photons, 1, ERROR));
    return rays;
}

/* An edge's power falls as the cube of the frequency, and FBP's noise grows in proportion to it. So
 * 16 times the dose doubles the frequency at which they meet, whether by photons or by views. */
START_TEST(sixteen_times_the_dose_shows_detail_twice_as_fine)
{
    struct geometry poor, rich;
    struct image few = scan_head(&poor, 400, 100);
    struct image many = scan_head(&rich, _i ? 6400 : 400, _i ? 100 : 1600);
    ck_assert_double_eq_tol(detail_in(&many, &rich) / detail_in(&few, &poor), 2, 0.4);
    image_free(&few);
    image_free(&many);
    geometry_free(&poor);
    geometry_free(&rich);
}
END_TEST

START_TEST(the_unit_and_a_few_bad_pixels_do_not_matter)
{
    struct geometry geometry;
    struct image rays = scan_head(&geometry, 400, 1000);
    const double clean = detail_in(&rays, &geometry);
    for (int64_t i = 0; i < image_count(&rays); i++)
        rays.values[i] = i % 1009 == 0 ? NAN : i % 49999 == 7 ? 1 : 1e-5F * rays.values[i];
    ck_assert_double_eq_tol(detail_in(&rays, &geometry) / clean, 1, 0.05);
    image_free(&rays);
    geometry_free(&geometry);
}
END_TEST

/* noise_add gives the thickest ray e^2 times the variance of the open beam. Noise that is added to
 * the line integrals is alike in all rays. */
START_TEST(the_noise_law_is_seen_and_not_assumed)
{
    const bool counted = _i == 0;
    struct geometry geometry;
    struct image rays = scan_head(&geometry, 400, 1e12), air;
    const double thickest = 2 / noise_scale(&rays);
    OK(image_create(&air, rays.columns, rays.rows, rays.pages, ERROR));
    OK(noise_add_scaled(counted ? &rays : &air, 2 / thickest, 300, 2, ERROR));
    for (int64_t i = 0; i < image_count(&rays); i++)
        rays.values[i] += air.values[i];
    const struct page_reader reader = reader_of(&rays);
    struct detail detail;
    OK(detail_of(&reader, &geometry, 400, 1, &detail, ERROR));
    ck_assert_double_eq_tol(detail.noise.exponent * thickest, 2.0 * counted, 0.4);
    double mean = 0;
    for (int64_t i = 0; i < image_count(&rays); i++)
        mean += exp(detail.noise.exponent * rays.values[i] - detail.noise.level);
    ck_assert_double_eq_tol(mean / (double)image_count(&rays), 1, 0.05);
    image_free(&rays);
    image_free(&air);
    geometry_free(&geometry);
}
END_TEST

/* Each row has its own depth, and a faint wave at the frequency where the window passes 0.6. */
START_TEST(each_ray_gets_the_response_of_wieners_filter)
{
    enum { COLUMNS = 203, ROWS = 4, PROBE = 120 };
    const double cutoff = (double[]){1, 0.8, 0.2}[_i], depths[ROWS] = {0, 2, 3, 4};
    struct image rays;
    OK(image_create(&rays, COLUMNS, ROWS, 1, ERROR));
    double change = 0;
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        const double wave = cos(M_PI * cutoff / 2 * (i % COLUMNS - PROBE));
        change -= rays.values[i] = (float)(depths[i / COLUMNS] + 0.01 * wave);
    }
    OK(adapt_rows((struct noise_law){0.5, 1.5}, cutoff, 0.6, &rays, ERROR));
    for (int row = 0; row < ROWS; row++) {
        const double gain = (image_row(&rays, 0, row)[PROBE] - depths[row]) / 0.01;
        const double noise = (1 / 0.6 - 1) * exp(0.5 * depths[row] - 1.5);
        ck_assert_double_eq_tol(0.6 * gain, 1 / (1 + noise), 0.01);
    }
    for (int i = 0; i < COLUMNS * ROWS; i++)
        change += rays.values[i];
    BELOW(fabs(change), 1e-4);
    image_free(&rays);
}
END_TEST

/* The rays round a zinger, or a wire, have the mean variance. So those keep their height. */
START_TEST(a_narrow_feature_takes_the_variance_round_it)
{
    struct image rays;
    OK(image_create(&rays, 40, 1, 1, ERROR));
    for (int i = 0; i < 40; i++)
        rays.values[i] = 3;
    const float height = _i ? 6 : -1;
    rays.values[20] = rays.values[20 + _i] = height;
    OK(adapt_rows((struct noise_law){0.5, 1.5}, 1, 0.5, &rays, ERROR));
    ck_assert_float_eq_tol(rays.values[20], height, 0.01F);
    image_free(&rays);
}
END_TEST

/* Of 180 degrees, the first 60 have a view in each degree and the rest in every third. */
START_TEST(views_count_by_their_gaps)
{
    double angles[100], views;
    for (int i = 0; i < 100; i++)
        angles[i] = _i == 0 ? 1.8 * i + 0.01 * sin(i) : i < 60 ? i : 60 + 3 * (i - 60);
    struct geometry geometry;
    struct schedule schedule;
    OK(geometry_create(&geometry, BEAM_PARALLEL, 32, 1, 100, ERROR));
    geometry_fill_orbit(&geometry, &(struct orbit){.pixel = 1, .center = 15.5}, angles);
    OK(schedule_create(&schedule, &geometry, 1, ERROR));
    OK(weigh_by_angle(&schedule, &geometry, ERROR));
    for (int step = 0; step < 100; step++) {
        const int view = schedule.views[step];
        const double gap = _i == 0 ? 1.8 : view == 0 || view == 60 ? 2 : view < 60 ? 1 : 3;
        ck_assert_double_eq_tol(schedule.weights[step], gap / 1.8, 1e-6);
    }
    OK(effective_views(&geometry, &views, ERROR));
    ck_assert_double_eq_tol(views, _i == 0 ? 100 : 180.0 * 180 / (59 + 2 * 4 + 39 * 9), 1e-4);
    schedule_free(&schedule);
    geometry_free(&geometry);
}
END_TEST

Suite *detail_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "detail");
    tcase_add_loop_test(tests, sixteen_times_the_dose_shows_detail_twice_as_fine, 0, 2);
    tcase_add_test(tests, the_unit_and_a_few_bad_pixels_do_not_matter);
    tcase_add_loop_test(tests, the_noise_law_is_seen_and_not_assumed, 0, 2);
    tcase_add_loop_test(tests, each_ray_gets_the_response_of_wieners_filter, 0, 3);
    tcase_add_loop_test(tests, a_narrow_feature_takes_the_variance_round_it, 0, 2);
    tcase_add_loop_test(tests, views_count_by_their_gaps, 0, 2);
    return suite;
}
