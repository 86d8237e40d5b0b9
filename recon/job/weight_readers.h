/* --ray-weights: the readers that bring a weight to each of a problem's rays. */
#ifndef RECON_JOB_WEIGHT_READERS_H
#define RECON_JOB_WEIGHT_READERS_H

#include "data/io/scan/weight_file.h"
#include "data/prep/ray_weights.h"
#include "data/prep/resample.h"

/* Starts as zeros, and must not move. */
struct weight_readers {
    struct weight_file file;
    struct open_beam beam;
    struct ray_mask zeros, doubts; /* of the scan's rays, and of the problem's trusted ones */
    /* The twins of the readers that lead from the scan's rays to the problem's. */
    struct row_window framed, selected, measured;
    struct resampling binning, resampling;
    struct ray_weights weights;
};

#endif
