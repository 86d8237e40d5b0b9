#include "data/prep/consistency/consistency.h"

#include "data/prep/consistency/sketch.h"

enum { VIEWS = 91, LEAST_VIEWS = 12 };

/* The misfit of a half turn's two ends as mirror images, relative to their misfit unmirrored. */
static double seam_misfit(const struct image *lines, const struct agreement *agreement)
{
    const double unmirrored = fmin(lines_misfit(lines, lines->rows - 1), lines_variety(lines));
    return unmirrored > 1e-4 ? fmin(2 * agreement->whole / unmirrored, 1) : 1;
}

static sartre_status add_trial(const struct sketch *sketch, const double *angles,
                               struct backing *backing, struct error *error)
{
    struct agreement agreement;
    TRY(sketch_try(sketch, angles, &agreement, error));
    const struct moments_fit *moments = &agreement.moments;
    const double span = fabs(angles[sketch->lines.rows - 1] - angles[0]);
    double misfit = agreement.moving;
    if (span > 150 && span < 190)
        misfit = fmin(misfit, seam_misfit(&sketch->lines, &agreement));
    /* Over a narrow arc the moments prove nothing, since their harmonics fit any smooth change. */
    if (moments->usable && span > 90)
        misfit = moments->mass_change > 0.2 ? 1 : fmin(misfit, 4 * moments->misfit);
    if (sketch->lines.rows >= LEAST_VIEWS)
        backing->misfit = fmin(backing->misfit, misfit);
    backing->mirror = fmin(backing->mirror, agreement.whole);
    if (moments->usable)
        backing->mass_change = fmin(backing->mass_change, moments->mass_change);
    return SARTRE_OK;
}

sartre_status backing_of(const struct turning *scan, const struct bands *bands,
                         struct backing *backing, struct error *error)
{
    *backing = (struct backing){1, 1, NAN, 1};
    struct sketch sketch = {0};
    sartre_status status = sketch_read(&sketch, scan, bands, VIEWS, error);
    const double variety = status == SARTRE_OK ? lines_variety(&sketch.lines) : 0;
    if (variety > LEAST_VARIETY)
        backing->noise = lines_misfit(&sketch.lines, 1) / variety;
    for (int turn = 180; turn <= (scan->angles ? 180 : 360) && status == SARTRE_OK; turn += 180) {
        double angles[SKETCHED_VIEWS] = {0};
        sketch_spread_views(&sketch, turn, angles);
        for (int i = 0; scan->angles && i < sketch.lines.rows; i++)
            angles[i] = scan->angles[sketch.views[i]];
        status = add_trial(&sketch, angles, backing, error);
    }
    sketch_free(&sketch);
    return status;
}

bool backing_prefers(const struct backing *first, const struct backing *second)
{
    return first->misfit < 0.3 && 3 * first->misfit + 0.01 < second->misfit;
}
