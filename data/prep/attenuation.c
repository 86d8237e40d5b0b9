#include "data/prep/attenuation.h"

#include "data/span.h"
#include "data/threads.h"

#include <math.h>

struct conversion {
    struct image *projections;
    const struct levels *levels;
};

static void convert_view(void *context, int view)
{
    const struct conversion *conversion = context;
    const struct levels *levels = conversion->levels;
    const struct image *projections = conversion->projections;
    float *values = image_row(projections, view, 0);
    for (int64_t i = 0; i < (int64_t)projections->rows * projections->columns; i++) {
        const float dark = levels->dark.values ? levels->dark.values[i] : 0;
        const float open =
            (levels->flat.values ? levels->flat.values[i] : (float)levels->white) - dark;
        const float attenuation = logf(open / (values[i] - dark));
        values[i] = open > 0 && isfinite(attenuation) ? attenuation : NAN;
    }
}

void attenuation_from_counts(struct image *projections, const struct levels *levels)
{
    threads_each(projections->pages, convert_view, &(struct conversion){projections, levels});
}

static void drop_in_view(void *context, int view)
{
    const struct image *projections = context;
    float *values = image_row(projections, view, 0);
    for (int64_t i = 0; i < (int64_t)projections->rows * projections->columns; i++)
        if (isinf(values[i]))
            values[i] = NAN;
}

void attenuation_drop_infinite(struct image *projections)
{
    threads_each(projections->pages, drop_in_view, projections);
}

static double mean_of_columns(const struct image *projections, struct span columns)
{
    double sum = 0, count = 0;
    for (int view = 0; view < projections->pages; view += divide_up(projections->pages, 64))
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
