#include "recon/job/axis.h"

/* Looks for the centre if `center` is set, and judges the direction of a fan or cone. */
static sartre_status examine(const struct scan *scan, struct page_reader projections, bool center,
                             struct centering *found, struct error *error)
{
    struct turning turning = {projections, scan->geometry.beam, scan->orbit, scan->angles};
    turning.orbit.center_row -= scan->rows.first;
    return (center ? center_find : direction_check)(&turning, found, error);
}

/* The rows of --rows may not show the object, and a quick look should get the whole run's centre.
 */
static sartre_status examine_all_rows(struct scan *whole, struct job *job,
                                      const struct options *options, struct error *error)
{
    struct scan_source source = job->source;
    struct page_reader projections;
    source.rows = (struct span){0, 0};
    TRY(scan_open(whole, &source, &options->setup, NULL, error));
    TRY(scan_read(whole, &source, &projections, NULL, error));
    scan_set_axis(whole, whole->orbit.center, job->reversed);
    return examine(whole, projections, true, &job->centering, error);
}

static sartre_status examine_job(struct job *job, const struct options *options,
                                 struct error *error)
{
    const struct scan *scan = &job->scan;
    const bool center = scan->setup.center_auto || options->only_plan;
    if (!center || span_count(scan->rows) == scan->detector_rows || scan->cache)
        return examine(scan, job->problem.projections, center, &job->centering, error);
    struct scan whole = {0};
    const sartre_status status = examine_all_rows(&whole, job, options, error);
    scan_close(&whole);
    return status;
}

/* Where nothing is known of the direction, even a slight lead decides. */
static bool choose_direction(const struct centering *found, const struct notes *notes)
{
    const bool turn = found->reversed_misfit < found->misfit;
    if (found->reversed)
        note(notes,
             "the data fits the reversed rotation better (RMS %.3g against %.3g), so that is used",
             found->reversed_misfit, found->misfit);
    else if (!(found->reversed_misfit > 1.1 * found->misfit))
        note(notes,
             "warning: the data does not clearly tell the direction of rotation; if edges come out "
             "doubled, try --direction %s",
             turn ? "given" : "reversed");
    return turn;
}

sartre_status settle_axis(struct job *job, const struct options *options, struct error *error)
{
    struct scan *scan = &job->scan;
    struct centering *found = &job->centering;
    const struct notes *notes = &options->listener.notes;
    *found = (struct centering){.center = NAN};
    if (!scan->angles)
        return SARTRE_OK;
    job->reversed = options->direction == DIRECTION_REVERSED;
    scan_set_axis(scan, scan->orbit.center, job->reversed);
    TRY(examine_job(job, options, error));

    const bool open = scan->geometry.beam != BEAM_PARALLEL &&
                      (options->direction == DIRECTION_AUTO ||
                       (options->direction == DIRECTION_UNSTATED && scan->direction_unknown));
    const bool turn = open && choose_direction(found, notes);
    if (!open && found->reversed)
        note(notes,
             "warning: the data fits the opposite direction of rotation better (RMS %.3g against "
             "%.3g); try --direction %s",
             found->reversed_misfit, found->misfit, job->reversed ? "given" : "reversed");
    job->reversed |= turn;

    /* Rounded, so that what is printed is exactly what is used. */
    const bool wanted = scan->setup.center_auto;
    found->center = wanted || options->only_plan
                        ? round(100 * (turn ? found->reversed_center : found->center)) / 100
                        : NAN;
    scan_set_axis(scan, wanted ? found->center : scan->orbit.center, turn);
    if (wanted && found->doubt)
        note(notes, "warning: unsure of the centre, %.2f: %s; check it with --center-sweep",
             found->center, found->doubt);
    else if (wanted && !options->only_plan)
        tell(notes, SARTRE_REMARK, "found the centre at column %.2f", found->center);
    return SARTRE_OK;
}
