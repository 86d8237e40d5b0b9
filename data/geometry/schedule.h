/* The order in which an iteration visits the views, cut into subsets. */
#ifndef DATA_GEOMETRY_SCHEDULE_H
#define DATA_GEOMETRY_SCHEDULE_H

#include "data/geometry/geometry.h"

struct schedule {
    int view_count, subset_count;
    int *views;           /* [step]: the view visited */
    float *weights;       /* [step]: what its view counts for in SART; a subset's mean is 1 */
    struct span *subsets; /* [subset]: its steps */
};

/* Each subset is spread evenly over the angles, and lies far from the few before it. The result
 * depends only on the ranks of the angles, rounded to 1e-4 degrees. */
sartre_status schedule_create(struct schedule *schedule, const struct geometry *geometry,
                              int subset_count, struct error *error);

/* The same with subsets of neighbouring views, which share more in a device's cache. */
sartre_status schedule_in_batches(struct schedule *schedule, const struct geometry *geometry,
                                  int batch_count, struct error *error);
void schedule_free(struct schedule *schedule);

#endif
