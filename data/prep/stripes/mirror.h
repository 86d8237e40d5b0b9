/* What stays in the same columns in every view is either a stripe or a part of the object that is
 * round about the axis. Only the latter has a twin on the axis's other side. */
#ifndef DATA_PREP_STRIPES_MIRROR_H
#define DATA_PREP_STRIPES_MIRROR_H

#include "data/span.h"

#include <math.h>

/* The places within `slack` of the mirror image of `place`, among `count` places. */
static inline struct span mirror_of(int place, double axis, int slack, int count)
{
    const double image = round(2 * axis - place);
    if (!(fabs(image) <= count + slack))
        return (struct span){0, 0};
    return span_intersect((struct span){(int)image - slack, (int)image + slack + 1},
                          (struct span){0, count});
}

#endif
