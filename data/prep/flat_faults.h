/* The faults of a detector that its mean flat shows. With no flats there are none. */
#ifndef DATA_PREP_FLAT_FAULTS_H
#define DATA_PREP_FLAT_FAULTS_H

#include "data/prep/attenuation.h"

/* The share of the flat's pixels that are at the largest value of a detector's counter. */
double flat_saturated_share(const struct levels *levels);

/* A dead pixel, or one behind a slit, would give the ratio of two noises. This sets the flats of
 * such pixels to NaN, so that their rays are left out. */
sartre_status flat_drop_dead_pixels(struct levels *levels, struct error *error);

#endif
