/* A job's projections and their geometry, from the user's scan. */

#include "data/prep/redundancy.h"
#include "recon/job/setup.h"
#include "recon/job/steps.h"

/* Options count columns on the whole detector, and corrections count those that are read. */
static sartre_status crop_corrections(const struct scan *scan, const struct options *options,
                                      struct corrections *corrections, struct error *error)
{
    const struct span kept = scan->columns;
    *corrections = options->corrections;
    for (struct span *air = corrections->air; air < corrections->air + 2; air++) {
        if (span_count(*air) == 0 || span_count(kept) == scan->views.stored.columns)
            continue;
        if (air->first < kept.first || air->end > kept.end)
            return REFUSE(error,
                          "--air-columns %d:%d is outside the columns of --crop; both count "
                          "on the whole detector",
                          air->first, air->end);
        *air = (struct span){air->first - kept.first, air->end - kept.first};
    }
    return SARTRE_OK;
}

sartre_status input_open(struct job *job, const struct options *options, struct error *error)
{
    struct scan *scan = &job->scan;
    struct method method = job->method;
    TRY(open_in_layout(job, options, error));
    if (!scan->angles && (options->direction > DIRECTION_GIVEN || options->centers.count > 0))
        return REFUSE(error,
                      "--vectors is the whole geometry; leave out --direction and --center-sweep");
    const struct series centers = options->centers;
    const char *defect = centers.count > 0 ? orbit_defect(&scan->geometry) : NULL;
    if (defect)
        return REFUSE(error, "--center-sweep needs a circular scan, but %s; try values of --center",
                      defect);
    const int columns = scan->geometry.columns;
    const double last = centers.first + (centers.count - 1) * centers.step;
    if (centers.count > 0 &&
        (centers.first < scan->columns.first - 0.5 || last > scan->columns.end - 0.5))
        return REFUSE(error, "--center-sweep leaves the detector; stay within %d:%d",
                      scan->columns.first, scan->columns.end - 1);
    if (options->bin > columns)
        return REFUSE(error, "--bin %d is more than the detector's %d columns; give less",
                      options->bin, columns);
    struct corrections corrections;
    TRY(crop_corrections(scan, options, &corrections, error));
    TRY(corrections_check(&corrections, &scan->geometry, error));
    TRY(units_check(options, scan, error));
    job->in_pixels = !units_know_pixel(&scan->setup);
    TRY(setup_grid((const int[3]){options->size[0], options->size[1]}, options->voxel,
                   &scan->geometry, &job->problem.grid, error));
    return method_complete(&method, &scan->geometry, &job->problem.grid, error);
}

static void tell_hardening(const struct hardening_fit *fit, const struct notes *notes)
{
    if (fit->obstacle)
        warn(notes,
             "warning: --hardening auto corrects nothing, because %s; give it the curve from a "
             "whole scan of the same material",
             fit->obstacle);
    else if (fit->curve.count == 1)
        tell(notes, SARTRE_REMARK, "the scan shows no clear beam hardening, so none is corrected");
    else
        tell(notes, SARTRE_REMARK, "fitted --hardening %s", hardening_text(&fit->curve).text);
}

sartre_status input_read(struct job *job, const struct options *options, struct error *error)
{
    struct geometry *geometry = &job->scan.geometry;
    struct problem *problem = &job->problem;
    TRY(scan_read(&job->scan, &job->source, &problem->projections, &options->observer.notes,
                  error));
    TRY(scan_check_ends(&job->scan, error));
    reader_heed(&problem->projections, options->observer.cancelled, &job->cancellable);
    TRY(ray_weights_read(job, &options->observer.notes, error));
    if (job->scan.angles) {
        job->steadying = rays_of_part(job, job->scan.parts.count / 2, &job->middle_part);
        TRY(check_upright(job, options, error));
        TRY(settle_angles(job, options, error));
        TRY(settle_axis(job, options, error));
        TRY(settle_parts(job, &options->observer.notes, error));
        scan_place(&job->scan, job->scan.rows, geometry);
    }
    struct corrections corrections;
    TRY(crop_corrections(&job->scan, options, &corrections, error));
    if (options->metal == 0) /* the search for metal reads all rows */
        TRY(framing_needed_rows(&job->scan, options, problem->projections, &corrections.rows,
                                error));
    corrections.for_detail = method_iterates(&job->method);
    corrections.bright_air = job->scan.air_is_bright;
    TRY(corrector_open(&job->corrector, &corrections, geometry, &problem->projections, error));
    if (job->corrector.settings.bright_air)
        warn(&options->observer.notes,
             "found that the air in some views is brighter than the flats, so those views are "
             "scaled down; --air-columns would also correct dimmer ones");
    if (corrections.hardening.is_auto && options->metal != 0)
        TRY(metal_refit_hardening(job, options->metal, error));
    if (corrections.hardening.is_auto)
        tell_hardening(&job->corrector.fit, &options->observer.notes);
    return SARTRE_OK;
}
