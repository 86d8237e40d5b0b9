/* --ray-weights: what the solvers make of weights, and how weights reach the rays. */
#include "data/phantom/noise.h"
#include "data/prep/ray_weights.h"
#include "tests/cli/shell.h"
#include "tests/scarcity.h"
#include "tests/suites.h"

static struct image blank_like(const struct image *image)
{
    struct image blank;
    OK(image_create(&blank, image->columns, image->rows, image->pages, ERROR));
    return blank;
}

static struct method weighted_method(int algorithm, const struct scene *scene)
{
    struct method method = method_default();
    method.algorithm = (enum algorithm)algorithm;
    method.ray_weights = RAY_WEIGHTS_FILE;
    method.prior = PRIOR_NONE;
    OK(method_complete(&method, &scene->geometry, &scene->grid, ERROR));
    return method;
}

static struct run_record solve_weighted(const struct scene *scene, const struct image *weights,
                                        struct method method, const struct hardware *hardware)
{
    struct problem problem = scene_problem(scene);
    struct run_record record = {0};
    problem.weights = reader_of(weights);
    OK(reconstruct((struct run){&problem, &method, .hardware = hardware}, &record, ERROR));
    return record;
}

/* Each view is measured twice: 0.8 times too small, and 1.8 times too large with a quarter of the
 * weight. Only the weighted mean of the two is right, and the plain one is 30% off. Both weights
 * fall twentyfold towards the thickest ray, which must hardly slow the solver. */
START_TEST(each_solver_heads_for_the_weighted_solution_at_its_usual_pace)
{
    if (!method_iterates(&(struct method){.algorithm = (enum algorithm)_i}))
        return;
    struct scene scene = scene_create(SCENE_PARALLEL, 20, 120);
    struct image *rays = &scene.projections, weights = blank_like(rays);
    const int64_t pixels = (int64_t)rays->rows * rays->columns;
    for (int view = 1; view < rays->pages; view += 2) {
        scene.geometry.views[view] = scene.geometry.views[view - 1];
        memcpy(image_row(rays, view, 0), image_row(rays, view - 1, 0), 4 * (size_t)pixels);
    }
    struct method method = weighted_method(_i, &scene), plain = method;
    plain.ray_weights = RAY_WEIGHTS_NONE;
    method.subsets = plain.subsets = _i == ALGORITHM_OS_SART ? 15 : method.subsets;
    struct run_record right = scene_solve(&scene, plain, test_hardware(1, KERNELS_AUTO));
    const float thickest = image_statistics(rays).high;
    for (int64_t i = 0; i < image_count(rays); i++) {
        const bool second = i / pixels % 2;
        weights.values[i] = (second ? 0.25F : 1) * powf(0.05F, rays->values[i] / thickest);
        rays->values[i] *= second ? 1.8F : 0.8F;
    }
    struct run_record got =
        solve_weighted(&scene, &weights, method, test_hardware(1, KERNELS_AUTO));
    BELOW(relative_error(&got.volume, &scene.truth),
          1.6 * relative_error(&right.volume, &scene.truth));
    ck_assert_double_eq_tol(
        image_dot(&got.volume, &scene.truth) / image_dot(&right.volume, &scene.truth), 1, 0.03);
    record_free(&got);
    record_free(&right);
    image_free(&weights);
    scene_free(&scene);
}
END_TEST

START_TEST(neither_slabs_nor_streaming_nor_equal_weights_change_the_result)
{
    const int algorithm = (int[]){ALGORITHM_OS_SART, ALGORITHM_ART, ALGORITHM_CGLS}[_i];
    struct scene scene = scene_create(SCENE_CONE, 32, 6);
    struct image weights = blank_like(&scene.projections);
    struct method method = weighted_method(algorithm, &scene);
    method.iterations = 2;
    random_fill(&weights, 1, 0, 1);
    struct hardware *hardware = test_hardware(1, KERNELS_PORTABLE);
    struct run_record one = solve_weighted(&scene, &weights, method, hardware);
    for (int way = 0; way < 2; way++) {
        hardware = test_hardware(way ? 1 : 3, KERNELS_PORTABLE);
        if (way)
            stream_slabs(&scene, &method, hardware);
        struct run_record got = solve_weighted(&scene, &weights, method, hardware);
        BELOW(relative_error(&got.volume, &one.volume), 1e-5);
        ck_assert_double_eq_tol(got.iterations[1].residual / one.iterations[1].residual, 1, 1e-4);
        record_free(&got);
    }
    record_free(&one);
    random_fill(&weights, 1, 0.25, 0.25);
    hardware = test_hardware(1, KERNELS_PORTABLE);
    struct run_record equal = solve_weighted(&scene, &weights, method, hardware);
    method.ray_weights = RAY_WEIGHTS_NONE;
    struct run_record none = scene_solve(&scene, method, hardware);
    BELOW(relative_error(&equal.volume, &none.volume), 1e-5);
    ck_assert_double_eq_tol(equal.iterations[1].residual / none.iterations[1].residual, 1, 1e-4);
    record_free(&equal);
    record_free(&none);
    image_free(&weights);
    scene_free(&scene);
}
END_TEST

/* Some voxels of the cone's margins are then seen by no ray that has a weight. */
START_TEST(a_mask_of_views_and_rows_does_as_well_as_leaving_them_out)
{
    const char *algorithm = (const char *[]){"os-sart", "sirt", "cgls"}[_i];
    const char *scan = "--beam cone --sod 96 --sdd 192 --pixel 2 --range 0:360 --center 15.5";
    shell(0,
          "sartre phantom --phantom textured --size 32 %s --views 48 --projections p.tif -o t.tif",
          scan);
    struct image rays = load_tiff("p.tif"), weights = blank_like(&rays);
    for (int64_t i = 0; i < image_count(&rays); i++) {
        const int64_t line = i / rays.columns;
        weights.values[i] = line / rays.rows > 3 && line % rays.rows > 2 ? 1 : 0;
        rays.values[i] = weights.values[i] > 0 ? rays.values[i] : NAN;
    }
    save_tiff("holed.tif", &rays);
    save_tiff("w.tif", &weights);
    shell(0, "sartre reconstruct p.tif %s --algorithm %s --ray-weights w.tif -o masked.tif", scan,
          algorithm);
    shell(0, "sartre reconstruct holed.tif %s --algorithm %s -o left.tif", scan, algorithm);
    BELOW(file_error("masked.tif", "t.tif"), 1.15 * file_error("left.tif", "t.tif"));
    image_free(&rays);
    image_free(&weights);
}
END_TEST

/* With 14 counts, the plain mean is 0.038 too large, and that by each ray's own counts as much too
 * small. */
START_TEST(weights_by_counts_leave_no_bias_at_a_low_dose)
{
    struct image rays, weights;
    OK(image_create(&rays, 1000, 10, 10, ERROR));
    random_fill(&rays, 1, 2, 2);
    OK(noise_add(&rays, 100, 1, ERROR));
    const struct ray_weights counts = {reader_of(&rays), .exponent = 1};
    const struct page_reader reader = ray_weights_reader(&counts);
    OK(reader_load(&reader, &weights, ERROR));
    double sum = 0;
    for (int64_t i = 0; i < image_count(&weights); i++)
        sum += weights.values[i];
    ck_assert_double_eq_tol(image_dot(&weights, &rays) / sum, 2, 0.005);
    ck_assert_double_eq_tol(sum / (double)image_count(&weights), exp(-2), 0.01);
    image_free(&weights);
    image_free(&rays);
}
END_TEST

/* The noise is that of a thickest ray of 2, whatever the line integrals' scale. */
START_TEST(the_noise_tells_whether_line_integrals_were_scaled)
{
    const double thickest = (double[]){2, 7, 70}[_i];
    struct image rays;
    OK(image_create(&rays, 400, 1, 16, ERROR));
    for (int64_t i = 0; i < image_count(&rays); i++)
        rays.values[i] =
            (float)(thickest * sqrt(fmax(1 - pow((int)(i % 400 - 200) / 170.0, 2), 0)));
    OK(noise_add(&rays, 1e4, 1, ERROR));
    const struct page_reader reader = reader_of(&rays);
    struct counts_scale scale;
    OK(counts_scale_of(&reader, false, &scale, ERROR));
    ck_assert_double_eq_tol(scale.exponent * thickest, 2, 0.25);
    /* Half of a cylinder's chords are over sqrt(3) / 2 of its diameter. */
    OK(counts_scale_of(&reader, true, &scale, ERROR));
    ck_assert_double_eq_tol(log(scale.usual_variance), fmin(0.866 * thickest, 15), 0.1);
    image_free(&rays);
}
END_TEST

#define CONE "--beam cone --sod 60 --sdd 120 --pixel 2 --views 30 --center 11.5 "
#define PARALLEL "--views 30 --center 11.5 "
#define JOB                                                                                        \
    "sartre reconstruct --force --values attenuation --init zero --iterations 2 --subsets 6 "

static void save_in_layout(const char *path, const struct image *views, bool sinograms)
{
    struct image pages;
    OK(image_create(&pages, views->columns, views->pages, views->rows, ERROR));
    for (int view = 0; view < views->pages; view++)
        for (int row = 0; row < views->rows; row++)
            memcpy(image_row(&pages, row, view), image_row(views, view, row),
                   4 * (size_t)views->columns);
    save_tiff(path, sinograms ? &pages : views);
    image_free(&pages);
}

/* A tenth of the rays are spoilt, at random, and have a weight of `low`. The others' are 7. */
static void spoil_rays(const char *scan, float low, bool sinograms)
{
    shell(0, "sartre phantom --force --size 24x24x20 %s --projections p.tif", scan);
    struct image rays = load_tiff("p.tif"), weights = blank_like(&rays);
    random_fill(&weights, 2, 0, 1);
    for (int64_t i = 0; i < image_count(&rays); i++) {
        rays.values[i] += weights.values[i] < 0.1 ? 30 : 0;
        weights.values[i] = weights.values[i] < 0.1 ? low : 7;
    }
    save_tiff("spoilt.tif", &rays);
    save_in_layout("w.tif", &weights, sinograms);
    image_free(&rays);
    image_free(&weights);
}

/* The spoilt rays have tiny weights, and so are not left out. Only weights that meet their rays
 * make the result independent of what those hold. */
START_TEST(a_file_of_weights_follows_its_rays)
{
    static const char *const ways[][2] = {{PARALLEL, "--crop 2:19,1:24 --rows 5:9"},
                                          {PARALLEL, "--rows 4:16 --bin 2"},
                                          {CONE, "--rows 1:3 --crop 1:20,0:23"},
                                          {CONE, "--voxel 2"}};
    spoil_rays(ways[_i][0], 1e-6F, _i % 2);
    for (int i = 0; i < 2; i++)
        shell(0, JOB "%s %s %s --extend 2 --ray-weights w.tif -o %d.tif",
              i ? "spoilt.tif" : "p.tif", ways[_i][0], ways[_i][1], i);
    BELOW(file_error("1.tif", "0.tif"), 0.01);
}
END_TEST

START_TEST(weights_survive_chunks_records_and_checkpoints)
{
    spoil_rays(PARALLEL, 0, true);
    const char *job = JOB PARALLEL "--ray-weights w.tif";
    shell(0, "%s p.tif -o clean.tif", job);
    shell(0, "%s spoilt.tif -o v.tif --report r.json", job);
    ck_assert_double_eq(file_error("v.tif", "clean.tif"), 0);
    expect_words(shell(0, "%s spoilt.tif -o chunks.tif --host-memory %.0f", job,
                       0.6 * report_number("r.json", "host_planned_bytes")),
                 "the largest is");
    BELOW(file_error("chunks.tif", "v.tif"), 1e-5);
    shell(0, "sartre reconstruct --config v.tif -o again.tif && cmp v.tif again.tif");
    shell(0, "%s p.tif --iterations 1 --checkpoint c -o part.tif && cp -r c d", job);
    shell(0, "%s p.tif --checkpoint c --resume -o resumed.tif", job);
    ck_assert_double_eq(file_error("resumed.tif", "clean.tif"), 0);
    struct image weights = load_tiff("w.tif");
    for (int64_t i = 0; i < image_count(&weights); i += 2)
        weights.values[i] /= 2;
    save_tiff("w.tif", &weights);
    expect_words(shell(2, "%s p.tif --checkpoint d --resume -o v.tif", job), "other ray weights");
    image_free(&weights);
}
END_TEST

START_TEST(bad_weights_are_refused)
{
    spoil_rays(PARALLEL, 0, false);
    const char *job = JOB PARALLEL "p.tif --rows 0:1 --ray-weights w.tif";
    expect_words(shell(2, "%s -o w.tif", job), "input");
    expect_words(
        shell(2,
              "sartre reconstruct p.tif --algorithm fbp --ray-weights counts -o v.tif " PARALLEL),
        "leave out --ray-weights");
    struct image weights = load_tiff("w.tif");
    for (int i = 0; i < 3; i++) {
        image_row(&weights, 4, 17)[3] = (float[]){-1, NAN, INFINITY}[i];
        save_tiff("w.tif", &weights);
        expect_words(shell(2, "%s -o v.tif", job), "in page 4, row 17, column 3");
    }
    random_fill(&weights, 1, 0, 0);
    save_tiff("w.tif", &weights);
    expect_words(shell(2, "%s -o v.tif", job), "all its weights are 0");
    weights.pages--;
    save_tiff("w.tif", &weights);
    expect_words(shell(2, "%s -o v.tif", job), "has 29 pages of 24 x 20, but the scan has 30");
    image_free(&weights);
}
END_TEST

Suite *weighting_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "weighting");
    tcase_add_loop_test(tests, each_solver_heads_for_the_weighted_solution_at_its_usual_pace, 0,
                        ALGORITHM_COUNT);
    tcase_add_loop_test(tests, neither_slabs_nor_streaming_nor_equal_weights_change_the_result, 0,
                        3);
    tcase_add_loop_test(tests, a_mask_of_views_and_rows_does_as_well_as_leaving_them_out, 0, 3);
    tcase_add_test(tests, weights_by_counts_leave_no_bias_at_a_low_dose);
    tcase_add_loop_test(tests, the_noise_tells_whether_line_integrals_were_scaled, 0, 3);
    tcase_add_loop_test(tests, a_file_of_weights_follows_its_rays, 0, 4);
    tcase_add_test(tests, weights_survive_chunks_records_and_checkpoints);
    tcase_add_test(tests, bad_weights_are_refused);
    return suite;
}
