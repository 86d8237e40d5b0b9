/* The structural similarity index, as scikit-image computes it by default: the mean over all
 * uniform windows 7 wide that lie inside the image, with sample covariances. */
#ifndef DATA_METRICS_SSIM_H
#define DATA_METRICS_SSIM_H

#include "data/image.h"

/* For finite images of one shape, and a range above 0. The window is a cube from 7 pages up, and
 * otherwise a square in each page. It narrows to fit fewer than 7 rows or columns. */
sartre_status ssim_of(const struct image *a, const struct image *b, double range, double *ssim,
                      struct error *error);

#endif
