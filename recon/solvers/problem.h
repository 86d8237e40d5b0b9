/* What is to be reconstructed. */
#ifndef RECON_SOLVERS_PROBLEM_H
#define RECON_SOLVERS_PROBLEM_H

#include "data/prep/body/body.h"
#include "data/prep/extent.h"

struct problem {
    const struct geometry *geometry;
    struct page_reader projections;
    struct grid grid;         /* of the result */
    struct margins margins;   /* solved for as well, then cropped */
    struct body_rows outside; /* of an object that is wider than the field */
    /* For START_GIVEN: a finite volume that covers the grid, and perhaps some of the margins. */
    struct page_reader start;
    bool needs_range; /* the writer must know the values' range before the first slice */
    /* For a method that weights the rays: a weight from 0 to 1 for each of the projections'. */
    struct page_reader weights;
    /* If it has a `read`: the projections without their doubtful rays, for a start from FBP. */
    struct page_reader trusted;
};

#endif
