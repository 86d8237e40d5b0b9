/* A profile is what all views share along a detector row: stripes, and a blurred object.
 *
 * It is stored as differences between columns. Each is a robust mean over the views, which the
 * object's edges do not disturb as long as they move. Stripes are found in two steps: the few
 * strong ones with sharp sides (bars.c), and then the faint ones that every pixel has
 * (ripple.c). */
#ifndef DATA_PREP_STRIPES_PROFILE_H
#define DATA_PREP_STRIPES_PROFILE_H

#include "data/error.h"
#include "data/span.h"
#include <math.h>

/* A jerk is a third difference. It spans four pixels, and has 20 times the variance of one. */
enum { JERK_SPAN = 4, JERK_VARIANCE = 20 };

static inline float jerk_at(const float *values)
{
    return values[3] - 3 * values[2] + 3 * values[1] - values[0];
}

/* Arrays of a value for each column. A difference is stored at its first column. */
struct profile {
    int columns;
    double axis;   /* the column that the axis projects onto, if it is finite */
    float *slopes; /* first differences */
    float *jerks;  /* third differences */
    float *doubts; /* the variance that noise and the moving object leave in a pixel's mean */

    float *roughness; /* the standard deviation of white noise that would give such jerks nearby */
    float typical, typical_doubt; /* the roughness and the doubt of the whole row */

    const struct profile *offsets; /* for a profile of gains, the finished one of offsets */

    float *stripes; /* the result */
};

/* Adds to `stripes` the bars: stripes up to `width` wide that begin and end with a step. */
sartre_status profile_find_bars(const struct profile *profile, int width, struct error *error);

/* Adds to `stripes` the remaining ripple, which is taken to be independent from pixel to pixel. */
sartre_status profile_find_ripple(const struct profile *profile, struct error *error);

/* The places within `slack` of the mirror image of `place`, among `count` places. What stays in the
 * same columns in all views is either a stripe, or a part of the object that is round about the
 * axis. Only the latter has a twin at its mirror image. */
static inline struct span mirror_of(int place, double axis, int slack, int count)
{
    const double image = round(2 * axis - place);
    if (!(fabs(image) <= count + slack))
        return (struct span){0, 0};
    return span_intersect((struct span){(int)image - slack, (int)image + slack + 1},
                          (struct span){0, count});
}

#endif
