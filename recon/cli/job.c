#include "recon/cli/job.h"

#include "data/phantom/phantom.h"
#include "recon/cli/console.h"
#include "recon/cli/setup.h"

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
    return setup_simulation(&stated, size, &job->scan.geometry, &job->scan.orbit,
                            &job->problem.grid, error);
}

static sartre_status open_scan(struct job *job, const struct options *options, struct error *error)
{
    TRY(scan_open(&job->scan, &options->source, &options->setup, &console_notes, error));
    return setup_grid(options->size, options->voxel, &job->scan.geometry, &job->problem.grid,
                      error);
}

sartre_status job_open(struct job *job, const struct options *options,
                       const char *const paths[RESULT_COUNT], struct error *error)
{
    struct scan *scan = &job->scan;
    struct problem *problem = &job->problem;
    *problem = (struct problem){.geometry = &scan->geometry};
    const bool simulated = options->source.inputs.count == 0;
    const struct stack *inputs[] = {&scan->views, &scan->flats, &scan->darks, NULL};
    job->method = options->method;
    TRY(setup_hardware(options,
                       simulated && !options->setup.beam_stated ? BEAM_CONE : options->setup.beam,
                       &job->hardware, error));
    TRY((simulated ? open_phantom : open_scan)(job, options, error));
    TRY(method_complete(&job->method, scan->geometry.view_count, &problem->grid, error));
    TRY(results_claim(&job->results, paths, options, inputs, error));

    if (simulated) {
        TRY(phantom_project(phantom_shepp_logan(), &problem->grid, &scan->geometry, &job->simulated,
                            error));
        problem->projections = reader_of(&job->simulated);
    } else {
        TRY(scan_read(scan, &options->source, &problem->projections, error));
    }
    if (resample_for_grid(&job->resampling, &problem->projections, &scan->geometry, &problem->grid))
        note(options->quiet ? NULL : &console_notes,
             "resampling the detector from %d x %d to %d x %d pixels to match the voxel",
             job->resampling.from.columns, job->resampling.from.rows, scan->geometry.columns,
             scan->geometry.rows);
    return extend_for_grid(options->extend, &job->selection, &problem->projections, &scan->geometry,
                           &problem->grid, &problem->margins, error);
}

void job_close(struct job *job)
{
    results_discard(&job->results);
    selection_free(&job->selection);
    image_free(&job->simulated);
    scan_close(&job->scan);
}
