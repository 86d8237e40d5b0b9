/* How close an image is to a reference of the same shape. */
#ifndef DATA_METRICS_SCORES_H
#define DATA_METRICS_SCORES_H

#include "data/image.h"

#include <stdbool.h>

struct scores {
    double rmse;
    double error;       /* |a - reference| / |reference|; infinite if only the reference is zeros */
    double psnr;        /* dB; infinite for equal images */
    double ssim;        /* see ssim_of */
    double correlation; /* Pearson's; where an image is constant, 1 if they are equal, else 0 */
};

/* The reference's largest value less its least; for a constant, its magnitude; for zeros, 1. */
double scores_range(const struct image *reference);

/* `range` is for PSNR and SSIM, and 0 stands for scores_range. Refuses different shapes, and values
 * that are not finite. The result does not depend on the number of threads. */
sartre_status scores_of(const struct image *a, const struct image *reference, double range,
                        struct scores *scores, struct error *error);

/* The SSIM of finite images of one shape, for a range above 0. The window is a cube from 7 pages
 * up, and otherwise a square in each page. It narrows to fit fewer than 7 rows or columns. */
sartre_status ssim_of(const struct image *a, const struct image *b, double range, double *ssim,
                      struct error *error);

/* Fourier shell correlation: how well two images agree at each spatial frequency. */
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
