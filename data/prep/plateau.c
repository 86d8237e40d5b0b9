/* Tells air beside an object from the thin edge of an object that fills the detector. */
#include "data/prep/open_beam.h"

#include "data/prep/order.h"
#include "data/sample.h"

#include <math.h>

enum { BANDS = 4, STRIPS = 40 };

/* A patch's level over the middle half of the views, so an object that swings past is ignored. */
static struct middle_half level_in(const struct image *views, struct span rows, struct span columns)
{
    float means[SAMPLED_VIEWS];
    int count = 0;
    for (int view = 0; view < MIN(views->pages, SAMPLED_VIEWS); view++) {
        double sum = 0;
        FOR_SPAN (row, rows)
            FOR_SPAN (column, columns)
                sum += image_row(views, view, row)[column];
        if (isfinite(sum))
            means[count++] = (float)(sum / span_count(rows) / span_count(columns));
    }
    return count > 0 ? order_middle_half(means, count) : (struct middle_half){NAN, NAN, NAN};
}

double plateau_level(const struct image *views)
{
    const int width = MAX(views->columns / STRIPS, 2), bands = MIN(views->rows, BANDS);
    const int strips = views->columns / width;
    struct span rows[BANDS] = {0};
    double darkest = INFINITY, level = NAN;
    for (int band = 0; band < bands; band++) {
        rows[band] = (struct span){band * views->rows / bands, (band + 1) * views->rows / bands};
        for (int i = 0; i < strips; i++)
            darkest =
                fmin(darkest,
                     level_in(views, rows[band], (struct span){i * width, (i + 1) * width}).mean);
    }
    for (int i = 0; strips >= 4 && i < 2 * bands; i++) {
        struct span outer = {0, width}, inner = {width, 2 * width};
        if (i % 2 == 1)
            outer = span_mirror(outer, views->columns), inner = span_mirror(inner, views->columns);
        const struct middle_half a = level_in(views, rows[i / 2], outer);
        const struct middle_half b = level_in(views, rows[i / 2], inner);
        /* From one strip to the next, a wide cylinder's edge changes by 4 / strips of its contrast
         * or more. From view to view, air changes only by the source's few percent. */
        if (fabsf(a.mean - b.mean) < (a.mean - darkest) / strips && a.high - a.low < 0.05 * a.mean)
            level = fmax(level, (a.mean + b.mean) / 2);
    }
    return level;
}
