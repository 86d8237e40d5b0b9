#include "data/prep/consistency/fit.h"

#include "data/geometry/vec3.h"

enum { ROUGH_COLUMNS = 192, LEAST_OVERLAP = 4 };

/* The width in columns over which slopes are smoothed. If a half turn's ends must be extrapolated,
 * it grows with the distance that the object moves in the missing angle. */
static double scale_of(const struct arc *arc, int columns)
{
    const double movement = arc_shortfall(arc) * DEGREE * columns / 2;
    return fmax(fmax(1.2, columns / 512.0), fmin(0.75 * movement, columns / 24.0));
}

/* The folds (twice the centre) to try. An axis near the edge needs well over a half turn. */
static struct span folds_to_try(const struct arc *arc, int columns)
{
    const double margin = arc->length > 270 ? 0.03 : 0.12;
    const int first = MAX((int)(2 * margin * columns), LEAST_OVERLAP) - 1;
    return (struct span){first, 2 * columns - 1 - first};
}

/* The least misfit outside the best fold's valley, whose rim is at most halfway up to 1. */
static double rival_of(const double *misfits, struct span folds, int best)
{
    const double rim = misfits[best] + fmin((1 - misfits[best]) / 2, misfits[best] + 0.02);
    double rival = INFINITY;
    for (int step = -1; step <= 1; step += 2) {
        int fold = best + step;
        while (span_holds(folds, fold) &&
               (misfits[fold] < rim || misfits[fold] >= misfits[fold - step]))
            fold += step;
        for (; span_holds(folds, fold); fold += step)
            rival = fmin(rival, misfits[fold]);
    }
    return rival;
}

static struct rough_fit survey(const struct image *binned, const struct arc *arc, int bin,
                               double assumed)
{
    const struct span folds = folds_to_try(arc, binned->columns), bands = {0, binned->pages};
    double misfits[2 * ROUGH_COLUMNS] = {0};
    FOR_SPAN (fold, folds)
        misfits[fold] = match_misfit(pairs_match(binned, bands, fold, true));
    const int plain =
        (int)fmin(fmax(round((2 * assumed + 1) / bin - 1), folds.first), folds.end - 1);
    int best = plain;
    FOR_SPAN (fold, folds)
        best = misfits[fold] < misfits[best] ? fold : best;
    return (struct rough_fit){.center = (best * bin + bin - 1) / 2.0,
                              .reach = 2 + 2 * bin,
                              .misfit = misfits[best],
                              .rival = rival_of(misfits, folds, best),
                              .assumed = misfits[plain],
                              .at_edge = best == folds.first || best == folds.end - 1};
}

sartre_status fit_roughly(const struct image *sinograms, const struct arc *arc,
                          struct pairing pairing, struct rough_fit *fit, struct error *error)
{
    const int bin = divide_up(sinograms->columns, ROUGH_COLUMNS);
    struct image pairs = {0}, binned = {0};
    sartre_status status = pairs_create(&pairs, sinograms, arc, pairing, error);
    if (status == SARTRE_OK)
        status = pairs_bin(&pairs, bin, &binned, error);
    if (status == SARTRE_OK)
        *fit = survey(&binned, arc, bin, pairing.fan.center);
    image_free(&pairs);
    image_free(&binned);
    return status;
}

struct search {
    struct image slopes;
    double scale;
    struct span folds;
};

static double misfit_at(const struct search *search, struct span bands, int fold)
{
    return match_misfit(pairs_match(&search->slopes, bands, fold, false));
}

/* Searches coarse to fine. No valley is narrower than the scale, so the first strides miss none. */
static int deepest_fold(const struct search *search, struct span bands)
{
    int best = (search->folds.first + search->folds.end) / 2;
    double least = misfit_at(search, bands, best);
    struct span folds = search->folds;
    for (int stride = (int)(1.5 * search->scale); stride > 0; stride = (stride + 1) / 3) {
        for (int fold = folds.first; fold < folds.end; fold += stride) {
            const double misfit = misfit_at(search, bands, fold);
            best = misfit < least ? fold : best;
            least = fmin(least, misfit);
        }
        folds = span_intersect(search->folds, (struct span){best - stride + 1, best + stride});
    }
    return best;
}

/* Refines the centre to the vertex of a parabola through the deepest fold and its neighbours. */
static struct close_fit descend(const struct search *search, struct span bands)
{
    const int fold = deepest_fold(search, bands);
    const struct match match = pairs_match(&search->slopes, bands, fold, false);
    const double before = misfit_at(search, bands, fold - 1), at = match_misfit(match);
    const double after = misfit_at(search, bands, fold + 1), curvature = before - 2 * at + after;
    struct close_fit fit = {.center = fold / 2.0,
                            .uncertainty = INFINITY,
                            .misfit = at,
                            .samples = match.rays / (2 * search->scale)};
    if (before < at || after < at || !(curvature > 0) || match.rays == 0)
        return fit;
    const double offset = (before - after) / (2 * curvature);
    fit.center += offset / 2;
    fit.misfit = fmax(at - curvature * offset * offset / 2, 0);
    fit.uncertainty = sqrt(2 * fit.misfit / (curvature * fit.samples)) / 2;
    return fit;
}

static struct close_fit examine(const struct search *search, const struct image *pairs)
{
    const struct span bands = {0, pairs->pages};
    struct close_fit fit = descend(search, bands);
    const struct match match = pairs_match(pairs, bands, (int)lround(2 * fit.center), true);
    fit.pairs = pairs->rows / 2;
    fit.rms = match.rays > 0 ? sqrt(match.difference / match.rays) : NAN;
    for (int band = 0; pairs->pages > 1 && band < pairs->pages; band++) {
        const struct close_fit own = descend(search, (struct span){band, band + 1});
        fit.centers[band] = own.center;
        /* A band whose minimum is out of reach is at least as far off as the search went. */
        const double slack = isinf(own.uncertainty) ? 0 : 3 * own.uncertainty;
        fit.disagreement = fmax(fit.disagreement, fabs(own.center - fit.center) - slack);
    }
    return fit;
}

sartre_status fit_closely(const struct image *sinograms, const struct arc *arc,
                          struct pairing pairing, double reach, int blur, struct close_fit *fit,
                          struct error *error)
{
    struct search search = {.scale = blur * scale_of(arc, sinograms->columns)};
    const int fold = (int)lround(2 * pairing.fan.center), folds = (int)(2 * reach + search.scale);
    search.folds = (struct span){fold - folds, fold + folds + 1};
    struct image pairs = {0};
    sartre_status status;
    ATTEMPT(pairs_create(&pairs, sinograms, arc, pairing, error));
    ATTEMPT(pairs_slopes(&pairs, search.scale, &search.slopes, error));
    *fit = examine(&search, &pairs);
    status = pairs_median(&search.slopes, (int)lround(2 * fit->center), &fit->median, error);
clean_up:
    image_free(&pairs);
    image_free(&search.slopes);
    return status;
}
