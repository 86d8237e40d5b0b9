#include "recon/job/job.h"

#include "data/sample.h"
#include "recon/host.h"
#include "recon/job/axis.h"
#include "recon/job/setup.h"
#include "recon/job/simulation.h"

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
    return stack_open(&job->start_files, &(struct paths){&path, 1}, &(struct paths){0},
                      &options->listener.notes, error);
}

static sartre_status read_start(struct job *job, const struct notes *notes, struct error *error)
{
    if (job->method.start != START_GIVEN)
        return SARTRE_OK;
    const char *name = job->start_files.files.list[0];
    const struct pages *pages = &job->start_files.pages;
    const struct grid *grid = &job->problem.grid;
    if (pages->width != grid->nx || pages->height != grid->ny || pages->count != grid->nz)
        return REFUSE(
            error, "%s: is %d x %d x %d voxels, but the grid is %d x %d x %d; --init must match it",
            name, pages->width, pages->height, pages->count, grid->nx, grid->ny, grid->nz);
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

/* What is wrong with the settings does not depend on the centre, so it shows before any pixel. */
static sartre_status open_scan(struct job *job, const struct options *options, struct error *error)
{
    struct scan *scan = &job->scan;
    struct method method = job->method;
    TRY(scan_open(scan, &job->source, &options->setup, &options->listener.notes, error));
    if (!scan->angles && (options->direction > DIRECTION_GIVEN || options->centers.count > 0))
        return REFUSE(error,
                      "--vectors is the whole geometry; leave out --direction and --center-sweep");
    const struct series centers = options->centers;
    const int columns = scan->geometry.columns;
    if (centers.first < -0.5 || centers.first + (centers.count - 1) * centers.step > columns - 0.5)
        return REFUSE(error, "--center-sweep leaves the detector; stay within 0:%d", columns - 1);
    if (options->bin > columns)
        return REFUSE(error, "--bin %d is more than the detector's %d columns; give less",
                      options->bin, columns);
    TRY(corrections_check(&options->corrections, &scan->geometry, error));
    TRY(units_check(options, &scan->setup, error));
    job->in_pixels = units_are_pixels(options, &scan->setup);
    TRY(setup_grid((const int[3]){options->size[0], options->size[1]}, options->voxel,
                   &scan->geometry, &job->problem.grid, error));
    return method_complete(&method, &scan->geometry, &job->problem.grid, error);
}

static sartre_status plan_unread(const struct job *job, const struct options *options,
                                 struct geometry *geometry, struct error *refusal,
                                 struct error *error)
{
    struct problem problem = job->problem;
    struct method method = job->method;
    struct resampling binning, resampling;
    struct usage usage;
    TRY(geometry_copy(geometry, &job->scan.geometry, error));
    problem.geometry = geometry;
    problem.projections = scan_reader(&job->scan, &job->source);
    resample_by_binning(&binning, &problem.projections, geometry, MAX(options->bin, 1));
    TRY(setup_grid(options->size, options->voxel, geometry, &problem.grid, error));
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

static sartre_status read_scan(struct job *job, const struct options *options, struct error *error)
{
    struct geometry *geometry = &job->scan.geometry;
    struct problem *problem = &job->problem;
    TRY(scan_read(&job->scan, &job->source, &problem->projections, &options->listener.notes,
                  error));
    TRY(settle_axis(job, options, error));
    TRY(corrector_open(&job->corrector, &options->corrections, geometry, &problem->projections,
                       error));
    resample_by_binning(&job->binning, &problem->projections, geometry, MAX(options->bin, 1));
    TRY(setup_grid(options->size, options->voxel, geometry, &problem->grid, error));
    return options->size[0] > 0 ? SARTRE_OK : widen_for_offset(&problem->grid, geometry, error);
}

static sartre_status note_missing_angles(const struct geometry *geometry, const struct notes *notes,
                                         struct error *error)
{
    struct redundancy redundancy;
    const sartre_status status = redundancy_create(&redundancy, geometry, error);
    redundancy_free(&redundancy);
    if (status == SARTRE_OK && redundancy.missing > 0)
        note(notes,
             "warning: %.0f degrees of the scan are missing, so fbp will streak; os-sart copes "
             "better",
             redundancy.missing);
    return status;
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
    if (job->method.algorithm == ALGORITHM_FBP) /* in which no voxel depends on another */
        return note_missing_angles(geometry, &options->listener.notes, error);
    TRY(fade_for_offset(geometry, error));
    return extend_for_grid(options->extend, &job->selection, &problem->projections, geometry,
                           &problem->grid, &problem->margins, error);
}

sartre_status job_open(struct job *job, const struct options *options,
                       const char *const paths[RESULT_COUNT], struct error *error)
{
    struct scan *scan = &job->scan;
    struct problem *problem = &job->problem;
    *problem = (struct problem){.geometry = &scan->geometry,
                                .needs_range = options->output && options->sixteen_bits &&
                                               options->window[0] == options->window[1]};
    const bool simulated = options->source.inputs.count == 0 && !options->source.array;
    const struct stack *inputs[] = {&scan->views, &scan->flats, &scan->darks, &job->start_files,
                                    NULL};
    job->method = options->method;
    TRY(setup_devices(options, &job->hardware, error));
    job->source = options->source;
    job->source.room = host_room(&job->hardware);
    job->source.peers = ranks_as_peers(&job->hardware.ranks);
    TRY(open_start(job, options, error));
    TRY((simulated ? simulation_open : open_scan)(job, options, error));
    TRY(results_claim(&job->results, paths, options, inputs, error));
    TRY(setup_weights(options, scan->geometry.beam, &job->hardware, error));
    if (!simulated && !options->only_plan && options->centers.count == 0)
        TRY(check_memory(job, options, error));

    TRY((simulated ? simulation_run : read_scan)(job, options, error));
    TRY(method_complete(&job->method, &scan->geometry, &problem->grid, error));
    TRY(read_start(job, &options->listener.notes, error));
    TRY(fit_to_grid(job, options, error));
    return method_weigh_tv(&job->method, &problem->projections, &scan->geometry, error);
}

void job_close(struct job *job)
{
    results_discard(&job->results);
    selection_free(&job->selection);
    corrector_close(&job->corrector);
    stack_close(&job->start_files);
    image_free(&job->simulated);
    phantom_free(&job->phantom);
    scan_close(&job->scan);
}
