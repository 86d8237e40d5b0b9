#include "data/prep/contrast.h"

#include "data/prep/order.h"
#include "data/prep/view_runs.h"
#include "data/sample.h"

#include <stdlib.h>

enum { SAMPLED_ROWS = 32 };

/* As parts of the largest line integral: how far above 0 a drifting beam may lift the air, and how
 * far above the air an object must be. */
static const double DRIFT = 0.05, FAINTEST = 0.01;

/* A row is clipped at this many times the median of the object's shadow. That cuts off the narrow
 * peaks of metal, and spares a cylinder, whose shadow peaks at 1.15 times its median. */
static const double CLIP = 1.5;

struct tally {
    double largest;
    float *noises; /* of each ray inside the object, times the root of its weight */
    int count, widest;
    double width, log_attenuation; /* sums over the rows; the second is weighted by the first */
    double mass, root_weight;      /* sums over the rays, likewise */
};

/* The size of the third difference about a ray, scaled to keep the variance of noise. */
static float bend_at(const float *row, int columns, int i)
{
    if (i < 2 || i + 1 >= columns)
        return NAN;
    return (float)(fabs(row[i + 1] - 3.0 * row[i] + 3.0 * row[i - 1] - row[i - 2]) / sqrt(20));
}

/* The same of a binomial mean, which keeps only the row's low frequencies. */
static float swell_at(const float *row, int columns, int i)
{
    static const float binomial[] = {1, 8, 28, 56, 70, 56, 28, 8, 1}, norm = 113.44602F;
    const int first = i - COUNT(binomial) / 2;
    if (first < 0 || first + COUNT(binomial) > columns)
        return NAN;
    float sum = 0;
    for (int k = 0; k < COUNT(binomial); k++)
        sum += binomial[k] * row[first + k];
    return fabsf(sum) / norm;
}

/* The median of the rays that stand out from the air and the noise, of which there are `width`. */
static double median_shadow(const float *row, int columns, double largest, float *scratch,
                            int *width)
{
    int count = 0;
    for (int i = 0; i < columns; i++)
        count += !isnan(scratch[count] = bend_at(row, columns, i));
    const double deviation = count > 0 ? DEVIATIONS_A_MEDIAN * order_median(scratch, count) : 0;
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
 * squares S2 = 16/3 a^2 r^3, so a = (3/16 S2)^2 (pi / S1)^3. The noise is taken from the row's
 * `changes` over a run of views or, if that is NULL, from its bends. */
static void tally_row(struct tally *tally, const float *row, const float *changes,
                      const float *weights, int columns)
{
    int width;
    const double most =
        CLIP * median_shadow(row, columns, tally->largest, tally->noises + tally->count, &width);
    if (width == 0)
        return;
    double sum = 0, squares = 0;
    for (int i = 0; i < columns; i++)
        if (row[i] > 0) {
            const double value = MIN(row[i], most), root = weights ? sqrtf(weights[i]) : 1;
            sum += value;
            squares += value * value;
            tally->root_weight += value * root;
            const float noise = changes ? swell_at(changes, columns, i) : bend_at(row, columns, i);
            if (!isnan(noise) && row[i - 1] + row[i] > 0.2 * most)
                tally->noises[tally->count++] = (float)root * noise;
        }
    tally->mass += sum;
    tally->width += width;
    tally->widest = MAX(tally->widest, width);
    tally->log_attenuation += width * (2 * log(3 * squares / 16) + 3 * log(M_PI / sum));
}

/* Of a ray of the mean weight. The median ignores edges. */
static double deviation_of(const struct tally *tally)
{
    if (tally->count == 0 || !(tally->root_weight > 0))
        return INFINITY;
    return DEVIATIONS_A_MEDIAN * order_median(tally->noises, tally->count) * tally->mass /
           tally->root_weight;
}

/* Detail of about a pixel passes for noise along a row, and the object's turning does between
 * sparse views. Each only adds to the noise, so the lesser estimate counts. */
static sartre_status lower_by_changes(const struct page_reader *projections,
                                      const struct page_reader *weights,
                                      const struct geometry *geometry, double largest,
                                      double *deviation, struct error *error)
{
    struct tally tally = {.largest = largest};
    struct image sample = {0}, trust = {0};
    float *changes = NULL;
    sartre_status status;
    ATTEMPT(view_runs_sample(projections, geometry, &sample, error));
    if (weights)
        ATTEMPT(view_runs_sample(weights, geometry, &trust, error));
    ATTEMPT(ALLOCATE(tally.noises, image_count(&sample), error));
    ATTEMPT(ALLOCATE(changes, sample.columns, error));
    for (int middle = RUN / 2; middle < sample.pages; middle += RUN)
        for (int row = 0; row < sample.rows; row++) {
            view_runs_change(&sample, middle - RUN / 2, row, changes);
            tally_row(&tally, image_row(&sample, middle, row), changes,
                      weights ? image_row(&trust, middle, row) : NULL, sample.columns);
        }
    *deviation = fmin(*deviation, deviation_of(&tally));
clean_up:
    image_free(&sample);
    image_free(&trust);
    free(tally.noises);
    free(changes);
    return status;
}

static struct contrast sum_up(const struct tally *tally, double deviation,
                              const struct geometry *geometry)
{
    const double root = tally->root_weight / tally->mass;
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
    ATTEMPT(ALLOCATE(tally.noises, image_count(&sample), error));
    for (int64_t i = 0; i < image_count(&sample); i++)
        tally.largest = fmax(tally.largest, sample.values[i]);
    for (int line = 0; line < sample.pages * sample.rows; line++)
        tally_row(&tally, image_row(&sample, 0, line), NULL,
                  weights ? image_row(&trust, 0, line) : NULL, sample.columns);
    double deviation = deviation_of(&tally);
    *contrast = (struct contrast){.views = 1};
    if (isinf(deviation))
        goto clean_up;
    if (projections->pages >= RUN)
        ATTEMPT(lower_by_changes(projections, weights, geometry, tally.largest, &deviation, error));
    *contrast = sum_up(&tally, deviation, geometry);
clean_up:
    image_free(&sample);
    image_free(&trust);
    free(tally.noises);
    return status;
}
