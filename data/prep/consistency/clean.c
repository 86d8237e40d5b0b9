/* Removes the detector's sharpest faults from a sinogram. They have no mirror image, and would
 * outweigh the object's edges. Only the searches in this folder see the result. */
#include "data/prep/consistency/bands.h"

#include "data/metrics/summary.h"
#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>

enum { SPIKE_WINDOW = 5, STRIPE_REACH = 4 };

static void bridge_gaps(float *line, int columns)
{
    const int longest = 4 + columns / 64;
    for (int last = -1, i = 0; i < columns; i++) {
        if (isnan(line[i]))
            continue;
        if (last >= 0 && i - last - 1 <= longest)
            for (int j = last + 1; j < i; j++)
                line[j] =
                    line[last] + (line[i] - line[last]) * (float)(j - last) / (float)(i - last);
        last = i;
    }
}

/* Hampel's test: a spike is over 5 times as far from the median as most of the window is. */
static float unless_spike(const float window[SPIKE_WINDOW], float value)
{
    const float *w = window;
    const float median = median_of_three(w[2], MAX(MIN(w[0], w[1]), MIN(w[3], w[4])),
                                         MIN(MAX(w[0], w[1]), MAX(w[3], w[4])));
    int near = 0;
    for (int i = 0; i < SPIKE_WINDOW; i++)
        near += 5 * fabsf(window[i] - median) < fabsf(value - median);
    return 2 * near > SPIKE_WINDOW ? median : value;
}

void clean_line(float *line, int columns)
{
    bridge_gaps(line, columns);
    if (columns < SPIKE_WINDOW)
        return;
    /* The window is a ring of the original values, which stops sliding at the line's ends. */
    float window[SPIKE_WINDOW] = {line[0], line[1], line[2], line[3], line[4]};
    for (int i = 0; i < columns; i++) {
        const int ahead = i + SPIKE_WINDOW / 2;
        if (ahead < columns)
            window[ahead % SPIKE_WINDOW] = line[ahead];
        line[i] = unless_spike(window, line[i]);
    }
}

/* A column's stripe is its excess over a running median, which follows edges but not stripes. */
static double stripe_at(const double *means, int columns, int column)
{
    const int reach = MIN(STRIPE_REACH, MIN(column, columns - 1 - column));
    double window[2 * STRIPE_REACH + 1];
    int count = 0;
    for (int i = column - reach; i <= column + reach; i++) {
        if (isnan(means[i]))
            return 0;
        window[count++] = means[i];
    }
    return means[column] - summarize(window, count).median;
}

sartre_status clean_stripes(struct image *sinograms, int page, struct error *error)
{
    const int columns = sinograms->columns;
    double *means;
    TRY(ALLOCATE(means, 3 * (int64_t)columns, error));
    double *counts = means + columns, *stripes = counts + columns;
    for (int row = 0; row < sinograms->rows; row++) {
        const float *line = image_row(sinograms, page, row);
        for (int i = 0; i < columns; i++) {
            means[i] += isnan(line[i]) ? 0 : line[i];
            counts[i] += !isnan(line[i]);
        }
    }
    for (int i = 0; i < columns; i++)
        means[i] = counts[i] > 0 ? means[i] / counts[i] : NAN;
    for (int i = 0; i < columns; i++)
        stripes[i] = stripe_at(means, columns, i);
    for (int row = 0; row < sinograms->rows; row++) {
        float *line = image_row(sinograms, page, row);
        for (int i = 0; i < columns; i++)
            line[i] -= (float)stripes[i];
    }
    free(means);
    return SARTRE_OK;
}
