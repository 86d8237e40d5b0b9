#include "recon/job/job.h"

#include "recon/job/run/host_memory.h"
#include "recon/job/setup.h"
#include "recon/job/steps.h"

/* From the scan's reader to a problem and a complete method. A draft reads no pixel and says
 * nothing, so it has no margins. */
static sartre_status pose_problem(struct job *job, const struct options *options, bool is_draft,
                                  struct error *error)
{
    struct problem *problem = &job->problem;
    struct geometry *geometry = &job->scan.geometry;
    problem->geometry = geometry;
    const struct unframed unframed = {is_draft ? (struct page_reader){0} : problem->projections,
                                      geometry_pitch(geometry)};
    if (!job->simulated.values)
        TRY(frame_scan(&job->framing, &job->scan, options, geometry, problem, error));
    else
        job->framing.region.grid = problem->grid;
    if (resample_for_grid(&job->resampling, &problem->projections, geometry, &problem->grid) &&
        !is_draft)
        tell(&options->observer.notes, SARTRE_REMARK,
             "resampling the detector from %d x %d to %d x %d pixels to match the voxel",
             job->resampling.from.columns, job->resampling.from.rows, geometry->columns,
             geometry->rows);
    TRY(coverage_of(geometry, &problem->grid, &job->coverage, error));
    if (!is_draft) {
        TRY(metal_remove(job, &options->observer.notes, error));
        TRY(settle_extent(job, options, error));
    }
    return choose_method(job, options, &unframed, error);
}

/* Refuses at once a job that is too large. The centre and the margins can only add to the draft. */
static sartre_status check_memory(const struct job *job, const struct options *options,
                                  struct error *error)
{
    struct job draft = *job;
    struct usage usage;
    struct error refusal;
    draft.problem.projections = scan_reader(&job->scan, &job->source);
    TRY(geometry_copy(&draft.scan.geometry, &job->scan.geometry, error));
    sartre_status status = pose_problem(&draft, options, true, error);
    if (status == SARTRE_OK)
        status =
            reconstruct_plan(job_as_run(&draft, (struct observer){0}), &usage, &refusal, error);
    geometry_free(&draft.scan.geometry);
    return status == SARTRE_OK && refusal.message[0] ? REFUSE(error, "%s", refusal.message)
                                                     : status;
}

/* From all rows, where --rows has selected some of a cone's. */
static sartre_status weigh_prior(struct job *job, struct error *error)
{
    struct problem whole = job->problem;
    struct ray_weights weights = job->weight_readers.weights;
    if (method_iterates(&job->method) && job->framing.is_cut) {
        whole.projections = weights.projections = job->selection.window.from;
        weights.variances = job->weight_readers.selected.from;
        whole.weights = ray_weights_reader(&weights);
    }
    return method_weigh_prior(&job->method, &whole, error);
}

static void choose_source(struct job *job, const struct options *options)
{
    job->source = options->source;
    job->source.any_level = span_count(options->corrections.air[0]) > 0 || options->stated;
    const bool is_format_1 = resumes_format_1(options);
    job->source.keeps_faults |= is_format_1;
    job->source.is_repeat = options->stated || is_format_1;
    job->source.few_rows = span_count(options->rows) > 0;
    job->centering.center = NAN;
    job->source.room = host_room(&job->hardware);
    job->source.peers = ranks_as_peers(&job->hardware.ranks);
}

sartre_status job_read(struct job *job, const struct options *options, struct error *error)
{
    job->method = method_default();
    job->hardware.host_memory = options->host_memory;
    choose_source(job, options);
    TRY(input_open(job, options, error));
    return input_read(job, options, error);
}

sartre_status job_open(struct job *job, const struct options *options,
                       const char *const paths[OUT_COUNT], struct error *error)
{
    struct scan *scan = &job->scan;
    struct problem *problem = &job->problem;
    *problem = (struct problem){.geometry = &scan->geometry,
                                .needs_range = options->output && options->sixteen_bits &&
                                               options->window[0] == options->window[1]};
    const bool simulated = options->source.inputs.count == 0 && !options->source.array;
    const struct sequence *inputs[] = {&scan->views,
                                       &scan->flats,
                                       &scan->darks,
                                       &job->start_files,
                                       &job->weight_readers.file.pages,
                                       NULL};
    job->method = options->method;
    TRY(setup_devices(options, &job->hardware, error));
    choose_source(job, options);
    TRY(start_open(job, options, error));
    TRY((simulated ? simulation_open : input_open)(job, options, error));
    TRY(ray_weights_open(job, options, error));
    TRY(outputs_claim(&job->outputs, paths, options, inputs, error));
    TRY(setup_weights(options, scan->geometry.beam, &job->hardware, error));
    if (!simulated && !options->only_plan && options->centers.count == 0)
        TRY(check_memory(job, options, error));

    TRY((simulated ? simulation_run : input_read)(job, options, error));
    TRY(find_body(job, options, error));
    TRY(metal_survey(job, options, error));
    TRY(pose_problem(job, options, false, error));
    ray_weights_follow(job);
    const struct grid *region = &job->framing.region.grid;
    if (region->nx < problem->grid.nx || region->ny < problem->grid.ny)
        tell(
            &options->observer.notes, SARTRE_REMARK,
            "the region of %d x %d voxels is cut out of a grid on the axis, which holds the object "
            "round it too",
            region->nx, region->ny);
    TRY(start_read(job, &options->observer.notes, error));
    return weigh_prior(job, error);
}

void job_close(struct job *job)
{
    outputs_discard(&job->outputs);
    body_free(&job->body);
    metal_free(&job->metal);
    selection_free(&job->selection);
    corrector_close(&job->corrector);
    sequence_close(&job->start_files);
    weight_file_close(&job->weight_readers.file);
    image_free(&job->simulated);
    phantom_free(&job->phantom);
    scan_close(&job->scan);
}
