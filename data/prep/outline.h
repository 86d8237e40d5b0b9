/* Finds where a view shows the object, by comparison with the level and the noise of air. */
#ifndef DATA_PREP_OUTLINE_H
#define DATA_PREP_OUTLINE_H

#include "data/error.h"
#include "data/span.h"

/* The mean line integral of each column of a view, or of each row. NaN where there is none. */
struct profile {
    const double *means;
    int count;
    double rays; /* how many rays each mean is of */
};

/* The spans of the columns and of the rows that show the object. They may be empty. */
struct outline {
    struct span columns, rows;
};

sartre_status outline_find(struct profile columns, struct profile rows, struct outline *outline,
                           struct error *error);

#endif
