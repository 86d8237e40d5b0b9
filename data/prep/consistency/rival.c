/* Checks stated angles against the range that the views show by themselves. */
#include "data/prep/consistency/consistency.h"

#include <stdlib.h>

/* A shorter arc may have no evidence for it at all. Its ends are mirror images if the object is
 * symmetric about its middle, and it then passes for a half turn. In degrees. */
#define LEAST_SPAN 170.0

/* Ranges that differ by a smaller factor are beyond the search's precision. */
#define LEAST_RATIO 1.1

/* The limits of these two rules were fitted to tests/data/turnings.c. */
static bool is_poor(const struct backing *backing)
{
    return backing->misfit > 0.1 + 2 * backing->noise;
}

static bool outdoes(const struct backing *rival, bool estimated, const struct backing *stated)
{
    /* A misfit of 1 may only be a lack of evidence, as in a fan's half turn of a wide object. A
     * ball can mimic a full turn there, so the rival must be a turn that fits closely. */
    if (stated->misfit >= 1)
        return !estimated && rival->misfit < fmin(0.05 + rival->noise, 0.3);
    /* An estimate is the best of many ranges, so it may fit by chance. */
    return backing_prefers(rival, stated) && (!estimated || stated->misfit > 0.3);
}

double turning_span(const struct turning *scan)
{
    const int views = scan->projections.pages;
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < views; i++) {
        low = fmin(low, scan->angles[i]);
        high = fmax(high, scan->angles[i]);
    }
    return (high - low) * views / (views - 1);
}

sartre_status range_rival(const struct turning *scan, const struct bands *bands,
                          const struct backing *stated, struct ranging *shown, struct error *error)
{
    const int views = scan->projections.pages;
    const double span = turning_span(scan);
    *shown = (struct ranging){DATA_SILENT, NAN, false, NAN};
    if (!is_poor(stated) || span < LEAST_SPAN)
        return SARTRE_OK;
    struct ranging found;
    TRY(range_find(scan, bands, &found, error));
    const bool estimated = found.verdict != DATA_DECIDES;
    const double end = estimated ? found.estimate : ranging_end(&found, views);
    if (isnan(end) || fmax(end / span, span / end) < LEAST_RATIO)
        return SARTRE_OK;
    double *angles;
    TRY(ALLOCATE(angles, views, error));
    for (int i = 0; i < views; i++)
        angles[i] = end * i / views;
    struct turning even = *scan;
    even.angles = angles;
    struct backing rival;
    const sartre_status status = backing_of(&even, bands, &rival, error);
    if (status == SARTRE_OK && outdoes(&rival, estimated, stated))
        *shown = found;
    free(angles);
    return status;
}
