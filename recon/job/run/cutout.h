/* Some slices of a problem, posed as a problem of their own.
 *
 * FBP gives each voxel by itself. An iteration instead explains each ray by all the voxels on it,
 * and the rays of a cone run through several slices. So the cutout grows until it holds the whole
 * of every ray that sees the slices that are wanted. It leaves out the rays that it holds only in
 * part, whose attenuation would otherwise pile up in its end slices. */
#ifndef RECON_JOB_RUN_CUTOUT_H
#define RECON_JOB_RUN_CUTOUT_H

#include "recon/solvers/problem.h"

/* Starts as zeros, and must not move. */
struct cutout {
    struct span slices; /* counted in the whole problem's grid, whose margins lie beyond its ends */
    struct problem problem;
    struct geometry moved; /* with the whole detector; zeros if nothing is cut off */

    const struct problem *whole;
    struct geometry cropped;
    struct span *rows; /* [view]: the rows that are kept, counted on the whole detector */
    int first_row;     /* of the cropped detector */
    struct row_window weights;
};

/* It wants its `own` slices, and `reach` more on both sides. The whole problem must outlive it. */
sartre_status cutout_create(struct cutout *cutout, const struct problem *whole, struct span own,
                            int reach, bool holds_rays, struct error *error);
void cutout_free(struct cutout *cutout);

#endif
