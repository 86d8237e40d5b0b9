/* The two steps from a half turn of views (sweep.h) to its soft stripes. */
#ifndef DATA_PREP_STRIPES_SOFT_RINGS_H
#define DATA_PREP_STRIPES_SOFT_RINGS_H

#include "data/prep/stripes/soft/polar.h"

static inline float opinions_mean(const struct opinions *opinions)
{
    float sum = 0;
    for (int arc = 0; arc < ARCS; arc++)
        sum += opinions->of[arc];
    return sum / ARCS;
}

/* Sets `stripes` [place] to those that would leave the rings in the slice of these views. They
 * still hold noise, and any part of the object that is round about the axis and has no edge. */
sartre_status rings_measure(const struct ramp *ramp, const struct image *views,
                            struct opinions *stripes, struct error *error);

/* Sets `stripes` [place] to what can be trusted of the measured ones, in waves of up to `longest`
 * places. It overwrites `measured` and the half turn's `seam`. */
sartre_status octaves_sift(struct opinions *measured, struct opinions *seam, int places,
                           int longest, float *stripes, struct error *error);

#endif
