#include "data/prep/consistency/pose.h"

/* A tilt costs the fastest kernels, and interpolation between rows. So it must move the axis in the
 * outermost rows by CLEAR_SHIFT pixels, or by LEAST_SHIFT if it is over LEAST_TILT degrees. */
#define CLEAR_SHIFT 0.5
#define LEAST_SHIFT 0.2
#define LEAST_TILT 0.04

/* A coarse level's error leaves out what binning does. So the finer one wins a near tie, and
 * otherwise their difference counts towards the error. */
void estimate_refine(struct estimate *estimate, struct estimate finer)
{
    if (finer.error < 1.5 * estimate->error)
        *estimate = finer;
    else
        estimate->error = hypot(estimate->error, (finer.value - estimate->value) / 2);
}

struct detector_pose pose_assumed(const struct turning *scan)
{
    const struct orbit *orbit = &scan->orbit;
    const double rows = (scan->projections.rows - 1) / 2.0 - orbit->center_row;
    return (struct detector_pose){{orbit->center + rows * tan(orbit->tilt * DEGREE), INFINITY},
                                  {orbit->tilt, INFINITY},
                                  {orbit->center_row, INFINITY}};
}

bool tilt_is_significant(struct estimate tilt, int rows)
{
    const double size = fabs(tilt.value), shift = size * DEGREE * rows / 2;
    return size > 4 * tilt.error && shift > (size > LEAST_TILT ? LEAST_SHIFT : CLEAR_SHIFT);
}
