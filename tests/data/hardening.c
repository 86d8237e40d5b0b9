/* The fit of beam hardening. A right curve makes the rays proportional to their known lengths. */
#include "data/phantom/exposure.h"
#include "tests/cli/shell.h"
#include "tests/data/correcting.h"
#include "tests/data/discs.h"
#include "tests/suites.h"

static const struct disc cylinder[] = {{0, 0, 40, 0.03}, {.radius = 0}},
                         small[] = {{19, 5, 22, 0.055}, {.radius = 0}},
                         pipe_wall[] = {{2, 0, 40, 0.05}, {2, 0, 32, -0.05}, {.radius = 0}},
                         coated_rod[] = {{0, 0, 40, 0.04}, {0, 0, 33, -0.012}, {.radius = 0}},
                         two_rods[] = {{-20, 0, 19, 0.035}, {24, 4, 15, 0.035}, {.radius = 0}},
                         drilled[] = {{0, 0, 40, 0.03},
                                      {12, 9, 9, -0.03},
                                      {-15, -12, 6, -0.03},
                                      {.radius = 0}};

static const struct {
    const struct disc *discs; /* or else */
    const char *phantom;
    enum beam beam;
    double shift, noise;
} objects[] = {
    {cylinder, .beam = BEAM_PARALLEL},
    {cylinder, .beam = BEAM_CONE, .noise = 0.01},
    {cylinder, .beam = BEAM_FAN, .shift = 30}, /* an offset detector */
    {small, .beam = BEAM_FAN},
    {pipe_wall, .beam = BEAM_PARALLEL, .shift = 1.3},
    {two_rods, .beam = BEAM_FAN, .noise = 0.01},
    {drilled, .beam = BEAM_PARALLEL},
    {.phantom = "foam", .beam = BEAM_FAN},
    {.phantom = "foam", .beam = BEAM_PARALLEL, .noise = 0.04},
    {coated_rod, .beam = BEAM_PARALLEL, .noise = 0.03},
    {.phantom = "shepp-logan", .beam = BEAM_PARALLEL, .noise = 0.01},
};

/* A scan of the discs or, if there are none, of the phantom of that name. */
static struct scene exact_scan(const struct disc *discs, const char *name, enum beam beam,
                               struct image shape, double shift)
{
    struct scene scene = {discs_geometry(beam, shape, shift),
                          .grid = {shape.columns, shape.columns, 1, 1, 1}};
    if (discs) {
        scene.projections = discs_scan(discs, &scene.geometry);
        return scene;
    }
    struct phantom phantom;
    OK(phantom_open(&phantom, name, 0, ERROR));
    OK(phantom_expose(phantom, &scene.grid, &scene.geometry, &(struct exposure){.supersample = 3},
                      &scene.projections, ERROR));
    phantom_free(&phantom);
    const float scale = 2.4F / image_statistics(&scene.projections).high;
    for (int64_t i = 0; i < image_count(&scene.projections); i++)
        scene.projections.values[i] *= scale;
    return scene;
}

/* Where the beam does not harden, the source drifts by 1%, which must not be taken for it. */
static struct hardening_fit fit_to(const struct scene *scene, bool hardens, double noise)
{
    struct image scan = copy_of(&scene->projections);
    struct dice dice = {7};
    for (int view = 0; view < scan.pages; view++)
        for (float *p = image_row(&scan, view, 0); p < image_row(&scan, view + 1, 0); p++)
            *p = (float)((hardens ? two_energies(*p) : *p + 0.005 * cos(7.0 * view / scan.pages)) +
                         noise * random_normal(&dice));
    const struct page_reader reader = reader_of(&scan);
    struct hardening_fit fit;
    OK(hardening_fit(&reader, &scene->geometry, &fit, ERROR));
    image_free(&scan);
    return fit;
}

/* The sine of the angle between the corrected rays and the true ones. */
static double crookedness(const struct image *truth, double (*beam)(double),
                          const struct hardening *curve)
{
    double pp = 0, pq = 0, qq = 0;
    for (int64_t i = 0; i < image_count(truth); i++) {
        const double p = truth->values[i], q = hardening_at(curve, beam(p));
        pp += p * p, pq += p * q, qq += q * q;
    }
    return sqrt(1 - pq * pq / (pp * qq));
}

START_TEST(the_curve_straightens_a_hardened_scan_and_leaves_another_alone)
{
    const struct image shape = {objects[_i].discs ? 96 : 160, objects[_i].beam == BEAM_CONE ? 4 : 1,
                                160, NULL};
    struct scene scene = exact_scan(objects[_i].discs, objects[_i].phantom, objects[_i].beam, shape,
                                    objects[_i].shift);
    const struct hardening_fit hardened = fit_to(&scene, true, objects[_i].noise),
                               plain = fit_to(&scene, false, objects[_i].noise);
    ck_assert(!hardened.obstacle && !plain.obstacle);
    ck_assert_str_eq(hardening_text(&plain.curve).text, "1");
    ck_assert_double_eq(hardened.curve.terms[0], 1);
    BELOW(crookedness(&scene.projections, two_energies, &hardened.curve),
          0.2 * crookedness(&scene.projections, two_energies, &plain.curve));
    scene_free(&scene);
}
END_TEST

/* It hardens most where the object is thick, which is as unlike a tube as a beam can be. */
static double mild_beam(double p)
{
    return -log(0.8 * exp(-1.3 * p) + 0.2 * exp(-0.6 * p));
}

/* Kramers's law up to 80 keV, behind a thin filter, in a light material. */
static double tube_beam(double p)
{
    double open = 0, passed = 0;
    for (int kev = 15; kev < 80; kev += 5) {
        const double absorption = pow(30.0 / kev, 3);
        const double photons = (80.0 - kev) / kev * exp(-0.3 * absorption);
        open += photons, passed += photons * exp(-p * (0.5 + 0.5 * absorption));
    }
    return -log(passed / open);
}

static const struct disc wide_pipe[] = {{1, 0, 51, 0.031}, {1, 0, 40, -0.031}, {.radius = 0}},
                         faint_coat[] = {{0, 0, 51, 0.0215}, {0, 0, 43, -0.00215}, {.radius = 0}},
                         dense_coat[] = {{0, 0, 51, 0.027}, {0, 0, 44, -0.008}, {.radius = 0}};

/* The noise is that of 10^4 photons, and the error is the mean of its draws. */
START_TEST(noise_does_not_bend_the_curve_towards_one_spectrum)
{
    enum { DRAWS = 4 };
    const struct disc *discs[] = {wide_pipe, faint_coat, dense_coat, NULL};
    double (*beam)(double) = _i % 2 ? tube_beam : mild_beam;
    struct scene scene =
        exact_scan(discs[_i / 2], "foam", BEAM_PARALLEL, (struct image){128, 1, 192, NULL}, 0);
    struct dice dice = {5};
    double error = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        struct image scan = copy_of(&scene.projections);
        for (int64_t i = 0; i < image_count(&scan); i++) {
            const double p = beam(scan.values[i]);
            scan.values[i] = (float)(p + 0.01 * exp(p / 2) * random_normal(&dice));
        }
        const struct page_reader reader = reader_of(&scan);
        struct hardening_fit fit;
        OK(hardening_fit(&reader, &scene.geometry, &fit, ERROR));
        error += crookedness(&scene.projections, beam, &fit.curve) / DRAWS;
        image_free(&scan);
    }
    BELOW(error, 0.2 * crookedness(&scene.projections, beam, &(struct hardening){{1}, .count = 1}));
    scene_free(&scene);
}
END_TEST

START_TEST(a_rim_that_is_denser_in_truth_is_kept)
{
    const struct ellipsoid body[] = {{0.03, {0.85, 0.6, 9}, {0, 0, 0}, 0},
                                     {-0.004, {0.85, 0.6, 9}, {0, 0, 0}, 0}};
    struct scene scene = {discs_geometry(BEAM_PARALLEL, (struct image){96, 1, 120, NULL}, 0),
                          .grid = {96, 96, 1, 1, 1}};
    OK(phantom_project((struct phantom){body, 2, .blobs = 1}, &scene.grid, &scene.geometry,
                       &scene.projections, ERROR));
    const struct hardening_fit fit = fit_to(&scene, false, 0);
    ck_assert(!fit.obstacle && fit.curve.count == 1);
    scene_free(&scene);
}
END_TEST

START_TEST(a_coat_or_a_thin_wall_is_not_taken_for_hardening)
{
    const double cores[] = {0, 0.2, 0.4, 0.7, 0.9}; /* as parts of the coat's value */
    struct scene scene = {.geometry =
                              discs_geometry(BEAM_PARALLEL, (struct image){64, 1, 96, NULL}, 0)};
    for (int wall = 3; wall < 8; wall += 2) {
        const struct disc coated[] = {
            {0, 0, 25.3, 0.05}, {0, 0, 25.3 - wall, 0.05 * (cores[_i] - 1)}, {.radius = 0}};
        image_free(&scene.projections);
        scene.projections = discs_scan(coated, &scene.geometry);
        ck_assert_int_eq(fit_to(&scene, false, 0).curve.count, 1);
    }
    scene_free(&scene);
}
END_TEST

/* Single rays alias the body's outline, which is centred, and a bend would hide some of that. */
START_TEST(aliasing_is_not_taken_for_hardening)
{
    const int columns[] = {32, 48, 57, 64}, size = columns[_i];
    struct scene scene = {
        discs_geometry(BEAM_PARALLEL, (struct image){size, 1, 3 * size / 2, NULL}, 0),
        .grid = {size, size, 1, 1, 1}};
    struct phantom phantom;
    struct hardening_fit fit;
    OK(phantom_open(&phantom, "textured", 4, ERROR));
    OK(phantom_project(phantom, &scene.grid, &scene.geometry, &scene.projections, ERROR));
    const struct page_reader reader = reader_of(&scene.projections);
    OK(hardening_fit(&reader, &scene.geometry, &fit, ERROR));
    ck_assert(!fit.obstacle && fit.curve.count == 1);
    phantom_free(&phantom);
    scene_free(&scene);
}
END_TEST

START_TEST(a_scan_that_allows_no_fit_says_why)
{
    const struct {
        struct disc discs[2];
        int views;
        const char *words;
    } scans[] = {{{{0, 0, 60, 0.02}}, 90, "wider than the field"},
                 {{{0, 0, 30, 0}}, 90, "too little"},
                 {{{0, 0, 30, NAN}}, 90, "too little"},
                 {{{0, 0, 30, 0.03}}, 45, "all directions"}};
    struct scene scene = {.geometry =
                              discs_geometry(BEAM_PARALLEL, (struct image){96, 2, 90, NULL}, 0)};
    scene.geometry.view_count = scans[_i].views;
    scene.projections = discs_scan(scans[_i].discs, &scene.geometry);
    const struct hardening_fit fit = fit_to(&scene, true, 0.01);
    ck_assert_ptr_nonnull(fit.obstacle);
    expect_words(fit.obstacle, scans[_i].words);
    ck_assert_str_eq(hardening_text(&fit.curve).text, "1");
    scene_free(&scene);
}
END_TEST

START_TEST(a_curve_goes_straight_on_beyond_its_limit)
{
    const struct hardening curve = {{1, 0.5}, 2, .limit = 2};
    ck_assert(hardening_at(&curve, -1) == -1 && hardening_at(&curve, 1) == 1.5);
    ck_assert(hardening_at(&curve, 3) == 4 + 3);
    ck_assert_str_eq(hardening_text(&curve).text, "1,0.5:2");
}
END_TEST

/* The mean from 24 to 27 voxels off the axis, over that within 8, less 1. */
static double cupping_of(const char *path)
{
    struct image slices = load_tiff(path);
    double sums[2] = {0}, counts[2] = {0};
    for (int y = 0; y < slices.rows; y++)
        for (int x = 0; x < slices.columns; x++) {
            const double radius = hypot(x - 31.5, y - 31.5);
            if (radius < 8 || (radius > 24 && radius < 27))
                sums[radius > 8] += image_row(&slices, 0, y)[x], counts[radius > 8]++;
        }
    image_free(&slices);
    return sums[1] / counts[1] / (sums[0] / counts[0]) - 1;
}

START_TEST(the_program_removes_the_cupping_and_records_the_curve)
{
    const char *job = "sartre reconstruct s.tif --algorithm fbp --filter hann";
    write_text("disc.txt", "1 0.92 0.92 9 0 0 0\n");
    shell(0, "sartre phantom --phantom disc.txt --size 64x64x1 --kvp 80 --supersample 3 "
             "--projections s.tif");
    expect_words(
        shell(0, "%s -o plain.tif && %s --hardening auto -o auto.tif --report r.json", job, job),
        "fitted --hardening 1,");
    ck_assert_double_gt(cupping_of("plain.tif"), 0.08);
    BELOW(fabs(cupping_of("auto.tif")), 0.1 * cupping_of("plain.tif"));
    shell(
        0,
        "grep -q '\"hardening\": \"1,' r.json && sartre reconstruct --config r.json -o again.tif");
    ck_assert(file_error("again.tif", "auto.tif") == 0);
    expect_words(shell(0, "sartre info s.tif --crop :,10:54 --hardening auto"), "corrects nothing");
    const char *wrong[] = {"1:0", "1:2,3", "1,2:", ":2", "1:2:3", "auto,1", "1,2,3,4,5,6,7"};
    for (int i = 0; i < COUNT(wrong); i++)
        expect_words(shell(2, "%s --hardening %s -o x.tif", job, wrong[i]), "up to 6 coefficients");
}
END_TEST

Suite *hardening_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "hardening");
    tcase_add_loop_test(tests, the_curve_straightens_a_hardened_scan_and_leaves_another_alone, 0,
                        COUNT(objects));
    tcase_add_loop_test(tests, noise_does_not_bend_the_curve_towards_one_spectrum, 0, 8);
    tcase_add_loop_test(tests, a_scan_that_allows_no_fit_says_why, 0, 4);
    tcase_add_loop_test(tests, aliasing_is_not_taken_for_hardening, 0, 4);
    tcase_add_test(tests, a_rim_that_is_denser_in_truth_is_kept);
    tcase_add_loop_test(tests, a_coat_or_a_thin_wall_is_not_taken_for_hardening, 0, 5);
    tcase_add_test(tests, a_curve_goes_straight_on_beyond_its_limit);
    tcase_add_test(tests, the_program_removes_the_cupping_and_records_the_curve);
    return suite;
}
