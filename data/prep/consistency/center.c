#include "data/prep/consistency/consistency.h"

#include "data/prep/consistency/search.h"

#include <stdlib.h>

/* The most views that are read in thin bands. */
enum { THIN_VIEWS = 360 };

/* A tilt may move the bands' centres beyond the fit's reach, so it is corrected in rounds. */
enum { TILT_ROUNDS = 4 };

/* No search is more precise than this many columns, and no image would show such an error. */
#define FINEST 0.1

/* Searches for a tilt, and accepts it only if the bands then agree on the centre. */
static sartre_status search_tilted(struct turning scan, const struct bands *bands,
                                   struct finding *finding, struct error *error)
{
    struct finding trial = *finding;
    for (int attempt = 0; attempt < TILT_ROUNDS && fabs(trial.lean) > 0.005; attempt++) {
        scan.orbit.tilt = round(1000 * (scan.orbit.tilt + trial.lean)) / 1000;
        if (fabs(scan.orbit.tilt) > 10)
            break;
        TRY(search_axis(&scan, bands, THIN_VIEWS, &trial, error));
        if (trial.centering.verdict != DATA_DECIDES && !trial.rows_disagree)
            break;
        if (!trial.rows_disagree) {
            *finding = trial;
            if (fabs(trial.lean) * DEGREE * scan.projections.rows < 0.15)
                break;
        }
    }
    return SARTRE_OK;
}

/* Negates the tilt if the data clearly fits that better. */
static sartre_status try_opposite_tilt(struct turning *scan, const struct bands *bands,
                                       struct finding *finding, struct error *error)
{
    struct turning opposite = *scan;
    struct finding other;
    opposite.orbit.tilt = -scan->orbit.tilt;
    TRY(search_axis(&opposite, bands, THIN_VIEWS, &other, error));
    if (other.centering.verdict == DATA_DECIDES &&
        (finding->centering.verdict != DATA_DECIDES || other.misfit < 0.95 * finding->misfit)) {
        *scan = opposite;
        *finding = other;
    }
    return SARTRE_OK;
}

/* Searches without the first and last view. If the shutter was closed for one of them, it spoils a
 * half turn's only pair of opposite views. */
static sartre_status search_without_ends(struct turning scan, const struct bands *bands,
                                         struct finding *finding, struct error *error)
{
    const int count = scan.projections.pages;
    double *angles;
    TRY(ALLOCATE(angles, count, error));
    for (int i = 0; i < count; i++)
        angles[i] = i > 0 && i < count - 1 ? scan.angles[i] : NAN;
    scan.angles = angles;
    struct finding inner;
    const sartre_status status = search_axis(&scan, bands, THIN_VIEWS, &inner, error);
    free(angles);
    if (status == SARTRE_OK && inner.centering.verdict == DATA_DECIDES)
        *finding = inner;
    return status;
}

/* Whether the first finding tells more about the centre than the second. */
static bool finding_is_better(const struct finding *first, const struct finding *second)
{
    const struct centering *a = &first->centering, *b = &second->centering;
    if (a->verdict == DATA_DECIDES && b->verdict == DATA_DECIDES)
        return first->rows_disagree == second->rows_disagree ? a->uncertainty < b->uncertainty
                                                             : second->rows_disagree;
    return a->verdict == DATA_DECIDES;
}

/* Searches in the sum of all rows, which may show what thin bands cannot. A contradiction found in
 * thin bands stands unless this search gives an answer. */
static sartre_status search_whole(const struct turning *scan, struct finding *finding,
                                  struct error *error)
{
    const struct bands bands = bands_whole(scan);
    const struct finding thin = *finding;
    struct finding whole;
    if (bands.count == 0)
        return SARTRE_OK;
    TRY(search_axis(scan, &bands, bands_whole_views(scan), &whole, error));
    if (finding_is_better(&whole, &thin) ||
        (thin.centering.verdict == DATA_SILENT && whole.centering.verdict == DATA_CONTRADICTS))
        *finding = whole;
    const struct centering *judge =
        thin.centering.direction_known ? &thin.centering : &whole.centering;
    finding->centering.reversed = judge->reversed;
    finding->centering.direction_known = judge->direction_known;
    return SARTRE_OK;
}

sartre_status center_find(const struct turning *scan, const struct bands *bands,
                          enum tilt_knowledge tilt, struct centering *found, struct error *error)
{
    struct finding finding;
    TRY(search_axis(scan, bands, THIN_VIEWS, &finding, error));
    struct turning signed_scan = *scan;
    if (tilt == TILT_SIZE_KNOWN)
        TRY(try_opposite_tilt(&signed_scan, bands, &finding, error));
    scan = &signed_scan;
    if (finding.rows_disagree && tilt == TILT_UNKNOWN && scan->beam != BEAM_FAN)
        TRY(search_tilted(*scan, bands, &finding, error));
    if (finding.centering.verdict == DATA_CONTRADICTS && !finding.rows_disagree)
        TRY(search_without_ends(*scan, bands, &finding, error));
    if (!finding.rows_disagree &&
        (finding.centering.doubt ||
         (scan->beam != BEAM_PARALLEL && bands->motion && !finding.centering.direction_known)))
        TRY(search_whole(scan, &finding, error));
    *found = finding.centering;
    return SARTRE_OK;
}

bool center_agrees(const struct centering *found, double column)
{
    /* A small standard error understates the true error more, so it gets a larger multiple. */
    const double slack = fmin(3.5 * found->uncertainty, 2.5 * found->uncertainty + 0.3);
    return fabs(found->center - column) <= fmax(slack, FINEST);
}
