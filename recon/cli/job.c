#include "recon/cli/job.h"

#include "data/phantom/noise.h"
#include "recon/cli/console.h"
#include "recon/cli/setup.h"

#include <string.h>

/* Unless a beam is stated, it is the standard cone. */
static sartre_status open_phantom(struct job *job, const struct options *options,
                                  struct error *error)
{
    const int usual = job->hardware.devices.entries->is_cpu ? 48 : 256;
    const int *size = options->size[0] > 0 ? options->size : (const int[3]){usual};
    const int widest = MAX(size[0], size[1]);
    struct options stated = *options;
    struct scan_setup *setup = &stated.setup;
    if (!setup->beam_stated && !setup->vectors && isnan(setup->orbit.sod) &&
        isnan(setup->orbit.sdd)) {
        const struct orbit standard = orbit_standard(BEAM_CONE, widest);
        setup->beam = BEAM_CONE;
        setup->orbit.sod = standard.sod;
        setup->orbit.sdd = standard.sdd;
        setup->orbit.pixel = isnan(setup->orbit.pixel) ? standard.pixel : setup->orbit.pixel;
    }
    if (!setup->angles && !setup->vectors && setup->view_count == 0)
        setup->view_count = standard_views(widest);
    TRY(phantom_open(&job->phantom, options->phantom, options->seed, error));
    return setup_simulation(&stated, size, &job->scan.geometry, &job->scan.orbit,
                            &job->problem.grid, error);
}

static sartre_status open_scan(struct job *job, const struct options *options, struct error *error)
{
    TRY(scan_open(&job->scan, &options->source, &options->setup, &console_notes, error));
    return setup_grid(options->size, options->voxel, &job->scan.geometry, &job->problem.grid,
                      error);
}

static sartre_status open_start(struct job *job, const char *name, struct error *error)
{
    enum start *start = &job->method.start;
    *start = !name || strcmp(name, "zero") == 0 ? START_ZERO
             : strcmp(name, "fbp") == 0         ? START_FBP
                                                : START_GIVEN;
    if (*start != START_GIVEN)
        return SARTRE_OK;
    char *path = (char *)name;
    TRY(stack_open(&job->start_files, &(struct paths){&path, 1}, &(struct paths){0}, &console_notes,
                   error));
    const struct pages *pages = &job->start_files.pages;
    const struct grid *grid = &job->problem.grid;
    if (pages->width != grid->nx || pages->height != grid->ny || pages->count != grid->nz)
        return REFUSE(
            error, "%s: is %d x %d x %d voxels, but the grid is %d x %d x %d; --init must match it",
            name, pages->width, pages->height, pages->count, grid->nx, grid->ny, grid->nz);
    return SARTRE_OK;
}

static sartre_status read_start(struct job *job, struct error *error)
{
    if (job->method.start != START_GIVEN)
        return SARTRE_OK;
    TRY(stack_read(&job->start_files, LAYOUT_PROJECTIONS, (struct span){0, job->problem.grid.ny},
                   &job->start, error));
    job->problem.start = &job->start;
    if (image_statistics(&job->start).finite < image_count(&job->start))
        return REFUSE(error, "%s: has values that are NaN or infinite; replace them",
                      job->start_files.files.list[0]);
    return SARTRE_OK;
}

static sartre_status simulate(struct job *job, const struct options *options, struct error *error)
{
    struct geometry *geometry = &job->scan.geometry;
    TRY(phantom_project(job->phantom, &job->problem.grid, geometry, &job->simulated, error));
    if (options->photons > 0)
        TRY(noise_add(&job->simulated, options->photons, options->seed, error));
    job->problem.projections = reader_of(&job->simulated);
    for (struct view *view = geometry->views; view < geometry->views + geometry->view_count; view++)
        view->detector = vec3_step(view->detector, -options->center_error, view->u);
    job->scan.orbit.center += options->center_error;
    return SARTRE_OK;
}

static sartre_status fit_to_grid(struct job *job, const struct options *options,
                                 struct error *error)
{
    struct problem *problem = &job->problem;
    struct geometry *geometry = &job->scan.geometry;
    if (resample_for_grid(&job->resampling, &problem->projections, geometry, &problem->grid))
        note(options->quiet ? NULL : &console_notes,
             "resampling the detector from %d x %d to %d x %d pixels to match the voxel",
             job->resampling.from.columns, job->resampling.from.rows, geometry->columns,
             geometry->rows);
    /* In fbp no voxel depends on another. */
    return extend_for_grid(job->method.algorithm == ALGORITHM_FBP ? 0 : options->extend,
                           &job->selection, &problem->projections, geometry, &problem->grid,
                           &problem->margins, error);
}

sartre_status job_open(struct job *job, const struct options *options,
                       const char *const paths[RESULT_COUNT], struct error *error)
{
    struct scan *scan = &job->scan;
    struct problem *problem = &job->problem;
    *problem = (struct problem){.geometry = &scan->geometry};
    const bool simulated = options->source.inputs.count == 0;
    const struct stack *inputs[] = {&scan->views, &scan->flats, &scan->darks, &job->start_files,
                                    NULL};
    job->method = options->method;
    TRY(setup_hardware(options,
                       simulated && !options->setup.beam_stated ? BEAM_CONE : options->setup.beam,
                       &job->hardware, error));
    TRY((simulated ? open_phantom : open_scan)(job, options, error));
    TRY(open_start(job, options->init, error));
    TRY(method_complete(&job->method, &scan->geometry, &problem->grid, error));
    TRY(results_claim(&job->results, paths, options, inputs, error));

    TRY(read_start(job, error));
    TRY(simulated ? simulate(job, options, error)
                  : scan_read(scan, &options->source, &problem->projections, error));
    TRY(fit_to_grid(job, options, error));
    return method_weigh_tv(&job->method, &problem->projections, &scan->geometry, error);
}

void job_close(struct job *job)
{
    results_discard(&job->results);
    selection_free(&job->selection);
    image_free(&job->start);
    stack_close(&job->start_files);
    image_free(&job->simulated);
    phantom_free(&job->phantom);
    scan_close(&job->scan);
}
