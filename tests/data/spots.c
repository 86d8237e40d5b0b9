/* --remove-spots */
#include "tests/data/correcting.h"
#include "tests/suites.h"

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
    struct dice dice = {2};
    for (int i = 0; i < 40 * 40; i++)
        scan.values[i] = (float)(0.01 * random_normal(&dice)) - (i % 40 == 8 ? 1.0F : 0);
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

Suite *spots_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "spots");
    tcase_add_loop_test(tests, spots_go_and_the_rest_stays, 0, 8);
    tcase_add_test(tests, the_spot_threshold_is_in_units_of_the_noise_and_lines_are_spared);
    return suite;
}
