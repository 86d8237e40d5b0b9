/* --metal. The job reconstructs the scan as if it had no metal, and puts the metal back as the
 * volume is written. */
#ifndef RECON_JOB_METAL_H
#define RECON_JOB_METAL_H

#include "data/prep/metal/inpaint.h"
#include "recon/job/run/rough.h"

/* Starts as zeros, and must not move. */
struct metal {
    double level;       /* of the other matter, in 1/mm; 0 if no metal is sought */
    double coarse_size; /* of the guide's pixels at the axis, in mm */
    double field;       /* its radius in mm, if the object is wider; otherwise 0 */
    struct metal_voxels voxels;
    struct margins margins; /* by which the voxels' grid is larger than the problem's */
    struct metal_trace trace;
    struct metal_trace rough_trace; /* on the whole detector, for choosing the method */
    struct inpainting inpainting;
};

/* Gives the inpainting its guide. `searched` has the rays, and the grid of the metal's voxels. */
sartre_status metal_make_guide(struct metal *metal, const struct problem *searched,
                               const struct hardware *hardware, struct error *error);

void metal_free(struct metal *metal);

#endif
