/* --remove-stripes, judged by the rings that it leaves in a slice. */
#include "data/phantom/phantom.h"
#include "data/prep/stripes/soft/soft.h"
#include "tests/data/correcting.h"
#include "tests/suites.h"

enum fault {
    EVERY_PIXEL,
    STRONG,
    WIDE,
    DEAD,
    NONLINEAR,
    FLICKERING,
    MIXED,
    SOFT,
    BUMPS,
    FAULT_COUNT
};

/* Five waves of 0.01 each, 11 to 47 pixels long. */
static float soft_stripes(int column)
{
    static const double lengths[] = {11, 17, 23, 31, 47};
    double sum = 0;
    for (int i = 0; i < COUNT(lengths); i++)
        sum += 0.01 * sin(2 * M_PI * column / lengths[i] + i * i);
    return (float)sum;
}

/* Four bells of 0.05, 5 to 12 pixels wide at half their height. */
static float bumps(int column)
{
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (i == 1 ? -0.05 : 0.05) * exp(-pow((column - 62 - 41 * i) / (2.0 + i), 2) / 2);
    return (float)sum;
}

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
    case SOFT:
        return value + soft_stripes(column);
    case BUMPS:
        return value + bumps(column);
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
} striped[] = {{SHEPP_LOGAN, 0, {0.8, 0.95, 0.95, 0.95, 0.9, 0.9, 0.9, 0.85, 0.5}},
               {FOAM, 1e4, {0.45, 0.95, 0.9, 0.95, 0.85, 0.85, 0.8, 0.45, 0.4}}};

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

START_TEST(the_width_limits_sharp_and_soft_stripes)
{
    struct image scan = blank(100, 2, 20), zeros = blank(100, 2, 20);
    for (int view = 0; view < scan.pages; view++)
        for (int column = 10; column < 40; column++)
            image_row(&scan, view, 1)[column] = 0.1F;
    struct image kept = corrected(&scan, (struct corrections){.stripes = true, .stripe_width = 1});
    struct image gone = corrected(&scan, (struct corrections){.stripes = true, .stripe_width = 30});
    BELOW(largest_difference(&kept, &scan), 1e-6);
    BELOW(largest_difference(&gone, &zeros), 1e-6);
    image_free(&gone);
    image_free(&kept);
    image_free(&zeros);
    image_free(&scan);
}
END_TEST

START_TEST(a_sharp_stripe_on_the_axis_is_no_rod)
{
    struct scene scene = scene_of(DISC, (struct image){128, 1, 90, NULL}, 1e4);
    struct image faulty = copy_of(&scene.projections);
    for (int view = 0; view < faulty.pages; view++)
        for (int column = 60; column < 68; column++)
            image_row(&faulty, view, 0)[column] += 0.2F;
    struct image result = corrected(&faulty, (struct corrections){.stripes = true});
    BELOW(largest_difference(&result, &scene.projections), 0.01);
    image_free(&result);
    image_free(&faulty);
    scene_free(&scene);
}
END_TEST

struct circle_scan {
    double degrees, center, sod; /* no SOD stands for a parallel beam */
    int views, stride;           /* the views are taken in steps of `stride` angles */
};

/* The exact scan of a phantom on 256 columns, with the noise of about 100,000 photons. */
static struct scene scan_on_circle(struct phantom phantom, struct circle_scan scan)
{
    struct scene scene = {.grid = {256, 256, 1, 1, 1}};
    double angles[360];
    for (int i = 0; i < scan.views; i++)
        angles[i] = 70 + scan.degrees * (i * scan.stride % scan.views) / scan.views;
    const struct orbit orbit = {scan.sod, scan.sod, .pixel = 1, .center = scan.center};
    OK(geometry_create(&scene.geometry, scan.sod > 0 ? BEAM_CONE : BEAM_PARALLEL, 256, 1,
                       scan.views, ERROR));
    geometry_fill_orbit(&scene.geometry, &orbit, angles);
    OK(phantom_project(phantom, &scene.grid, &scene.geometry, &scene.projections, ERROR));
    struct dice dice = {7};
    for (int64_t i = 0; i < image_count(&scene.projections); i++)
        scene.projections.values[i] += (float)(0.005 * random_normal(&dice));
    return scene;
}

/* The error that is left in the rays after soft stripes were added and removed, as a share of
 * theirs. With `strength` 0, none are added, and the share is of those of strength 1. */
static double share_left(const struct scene *scene, float strength)
{
    struct image faulty = copy_of(&scene->projections);
    for (int64_t i = 0; i < image_count(&faulty); i++)
        faulty.values[i] += strength * soft_stripes((int)(i % faulty.columns));
    struct image result =
        corrected_in(&scene->geometry, &faulty, (struct corrections){.stripes = true});
    double left = 0, added = 0;
    for (int64_t i = 0; i < image_count(&faulty); i++) {
        left += pow(result.values[i] - scene->projections.values[i], 2);
        added += pow(soft_stripes((int)(i % faulty.columns)), 2);
    }
    image_free(&result);
    image_free(&faulty);
    return sqrt(left / added);
}

static const struct ellipsoid pebble[] = {{0.008, {0.6, 0.75, 9}, {0.05, 0.03, 0}, 20},
                                          {0.006, {0.2, 0.1, 9}, {0.25, 0.3, 0}, 70},
                                          {-0.008, {0.1, 0.1, 9}, {-0.3, 0.1, 0}, 0},
                                          {0.01, {0.05, 0.05, 9}, {0.08, -0.05, 0}, 0},
                                          {0.004, {0.15, 0.15, 9}, {0, -0.45, 0}, 0}};

/* Columns with no mirror image keep their soft stripes: 2% of them in the second and third scans,
 * and over half in the last but one. The last scan covers too small an angle, and keeps all. */
static const struct {
    struct circle_scan scan;
    double most_left;
} orbits[] = {{{180, 127.5, 0, 180, 1}, 0.2},   {{-180, 125, 0, 180, 1}, 0.4},
              {{180, 130.25, 0, 180, 67}, 0.4}, {{360, 127.5, 0, 180, 1}, 0.2},
              {{720, 127.5, 0, 181, 1}, 0.2},   {{180, 127.5, 0, 45, 1}, 0.25},
              {{360, 126.3, 300, 360, 1}, 0.3}, {{-230, 127.5, 300, 230, 1}, 0.25},
              {{360, 60, 0, 360, 1}, 0.95},     {{120, 127.5, 0, 120, 1}, 1.001}};

START_TEST(soft_stripes_go_on_every_orbit)
{
    struct scene scene =
        scan_on_circle((struct phantom){pebble, .count = COUNT(pebble)}, orbits[_i].scan);
    BELOW(share_left(&scene, 0), 0.05);
    BELOW(share_left(&scene, 1), orbits[_i].most_left);
    scene_free(&scene);
}
END_TEST

/* In pixels: where the tube stands, its wall, and the error of the centre that the correction gets.
 */
static const struct {
    double x, y, wall, centre_error, degrees;
} stands[] = {{0, 0, 8, 0, 180},   {0, 0, 8, 1, 180},   {0, 0, 8, -1, 360}, {0, 0, 2.5, 0, 180},
              {1.5, 0, 8, 0, 180}, {0, 1.5, 8, 0, 180}, {1, 1, 8, 0, 360}};

/* The wall's and the rod's shadows are at least 20 times as strong as the stripes. Taking a
 * small part of them for stripes would leave more error than there was. */
START_TEST(a_tube_and_a_rod_near_the_axis_stay)
{
    const vec3 middle = {stands[_i].x / 128, stands[_i].y / 128, 0};
    const double bore = 0.6 - stands[_i].wall / 128;
    const struct ellipsoid tube[] = {{0.02, {0.6, 0.6, 9}, middle, 0},
                                     {-0.02, {bore, bore, 9}, middle, 0},
                                     {0.02, {0.06, 0.06, 9}, middle, 0}};
    struct circle_scan scan = {stands[_i].degrees, 127.5, 0, 180, 1};
    struct scene scene = scan_on_circle((struct phantom){tube, .count = COUNT(tube)}, scan);
    for (int i = 0; i < scan.views; i++) {
        struct view *view = &scene.geometry.views[i];
        view->detector = vec3_step(view->detector, stands[_i].centre_error, view->u);
    }
    BELOW(share_left(&scene, 0), 0.05);
    BELOW(share_left(&scene, 1), 0.9);
    scene_free(&scene);
}
END_TEST

/* In most of these geometries, a detector row sees no one slice. */
START_TEST(no_geometry_makes_soft_stripes_of_the_object)
{
    struct scene scene = scene_create((enum scene_kind)_i, 64, 96);
    const struct image *scan = &scene.projections;
    struct image sinogram = blank(scan->columns, scan->pages, 1);
    struct soft_search search = {0};
    OK(soft_search_create(&search, &scene.geometry, scan->pages, ERROR));
    double worst = 0;
    const float highest = image_statistics(scan).high;
    for (int row = 2; row < scan->rows; row += divide_up(scan->rows, 12)) {
        struct response responses[256] = {{0}};
        for (int view = 0; view < scan->pages; view++)
            memcpy(image_row(&sinogram, 0, view), image_row(scan, view, row),
                   (size_t)scan->columns * sizeof(float));
        OK(soft_search_row(&search, &sinogram, row, DEFAULT_STRIPE_WIDTH, responses, ERROR));
        for (int column = 0; column < scan->columns; column++)
            worst = fmax(worst, fabsf(responses[column].offset) / highest);
    }
    BELOW(worst, 1e-3);
    soft_search_free(&search);
    image_free(&sinogram);
    scene_free(&scene);
}
END_TEST

START_TEST(wild_values_spoil_no_other_rays)
{
    struct scene scene = scene_of(SHEPP_LOGAN, (struct image){96, 1, 90, NULL}, 1e4);
    const float wild[] = {NAN, INFINITY, 1e30F, -9e14F, 1e8F, 50};
    for (int i = 0; i < COUNT(wild); i++) {
        struct image faulty = copy_of(&scene.projections);
        image_row(&faulty, 30, 0)[40] = wild[i];
        struct image result = corrected(&faulty, (struct corrections){.stripes = true});
        for (int view = 0; view < result.pages; view++)
            image_row(&result, view, 0)[40] = image_row(&scene.projections, view, 0)[40];
        BELOW(largest_difference(&result, &scene.projections), 0.01);
        image_free(&result);
        image_free(&faulty);
    }
    scene_free(&scene);
}
END_TEST

Suite *stripes_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "stripes");
    tcase_add_loop_test(tests, stripe_removal_clears_most_of_the_error_in_a_slice, 0,
                        COUNT(striped));
    tcase_add_loop_test(tests, stripe_removal_spares_a_scan_with_none, 0, 2 * OBJECT_COUNT);
    tcase_add_test(tests, the_width_limits_sharp_and_soft_stripes);
    tcase_add_test(tests, a_sharp_stripe_on_the_axis_is_no_rod);
    tcase_add_loop_test(tests, soft_stripes_go_on_every_orbit, 0, COUNT(orbits));
    tcase_add_loop_test(tests, a_tube_and_a_rod_near_the_axis_stay, 0, COUNT(stands));
    tcase_add_loop_test(tests, no_geometry_makes_soft_stripes_of_the_object, 0, SCENE_COUNT);
    tcase_add_test(tests, wild_values_spoil_no_other_rays);
    return suite;
}
