/* Settles where each of a job's connected scans lies. The other searches see only the middle one.
 */
#include "data/geometry/trajectory.h"
#include "data/prep/consistency/consistency.h"
#include "data/prep/consistency/overlap.h"
#include "recon/job/steps.h"

struct steadying rays_of_part(const struct job *job, int part, struct view_window *window)
{
    const struct scan *scan = &job->scan;
    const int views = job->problem.projections.pages / MAX(scan->parts.count, 1);
    return steadying_of(job->problem.projections, scan->angles, scan->shifts.values,
                        (struct span){part * views, (part + 1) * views}, window);
}

/* Gives NaN unless the part's views leave no doubt. */
static sartre_status find_center(const struct job *job, int part, double *center,
                                 struct error *error)
{
    struct view_window window;
    const struct steadying rays = rays_of_part(job, part, &window);
    const struct turning turning = turning_of(&job->scan, &rays);
    struct bands bands;
    struct centering found;
    TRY(bands_choose(&turning, &bands, error));
    TRY(center_find(&turning, &bands, TILT_KNOWN, &found, error));
    *center = found.verdict == DATA_DECIDES && !found.doubt ? found.center : NAN;
    return SARTRE_OK;
}

/* Offsets count from the middle part's own finding, so that a run which states that centre repeats
 * the run which found it. */
static sartre_status settle_offsets(struct job *job, const struct notes *notes, struct error *error)
{
    const struct parts *parts = &job->scan.parts;
    double middle;
    TRY(find_center(job, parts->count / 2, &middle, error));
    for (int i = 0; i < parts->count; i++) {
        double center = NAN;
        if (i == parts->count / 2)
            continue;
        TRY(isnan(middle) ? SARTRE_OK : find_center(job, i, &center, error));
        if (isnan(center)) {
            tell(notes, SARTRE_REMARK,
                 "the data does not tell the axis of part %d, so it is taken as that of part %d", i,
                 parts->count / 2);
            continue;
        }
        parts->list[i].offset = rounded(center - middle, 100);
        tell(notes, SARTRE_REMARK,
             "found the axis of part %d at %+.2f columns from that of part %d", i,
             parts->list[i].offset, parts->count / 2);
    }
    return SARTRE_OK;
}

/* A stage that rises shows lower parts of the object, and so those beyond the last row. That holds
 * unless the overlaps match clearly better the other way round. */
static sartre_status settle_heights(struct job *job, const struct notes *notes, struct error *error)
{
    const struct parts *parts = &job->scan.parts;
    const double row_height = geometry_pitch(&job->scan.geometry).row;
    double misfits[2] = {0};
    for (int i = 1; i < parts->count; i++) {
        struct view_window windows[2];
        const struct steadying rays[] = {rays_of_part(job, i - 1, &windows[0]),
                                         rays_of_part(job, i, &windows[1])};
        const struct page_reader first = steady_reader(&rays[0]), second = steady_reader(&rays[1]);
        const double rows = (parts->list[i].height - parts->list[i - 1].height) / row_height;
        if (!(fabs(rows) < job->scan.detector_rows))
            return REFUSE(error,
                          "%s: its parts %d and %d lie %.0f rows apart, and do not overlap; give "
                          "one part's log",
                          job->scan.path, i - 1, i, fabs(rows));
        for (int opposite = 0; opposite < 2; opposite++) {
            double misfit;
            TRY(overlap_misfit(&first, &second, (int)lround(opposite ? -rows : rows), &misfit,
                               error));
            misfits[opposite] += misfit;
        }
    }
    if (misfits[1] < 0.7 * misfits[0]) {
        tell(notes, SARTRE_REMARK, "found that a higher position lies towards the first row");
        for (int i = 0; i < parts->count; i++)
            parts->list[i].height *= -1;
    }
    return SARTRE_OK;
}

sartre_status settle_parts(struct job *job, const struct notes *notes, struct error *error)
{
    if (job->scan.parts.count == 0)
        return SARTRE_OK;
    TRY(settle_heights(job, notes, error));
    return settle_offsets(job, notes, error);
}
