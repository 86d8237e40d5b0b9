/* Settles the centre and the direction of a job's circular scan, from the options and the data. */
#include "recon/job/steps.h"

#include "data/prep/consistency/consistency.h"

#include <string.h>

struct turning turning_of(const struct scan *scan, const struct steadying *rays)
{
    struct turning turning = {steady_reader(rays), scan->geometry.beam, scan->orbit, scan->angles};
    turning.orbit.center -= scan->columns.first;
    turning.orbit.center_row -= scan->rows.first;
    return turning;
}

sartre_status need_bands(struct job *job, struct error *error)
{
    const struct turning turning = turning_of(&job->scan, &job->steadying);
    return job->bands.count > 0 ? SARTRE_OK : bands_choose(&turning, &job->bands, error);
}

static void reverse(struct job *job)
{
    job->reversed = !job->reversed;
    job->scan.setup.trajectory.pitch *= -1; /* each view keeps its height */
    for (int i = 0; i < job->scan.geometry.view_count; i++)
        job->scan.angles[i] = -job->scan.angles[i];
}

/* Reversing a parallel beam at right angles to the axis only mirrors the volume. */
static bool has_direction(const struct scan *scan)
{
    return scan->geometry.beam != BEAM_PARALLEL || scan->setup.trajectory.laminography != 0;
}

static void settle_direction(struct job *job, enum direction wish, const struct notes *notes)
{
    const struct centering *found = &job->centering;
    if (!has_direction(&job->scan))
        return;
    if (wish == DIRECTION_GIVEN || wish == DIRECTION_REVERSED) {
        if (found->reversed)
            warn(notes, "warning: the data fits the opposite direction of rotation better; "
                        "without --direction that would be used");
    } else if (found->reversed) {
        warn(notes, "found that the rotation is opposite to the angles, so they are negated");
        reverse(job);
    } else if (found->direction_known) {
        tell(notes, SARTRE_REMARK, "found that the rotation follows the angles");
    } else {
        tell(notes, SARTRE_REMARK,
             "the data does not tell the direction of rotation, so it is taken as given; "
             "--direction states it");
    }
}

static sartre_status settle_center(struct job *job, bool only_plan, const struct notes *notes,
                                   struct error *error)
{
    const struct centering *found = &job->centering;
    double *center = &job->scan.orbit.center;
    if (found->verdict == DATA_CONTRADICTS && !job->scan.setup.center_auto) {
        error_set(
            error,
            "%s: the views do not fit an axis in the middle column, and show no other: %s; "
            "give --center, which --center-sweep helps to find, or check the angles and flats",
            job->scan.views.files.list[0], found->doubt);
        if (only_plan)
            warn(notes, "warning: reconstruct would refuse %s", error->message);
        return only_plan ? SARTRE_OK : SARTRE_BAD_INPUT;
    }
    const bool agrees = found->verdict == DATA_DECIDES && center_agrees(found, *center);
    if (found->verdict == DATA_SILENT || (agrees && found->doubt)) {
        tell(notes, SARTRE_REMARK,
             "the data does not tell the centre (%s), so it is taken as the middle column, "
             "%g; --center states it",
             found->doubt, *center);
    } else if (agrees) {
        tell(notes, SARTRE_REMARK, "found that the middle column, %g, fits as the centre", *center);
    } else if (found->doubt) {
        *center = found->center;
        warn(notes, "warning: unsure of the centre, %.2f: %s; check it with --center-sweep",
             *center, found->doubt);
    } else {
        *center = found->center;
        tell(notes, SARTRE_REMARK, "found the centre at column %.2f", *center);
    }
    return SARTRE_OK;
}

/* With no --pixel, --sod and --sdd count in pixels. Refuses them if the data shows they are mm. */
static sartre_status check_fan(const struct job *job, struct error *error)
{
    static const double pixels[] = {0.5, 0.2, 0.05};
    struct turning turning = turning_of(&job->scan, &job->steadying);
    struct backing assumed, other;
    TRY(backing_of(&turning, &job->bands, &assumed, error));
    for (int i = 0; i < COUNT(pixels) && assumed.misfit > 0.01; i++) {
        turning.orbit.pixel = pixels[i];
        TRY(backing_of(&turning, &job->bands, &other, error));
        if (backing_prefers(&other, &assumed))
            return REFUSE(error, "no pixel size is known, and the data shows a narrower beam than "
                                 "--sdd gives in pixels; add --pixel in mm");
    }
    return SARTRE_OK;
}

static double resumed_number(const struct options *options, const char *name)
{
    const char *text = json_string_value(json_object_get(options->resumed, name));
    return text ? strtod(text, NULL) : 0;
}

/* In place of the search. A tilt whose size the scan's file states must still have that size. */
static void take_resumed_axis(struct job *job, const struct options *options)
{
    struct orbit *orbit = &job->scan.orbit;
    const char *direction = json_string_value(json_object_get(options->resumed, "direction"));
    const double tilt = resumed_number(options, "tilt");
    if (direction && strcmp(direction, "reversed") == 0 && !job->reversed)
        reverse(job);
    if (orbit->tilt == 0 || fabs(orbit->tilt) == fabs(tilt))
        orbit->tilt = tilt;
    const double row = resumed_number(options, "center-row");
    if (job->scan.setup.center_row_auto ||
        (job->scan.center_row_may_mirror && row == job->scan.detector_rows - 1 - orbit->center_row))
        orbit->center_row = row;
    if (isnan(job->scan.setup.orbit.center))
        job->centering.center = orbit->center = resumed_number(options, "center");
}

/* No ray of a laminography is measured twice, so only the mean of its turn shows the centre. */
static sartre_status center_laminography(struct job *job, struct estimate center,
                                         struct error *error)
{
    const struct turning turning = turning_of(&job->scan, &job->steadying);
    const struct trajectory trajectory = job->scan.setup.trajectory;
    const bool is_known = isfinite(center.error);
    int sign = 0;
    if (trajectory.pitch == 0)
        TRY(motion_judge(&turning, trajectory, &sign, error));
    job->centering =
        (struct centering){is_known ? DATA_DECIDES : DATA_SILENT,
                           center.value,
                           center.error,
                           !is_known ? "the views have no symmetric mean over a full turn"
                           : center.error > 0.15 ? "the mean of the views is too noisy or plain"
                                                 : NULL,
                           turning.orbit.tilt,
                           .reversed = sign < 0,
                           .direction_known = sign != 0};
    return SARTRE_OK;
}

static sartre_status center_helix(struct job *job, const struct options *options,
                                  struct error *error)
{
    const struct scan *scan = &job->scan;
    struct turning turning = turning_of(scan, &job->steadying);
    int sign;
    TRY(motion_judge(&turning, scan->setup.trajectory, &sign, error));
    if (sign < 0 && options->direction == DIRECTION_UNSTATED)
        return REFUSE(error,
                      "%s: the views move along the axis the other way; give --pitch %g, or add "
                      "--direction given to keep it",
                      scan->views.files.list[0], -options->setup.trajectory.pitch);
    turning.projections = job->steadying.from;
    return center_of_helix(&turning, &scan->geometry, scan->setup.trajectory.pitch,
                           scan->shifts.values, &job->centering, error);
}

static sartre_status center_circle(struct job *job, const struct options *options,
                                   enum tilt_knowledge tilt, struct error *error)
{
    const struct scan *scan = &job->scan;
    const struct turning turning = turning_of(scan, &job->steadying);
    TRY(need_bands(job, error));
    if (isnan(scan->setup.orbit.pixel) && turning.beam != BEAM_PARALLEL && !options->stated)
        TRY(check_fan(job, error));
    return center_find(&turning, &job->bands, tilt, &job->centering, error);
}

sartre_status settle_axis(struct job *job, const struct options *options, struct error *error)
{
    struct scan *scan = &job->scan;
    struct centering *found = &job->centering;
    const struct notes *notes = &options->observer.notes;
    const bool open = isnan(scan->setup.orbit.center);
    if (options->direction == DIRECTION_REVERSED)
        reverse(job);
    if (options->resumed) {
        take_resumed_axis(job, options);
        return SARTRE_OK;
    }
    const double stated_tilt = scan->orbit.tilt;
    const struct trajectory trajectory = scan->setup.trajectory;
    struct estimate center;
    enum tilt_knowledge tilt;
    TRY(settle_pose(job, options, &center, &tilt, error));
    if (open || options->only_plan || tilt != TILT_KNOWN || has_direction(scan) ||
        trajectory.pitch != 0) {
        TRY(trajectory.laminography != 0 ? center_laminography(job, center, error)
            : trajectory.pitch != 0      ? center_helix(job, options, error)
                                         : center_circle(job, options, tilt, error));
        settle_direction(job, options->direction, notes);
        scan->orbit.tilt = found->tilt;
    }
    /* Rounded, so that what is printed is exactly what is used. */
    found->center = rounded(found->center + scan->columns.first, 100);
    if (scan->orbit.tilt != stated_tilt)
        warn(notes, "found that the axis is tilted by %g degrees", scan->orbit.tilt);
    if (open)
        return settle_center(job, options->only_plan, notes, error);
    if (!options->only_plan)
        found->center = NAN;
    return SARTRE_OK;
}
