/* How well a scan's data supports one interpretation of it: a layout of its pages, and angles. */
#ifndef DATA_PREP_CONSISTENCY_BACKING_H
#define DATA_PREP_CONSISTENCY_BACKING_H

#include "data/prep/consistency/bands.h"

struct backing {
    double misfit;      /* 0 if the views change just as they should, up to 1 for no evidence */
    double mirror;      /* the misfit of opposite views alone; low for any round object */
    double mass_change; /* the views' relative change in mass; NaN if the object is cut off */
};

/* If the scan has no angles, this tries a half and a full turn, and takes the better. */
sartre_status backing_of(const struct turning *scan, const struct bands *bands,
                         struct backing *backing, struct error *error);

/* Whether the first is good evidence, and far better than the second. */
bool backing_prefers(const struct backing *first, const struct backing *second);

#endif
