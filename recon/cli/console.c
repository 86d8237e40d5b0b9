#include "recon/cli/console.h"

#include "recon/host.h"

#include <stdio.h>
#include <unistd.h>

/* On a terminal the progress line is rewritten in place, and other lines first erase it. */
static const char *fresh_line(void)
{
    return isatty(STDERR_FILENO) ? "\r\033[K" : "";
}

static void say(void *context, const char *line)
{
    (void)context;
    fprintf(stderr, "%ssartre: %s\n", fresh_line(), line);
}

const struct notes console_notes = {say, NULL};

void console_error(const struct error *error)
{
    dprintf(STDERR_FILENO, "%ssartre: %s\n", fresh_line(), error->message);
}

void console_mute(void)
{
    FILE *nowhere = fopen("/dev/null", "w");
    stderr = nowhere ? nowhere : stderr;
}

static void print_method(FILE *file, const struct method *method)
{
    fprintf(file, "\nmethod  %s", algorithm_names[method->algorithm]);
    if (method->algorithm == ALGORITHM_FBP)
        fprintf(file, ", %s filter", window_names[method->window]);
    else
        fprintf(file, ", %d subset%s, relaxation %g%s%s%s", method->subsets,
                method->subsets > 1 ? "s" : "", method->relax,
                method->decay > 0 ? " and falling" : "",
                method->momentum == MOMENTUM_ON ? ", momentum" : "",
                method->start == START_FBP ? ", from fbp" : "");
    if (method->tv > 0)
        fprintf(file, ", total variation %.3g", method->tv);
    fputc('\n', file);
}

void print_plan(FILE *file, const struct problem *problem, const struct method *method,
                const struct hardware *hardware, const struct usage *usage)
{
    const struct geometry *geometry = problem->geometry;
    const struct grid *grid = &problem->grid, solved = grid_extend(*grid, problem->margins);
    fprintf(file, "scan    %s beam, %d views of %d x %d pixels\n", beam_names[geometry->beam],
            geometry->view_count, geometry->columns, geometry->rows);
    fprintf(file, "grid    %d x %d x %d voxels of %.4g mm", grid->nx, grid->ny, grid->nz,
            grid->voxel);
    if (solved.nx > grid->nx || solved.nz > grid->nz)
        fprintf(file, ", solved as %d x %d x %d", solved.nx, solved.ny, solved.nz);
    print_method(file, method);

    if (usage->chunk_count > 1)
        fprintf(file, "chunks  %d of %d slice%s, one after another, each as follows\n",
                usage->chunk_count, usage->chunk_height, usage->chunk_height > 1 ? "s" : "");
    fprintf(file, "host    %s of %s\n", size_text(usage->host_bytes).text,
            size_text(host_limit(hardware)).text);

    const struct device_list *devices = &hardware->devices;
    for (int i = 0; i < devices->count; i++) {
        const struct device_usage *use = &usage->devices[i];
        fprintf(file, "device  %d (%s)", devices->entries[i].index, devices->entries[i].name);
        fprintf(file, hardware->ranks.others > 0 ? " of rank %d: " : ": ",
                devices->entries[i].rank);
        if (use->kernels)
            fprintf(file, "slices %d:%d, %s of %s, %s kernels\n", use->slices.first,
                    use->slices.end, size_text(use->planned_bytes).text,
                    size_text(devices->entries[i].memory).text, use->kernels);
        else
            fputs("idle, since there are too few slices\n", file);
        if (use->streaming)
            fprintf(file, "        streams %s from %s of host memory, as %d slab%s\n",
                    streaming_names[use->streaming], size_text(use->host_bytes).text,
                    use->slab_count, use->slab_count > 1 ? "s" : "");
    }
    if (usage->planned_bytes == 0)
        return;
    fputs("links   ", file);
    if (usage->exchange.strategy)
        fprintf(file, "%s exchange in %s contexts, ", usage->exchange.strategy,
                contexts_names[usage->exchange.contexts]);
    fprintf(file, "every %s, %s an iteration\n", sync_names[usage->sync],
            size_text(usage->planned_bytes).text);
}

static void print_job(void *context, struct usage usage)
{
    struct progress *progress = context;
    progress->chunk_count = usage.chunk_count;
    print_plan(stderr, progress->problem, progress->method, progress->hardware, &usage);
}

static void print_duration(double seconds)
{
    const long whole = lround(seconds);
    if (whole < 60)
        fprintf(stderr, "%.1f s", seconds);
    else if (whole < 3600)
        fprintf(stderr, "%ld min %02ld s", whole / 60, whole % 60);
    else
        fprintf(stderr, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

static void print_iteration(void *context, int number, struct iteration iteration)
{
    struct progress *progress = context;
    const int most = iteration.is_last ? number : progress->method->iterations;
    const int left = most - number +
                     (progress->chunk_count - 1 - iteration.chunk) * progress->method->iterations;
    const bool in_place = isatty(STDERR_FILENO), is_first = progress->seconds == 0;
    progress->seconds += iteration.seconds;
    /* A log gets a line a second at most. */
    if (!in_place && !is_first && left > 0 && progress->seconds < progress->last_line + 1)
        return;
    progress->last_line = progress->seconds;
    fputs(fresh_line(), stderr);
    if (progress->chunk_count > 1)
        fprintf(stderr, "chunk %d/%d  ", iteration.chunk + 1, progress->chunk_count);
    fprintf(stderr, "iteration %d/%d  residual %.4g  ", number, most, iteration.residual);
    print_duration(left > 0 ? left * iteration.seconds : progress->seconds);
    fputs(left == 0                         ? " in all"
          : progress->method->tolerance > 0 ? " left at most"
                                            : " left",
          stderr);
    if (left == 0 || !in_place)
        fputc('\n', stderr);
}

struct monitor progress_monitor(struct progress *progress)
{
    return (struct monitor){print_job, print_iteration, .context = progress};
}
