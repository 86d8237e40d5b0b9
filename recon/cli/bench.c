#include "recon/cli/command.h"
#include "recon/cli/study/stopwatch.h"
#include "recon/job/outputs.h"
#include "recon/job/setup.h"

#include <stdio.h>
#include <string.h>

static sartre_status find_job(const char *name, const struct bench_job **job, struct error *error)
{
    for (int i = 0; (*job = bench_job_at(i)); i++)
        if (strcmp((*job)->name, name) == 0)
            return SARTRE_OK;
    return REFUSE(error, "'%s' is not a job; 'sartre bench --help' lists them", name);
}

/* With no job named, a CPU runs only cpu-sirt, and a GPU the others. With --size, each runs
 * both. */
static bool is_wanted(const struct options *options, const struct bench_job *job, bool on_cpu)
{
    const struct paths *names = &options->source.inputs;
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->list[i], job->name) == 0)
            return true;
    return names->count == 0 && !job->on_request &&
           (options->size[0] > 0 || on_cpu == (strcmp(job->name, "cpu-sirt") == 0));
}

static void print_result(const char *name, const struct bench_result *result, int slabs)
{
    printf("%-21s %5d %5d %9.4g %7.4g %7.3f ", name, result->grid.nx, result->views,
           result->seconds, result->gups, result->error);
    if (result->check_size > 0)
        printf("%7.2f %6d %10.2g %+10.1e", result->memory, result->check_size,
               result->check_difference, result->check_excess);
    else
        printf("  the whole command, in %-12s", stopwatch_place());
    printf("  %s\n", result->passed ? "ok" : "FAILED");
    if (result->slowest_slab > 0)
        printf("  the slowest of %d slabs, timed alone: %.4g s, which is %.2f/%d of the whole\n",
               slabs, result->slowest_slab, slabs * result->slowest_slab / result->seconds, slabs);
    fflush(stdout);
}

static json_t *describe(const char *name, const struct bench_result *result)
{
    // clang-format off
    const bool checked = result->check_size > 0;
    return json_pack("{s:s, s:[i,i,i], s:i, s:f, s:f, s:f, s:o*, s:o*, s:o*}",
        "name", name,
        "size", result->grid.nx, result->grid.ny, result->grid.nz,
        "views", result->views,
        "seconds", result->seconds,
        "gups", result->gups,
        "error", result->error,
        "memory", checked ? json_real(result->memory) : NULL,
        "slowest_slab_seconds", result->slowest_slab > 0 ? json_real(result->slowest_slab) : NULL,
        "check", checked ? json_pack("{s:i, s:f, s:f, s:b}",
                                     "size", result->check_size,
                                     "difference", result->check_difference,
                                     "excess_error", result->check_excess,
                                     "passed", result->passed) : NULL);
    // clang-format on
}

static sartre_status run_with(const struct options *options, json_t *jobs, struct error *error)
{
    const struct bench_job *job;
    for (int i = 0; i < options->source.inputs.count; i++)
        TRY(find_job(options->source.inputs.list[i], &job, error));
    if (options->slabs > MAX_WORKERS)
        return REFUSE(error, "--slabs %d is over the limit of %d", options->slabs, MAX_WORKERS);
    struct hardware hardware;
    struct outputs outputs;
    const char *paths[OUT_COUNT] = {[OUT_REPORT] = options->report};
    TRY(outputs_claim(&outputs, paths, options, (const struct sequence *[]){NULL}, error));
    TRY(setup_hardware(options, BEAM_CONE, &hardware, error));
    const struct device_info *device = hardware.devices.entries;
    const struct bench_settings settings = {
        options->method.iterations ? options->method.iterations : 4, options->size[0],
        options->check_size ? options->check_size
        : device->is_cpu    ? 32
                            : 160, /* a thinner slab has other kernels than the jobs do */
        options->slabs};

    printf("%s, %d slab(s)\n%67s%s\n%s\n", device->name, hardware.devices.count, "",
           "tuned against portable",
           "job                    size views   seconds    GUPS   error  memory   size difference "
           "excess error");
    int failed = 0;
    for (int i = 0; (job = bench_job_at(i)); i++)
        if (is_wanted(options, job, device->is_cpu)) {
            struct bench_result result;
            TRY(job->algorithm == ALGORITHM_FBP
                    ? stopwatch_run(*job, settings, options, &result, error)
                    : bench_run(*job, settings, &hardware, &result, error));
            print_result(job->name, &result, settings.slabs);
            json_array_append_new(jobs, describe(job->name, &result));
            failed += !result.passed;
        }
    json_t *report = json_pack("{s:s, s:s, s:O}", "version", SARTRE_VERSION, "device", device->name,
                               "jobs", jobs);
    TRY(outputs_deliver(&outputs, (struct contents){.texts[OUT_REPORT] = json_text(report, true)},
                        error));
    if (failed > 0)
        return FAIL(error,
                    "%d job(s) failed the accuracy check; use --kernels portable on this device",
                    failed);
    return SARTRE_OK;
}

static sartre_status run(const struct options *options, struct error *error)
{
    json_t *jobs = json_array();
    const sartre_status status = run_with(options, jobs, error);
    json_decref(jobs);
    return status;
}

const struct command bench_command = {
    .name = "bench",
    .flag = FOR_BENCH,
    .max_inputs = MAX_DIMENSION,
    .usage = "[JOB...] [options]",
    .summary = "the standard speed jobs",
    .description =
        "Times an iteration on a phantom, and checks the tuned kernels against the portable ones.\n"
        "By default a CPU runs cpu-sirt, and a GPU cone-512, cone-1024, cone-512-sart,\n"
        "cone-512-sirt, parallel-512, parallel-1024, cone-500-real, cone-1001-real,\n"
        "parallel-500-real, parallel-1001-real, cone-512-tilt, cone-512-helix,\n"
        "cone-512-laminography, cone-512-wide, parallel-512-tilt and cone-512-art. Those are\n"
        "OS-SART with 30 subsets unless the name says otherwise. cone-1024-720 and cone-2048\n"
        "(1440 views; 70 GiB of host memory) run only when named. 'error' is from the phantom,\n"
        "and 'memory' is in units of 2.5 volumes plus 1.3 projections.\n"
        "fbp-lab, fbp-beamline and fbp-beamline-stripes also run only when named. Each times a\n"
        "whole 'reconstruct --algorithm fbp' --iterations times, on 11 GiB of files in $TMPDIR or\n"
        "else in /dev/shm. The last adds --center auto and --remove-stripes.",
    .examples = "  sartre bench\n"
                "  sartre bench cone-1024 --slabs 8\n"
                "  sartre bench fbp-lab fbp-beamline\n"
                "  sartre bench cone-512 parallel-512 --size 64",
    .run = run,
};
