/* The profile's jerks are those of a white ripple plus those of the object, which are small except
 * in bursts. Given both variances, the likeliest ripple solves a banded system:
 *
 *     minimise  sum of ripple^2 / its variance  +  sum of (jerk - the ripple's)^2 / the object's.
 *
 * What is left over gives the object's variance for the next round. Both variances scale with the
 * ripple that is seen, so a scan with none is not touched. */
#include "data/prep/stripes/profile.h"

#include <stdlib.h>

enum { ROUNDS = 8 };

/* The object's least variance, as a multiple of the ripple's. Waves of up to about 20 pixels are
 * then taken for ripple. */
#define SMOOTHNESS 1e-3

/* A robust mean is not linear, so its jerks hold some noise that no ripple could explain. This is
 * the variance of that noise, as a multiple of the profile's `doubts`. */
enum { STRAY_NOISE = 3 };

static const double jerk_weights[JERK_SPAN] = {-1, 3, -3, 1};

struct pixel {
    double jerk;             /* the profile's, less that of the stripes found before */
    double stripe, variance; /* the variance of the stripes, and that with the noise's added */
    double object;           /* the variance of the object's jerk, above its least */
    double left_over;        /* the square of the jerk that the ripple does not explain */
    double band[JERK_SPAN];  /* the matrix, from the diagonal on */
    double ripple;           /* first the right-hand side, then the solution */
};

static void build_system(const struct profile *profile, struct pixel *pixels)
{
    for (int i = 0; i < profile->columns; i++) {
        for (int j = 0; j < JERK_SPAN; j++)
            pixels[i].band[j] = j == 0 ? 1 / pixels[i].variance : 0;
        pixels[i].ripple = 0;
    }
    const double least = SMOOTHNESS * profile->typical * profile->typical;
    for (int i = 0; i + JERK_SPAN <= profile->columns; i++) {
        const double weight = 1 / (least + STRAY_NOISE * profile->doubts[i + 1] + pixels[i].object);
        for (int j = 0; j < JERK_SPAN; j++) {
            pixels[i + j].ripple += weight * jerk_weights[j] * pixels[i].jerk;
            for (int k = j; k < JERK_SPAN; k++)
                pixels[i + j].band[k - j] += weight * jerk_weights[j] * jerk_weights[k];
        }
    }
}

/* Gaussian elimination. The matrix is symmetric and positive definite, so it needs no pivots. */
static void solve_system(struct pixel *pixels, int count)
{
    for (int i = 0; i < count; i++)
        for (int j = 1; j < MIN(JERK_SPAN, count - i); j++) {
            const double factor = pixels[i].band[j] / pixels[i].band[0];
            for (int k = j; k < JERK_SPAN; k++)
                pixels[i + j].band[k - j] -= factor * pixels[i].band[k];
            pixels[i + j].ripple -= factor * pixels[i].ripple;
        }
    for (int i = count - 1; i >= 0; i--) {
        for (int j = 1; j < MIN(JERK_SPAN, count - i); j++)
            pixels[i].ripple -= pixels[i].band[j] * pixels[i + j].ripple;
        pixels[i].ripple /= pixels[i].band[0];
    }
}

static void square_left_overs(struct pixel *pixels, int jerks)
{
    for (int i = 0; i < jerks; i++) {
        double jerk = pixels[i].jerk;
        for (int j = 0; j < JERK_SPAN; j++)
            jerk -= jerk_weights[j] * pixels[i + j].ripple;
        pixels[i].left_over = jerk * jerk;
    }
}

static double burst_at(const struct pixel *pixels, int jerks, int i)
{
    return (pixels[MAX(i - 1, 0)].left_over + pixels[i].left_over +
            pixels[MIN(i + 1, jerks - 1)].left_over) /
           3;
}

/* The first guess at the object: only a burst with a twin across the axis belongs to it. */
static void guess_object(struct pixel *pixels, int jerks, double axis)
{
    square_left_overs(pixels, jerks);
    for (int i = 0; i < jerks; i++) {
        const struct span twins = mirror_of(i, axis - 1.5, 0, jerks);
        FOR_SPAN (twin, twins) {
            const double both = fmin(burst_at(pixels, jerks, i), burst_at(pixels, jerks, twin));
            pixels[i].object = fmax(0, both - JERK_VARIANCE * pixels[i + 1].variance);
        }
    }
}

/* The variance of the stripes over the whole row. The noise is counted twice, because it is only
 * roughly known and a false stripe is worse than a faint one. */
static double stripe_variance(const struct profile *profile)
{
    return profile->typical * profile->typical - 2 * profile->typical_doubt;
}

static void describe_pixels(const struct profile *profile, struct pixel *pixels)
{
    const double usual = stripe_variance(profile);
    for (int i = 0; i < profile->columns; i++) {
        const double local = pow(profile->roughness[i], 2) - 2 * profile->doubts[i];
        pixels[i].stripe = fmin(fmax(local, usual), 4 * usual);
        pixels[i].variance = pixels[i].stripe + profile->doubts[i];
        if (i + JERK_SPAN <= profile->columns)
            pixels[i].jerk = profile->jerks[i] - jerk_at(profile->stripes + i);
    }
}

sartre_status profile_find_ripple(const struct profile *profile, struct error *error)
{
    if (!(stripe_variance(profile) > 1e-12))
        return SARTRE_OK;
    const int jerks = profile->columns - JERK_SPAN + 1;
    struct pixel *pixels;
    TRY(ALLOCATE(pixels, profile->columns, error));
    describe_pixels(profile, pixels);
    guess_object(pixels, jerks, profile->axis);
    for (int round = 0; round < ROUNDS; round++) {
        build_system(profile, pixels);
        solve_system(pixels, profile->columns);
        square_left_overs(pixels, jerks);
        for (int i = 0; i < jerks; i++)
            pixels[i].object = burst_at(pixels, jerks, i);
    }
    for (int i = 0; i < profile->columns; i++)
        profile->stripes[i] += (float)(pixels[i].ripple * pixels[i].stripe / pixels[i].variance);
    free(pixels);
    return SARTRE_OK;
}
