/* The few sinograms in which a scan's consistency is judged. Each is the mean of a band of the
 * detector that runs square to the axis, and the axis is in the same column of all of them. */
#ifndef DATA_PREP_CONSISTENCY_BANDS_H
#define DATA_PREP_CONSISTENCY_BANDS_H

#include "data/geometry/circle.h"
#include "data/prep/consistency/turning.h"

/* So many are probed, and so many of those are kept. */
enum { MAX_CANDIDATES = 128, MAX_BANDS = 4 };

struct bands {
    int count, height;
    int tops[MAX_CANDIDATES]; /* each band's first row, in the middle column; rising */
    bool motion;              /* something on the detector moves as the object turns */
};

/* Creates [band][station][column], cleaned, from the stations' views. */
sartre_status bands_read(const struct turning *scan, const struct bands *bands,
                         const struct station *stations, int count, struct image *sinograms,
                         struct error *error);

/* The same with the stripes left in, for views too few or too alike to show them. */
sartre_status bands_read_raw(const struct turning *scan, const struct bands *bands,
                             const struct station *stations, int count, struct image *sinograms,
                             struct error *error);

/* From the axis's column in the sinograms to orbit.center. Only a tilt changes it. */
double bands_to_center(const struct turning *scan, double column);

#endif
