/* Finds where a view shows the object, by comparison with the level and the noise of air. */
#include "data/prep/extent.h"

#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>

/* A drifting source or a poor flat may leave air at up to AIR_LEVEL, but at no more than AIR_SHARE
 * of the object's thickest part, nor AIR_NOISES times the noise of a ray. */
static const double AIR_LEVEL = 0.03, AIR_SHARE = 0.1, AIR_NOISES = 20;

/* The object exceeds air by SIGNIFICANCE standard errors, plus FAINTEST of its thickest part. */
static const double SIGNIFICANCE = 4.5, FAINTEST = 0.0005;

/* The standard deviation of one mean, from third differences, which a smooth object hardly has. */
static sartre_status noise_of(struct profile profile, double *noise, struct error *error)
{
    float *bends;
    int count = 0;
    TRY(ALLOCATE(bends, profile.count, error));
    for (const double *at = profile.means; at + 3 < profile.means + profile.count; at++) {
        const double bend = fabs(at[3] - 3 * at[2] + 3 * at[1] - at[0]);
        if (!isnan(bend))
            bends[count++] = (float)fmin(bend, 1e30);
    }
    *noise = count >= 8 ? DEVIATIONS_A_MEDIAN * order_median(bends, count) / sqrt(20) : 0;
    free(bends);
    return SARTRE_OK;
}

/* A profile as seen from one of its ends. */
struct side {
    struct profile profile;
    bool is_last;
    double noise, peak;
};

struct run {
    double mean, error; /* `error` is the mean's standard error */
};

/* The mean of `length` entries of the profile, starting `depth` in from the side, skipping NaN. */
static struct run run_at(const struct side *side, int depth, int length)
{
    const struct profile profile = side->profile;
    double sum = 0;
    int count = 0;
    for (int i = depth; i < profile.count && count < length; i++) {
        const double mean = profile.means[side->is_last ? profile.count - 1 - i : i];
        sum += isnan(mean) ? 0 : mean;
        count += !isnan(mean);
    }
    return count > 0 ? (struct run){sum / count, side->noise / sqrt(count)} : (struct run){0, 0};
}

/* The level of the air at this side, or NaN if the object goes on beyond it. */
static struct run air_at(const struct side *side)
{
    const struct run edge = run_at(side, 0, divide_up(side->profile.count, 100));
    const double of_a_ray = side->noise * sqrt(side->profile.rays);
    const double usual = fmin(fmin(AIR_LEVEL, AIR_SHARE * side->peak), AIR_NOISES * of_a_ray);
    const double most = fmax(usual, FAINTEST * side->peak);
    /* Air is flat, and an object within it stands out steeply. A faint body thickens gently. */
    const int count = side->profile.count, length = divide_up(count, 25);
    const struct run outer = run_at(side, 0, length), inner = run_at(side, 2 * length, length);
    const double chance = SIGNIFICANCE * hypot(outer.error, inner.error);
    const bool thickens = edge.mean > FAINTEST * side->peak + SIGNIFICANCE * edge.error &&
                          inner.mean > 1.05 * outer.mean + chance &&
                          inner.mean < 1.8 * outer.mean &&
                          run_at(side, length, length).mean > (3 * outer.mean + inner.mean) / 4;
    if (thickens || edge.mean > most + SIGNIFICANCE * edge.error)
        return (struct run){NAN, 0};
    return (struct run){fmin(fmin(outer.mean, edge.mean + 2 * edge.error), most), outer.error};
}

/* How many entries at this side are air. Longer runs find a fainter object, but less exactly. */
static int depth_of_air(const struct side *side, struct run air)
{
    const int count = side->profile.count;
    const double least = air.mean + FAINTEST * side->peak;
    int depth = isnan(air.mean) ? 0 : count;
    for (int length = 1; length == 1 || length <= count / 12; length *= 4) {
        for (int i = 0; i < depth && i + length <= count; i++) {
            const struct run run = run_at(side, i, length);
            if (run.mean > least + SIGNIFICANCE * hypot(run.error, air.error) &&
                i + length <= depth)
                depth = i + length / 2;
        }
    }
    /* Right next to the object, a smaller excess over air is enough. */
    while (depth > 0 && depth < count &&
           run_at(side, depth - 1, 1).mean > least + 1.5 * side->noise)
        depth--;
    return depth;
}

static double peak_of(struct profile profile)
{
    double peak = 0;
    for (int i = 0; i < profile.count; i++)
        peak = fmax(peak, profile.means[i]);
    return peak;
}

static struct span between(int count, const int depths[2])
{
    return (struct span){depths[0], MAX(depths[0], count - depths[1])};
}

sartre_status outline_find(struct profile columns, struct profile rows, struct outline *outline,
                           struct error *error)
{
    struct side side = {columns, .peak = peak_of(columns)};
    struct run air = {NAN, 0};
    int depths[2];
    TRY(noise_of(columns, &side.noise, error));
    for (int i = 0; i < 2; i++) {
        side.is_last = i;
        const struct run own = air_at(&side);
        /* An outline that touches a side means a cut-off object, so air is at least 1 deep. */
        depths[i] = MAX(depth_of_air(&side, own), isnan(own.mean) ? 0 : 1);
        air = own.mean < air.mean || isnan(air.mean) ? own : air;
    }
    outline->columns = between(columns.count, depths);

    /* The first and last rows may well hold a rod, so the columns give the level of air. */
    side = (struct side){rows, false, side.noise * sqrt(columns.rays / rows.rays), peak_of(rows)};
    air = isnan(air.mean) ? (struct run){0, 0} : air;
    for (int i = 0; i < 2; i++) {
        side.is_last = i;
        depths[i] = depth_of_air(&side, air);
    }
    outline->rows = between(rows.count, depths);
    return SARTRE_OK;
}
