#include "data/prep/ray_weights.h"

#include "data/metrics/summary.h"
#include "data/sample.h"

#include <math.h>
#include <stdlib.h>

/* Reads the variances of these rows, and calls `apply` with them and with the rays' values. */
static sartre_status with_variances(const struct page_reader *reader, int view, struct span rows,
                                    float (*apply)(float value, float variance, float most),
                                    float most, float *values, struct error *error)
{
    struct image variances;
    TRY(image_create(&variances, reader->columns, span_count(rows), 1, error));
    const sartre_status status = reader->read(reader->context, view, rows, variances.values, error);
    for (int64_t i = 0; i < image_count(&variances); i++)
        values[i] = apply(values[i], variances.values[i], most);
    image_free(&variances);
    return status;
}

static float leave_out(float value, float variance, float most)
{
    return variance <= most ? value : NAN;
}

static float divide(float value, float variance, float most)
{
    return variance <= most ? value / variance : 0;
}

static sartre_status read_masked(const void *context, int view, struct span rows, float *values,
                                 struct error *error)
{
    const struct ray_mask *mask = context;
    TRY(mask->from.read(mask->from.context, view, rows, values, error));
    return with_variances(&mask->variances, view, rows, leave_out, mask->most, values, error);
}

struct page_reader ray_mask_reader(const struct ray_mask *mask)
{
    const struct page_reader *from = &mask->from;
    return (struct page_reader){from->columns, from->rows, from->pages,
                                read_masked,   mask,       from->memory};
}

static sartre_status read_open_beam(const void *context, int view, struct span rows, float *values,
                                    struct error *error)
{
    (void)view, (void)error;
    const struct open_beam *beam = context;
    const int64_t columns = beam->levels->flat.columns;
    for (int64_t pixel = rows.first * columns; pixel < rows.end * columns; pixel++) {
        const float counts = open_counts(beam->levels, pixel);
        *values++ = counts > 0 ? beam->brightest / counts : NAN;
    }
    return SARTRE_OK;
}

struct page_reader open_beam_reader(struct open_beam *beam, const struct levels *levels,
                                    struct page_reader scan)
{
    *beam = (struct open_beam){levels, 0};
    for (int64_t pixel = 0; pixel < image_count(&levels->flat); pixel++)
        if (isfinite(open_counts(levels, pixel)))
            beam->brightest = fmaxf(beam->brightest, open_counts(levels, pixel));
    scan.read = read_open_beam;
    scan.context = beam;
    return scan;
}

/* Four neighbouring rays: their mean, and the size of their third difference, which is mostly
 * noise.
 */
struct run {
    double mean, bend;
};

static int by_mean(const void *a, const void *b)
{
    const double x = ((const struct run *)a)->mean, y = ((const struct run *)b)->mean;
    return (x > y) - (x < y);
}

/* The median bend of these sorted runs, with their median mean. */
static struct run typical_run(const struct run *runs, int count, double *bends)
{
    for (int i = 0; i < count; i++)
        bends[i] = runs[i].bend;
    return (struct run){runs[count / 2].mean, summarize(bends, count).median};
}

/* The variance grows as exp(k line integral), so the thinnest tenth of the rays and the thickest
 * fifth give k. It is infinite if they cannot. */
static double fit_exponent(const struct run *runs, int count, double *bends)
{
    const struct run thin = typical_run(runs, count / 10, bends),
                     thick = typical_run(runs + count - count / 5, count / 5, bends);
    return thin.bend > 0 && thick.bend > 0 && thick.mean > thin.mean
               ? 2 * log(thick.bend / thin.bend) / (thick.mean - thin.mean)
               : INFINITY;
}

/* The object's detail can only raise the fitted exponent, and so one that is well below 1 is
 * believed. Then the weights span at most exp(-3), which is a usual scan's range. */
static double settle_exponent(const struct run *runs, int count, double fitted)
{
    const double thickest = runs[count - 1 - count / 100].mean;
    if (thickest <= 3 || (fitted > 0.6 && thickest <= THICKEST))
        return 1;
    return fmax(fmin(fitted, 3 / thickest), 1 / thickest);
}

/* The median of these sorted runs, but for those that pass nine tenths of the beam. */
static double usual_depth(const struct run *runs, int count, double exponent)
{
    int air = 0;
    while (air < count && exponent * runs[air].mean < 0.1)
        air++;
    return air < count ? fmin(exponent * runs[(air + count) / 2].mean, THICKEST) : 0;
}

sartre_status counts_scale_of(const struct page_reader *projections, bool are_logarithms,
                              struct counts_scale *scale, struct error *error)
{
    enum { ROWS = 8, LEAST_RUNS = 20 };
    const int row_count = MIN(projections->rows, ROWS);
    int rows[ROWS], count = 0;
    for (int i = 0; i < row_count; i++)
        rows[i] = (2 * i + 1) * projections->rows / (2 * row_count);
    struct image sample = {0};
    struct run *runs = NULL;
    double *bends = NULL;
    sartre_status status;
    ATTEMPT(sample_rows(projections, rows, row_count, &sample, error));
    ATTEMPT(ALLOCATE(runs, image_count(&sample), error));
    ATTEMPT(ALLOCATE(bends, image_count(&sample), error));
    for (int line = 0; line < sample.pages * sample.rows; line++)
        for (int i = 0; i + 3 < sample.columns; i++) {
            const float *p = image_row(&sample, 0, line) + i;
            runs[count] = (struct run){((double)p[0] + p[1] + p[2] + p[3]) / 4,
                                       fabs(p[0] - 3.0 * p[1] + 3.0 * p[2] - p[3])};
            count += !isnan(runs[count].mean);
        }
    qsort(runs, (size_t)count, sizeof *runs, by_mean);
    const double fitted = count >= LEAST_RUNS ? fit_exponent(runs, count, bends) : INFINITY;
    scale->exponent =
        !are_logarithms && count >= LEAST_RUNS ? settle_exponent(runs, count, fitted) : 1;
    scale->seen_exponent = isinf(fitted) ? 0 : fmin(fmax(fitted, 0), scale->exponent);
    scale->usual_variance = exp(usual_depth(runs, count, scale->exponent));
clean_up:
    image_free(&sample);
    free(runs);
    free(bends);
    return status;
}

/* With N counts expected, a line integral is too large by 1 / 2N on average. Weighted by its own
 * noisy counts, it would be too small by as much. So half of the line integral that sets a weight
 * is the ray's own, and half is its neighbours', which cancels that bias. */
static void transmit_row(float *values, int columns, float exponent)
{
    float before = NAN;
    for (int i = 0; i < columns; i++) {
        const float own = values[i], after = i + 1 < columns ? values[i + 1] : NAN;
        const float left = !isnan(before) ? before : !isnan(after) ? after : own;
        const float depth = exponent * (own / 2 + (left + (isnan(after) ? left : after)) / 4);
        values[i] = isnan(own) ? 0 : expf(-MIN(MAX(depth, 0), THICKEST));
        before = own;
    }
}

static sartre_status read_weights(const void *context, int view, struct span rows, float *values,
                                  struct error *error)
{
    const struct ray_weights *weights = context;
    const struct page_reader *projections = &weights->projections;
    const int64_t columns = projections->columns;
    if (weights->exponent > 0) {
        TRY(projections->read(projections->context, view, rows, values, error));
        for (int row = 0; row < span_count(rows); row++)
            transmit_row(values + row * columns, projections->columns, (float)weights->exponent);
    } else {
        for (int64_t i = 0; i < span_count(rows) * columns; i++)
            values[i] = 1;
    }
    if (weights->variances.read)
        TRY(with_variances(&weights->variances, view, rows, divide, INFINITY, values, error));
    const float steady = (float)weights->steady;
    for (int64_t i = 0; steady > 0 && i < span_count(rows) * columns; i++)
        values[i] = (1 + steady) * values[i] / (1 + steady * values[i]);
    return SARTRE_OK;
}

struct page_reader ray_weights_reader(const struct ray_weights *weights)
{
    struct page_reader reader = weights->projections;
    reader.read = read_weights;
    reader.context = weights;
    return reader;
}
