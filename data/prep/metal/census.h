/* The values in a rough volume of the whole scan, which tell soft matter from metal. */
#ifndef DATA_PREP_METAL_CENSUS_H
#define DATA_PREP_METAL_CENSUS_H

#include "data/stream.h"

enum { CENSUS_OCTAVES = 64, CENSUS_STEPS = 32, CENSUS_BINS = CENSUS_OCTAVES * CENSUS_STEPS };

/* Counts of voxels by the logarithm of their size. It starts as zeros. */
struct census {
    double counts[2][CENSUS_BINS]; /* of the positive values, and of the negative ones */
};

/* Counts the voxels in each slice's inscribed circle. */
struct page_writer census_writer(struct census *census);

/* The usual attenuation of the object's matter below `ceiling`, or 0 if there is none. */
double census_level(const struct census *census, double ceiling);

/* The value above which a voxel is taken for metal, to three digits. 0 if there is no object. */
double census_threshold(const struct census *census);

#endif
