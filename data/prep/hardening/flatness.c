/* Fits the blend for which the most pairs of voxels agree. Pairs that differ in truth count little,
 * because a pair's cost grows only as the logarithm of its difference. */
#include "data/prep/hardening/pairs.h"

/* The aliasing of a pipe's wall makes a haze inside it, as hardening does. In trials with N columns
 * it passed for a bend of up to HAZE / N^1.5. */
#define HAZE 80.0

/* A fading bend makes this part of the haze that an even one does, so it takes back no more. */
#define FADING_HAZE 0.4

enum { ROUNDS = 3, TRIALS = 18, REFINEMENTS = 20 };

/* Pairs share voxels, and voxels share noise, so about this many pairs tell as much as one. In
 * trials with four spectra, 2 to 10 did about equally well. */
#define PAIRS_ALIKE 4

/* A bend amplifies the noise. If that were not allowed for, the fit would favour no correction. */
static double variance_at(const struct voxel_pairs *pairs, struct blend blend)
{
    return EXACT * EXACT + squares_at(&pairs->noise, blend);
}

/* A pair's squared difference, in units of what noise explains. */
static double misfit(const struct voxel_pair *pair, struct blend blend, double variance)
{
    const double difference = blend_of(blend, pair->difference);
    return difference * difference / variance;
}

/* The cost has other minima, where two materials take the same value. */
static struct blend search(const struct voxel_pairs *pairs)
{
    struct blend best = {0};
    double least = INFINITY;
    for (int trial = 0; trial < 2 * TRIALS; trial++) {
        const int step = trial / 2;
        const double bent = MOST_BENT * step * step / (TRIALS * TRIALS);
        const struct blend blend =
            trial % 2 ? (struct blend){bent, 0} : (struct blend){bent / 2, bent / 2};
        const double variance = variance_at(pairs, blend);
        double cost = 0;
        for (int i = 0; i < pairs->count; i += 3)
            cost += log1p(misfit(&pairs->list[i], blend, variance));
        if (cost < least)
            least = cost, best = blend;
    }
    return best;
}

/* One step of reweighted least squares, less the part of the squares that the noise explains. */
static void refine(const struct voxel_pairs *pairs, struct estimate *estimate)
{
    const struct blend blend = estimate->blend;
    const double variance = variance_at(pairs, blend);
    struct squares squares = {0};
    for (int i = 0; i < pairs->count; i++)
        squares_add(&squares, 1 / (1 + misfit(&pairs->list[i], blend, variance)),
                    pairs->list[i].difference);
    squares_join(&squares, -squares_at(&squares, blend) / variance, &pairs->noise);
    estimate->evidence = (struct squares){0};
    squares_join(&estimate->evidence, 1 / (PAIRS_ALIKE * variance), &squares);
    estimate->blend = squares_likeliest(&estimate->evidence);
}

/* Hardening shows all over the object, while a likeness by chance gains in some patches and loses
 * in others. */
static double certainty_of(const struct voxel_pairs *pairs, struct blend blend)
{
    const struct blend none = {0};
    const double before = variance_at(pairs, none), after = variance_at(pairs, blend);
    double gains[PATCHES] = {0}, sum = 0, squares = 0;
    for (int i = 0; i < pairs->count; i++)
        gains[pairs->list[i].patch] += log((1 + misfit(&pairs->list[i], none, before)) /
                                           (1 + misfit(&pairs->list[i], blend, after)));
    for (int i = 0; i < PATCHES; i++)
        sum += gains[i], squares += gains[i] * gains[i];
    return squares > 0 ? sum / sqrt(squares) : 0;
}

/* Strong cupping is as steep as an edge, so each round lets in more of the object's rim. */
struct estimate flattest(struct voxel_pairs *pairs, const struct slices *slices)
{
    struct estimate estimate = {0};
    for (int round = 0; round < ROUNDS; round++) {
        voxel_pairs_choose(pairs, slices, estimate.blend);
        estimate.blend = search(pairs);
        for (int i = 0; i < REFINEMENTS; i++)
            refine(pairs, &estimate);
    }
    const double haze = HAZE / pow(slices->size * slices->bin, 1.5);
    const struct blend blend = estimate.blend;
    if (2 * pairs->in_air > pairs->count &&
        blend.even + fmax(blend.fading, FADING_HAZE * blend.fading) < haze)
        return (struct estimate){0};
    estimate.certainty = certainty_of(pairs, blend);
    return estimate;
}
