/* Converts what a detector recorded to line integrals of attenuation. */
#ifndef DATA_PREP_ATTENUATION_H
#define DATA_PREP_ATTENUATION_H

#include "data/image.h"

#include <stdbool.h>

enum { MOST_FLAT_SETS = 16 };

/* Flats from several moments of a scan. Each view lies between two of them, or beyond the last. */
struct drift {
    struct image flats; /* a page for each moment; none if the flats are only averaged */
    double moments[MOST_FLAT_SETS]; /* rising, and counted in views */
};

/* The detector's response to the open beam and to none: one page each, or a level for all. */
struct levels {
    struct image flat, dark; /* each is used only if its `values` are not NULL */
    struct drift drift; /* if it has flats, they take the place of `flat`, which is their mean */
    double white;
    float absurd; /* a line integral beyond this size is left out; 0 for no limit */
};

bool levels_given(const struct levels *levels);

/* The mean flat less the dark, for levels that have flats. */
static inline float open_counts(const struct levels *levels, int64_t pixel)
{
    return levels->flat.values[pixel] - (levels->dark.values ? levels->dark.values[pixel] : 0);
}

/* Converts one detector row in place to -ln((value - dark) / (flat - dark)), if levels are given. A
 * ray that gives no finite number, or an absurd one, becomes NaN. Returns how many did. */
int attenuation_of_row(float *values, int columns, int view, int row, const struct levels *levels);

/* Finds from a sample of line integrals how large an absurd one is, and leaves such rays out of the
 * sample. Gives 0 if the sample shows nothing. */
float attenuation_find_absurd(const struct image *sample);

#endif
