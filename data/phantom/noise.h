/* The counting noise of a detector. */
#ifndef DATA_PHANTOM_NOISE_H
#define DATA_PHANTOM_NOISE_H

#include "data/image.h"

/* Replaces each line integral by one measured from a Poisson count, with a mean of `photons` in the
 * open beam. Phantoms are far denser than matter, so the counts are those of the object scaled
 * until its thickest ray transmits e^-2, and the result is scaled back. No count at all is taken
 * for half a photon. Rays that are left out stay so. */
sartre_status noise_add(struct image *projections, double photons, int seed, struct error *error);

#endif
