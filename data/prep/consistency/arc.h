/* A bounded choice of a scan's views, in order round the circle. Angles are in degrees. */
#ifndef DATA_PREP_CONSISTENCY_ARC_H
#define DATA_PREP_CONSISTENCY_ARC_H

#include "data/geometry/circle.h"
#include "data/image.h"

#include <stdbool.h>

struct arc {
    struct station *stations; /* at distinct, rising angles from 0 */
    int count;
    double length; /* from the first station to the last */
    double step;   /* the widest gap within that */
    bool closed;   /* the gap from the last to the first is like the others: a full turn */
};

/* Keeps both ends, and about `limit` views at most. */
sartre_status arc_create(struct arc *arc, const double *angles, int count, int limit,
                         struct error *error);
void arc_free(struct arc *arc);

/* Moves its stations to even steps round the whole circle. */
void arc_spread_evenly(struct arc *arc);

/* What the arc lacks of a half turn, from 0 up. */
double arc_shortfall(const struct arc *arc);

/* Whether that is more than the step to a last view that was left out. */
static inline bool arc_lacks_half_turn(const struct arc *arc)
{
    return arc_shortfall(arc) > 1.5 * arc->step;
}

/* Merges every two neighbours of an open arc into their mean, and likewise their rows in the
 * sinograms [band][station][column]. An odd station out is dropped from the middle. */
void arc_halve(struct arc *arc, struct image *sinograms);

/* A view at any angle, as from + fraction * (to - from) of two stations. */
struct blend {
    int from, to;
    float fraction; /* NaN where the scan has no views */
};

/* Extrapolates just far enough beyond its ends for a half turn to meet its mirror image. It needs
 * two stations. */
struct blend arc_blend(const struct arc *arc, double angle);

static inline float blend_value(const struct image *sinograms, int band, int column,
                                struct blend blend)
{
    const float from = image_row(sinograms, band, blend.from)[column];
    return from + blend.fraction * (image_row(sinograms, band, blend.to)[column] - from);
}

#endif
