/* Scans that depart from a plain circle. Each function changes views that geometry_fill_orbit has
 * made. */
#ifndef DATA_GEOMETRY_TRAJECTORY_H
#define DATA_GEOMETRY_TRAJECTORY_H

#include "data/geometry/geometry.h"

/* A view's shift is how far its image lies from where it should be, in columns and then in rows. */
enum { SHIFT_NUMBERS = 2 };

/* Slides each view's detector in its own plane. `shifts` is [view][SHIFT_NUMBERS], or NULL. */
void geometry_shift_views(struct geometry *geometry, const double *shifts);

#endif
