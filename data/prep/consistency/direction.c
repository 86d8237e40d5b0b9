/* Judges which direction of rotation the data fits. */
#include "data/prep/consistency/search.h"

enum { LEAST_PAIRS = 8 };

bool evidence_is_mirrored(const struct evidence *evidence)
{
    /* Chance correlations have a standard deviation of 1 / sqrt(samples). */
    const struct close_fit *close = &evidence->close;
    return evidence->rough.misfit < MOSTLY_NOISE && (1 - close->misfit) * sqrt(close->samples) > 2;
}

bool evidence_is_ambiguous(const struct evidence *evidence)
{
    return evidence->rough.rival < 2 * evidence->rough.misfit;
}

/* Whether a direction fits well, and wins by more than chance, interpolation or a few bad rays
 * could explain. Short of a full turn the two compare different rays, so the margin is wider. */
static bool rays_prefer(const struct evidence *winner, const struct evidence *loser,
                        const struct arc *arc)
{
    const struct close_fit *good = &winner->close, *bad = &loser->close;
    if (!evidence_is_mirrored(winner) || evidence_is_ambiguous(winner) ||
        isinf(good->uncertainty) || good->pairs < LEAST_PAIRS)
        return false;
    const double margin = (arc->closed         ? 1.15
                           : arc->length > 250 ? 1.4
                                               : 2) *
                          exp(8 / sqrt(good->samples));
    return bad->misfit > margin * good->misfit + 1e-3 &&
           bad->median > sqrt(margin) * good->median && bad->rms > good->rms;
}

int direction_by_rays(const struct evidence both[2], const struct arc *arc)
{
    for (int i = AS_GIVEN; i <= NEGATED && !arc_lacks_half_turn(arc); i++)
        if (rays_prefer(&both[i], &both[!i], arc))
            return i;
    return UNDECIDED;
}

int direction_by_moments(const struct evidence both[2])
{
    for (int i = AS_GIVEN; i <= NEGATED; i++) {
        const struct moments_fit *good = &both[i].moments, *bad = &both[!i].moments;
        if (good->usable && bad->usable && bad->misfit > 3 * good->misfit + 1e-4 &&
            good->misfit < 0.1)
            return i;
    }
    return UNDECIDED;
}
