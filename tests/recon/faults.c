/* Whichever call fails, a reconstruction ends with the cause, and leaves no worker waiting. */
#include "data/io/output/output.h"
#include "partition/device/program.h"
#include "recon/checkpoint/file.h"
#include "tests/faults/reuse.h"
#include "tests/faults/trial.h"
#include "tests/files.h"
#include "tests/scarcity.h"
#include "tests/suites.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

struct job {
    struct scene scene;
    struct method method;
    struct hardware hardware;
    struct run run; /* its writer, observer and checkpoints */
    struct run_record record;
    struct image expected; /* from the first run */
    bool warned;
};

static struct job job_create(const char *strategy, int size)
{
    struct job job = {scene_create(SCENE_CONE, size, 6), test_method(2, 2),
                      .hardware = *test_hardware(2, KERNELS_PORTABLE)};
    job.hardware.exchange.strategy = strategy_named(strategy);
    reuse_programs();
    return job;
}

static void job_free(struct job *job)
{
    scene_free(&job->scene);
    image_free(&job->expected);
}

static sartre_status solve(void *context, struct error *error)
{
    struct job *job = context;
    const struct problem problem = scene_problem(&job->scene);
    struct run run = job->run;
    run.problem = &problem;
    run.method = &job->method;
    run.hardware = &job->hardware;
    return reconstruct(run, &job->record, error);
}

static const char *inspect_volume(void *context, bool succeeded)
{
    struct job *job = context;
    bool right = true;
    if (!job->expected.values) {
        job->expected = job->record.volume;
        job->record.volume = (struct image){0};
    } else if (succeeded) {
        right = relative_error(&job->record.volume, &job->expected) < 1e-6;
    }
    record_free(&job->record);
    return right ? NULL : "the volume is wrong";
}

/* Only where the job differs from the plain one. */
static void fail_beyond_plain(struct job *job, const char *(*inspect)(void *, bool))
{
    struct job plain = job_create("host", 8);
    trial_exclude(&(struct trial){FAULT_ANY, solve, inspect_volume, &plain});
    trial_fail_each(&(struct trial){FAULT_ANY, solve, inspect, job});
    job_free(&plain);
    job_free(job);
}

START_TEST(a_plain_run_fails_cleanly)
{
    struct job job = job_create("host", 8);
    trial_fail_each(&(struct trial){FAULT_ANY, solve, inspect_volume, &job});
    job_free(&job);
}
END_TEST

/* The last is --exchange auto, whose trials pass over a failure. */
START_TEST(each_strategy_fails_cleanly)
{
    struct job job = job_create("host", 8);
    job.hardware.exchange.strategy = strategy_at(_i);
    fail_beyond_plain(&job, inspect_volume);
}
END_TEST

static const struct method methods[] = {
    {ALGORITHM_OS_SART, 2, 2, .weights[PRIOR_TV] = 1e-4, .momentum = MOMENTUM_ON},
    {ALGORITHM_OS_SART, 1, 2, .start = START_FBP},
    {ALGORITHM_ART, .iterations = 1},
    {ALGORITHM_CGLS, 1, .limits.low = NAN},
};

START_TEST(each_method_fails_cleanly)
{
    struct job job = job_create("host", 8);
    job.method = methods[_i];
    job.method.limits.high = INFINITY;
    OK(method_complete(&job.method, &job.scene.geometry, &job.scene.grid, ERROR));
    fail_beyond_plain(&job, inspect_volume);
}
END_TEST

START_TEST(a_profiled_run_that_exchanges_once_an_iteration_fails_cleanly)
{
    struct job job = job_create("host", 8);
    job.hardware.profiled = true;
    job.hardware.sync = SYNC_ITERATION;
    fail_beyond_plain(&job, inspect_volume);
}
END_TEST

START_TEST(a_streamed_run_fails_cleanly)
{
    struct job job = job_create("host", 32);
    stream_slabs(&job.scene, &job.method, &job.hardware);
    fail_beyond_plain(&job, inspect_volume);
}
END_TEST

static bool checkpoint_is_whole(void)
{
    struct checkpoint_file saved = {.path = "saved/checkpoint.sartre"};
    struct image page = {0};
    bool whole = checkpoint_open(&saved, ERROR) == SARTRE_OK;
    if (whole)
        OK(image_create(&page, saved.shape.columns, saved.shape.rows, 1, ERROR));
    const struct section slices = {.floats = image_count(&page)};
    for (int i = 0; whole && section_after(slices, i).offset < saved.data_bytes; i++)
        whole = checkpoint_get(&saved, slices, i, page.values, ERROR) == SARTRE_OK;
    image_free(&page);
    checkpoint_close(&saved);
    return whole;
}

static const char *inspect_checkpoint(void *job, bool succeeded)
{
    const char *flaw = inspect_volume(job, succeeded);
    if (!checkpoint_is_whole() || count_entries("saved") != 1)
        return "the folder does not hold just one whole checkpoint";
    ck_assert(unlink("saved/checkpoint.sartre") == 0 &&
              link("first", "saved/checkpoint.sartre") == 0);
    return flaw;
}

/* Each run resumes after the first iteration, and saves after the second. */
START_TEST(resuming_and_saving_fail_cleanly)
{
    struct job job = job_create("host", 8);
    job.method.momentum = MOMENTUM_ON;
    job.run.checkpointing = (struct checkpointing){"saved", .every = 1, .resume = true};
    job.method.iterations = 1;
    OK(solve(&job, ERROR));
    record_free(&job.record);
    ck_assert_int_eq(link("saved/checkpoint.sartre", "first"), 0);
    job.method.iterations = 3;
    fail_beyond_plain(&job, inspect_checkpoint);
}
END_TEST

static void hear(void *job, sartre_message_kind kind, const char *line)
{
    ((struct job *)job)->warned |=
        kind == SARTRE_WARNING && strstr(line, "is not saved") && strstr(line, "No space left");
}

static sartre_status solve_to_file(void *context, struct error *error)
{
    struct job *job = context;
    struct output output;
    output_name(&output, "out/v.tif", "slice_", false);
    sartre_status status =
        output_claim(&output, &(struct file_set){0}, &(struct file_set){0}, error);
    const struct page_writer writer = output_writer(&output, (struct metadata){.pixel = 1});
    job->run.writer = &writer;
    if (status == SARTRE_OK)
        status = solve(job, error);
    if (status == SARTRE_OK)
        status = output_commit(&output, error);
    output_discard(&output);
    job->run.writer = NULL;
    return status;
}

static const char *inspect_files(void *context, bool succeeded)
{
    struct job *job = context;
    if (count_entries("out") != succeeded)
        return "the output is missing, or a part of it was left";
    const bool saved = checkpoint_is_whole();
    if (count_entries("saved") != saved || (succeeded && !saved && !job->warned))
        return "the checkpoint is missing unsaid, or a part of it was left";
    job->warned = false;
    if (succeeded)
        job->record.volume = load_tiff("out/v.tif");
    unlink("out/v.tif");
    unlink("saved/checkpoint.sartre");
    return inspect_volume(job, succeeded);
}

START_TEST(a_run_to_a_checkpoint_and_a_tiff_fails_cleanly_at_every_call)
{
    struct job job = job_create("host", 8);
    job.run.checkpointing = (struct checkpointing){"saved", .every = 1};
    job.run.observer.notes = (struct notes){hear, &job};
    ck_assert(mkdir("out", 0777) == 0 && mkdir("saved", 0777) == 0);
    trial_fail_every_call(&(struct trial){FAULT_ANY, solve_to_file, inspect_files, &job});
    job_free(&job);
}
END_TEST

/* Once from the source and once from the cache, which only a GPU's programs go through. */
static sartre_status build_twice(void *info, struct error *error)
{
    const char *source = "kernel void clear(global int *to) { *to = 0; }";
    struct device device;
    sartre_status status = device_open(&device, info, 0, NULL, false, error);
    for (int i = 0; i < 2 && status == SARTRE_OK; i++) {
        struct kernel kernel = {.name = "clear"};
        status = kernels_build(&device, &source, 1, "", &kernel, 1, error);
        kernels_release(&kernel, 1);
    }
    device_close(&device);
    return status;
}

static const char *inspect_cache(void *info, bool succeeded)
{
    (void)info, (void)succeeded;
    glob_t entries = {0};
    glob("sartre/*", 0, NULL, &entries);
    bool has_draft = false;
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        has_draft |= strchr(entries.gl_pathv[i], '.') != NULL;
        unlink(entries.gl_pathv[i]);
    }
    globfree(&entries);
    return has_draft ? "a draft was left in the cache" : NULL;
}

START_TEST(the_cache_of_programs_fails_cleanly)
{
    struct device_info info = test_hardware(1, KERNELS_PORTABLE)->devices.entries[0];
    info.is_cpu = false;
    setenv("XDG_CACHE_HOME", ".", 1);
    trial_fail_each(&(struct trial){FAULT_ANY, build_twice, inspect_cache, &info});
}
END_TEST

Suite *faults_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "faults");
    tcase_add_test(tests, a_run_to_a_checkpoint_and_a_tiff_fails_cleanly_at_every_call);
    tcase_add_test(tests, a_plain_run_fails_cleanly);
    tcase_add_loop_test(tests, each_strategy_fails_cleanly, 1, STRATEGY_COUNT + 1);
    tcase_add_loop_test(tests, each_method_fails_cleanly, 0, COUNT(methods));
    tcase_add_test(tests, a_profiled_run_that_exchanges_once_an_iteration_fails_cleanly);
    tcase_add_test(tests, a_streamed_run_fails_cleanly);
    tcase_add_test(tests, resuming_and_saving_fail_cleanly);
    tcase_add_test(tests, the_cache_of_programs_fails_cleanly);
    return suite;
}
