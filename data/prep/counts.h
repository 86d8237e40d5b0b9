/* Guesses whether images that were given as line integrals are really something else. */
#ifndef DATA_PREP_COUNTS_H
#define DATA_PREP_COUNTS_H

#include "data/image.h"

enum appearance {
    LIKE_ATTENUATION,
    LIKE_NEGATIVE,     /* the logarithm of transmission, without its minus */
    LIKE_TRANSMISSION, /* small values, with a still and bright edge */
    PERHAPS_COUNTS,    /* too large for line integrals of matter, and with no air at 0 */
    LIKE_COUNTS        /* like PERHAPS_COUNTS, but in whole numbers or with a bright edge */
};

/* The mean line integral at the brighter side of some views. */
double brighter_side(const struct image *views);

/* Judges a sample of the views. */
sartre_status appearance_of(const struct image *views, enum appearance *appearance,
                            struct error *error);

#endif
