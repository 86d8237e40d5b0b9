#include "data/prep/consistency/range.h"

/* Whether, by this witness, some other range fits well and far better than the candidate. */
static bool is_beaten(const struct hearing *hearing, const struct candidate *candidate,
                      enum witness witness)
{
    const double own = candidate->misfits[witness];
    const double best = misfit_of(&hearing->best[witness], witness);
    const double range = hearing->best[witness].range;
    if (range >= candidate->least && range <= candidate->most)
        return false;
    const bool long_overlap = range > 215;
    const double well = candidate->seam.shut || !long_overlap ? 0.1 : 0.2 + 0.6 * hearing->noise;
    return witness == BY_RAYS ? best < well && own > 2.5 * best + 0.002
                              : best < 0.03 && own > 5 * best + 0.002;
}

bool halves_mirror(const struct hearing *hearing)
{
    const struct candidate *full = &hearing->full;
    const bool is_best = fabs(hearing->best[BY_RAYS].range - full->turn) < 15 && !full->seam.open;
    return full->misfits[BY_RAYS] < (is_best ? 0.35 : 0.15) + 0.6 * hearing->noise;
}

static bool full_turn_fits(const struct hearing *hearing)
{
    const struct candidate *full = &hearing->full;
    const double moving = full->misfits[BY_RAYS];
    const bool unmirrored = hearing->flat && moving > 0.4 + 1.5 * hearing->noise &&
                            full->without.agreement.whole > hearing->variety / 4;
    /* Opposite views match in three turns as in one, so only the moments can tell them apart. */
    const bool moments_count = !halves_mirror(hearing) || hearing->best[BY_MOMENTS].range > 500;
    return !(full->seam.open && moving > 0.02) && !unmirrored &&
           !is_beaten(hearing, full, BY_RAYS) &&
           !(moments_count && is_beaten(hearing, full, BY_MOMENTS));
}

/* An object with a fourfold symmetry about the axis seems to turn fully in a half turn. */
static bool may_be_fourfold(const struct hearing *hearing)
{
    const struct candidate *half = &hearing->half, *full = &hearing->full;
    return hearing->beam == BEAM_PARALLEL && !hearing->offset && halves_mirror(hearing) &&
           hearing->recurrence < 1.3 * full->misfits[BY_RAYS] + hearing->noise / 2 &&
           half->misfits[BY_MOMENTS] < 2 * full->misfits[BY_MOMENTS] + 0.01;
}

static bool half_turn_fits(const struct hearing *hearing)
{
    const struct candidate *half = &hearing->half;
    /* Matching opposite views within the scan speak against a half turn. But a simple object such
     * as a ball can mimic them, so if the seam fits they count only over a long range. */
    const double mimicked = half->seam.tight ? 300 : half->seam.shut ? 240 : 0;
    const struct trial *rival = &hearing->best[BY_RAYS];
    const bool overlaps = hearing->beam == BEAM_PARALLEL && is_beaten(hearing, half, BY_RAYS) &&
                          !may_be_fourfold(hearing) && rival->range >= mimicked &&
                          misfit_of(rival, BY_MOMENTS) < 5 * half->misfits[BY_MOMENTS] + 0.002;
    /* One spoilt end view also opens the seam, so moments that fit exactly overrule it. */
    const struct trial *exact = &hearing->best[BY_MOMENTS];
    const bool proven = misfit_of(exact, BY_MOMENTS) < 0.01 && exact->range >= half->least &&
                        exact->range <= half->most;
    return (proven || !half->seam.open) && !overlaps && !is_beaten(hearing, half, BY_MOMENTS);
}

const struct candidate *turn_shown(const struct hearing *hearing)
{
    const struct candidate *half = &hearing->half, *full = &hearing->full;
    const bool parallel = hearing->beam == BEAM_PARALLEL;
    const double moments = half->misfits[BY_MOMENTS];
    const bool half_shown =
        parallel ? half->seam.shut || moments < 0.03
                 : moments < fmin(0.03, 1.5 * misfit_of(&hearing->best[BY_MOMENTS], BY_MOMENTS));
    const bool half_holds = half_shown && half_turn_fits(hearing);
    /* A full turn closes even with no matching opposite views: off a cone's central plane, or with
     * a still overlap on an offset detector. But a parallel half turn may close by chance. */
    const bool still_overlap =
        hearing->offset && (!half_holds || full->without.agreement.whole < hearing->variety / 8);
    const bool closes = full->seam.shut && (!parallel || still_overlap || !half_turn_fits(hearing));
    const bool full_shown =
        halves_mirror(hearing) ? !(half_holds && may_be_fourfold(hearing)) : closes;
    if (full_shown && full_turn_fits(hearing))
        return full;
    return half_holds ? half : NULL;
}

bool plain_turn_fits(const struct hearing *hearing)
{
    return hearing->beam == BEAM_PARALLEL ? half_turn_fits(hearing) : full_turn_fits(hearing);
}

double estimate_range(const struct hearing *hearing)
{
    const struct trial *rays = &hearing->best[BY_RAYS], *moments = &hearing->best[BY_MOMENTS];
    if (misfit_of(rays, BY_RAYS) < 0.05 && rays->range > 220)
        return rays->range;
    return misfit_of(moments, BY_MOMENTS) < 0.01 && moments->range > 1.1 * LEAST_RANGE
               ? moments->range
               : NAN;
}
