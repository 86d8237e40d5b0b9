#include "data/prep/air_level.h"

#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>

/* A view is cut into strips of columns. The air at a side is the median of its outer ones, since
 * the outermost may lie in the edge of a slit that has moved. Further in, a level below 0 may be an
 * object that is lighter than the liquid in which the flats were taken. */
enum { STRIPS = 64, OUTER = 5 };

/* A level counts if it is below all three: a plain number, a share of the object's thickest strip,
 * and a multiple of a strip's noise. */
static const float LEAST_LEVEL = 0.002F, LEAST_SHARE = 0.01F, LEAST_NOISES = 4;

/* Using the middle half ignores bad pixels and shadows. */
float air_level_in(const struct image *view, struct span columns, float *room)
{
    int count = 0;
    for (int row = 0; row < view->rows; row++)
        FOR_SPAN (column, columns)
            if (isfinite(image_row(view, 0, row)[column]))
                room[count++] = image_row(view, 0, row)[column];
    return count > 0 ? order_middle_half(room, count).mean : NAN;
}

struct strips {
    float low, high; /* the air of the two sides; INFINITY if there are too few rays */
    float peak, noise;
};

static struct strips strips_of(const struct image *view, float *room)
{
    const int strips = MIN(STRIPS, view->columns);
    float levels[STRIPS], bends[STRIPS], peak = 0;
    int count = 0;
    for (int i = 0; i < strips; i++) {
        const struct span columns = {i * view->columns / strips, (i + 1) * view->columns / strips};
        levels[count] = air_level_in(view, columns, room);
        peak = fmaxf(peak, levels[count]);
        count += !isnan(levels[count]);
    }
    if (count < 2 * OUTER)
        return (struct strips){INFINITY, INFINITY, 0, 0};
    for (int i = 0; i + 2 < count; i++)
        bends[i] = fabsf(levels[i] - 2 * levels[i + 1] + levels[i + 2]);
    const float left = order_median(levels, OUTER),
                right = order_median(levels + count - OUTER, OUTER);
    /* The object has few of the least second differences. Of noise, a quarter are below this. */
    const float quartile = 0.78F;
    return (struct strips){fminf(left, right), fmaxf(left, right), peak,
                           order_rank(bends, count - 2, count / 4) / quartile};
}

/* Of two sides that both show air, the lower would favour noise. */
static float air_of(struct strips strips)
{
    return fminf(strips.high, strips.low + strips.noise);
}

float air_level_below_zero(const struct image *view, float *room)
{
    return fminf(air_of(strips_of(view, room)), 0);
}

sartre_status air_is_bright(const struct image *views, bool *is_bright, struct error *error)
{
    float *room;
    TRY(ALLOCATE(room, (int64_t)views->columns * views->rows, error));
    int bright = 0, even = 0;
    for (int page = 0; page < views->pages; page++) {
        const struct image view = {views->columns, views->rows, 1, image_row(views, page, 0)};
        const struct strips strips = strips_of(&view, room);
        const float level = -air_of(strips);
        if (level <
            fmaxf(fmaxf(LEAST_LEVEL, LEAST_SHARE * strips.peak), LEAST_NOISES * strips.noise))
            continue;
        bright++;
        /* A beam that has moved sideways is as much dimmer at the other side; an object is more. */
        even += strips.high < -level / 2 || strips.high > 4 * level;
    }
    free(room);
    *is_bright = even >= 2 && 2 * even > bright;
    return SARTRE_OK;
}
