#include "data/prep/contrast.h"

#include "data/prep/order.h"
#include "data/sample.h"

#include <stdlib.h>

enum { SAMPLED_ROWS = 32 };

/* As parts of the largest line integral: how far above 0 a drifting beam may lift the air, and how
 * far above the air an object must be. */
static const double DRIFT = 0.05, FAINTEST = 0.01;

/* A row is clipped at this many times the median of the object's shadow. That cuts off the narrow
 * peaks of metal, and spares a cylinder, whose shadow peaks at 1.15 times its median. */
static const double CLIP = 1.5;

/* For Gaussian noise the median size of a third difference is 0.6745 sqrt(20) standard deviations.
 * The median ignores edges. */
static const double BEND_OF_NOISE = 3.016;

struct tally {
    double largest;
    float *bends; /* of each ray inside the object, times the root of its weight */
    int count, widest;
    double width, log_attenuation; /* sums over the rows; the second is weighted by the first */
    double mass, root_weight;      /* sums over the rays, likewise */
};

static float bend_at(const float *ray)
{
    return (float)fabs(ray[0] - 3.0 * ray[-1] + 3.0 * ray[-2] - ray[-3]);
}

/* The median of the rays that stand out from the air and the noise, of which there are `width`. */
static double median_shadow(const float *row, int columns, double largest, float *scratch,
                            int *width)
{
    int count = 0;
    for (int i = 3; i < columns; i++)
        count += !isnan(scratch[count] = bend_at(row + i));
    const double deviation = count > 0 ? order_median(scratch, count) / BEND_OF_NOISE : 0;
    count = 0;
    for (int i = 0; i < columns; i++)
        count += !isnan(scratch[count] = row[i]);
    const double air = count > 0 ? order_rank(scratch, count, count / 20) : 0;
    const double least =
        fmin(fmax(air, 0), DRIFT * largest) + fmax(FAINTEST * largest, 3 * deviation);
    *width = 0;
    for (int i = 0; i < columns; i++)
        if (row[i] > least)
            scratch[(*width)++] = row[i];
    return *width > 0 ? order_median(scratch, *width) : 0;
}

/* A row through a cylinder of attenuation a and radius r has the sum S1 = pi a r^2 and the sum of
 * squares S2 = 16/3 a^2 r^3, so a = (3/16 S2)^2 (pi / S1)^3. */
static void tally_row(struct tally *tally, const float *row, const float *weights, int columns)
{
    int width;
    const double most =
        CLIP * median_shadow(row, columns, tally->largest, tally->bends + tally->count, &width);
    if (width == 0)
        return;
    double sum = 0, squares = 0;
    for (int i = 0; i < columns; i++)
        if (row[i] > 0) {
            const double value = MIN(row[i], most), root = weights ? sqrtf(weights[i]) : 1;
            sum += value;
            squares += value * value;
            tally->root_weight += value * root;
            if (i >= 2 && i + 1 < columns && row[i - 1] + row[i] > 0.2 * most &&
                !isnan(bend_at(row + i + 1)))
                tally->bends[tally->count++] = (float)root * bend_at(row + i + 1);
        }
    tally->mass += sum;
    tally->width += width;
    tally->widest = MAX(tally->widest, width);
    tally->log_attenuation += width * (2 * log(3 * squares / 16) + 3 * log(M_PI / sum));
}

static struct contrast sum_up(const struct tally *tally, const struct geometry *geometry)
{
    const double root = tally->root_weight / tally->mass;
    const double deviation = order_median(tally->bends, tally->count) / BEND_OF_NOISE / root;
    const double pitch = geometry_pitch(geometry).column, views = geometry_sightings(geometry);
    /* The ramp and linear interpolation pass on 0.6 of the noise, which the views average. */
    return (struct contrast){exp(tally->log_attenuation / tally->width) / pitch,
                             0.6 * deviation / pitch / sqrt(views), root * root, views,
                             tally->widest};
}

sartre_status contrast_of(const struct page_reader *projections, const struct page_reader *weights,
                          const struct geometry *geometry, struct contrast *contrast,
                          struct error *error)
{
    const int stride = divide_up(projections->rows, SAMPLED_ROWS);
    int rows[SAMPLED_ROWS], count = 0;
    for (int row = stride / 2; row < projections->rows; row += stride)
        rows[count++] = row;
    struct tally tally = {0};
    struct image sample = {0}, trust = {0};
    sartre_status status;
    ATTEMPT(sample_rows(projections, rows, count, &sample, error));
    if (weights)
        ATTEMPT(sample_rows(weights, rows, count, &trust, error));
    ATTEMPT(ALLOCATE(tally.bends, image_count(&sample), error));
    for (int64_t i = 0; i < image_count(&sample); i++)
        tally.largest = fmax(tally.largest, sample.values[i]);
    for (int line = 0; line < sample.pages * sample.rows; line++)
        tally_row(&tally, image_row(&sample, 0, line), weights ? image_row(&trust, 0, line) : NULL,
                  sample.columns);
    *contrast = tally.count > 0 && tally.root_weight > 0 ? sum_up(&tally, geometry)
                                                         : (struct contrast){.views = 1};
clean_up:
    image_free(&sample);
    image_free(&trust);
    free(tally.bends);
    return status;
}
