/* The few sinograms in which the centre is sought. Each is the mean of a thin band of the detector
 * that runs square to the axis, and the axis is in the same column of all of them. */
#ifndef DATA_PREP_CONSISTENCY_BANDS_H
#define DATA_PREP_CONSISTENCY_BANDS_H

#include "data/prep/consistency/arc.h"
#include "data/prep/consistency/center.h"

/* Creates [band][station][column], cleaned, from at most `limit` bands that show the object. */
sartre_status bands_read(const struct turning *scan, const struct arc *arc, int limit,
                         struct image *sinograms, struct error *error);

/* From the axis's column in the sinograms to orbit.center. Only a tilt changes it. */
double bands_to_center(const struct turning *scan, double column);

#endif
