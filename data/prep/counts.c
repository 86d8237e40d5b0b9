#include "data/prep/counts.h"

#include "data/span.h"

#include <math.h>
#include <stdlib.h>

/* No ray through real matter has a line integral above THICKEST_RAY. A phantom's may reach
 * THICKEST_PHANTOM, and it may fill the detector too, but its values are not whole numbers. */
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

static struct strip side_of(const struct image *views, bool last)
{
    const int columns = views->columns, width = divide_up(columns, 20);
    return strip_of(views,
                    last ? (struct span){columns - width, columns} : (struct span){0, width});
}

double brighter_side(const struct image *views)
{
    return fmin(side_of(views, false).mean, side_of(views, true).mean);
}

static bool all_whole(const struct image *image)
{
    for (int64_t i = 0; i < image_count(image); i++)
        if (isfinite(image->values[i]) && image->values[i] != floorf(image->values[i]))
            return false;
    return true;
}

/* How many adjacent columns, from one side inwards, have a mean no higher than `level`. */
static int dark_columns(const struct image *views, bool last, double level)
{
    int depth = 0;
    for (; depth < views->columns; depth++) {
        const int column = last ? views->columns - 1 - depth : depth;
        if (strip_of(views, (struct span){column, column + 1}).mean > level)
            break;
    }
    return depth;
}

/* Whether dark columns at a side are air in line integrals, and not the beam's edge in counts. The
 * beam's edge stands still. An object's moves or, if it is round, rises like a chord. */
static bool is_air(const struct image *views, const double *means, bool last, double top)
{
    const int columns = views->columns, edge = dark_columns(views, last, top / 10);
    const int width = columns - edge - dark_columns(views, !last, top / 10);
    if (edge == 0 || width < 1 || means[last ? columns - 1 : 0] > top / 25)
        return false;
    int nearest = columns, furthest = 0;
    for (int view = 0; view < views->pages; view++) {
        const struct image one = {columns, views->rows, 1, image_row(views, view, 0)};
        const int own = dark_columns(&one, last, top / 10);
        nearest = MIN(nearest, own);
        furthest = own < columns ? MAX(furthest, own) : furthest;
    }
    double rise[3];
    for (int i = 0; i < 3; i++) {
        const int depth = edge + (int)(width * (double[]){0.02, 0.08, 0.2}[i]);
        rise[i] = means[last ? columns - 1 - depth : depth];
    }
    const bool is_abrupt = edge - dark_columns(views, last, top / 50) <= 1 + width / 100;
    return furthest - nearest > 2 + width / 25 ||
           (is_abrupt && rise[1] > 1.2 * rise[0] && rise[2] > 1.1 * rise[1]);
}

static enum appearance judge(const struct image *views, const double *means)
{
    const int columns = views->columns;
    double top = 0, bottom = 0;
    for (int i = 0; i < columns; i++) {
        top = fmax(top, means[i]);
        bottom = fmin(bottom, means[i]);
    }
    const struct strip left = side_of(views, false);
    const struct strip right = side_of(views, true);
    const struct strip bright = left.mean > right.mean ? left : right;
    const double dim = fmin(left.mean, right.mean), sides = (left.mean + right.mean) / 2;
    const double middle = strip_of(views, (struct span){columns / 4, columns - columns / 4}).mean;
    const bool is_large = top > 10 * THICKEST_PHANTOM || (top > THICKEST_RAY && all_whole(views));
    if (middle < 0 && -bottom > 5 * top && middle < sides + bottom / 5)
        return LIKE_NEGATIVE;
    if (is_large) {
        const bool has_air = bright.mean < 0.9 * top &&
                             (is_air(views, means, false, top) || is_air(views, means, true, top));
        return has_air                              ? LIKE_ATTENUATION
               : all_whole(views) || sides > middle ? LIKE_COUNTS
                                                    : PERHAPS_COUNTS;
    }
    if (!(dim > top / 20))
        return LIKE_ATTENUATION;
    /* A faint sample barely dims the middle, and on an offset detector only one side is air. */
    if (top > THICKEST_PHANTOM)
        return sides > middle            ? LIKE_COUNTS
               : bright.mean > 0.9 * top ? PERHAPS_COUNTS
                                         : LIKE_ATTENUATION;
    /* Transmission has air near 1. A little more is a thick object's line integral. */
    const bool is_open_beam = bright.mean > 0.9 * top && bright.change < 0.05 * bright.mean &&
                              (bright.mean < 1.25 || bright.mean > THICKEST_RAY / 2);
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
