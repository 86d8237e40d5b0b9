/* The counting noise of a detector. */
#ifndef DATA_PHANTOM_NOISE_H
#define DATA_PHANTOM_NOISE_H

#include "data/image.h"

/* Replaces each line integral by one measured from a Poisson count, with a mean of `photons` in the
 * open beam. Phantoms are far denser than matter, so the object is first scaled until its thickest
 * ray transmits e^-2, and then scaled back. A count of 0 is taken as 0.5. NaN stays NaN. */
sartre_status noise_add(struct image *projections, double photons, int seed, struct error *error);

#endif
