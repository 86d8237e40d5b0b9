/* The searches compare views pixel by pixel. So they read shifted views moved back into place, and
 * lost views made up from their neighbours. */
#ifndef DATA_PREP_CONSISTENCY_STEADY_H
#define DATA_PREP_CONSISTENCY_STEADY_H

#include "data/stream.h"

struct steadying {
    struct page_reader from;
    const double *shifts; /* as for geometry_shift_views */
    bool in_sequence;     /* each view is much like the next, so that it can stand in for it */
};

/* For `in_sequence`. The angles are in degrees. */
bool views_in_sequence(const double *angles, int count);

/* Interpolates linearly, and gives NaN beside the detector. Above and below it, the nearest row
 * stands in. The state must outlive the reader. */
struct page_reader steady_reader(const struct steadying *steadying);

#endif
