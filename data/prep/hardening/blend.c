#include "data/prep/hardening/blend.h"

#include <stdio.h>
#include <stdlib.h>

enum { TERMS = 4 };

const struct hardening blend_curves[CURVES] = {
    {{1}, .count = 1}, {{0, 1}, 2, .limit = 1}, {{0, 1, -2.0 / 3, 1.0 / 6}, TERMS, .limit = 1}};

/* The fading bend may take back this part of the even one, and the curve still bends upwards. */
#define MOST_TAKEN_BACK 0.5

/* An unfiltered tube's fading bend is three times its even one. A bend that only fades would fit
 * the aliasing of sharp edges. */
#define MOST_FADING 4.0

/* The fading bend's share is from -0.07 in beams of two energies to 0.11 in those of tubes. The
 * spread is narrower, since too much of it does more harm than too little. */
#define FADING_SPREAD 0.05

void squares_add(struct squares *squares, double weight, struct responses values)
{
    const double y = values.of[0], e = values.of[1] - y, f = values.of[2] - y;
    squares->ee += weight * e * e, squares->ef += weight * e * f, squares->ff += weight * f * f;
    squares->ey += weight * e * y, squares->fy += weight * f * y, squares->yy += weight * y * y;
}

void squares_join(struct squares *squares, double weight, const struct squares *more)
{
    squares->ee += weight * more->ee, squares->ef += weight * more->ef;
    squares->ff += weight * more->ff, squares->ey += weight * more->ey;
    squares->fy += weight * more->fy, squares->yy += weight * more->yy;
}

double squares_at(const struct squares *squares, struct blend blend)
{
    const double e = blend.even, f = blend.fading;
    return squares->yy + e * (2 * squares->ey + e * squares->ee + 2 * f * squares->ef) +
           f * (2 * squares->fy + f * squares->ff);
}

/* The best blend on the line between two. */
static struct blend least_between(const struct squares *squares, struct blend a, struct blend b)
{
    const double e = b.even - a.even, f = b.fading - a.fading;
    const double slope = e * (squares->ey + a.even * squares->ee + a.fading * squares->ef) +
                         f * (squares->fy + a.even * squares->ef + a.fading * squares->ff);
    const double bend = e * e * squares->ee + 2 * e * f * squares->ef + f * f * squares->ff;
    const double part = bend > 0 ? fmin(fmax(-slope / bend, 0), 1) : 0;
    return (struct blend){a.even + part * e, a.fading + part * f};
}

/* The allowed blends are a triangle. The least lies inside it, or on one of its sides. */
struct blend squares_least(const struct squares *squares)
{
    const double determinant = squares->ee * squares->ff - squares->ef * squares->ef;
    struct blend best = {(squares->ef * squares->fy - squares->ff * squares->ey) / determinant,
                         (squares->ef * squares->ey - squares->ee * squares->fy) / determinant};
    if (determinant > 0 && squares->ee > 0 && best.fading <= MOST_FADING * best.even &&
        best.fading >= -MOST_TAKEN_BACK * best.even && best.even + best.fading <= MOST_BENT)
        return best;
    const double most = MOST_BENT / (1 - MOST_TAKEN_BACK);
    const double least = MOST_BENT / (1 + MOST_FADING);
    const struct blend corners[] = {{0, 0}, {least, MOST_BENT - least}, {most, MOST_BENT - most}};
    best = corners[0];
    for (int i = 0; i < 3; i++) {
        const struct blend side = least_between(squares, corners[i], corners[(i + 1) % 3]);
        best = squares_at(squares, side) < squares_at(squares, best) ? side : best;
    }
    return best;
}

struct blend squares_likeliest(const struct squares *evidence)
{
    struct squares squares = *evidence;
    squares.ff += 1 / (FADING_SPREAD * FADING_SPREAD);
    return squares_least(&squares);
}

/* With the digits of hardening_text, the recorded settings repeat the run exactly. */
static double as_printed(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.5g", value);
    return strtod(text, NULL);
}

struct hardening blend_polynomial(struct blend blend, struct responses levels, double thickest)
{
    const double shares[CURVES] = {1 - blend.even - blend.fading, blend.even, blend.fading};
    struct hardening curve = {.count = TERMS, .limit = as_printed(thickest)};
    for (int term = 0; term < TERMS; term++) {
        double sum = 0;
        for (int k = 0; k < CURVES; k++)
            sum += shares[k] / levels.of[k] * blend_curves[k].terms[term];
        curve.terms[term] = as_printed(sum * levels.of[0] / shares[0] / pow(thickest, term));
    }
    return curve;
}
