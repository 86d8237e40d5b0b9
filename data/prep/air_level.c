#include "data/prep/air_level.h"

#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>

/* Each half of a view is cut into strips of columns. Its air is the third lowest of them, since the
 * lowest may lie in the edge of a slit that has moved. */
enum { STRIPS = 32, AIR_RANK = 2 };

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
    float low, high; /* the air of the two halves; INFINITY for one that has too few rays */
    float peak, noise;
};

static struct strips strips_of(const struct image *view, float *room)
{
    const int strips = MIN(2 * STRIPS, view->columns);
    float halves[2][STRIPS], bends[2 * STRIPS], before[2] = {NAN, NAN}, airs[2], peak = 0;
    int counts[2] = {0, 0}, bend_count = 0;
    for (int i = 0; i < strips; i++) {
        const struct span columns = {i * view->columns / strips, (i + 1) * view->columns / strips};
        const float level = air_level_in(view, columns, room);
        if (isnan(level))
            continue;
        const int half = 2 * i >= strips;
        halves[half][counts[half]++] = level;
        peak = fmaxf(peak, level);
        if (!isnan(before[0]))
            bends[bend_count++] = fabsf(level - 2 * before[1] + before[0]);
        before[0] = before[1], before[1] = level;
    }
    for (int half = 0; half < 2; half++)
        airs[half] =
            counts[half] > AIR_RANK ? order_rank(halves[half], counts[half], AIR_RANK) : INFINITY;
    /* The object has few of the least second differences. Of noise, a quarter are below this. */
    const float quartile = 0.78F;
    return (struct strips){fminf(airs[0], airs[1]), fmaxf(airs[0], airs[1]), peak,
                           bend_count > 0 ? order_rank(bends, bend_count, bend_count / 4) / quartile
                                          : 0};
}

/* Of two halves that both show air, the lower would favour noise. */
float air_level_below_zero(const struct image *view, float *room)
{
    const struct strips strips = strips_of(view, room);
    return fminf(fminf(strips.high, strips.low + strips.noise), 0);
}

sartre_status air_is_bright(const struct image *views, bool *is_bright, struct error *error)
{
    float *room;
    TRY(ALLOCATE(room, (int64_t)views->columns * views->rows, error));
    int bright = 0, even = 0;
    for (int page = 0; page < views->pages; page++) {
        const struct image view = {views->columns, views->rows, 1, image_row(views, page, 0)};
        const struct strips strips = strips_of(&view, room);
        const float level = -fminf(strips.high, strips.low + strips.noise);
        if (level <
            fmaxf(fmaxf(LEAST_LEVEL, LEAST_SHARE * strips.peak), LEAST_NOISES * strips.noise))
            continue;
        bright++;
        /* A beam that has moved sideways is as much dimmer in the other half; an object is more. */
        even += strips.high < -level / 2 || strips.high > 4 * level;
    }
    free(room);
    *is_bright = even >= 2 && 2 * even > bright;
    return SARTRE_OK;
}
