/* A phantom's projections as a scanner measures them: with a tube's spectrum, pixels that have an
 * area, and counting noise. */
#ifndef DATA_PHANTOM_EXPOSURE_H
#define DATA_PHANTOM_EXPOSURE_H

#include "data/phantom/phantom.h"

/* Zeros give the exact line integrals of phantom_project. */
struct exposure {
    double kvp;       /* the tube's voltage in kV; 0 for a beam of one energy */
    double prefilter; /* mm of aluminium; 0 for the default */
    int supersample;  /* rays along each side of a pixel */
    double photons;   /* a pixel's mean count in the open beam; 0 for no noise */
    int seed;
};

sartre_status exposure_check(const struct exposure *exposure, struct error *error);

/* Creates the projections. The phantom's values are its attenuation for the open beam, before any
 * hardening, so thin rays keep their line integrals. */
sartre_status phantom_expose(struct phantom phantom, const struct grid *grid,
                             const struct geometry *geometry, const struct exposure *exposure,
                             struct image *projections, struct error *error);

#endif
