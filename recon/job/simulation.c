/* A job with no input: the scan of a phantom. */
#include "recon/job/steps.h"

#include "recon/job/setup.h"

sartre_status simulation_open(struct job *job, const struct options *options, struct error *error)
{
    const int usual = job->hardware.devices.entries->is_cpu ? 48 : 256;
    const int *size = options->size[0] > 0 ? options->size : (const int[3]){usual};
    const int widest = MAX(size[0], size[1]);
    struct options stated = *options;
    struct scan_setup *setup = &stated.setup;
    if (!setup->beam_stated && !setup->vectors)
        setup->beam = BEAM_CONE;
    if (setup->beam != BEAM_PARALLEL && !setup->vectors && isnan(setup->orbit.sod) &&
        isnan(setup->orbit.sdd)) {
        const struct orbit standard = orbit_standard(setup->beam, widest);
        setup->orbit.sod = standard.sod;
        setup->orbit.sdd = standard.sdd;
        setup->orbit.pixel = isnan(setup->orbit.pixel) ? standard.pixel : setup->orbit.pixel;
    }
    if (!setup->angles && !setup->vectors && setup->view_count == 0)
        setup->view_count = standard_views(widest);
    TRY(exposure_check(&options->exposure, error));
    TRY(phantom_open(&job->phantom, options->phantom, options->exposure.seed, error));
    return setup_simulation(&stated, size, &job->scan.geometry, &job->scan.orbit,
                            &job->problem.grid, error);
}

sartre_status simulation_run(struct job *job, const struct options *options, struct error *error)
{
    struct geometry *geometry = &job->scan.geometry;
    TRY(phantom_expose(job->phantom, &job->problem.grid, geometry, &options->exposure,
                       &job->simulated, error));
    job->problem.projections = reader_of(&job->simulated);
    geometry_move_axis(geometry, options->center_error * vec3_length(geometry->views->u));
    job->scan.orbit.center += options->center_error;
    return ray_weights_read(job, &options->observer.notes, error);
}
