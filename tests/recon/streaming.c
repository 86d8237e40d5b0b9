/* However little of the job is on the devices at once, the result is the same. */
#include "recon/job/run/chunk.h"
#include "tests/suites.h"

static struct method method_number(int index, const struct scene *scene)
{
    static const struct method methods[] = {
        {ALGORITHM_OS_SART, 3, 12, .momentum = MOMENTUM_ON},
        {ALGORITHM_OS_SART, 2, 12, .weights[PRIOR_TV] = 1e-4, .start = START_FBP},
        {ALGORITHM_SART, .iterations = 1},
        {ALGORITHM_ART, .iterations = 1},
        {ALGORITHM_FBP, .weights[PRIOR_TV] = 1e-4},
    };
    struct method method = methods[index];
    method.limits.high = INFINITY;
    OK(method_complete(&method, &scene->geometry, &scene->grid, ERROR));
    return method;
}

static void expect_within_plan(const struct run_record *record, const struct hardware *hardware)
{
    for (int i = 0; i < hardware->devices.count; i++) {
        const struct device_usage *use = &record->usage.devices[i];
        ck_assert_int_le(use->peak_bytes, hardware->device_memory);
        ck_assert_double_eq_tol((double)use->planned_bytes / (double)use->peak_bytes, 1, 0.01);
    }
}

START_TEST(half_the_memory_gives_the_same_volume)
{
    struct scene scene = scene_create(_i % 2 ? SCENE_FAN : SCENE_CONE, 56, 48);
    const struct method method = method_number(_i / 2, &scene);
    struct hardware *hardware = test_hardware(1, KERNELS_PORTABLE);
    struct run_record plain = scene_solve(&scene, method, hardware);
    hardware->device_memory = plain.usage.devices->peak_bytes / 2;
    struct run_record capped = scene_solve(&scene, method, hardware);
    ck_assert_int_eq(capped.usage.chunk_count, 1);
    BELOW(relative_error(&capped.volume, &plain.volume), 1e-5);
    expect_within_plan(&capped, hardware);
    record_free(&plain);
    record_free(&capped);
    scene_free(&scene);
}
END_TEST

/* Down through every kind of streaming, with halves too, until the job is refused. */
START_TEST(less_and_less_memory_streams_more_and_more)
{
    struct scene scene = scene_create(_i ? SCENE_PARALLEL : SCENE_CONE, 48, 60);
    const struct problem problem = scene_problem(&scene);
    const struct method method = test_method(20, 2);
    struct hardware *hardware = test_hardware(_i ? 1 : 2, _i ? KERNELS_NO_PTX : KERNELS_PORTABLE);
    hardware->exchange.strategy = strategy_named("pinned");
    struct run_record plain = scene_solve(&scene, method, hardware);
    enum streaming last = STREAM_NOTHING;
    struct chunk whole = {0};
    for (hardware->device_memory = plain.usage.devices->peak_bytes; !whole.refusal.message[0];
         hardware->device_memory -= hardware->device_memory / 20) {
        OK(chunk_plan(&whole, &(struct run){&problem, &method, .hardware = hardware}, _i, 0,
                      scene.grid.nz, false, ERROR));
        if (whole.refusal.message[0] || whole.usage.devices->streaming == last)
            continue;
        ck_assert_int_gt(whole.usage.devices->streaming, last);
        last = whole.usage.devices->streaming;
        struct run_record capped = scene_solve(&scene, method, hardware);
        BELOW(relative_error(&capped.volume, &plain.volume), _i ? 3e-4 : 1e-5);
        ck_assert_double_eq_tol(capped.iterations[1].residual / plain.iterations[1].residual, 1,
                                1e-3);
        expect_within_plan(&capped, hardware);
        record_free(&capped);
    }
    ck_assert_int_eq(last, STREAM_TIGHTLY);
    ck_assert_ptr_nonnull(strstr(whole.refusal.message, "raise --device-memory"));
    chunk_free(&whole);
    record_free(&plain);
    scene_free(&scene);
}
END_TEST

START_TEST(a_volume_larger_than_the_device_can_be_projected)
{
    struct scene scene = scene_create(SCENE_CONE, 64, 6);
    struct hardware *hardware = test_hardware(1, KERNELS_PORTABLE);
    struct image views[2];
    struct usage usage;
    for (int i = 0; i < 2; i++) {
        views[i] = scene_project(&scene, hardware, &usage);
        hardware->device_memory = 4 * image_count(&scene.truth);
    }
    ck_assert_int_ge(usage.devices->streaming, STREAM_SLABS);
    BELOW(relative_error(&views[1], &views[0]), 1e-5);
    image_free(&views[0]);
    image_free(&views[1]);
    scene_free(&scene);
}
END_TEST

static const struct {
    int mebibytes, subsets;
    enum momentum momentum;
    bool is_cpu, in_chunks;
} large_cones[] = {{640, 400, MOMENTUM_OFF, false, true},
                   {900, 8, MOMENTUM_OFF, false, false},
                   {640, 400, MOMENTUM_ON, false, false},
                   {640, 400, MOMENTUM_OFF, true, false}};

/* Only the plan is made, so the device need not exist. The job does not fit on it. */
START_TEST(chunks_replace_streaming_only_where_it_is_slow)
{
    enum { SIZE = 512, VIEWS = 400 };
    static struct hardware hardware = {.devices.count = 1, .host_memory = INT64_C(64) << 30};
    const int64_t memory = (int64_t)large_cones[_i].mebibytes << 20;
    const bool is_cpu = large_cones[_i].is_cpu;
    hardware.devices.entries[0] = (struct device_info){.is_gpu = !is_cpu,
                                                       .is_cpu = is_cpu,
                                                       .compute_units = 132,
                                                       .max_group = 1024,
                                                       .memory = memory,
                                                       .max_buffer = memory,
                                                       .local_memory = 48 << 10};
    struct geometry geometry;
    OK(geometry_standard(&geometry, BEAM_CONE, SIZE, VIEWS, ERROR));
    const struct problem problem = {&geometry,
                                    {.columns = SIZE, .rows = SIZE, .pages = VIEWS},
                                    .grid = {SIZE, SIZE, SIZE, 1, 1}};
    struct method method = test_method(large_cones[_i].subsets, 1);
    method.momentum = large_cones[_i].momentum;
    struct usage usage;
    struct error refusal;
    OK(reconstruct_plan((struct run){&problem, &method, .hardware = &hardware}, &usage, &refusal,
                        ERROR));
    ck_assert_str_eq(refusal.message, "");
    ck_assert_int_eq(usage.chunk_count > 1, large_cones[_i].in_chunks);
    ck_assert_int_eq(usage.devices->streaming < STREAM_SLABS, large_cones[_i].in_chunks);
    geometry_free(&geometry);
}
END_TEST

Suite *streaming_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "streaming");
    tcase_add_loop_test(tests, half_the_memory_gives_the_same_volume, 0, 10);
    tcase_add_loop_test(tests, less_and_less_memory_streams_more_and_more, 0, 2);
    tcase_add_test(tests, a_volume_larger_than_the_device_can_be_projected);
    tcase_add_loop_test(add_case(suite, "large_cones"),
                        chunks_replace_streaming_only_where_it_is_slow, 0, COUNT(large_cones));
    return suite;
}
