#include "data/prep/counts.h"

#include "data/span.h"

#include <math.h>
#include <stdlib.h>

/* No ray through matter has a larger line integral than the first. Made-up objects may reach the
 * second and leave the detector too, but not in whole numbers. */
static const double THICKEST_RAY = 20, THICKEST_PHANTOM = 50;

/* The mean of the finite values in some columns, and how much it changes from view to view. */
struct strip {
    double mean, change;
};

static struct strip strip_of(const struct image *views, struct span columns)
{
    double sum = 0, squares = 0, count = 0;
    for (int view = 0; view < views->pages; view++) {
        double own = 0, rays = 0;
        for (int row = 0; row < views->rows; row++)
            FOR_SPAN (column, columns) {
                const float value = image_row(views, view, row)[column];
                own += isfinite(value) ? value : 0;
                rays += isfinite(value) != 0;
            }
        if (rays > 0)
            sum += own / rays, squares += pow(own / rays, 2), count++;
    }
    const double mean = sum / count;
    return (struct strip){mean, sqrt(fmax(squares / count - mean * mean, 0))};
}

static bool all_whole(const struct image *image)
{
    for (int64_t i = 0; i < image_count(image); i++)
        if (isfinite(image->values[i]) && image->values[i] != floorf(image->values[i]))
            return false;
    return true;
}

/* Dark columns at a side are the air of line integrals, or else a collimator's shadow on counts.
 * Next to a shadow the values rise at once to an even level: that of the open beam. */
static bool is_shadow(const double *means, struct span lit, bool last, double top)
{
    const int width = span_count(lit), blur = 1 + width / 50, run = MAX(2, width / 12);
    double low = INFINITY, high = 0;
    for (int i = blur; i < MIN(blur + run, width); i++) {
        const double mean = means[last ? lit.end - 1 - i : lit.first + i];
        low = fmin(low, mean);
        high = fmax(high, mean);
    }
    return high > 0.4 * top && high - low < 0.1 * high;
}

static enum appearance judge(const struct image *views, const double *means)
{
    const int columns = views->columns, side = divide_up(columns, 20);
    double top = 0;
    for (int i = 0; i < columns; i++)
        top = fmax(top, means[i]);
    struct span lit = {0, columns};
    while (lit.first < lit.end && !(means[lit.first] > top / 10))
        lit.first++;
    while (lit.first < lit.end && !(means[lit.end - 1] > top / 10))
        lit.end--;
    const struct strip left = strip_of(views, (struct span){0, side});
    const struct strip right = strip_of(views, (struct span){columns - side, columns});
    const struct strip bright = left.mean > right.mean ? left : right;
    const double dim = fmin(left.mean, right.mean), sides = (left.mean + right.mean) / 2;
    const double middle = strip_of(views, (struct span){columns / 4, columns - columns / 4}).mean;
    const bool has_air = (lit.first > 0 || lit.end < columns) &&
                         (top < THICKEST_RAY || fmin(means[0], means[columns - 1]) < top / 25) &&
                         !(bright.mean > 0.9 * top && (top > 500 || all_whole(views))) &&
                         !(lit.first > 0 && is_shadow(means, lit, false, top)) &&
                         !(lit.end < columns && is_shadow(means, lit, true, top));
    if (has_air || !(top > 0))
        return LIKE_ATTENUATION;
    if (top > THICKEST_RAY && all_whole(views))
        return LIKE_COUNTS;
    /* A faint sample barely dims the middle, and on an offset detector only one side is air. */
    if (top > THICKEST_PHANTOM)
        return sides > middle                                           ? LIKE_COUNTS
               : top > 10 * THICKEST_PHANTOM || bright.mean > 0.9 * top ? PERHAPS_COUNTS
                                                                        : LIKE_ATTENUATION;
    const bool is_open_beam = bright.mean > 0.9 * top && bright.change < 0.05 * bright.mean;
    const bool is_dimmed =
        sides > 1.01 * middle || (fabs(bright.mean - 1) < 0.05 && dim < 0.95 * bright.mean);
    return is_open_beam && is_dimmed ? LIKE_TRANSMISSION : LIKE_ATTENUATION;
}

sartre_status appearance_of(const struct image *views, enum appearance *appearance,
                            struct error *error)
{
    double *means;
    TRY(ALLOCATE(means, views->columns, error));
    for (int i = 0; i < views->columns; i++)
        means[i] = strip_of(views, (struct span){i, i + 1}).mean;
    *appearance = judge(views, means);
    free(means);
    return SARTRE_OK;
}
