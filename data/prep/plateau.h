/* Telling air beside an object from the thin edge of an object that fills the detector. */
#ifndef DATA_PREP_PLATEAU_H
#define DATA_PREP_PLATEAU_H

#include "data/image.h"

/* The highest level at which the views of a sample_glance at counts run flat into a side of the
 * detector, in some band of rows, or NaN. An object that goes on past the side would still be
 * brightening there. */
double plateau_level(const struct image *views);

#endif
