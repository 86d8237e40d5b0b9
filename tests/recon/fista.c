/* FISTA against its oracle, and the automatic strength of the priors. */
#include "data/phantom/noise.h"
#include "data/phantom/phantom.h"
#include "tests/cli/shell.h"
#include "tests/data/correcting.h"
#include "tests/reference.h"
#include "tests/suites.h"

static const struct {
    enum scene_kind scene;
    int slabs, prior;
    enum sync sync;
    struct penalty penalty;
    struct limits limits;
} minima[] = {
    {SCENE_PARALLEL, 1, PRIOR_TV, SYNC_SUBSET, {5e-4, 0, 0}, {0, 0.025}},
    {SCENE_CONE, 2, PRIOR_HUBER, SYNC_ITERATION, {1e-3, 4e-3, 0.05}, {-INFINITY, INFINITY}},
    {SCENE_FAN, 1, PRIOR_TV, SYNC_SUBSET, {0, 0, 0}, {0.002, 0.02}},
};

START_TEST(fista_reaches_the_minimum_of_a_float64_solver)
{
    struct scene scene = scene_create(minima[_i].scene, 6, 14);
    struct image *rays = &scene.projections, weights;
    OK(noise_add(rays, 300, 1, ERROR));
    for (int64_t i = 0; i < image_count(rays); i += 31)
        rays->values[i] = NAN;
    OK(image_create(&weights, rays->columns, rays->rows, rays->pages, ERROR));
    random_fill(&weights, 2, 0.05, 1);
    struct problem problem = scene_problem(&scene);
    problem.weights = reader_of(&weights);
    const struct penalty penalty = minima[_i].penalty;
    struct method method = {ALGORITHM_FISTA,
                            .iterations = 180,
                            .limits = minima[_i].limits,
                            .edge = penalty.edge,
                            .quadratic = penalty.quadratic,
                            .ray_weights = RAY_WEIGHTS_FILE};
    method.weights[minima[_i].prior] = penalty.weight;
    OK(method_complete(&method, &scene.geometry, &scene.grid, ERROR));
    ck_assert_int_eq(method.subsets, 4);
    struct hardware *hardware = test_hardware(minima[_i].slabs, KERNELS_PORTABLE);
    hardware->sync = minima[_i].sync;
    struct run_record got = {0};
    OK(reconstruct((struct run){&problem, &method, .hardware = hardware}, &got, ERROR));
    struct image expected = reference_minimise(&problem, penalty, method.limits);
    BELOW(relative_error(&got.volume, &expected), 1e-3);
    image_free(&expected);
    image_free(&weights);
    record_free(&got);
    scene_free(&scene);
}
END_TEST

#define FISTA "--algorithm fista --ray-weights counts "

static double error_of(const char *scan, const char *method)
{
    shell(0, "sartre validate %s %s --report r.json --force", scan, method);
    return report_number("r.json", "scores/error");
}

START_TEST(the_automatic_strength_beats_os_sart_on_few_views)
{
    static const char scan[] = "--beam parallel --size 96x96x1 --views 24 --photons 1e4";
    const double sart = error_of(scan, "--tv auto");
    BELOW(error_of(scan, FISTA), 0.85 * sart);
    BELOW(error_of(scan, FISTA "--prior huber"), 0.85 * sart);
}
END_TEST

/* In the second scan, the line integrals reach 8 and pass for logarithms of counts. */
START_TEST(the_automatic_strength_suits_a_fine_foam_and_a_thick_object)
{
    const char *scan =
        (const char *[]){"--size 48 --phantom foam --photons 1e4", "--size 32 --photons 1e6"}[_i];
    BELOW(error_of(scan, FISTA), 1.05 * error_of(scan, "--tv auto"));
}
END_TEST

static struct contrast contrast_of_rod(double rod, double photons)
{
    const struct ellipsoid parts[] = {{0.02, {0.8, 0.8, 9}, {0, 0, 0}, 0},
                                      {rod, {0.12, 0.12, 9}, {0.3, 0.2, 0}, 0}};
    struct geometry geometry;
    struct image rays;
    struct contrast contrast;
    OK(geometry_standard(&geometry, BEAM_PARALLEL, 96, 16, ERROR));
    OK(phantom_project((struct phantom){parts, .count = COUNT(parts)},
                       &(struct grid){96, 96, 96, 1, 1}, &geometry, &rays, ERROR));
    OK(noise_add(&rays, photons, 1, ERROR));
    const struct page_reader reader = reader_of(&rays);
    OK(contrast_of(&reader, NULL, &geometry, &contrast, ERROR));
    image_free(&rays);
    geometry_free(&geometry);
    return contrast;
}

/* The densest rod holds twice as much attenuation as the whole body. */
START_TEST(metal_hardly_changes_the_typical_attenuation)
{
    ck_assert_double_eq_tol(contrast_of_rod(0, 1e3).typical, 0.02, 0.002);
    ck_assert_double_eq_tol(contrast_of_rod(0.2, 1e5).typical, 0.02, 0.005);
    ck_assert_double_eq_tol(contrast_of_rod(2, 1e6).typical, 0.02, 0.005);
}
END_TEST

/* The pores are one to four pixels in radius. Noise of a known size is added to every ray, and FBP
 * would leave 0.6 / sqrt(views) of it in a voxel. */
START_TEST(fine_pores_do_not_pass_for_noise)
{
    enum { SIZE = 48, VIEWS = 72 };
    const double deviation = 1;
    struct geometry geometry;
    struct phantom foam;
    struct image rays;
    struct contrast contrast;
    struct dice dice = {3};
    OK(geometry_standard(&geometry, BEAM_PARALLEL, SIZE, VIEWS, ERROR));
    OK(phantom_open(&foam, "foam", 0, ERROR));
    OK(phantom_project(foam, &(struct grid){SIZE, SIZE, SIZE, 1, 1}, &geometry, &rays, ERROR));
    for (int64_t i = 0; i < image_count(&rays); i++)
        rays.values[i] += (float)(deviation * random_normal(&dice));
    const struct page_reader reader = reader_of(&rays);
    OK(contrast_of(&reader, NULL, &geometry, &contrast, ERROR));
    ck_assert_double_eq_tol(contrast.noise / (0.6 * deviation / sqrt(VIEWS)), 1, 0.2);
    image_free(&rays);
    phantom_free(&foam);
    geometry_free(&geometry);
}
END_TEST

#define JOB "sartre reconstruct p.tif --force -o v.tif "

START_TEST(priors_are_recorded_and_contradictions_refused)
{
    shell(0, "sartre phantom --beam parallel --size 12x12x1 --photons 1e3 --projections p.tif");
    shell(0, JOB FISTA "--prior huber --report r.json");
    ck_assert(report_number("r.json", "huber") > 0 && report_number("r.json", "huber_edge") > 0 &&
              report_number("r.json", "quadratic") > 0 && report_number("r.json", "tv") == 0);
    shell(0, "sartre reconstruct --config v.tif -o again.tif && cmp v.tif again.tif");
    expect_words(shell(2, JOB "--tv 1 --huber 1"), "leave out --huber");
    expect_words(shell(2, JOB "--prior none --tv 1"), "leave out --tv");
    expect_words(shell(2, JOB FISTA "--huber-edge 1"), "--prior huber");
    expect_words(shell(2, JOB "--quadratic 1"), "--prior tv");
    expect_words(shell(2, JOB "--algorithm cgls --prior tv"), "leave out --prior");
    expect_words(shell(2, JOB FISTA "--relax 1"), "leave out --relax");
    expect_words(shell(2, JOB FISTA "--subsets 99"), "more than the");
}
END_TEST

Suite *fista_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "fista");
    tcase_add_loop_test(tests, fista_reaches_the_minimum_of_a_float64_solver, 0, COUNT(minima));
    tcase_add_test(tests, the_automatic_strength_beats_os_sart_on_few_views);
    tcase_add_loop_test(tests, the_automatic_strength_suits_a_fine_foam_and_a_thick_object, 0, 2);
    tcase_add_test(tests, metal_hardly_changes_the_typical_attenuation);
    tcase_add_test(tests, fine_pores_do_not_pass_for_noise);
    tcase_add_test(tests, priors_are_recorded_and_contradictions_refused);
    return suite;
}
