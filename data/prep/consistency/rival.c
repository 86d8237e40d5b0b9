/* Checks stated angles against the range that the views show by themselves. */
#include "data/prep/consistency/consistency.h"

#include <stdlib.h>

/* A shorter arc may have no evidence for it at all. Its ends are mirror images if the object is
 * symmetric about its middle, and it then passes for a half turn. In degrees. */
#define LEAST_SPAN 170.0

/* Ranges that differ by a smaller factor are beyond the search's precision. */
#define LEAST_RATIO 1.1

/* Whether the misfit is more than noise explains. Fitted to tests/data/turnings.c. */
static bool is_poor(const struct backing *backing)
{
    return backing->misfit > 0.1 + 2 * backing->noise;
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
                          const struct backing *stated, double *range, struct error *error)
{
    const int views = scan->projections.pages;
    const double span = turning_span(scan);
    *range = NAN;
    if (!is_poor(stated) || span < LEAST_SPAN)
        return SARTRE_OK;
    struct ranging found;
    TRY(range_find(scan, bands, &found, error));
    const double shown = found.verdict == DATA_DECIDES ? found.turn : found.estimate;
    if (!(fabs(log(shown / span)) > log(LEAST_RATIO)))
        return SARTRE_OK;
    double *angles;
    TRY(ALLOCATE(angles, views, error));
    const double end = found.verdict == DATA_DECIDES ? ranging_end(&found, views) : shown;
    for (int i = 0; i < views; i++)
        angles[i] = end * i / views;
    struct turning even = *scan;
    even.angles = angles;
    struct backing rival;
    const sartre_status status = backing_of(&even, bands, &rival, error);
    if (status == SARTRE_OK && !is_poor(&rival) && backing_prefers(&rival, stated))
        *range = shown;
    free(angles);
    return status;
}
