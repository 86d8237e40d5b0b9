/* Estimates the counts of the open beam from views that show some air. */
#ifndef DATA_PREP_OPEN_BEAM_H
#define DATA_PREP_OPEN_BEAM_H

#include "data/image.h"

/* The level of the brightest fiftieth of a view, wherever that lies, as a median over the views.
 * Values that are not finite count as 0. */
sartre_status open_beam_level(const struct image *views, double *level, struct error *error);

/* The highest level at which counts run flat into a side of the detector, in any band of rows, or
 * NaN. An object that goes past the side would still brighten there. Takes a sample_glance. */
double plateau_level(const struct image *views);

#endif
