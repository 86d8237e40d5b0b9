/* Scans that depart from a plain circle. Each function changes views that geometry_fill_orbit has
 * made. */
#ifndef DATA_GEOMETRY_TRAJECTORY_H
#define DATA_GEOMETRY_TRAJECTORY_H

#include "data/geometry/geometry.h"

/* Zeros are a plain circle. */
struct trajectory {
    /* The degrees by which the central ray climbs along the axis. The source and the detector stay
     * as they are to each other. */
    double laminography;
    double pitch; /* the mm that they move along the axis while the angle grows by a turn */
};

static inline bool trajectory_is_circle(struct trajectory trajectory)
{
    return trajectory.laminography == 0 && trajectory.pitch == 0;
}

/* The middle row still sees the origin; in a helix, it does so half way along. */
void geometry_follow(struct geometry *geometry, struct trajectory trajectory, const double *angles);

/* A view's shift is how far its image lies from where it should be, in columns and then in rows. */
enum { SHIFT_NUMBERS = 2 };

/* Slides each view's detector in its own plane. `shifts` is [view][SHIFT_NUMBERS], or NULL. */
void geometry_shift_views(struct geometry *geometry, const double *shifts);

#endif
