/* The searches compare views pixel by pixel, so they read shifted views moved back into place. */
#ifndef DATA_PREP_CONSISTENCY_STEADY_H
#define DATA_PREP_CONSISTENCY_STEADY_H

#include "data/stream.h"

struct steadying {
    struct page_reader from;
    const double *shifts; /* as for geometry_shift_views */
};

/* Interpolates linearly, and gives NaN beside the detector. Above and below it, the nearest row
 * stands in. With no shifts this is the reader itself. The state must outlive it. */
struct page_reader steady_reader(const struct steadying *steadying);

#endif
