/* Which lines through the grid a circular scan does not measure. */
#ifndef DATA_PREP_COVERAGE_H
#define DATA_PREP_COVERAGE_H

#include "data/geometry/geometry.h"

/* Of the 180 degrees of directions, those in which lines go unmeasured; 0 if that is slight. */
struct coverage {
    double missing; /* at the worst distance from the axis that both sides of the detector reach */
    double missing_far; /* the same beyond it, on an offset detector */
    double near;        /* the distance in mm that parts the two */
};

/* A scan that is no circle is taken to lack nothing. */
sartre_status coverage_of(const struct geometry *geometry, const struct grid *grid,
                          struct coverage *coverage, struct error *error);

#endif
