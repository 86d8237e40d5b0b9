/* Takes out of a sinogram the detector's sharpest faults, which have no mirror image and would
 * outweigh the object's edges. Only the search for the centre sees the result. */
#ifndef DATA_PREP_CONSISTENCY_CLEAN_H
#define DATA_PREP_CONSISTENCY_CLEAN_H

#include "data/image.h"

/* Bridges short runs of NaN, and replaces spikes one or two pixels wide. */
void clean_line(float *line, int columns);

/* Subtracts the narrow stripes that all rows of a page share. */
sartre_status clean_stripes(struct image *sinograms, int page, struct error *error);

#endif
