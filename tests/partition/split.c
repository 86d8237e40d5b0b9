/* The split form, in which a GPU's projectors keep a cone's volume. */
#include "data/geometry/trajectory.h"
#include "projectors/planes/batches.h"
#include "recon/operator/passes.h"
#include "tests/cli/shell.h"
#include "tests/scarcity.h"
#include "tests/suites.h"

/* A step of no length takes each voxel to the split form, through the kernels' update and back. The
 * largest sets the scale, and the others are of either sign and up to 2^60 times smaller. */
START_TEST(a_voxel_keeps_all_its_bits_unless_it_is_tiny)
{
    struct scene scene = scene_create(SCENE_TILTED, 18, 5);
    struct image *start = &scene.truth;
    struct dice dice = {7};
    const double largest = _i % 2 ? 1e9 : 1e3;
    for (int64_t i = 0; i < image_count(start); i++)
        start->values[i] =
            (float)(largest * random_int(&dice, -1, 1) * exp2(random_between(&dice, -60, 0)));
    start->values[0] = (float)largest;
    struct problem problem = scene_problem(&scene);
    problem.start = reader_of(start);
    struct method method = test_method(5, 1);
    method.start = START_GIVEN;
    method.relax = 1e-35;
    method.limits.low = -INFINITY;
    struct run_record got = {0};
    OK(reconstruct(
        (struct run){&problem, &method,
                     .hardware = test_hardware(1, _i < 2 ? KERNELS_NO_PTX : KERNELS_GPU)},
        &got, ERROR));
    for (int64_t i = 0; i < image_count(start); i++) {
        const double value = start->values[i];
        ck_assert_double_le(fabs(got.volume.values[i] - value),
                            fabs(value) >= ldexp(largest, -29) ? 0 : ldexp(largest, -37));
    }
    record_free(&got);
    scene_free(&scene);
}
END_TEST

/* Each of these reads or changes the volume in its own way between two projections. */
static const char *const methods[] = {"--subsets 6 --momentum off",
                                      "--subsets 6 --momentum on --max 0.3",
                                      "--subsets 6 --ray-weights counts",
                                      "--subsets 6 --tv 0.01",
                                      "--algorithm cgls",
                                      "--algorithm fista --subsets 3"};

#define SCAN "--beam cone --sod 96 --sdd 192 --pixel 2 --views 24 --tilt 1"
#define JOB "sartre reconstruct p.tif " SCAN " %s "

START_TEST(each_method_equals_the_floats_streams_and_resumes)
{
    const char *method = methods[_i];
    shell(0, "sartre phantom --size 32x32x40 " SCAN " --photons 1e5 --projections p.tif");
    shell(0, JOB "--iterations 3 --kernels portable -o floats.tif", method);
    shell(0, JOB "--iterations 3 --kernels no-ptx -o split.tif --report r.json", method);
    BELOW(file_error("split.tif", "floats.tif"), 1e-3);
    expect_words(shell(0,
                       JOB "--iterations 3 --kernels no-ptx --device-memory %.0f -o streamed.tif",
                       method, 0.7 * report_number("r.json", "devices/0/planned_bytes")),
                 "streams slabs");
    BELOW(file_error("streamed.tif", "floats.tif"), 1e-3);
    shell(0, JOB "--iterations 2 --kernels no-ptx --checkpoint c -o part.tif", method);
    shell(0, JOB "--iterations 3 --kernels no-ptx --checkpoint c --resume -o resumed.tif", method);
    ck_assert_double_eq(file_error("resumed.tif", "split.tif"), 0);
}
END_TEST

START_TEST(a_tiny_limit_holds_exactly)
{
    struct scene scene = scene_create(SCENE_TILTED, 18, 5);
    struct method method = test_method(5, 1);
    method.limits.low = (double[]){1e-12, 2e-9, -1e-9}[_i];
    struct run_record got = scene_solve(&scene, method, test_hardware(1, KERNELS_NO_PTX));
    const float least = image_statistics(&got.volume).low;
    ck_assert_float_ge(least, (float)method.limits.low);
    ck_assert_float_lt(least, 1e-8F);
    record_free(&got);
    scene_free(&scene);
}
END_TEST

/* The floats of the volume and the rays, and two copies of a subset, are the least that SART with a
 * staged backprojection could hold. The card is an H100, and needs one batch for a subset. */
START_TEST(a_tilted_cone_takes_little_more_than_its_floats)
{
    enum { SIZE = 512, VIEWS = 720 };
    const int subsets = (int[]){1, 2, 4, 8, 30, 180, VIEWS}[_i];
    struct geometry geometry;
    OK(geometry_standard(&geometry, BEAM_CONE, SIZE, VIEWS, ERROR));
    struct orbit orbit = orbit_standard(BEAM_CONE, SIZE);
    orbit.tilt = 1;
    double degrees[VIEWS];
    for (int i = 0; i < VIEWS; i++)
        degrees[i] = 360.0 * i / VIEWS;
    geometry_fill_orbit(&geometry, &orbit, degrees);
    struct hardware *hardware = test_hardware(1, KERNELS_GPU);
    hardware->devices.entries->compute_units = 132;
    hardware->devices.entries->memory = hardware->devices.entries->max_buffer = INT64_C(8) << 30;
    struct linear_operator *op = NULL;
    OK(operator_plan(&op, hardware, &geometry, &(struct grid){SIZE, SIZE, SIZE, 1, 1},
                     (struct demands){subsets, .sweeps = true, .arrays = {{&measured_array}, 1}},
                     ERROR));
    const struct usage usage = operator_usage(op);
    ck_assert_str_eq(usage.devices->kernels, "planes");
    BELOW((double)usage.devices->planned_bytes,
          1.15 * 4 * SIZE * SIZE * (SIZE + VIEWS + 2.0 * VIEWS / subsets));
    const struct span steps = op->pair.schedule.subsets[0];
    ck_assert_int_eq(batch_of(op->pair.projectors, steps, BACKWARDS).end_pose, steps.end);
    operator_free(op);
    geometry_free(&geometry);
}
END_TEST

Suite *split_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "split");
    tcase_add_loop_test(tests, a_voxel_keeps_all_its_bits_unless_it_is_tiny, 0, 4);
    tcase_add_loop_test(tests, each_method_equals_the_floats_streams_and_resumes, 0,
                        COUNT(methods));
    tcase_add_loop_test(tests, a_tiny_limit_holds_exactly, 0, 3);
    tcase_add_loop_test(tests, a_tilted_cone_takes_little_more_than_its_floats, 0, 7);
    return suite;
}
