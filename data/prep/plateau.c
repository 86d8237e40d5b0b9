#include "data/prep/plateau.h"

#include "data/prep/order.h"

#include <math.h>

enum { BANDS = 4, STRIPS = 40 };

/* The median over the views, so that an object which swings past in a few does not count. */
static double level_in(const struct image *views, struct span rows, struct span columns)
{
    float means[MAX_MEDIAN_WINDOW];
    const int count = MIN(views->pages, MAX_MEDIAN_WINDOW);
    for (int view = 0; view < count; view++) {
        double sum = 0;
        FOR_SPAN (row, rows)
            FOR_SPAN (column, columns)
                sum += image_row(views, view, row)[column];
        means[view] = (float)(sum / span_count(rows) / span_count(columns));
    }
    return order_median_in(means, count, (struct span){0, count});
}

double plateau_level(const struct image *views)
{
    const int width = MAX(views->columns / STRIPS, 2), bands = MIN(views->rows, BANDS);
    const int strips = views->columns / width;
    struct span rows[BANDS];
    double darkest = INFINITY, level = NAN;
    for (int band = 0; band < bands; band++) {
        rows[band] = (struct span){band * views->rows / bands, (band + 1) * views->rows / bands};
        for (int i = 0; i < strips; i++)
            darkest = fmin(darkest,
                           level_in(views, rows[band], (struct span){i * width, (i + 1) * width}));
    }
    for (int i = 0; strips >= 4 && i < 2 * bands; i++) {
        struct span outer = {0, width}, inner = {width, 2 * width};
        if (i % 2 == 1)
            outer = span_mirror(outer, views->columns), inner = span_mirror(inner, views->columns);
        const double a = level_in(views, rows[i / 2], outer),
                     b = level_in(views, rows[i / 2], inner);
        /* From one strip to the next, a wide cylinder's edge changes by 4 / strips of its contrast
         * or more. */
        if (fabs(a - b) < (a - darkest) / strips)
            level = fmax(level, (a + b) / 2);
    }
    return level;
}
