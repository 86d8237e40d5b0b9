/* How plausible a slice's values are. Most objects have few materials, and one is often air. */
#ifndef DATA_PREP_BODY_FLATNESS_H
#define DATA_PREP_BODY_FLATNESS_H

#include "data/image.h"

/* Each row of `values` has the pixels of one version of a slice, and gets a cost in nats a pixel.
 * The cost is low if the values crowd at a few levels, one of those is 0, and none is below. The
 * rows are left sorted. */
sartre_status flatness_costs(const struct image *values, double *costs, struct error *error);

#endif
