/* How strongly a scan's data backs a way to read it: these angles, with its pages as they are. */
#ifndef DATA_PREP_CONSISTENCY_BACKING_H
#define DATA_PREP_CONSISTENCY_BACKING_H

#include "data/prep/consistency/bands.h"

struct backing {
    double misfit;      /* from 0, if the views change just as they should, to 1 for no evidence */
    double mirror;      /* the misfit of opposite views, which a round object passes too */
    double mass_change; /* from view to view, as a share; NaN if the object leaves the detector */
};

/* With no angles it takes the better of a half and a full turn. */
sartre_status backing_of(const struct turning *scan, const struct bands *bands,
                         struct backing *backing, struct error *error);

/* Whether the first is good evidence, and far better than the second. */
bool backing_prefers(const struct backing *first, const struct backing *second);

#endif
