/* What a scan's projections tell of its volume before it is reconstructed. */
#ifndef DATA_PREP_CONTRAST_H
#define DATA_PREP_CONTRAST_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

/* Rough estimates, both in 1/mm. */
struct contrast {
    double typical; /* the attenuation of a uniform cylinder that would cast such shadows */
    double noise;   /* a voxel's standard deviation after filtered backprojection */
};

sartre_status contrast_of(const struct page_reader *projections, const struct geometry *geometry,
                          struct contrast *contrast, struct error *error);

#endif
