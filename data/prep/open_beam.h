/* The faults of a detector that its mean flat shows. With no flats there are none. */
#ifndef DATA_PREP_OPEN_BEAM_H
#define DATA_PREP_OPEN_BEAM_H

#include "data/prep/attenuation.h"

/* The share of the flat's pixels that are at the largest value of a detector's counter. */
double open_beam_saturated(const struct levels *levels);

/* A dead pixel, or one behind a slit, would give the ratio of two noises. This sets the flats of
 * such pixels to NaN, so that their rays are left out. */
sartre_status open_beam_drop_dead(struct levels *levels, struct error *error);

#endif
