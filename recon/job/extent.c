/* What the scan does not cover, and what lies outside the grid. */
#include "recon/job/steps.h"

static sartre_status note_unmeasured(const struct job *job, const struct notes *notes,
                                     struct error *error)
{
    const struct coverage coverage = job->coverage;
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

/* What is kept fills a grid that is wider than usual, and stays within margins that are stated. */
static sartre_status remove_outside(struct job *job, const struct options *options,
                                    struct error *error)
{
    struct body *body = &job->body;
    struct problem *problem = &job->problem;
    const struct grid *grid = &problem->grid;
    const double half = MAX(grid->nx, grid->ny) * grid->voxel / 2;
    double kept = fmax(body_usual_kept(&job->scan.geometry, body->field), half);
    if (options->extend != EXTEND_AUTO && method_iterates(&job->method))
        kept = fmax(half + options->extend * grid->voxel, 1.05 * body->field);
    problem->outside.body = body;
    return body_remove_outside(body, kept, job->framing.rise, &problem->projections,
                               &job->scan.geometry, error);
}

/* The radius that the margins must hold. The estimate may be too small, so it gets some more. */
static double radius_to_hold(const struct body *body)
{
    if (body->is_irregular)
        return body->kept;
    return fmin(body->kept, 1.03 * body->field + 1.25 * fmax(body_reach(body) - body->field, 0));
}

sartre_status settle_extent(struct job *job, const struct options *options, struct error *error)
{
    struct problem *problem = &job->problem;
    TRY(note_unmeasured(job, &options->observer.notes, error));
    if (job->body.count > 0)
        TRY(remove_outside(job, options, error));
    if (!method_iterates(&job->method)) /* in FBP no voxel depends on another */
        return SARTRE_OK;
    TRY(fade_for_offset(&job->scan.geometry, error));
    TRY(extend_for_grid(options->extend, framing_context(&job->framing), radius_to_hold(&job->body),
                        &job->selection, &problem->projections, &job->scan.geometry, &problem->grid,
                        &problem->margins, error));
    problem->outside.first = job->selection.window.first;
    if (options->extend == EXTEND_AUTO)
        checkpoint_recall_margins(&options->checkpointing, &problem->grid, &problem->margins);
    return SARTRE_OK;
}
