#include "recon/cli/axis.h"

#include "recon/cli/console.h"

static struct turning turning_of(const struct job *job)
{
    const struct scan *scan = &job->scan;
    struct turning turning = {job->problem.projections, scan->geometry.beam, scan->orbit,
                              scan->angles};
    turning.orbit.center_row -= scan->rows.first;
    return turning;
}

static void tell_direction(const struct centering *found, bool chosen, bool was_reversed)
{
    if (found->reversed && chosen)
        note(&console_notes,
             "the data fits the reversed rotation better (RMS %.3g against %.3g), so that is used",
             found->reversed_misfit, found->misfit);
    else if (found->reversed)
        note(&console_notes,
             "warning: the data fits the opposite direction of rotation better (RMS %.3g against "
             "%.3g); try --direction %s",
             found->reversed_misfit, found->misfit, was_reversed ? "given" : "reversed");
}

sartre_status settle_axis(struct job *job, const struct options *options, struct error *error)
{
    struct scan *scan = &job->scan;
    struct centering *found = &job->centering;
    *found = (struct centering){.center = NAN};
    if (!scan->angles)
        return options->direction > DIRECTION_GIVEN
                   ? REFUSE(error, "--vectors is the whole geometry; leave out --direction")
                   : SARTRE_OK;
    job->reversed = options->direction == DIRECTION_REVERSED;
    scan_set_axis(scan, scan->orbit.center, job->reversed);

    const struct turning turning = turning_of(job);
    const bool wanted = scan->setup.center_auto;
    if (wanted || options->always_find_center)
        TRY(center_find(&turning, found, error));
    else if (turning.beam != BEAM_PARALLEL) {
        TRY(direction_check(&turning, found, error));
        found->center = found->reversed_center = NAN;
    }
    const bool chosen = options->direction == DIRECTION_AUTO ||
                        (options->direction == DIRECTION_UNSTATED && scan->direction_unknown);
    tell_direction(found, chosen, job->reversed);
    const bool turn = chosen && found->reversed;
    job->reversed |= turn;
    /* What is printed is then exactly what is used. */
    found->center = round(100 * (turn ? found->reversed_center : found->center)) / 100;
    scan_set_axis(scan, wanted ? found->center : scan->orbit.center, turn);

    if (wanted && found->doubt)
        note(&console_notes,
             "warning: unsure of the centre, %.2f: %s; check it with --center-sweep", found->center,
             found->doubt);
    else if (wanted && !options->quiet && !options->always_find_center)
        note(&console_notes, "found the centre at column %.2f", found->center);
    return SARTRE_OK;
}
