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

static bool all_whole(const struct image *image)
{
    for (int64_t i = 0; i < image_count(image); i++)
        if (isfinite(image->values[i]) && image->values[i] != floorf(image->values[i]))
            return false;
    return true;
}

bool looks_like_counts(const struct image *projections)
{
    const int columns = projections->columns, side = divide_up(columns, 20);
    const double left = mean_of_columns(projections, (struct span){0, side});
    const double right = mean_of_columns(projections, (struct span){columns - side, columns});
    const double middle =
        mean_of_columns(projections, (struct span){columns / 4, columns - columns / 4});
    const double dim = fmin(left, right), bright = fmax(left, right), sides = (left + right) / 2;

    /* A faint sample barely dims the middle, but no air has a line integral of 50. A side near 0
     * is air in attenuation, and the other side is then the object on an offset detector. */
    if (middle > 0 && dim > bright / 20 && sides > (sides > 50 ? 1 : 1.01) * middle)
        return true;

    /* On an offset detector both kinds fall from one side to the other. Only their size differs. */
    const bool falls = dim > 0 && bright > 1.01 * dim && bright > 0.99 * middle;
    return falls && (bright > 500 || (bright > 50 && all_whole(projections)));
}
