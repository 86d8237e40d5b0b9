/* The algorithm and its settings. */
#ifndef RECON_METHOD_H
#define RECON_METHOD_H

#include "data/geometry.h"

enum algorithm { ALGORITHM_OS_SART, ALGORITHM_SART, ALGORITHM_SIRT };

/* By enum algorithm, then NULL. */
extern const char *const algorithm_names[];

struct method {
    enum algorithm algorithm;
    int iterations, subsets; /* 0 for the default */
    double relax;            /* 0 for the default */
    double low, high;        /* limits on a voxel in 1/mm, perhaps infinite */
};

/* OS-SART with non-negative voxels. */
struct method method_default(void);

/* Fills in the defaults for this scan, and refuses settings that contradict each other. */
sartre_status method_complete(struct method *method, int view_count, const struct grid *grid,
                              struct error *error);

#endif
