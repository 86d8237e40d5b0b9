#include "data/prep/open_beam.h"

#include "data/span.h"

#include <math.h>
#include <stdlib.h>

/* A pixel is dead if it has under this share of its row's mean. A synchrotron's beam may fade that
 * much towards the top, so a whole row is dead only between brighter ones within REACH rows. */
static const float DEAD = 0.02F;
enum { REACH = 4 };

/* Counters of 12 and 14 bits may be stored in the upper bits of 16. */
static bool is_full_count(float value)
{
    return value == 255 || value == 1023 || value == 4095 || value == 16383 ||
           (value >= 65520 && value <= 65535);
}

double open_beam_saturated(const struct levels *levels)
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

static float row_mean(const struct levels *levels, int row)
{
    const int64_t columns = levels->flat.columns;
    double sum = 0;
    for (int64_t pixel = row * columns; pixel < (row + 1) * columns; pixel++)
        sum += isfinite(open_counts(levels, pixel)) ? open_counts(levels, pixel) : 0;
    return (float)(sum / (double)columns);
}

static float brightest_of(const float *means, int count, struct span rows)
{
    float most = 0;
    FOR_SPAN (row, span_intersect(rows, (struct span){0, count}))
        most = fmaxf(most, means[row]);
    return most;
}

sartre_status open_beam_drop_dead(struct levels *levels, struct error *error)
{
    const struct image *flat = &levels->flat, *sets = &levels->drift.flats;
    if (!flat->values)
        return SARTRE_OK;
    float *means;
    TRY(ALLOCATE(means, flat->rows, error));
    for (int row = 0; row < flat->rows; row++)
        means[row] = row_mean(levels, row);
    for (int row = 0; row < flat->rows; row++) {
        const float least =
            DEAD * fminf(brightest_of(means, flat->rows, (struct span){row - REACH, row + 1}),
                         brightest_of(means, flat->rows, (struct span){row, row + REACH + 1}));
        for (int column = 0; column < flat->columns; column++) {
            if (!(open_counts(levels, (int64_t)row * flat->columns + column) < least))
                continue;
            image_row(flat, 0, row)[column] = NAN;
            for (int set = 0; set < sets->pages; set++)
                image_row(sets, set, row)[column] = NAN;
        }
    }
    free(means);
    return SARTRE_OK;
}
