#include "recon/job/run/rough.h"

sartre_status rough_scan_create(struct rough_scan *scan, const struct page_reader *projections,
                                const struct geometry *geometry, struct span rows, int bin,
                                struct error *error)
{
    TRY(geometry_copy(&scan->geometry, geometry, error));
    geometry_crop(&scan->geometry, (struct span){0, geometry->columns}, rows);
    scan->projections = *projections;
    reader_keep_rows(&scan->projections, rows, &scan->window);
    resample_by_binning(&scan->binning, &scan->projections, &scan->geometry, bin);
    return SARTRE_OK;
}

/* A problem that has lost the rays which miss its grid. Starts as zeros, and must not move. */
struct extended {
    struct problem problem;
    struct geometry geometry;
    struct selection selection;
};

static sartre_status extend(struct extended *job, const struct problem *problem, int context,
                            struct error *error)
{
    job->problem = (struct problem){&job->geometry, problem->projections, .grid = problem->grid};
    TRY(geometry_copy(&job->geometry, problem->geometry, error));
    const double radius = orbit_defect(&job->geometry) ? 0 : body_field(&job->geometry);
    return extend_for_grid(EXTEND_AUTO, context, radius, &job->selection, &job->problem.projections,
                           &job->geometry, &problem->grid, &job->problem.margins, error);
}

static void extended_free(struct extended *job)
{
    selection_free(&job->selection);
    geometry_free(&job->geometry);
}

sartre_status rough_margins(const struct problem *problem, int context, struct margins *margins,
                            struct error *error)
{
    struct extended extended = {0};
    const sartre_status status = extend(&extended, problem, context, error);
    *margins = extended.problem.margins;
    extended_free(&extended);
    return status;
}

sartre_status rough_reconstruct(const struct problem *problem, enum window window,
                                const struct hardware *hardware, struct page_writer writer,
                                struct error *error)
{
    struct extended work = {
        .problem = {problem->geometry, problem->projections, .grid = problem->grid}};
    struct run_record record = {0};
    struct method method = method_default();
    sartre_status status;
    if (orbit_defect(problem->geometry))
        ATTEMPT(extend(&work, problem, 0, error));
    else
        method.algorithm = ALGORITHM_FBP, method.window = window;
    ATTEMPT(method_complete(&method, work.problem.geometry, &problem->grid, error));
    status = reconstruct((struct run){&work.problem, &method, hardware, .writer = &writer}, &record,
                         error);
clean_up:
    record_free(&record);
    extended_free(&work);
    return status;
}
