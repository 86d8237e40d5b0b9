/* Tests the Helgason-Ludwig conditions. If the object stays within the detector, all its parallel
 * projections have the same mass, their centroids follow a sinusoid about the axis, and their
 * central moment of order k has only the harmonics k, k - 2, ... of the angle. Unlike conjugate
 * rays, these need no half turn, but they do need values that are linear in the object. */
#ifndef DATA_PREP_CONSISTENCY_MOMENTS_H
#define DATA_PREP_CONSISTENCY_MOMENTS_H

#include "data/prep/consistency/pairs.h"

struct moments_fit {
    bool usable;        /* there is air on both sides in every view, and there are enough views */
    double misfit;      /* the share of the moments' variation that the conditions do not allow */
    double samples;     /* about how many independent values the misfit rests on */
    double mass_change; /* the standard deviation of the mass, over its mean */
    double center, uncertainty; /* the axis's column, and its standard error */
};

/* The fan's centre need only be rough. */
sartre_status moments_fit(const struct image *sinograms, const struct arc *arc, struct fan fan,
                          struct moments_fit *fit, struct error *error);

#endif
