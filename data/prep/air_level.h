/* The line integral that a view has in air. It is 0 if the source is as bright as in the flats. */
#ifndef DATA_PREP_AIR_LEVEL_H
#define DATA_PREP_AIR_LEVEL_H

#include "data/image.h"
#include "data/span.h"

/* These two take some rows of a view as one page, and `room` for as many floats as it has. */

/* The level in these columns, or NaN. */
float air_level_in(const struct image *view, struct span columns, float *room);

/* The level at the view's sides if it is below 0, which no object in air can cause; or else 0. */
float air_level_below_zero(const struct image *view, float *room);

/* Whether several of these views have even air that is clearly below 0. */
sartre_status air_is_bright(const struct image *views, bool *is_bright, struct error *error);

#endif
