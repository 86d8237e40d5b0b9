/* The input of the searches in this folder: a circular scan whose geometry is partly unknown. */
#ifndef DATA_PREP_CONSISTENCY_TURNING_H
#define DATA_PREP_CONSISTENCY_TURNING_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

struct turning {
    struct page_reader projections; /* line integrals; NaN marks a ray that is left out */
    enum beam beam;
    struct orbit orbit;   /* center_row counts the reader's rows, and may lie outside them */
    const double *angles; /* degrees, one a view, in any order and over any number of turns */
};

enum data_verdict {
    DATA_SILENT,     /* the data has nothing against the default, which therefore stands */
    DATA_DECIDES,    /* the data gives the answer, which may be the default */
    DATA_CONTRADICTS /* the data rules out the default, but gives no usable answer */
};

/* The tangent of the angle from one column's ray to the next, at the axis. */
static inline double turning_spread(const struct turning *scan)
{
    return scan->beam == BEAM_PARALLEL ? 0 : scan->orbit.pixel / scan->orbit.sdd;
}

#endif
