/* Fourier shell correlation: how well two images agree at each spatial frequency. */
#ifndef DATA_METRICS_SHELLS_H
#define DATA_METRICS_SHELLS_H

#include "data/image.h"

#include <stdbool.h>

struct shell {
    double frequency;   /* cycles a voxel */
    double correlation; /* 1 if neither image has anything here, and 0 if only one has */
    int64_t samples;    /* how many Fourier coefficients lie in the shell */
};

/* The shells from the lowest frequency above 0 up to 1/2. An image of one voxel has none. */
struct shells {
    struct shell *list;
    int count;
    bool rings; /* too few pages for shells: each page's rings were summed */
};

/* Correlates two finite images of one shape. It needs memory for a copy of both. */
sartre_status shells_of(const struct image *a, const struct image *b, struct shells *shells,
                        struct error *error);
void shells_free(struct shells *shells);

/* The period in voxels at which the correlation first falls below the threshold, interpolated
 * between shells. NaN if it never does. */
double shells_resolution(const struct shells *shells, double threshold);

#endif
