/* The centre and the direction of rotation of a circular scan, found from its data: the ray (t, g)
 * is measured again as (t + 180 - 2g, -g). See docs/center.md. */
#ifndef DATA_PREP_CONSISTENCY_CENTER_H
#define DATA_PREP_CONSISTENCY_CENTER_H

#include "data/geometry.h"
#include "data/stream.h"

/* A circular scan. */
struct turning {
    struct page_reader projections; /* line integrals; NaN marks a ray that is left out */
    enum beam beam;
    struct orbit orbit;   /* center_row counts the reader's rows, and may lie outside them */
    const double *angles; /* degrees, one a view, in any order and over any number of turns */
};

struct centering {
    double center;          /* as orbit.center, for the angles as given */
    const char *doubt;      /* NULL, or why it is unsure; of reversed_center if `reversed` */
    bool reversed;          /* fan and cone: the data clearly fits negated angles better */
    double reversed_center; /* the centre for negated angles */
    double misfit, reversed_misfit; /* RMS difference of conjugate rays; NaN if not judged */
};

/* Ignores orbit.center. In doubt it still gives its best guess, or else the middle column. */
sartre_status center_find(const struct turning *scan, struct centering *found, struct error *error);

/* The direction alone, from fewer views and rows. Each direction is judged at its own best centre,
 * so orbit.center may be off; it comes back as both centres, with no doubt. Of a parallel beam
 * nothing is read. */
sartre_status direction_check(const struct turning *scan, struct centering *found,
                              struct error *error);

#endif
