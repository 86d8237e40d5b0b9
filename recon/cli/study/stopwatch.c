#include "recon/cli/study/stopwatch.h"

#include "data/phantom/phantom.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct work {
    struct long_path folder, scan, volume;
    struct paths phantom, command; /* the words of two command lines */
    double *seconds;
    struct sequence written;
    struct image slices, truth;
};

const char *stopwatch_place(void)
{
    const char *place = getenv("TMPDIR");
    return place && place[0] ? place : "/dev/shm";
}

/* The lab's cone keeps its angle at any size. */
static sartre_status begin_line(struct paths *line, const char *command, struct bench_job job,
                                const struct bench_result *shape, struct error *error)
{
    TRY(paths_add(line, error, "sartre"));
    TRY(paths_add(line, error, "%s", command));
    TRY(paths_add(line, error, "--quiet"));
    TRY(paths_add(line, error, "--views=%d", shape->views));
    if (job.beam != BEAM_CONE)
        return SARTRE_OK;
    TRY(paths_add(line, error, "--beam=cone"));
    TRY(paths_add(line, error, "--sod=100"));
    TRY(paths_add(line, error, "--sdd=600"));
    return paths_add(line, error, "--pixel=%.9g", 200.0 / shape->grid.nx);
}

static sartre_status write_lines(struct work *work, struct bench_job job,
                                 const struct options *options, const struct bench_result *shape,
                                 struct error *error)
{
    const struct grid *grid = &shape->grid;
    TRY(begin_line(&work->phantom, "phantom", job, shape, error));
    TRY(paths_add(&work->phantom, error, "--size=%dx%dx%d", grid->nx, grid->ny, grid->nz));
    TRY(paths_add(&work->phantom, error, "--projections=%s", work->scan.text));

    struct paths *line = &work->command;
    TRY(begin_line(line, "reconstruct", job, shape, error));
    TRY(paths_add(line, error, "%s", work->scan.text));
    TRY(paths_add(line, error, "--output=%s", work->volume.text));
    TRY(paths_add(line, error, "--algorithm=fbp"));
    if (job.corrects) {
        TRY(paths_add(line, error, "--center=auto"));
        TRY(paths_add(line, error, "--remove-stripes"));
    }
    for (int i = 0; i < options->given_count; i++) {
        const struct given *given = &options->given[i];
        if (option_named(given->option->name, FOR_RECONSTRUCT) == given->option &&
            !option_named(given->option->name, FOR_METRICS))
            TRY(paths_add(line, error, "--%s=%s", given->option->name, given->text));
    }
    return SARTRE_OK;
}

/* Runs this program again. The command prints its own errors. */
static sartre_status run_line(const struct paths *line, double *seconds, struct error *error)
{
    char **words;
    TRY(ALLOCATE(words, line->count + 1, error));
    memcpy(words, line->list, sizeof *words * (size_t)line->count);
    const double start = seconds_now();
    pid_t child;
    int status = -1;
    const int code = posix_spawn(&child, "/proc/self/exe", NULL, NULL, words, environ);
    while (code == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    *seconds = seconds_now() - start;
    free(words);
    if (code != 0)
        return FAIL(error, "cannot start 'sartre %s': %s", line->list[1], strerror(code));
    if (status != 0)
        return FAIL(error,
                    "'sartre %s' did not finish; if %s is full, name another folder in TMPDIR",
                    line->list[1], stopwatch_place());
    return SARTRE_OK;
}

static sartre_status score(struct work *work, struct bench_result *result, struct error *error)
{
    char *path = work->volume.text;
    TRY(sequence_open(&work->written, &(struct paths){&path, 1}, &(struct paths){0}, NULL, error));
    TRY(reader_load(&work->written.stored, &work->slices, error));
    TRY(phantom_volume(phantom_shepp_logan(), &result->grid, &work->truth, error));
    if (image_count(&work->slices) != image_count(&work->truth))
        return FAIL(error, "the command's volume does not have the phantom's size");
    result->error = image_difference(&work->slices, &work->truth);
    result->passed = result->error < 0.5; /* an empty volume has an error of 1 */
    return SARTRE_OK;
}

static sartre_status time_command(struct work *work, int runs, struct bench_result *result,
                                  struct error *error)
{
    TRY(ALLOCATE(work->seconds, runs, error));
    TRY(run_line(&work->phantom, work->seconds, error));
    for (int i = 0; i < runs; i++) {
        unlink(work->volume.text);
        TRY(run_line(&work->command, &work->seconds[i], error));
    }
    unlink(work->scan.text);
    const int skipped = runs > 1; /* the first run may compile the kernels */
    result->seconds = summarize(work->seconds + skipped, runs - skipped).median;
    TRY(score(work, result, error));
    result->gups = (double)image_count(&work->truth) * result->views / result->seconds / 1e9;
    return SARTRE_OK;
}

static void outlast(int signal)
{
    (void)signal;
}

/* An interrupt stops the command, and this process lives on to remove the gigabytes of files. */
sartre_status stopwatch_run(struct bench_job job, struct bench_settings settings,
                            const struct options *options, struct bench_result *result,
                            struct error *error)
{
    const int size = settings.size ? settings.size : job.size;
    const int slices = job.slices ? MAX(divide_up(job.slices * size, job.size), 2) : size;
    *result = (struct bench_result){.grid = {size, size, slices, 1, 1},
                                    .views = divide_up(job.views * size, job.size)};
    struct work work = {.folder = path_join(stopwatch_place(), "sartre-bench-XXXXXX")};
    if (!mkdtemp(work.folder.text))
        return cannot_write(stopwatch_place(), error);
    work.scan = path_join(work.folder.text, "scan.tif");
    work.volume = path_join(work.folder.text, "volume.tif");
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = outlast, .sa_flags = SA_RESTART}, &before);

    sartre_status status = write_lines(&work, job, options, result, error);
    if (status == SARTRE_OK)
        status = time_command(&work, settings.iterations, result, error);
    unlink(work.scan.text);
    unlink(work.volume.text);
    rmdir(work.folder.text);
    sigaction(SIGINT, &before, NULL);
    paths_free(&work.phantom);
    paths_free(&work.command);
    free(work.seconds);
    sequence_close(&work.written);
    image_free(&work.slices);
    image_free(&work.truth);
    return status;
}
