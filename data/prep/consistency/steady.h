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

/* These views of a scan, whose `angles` are in degrees. The window must outlive the result. */
struct steadying steadying_of(struct page_reader scan, const double *angles, const double *shifts,
                              struct span views, struct view_window *window);

/* Interpolates linearly, and gives NaN beside the detector. Above and below it, the nearest row
 * stands in. The state must outlive the reader. */
struct page_reader steady_reader(const struct steadying *steadying);

#endif
