/* Finds the range of evenly spaced views whose angles are not known. See docs/center.md. */
#ifndef DATA_PREP_CONSISTENCY_RANGE_H
#define DATA_PREP_CONSISTENCY_RANGE_H

#include "data/prep/consistency/bands.h"

struct ranging {
    enum data_verdict verdict; /* on the default: 180 degrees if parallel, and else 360 */
    double turn;               /* 180 or 360 degrees */
    bool repeats;              /* the last view is at that angle, and not one step before it */
    double estimate;           /* if neither turn fits, the range that does; or NaN */
};

/* Does not use scan->angles. */
sartre_status range_find(const struct turning *scan, const struct bands *bands,
                         struct ranging *found, struct error *error);

/* The excluded end of the range, which is one step past the last view. */
double ranging_end(const struct ranging *found, int views);

#endif
