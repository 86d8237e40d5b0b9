/* The curves that --hardening auto chooses among, and least squares over them. */
#ifndef DATA_PREP_HARDENING_BLEND_H
#define DATA_PREP_HARDENING_BLEND_H

#include "data/prep/hardening/hardening.h"

/* A line and two bends, of the line integral q in units of the thickest ray. The first bend is
 * even, and the second fades as (1 - q)^2: a tube's beam hardens most where the object is thin. */
enum { CURVES = 3 };
extern const struct hardening blend_curves[CURVES];

/* A value for each curve. */
struct responses {
    float of[CURVES];
};

static inline void responses_add(struct responses *sum, float factor, struct responses part)
{
    for (int k = 0; k < CURVES; k++)
        sum->of[k] += factor * part.of[k];
}

static inline struct responses responses_over(struct responses values, struct responses levels)
{
    for (int k = 0; k < CURVES; k++)
        values.of[k] /= levels.of[k];
    return values;
}

/* The bends' shares of the object's mean value. The line has the rest, at least 1 - MOST_BENT. */
struct blend {
    double even, fading;
};

#define MOST_BENT 0.8

/* The blend of responses that are each in units of their curve's level. */
static inline double blend_of(struct blend blend, struct responses values)
{
    const float *of = values.of;
    return of[0] + blend.even * (of[1] - of[0]) + blend.fading * (of[2] - of[0]);
}

/* A sum of squares of blend_of, as a function of the blend. e and f are what the bends add to y,
 * the line's response. */
struct squares {
    double ee, ef, ff, ey, fy, yy;
};

void squares_add(struct squares *squares, double weight, struct responses values);
void squares_join(struct squares *squares, double weight, const struct squares *more);
double squares_at(const struct squares *squares, struct blend blend);

/* The blend with the least sum, among those that bend upwards as every spectrum's curve does. */
struct blend squares_least(const struct squares *squares);

/* The same, for squares in units of their variance. Only exact data tell the two bends apart, so
 * the fading one is drawn towards 0. */
struct blend squares_likeliest(const struct squares *evidence);

struct estimate {
    struct blend blend;
    struct squares evidence; /* whose likeliest blend that is */
    double certainty;        /* how many standard errors it stands above no correction */
};

/* The blend as a polynomial with a C1 of 1. `levels` are the object's mean values by each curve. */
struct hardening blend_polynomial(struct blend blend, struct responses levels, double thickest);

#endif
