/* Which lines through the grid a circular scan does not measure. */
#ifndef DATA_PREP_COVERAGE_H
#define DATA_PREP_COVERAGE_H

#include "data/geometry/geometry.h"

/* How many of the 180 degrees of directions have unmeasured lines; 0 if that is slight. */
struct coverage {
    double missing;     /* the worst within `near` of the axis */
    double missing_far; /* beyond `near`, where only an offset detector's far side reaches */
    double near;        /* how far from the axis both sides of the detector reach, in mm */
};

/* A scan that is no circle is taken to lack nothing. */
sartre_status coverage_of(const struct geometry *geometry, const struct grid *grid,
                          struct coverage *coverage, struct error *error);

#endif
