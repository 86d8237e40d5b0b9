/* Settles what whole views tell of a job's detector: whether it lies sideways, its tilt and its
 * central row. */
#include "recon/job/steps.h"

/* A tilt with a smaller standard error, in degrees, is not worth a second method. */
#define ROUGH_TILT 0.2

/* The largest standard error of a central row that is used, as a part of the detector's height. */
#define USABLE_ROW 0.01

sartre_status check_upright(const struct job *job, const struct options *options,
                            struct error *error)
{
    const struct scan *scan = &job->scan;
    if (options->stated || options->source.rotation != ROTATION_UNSTATED ||
        !isnan(scan->setup.orbit.center) || scan->layout == LAYOUT_SINOGRAMS ||
        !trajectory_is_circle(scan->setup.trajectory))
        return SARTRE_OK;
    struct turning turning = turning_of(scan, &job->steadying);
    if (scan->table.lines == 0 && !setup_states_views(&scan->setup))
        turning.angles = NULL;
    bool sideways;
    TRY(views_lie_sideways(&turning, &sideways, error));
    if (sideways)
        return REFUSE(error,
                      "%s: the views lie sideways, with the axis along their rows; add --rotate 90 "
                      "if the sample's top is on the left, or else --rotate 270 (--rotate 0 takes "
                      "them as they are)",
                      scan->views.files.list[0]);
    return SARTRE_OK;
}

/* A header's row, or the same counted from the other end, whichever the data clearly shows. */
static void choose_counting(struct scan *scan, struct estimate found, const struct notes *notes)
{
    double *row = &scan->orbit.center_row;
    const double other = scan->detector_rows - 1 - *row, apart = fabs(other - *row);
    const double nearer = fmin(fabs(found.value - other), fabs(found.value - *row));
    if (!(found.error < apart / 8 && nearer < apart / 3)) {
        tell(notes, SARTRE_REMARK,
             "the data does not tell whether the central row is %g or, counted from the other "
             "end, %g; the first is used, and --center-row states it",
             *row, other);
    } else if (fabs(found.value - *row) > nearer) {
        tell(notes, SARTRE_REMARK,
             "found that the header counts the central row from the last row, so it is row %g",
             other);
        *row = other;
    } else {
        tell(notes, SARTRE_REMARK, "found that the header's central row, %g, fits", *row);
    }
}

static void settle_row(struct scan *scan, struct estimate found, const struct notes *notes)
{
    double *row = &scan->orbit.center_row;
    found.value += scan->rows.first;
    if (!scan->setup.center_row_auto) {
        choose_counting(scan, found, notes);
    } else if (!(found.error < USABLE_ROW * scan->detector_rows)) {
        warn(notes,
             "warning: the data does not tell the central row, so it is taken as %g; --center-row "
             "states it",
             *row);
    } else {
        *row = rounded(found.value, 10);
        tell(notes, SARTRE_REMARK, "found the central row at %.1f, give or take %.1f", *row,
             fmax(2 * found.error, 0.1));
    }
}

/* Returns what is left for the search of the centre to find. Its few bands of rows are far less
 * sure than whole views, so they count only where those tell nothing. */
static enum tilt_knowledge settle_tilt(struct scan *scan, struct estimate found,
                                       const struct notes *notes)
{
    const struct scan_setup *setup = &scan->setup;
    double *tilt = &scan->orbit.tilt;
    if (scan->tilt_sign_unknown) {
        if (!(fabs(found.value) > fmax(4 * found.error, fabs(*tilt) / 2)))
            return TILT_SIZE_KNOWN;
        *tilt = copysign(*tilt, found.value);
        return TILT_KNOWN;
    }
    const bool open = setup->tilt_auto || isnan(setup->orbit.center);
    if (!tilt_is_significant(found, span_count(scan->rows))) {
        if (setup->tilt_auto)
            tell(notes, SARTRE_REMARK, "the data shows no clear tilt");
        return open && isinf(found.error) ? TILT_UNKNOWN : TILT_KNOWN;
    }
    if (open)
        *tilt = rounded(found.value, 1000);
    else
        warn(notes,
             "warning: the axis seems tilted by %.3f degrees, but with --center that is not "
             "applied; add --tilt auto, or --tilt 0",
             found.value);
    return TILT_KNOWN;
}

/* With a stated centre the tilt is only looked at, so that must be cheap. */
static bool seeks_tilt(const struct job *job)
{
    const struct scan *scan = &job->scan;
    const struct scan_setup *setup = &scan->setup;
    if (setup->beam == BEAM_FAN || (setup->tilt_stated && !setup->tilt_auto))
        return false;
    return setup->tilt_auto || scan->tilt_sign_unknown || isnan(setup->orbit.center) ||
           !scan->cache;
}

sartre_status settle_pose(struct job *job, const struct options *options, struct estimate *center,
                          enum tilt_knowledge *knowledge, struct error *error)
{
    struct scan *scan = &job->scan;
    const struct scan_setup *setup = &scan->setup;
    const struct turning turning = turning_of(scan, &job->steadying);
    const bool leans = setup->trajectory.laminography != 0, wants_tilt = seeks_tilt(job);
    const bool wants_row = setup->center_row_auto ||
                           (scan->center_row_may_mirror &&
                            fabs(2 * scan->orbit.center_row - (scan->detector_rows - 1)) > 2);
    struct detector_pose pose = pose_assumed(&turning);
    if (setup->trajectory.pitch == 0 &&
        (wants_tilt || (leans && (isnan(setup->orbit.center) || options->only_plan))))
        TRY(pose_by_mirror(&turning, leans, &pose, error));
    const bool has_tilt = !wants_tilt || pose.tilt.error < ROUGH_TILT;
    if (setup->beam == BEAM_CONE && trajectory_is_circle(setup->trajectory) &&
        (wants_row || !has_tilt))
        TRY(pose_by_planes(&turning, has_tilt, &pose, error));

    *knowledge = wants_tilt ? settle_tilt(scan, pose.tilt, &options->observer.notes) : TILT_KNOWN;
    if (wants_row)
        settle_row(scan, pose.center_row, &options->observer.notes);
    if (scan->orbit.center_row - scan->rows.first != turning.orbit.center_row)
        job->bands.count = 0; /* they were chosen near the wrong row */
    const double middle = (scan->rows.first + scan->rows.end - 1) / 2.0;
    *center = pose.center;
    center->value += (scan->orbit.center_row - middle) * tan(scan->orbit.tilt * DEGREE);
    return SARTRE_OK;
}
