#include "data/prep/attenuation.h"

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
