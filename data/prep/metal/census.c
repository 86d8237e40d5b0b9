#include "data/prep/metal/census.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The lightest voxels that make up this part of the mass reach the object's main material. So
 * metal can be up to three quarters of the mass. */
#define LIGHT_MASS 0.25

/* In units of the level. Beside water, enamel has up to 4 and titanium about 9. */
#define LEAST_THRESHOLD 4.0
#define MOST_THRESHOLD 8.0

/* Within those bounds, metal is this many times as dense as all but DENSE_PART of the object. That
 * keeps out a skull, even if the rough volume has blurred it to half its value. */
#define STANDS_OUT 2.2
#define DENSE_PART 0.05

static double value_of(int bin)
{
    return exp2((bin + 0.5) / CENSUS_STEPS - CENSUS_OCTAVES / 2.0);
}

static int bin_of(double size)
{
    return (int)fmin(fmax((log2(size) + CENSUS_OCTAVES / 2.0) * CENSUS_STEPS, 0), CENSUS_BINS - 1);
}

static sartre_status begin(void *context, struct image shape, struct statistics values,
                           struct error *error)
{
    (void)context;
    return writer_check_finite(shape, values, error);
}

static sartre_status count(void *context, int first, const struct image *slices,
                           struct error *error)
{
    (void)first, (void)error;
    struct census *census = context;
    const double radius = MIN(slices->columns, slices->rows) / 2.0;
    for (int z = 0; z < slices->pages; z++)
        for (int y = 0; y < slices->rows; y++)
            for (int x = 0; x < slices->columns; x++) {
                const double value = image_row(slices, z, y)[x],
                             across = x + 0.5 - slices->columns / 2.0,
                             down = y + 0.5 - slices->rows / 2.0;
                if (value != 0 && across * across + down * down <= radius * radius)
                    census->counts[value < 0][bin_of(fabs(value))]++;
            }
    return SARTRE_OK;
}

struct page_writer census_writer(struct census *census)
{
    return (struct page_writer){begin, count, census};
}

/* Noise and streaks in air have both signs, and so cancel. */
static double net_count(const struct census *census, int bin)
{
    return census->counts[0][bin] - census->counts[1][bin];
}

/* The first bin at which the sum of the bins' counts, or of their masses, passes this part. */
static int quantile(const struct census *census, struct span bins, bool by_mass, double part)
{
    double whole = 0, sum = 0;
    FOR_SPAN (bin, bins)
        whole += net_count(census, bin) * (by_mass ? value_of(bin) : 1);
    FOR_SPAN (bin, bins) {
        sum += net_count(census, bin) * (by_mass ? value_of(bin) : 1);
        if (whole > 0 && sum >= part * whole)
            return bin;
    }
    return -1;
}

/* The bins of the object's matter, from half its light voxels' value. They are empty for air. */
static struct span matter_of(const struct census *census, double ceiling)
{
    const int end = bin_of(ceiling),
              light = quantile(census, (struct span){0, end}, true, LIGHT_MASS);
    return light < CENSUS_STEPS ? (struct span){0, 0} : (struct span){light - CENSUS_STEPS, end};
}

double census_level(const struct census *census, double ceiling)
{
    struct span matter = matter_of(census, ceiling);
    matter.end = MIN(matter.end, matter.first + 2 * CENSUS_STEPS);
    const int median = quantile(census, matter, false, 0.5);
    return median < 0 ? 0 : value_of(median);
}

double census_threshold(const struct census *census)
{
    const double level = census_level(census, INFINITY);
    const double dense =
        value_of(quantile(census, matter_of(census, INFINITY), false, 1 - DENSE_PART));
    char text[32];
    snprintf(text, sizeof text, "%.3g",
             fmin(fmax(STANDS_OUT * dense, LEAST_THRESHOLD * level), MOST_THRESHOLD * level));
    return strtod(text, NULL);
}
