#include "data/prep/hardening/moments.h"

/* The orders are 0, 2, 4 and so on, since a wrong centre would upset the odd ones. Each has a
 * cosine and a sine for its next even harmonics. In trials, more of either added only noise. */
enum { ORDERS = 7, HARMONICS = 8, CONDITIONS = ORDERS * HARMONICS * 2 };

/* By how much each curve's line integrals break each condition. */
struct breaches {
    struct responses whole[CONDITIONS];
    /* The same sums with every other column negated, which leaves only noise and aliasing. The
     * two halves of a centred object would cancel in those, so the second set negates one half. */
    struct responses noise[2][CONDITIONS];
    float mass; /* the like sum of the uncorrected line integrals themselves */
};

/* An object counts as round if the bends change the conditions by less than this part of its mass.
 * Uneven steps between the views break them as much. */
#define ROUND 5e-5

/* The two halves' signs meet as tanh(SIDES x). A step would add the object's own values. */
#define SIDES 6.0

/* A line is its direction and its signed distance from the axis. */
struct line {
    double angle, distance;
};

static struct line line_of(const struct geometry *geometry, int view, double column)
{
    const struct ray ray = geometry_ray(geometry, view, column, (geometry->rows - 1) / 2.0);
    return (struct line){atan2(ray.direction.y, ray.direction.x), ray_axis_distance(ray)};
}

/* Stands for order 0. It is constant over the object, and negative in the air beyond, so that it
 * sums to 0 as the higher orders do. A drifting source then breaks no condition. */
static double mass_less_air(const struct slices *slices, double x)
{
    const double air = 0.7 * (1 - slices->filled); /* the rest may hold faint corners */
    if (air * slices->size < 4)
        return 0;
    const double beyond = fmax(fabs(x) - (1 - air), 0) / air;
    return (1 - 2 * beyond / air) / sqrt(4 / (3 * air) - 1);
}

/* Legendre's polynomials stand for the powers of the distance, so that the conditions have
 * independent noise of one size. `x` runs from -1 to 1 across the field. */
static void find_factors(const struct slices *slices, double angle, double x,
                         float factors[CONDITIONS])
{
    enum { HIGHEST = ORDERS - 1 + HARMONICS };
    double cosines[HIGHEST + 1] = {1, cos(2 * angle)}, sines[HIGHEST + 1] = {0, sin(2 * angle)};
    double legendre[2 * ORDERS - 1] = {1, x};
    for (int n = 2; n <= HIGHEST; n++) {
        cosines[n] = 2 * cosines[1] * cosines[n - 1] - cosines[n - 2];
        sines[n] = 2 * cosines[1] * sines[n - 1] - sines[n - 2];
    }
    for (int k = 2; k < COUNT(legendre); k++)
        legendre[k] = ((2 * k - 1) * x * legendre[k - 1] - (k - 1) * legendre[k - 2]) / k;
    legendre[0] = mass_less_air(slices, x);
    for (int k = 0; k < COUNT(legendre); k += 2) {
        const double power = legendre[k] * sqrt(2 * k + 1);
        for (int n = k / 2 + 1; n <= k / 2 + HARMONICS; n++) {
            *factors++ = (float)(power * cosines[n]);
            *factors++ = (float)(power * sines[n]);
        }
    }
}

static void add_view(struct breaches *sums, const struct slices *slices, int section, int view)
{
    const struct level_sections *sections = slices->sections;
    const struct geometry *geometry = &sections->geometry;
    struct line before = line_of(geometry, view, slices->first_column - 0.5);
    for (int t = 0; t < slices->size; t++) {
        const double column = slices->first_column + (t + 0.5) * slices->bin - 0.5;
        const struct line line = line_of(geometry, view, column),
                          after = line_of(geometry, view, column + slices->bin / 2.0);
        const float area = (float)(fabs(after.distance - before.distance) / slices->voxel *
                                   sections->spacings[view] *
                                   redundancy_share(&sections->redundancy, view, column));
        const struct responses ray = slices_binned_ray(slices, section, view, t);
        const double x = 2 * line.distance / (slices->size * slices->voxel);
        const float alternating = t % 2 ? -area : area, side = (float)tanh(SIDES * x);
        float factors[CONDITIONS];
        find_factors(slices, line.angle, x, factors);
        for (int i = 0; i < CONDITIONS; i++) {
            responses_add(&sums->whole[i], area * factors[i], ray);
            responses_add(&sums->noise[0][i], alternating * factors[i], ray);
            responses_add(&sums->noise[1][i], alternating * side * factors[i], ray);
        }
        sums->mass += area * ray.of[0];
        before = after;
    }
}

static void breaches_find(struct breaches *breaches, const struct slices *slices, int section)
{
    *breaches = (struct breaches){0};
    for (int view = 0; view < slices->sections->geometry.view_count; view++) {
        struct breaches own = {0}; /* shorter sums round less */
        add_view(&own, slices, section, view);
        breaches->mass += own.mass;
        for (int i = 0; i < CONDITIONS; i++) {
            responses_add(&breaches->whole[i], 1, own.whole[i]);
            for (int set = 0; set < 2; set++)
                responses_add(&breaches->noise[set][i], 1, own.noise[set][i]);
        }
    }
}

/* The sum of the squares of what equal shares of the bends add. */
static double leverage(const struct squares *squares)
{
    return squares->ee + 2 * squares->ef + squares->ff;
}

struct inconsistency inconsistency_of(const struct slices *slices, struct responses levels)
{
    struct inconsistency sums = {0};
    for (int section = 0; section < slices->count; section++) {
        struct breaches breaches;
        breaches_find(&breaches, slices, section);
        sums.least += CONDITIONS * pow(ROUND * breaches.mass / levels.of[0], 2);
        for (int i = 0; i < CONDITIONS; i++) {
            squares_add(&sums.whole, 1, responses_over(breaches.whole[i], levels));
            for (int set = 0; set < 2; set++)
                squares_add(&sums.noise, 0.5, responses_over(breaches.noise[set][i], levels));
        }
    }
    return sums;
}

/* A bend dims the thin rays at an edge, and their aliasing with them. This is the share of each
 * bend that aliasing alone would ask for, if it made all the breaches that a fit leaves. */
static double share_for_aliasing(const struct inconsistency *sums, struct blend fit)
{
    const struct squares *noise = &sums->noise;
    const double part = squares_at(&sums->whole, fit) / squares_at(noise, fit);
    return fmax(-part * (noise->ey + noise->fy) / leverage(&sums->whole), 0);
}

/* Noise is in every curve's breaches, so a fit to little else would only find the curve that best
 * hides it. */
struct estimate most_consistent(const struct inconsistency *sums)
{
    const struct squares squares = sums->whole;
    const double share = -(squares.ey + squares.fy) / leverage(&squares);
    if (!(leverage(&squares) > 2 * leverage(&sums->noise) + sums->least && share > 0 &&
          2 * share < MOST_BENT))
        return (struct estimate){0};
    const struct blend equal = {share, share};
    const double variance = squares_at(&squares, equal) / CONDITIONS;
    const double excess = share - share_for_aliasing(sums, equal);
    struct estimate estimate = {.certainty = excess * sqrt(leverage(&squares) / variance)};
    squares_join(&estimate.evidence, 1 / variance, &squares);
    estimate.blend = squares_likeliest(&estimate.evidence);
    return estimate;
}

bool is_inconsistent(const struct inconsistency *sums, struct blend blend)
{
    return squares_at(&sums->whole, blend) >
           2 * (sums->whole.yy + squares_at(&sums->noise, blend)) + sums->least;
}
