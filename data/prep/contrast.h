/* What a scan's projections tell of its volume before it is reconstructed. */
#ifndef DATA_PREP_CONTRAST_H
#define DATA_PREP_CONTRAST_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

/* Rough estimates. The first two are in 1/mm. */
struct contrast {
    double typical; /* the attenuation of a uniform cylinder that would cast such shadows, less any
                       metal's */
    double noise;   /* a voxel's standard deviation after filtered backprojection */
    double weight;  /* the mean weight of the rays through the object */
    double views;   /* how many see a voxel */
    int width;      /* of the object's widest shadow, in pixels */
};

/* `weights` may be NULL. */
sartre_status contrast_of(const struct page_reader *projections, const struct page_reader *weights,
                          const struct geometry *geometry, struct contrast *contrast,
                          struct error *error);

#endif
