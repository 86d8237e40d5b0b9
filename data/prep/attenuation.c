#include "data/prep/attenuation.h"

#include "data/span.h"

#include <float.h>
#include <math.h>

/* A ray is absurd if it is ABSURD_FACTOR times as large as any in the object. Half floats, which
 * are scaled for the largest ray, can bear that ratio but not much more. The object counts as at
 * least LEAST_OBJECT thick, so that no 16-bit number is absurd even if the sample shows only air.
 */
static const double ABSURD_FACTOR = 1e4, LEAST_OBJECT = 10;

bool levels_given(const struct levels *levels)
{
    return levels->flat.values || levels->white > 0;
}

static int leave_out(float *values, int columns, float absurd)
{
    const float limit = absurd > 0 ? absurd : FLT_MAX;
    const struct magnitude magnitude = magnitude_of(values, columns);
    int dropped = 0;
    for (int i = 0; (magnitude.has_nan || magnitude.largest > limit) && i < columns; i++)
        if (!(fabsf(values[i]) <= limit))
            values[i] = NAN, dropped++;
    return dropped;
}

/* A row of one view's flat: `early`, moved by this share of the way to `late`. */
struct flat_row {
    const float *early, *late;
    float share;
};

static struct flat_row flat_row_of(const struct levels *levels, int view, int row)
{
    const struct drift *drift = &levels->drift;
    if (!drift->flats.values) {
        const float *mean = levels->flat.values ? image_row(&levels->flat, 0, row) : NULL;
        return (struct flat_row){mean, mean, 0};
    }
    int late = 1;
    while (late < drift->flats.pages - 1 && drift->moments[late] < view)
        late++;
    const double start = drift->moments[late - 1];
    return (struct flat_row){
        image_row(&drift->flats, late - 1, row), image_row(&drift->flats, late, row),
        (float)fmin(fmax((view - start) / (drift->moments[late] - start), 0), 1)};
}

int attenuation_of_row(float *values, int columns, int view, int row, const struct levels *levels)
{
    const struct flat_row flat = flat_row_of(levels, view, row);
    const float *darks = levels->dark.values ? image_row(&levels->dark, 0, row) : NULL;
    const bool counts = levels_given(levels);
    for (int i = 0; counts && i < columns; i++) {
        const float dark = darks ? darks[i] : 0;
        const float open = (flat.early ? flat.early[i] + flat.share * (flat.late[i] - flat.early[i])
                                       : (float)levels->white) -
                           dark;
        values[i] = open > 0 ? logf(open / (values[i] - dark)) : NAN;
    }
    return leave_out(values, columns, levels->absurd);
}

/* Only what is three columns wide counts as the object, so bad pixels and columns do not. */
float attenuation_find_absurd(const struct image *sample)
{
    const int lines = sample->pages * sample->rows;
    float object = 0;
    for (int line = 0; line < lines; line++) {
        const float *values = image_row(sample, 0, line);
        for (int i = 0; i + 2 < sample->columns; i++) {
            const float a = fabsf(values[i]), b = fabsf(values[i + 1]), c = fabsf(values[i + 2]);
            if (a > object && b > object && c > object)
                object = MIN(MIN(a, b), c);
        }
    }
    const float absurd =
        object > 0 ? (float)fmin(ABSURD_FACTOR * fmax(object, LEAST_OBJECT), FLT_MAX) : 0;
    for (int line = 0; line < lines; line++)
        leave_out(image_row(sample, 0, line), sample->columns, absurd);
    return absurd;
}
