#include "data/prep/attenuation.h"

#include "data/span.h"

#include <math.h>

bool levels_given(const struct levels *levels)
{
    return levels->flat.values || levels->white > 0;
}

int attenuation_of_row(float *values, int columns, int row, const struct levels *levels)
{
    const float *flats = levels->flat.values ? image_row(&levels->flat, 0, row) : NULL;
    const float *darks = levels->dark.values ? image_row(&levels->dark, 0, row) : NULL;
    const bool counts = levels_given(levels);
    int dropped = 0;
    for (int i = 0; i < columns; i++) {
        float value = values[i];
        if (counts) {
            const float dark = darks ? darks[i] : 0,
                        open = (flats ? flats[i] : (float)levels->white) - dark;
            value = open > 0 ? logf(open / (value - dark)) : NAN;
        }
        dropped += !isfinite(value);
        values[i] = isfinite(value) ? value : NAN;
    }
    return dropped;
}

static double mean_of_columns(const struct image *projections, struct span columns)
{
    double sum = 0, count = 0;
    for (int view = 0; view < projections->pages; view++)
        for (int row = 0; row < projections->rows; row++)
            FOR_SPAN (column, columns) {
                const float value = image_row(projections, view, row)[column];
                sum += isfinite(value) ? value : 0;
                count += isfinite(value) != 0;
            }
    return sum / count;
}

bool looks_like_counts(const struct image *projections)
{
    const int columns = projections->columns, side = divide_up(columns, 20);
    const double sides = (mean_of_columns(projections, (struct span){0, side}) +
                          mean_of_columns(projections, (struct span){columns - side, columns})) /
                         2;
    const double middle =
        mean_of_columns(projections, (struct span){columns / 4, columns - columns / 4});
    /* A faint sample barely dims the middle, but no air has a line integral of 50. */
    return middle > 0 && sides > (sides > 50 ? 1 : 1.01) * middle;
}

sartre_status average_frames(const struct image *frames, struct image *mean, struct error *error)
{
    TRY(image_create(mean, frames->columns, frames->rows, 1, error));
    for (int64_t i = 0; i < image_count(mean); i++) {
        double sum = 0, count = 0;
        for (int frame = 0; frame < frames->pages; frame++) {
            const float value = image_row(frames, frame, 0)[i];
            sum += isfinite(value) ? value : 0;
            count += isfinite(value) != 0;
        }
        mean->values[i] = (float)(sum / count);
    }
    return SARTRE_OK;
}
