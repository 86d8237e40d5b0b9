/* Checks a circular scan's angles against its data. It finds their range if none is given, and
 * their unit if that is not stated, and it warns of stated angles that the views contradict. */

#include "data/prep/consistency/consistency.h"
#include "recon/job/steps.h"

#include <stdlib.h>

static sartre_status renew_angles(struct scan *scan, struct error *error)
{
    free(scan->angles);
    scan->angles = NULL;
    return views_to_angles(&scan->setup, &scan->table, scan->geometry.view_count, &scan->angles,
                           error);
}

/* A tilt may hide the range. It is then sought as if the scan were a full turn, and else a half. */
static sartre_status find_range_tilted(struct turning turning, const struct bands *bands,
                                       struct ranging *found, struct error *error)
{
    const int views = turning.projections.pages;
    double *angles;
    TRY(ALLOCATE(angles, views, error));
    turning.angles = angles;
    sartre_status status = SARTRE_OK;
    for (int turn = 360; turn > 0 && found->verdict != DATA_DECIDES; turn -= 180) {
        struct turning tilted = turning;
        struct detector_pose pose = pose_assumed(&turning);
        struct ranging retried;
        for (int i = 0; i < views; i++)
            angles[i] = (double)turn * i / views;
        ATTEMPT(pose_by_mirror(&turning, false, &pose, error));
        if (!tilt_is_significant(pose.tilt, turning.projections.rows))
            continue;
        tilted.orbit.tilt = pose.tilt.value;
        ATTEMPT(range_find(&tilted, bands, &retried, error));
        *found = retried.verdict == DATA_DECIDES ? retried : *found;
    }
clean_up:
    free(angles);
    return status;
}

/* Even steps cannot describe views that return to earlier angles. With no angles given such a scan
 * is refused, and otherwise it gets a warning. */
static sartre_status check_returns(struct job *job, bool stated, bool *returns,
                                   const struct notes *notes, struct error *error)
{
    const struct scan *scan = &job->scan;
    const struct turning turning = turning_of(scan, &job->steadying);
    const int views = scan->geometry.view_count;
    int count;
    TRY(returns_find(&turning, &job->bands, &count, error));
    *returns = count > 0;
    if (count == 0)
        return SARTRE_OK;
    char which[64];
    snprintf(which, sizeof which, count == 1 ? "view" : "%d views", count);
    error_set(error,
              "%s: the scan jumps back to an earlier angle for its last %s (from view %d of %d), "
              "as in a check for motion; remove %s, or give each view's true angle with "
              "--angles",
              scan->views.files.list[0], which, views - count + 1, views,
              count == 1 ? "it" : "them");
    if (stated)
        warn(notes, "warning: %s", error->message);
    return stated ? SARTRE_OK : SARTRE_BAD_INPUT;
}

static sartre_status settle_range(struct job *job, const struct notes *notes, struct error *error)
{
    struct scan *scan = &job->scan;
    const struct turning turning = turning_of(scan, &job->steadying);
    struct ranging found;
    bool returns;
    TRY(need_bands(job, error));
    TRY(check_returns(job, false, &returns, notes, error));
    TRY(range_find(&turning, &job->bands, &found, error));
    if (turning.beam != BEAM_FAN && (!scan->setup.tilt_stated || scan->setup.tilt_auto))
        TRY(find_range_tilted(turning, &job->bands, &found, error));
    if (found.verdict == DATA_CONTRADICTS) {
        char estimate[64] = "";
        if (!isnan(found.estimate))
            snprintf(estimate, sizeof estimate, ", but about %.0f degrees", found.estimate);
        return REFUSE(error,
                      "%s: no angles are given, and the views show neither a half turn nor a full "
                      "one%s; give --range or --angles",
                      scan->views.files.list[0], estimate);
    }
    const char *last = found.repeats ? "with a view at both ends" : "the end excluded";
    if (found.verdict == DATA_DECIDES)
        tell(notes, SARTRE_REMARK, "found that the views span 0 to %g degrees, %s", found.turn,
             last);
    else
        tell(notes, SARTRE_REMARK,
             "the views do not show their range, so it is taken as 0 to %g degrees, %s; "
             "--range or --angles states it",
             found.turn, last);
    scan->setup.range[0] = 0;
    scan->setup.range[1] = ranging_end(&found, scan->geometry.view_count);
    scan->setup.unit = UNIT_DEGREES;
    job->found_range = true;
    return renew_angles(scan, error);
}

/* Whether the span is a whole multiple of this much, with or without one more step. */
static bool span_multiple_of(const double *angles, int count, double unit)
{
    const double span = fabs(angles[count - 1] - angles[0]) / unit;
    return fmin(fabs(remainder(span, 1)), fabs(remainder(span * count / (count - 1), 1))) < 2e-4;
}

/* Whether the step is no round number of degrees, and the span is a whole multiple of pi. */
static bool look_like_radians(const double *angles, int count)
{
    const double span = fabs(angles[count - 1] - angles[0]), step = span / (count - 1);
    return fabs(remainder(100 * step, 1)) > 1e-3 && span < 100 &&
           span_multiple_of(angles, count, M_PI);
}

static sartre_status back_unit(struct job *job, enum angle_unit unit, struct backing *backing,
                               struct error *error)
{
    job->scan.setup.unit = unit;
    TRY(renew_angles(&job->scan, error));
    const struct turning turning = turning_of(&job->scan, &job->steadying);
    TRY(need_bands(job, error));
    return backing_of(&turning, &job->bands, backing, error);
}

/* Whether no step is twice the mean, or goes against it. */
static bool advance_steadily(const double *angles, int count)
{
    const double mean = (angles[count - 1] - angles[0]) / (count - 1);
    bool steady = true;
    for (int i = 1; i < count; i++)
        steady &= fabs(angles[i] - angles[i - 1] - mean) < fabs(mean);
    return steady;
}

/* Only warns, since stated angles are obeyed. */
static sartre_status question_angles(struct job *job, const struct backing *backing,
                                     const struct notes *notes, struct error *error)
{
    const struct scan *scan = &job->scan;
    const struct turning turning = turning_of(scan, &job->steadying);
    bool returns = false;
    TRY(need_bands(job, error));
    if (advance_steadily(scan->angles, scan->geometry.view_count))
        TRY(check_returns(job, true, &returns, notes, error));
    if (returns)
        return SARTRE_OK;
    struct ranging shown;
    TRY(range_rival(&turning, &job->bands, backing, &shown, error));
    const bool exact = shown.verdict == DATA_DECIDES;
    const double range = exact ? shown.turn : shown.estimate;
    if (shown.verdict != DATA_SILENT)
        warn(notes,
             "warning: the angles span %.0f degrees, but the views show %s%.0f; the angles are "
             "used as given, so check them, or give --range 0:%.0f%s instead",
             turning_span(&turning), exact ? "" : "about ", range, range,
             shown.repeats ? " --endpoint" : "");
    return SARTRE_OK;
}

static sartre_status confirm_radians(struct job *job, const struct notes *notes,
                                     struct error *error)
{
    struct backing backing;
    TRY(back_unit(job, UNIT_RADIANS, &backing, error));
    if (backing.misfit > 0.3)
        return REFUSE(error,
                      "%s: the angles span so little that they look like radians, but the "
                      "views do not confirm it; add --angle-unit rad, or --angle-unit deg",
                      job->scan.setup.angles ? job->scan.setup.angles
                                             : job->scan.views.files.list[0]);
    warn(notes, "found that the angles are in radians");
    job->found_unit = UNIT_RADIANS;
    return SARTRE_OK;
}

/* Finds the unit that the data fits, even if the file states one, since writers get it wrong. */
static sartre_status settle_unit(struct job *job, const struct notes *notes, struct error *error)
{
    struct scan *scan = &job->scan;
    const bool unstated = scan->setup.unit == UNIT_UNSTATED;
    const enum angle_unit usual = unstated ? UNIT_DEGREES : scan->setup.unit;
    const enum angle_unit other = usual == UNIT_DEGREES ? UNIT_RADIANS : UNIT_DEGREES;
    struct backing as_usual, as_other;
    TRY(need_bands(job, error));
    TRY(back_unit(job, other, &as_other, error));
    TRY(back_unit(job, usual, &as_usual, error));
    /* Steps that are near a half turn as radians fit a symmetric object by chance, but loosely. */
    if (usual == UNIT_DEGREES && as_other.misfit > 0.02 &&
        span_multiple_of(scan->angles, scan->geometry.view_count, 180))
        return question_angles(job, &as_usual, notes, error);
    const bool hinted = usual == UNIT_DEGREES && !backing_prefers(&as_usual, &as_other) &&
                        look_like_radians(scan->angles, scan->geometry.view_count);
    const bool fits = as_other.mirror < 0.1;
    if (backing_prefers(&as_other, &as_usual)
            ? as_other.mirror < 0.3 && (as_other.misfit < 0.2 || hinted)
            : hinted && fits) {
        warn(notes, "found that the angles are in %s",
             other == UNIT_RADIANS ? "radians" : "degrees");
        scan->setup.unit = job->found_unit = other;
        job->bands.count = 0; /* the bands were chosen with the wrong angles */
        TRY(renew_angles(scan, error));
        return question_angles(job, &as_other, notes, error);
    }
    if (hinted && unstated)
        return REFUSE(error, "the angles span a multiple of pi, so they look like radians; add "
                             "--angle-unit rad, or --angle-unit deg");
    return question_angles(job, &as_usual, notes, error);
}

sartre_status settle_angles(struct job *job, const struct options *options, struct error *error)
{
    const struct scan *scan = &job->scan;
    /* The record of a run that is being repeated spells out whatever was found. */
    if (scan->geometry.view_count < 2 || options->stated ||
        !trajectory_is_circle(scan->setup.trajectory))
        return SARTRE_OK;
    if (scan->table.lines == 0 && !setup_states_views(&scan->setup))
        return settle_range(job, &options->observer.notes, error);
    if (option_text(options, option_named("angle-unit", FOR_RECONSTRUCT)))
        return SARTRE_OK;
    return (scan->unit_guessed ? confirm_radians : settle_unit)(job, &options->observer.notes,
                                                                error);
}
