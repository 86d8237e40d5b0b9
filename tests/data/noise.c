#include "data/phantom/noise.h"
#include "tests/suites.h"

enum { COLUMNS = 1000, VIEWS = 200, RAYS = COLUMNS * VIEWS };

/* Every ray is 50 thick, and so transmits e^-2. */
static struct image noisy_rays(double mean, int seed)
{
    struct image rays;
    OK(image_create(&rays, COLUMNS, 1, VIEWS, ERROR));
    for (int i = 0; i < RAYS; i++)
        rays.values[i] = 50;
    OK(noise_add(&rays, mean * exp(2), seed, ERROR));
    return rays;
}

static double count_of(float value, double mean)
{
    return mean * exp(2 - value / 25.0);
}

static const double small_means[] = {0.05, 3, 9.9, 10, 40, 105};

START_TEST(counts_follow_poissons_law)
{
    const double mean = small_means[_i];
    struct image rays = noisy_rays(mean, _i);
    int seen[256] = {0};
    double off_whole = 0;
    for (int i = 0; i < RAYS; i++) {
        const double count = count_of(rays.values[i], mean), whole = floor(count + 0.25);
        off_whole = fmax(off_whole, fabs(count - fmax(whole, 0.5)));
        seen[(int)fmin(whole, 255)]++;
    }
    BELOW(off_whole, 1e-3);
    double expected = RAYS * exp(-mean);
    for (int count = 0; count < COUNT(seen); count++) {
        ck_assert_double_eq_tol(seen[count], expected, 4.5 * sqrt(expected) + 2);
        expected *= mean / (count + 1);
    }
    image_free(&rays);
}
END_TEST

START_TEST(large_counts_have_their_mean_as_their_variance)
{
    const double mean = pow(10, 3 + 4 * _i);
    struct image rays = noisy_rays(mean, 0);
    double sum = 0, squares = 0;
    for (int i = 0; i < RAYS; i++) {
        const double deviation = (count_of(rays.values[i], mean) - mean) / sqrt(mean);
        sum += deviation;
        squares += deviation * deviation;
    }
    ck_assert_double_eq_tol(sum / RAYS, 0, 0.01);
    ck_assert_double_eq_tol(squares / RAYS, 1, 0.015);
    image_free(&rays);
}
END_TEST

START_TEST(noise_depends_on_the_seed_and_the_view)
{
    struct image first = noisy_rays(100, 1), again = noisy_rays(100, 1), other = noisy_rays(100, 2);
    ck_assert_double_eq(relative_error(&first, &again), 0);
    ck_assert_double_gt(relative_error(&first, &other), 0.05);
    ck_assert_mem_ne(image_row(&first, 0, 0), image_row(&first, 1, 0), COLUMNS);
    image_free(&first);
    image_free(&again);
    image_free(&other);

    float values[] = {NAN, 0};
    OK(noise_add(&(struct image){2, 1, 1, values}, 100, 0, ERROR));
    ck_assert(isnan(values[0]) && fabsf(values[1]) < 0.5F);
    REFUSED(noise_add(&(struct image){2, 1, 1, values}, 0, 0, ERROR), "above 0");
}
END_TEST

Suite *noise_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "noise");
    tcase_add_loop_test(tests, counts_follow_poissons_law, 0, COUNT(small_means));
    tcase_add_loop_test(tests, large_counts_have_their_mean_as_their_variance, 0, 3);
    tcase_add_test(tests, noise_depends_on_the_seed_and_the_view);
    return suite;
}
