#include "data/phantom/noise.h"

#include "data/phantom/dice.h"
#include "data/threads.h"

#include <math.h>

#define THICKEST_RAY 2.0
#define MAX_PHOTONS 1e12

/* Draws a Poisson count by Knuth's method, which counts arrivals one by one. For small means. */
static double count_few(struct dice *dice, double mean)
{
    const double limit = exp(-mean);
    double product = dice_fraction(dice);
    int count = 0;
    for (; product > limit; count++)
        product *= dice_fraction(dice);
    return count;
}

/* The log of a Poisson probability. Large counts use Stirling's series, to avoid cancellation. */
static double log_probability(double count, double mean)
{
    if (count < 100)
        return count * log(mean) - mean - log(tgamma(count + 1));
    const double excess = count - mean;
    return excess - count * log1p(excess / mean) - log(2 * M_PI * count) / 2 - 1 / (12 * count);
}

/* Hörmann's transformed rejection with a squeeze (PTRS), exact for means from 10 up. */
static double count_many(struct dice *dice, double mean)
{
    const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
    const double hat = 1.1239 + 1.1328 / (b - 3.4), squeeze = 0.9277 - 3.6224 / (b - 2);
    for (;;) {
        const double u = dice_fraction(dice) - 0.5, v = dice_fraction(dice), edge = 0.5 - fabs(u);
        const double count = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= squeeze)
            return count;
        if (count >= 0 && log(v * hat / (a / (edge * edge) + b)) <= log_probability(count, mean))
            return count;
    }
}

struct counting {
    const struct image *projections;
    double photons, scale;
    int seed;
};

static void count_view(void *context, int view)
{
    const struct counting *job = context;
    const struct image *projections = job->projections;
    struct dice dice = dice_seeded(job->seed, view);
    float *values = image_row(projections, view, 0);
    for (int64_t i = 0; i < (int64_t)projections->rows * projections->columns; i++) {
        if (!isfinite(values[i]))
            continue;
        const double mean = job->photons * exp(-job->scale * values[i]);
        const double count = mean < 10 ? count_few(&dice, mean) : count_many(&dice, mean);
        values[i] = (float)(log(job->photons / fmax(count, 0.5)) / job->scale);
    }
}

double noise_scale(const struct image *projections)
{
    const struct statistics values = image_statistics(projections);
    const double thickest = fmaxf(values.high, -values.low);
    return thickest > 0 ? THICKEST_RAY / thickest : 1;
}

sartre_status noise_add(struct image *projections, double photons, int seed, struct error *error)
{
    return noise_add_scaled(projections, noise_scale(projections), photons, seed, error);
}

sartre_status noise_add_scaled(struct image *projections, double scale, double photons, int seed,
                               struct error *error)
{
    if (!(photons > 0 && photons <= MAX_PHOTONS))
        return REFUSE(error, "cannot count %g photons a pixel; give a number above 0, up to %g",
                      photons, MAX_PHOTONS);
    struct counting job = {projections, photons, scale, seed};
    threads_each(projections->pages, count_view, &job);
    return SARTRE_OK;
}
