/* One slice at a range of centres of rotation, to choose among by eye. */
#ifndef RECON_JOB_RUN_CENTER_SWEEP_H
#define RECON_JOB_RUN_CENTER_SWEEP_H

#include "recon/job/run/run.h"

/* How far to move the axis along the detector's rows, in mm. */
struct shifts {
    double first, step;
    int count;
};

/* Creates an image with a page for each shift: the middle of the grid, by the method, which is fbp.
 */
sartre_status sweep_centers(const struct problem *problem, const struct method *method,
                            const struct hardware *hardware, struct shifts shifts,
                            struct image *slices, struct error *error);

#endif
