/* Where a view shows the object, told from the level and the noise of air. */
#ifndef DATA_PREP_OUTLINE_H
#define DATA_PREP_OUTLINE_H

#include "data/error.h"
#include "data/span.h"

/* The mean line integral of each column of a view, or of each row. NaN where there is none. */
struct profile {
    const double *means;
    int count;
    double rays; /* in each mean */
};

/* From the first to the last column and row that show the object. It may be empty. */
struct outline {
    struct span columns, rows;
};

sartre_status outline_find(struct profile columns, struct profile rows, struct outline *outline,
                           struct error *error);

#endif
