/* What a scan's projections tell of its volume before it is reconstructed. */
#ifndef DATA_PREP_CONTRAST_H
#define DATA_PREP_CONTRAST_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

/* Both in 1/mm, and rough. */
struct contrast {
    double typical; /* the attenuation of a uniform cylinder that would cast such shadows */
    double noise;   /* of a voxel, after filtered backprojection */
};

sartre_status contrast_of(const struct page_reader *projections, const struct geometry *geometry,
                          struct contrast *contrast, struct error *error);

#endif
