/* The counting noise of a detector. */
#ifndef DATA_PHANTOM_NOISE_H
#define DATA_PHANTOM_NOISE_H

#include "data/image.h"

/* Phantoms are far denser than matter. Times this factor, the thickest ray transmits e^-2. */
double noise_scale(const struct image *projections);

/* Replaces each line integral by one measured from a Poisson count, with a mean of `photons` in the
 * open beam. The object is first scaled, and then scaled back. A count of 0 is taken as 0.5. NaN
 * stays NaN. */
sartre_status noise_add_scaled(struct image *projections, double scale, double photons, int seed,
                               struct error *error);

/* The same with the projections' own noise_scale. */
sartre_status noise_add(struct image *projections, double photons, int seed, struct error *error);

#endif
