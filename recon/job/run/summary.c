/* The summary: what a run is, and what it takes. */
#include "recon/job/run/host_memory.h"
#include "recon/job/run/run.h"
#include "recon/solvers/settings.h"

#include <string.h>

static const char *plural(int count)
{
    return count > 1 ? "s" : "";
}

static void tell_problem(const struct notes *notes, const struct problem *problem, bool in_pixels)
{
    const struct geometry *geometry = problem->geometry;
    const struct grid *grid = &problem->grid, solved = grid_extend(*grid, problem->margins);
    char margins[64] = "";
    if (solved.nx > grid->nx || solved.nz > grid->nz)
        snprintf(margins, sizeof margins, ", solved as %d x %d x %d", solved.nx, solved.ny,
                 solved.nz);
    tell(notes, SARTRE_SUMMARY, "scan    %s beam, %d views of %d x %d pixels",
         beam_names[geometry->beam], geometry->view_count, geometry->columns, geometry->rows);
    tell(notes, SARTRE_SUMMARY, "grid    %d x %d x %d voxels of %s%s", grid->nx, grid->ny, grid->nz,
         length_text(grid->voxel, 4, in_pixels).text, margins);
}

/* The algorithm, and its active settings as options. */
static void tell_method(const struct notes *notes, const struct method *method)
{
    json_t *values = settings_values(method, SETTINGS_ACTIVE), *value;
    const char *name;
    char line[512] = "";
    json_object_del(values, "algorithm");
    json_object_foreach (values, name, value) {
        json_t *text = setting_text(value, json_is_integer(value) ? 7 : 3);
        snprintf(line + strlen(line), sizeof line - strlen(line), " --%s %s", name,
                 text ? json_string_value(text) : "");
        json_decref(text);
    }
    json_decref(values);
    tell(notes, SARTRE_SUMMARY, "method  %s%s", algorithm_names[method->algorithm], line);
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

static void tell_chunks(const struct notes *notes, const struct problem *problem,
                        const struct usage *usage)
{
    const double work =
        (double)usage->solved_slices / grid_extend(problem->grid, problem->margins).nz;
    char overlap[64] = "";
    if (work > 1.05)
        snprintf(overlap, sizeof overlap, ", which overlap for %.1f times the work", work);
    tell(notes, SARTRE_SUMMARY, "chunks  %d of %d slice%s%s; the largest is as follows",
         usage->chunk_count, usage->chunk_height, plural(usage->chunk_height), overlap);
    if (work > 3)
        warn(notes, "warning: chunks as thin as these are slow; give the job more memory");
}

void run_tell_summary(const struct run *run, const struct usage *usage)
{
    const struct notes *notes = &run->observer.notes;
    tell_problem(notes, run->problem, run->in_pixels);
    tell_method(notes, run->method);
    if (usage->chunk_count > 1)
        tell_chunks(notes, run->problem, usage);
    if (usage->chunk_count > 1 && run->method->algorithm == ALGORITHM_CGLS)
        warn(notes, "warning: cgls takes other steps in each chunk, which can leave seams between "
                    "them; give the job more memory, or use os-sart");
    tell(notes, SARTRE_SUMMARY, "host    %s of %s", size_text(usage->host_bytes).text,
         size_text(host_limit(run->hardware)).text);
    for (int i = 0; i < run->hardware->devices.count; i++)
        tell_device(notes, run->hardware, i, &usage->devices[i]);
    if (usage->planned_bytes > 0)
        tell_links(notes, usage);
}
