/* Suits the method to what the scan can show. That is measured on the whole detector, so that
 * --rows, chunks and ranks all get the same method. */
#include "data/prep/detail.h"
#include "data/prep/view_weights.h"
#include "recon/job/steps.h"
#include "recon/solvers/defaults.h"

/* Vectors can describe a level path that is no circle round the axis. */
static bool keeps_its_distance(const struct geometry *geometry)
{
    double furthest = 0;
    for (int i = 0; i < geometry->view_count; i++)
        furthest = fmax(furthest, hypot(geometry->views[i].source.x, geometry->views[i].source.y));
    return furthest < 1.05 * source_distance(geometry);
}

/* The edges of metal would pass for detail, but --metal replaces the rays through it. */
static sartre_status find_detail(const struct job *job, const struct page_reader *projections,
                                 double views, double binned_rows, struct detail *detail,
                                 struct error *error)
{
    const struct geometry *geometry = &job->scan.geometry;
    if (job->metal.rough_trace.surface.count == 0)
        return detail_of(projections, geometry, views, binned_rows, detail, error);
    const struct inpainting holes = {*projections, .trace = &job->metal.rough_trace};
    const struct page_reader holed = inpainting_reader(&holes);
    TRY(detail_of(&holed, geometry, views, binned_rows, detail, error));
    return detail_lost(projections, geometry, &detail->lost, error);
}

static sartre_status find_promise(const struct job *job, const struct unframed *scan,
                                  struct promise *promise, struct error *error)
{
    const struct geometry *geometry = &job->scan.geometry;
    const struct pitch solved = geometry_pitch(geometry);
    struct detail detail = {.frequency = INFINITY};
    TRY(effective_views(geometry, &promise->views, error));
    if (scan->projections.read)
        TRY(find_detail(job, &scan->projections, promise->views,
                        fmax(solved.row / scan->pitch.row, 1), &detail, error));
    promise->detail = detail.frequency * solved.column / scan->pitch.column;
    promise->is_blurred = detail.is_blurred;
    promise->is_wide = job->body.count > 0;
    promise->noise = detail.noise;
    promise->is_complete = !orbit_defect(geometry) && keeps_its_distance(geometry) &&
                           job->coverage.missing + job->coverage.missing_far == 0 &&
                           detail.lost < 0.1;
    return SARTRE_OK;
}

static bool is_open(const struct options *options, const char *name)
{
    return !option_text(options, option_named(name, FOR_RECORD));
}

bool resumes_format_1(const struct options *options)
{
    json_t *saved = checkpoint_recall_settings(&options->checkpointing);
    json_decref(saved);
    return !saved && checkpoint_is_resumed(&options->checkpointing);
}

/* The rays do not fix how the attenuation is shared between the grid and its margins. From an empty
 * volume, an object that leaves the field or the cone gets a dim rim and dim end slices. The
 * promise is zeros unless it has been found already. */
static sartre_status start_for_margins(struct job *job, const struct options *options,
                                       struct left_open open, const struct unframed *scan,
                                       struct promise promise, struct error *error)
{
    const struct geometry *geometry = &job->scan.geometry;
    const bool is_textbook =
        job->method.algorithm == ALGORITHM_SIRT && !is_open(options, "iterations");
    if (!method_iterates(&job->method) || job->method.start != START_ZERO || is_textbook ||
        options->extend == 0 || !scan->projections.read || resumes_format_1(options))
        return SARTRE_OK;
    bool overflows = job->body.count > 0;
    if (!overflows && geometry->beam == BEAM_CONE)
        TRY(object_is_tall(&scan->projections, &overflows, error));
    if (overflows && promise.views == 0)
        TRY(find_promise(job, scan, &promise, error));
    if (overflows && promise.is_complete)
        start_coarsely(&job->method, open, promise, geometry->columns);
    return SARTRE_OK;
}

sartre_status choose_method(struct job *job, const struct options *options,
                            const struct unframed *scan, struct error *error)
{
    const struct problem *problem = &job->problem;
    const struct geometry *geometry = &job->scan.geometry;
    /* A part of the whole volume gets the defaults of the whole, as far as it is solved. */
    struct grid paced = problem->grid;
    const double field = geometry->columns * geometry_pitch(geometry).column / paced.voxel;
    paced.nx = MAX(paced.nx, (int)fmin(grid_extend(paced, problem->margins).nx, field));
    const struct left_open open = {is_open(options, "init"),
                                   is_open(options, "filter") && is_open(options, "cutoff"),
                                   is_open(options, "relax-taper")};
    struct promise promise = {0};
    if (sart_suits_scan(&job->method, open) && !resumes_format_1(options)) {
        TRY(find_promise(job, scan, &promise, error));
        sart_suit_scan(&job->method, open, promise, geometry, &paced);
    }
    TRY(method_complete(&job->method, geometry, &paced, error));
    if (job->method.adaptive == ADAPTIVE_ON) {
        if (promise.views == 0)
            TRY(find_promise(job, scan, &promise, error));
        job->method.noise = promise.noise;
    }
    return open.start ? start_for_margins(job, options, open, scan, promise, error) : SARTRE_OK;
}
