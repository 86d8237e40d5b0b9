/* Finds bars: strong stripes that are a step up and a step down, which cancel. The object makes
 * hardly any steps, since at its edges the path through it grows from zero. */
#include "data/prep/order.h"
#include "data/prep/stripes/profile.h"

#include <stdlib.h>

/* In standard deviations: the least step, the least bar, and a step too large to be chance. */
enum { LEAST_STEP = 3, LEAST_HEIGHT = 4, SURE_STEP = 6 };

/* No part of an object is as narrow as this and has two sharp sides. */
enum { NARROW = 2 };

/* The most columns between an edge's mirror image and its twin. A tube that stands 2 pixels off the
 * axis still counts as centred. */
enum { OFF_CENTRE = 4 };

/* The curve beside a round edge is at least this share of its step, however it meets the pixels. */
#define LEAST_CURVE 0.2F

/* A twin has at least this share of a step's height, however the two meet the pixels. */
#define TWIN_SHARE 0.4F

struct step {
    float height;    /* from this column to the next; 0 if it is too small, or belongs to a bar */
    float deviation; /* the standard deviation of the heights that chance gives here */
    float before, after; /* the slopes beside it */
    bool has_twin;
    bool is_round; /* it is shaped like an object's edge, and has a twin, if only a loose one */
};

static float slope_at(const struct profile *profile, int column)
{
    return profile->slopes[column] - (profile->stripes[column + 1] - profile->stripes[column]);
}

/* How much steeper the profile is here than nearby, without the stripes that are known. */
static float height_at(const struct profile *profile, int column)
{
    const struct span nearby = span_intersect((struct span){column - 2, column + 3},
                                              (struct span){0, profile->columns - 1});
    float slopes[5];
    FOR_SPAN (i, nearby)
        slopes[i - nearby.first] = slope_at(profile, i);
    return slope_at(profile, column) - order_median(slopes, span_count(nearby));
}

/* How far the two slopes on each side of a step stray from the slope that it stands on. They are
 * level beside a stripe, but an object's edge is followed by a curve. */
static float curve_at(const struct profile *profile, int column, float height)
{
    const struct span nearby = span_intersect((struct span){column - 2, column + 3},
                                              (struct span){0, profile->columns - 1});
    const float ground = slope_at(profile, column) - height;
    float curve = 0;
    FOR_SPAN (i, nearby)
        curve = fmaxf(curve, i == column ? 0 : fabsf(slope_at(profile, i) - ground));
    return curve;
}

static bool has_twin(const struct profile *profile, int column, float height)
{
    const struct span twins = mirror_of(column, profile->axis - 0.5, 1, profile->columns - 1);
    FOR_SPAN (twin, twins)
        if (height_at(profile, twin) / height < -TWIN_SHARE)
            return true;
    return false;
}

/* Whether the profile is about as steep anywhere near the mirror image. On a curve, the heights of
 * steps depend too much on how it meets the pixels. */
static bool has_loose_twin(const struct profile *profile, int column, float height)
{
    const struct span twins =
        mirror_of(column, profile->axis - 0.5, OFF_CENTRE, profile->columns - 1);
    const float slope = slope_at(profile, column);
    const float allowed = 1 - TWIN_SHARE + LEAST_CURVE * fabsf(slope / height - 1);
    FOR_SPAN (twin, twins)
        if ((slope + slope_at(profile, twin)) / height < allowed)
            return true;
    return false;
}

static struct step step_at(const struct profile *profile, int column)
{
    const float pixel =
        fmaxf(fmaxf(profile->roughness[column], profile->typical), sqrtf(profile->doubts[column]));
    const float height = height_at(profile, column), deviation = sqrtf(2) * pixel + 2e-4F;
    if (fabsf(height) < LEAST_STEP * deviation)
        return (struct step){.deviation = deviation};
    const float curve = curve_at(profile, column, height);
    const bool twinned = has_twin(profile, column, height);
    const bool mirrored =
        twinned || (curve > LEAST_STEP * deviation && has_loose_twin(profile, column, height));
    return (struct step){.height = height,
                         .deviation = deviation,
                         .before = slope_at(profile, MAX(column - 1, 0)),
                         .after = slope_at(profile, MIN(column + 1, profile->columns - 2)),
                         .has_twin = twinned,
                         .is_round = curve > LEAST_CURVE * fabsf(height) && mirrored};
}

/* An edge that wanders by a pixel makes the pixels near it seem to have the wrong gains. Such a
 * step is not much higher than the edge is steep. */
static bool is_near_round_edge(const struct profile *offsets, int column, float height)
{
    for (int i = MAX(column - 2, 0); i <= MIN(column + 2, offsets->columns - 2); i++)
        if (fabsf(slope_at(offsets, i)) > fabsf(height) / 3 && step_at(offsets, i).is_round)
            return true;
    return false;
}

/* Whether two steps belong to the object. Both steps of a tube's wall have twins (see mirror_of). A
 * narrow bar's steps always look curved, being so near each other, but only a wall has a flank. A
 * rod's edge is one step with a twin, which may pair up with a weak step that is only chance. */
static bool is_object(struct step rise, struct step fall, int width)
{
    const float lower = fminf(fabsf(rise.height), fabsf(fall.height));
    const bool has_flank =
        fabsf(rise.before - fall.after) > LEAST_CURVE * lower + LEAST_STEP * rise.deviation;
    if (rise.is_round && fall.is_round && (width > NARROW || has_flank))
        return true;
    return (rise.has_twin || fall.has_twin) && lower < SURE_STEP * rise.deviation;
}

/* Whether steps[0] and steps[width] are the two sides of a bar `width` columns wide. */
static bool is_bar(const struct step *steps, int width)
{
    const struct step rise = steps[0], fall = steps[width];
    if (rise.height == 0 || fall.height == 0 || is_object(rise, fall, width))
        return false;
    float level = 0, peak = 0;
    for (int i = 0; i <= width; i++) {
        level += steps[i].height;
        peak = fmaxf(peak, fabsf(level));
    }
    return peak > LEAST_HEIGHT * rise.deviation && fabsf(level) < peak / 4 + 2 * rise.deviation &&
           fminf(fabsf(rise.height), fabsf(fall.height)) > peak / 4;
}

/* Adds a bar to the stripes. If its steps do not cancel exactly, they share the excess by size. */
static void take_bar(struct step *steps, int width, float *stripes)
{
    float excess = 0, total = 0, level = 0;
    for (int i = 0; i <= width; i++) {
        excess += steps[i].height;
        total += fabsf(steps[i].height);
    }
    for (int i = 0; i < width; i++) {
        level += steps[i].height - excess * fabsf(steps[i].height) / total;
        stripes[i + 1] += level;
        steps[i].height = 0;
    }
    steps[width].height = 0;
}

sartre_status profile_find_bars(const struct profile *profile, int width, struct error *error)
{
    const int count = profile->columns - 1;
    struct step *steps;
    TRY(ALLOCATE(steps, count, error));
    for (int column = 0; column < count; column++) {
        steps[column] = step_at(profile, column);
        if (steps[column].height != 0 && profile->offsets &&
            is_near_round_edge(profile->offsets, column, steps[column].height))
            steps[column].height = 0;
    }
    /* Narrow bars are taken first, or the gap between two of them could pass for a wide one. */
    for (int trial = 1; trial <= width; trial++)
        for (int column = 0; column + trial < count; column++)
            if (is_bar(steps + column, trial))
                take_bar(steps + column, trial, profile->stripes + column);
    free(steps);
    return SARTRE_OK;
}
