#include "recon/job/job.h"

#include "data/prep/coverage.h"
#include "data/sample.h"
#include "recon/host.h"
#include "recon/job/input.h"
#include "recon/job/setup.h"
#include "recon/job/simulation.h"
#include "recon/saving.h"

#include <string.h>

static sartre_status open_start(struct job *job, const struct options *options, struct error *error)
{
    const char *name = options->init;
    if (!name || strcmp(name, "zero") == 0)
        return SARTRE_OK;
    job->method.start = strcmp(name, "fbp") == 0 ? START_FBP : START_GIVEN;
    if (job->method.start == START_FBP)
        return SARTRE_OK;
    char *path = (char *)name;
    return sequence_open(&job->start_files, &(struct paths){&path, 1}, &(struct paths){0},
                         &options->listener.notes, error);
}

static sartre_status read_start(struct job *job, const struct notes *notes, struct error *error)
{
    if (job->method.start != START_GIVEN)
        return SARTRE_OK;
    const char *name = job->start_files.files.list[0];
    const struct page_reader *start = &job->start_files.stored;
    const struct grid *grid = &job->problem.grid;
    if (start->columns != grid->nx || start->rows != grid->ny || start->pages != grid->nz)
        return REFUSE(
            error, "%s: is %d x %d x %d voxels, but the grid is %d x %d x %d; --init must match it",
            name, start->columns, start->rows, start->pages, grid->nx, grid->ny, grid->nz);
    TRY(units_convert(&job->start, &job->start_files, grid, job->in_pixels, notes, error));
    job->problem.start = job->start.reader;
    if (job->hardware.ranks.rank > 0)
        return SARTRE_OK;
    struct statistics values;
    TRY(sample_statistics(&job->problem.start, (struct span){0, grid->nz}, &values, error));
    if (values.finite < (int64_t)grid->nx * grid->ny * grid->nz)
        return REFUSE(error, "%s: has values that are NaN or infinite; replace them", name);
    return SARTRE_OK;
}

static sartre_status plan_unread(const struct job *job, const struct options *options,
                                 struct geometry *geometry, struct error *refusal,
                                 struct error *error)
{
    struct problem problem = job->problem;
    struct method method = job->method;
    struct framing framing = {0};
    struct resampling resampling;
    struct usage usage;
    TRY(geometry_copy(geometry, &job->scan.geometry, error));
    problem.geometry = geometry;
    problem.projections = scan_reader(&job->scan, &job->source);
    TRY(frame_scan(&framing, &job->scan, options, geometry, &problem, error));
    TRY(method_complete(&method, geometry, &problem.grid, error));
    resample_for_grid(&resampling, &problem.projections, geometry, &problem.grid);
    return reconstruct_plan(&problem, &method, &job->hardware, &usage, refusal, error);
}

/* The centre and the margins, which need pixels, can only add to what this plan needs. */
static sartre_status check_memory(const struct job *job, const struct options *options,
                                  struct error *error)
{
    struct geometry geometry = {0};
    struct error refusal;
    const sartre_status status = plan_unread(job, options, &geometry, &refusal, error);
    geometry_free(&geometry);
    return status == SARTRE_OK && refusal.message[0] ? REFUSE(error, "%s", refusal.message)
                                                     : status;
}

static sartre_status note_unmeasured(const struct job *job, const struct notes *notes,
                                     struct error *error)
{
    struct coverage coverage;
    TRY(coverage_of(&job->scan.geometry, &job->problem.grid, &coverage, error));
    double radius = INFINITY;
    if (coverage.missing == 0 && coverage.missing_far > 0)
        TRY(object_radius(&job->problem.projections, &job->scan.geometry, &radius, error));
    const char *effect = job->method.algorithm == ALGORITHM_FBP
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

static sartre_status fit_to_grid(struct job *job, const struct options *options,
                                 struct error *error)
{
    struct problem *problem = &job->problem;
    struct geometry *geometry = &job->scan.geometry;
    if (resample_for_grid(&job->resampling, &problem->projections, geometry, &problem->grid))
        tell(&options->listener.notes, SARTRE_REMARK,
             "resampling the detector from %d x %d to %d x %d pixels to match the voxel",
             job->resampling.from.columns, job->resampling.from.rows, geometry->columns,
             geometry->rows);
    TRY(note_unmeasured(job, &options->listener.notes, error));
    if (job->method.algorithm == ALGORITHM_FBP) /* in which no voxel depends on another */
        return SARTRE_OK;
    TRY(fade_for_offset(geometry, error));
    return extend_for_grid(options->extend, framing_context(&job->framing), &job->selection,
                           &problem->projections, geometry, &problem->grid, &problem->margins,
                           error);
}

/* A part of the whole volume gets the defaults of the whole, as far as it is solved. */
static sartre_status complete_method(struct job *job, const struct options *options,
                                     struct error *error)
{
    struct problem *problem = &job->problem;
    const struct geometry *geometry = problem->geometry;
    const bool iterates = job->method.algorithm != ALGORITHM_FBP;
    if (iterates && options->extend == EXTEND_AUTO) {
        struct method method = job->method;
        TRY(method_complete(&method, geometry, &problem->grid, error));
        saving_recall_margins(&options->saving, &method, &problem->grid, &problem->margins);
    }
    struct grid paced = problem->grid;
    const double field = geometry->columns * geometry_pitch(geometry).column / paced.voxel;
    paced.nx = MAX(paced.nx, (int)fmin(grid_extend(paced, problem->margins).nx, field));
    TRY(method_complete(&job->method, geometry, &paced, error));
    const bool selected = iterates && job->framing.is_cut;
    return method_weigh_tv(&job->method,
                           selected ? &job->selection.window.from : &problem->projections, geometry,
                           error);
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
    TRY(open_start(job, options, error));
    TRY((simulated ? simulation_open : input_open)(job, options, error));
    TRY(outputs_claim(&job->outputs, paths, options, inputs, error));
    TRY(setup_weights(options, scan->geometry.beam, &job->hardware, error));
    if (!simulated && !options->only_plan && options->centers.count == 0)
        TRY(check_memory(job, options, error));

    TRY((simulated ? simulation_run : input_read)(job, options, error));
    TRY(read_start(job, &options->listener.notes, error));
    TRY(fit_to_grid(job, options, error));
    return complete_method(job, options, error);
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
