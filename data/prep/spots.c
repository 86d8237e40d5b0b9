/* Removes bright spots (zingers), which stray photons leave by hitting the sensor itself.
 *
 * A ray is judged against the ring of 16 rays two pixels away, so that a spot may be 2 x 2 pixels.
 * An edge or a line brightens at least two of the ring as well, and is spared. A detector of one
 * row takes the views before and after for its missing rows. */
#include "data/prep/corrections.h"

#include "data/prep/order.h"

#include <math.h>
#include <string.h>

/* The noise is measured on the ring's rows, and up to NOISE_REACH columns away. */
enum { RING_REACH = 2, RING_COUNT = 16, NOISE_REACH = 5, SIDE_MARGIN = NOISE_REACH + 1 };

/* The least depth of a spot: 1% of the brightness. Else noiseless data would be full of spots. */
#define LEAST_DEPTH 0.01F

static const struct {
    int across, down;
} ring[RING_COUNT] = {{-2, -2}, {-1, -2}, {0, -2}, {1, -2}, {2, -2}, {-2, -1}, {2, -1}, {-2, 0},
                      {2, 0},   {-2, 1},  {2, 1},  {-2, 2}, {-1, 2}, {0, 2},   {1, 2},  {2, 2}};

/* Whether the noise round a ray is below a level. Counting the second differences on each side of a
 * limit gives the same answer as their median would, and is much quicker. */
static bool is_quieter(const float *ray, int64_t pitch, float level)
{
    const float bend_limit = level * sqrtf(6) / DEVIATIONS_A_MEDIAN;
    int balance = 0;
    for (int down = -RING_REACH; down <= RING_REACH; down++)
        for (int across = -NOISE_REACH; across <= NOISE_REACH; across++) {
            const float *at = ray + down * pitch + across;
            const float bend = fabsf(at[-1] - 2 * at[0] + at[1]);
            balance += (bend < bend_limit) - (bend >= bend_limit);
        }
    return balance > 0;
}

/* A quick test on a quarter of the ring, which rules out most rays. */
static bool may_be_spot(const float *ray, int64_t pitch)
{
    const float limit = *ray + LEAST_DEPTH;
    const int rivals = (ray[-RING_REACH] < limit) + (ray[RING_REACH] < limit) +
                       (ray[-RING_REACH * pitch] < limit) + (ray[RING_REACH * pitch] < limit);
    return rivals < 2;
}

static float without_spot(const float *ray, int64_t pitch, float threshold)
{
    float around[RING_COUNT], lowest = INFINITY, second = INFINITY;
    int count = 0;
    for (int i = 0; i < RING_COUNT; i++) {
        const float value = ray[ring[i].down * pitch + ring[i].across];
        if (isnan(value))
            continue;
        around[count++] = value;
        const float loser = MAX(lowest, value);
        second = MIN(second, loser);
        lowest = MIN(lowest, value);
    }
    /* One ray of the ring may be another spot, unless the ring has a gap that could hide a line. */
    const float depth = (count == RING_COUNT ? second : lowest) - *ray;
    if (count >= 2 && depth > LEAST_DEPTH && is_quieter(ray, pitch, depth / threshold))
        return order_middle_half(around, count).mean;
    return *ray;
}

static void clean_patch(const struct image *patch, float threshold, float *values)
{
    for (int row = RING_REACH; row < patch->rows - RING_REACH; row++) {
        const float *ray = image_row(patch, 0, row) + SIDE_MARGIN;
        for (int column = 0; column < patch->columns - 2 * SIDE_MARGIN; column++, ray++)
            *values++ = may_be_spot(ray, patch->columns)
                            ? without_spot(ray, patch->columns, threshold)
                            : *ray;
    }
}

/* Works on a patch of the rows and their surroundings, which are NaN beyond the detector. */
static sartre_status read_without_spots(const void *context, int view, struct span rows,
                                        float *values, struct error *error)
{
    const struct corrector *job = context;
    const struct page_reader *from = &job->with_spots;
    struct image patch, lines = {0};
    TRY(image_create(&patch, from->columns + 2 * SIDE_MARGIN, span_count(rows) + 2 * RING_REACH, 1,
                     error));
    const bool by_views = from->rows == 1;
    const int first = (by_views ? view : rows.first) - RING_REACH;
    const struct span real = span_intersect((struct span){first, first + patch.rows},
                                            (struct span){0, by_views ? from->pages : from->rows});
    sartre_status status;
    ATTEMPT(image_create(&lines, from->columns, span_count(real), 1, error));
    if (by_views)
        FOR_SPAN (page, real)
            ATTEMPT(from->read(from->context, page, rows, image_row(&lines, 0, page - real.first),
                               error));
    else
        ATTEMPT(from->read(from->context, view, real, lines.values, error));
    for (int64_t i = 0; i < image_count(&patch); i++)
        patch.values[i] = NAN;
    FOR_SPAN (line, real)
        memcpy(image_row(&patch, 0, line - first) + SIDE_MARGIN,
               image_row(&lines, 0, line - real.first), sizeof(float) * (size_t)from->columns);
    clean_patch(&patch, (float)job->settings.spot_threshold, values);
clean_up:
    image_free(&lines);
    image_free(&patch);
    return status;
}

void spots_open(struct corrector *job, struct page_reader *projections)
{
    job->with_spots = *projections;
    projections->read = read_without_spots;
    projections->context = job;
}
