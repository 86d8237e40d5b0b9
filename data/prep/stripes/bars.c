/* Finds bars: strong stripes that are a step up and a step down, which cancel. The object makes
 * hardly any steps, since at its edges the path through it grows from zero. */
#include "data/prep/order.h"
#include "data/prep/stripes/profile.h"

#include <stdlib.h>

/* In standard deviations: the least step, the least bar, and a step too large to be chance. */
enum { LEAST_STEP = 3, LEAST_HEIGHT = 4, SURE_STEP = 6 };

/* No part of an object is as narrow as this and has two sharp sides. */
enum { NARROW = 2 };

struct step {
    float height;    /* from this column to the next; 0 if it is too small, or belongs to a bar */
    float deviation; /* the standard deviation of the heights that chance gives here */
    bool has_twin;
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

static struct step step_at(const struct profile *profile, int column)
{
    const float pixel =
        fmaxf(fmaxf(profile->roughness[column], profile->typical), sqrtf(profile->doubts[column]));
    struct step step = {height_at(profile, column), sqrtf(2) * pixel + 2e-4F, false};
    if (fabsf(step.height) < LEAST_STEP * step.deviation)
        return (struct step){0, step.deviation, false};
    const struct span twins = mirror_of(column, profile->axis - 0.5, 1, profile->columns - 1);
    FOR_SPAN (twin, twins)
        step.has_twin |= height_at(profile, twin) / step.height < -0.4F;
    return step;
}

/* Whether two steps belong to the object. Both steps of a tube's wall have twins (see mirror_of). A
 * rod's edge is one step with a twin, which may pair up with a weak step that is only chance. */
static bool is_object(struct step rise, struct step fall, int width)
{
    if (width > NARROW && rise.has_twin && fall.has_twin)
        return true;
    return (rise.has_twin || fall.has_twin) &&
           fminf(fabsf(rise.height), fabsf(fall.height)) < SURE_STEP * rise.deviation;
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
    for (int column = 0; column < count; column++)
        steps[column] = step_at(profile, column);
    /* Narrow bars are taken first, or the gap between two of them could pass for a wide one. */
    for (int trial = 1; trial <= width; trial++)
        for (int column = 0; column + trial < count; column++)
            if (is_bar(steps + column, trial))
                take_bar(steps + column, trial, profile->stripes + column);
    free(steps);
    return SARTRE_OK;
}
