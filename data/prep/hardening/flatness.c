/* Fits the blend for which the most pairs of voxels agree. Pairs that differ in truth count little,
 * because a pair's cost grows only as the logarithm of its difference. */
#include "data/prep/hardening/pairs.h"

/* Voxels that differ by this part of the level agree, even with no noise: FBP is no more exact. */
#define EXACT 0.002

/* The aliasing of a pipe's wall makes a haze inside it, as hardening does. In trials with N columns
 * it passed for a bend of up to HAZE / N^1.5. */
#define HAZE 80.0

enum { ROUNDS = 3, TRIALS = 18, REFINEMENTS = 20 };

/* A pair's squared difference, in units of what noise explains. */
static double misfit(const struct voxel_pairs *pairs, int pair, struct blend blend)
{
    const double difference = blend_of(blend, pairs->list[pair].difference);
    return difference * difference / (EXACT * EXACT + 4 * pairs->noise * pairs->noise);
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
        double cost = 0;
        for (int i = 0; i < pairs->count; i += 3)
            cost += log1p(misfit(pairs, i, blend));
        if (cost < least)
            least = cost, best = blend;
    }
    return best;
}

/* One step of reweighted least squares. */
static struct blend refine(const struct voxel_pairs *pairs, struct blend blend)
{
    struct squares squares = {0};
    for (int i = 0; i < pairs->count; i++)
        squares_add(&squares, 1 / (1 + misfit(pairs, i, blend)), pairs->list[i].difference);
    return squares_least(&squares);
}

/* Hardening shows all over the object, while a likeness by chance gains in some patches and loses
 * in others. */
static double certainty_of(const struct voxel_pairs *pairs, struct blend blend)
{
    double gains[PATCHES] = {0}, sum = 0, squares = 0;
    for (int i = 0; i < pairs->count; i++)
        gains[pairs->list[i].patch] +=
            log((1 + misfit(pairs, i, (struct blend){0})) / (1 + misfit(pairs, i, blend)));
    for (int i = 0; i < PATCHES; i++)
        sum += gains[i], squares += gains[i] * gains[i];
    return squares > 0 ? sum / sqrt(squares) : 0;
}

/* Strong cupping is as steep as an edge, so each round lets in more of the object's rim. */
struct estimate flattest(struct voxel_pairs *pairs, const struct slices *slices)
{
    struct blend blend = {0};
    for (int round = 0; round < ROUNDS; round++) {
        voxel_pairs_choose(pairs, slices, blend);
        blend = search(pairs);
        for (int i = 0; i < REFINEMENTS; i++)
            blend = refine(pairs, blend);
    }
    const double haze = HAZE / pow(slices->size * slices->bin, 1.5);
    if (2 * pairs->in_air > pairs->count && blend.even + blend.fading < haze)
        return (struct estimate){0};
    return (struct estimate){blend, certainty_of(pairs, blend)};
}
