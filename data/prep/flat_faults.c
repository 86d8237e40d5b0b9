#include "data/prep/flat_faults.h"

#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>

/* A pixel is dead if it has under this share of its row's level. A synchrotron's beam may fade that
 * much towards the top, so a whole row is dead only between brighter ones within REACH rows. */
static const float DEAD = 0.02F;
enum { REACH = 4, MEASURED_COLUMNS = 127 };

/* Counters of 12 and 14 bits may be stored in the upper bits of 16. */
static bool is_full_count(float value)
{
    return value == 255 || value == 1023 || value == 4095 || value == 16383 ||
           (value >= 65520 && value <= 65535);
}

double flat_saturated_share(const struct levels *levels)
{
    const struct image *flat = &levels->flat;
    const float most = flat->values ? image_statistics(flat).high : 0;
    if (!is_full_count(most))
        return 0;
    int64_t count = 0;
    for (int64_t i = 0; i < image_count(flat); i++)
        count += flat->values[i] == most;
    return (double)count / (double)image_count(flat);
}

/* A median, since detectors give masked pixels their largest value. */
static float row_level(const struct levels *levels, int row)
{
    const int columns = levels->flat.columns, stride = divide_up(columns, MEASURED_COLUMNS);
    float values[MEASURED_COLUMNS];
    int count = 0;
    for (int column = 0; column < columns; column += stride) {
        const float counts = open_counts(levels, (int64_t)row * columns + column);
        values[count++] = isfinite(counts) ? counts : 0;
    }
    return order_median(values, count);
}

static float brightest_of(const float *row_levels, int count, struct span rows)
{
    float most = 0;
    FOR_SPAN (row, span_intersect(rows, (struct span){0, count}))
        most = fmaxf(most, row_levels[row]);
    return most;
}

sartre_status flat_drop_dead_pixels(struct levels *levels, struct error *error)
{
    const struct image *flat = &levels->flat, *sets = &levels->drift.flats;
    if (!flat->values)
        return SARTRE_OK;
    float *row_levels;
    TRY(ALLOCATE(row_levels, 2 * (int64_t)flat->rows, error));
    for (int row = 0; row < flat->rows; row++)
        row_levels[row] = row_levels[flat->rows + row] = row_level(levels, row);
    const float typical =
        order_median(row_levels + flat->rows, flat->rows); /* rows may be masked too */
    for (int row = 0; row < flat->rows; row++) {
        const float around =
            fminf(brightest_of(row_levels, flat->rows, (struct span){row - REACH, row + 1}),
                  brightest_of(row_levels, flat->rows, (struct span){row, row + REACH + 1}));
        const float least = DEAD * fminf(around, typical);
        for (int column = 0; column < flat->columns; column++) {
            if (!(open_counts(levels, (int64_t)row * flat->columns + column) < least))
                continue;
            image_row(flat, 0, row)[column] = NAN;
            for (int set = 0; set < sets->pages; set++)
                image_row(sets, set, row)[column] = NAN;
        }
    }
    free(row_levels);
    return SARTRE_OK;
}
