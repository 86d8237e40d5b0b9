/* A reconstruction from its options to its outputs. */

#include "data/checksum.h"
#include "recon/job/job.h"
#include "recon/job/report.h"
#include "recon/job/run/host_memory.h"
#include "recon/job/run/run.h"

#include <stdlib.h>
#include <string.h>

struct work {
    struct job job;
    struct run_record record;
    struct sections sections;
    char *settings;
    json_t *report;
};

static sartre_status solve(const struct options *options, struct work *work,
                           const struct page_writer *writer, struct error *error)
{
    struct run run = job_as_run(&work->job, options->observer);
    const struct metal *metal = &work->job.metal;
    struct metal_pasting pasting = {&metal->voxels, metal->margins,
                                    (float)work->job.method.limits.high, writer};
    const struct page_writer with_metal = metal_pasting_writer(&pasting);
    run.writer = &with_metal;
    run.writing_turns = outputs_turns(&work->job.outputs, &work->job.framing.region.grid);
    run.checkpointing = options->checkpointing;
    run.checkpointing.replace = options->force;
    run.checkpointing.settings = work->settings;
    units_tell(&options->observer.notes, &work->job.scan.setup, work->job.in_pixels);
    return reconstruct(run, &work->record, error);
}

static sartre_status try_centers(const struct options *options, struct work *work,
                                 const struct page_writer *writer, struct error *error)
{
    const struct job *job = &work->job;
    const struct orbit *orbit = &job->scan.orbit;
    const struct series centers = options->centers;
    const double last = centers.first + (centers.count - 1) * centers.step;
    const struct shifts shifts = {(centers.first - orbit->center) * orbit->pixel,
                                  centers.step * orbit->pixel, centers.count};
    TRY(sweep_centers(&job->problem, &job->method, &job->hardware, shifts, &work->record.volume,
                      error));
    tell(&options->observer.notes, SARTRE_REMARK,
         "%d pages: the first has the centre at %g, each next one %g further, the last at %g",
         centers.count, centers.first, centers.step, last);
    return writer_take(writer, &work->record.volume, error);
}

static sartre_status draw_preview(const struct options *options, const struct work *work,
                                  struct picture *picture, struct error *error)
{
    const struct job *job = &work->job;
    const struct grid *grid = &job->framing.region.grid;
    const struct grey_window window = {(float)options->window[0], (float)options->window[1]};
    const struct series centers = options->centers;
    if (centers.count == 0)
        return picture_create(picture, &(struct panel_row){&work->sections, window}, 1, grid,
                              job->in_pixels, error);
    const struct sweep sweep = {&work->record.volume, centers.first, centers.step, window};
    return contact_sheet_create(picture, &sweep, grid->voxel, job->in_pixels, error);
}

static sartre_status deliver(const struct options *options, struct work *work, struct error *error)
{
    struct job *job = &work->job;
    const struct ranks *ranks = &options->ranks;
    ranks_combine(ranks, MAX_UNSIGNED, job->scan.dropped,
                  (int64_t)job->scan.geometry.view_count * span_count(job->scan.rows));
    for (int i = 0; i < work->sections.count; i++)
        ranks_combine(ranks, SUM_FLOATS, work->sections.planes[i].values,
                      image_count(&work->sections.planes[i]));
    outputs_pool(&job->outputs);
    if (ranks->rank > 0)
        return SARTRE_OK;
    scan_name_blank_views(&job->scan, &options->observer.notes);
    const int64_t dropped = scan_dropped_rays(&job->scan);
    if (dropped > 0)
        warn(&options->observer.notes,
             "left out %lld rays: not finite, absurdly large, no brighter than the dark level, or "
             "from a dead pixel",
             (long long)dropped);
    if (options->host_memory > 0 && !options->source.array && host_peak() > options->host_memory)
        warn(&options->observer.notes,
             "warning: with the program and the OpenCL driver, the run took %s, which is more than "
             "--host-memory",
             size_text(host_peak()).text);
    struct contents contents = {0};
    if (options->preview)
        TRY(draw_preview(options, work, &contents.preview, error));
    work->report =
        report_merge(report_reconstruction(job, &work->record), report_settings(job, options));
    if (options->report)
        contents.texts[OUT_REPORT] = json_text(json_incref(work->report), true);
    if (options->trace) {
        json_t *trace = trace_create();
        trace_add(trace, work->record.usage.exchange.strategy, &job->hardware.devices,
                  &work->record);
        contents.texts[OUT_TRACE] = json_text(trace, false);
    }
    return outputs_deliver(&job->outputs, contents, error);
}

/* A launcher can also give each task a scan of its own. */
static sartre_status check_ranks_agree(const struct options *options, const char *settings,
                                       struct error *error)
{
    if (options->ranks.others == 0)
        return SARTRE_OK;
    const uint32_t sum = checksum(checksum(0, settings, (int64_t)strlen(settings)), options->output,
                                  (int64_t)strlen(options->output));
    unsigned extremes[] = {sum, ~sum};
    ranks_combine(&options->ranks, MAX_UNSIGNED, extremes, COUNT(extremes));
    if (extremes[0] != ~extremes[1])
        return REFUSE(error, "the ranks were given different jobs, but all share one volume; give "
                             "them the same, or launch each alone");
    return SARTRE_OK;
}

static sartre_status record_settings(const struct options *options, struct work *work,
                                     struct error *error)
{
    json_t *settings = settings_of(&work->job, options);
    work->job.outputs.settings = work->settings =
        json_dumps(settings, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_SORT_KEYS);
    json_decref(settings);
    return work->settings ? check_ranks_agree(options, work->settings, error)
                          : FAIL(error, "out of host memory");
}

static sartre_status check_usage(const struct options *options, bool has_writer,
                                 struct error *error)
{
    const bool sweeping = options->centers.count > 0;
    if (!options->source.array && options->source.inputs.count == 0)
        return REFUSE(error, "no input given; set \"input\" to the scan's file or folder");
    if (!has_writer && !options->output && !(sweeping && options->preview))
        return REFUSE(error, "no output given; add -o VOLUME.tif or -o FOLDER/");
    if (!options->checkpointing.folder &&
        (options->checkpointing.resume || options->checkpointing.every > 0))
        return REFUSE(error, "--resume and --checkpoint-every need --checkpoint FOLDER");
    if (sweeping && (options->report || options->trace))
        return REFUSE(error, "--center-sweep writes only its slices and their --preview; leave out "
                             "--report and --trace");
    if (options->ranks.others > 0 && (sweeping || options->trace))
        return REFUSE(error, "--center-sweep and --trace are for one rank; leave out mpirun");
    if (options->ranks.others > 0 && options->exchange.strategy)
        warn(&options->observer.notes,
             "on several ranks the exchange goes through MPI, so --exchange is not used");
    return SARTRE_OK;
}

/* So that a sweep can be added to any command. Its grid is that of the centre in its middle. */
static void turn_into_sweep(struct options *options)
{
    const struct method given = options->method;
    const struct series centers = options->centers;
    options->method = (struct method){ALGORITHM_FBP, .limits = given.limits, .window = given.window,
                                      given.cutoff};
    options->setup.center_auto = false;
    if (!options->setup.vectors)
        options->setup.orbit.center = centers.first + (centers.count - 1) * centers.step / 2;
}

static sartre_status run_with(const struct options *given, const struct page_writer *callers,
                              struct work *work, struct error *error)
{
    struct options options = *given;
    struct job *job = &work->job;
    const bool sweeping = options.centers.count > 0;
    TRY(check_usage(&options, callers != NULL, error));
    if (sweeping)
        turn_into_sweep(&options);
    const char *paths[OUT_COUNT] = {[OUT_VOLUME] = options.output,
                                    [OUT_PREVIEW] = options.preview,
                                    [OUT_REPORT] = options.report,
                                    [OUT_TRACE] = options.trace};
    TRY(job_open(job, &options, paths, error));
    TRY(record_settings(&options, work, error));

    job->outputs.middle = (vec3){options.origin[0], options.origin[1], job->framing.rise};
    struct writers writers = {0};
    if (callers)
        writers.list[writers.count++] = *callers;
    if (options.output)
        writers.list[writers.count++] =
            outputs_volume_writer(&job->outputs, &job->framing.region.grid, job->in_pixels);
    if (options.preview && !sweeping)
        writers.list[writers.count++] = sections_writer(&work->sections, job->problem.geometry);
    const struct page_writer writer = region_writer(&job->framing.region, writer_to_all(&writers));
    TRY((sweeping ? try_centers : solve)(&options, work, &writer, error));
    return deliver(&options, work, error);
}

sartre_status job_execute(const struct options *options, const struct page_writer *writer,
                          json_t **report, struct error *error)
{
    struct work work = {0};
    const sartre_status status = run_with(options, writer, &work, error);
    if (status == SARTRE_OK && report)
        *report = json_incref(work.report);
    json_decref(work.report);
    sections_free(&work.sections);
    record_free(&work.record);
    job_close(&work.job);
    free(work.settings);
    return status;
}
