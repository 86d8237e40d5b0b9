#include "data/prep/body/flatness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The weights gave the least error in the mean value of 33 simulated objects (cylinders, foams,
 * heads and textures of 1.02 to 5 fields) at two doses. Half or twice any of them does nearly as
 * well. A level counts as 0 within AIR_WIDTH of the values' spread. */
static const double AIR_WEIGHT = 2, AIR_WIDTH = 0.05, NEGATIVE_WEIGHT = 1;

/* The density of the values is judged over runs of this part of them. */
enum { RUNS = 24 };

static unsigned digit_of(float value, int shift)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits >> 31 ? ~bits : bits | 1U << 31) >> shift & 255;
}

/* Sorts by radix, since qsort would take most of the whole search's time. */
static void sort(float *values, float *room, int count)
{
    for (int shift = 0; shift < 32; shift += 8) {
        int starts[257] = {0};
        for (int i = 0; i < count; i++)
            starts[digit_of(values[i], shift) + 1]++;
        for (int digit = 0; digit < 256; digit++)
            starts[digit + 1] += starts[digit];
        for (int i = 0; i < count; i++)
            room[starts[digit_of(values[i], shift)]++] = values[i];
        memcpy(values, room, sizeof *values * (size_t)count);
    }
}

/* Vasicek's estimate, from the lengths of runs of sorted values. */
static double entropy_of(const float *sorted, int count)
{
    const int run = count / RUNS;
    const double least = 1e-5 * fmaxf(-sorted[0], sorted[count - 1]) + 1e-30;
    double sum = 0;
    for (int i = run; i < count; i++)
        sum += log(RUNS * (sorted[i] - sorted[i - run] + least));
    return sum / (count - run);
}

/* `spread` is the width of a flat distribution with the least entropy of any version. A Mexican hat
 * at 0 finds a peak there, and ignores a broad distribution that only happens to cover 0. */
static double cost_at_zero(const float *values, int count, double spread)
{
    double peak = 0, negative = 0;
    for (int i = 0; i < count; i++) {
        const double square = pow(values[i] / (AIR_WIDTH * spread), 2);
        peak += square < 30 ? (1 - square) * exp(-square / 2) : 0;
        negative += fmaxf(-values[i], 0);
    }
    const double deviation = spread / sqrt(12);
    return (NEGATIVE_WEIGHT * negative / deviation - AIR_WEIGHT * fmax(peak, 0)) / count;
}

sartre_status flatness_costs(const struct image *values, double *costs, struct error *error)
{
    float *room;
    double least = INFINITY;
    TRY(ALLOCATE(room, values->columns, error));
    for (int i = 0; i < values->rows; i++) {
        sort(image_row(values, 0, i), room, values->columns);
        costs[i] = entropy_of(image_row(values, 0, i), values->columns);
        least = fmin(least, costs[i]);
    }
    free(room);
    for (int i = 0; i < values->rows; i++)
        costs[i] += cost_at_zero(image_row(values, 0, i), values->columns, exp(least));
    return SARTRE_OK;
}
