/* Which bands of the detector tell the most about a scan's geometry. */
#ifndef DATA_PREP_CONSISTENCY_PROBE_H
#define DATA_PREP_CONSISTENCY_PROBE_H

#include "data/prep/consistency/bands.h"

/* Up to MAX_BANDS thin bands that show the object, from a look at a few views. */
sartre_status bands_choose(const struct turning *scan, struct bands *bands, struct error *error);

/* One band of all rows, for when thin ones fail. It averages the most noise, and on a cone keeps
 * what moves from row to row as it turns. It has a count of 0 if thin bands are nearly as high, or
 * if it would load a large scan whole. */
struct bands bands_whole(const struct turning *scan);

/* How many views of that band are worth their reading. */
int bands_whole_views(const struct turning *scan);

/* Whether the bands of a cone are as good as a fan's sinograms: no ray of theirs climbs by a row
 * within the field, or they hold all rows. */
bool bands_are_flat(const struct turning *scan, const struct bands *bands);

#endif
