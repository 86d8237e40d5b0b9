#include "recon/job/job.h"

#include "data/prep/coverage.h"
#include "recon/job/run/host_memory.h"
#include "recon/job/setup.h"
#include "recon/job/steps.h"

static sartre_status note_unmeasured(const struct job *job, const struct notes *notes,
                                     struct error *error)
{
    struct coverage coverage;
    TRY(coverage_of(&job->scan.geometry, &job->problem.grid, &coverage, error));
    double radius = INFINITY;
    if (coverage.missing == 0 && coverage.missing_far > 0)
        TRY(object_radius(&job->problem.projections, &job->scan.geometry, &radius, error));
    const char *effect = !method_iterates(&job->method)
                             ? "fbp will streak, and os-sart copes better"
                             : "edges along those will be smeared";
    if (coverage.missing > 0)
        warn(notes, "warning: %.0f of the 180 degrees of lines are missing from the scan; %s",
             coverage.missing, effect);
    else if (coverage.missing_far > 0 && radius > coverage.near)
        warn(notes,
             "warning: the detector is offset but the turn is not full, so further than %s from "
             "the axis %.0f of the 180 degrees of lines are missing; %s",
             length_text(coverage.near, 3, job->in_pixels).text, coverage.missing_far, effect);
    return SARTRE_OK;
}

/* Finds the margins, and leaves out the rays that do not see the grid. */
static sartre_status extend(struct job *job, const struct options *options, struct error *error)
{
    struct problem *problem = &job->problem;
    TRY(note_unmeasured(job, &options->observer.notes, error));
    if (!method_iterates(&job->method)) /* in FBP no voxel depends on another */
        return SARTRE_OK;
    TRY(fade_for_offset(&job->scan.geometry, error));
    TRY(extend_for_grid(options->extend, framing_context(&job->framing), &job->selection,
                        &problem->projections, &job->scan.geometry, &problem->grid,
                        &problem->margins, error));
    if (options->extend == EXTEND_AUTO)
        checkpoint_recall_margins(&options->checkpointing, &problem->grid, &problem->margins);
    return SARTRE_OK;
}

/* From the scan's reader to a problem and a complete method. A draft reads no pixel and says
 * nothing, so it has no margins. */
static sartre_status pose_problem(struct job *job, const struct options *options, bool is_draft,
                                  struct error *error)
{
    struct problem *problem = &job->problem;
    struct geometry *geometry = &job->scan.geometry;
    problem->geometry = geometry;
    if (!job->simulated.values)
        TRY(frame_scan(&job->framing, &job->scan, options, geometry, problem, error));
    if (resample_for_grid(&job->resampling, &problem->projections, geometry, &problem->grid) &&
        !is_draft)
        tell(&options->observer.notes, SARTRE_REMARK,
             "resampling the detector from %d x %d to %d x %d pixels to match the voxel",
             job->resampling.from.columns, job->resampling.from.rows, geometry->columns,
             geometry->rows);
    if (!is_draft)
        TRY(extend(job, options, error));
    /* A part of the whole volume gets the defaults of the whole, as far as it is solved. */
    struct grid paced = problem->grid;
    const double field = geometry->columns * geometry_pitch(geometry).column / paced.voxel;
    paced.nx = MAX(paced.nx, (int)fmin(grid_extend(paced, problem->margins).nx, field));
    return method_complete(&job->method, geometry, &paced, error);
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

sartre_status job_open(struct job *job, const struct options *options,
                       const char *const paths[OUT_COUNT], struct error *error)
{
    struct scan *scan = &job->scan;
    struct problem *problem = &job->problem;
    *problem = (struct problem){.geometry = &scan->geometry,
                                .needs_range = options->output && options->sixteen_bits &&
                                               options->window[0] == options->window[1]};
    const bool simulated = options->source.inputs.count == 0 && !options->source.array;
    const struct sequence *inputs[] = {&scan->views, &scan->flats, &scan->darks, &job->start_files,
                                       NULL};
    job->method = options->method;
    TRY(setup_devices(options, &job->hardware, error));
    job->source = options->source;
    job->source.any_level = span_count(options->corrections.air[0]) > 0 || options->stated;
    job->source.few_rows = span_count(options->rows) > 0;
    job->centering.center = NAN;
    job->source.room = host_room(&job->hardware);
    job->source.peers = ranks_as_peers(&job->hardware.ranks);
    TRY(start_open(job, options, error));
    TRY((simulated ? simulation_open : input_open)(job, options, error));
    TRY(outputs_claim(&job->outputs, paths, options, inputs, error));
    TRY(setup_weights(options, scan->geometry.beam, &job->hardware, error));
    if (!simulated && !options->only_plan && options->centers.count == 0)
        TRY(check_memory(job, options, error));

    TRY((simulated ? simulation_run : input_read)(job, options, error));
    TRY(pose_problem(job, options, false, error));
    TRY(start_read(job, &options->observer.notes, error));
    const bool selected = method_iterates(&job->method) && job->framing.is_cut;
    return method_weigh_prior(&job->method,
                              selected ? &job->selection.window.from : &problem->projections,
                              &scan->geometry, error);
}

void job_close(struct job *job)
{
    outputs_discard(&job->outputs);
    selection_free(&job->selection);
    corrector_close(&job->corrector);
    sequence_close(&job->start_files);
    image_free(&job->simulated);
    phantom_free(&job->phantom);
    scan_close(&job->scan);
}
