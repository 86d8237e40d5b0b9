/* The oracle: the projectors, SART, ART and CGLS in plain float64, from the twelve numbers of each
 * view. It takes the filters' taps from the product and shares no other arithmetic with it: no view
 * matrices, no slabs and no padding. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include "recon/job/run/run.h"

/* The caller frees the results. */
struct image reference_project(const struct geometry *geometry, const struct grid *grid,
                               const struct image *volume);
struct image reference_transpose(const struct geometry *geometry, const struct grid *grid,
                                 const struct image *projections);

/* By Joseph's method whatever the scan, as ART projects. */
struct image reference_project_rays(const struct geometry *geometry, const struct grid *grid,
                                    const struct image *volume);

/* The problem must read from an image. Takes the order of the views and rays from the product.
 * `residual` is the last iteration's. */
struct image reference_solve(const struct problem *problem, const struct method *method,
                             double *residual);

/* The volume within the limits that minimises FISTA's misfit plus the penalty. The problem must
 * read its projections and its weights from images, and have at most a few hundred voxels. */
struct image reference_minimise(const struct problem *problem, struct penalty penalty,
                                struct limits limits);

#endif
