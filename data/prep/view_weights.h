/* What each view of a scan with uneven angles counts for. */
#ifndef DATA_PREP_VIEW_WEIGHTS_H
#define DATA_PREP_VIEW_WEIGHTS_H

#include "data/geometry/schedule.h"

/* Weighs the views of each subset by the angles that they stand for. It changes nothing if those
 * are equal, or if the scan is no circle. */
sartre_status weigh_by_angle(struct schedule *schedule, const struct geometry *geometry,
                             struct error *error);

/* The number of evenly spread views whose mean has as little noise as the weighted mean of these.
 */
sartre_status effective_views(const struct geometry *geometry, double *views, struct error *error);

#endif
