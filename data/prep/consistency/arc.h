/* An arc is a selection of a scan's views, sorted round the circle. Angles are in degrees. */
#ifndef DATA_PREP_CONSISTENCY_ARC_H
#define DATA_PREP_CONSISTENCY_ARC_H

#include "data/geometry/circle.h"
#include "data/image.h"

#include <stdbool.h>

struct arc {
    struct station *stations; /* at distinct, rising angles from 0 */
    int count;
    double length; /* the angle from the first station to the last */
    double step;   /* the widest gap between neighbouring stations */
    bool closed;   /* the gap from the last to the first is like the others: a full turn */
};

/* Selects at most about `limit` views, always with both ends of the scan. */
sartre_status arc_create(struct arc *arc, const double *angles, int count, int limit,
                         struct error *error);
void arc_free(struct arc *arc);

/* Moves the stations to even steps round the whole circle. */
void arc_spread_evenly(struct arc *arc);

/* How many degrees the arc lacks of a half turn, or 0. */
double arc_shortfall(const struct arc *arc);

/* Whether the arc lacks more of a half turn than the one step that an excluded end explains. */
static inline bool arc_lacks_half_turn(const struct arc *arc)
{
    return arc_shortfall(arc) > 1.5 * arc->step;
}

/* Replaces each two neighbouring stations of an open arc by their mean, and likewise their rows in
 * the sinograms [band][station][column]. If the count is odd, the middle station is dropped. */
void arc_halve(struct arc *arc, struct image *sinograms);

/* A view at any angle, interpolated between two stations as from + fraction * (to - from). */
struct blend {
    int from, to;
    float fraction; /* NaN where the scan has no views */
};

/* The blend for an angle. Beyond the arc's ends it extrapolates just far enough for a half turn to
 * meet its mirror image. The arc needs at least two stations. */
struct blend arc_blend(const struct arc *arc, double angle);

static inline float blend_value(const struct image *sinograms, int band, int column,
                                struct blend blend)
{
    const float from = image_row(sinograms, band, blend.from)[column];
    return from + blend.fraction * (image_row(sinograms, band, blend.to)[column] - from);
}

#endif
