#include "recon/job/progress.h"

#include "recon/chunks.h"
#include "recon/host.h"
#include "recon/job/units.h"

static const char *plural(int count)
{
    return count > 1 ? "s" : "";
}

static void tell_method(const struct notes *notes, const struct method *method)
{
    const char *name = algorithm_names[method->algorithm];
    char tv[48] = "";
    if (method->tv > 0)
        snprintf(tv, sizeof tv, ", total variation %.3g", method->tv);
    if (method->algorithm == ALGORITHM_FBP)
        tell(notes, SARTRE_SUMMARY, "method  %s, %s filter%s", name, window_names[method->window],
             tv);
    else
        tell(notes, SARTRE_SUMMARY, "method  %s, %d subset%s, relaxation %g%s%s%s%s", name,
             method->subsets, plural(method->subsets), method->relax,
             method->decay > 0 ? " and falling" : "",
             method->momentum == MOMENTUM_ON ? ", momentum" : "",
             method->start == START_FBP ? ", from fbp" : "", tv);
}

static void tell_device(const struct notes *notes, const struct hardware *hardware, int index,
                        const struct device_usage *use)
{
    const struct device_info *device = &hardware->devices.entries[index];
    char rank[32] = "";
    if (hardware->ranks.others > 0)
        snprintf(rank, sizeof rank, " of rank %d", device->rank);
    if (use->kernels)
        tell(notes, SARTRE_SUMMARY, "device  %d (%s)%s: slices %d:%d, %s of %s, %s kernels",
             device->index, device->name, rank, use->slices.first, use->slices.end,
             size_text(use->planned_bytes).text, size_text(device->memory).text, use->kernels);
    else
        tell(notes, SARTRE_SUMMARY, "device  %d (%s)%s: idle, since there are too few slices",
             device->index, device->name, rank);
    if (use->streaming)
        tell(notes, SARTRE_SUMMARY, "        streams %s from %s of host memory, as %d slab%s",
             streaming_names[use->streaming], size_text(use->host_bytes).text, use->slab_count,
             plural(use->slab_count));
}

static void tell_links(const struct notes *notes, const struct usage *usage)
{
    char path[128] = "";
    if (usage->exchange.strategy)
        snprintf(path, sizeof path, "%s exchange in %s contexts, ", usage->exchange.strategy,
                 contexts_names[usage->exchange.contexts]);
    tell(notes, SARTRE_SUMMARY, "links   %severy %s, %s an iteration", path,
         sync_names[usage->sync], size_text(usage->planned_bytes).text);
}

void progress_tell_plan(const struct notes *notes, const struct job *job, const struct usage *usage)
{
    const struct geometry *geometry = job->problem.geometry;
    const struct grid *grid = &job->problem.grid, solved = grid_extend(*grid, job->problem.margins);
    char margins[64] = "";
    if (solved.nx > grid->nx || solved.nz > grid->nz)
        snprintf(margins, sizeof margins, ", solved as %d x %d x %d", solved.nx, solved.ny,
                 solved.nz);
    units_tell(notes, &job->scan.setup, job->in_pixels);
    tell(notes, SARTRE_SUMMARY, "scan    %s beam, %d views of %d x %d pixels",
         beam_names[geometry->beam], geometry->view_count, geometry->columns, geometry->rows);
    tell(notes, SARTRE_SUMMARY, "grid    %d x %d x %d voxels of %s%s", grid->nx, grid->ny, grid->nz,
         length_text(grid->voxel, 4, job->in_pixels).text, margins);
    tell_method(notes, &job->method);
    if (usage->chunk_count > 1)
        tell(notes, SARTRE_SUMMARY, "chunks  %d of %d slice%s, one after another, each as follows",
             usage->chunk_count, usage->chunk_height, plural(usage->chunk_height));
    if (usage->chunk_count > 1 && job->method.tv > 0 && usage->chunk_height < TV_OVERLAP)
        warn(notes,
             "warning: with --tv each chunk solves %d more slices, which is slow for so thin a "
             "one; raise --host-memory",
             2 * TV_OVERLAP);
    tell(notes, SARTRE_SUMMARY, "host    %s of %s", size_text(usage->host_bytes).text,
         size_text(host_limit(&job->hardware)).text);
    for (int i = 0; i < job->hardware.devices.count; i++)
        tell_device(notes, &job->hardware, i, &usage->devices[i]);
    if (usage->planned_bytes > 0)
        tell_links(notes, usage);
}

static bool report_start(void *context, struct usage usage)
{
    struct progress *progress = context;
    progress->chunks = usage.chunk_count;
    if (progress->chunk++ == 0)
        progress_tell_plan(&progress->listener->notes, progress->job, &usage);
    return listener_cancels(progress->listener,
                            (sartre_progress){SARTRE_STARTED, progress->chunk, progress->chunks,
                                              .iterations = progress->job->method.iterations});
}

static bool report_iteration(void *context, int number, struct iteration iteration)
{
    const struct progress *progress = context;
    const int usual = progress->job->method.iterations, most = iteration.is_last ? number : usual;
    const double left = most - number + (double)(progress->chunks - progress->chunk) * usual;
    return listener_cancels(progress->listener,
                            (sartre_progress){SARTRE_ITERATED, progress->chunk, progress->chunks,
                                              number, most, iteration.residual, iteration.seconds,
                                              left * iteration.seconds});
}

struct monitor progress_monitor(struct progress *progress)
{
    return (struct monitor){report_start, report_iteration, .context = progress};
}
