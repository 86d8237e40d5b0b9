/* --remove-stripes, judged by the rings that it leaves in a slice. */
#include "tests/data/correcting.h"
#include "tests/suites.h"

enum fault { EVERY_PIXEL, STRONG, WIDE, DEAD, NONLINEAR, FLICKERING, MIXED, FAULT_COUNT };

static float with_fault(enum fault fault, float value, int column, struct dice *flicker)
{
    const int place = column - 45, site = place / 37, within = place % 37;
    const bool narrow = place >= 0 && site < 5 && within <= site % 2;
    const float sign = site % 3 ? 1 : -1;
    struct dice gain = {(uint64_t)column * UINT64_C(0x2545F4914F6CDD1D) + 1};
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
    const struct method fbp = {ALGORITHM_FBP, .limits = {-INFINITY, INFINITY}};
    scene.projections = *projections;
    struct run_record record = scene_solve(&scene, fbp, test_hardware(1, KERNELS_AUTO));
    const struct image slice = record.volume;
    record.volume = (struct image){0};
    record_free(&record);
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
    struct dice flicker = {9};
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

Suite *stripes_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "stripes");
    tcase_add_loop_test(tests, stripe_removal_clears_most_of_the_error_in_a_slice, 0,
                        COUNT(striped));
    tcase_add_loop_test(tests, stripe_removal_spares_a_scan_with_none, 0, 2 * OBJECT_COUNT);
    tcase_add_test(tests, a_stripe_wider_than_the_setting_stays);
    return suite;
}
