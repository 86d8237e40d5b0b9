#include "data/prep/consistency/pairs.h"

#include "data/geometry/vec3.h"
#include "data/metrics/summary.h"

#include <stdlib.h>

double fan_angle(struct fan fan, double column)
{
    return atan((column - fan.center) * fan.spread) / DEGREE;
}

/* The angles, in degrees, of the first projection of each pair. */
struct directions {
    double first, step;
    int count;
};

/* A full turn has pairs all round. A shorter arc has them only near the angle at which its start
 * meets the mirror image of its end. A parallel half turn has just that one pair. */
static struct directions directions_of(const struct arc *arc, double half_fan, int limit)
{
    if (arc->closed) {
        const int count = MIN(divide_up(arc->count, 2), limit);
        return (struct directions){0, 180.0 / count, count};
    }
    const double meeting = (arc->length - 180) / 2, reach = fmin(fmax(meeting, 0) + half_fan, 90);
    const double step = fmax(arc->length / (arc->count - 1), 2 * reach / limit);
    const int count = 1 + (int)(2 * reach / step + 0.01), odd = count - (count + 1) % 2;
    const int used = meeting < 0 ? odd : count;
    return (struct directions){meeting - step * (used - 1) / 2, step, used};
}

static void subtract_mean(float *values, int count, int64_t stride)
{
    double sum = 0, known = 0;
    for (int i = 0; i < count; i++) {
        sum += isnan(values[i * stride]) ? 0 : values[i * stride];
        known += !isnan(values[i * stride]);
    }
    /* Rounding errors of a constant column must not pass for movement. */
    const float mean = known > 0 ? (float)(sum / known) : 0;
    for (int i = 0; i < count; i++) {
        const float rest = values[i * stride] - mean;
        values[i * stride] = fabsf(rest) < 1e-5F * fabsf(mean) ? 0 : rest;
    }
}

sartre_status pairs_create(struct image *pairs, const struct image *sinograms,
                           const struct arc *arc, struct pairing pairing, struct error *error)
{
    const struct fan fan = pairing.fan;
    const int columns = sinograms->columns;
    const struct directions directions = directions_of(
        arc, fmin(fabs(fan_angle(fan, 0)), fabs(fan_angle(fan, columns - 1))), pairing.pairs);
    TRY(image_create(pairs, columns, 2 * directions.count, sinograms->pages, error));
    /* All columns of a parallel projection come from the same views. */
    const int run = fan.spread == 0 ? columns : 1;
    for (int column = 0; column < columns; column += run) {
        const double first = directions.first + fan_angle(fan, column);
        for (int row = 0; row < pairs->rows; row++) {
            const int pair = row / 2, side = row % 2;
            const struct blend blend = arc_blend(arc, first + pair * directions.step + 180 * side);
            for (int band = 0; band < pairs->pages; band++)
                for (int i = column; i < column + run; i++)
                    image_row(pairs, band, row)[i] = blend_value(sinograms, band, i, blend);
        }
    }
    const int64_t both_sides = 2 * (int64_t)columns;
    for (int band = 0; pairing.moving && band < pairs->pages; band++)
        for (int64_t i = 0; i < both_sides; i++)
            subtract_mean(image_row(pairs, band, 0) + i, pairs->rows / 2, both_sides);
    return SARTRE_OK;
}

sartre_status pairs_bin(const struct image *pairs, int bin, struct image *binned,
                        struct error *error)
{
    TRY(image_create(binned, pairs->columns / bin, pairs->rows, pairs->pages, error));
    for (int row = 0; row < pairs->pages * pairs->rows; row++) {
        const float *line = image_row(pairs, 0, row);
        float *means = image_row(binned, 0, row);
        for (int i = 0; i < binned->columns * bin; i++)
            means[i / bin] += line[i] / (float)bin;
    }
    return SARTRE_OK;
}

static void differentiate(const float *line, int columns, const float *taps, int reach, float sign,
                          float *slopes)
{
    for (int i = 0; i < columns; i++) {
        const bool inside = i >= reach && i + reach < columns;
        float sum = 0;
        for (int k = 1; inside && k <= reach; k++)
            sum += taps[k] * (line[i + k] - line[i - k]);
        slopes[i] = inside ? sign * sum : NAN;
    }
}

sartre_status pairs_slopes(const struct image *pairs, double sigma, struct image *slopes,
                           struct error *error)
{
    TRY(image_create(slopes, pairs->columns, pairs->rows, pairs->pages, error));
    const int reach = (int)lround(2.5 * sigma);
    float *taps;
    TRY(ALLOCATE(taps, reach + 1, error));
    for (int k = 1; k <= reach; k++)
        taps[k] = (float)(k * exp(-0.5 * pow(k / sigma, 2)) / pow(sigma, 3));
    for (int row = 0; row < pairs->pages * pairs->rows; row++)
        differentiate(image_row(pairs, 0, row), pairs->columns, taps, reach, row % 2 ? -1 : 1,
                      image_row(slopes, 0, row));
    free(taps);
    return SARTRE_OK;
}

/* Compares first[i] with second[i * step]. With `level`, each is taken less its mean. */
static struct match match_runs(const float *first, const float *second, int count, int64_t step,
                               bool level)
{
    double sum_a = 0, sum_b = 0, squares = 0, products = 0, rays = 0;
    for (int i = 0; i < count; i++) {
        const double a = first[i], b = second[i * step];
        if (isunordered(a, b))
            continue;
        sum_a += a;
        sum_b += b;
        squares += a * a + b * b;
        products += a * b;
        rays++;
    }
    /* Blank lines leave only rounding errors, which must not pass for a match. */
    const double rounding = 1e-10 * squares;
    if (level && rays > 0) {
        squares -= (sum_a * sum_a + sum_b * sum_b) / rays;
        products -= sum_a * sum_b / rays;
    }
    return (struct match){squares + rounding - 2 * products, squares + rounding, rays};
}

struct match match_alike(const float *first, const float *second, int columns)
{
    return match_runs(first, second, columns, 1, true);
}

static struct match match_lines(const float *first, const float *second, int columns, int fold,
                                bool level)
{
    const int from = MAX(0, fold - columns + 1), to = MIN(fold, columns - 1);
    return from > to ? (struct match){0, 0, 0}
                     : match_runs(first + from, second + fold - from, to - from + 1, -1, level);
}

struct match pairs_match(const struct image *pairs, struct span bands, int fold, bool level)
{
    struct match sum = {0, 0, 0};
    FOR_SPAN (band, bands)
        for (int row = 0; row < pairs->rows; row += 2)
            sum = match_add(sum, match_lines(image_row(pairs, band, row),
                                             image_row(pairs, band, row + 1), pairs->columns, fold,
                                             level));
    return sum;
}

sartre_status pairs_median(const struct image *pairs, int fold, double *median, struct error *error)
{
    double *misfits;
    TRY(ALLOCATE(misfits, (int64_t)pairs->pages * pairs->rows / 2, error));
    int count = 0;
    for (int row = 0; row < pairs->pages * pairs->rows; row += 2) {
        const struct match match = match_lines(
            image_row(pairs, 0, row), image_row(pairs, 0, row + 1), pairs->columns, fold, false);
        if (match.energy > 0)
            misfits[count++] = match_misfit(match);
    }
    *median = count > 0 ? summarize(misfits, count).median : 1;
    free(misfits);
    return SARTRE_OK;
}
