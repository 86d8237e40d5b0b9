/* Level sections of an object that is wider than the field. Rays are seen from above, so their z
 * does not matter. Lengths are in mm. */
#ifndef DATA_PREP_BODY_ELLIPSE_H
#define DATA_PREP_BODY_ELLIPSE_H

#include "data/geometry/geometry.h"

/* The unit circle, stretched by a symmetric matrix and moved to (x, y). */
struct ellipse {
    double x, y, xx, xy, yy;
};

struct ellipse ellipse_between(struct ellipse first, struct ellipse last, double fraction);

/* The mean of the longest and the shortest diameter. */
static inline double ellipse_width(struct ellipse ellipse)
{
    return ellipse.xx + ellipse.yy;
}

/* A ray's length in the ellipse, leaving out what lies within `kept` of the axis. */
double ellipse_chord(struct ellipse ellipse, double kept, struct ray ray);

/* A row that ends with the value v goes on as v sqrt((1 - ahead t) (1 + behind t)), t columns
 * further out, until that is 0. Zeros leave it level. */
struct tail {
    float ahead, behind;
};

static inline float tail_at(struct tail tail, float t)
{
    return sqrtf(fmaxf(1 - tail.ahead * t, 0) * (1 + tail.behind * t));
}

/* The tail of the shadow of what lies within `kept` of the axis. `edge` is a row's outermost ray,
 * and `next` the one beyond. The ellipse is scaled so that the outermost ray has this chord. */
struct tail ellipse_tail(struct ellipse ellipse, double kept, struct ray edge, struct ray next,
                         double chord);

/* A ray at the detector's side, and its line integral. */
struct edge_ray {
    struct ray ray;
    double value;
};

/* The rays at a scan's far sides. `typical` is their mean value, weighted by itself. */
struct edge_rays {
    struct edge_ray *list;
    int count;
    double typical, field;
};

/* The ellipse that best explains the rays, if a typical one crosses it for `chord` mm. */
struct ellipse ellipse_fit(const struct edge_rays *rays, double chord);

#endif
