/* How far each ray is trusted. A weight is from 0 to 1, and is the inverse of a relative variance.
 * Until the detector has been binned it is the variances that are read, since those average. A
 * variance of NaN stands for a weight of 0. */
#ifndef DATA_PREP_RAY_WEIGHTS_H
#define DATA_PREP_RAY_WEIGHTS_H

#include "data/prep/attenuation.h"
#include "data/stream.h"

/* No detector tells apart line integrals beyond this, at which 3 in 10 million photons pass. */
#define THICKEST 15.0F

/* The state of a reader that leaves out the rays whose variance is NaN or above `most`. */
struct ray_mask {
    struct page_reader from, variances;
    float most;
};

struct page_reader ray_mask_reader(const struct ray_mask *mask);

/* The state of a reader of the variances that the flats imply: the brightest pixel of the open beam
 * divided by each. */
struct open_beam {
    const struct levels *levels;
    float brightest;
};

/* The levels must have flats. The reader gets the shape of `scan`. */
struct page_reader open_beam_reader(struct open_beam *beam, const struct levels *levels,
                                    struct page_reader scan);

struct counts_scale {
    /* The k for which a ray's counts are proportional to exp(-k line integral). It is 1 unless the
     * noise shows that the line integrals have been scaled up, as a phantom's are. */
    double exponent;
    double usual_variance; /* of the median ray through the object, in units of the open beam's */
    /* The k with which the noise is seen to grow, from 0 to `exponent`. It is less if the noise is
     * not all that of counting, and 0 if the thinnest rays show none. */
    double seen_exponent;
};

/* `are_logarithms` says that the exponent is known to be 1. */
sartre_status counts_scale_of(const struct page_reader *projections, bool are_logarithms,
                              struct counts_scale *scale, struct error *error);

/* The state of a reader of weights. A ray's whole variance is `steady` + its variance times
 * exp(exponent line integral), and its weight is 1 + `steady` over that. */
struct ray_weights {
    struct page_reader projections; /* not read if the exponent is 0 */
    struct page_reader variances;   /* all 1 if it has no `read` */
    double exponent, steady;
};

struct page_reader ray_weights_reader(const struct ray_weights *weights);

#endif
