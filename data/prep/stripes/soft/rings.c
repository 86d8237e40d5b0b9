/* A ring's slope is the mean of the slopes along its half circle, leaving out those at the object's
 * edges. An edge that follows most of the circle, such as a tube's, cannot be left out in that way.
 * Such circles are hidden: their rings count as unknown. */
#include "data/prep/stripes/soft/rings.h"

#include "data/prep/order.h"

#include <stdlib.h>

/* The second round makes good most of what the first missed, and a third gains under 1%. */
enum { ROUNDS = 2 };

/* In circles: an edge's half width in the slice, which is also how far its twin may be out of
 * place; and how far round a circle the level of the stripes and the quiet roughness are taken. */
enum { EDGE_REACH = 2, LEVEL_REACH = 16, QUIET_REACH = 4 };

/* An edge along a circle exceeds the level 4 times, which stripes do once in 16,000 circles. An
 * edge across a circle has 6 times the quiet roughness, which noise has in a few sectors of 100. */
enum { ROUND_EDGE = 4, CROSSING_EDGE = 6 };

/* The ranks that the steady slope and the quiet roughness have among a half circle's sectors. */
enum { STEADY_RANK = SECTORS / 5, QUIET_RANK = 3 * SECTORS / 10 };

/* The error of a hidden ring's slope, as a share of the level. The slopes of neighbouring rings
 * partly cancel, so it is below 1. This value left the least error round centred tubes. */
#define HIDDEN_DOUBT 0.35F

/* Slopes that are smaller than this may be rounding. */
#define LEAST_SLOPE 1e-7F

/* What is known of the slopes along a half circle. All are multiplied by the square root
 * of the radius, so that equal stripes give equal values everywhere. */
struct circle {
    float median;
    float steady; /* the size that four fifths of the slopes reach, with the median's sign */
    float level;  /* the standard deviation of the medians that stripes and noise give nearby */
    bool hidden;
};

struct survey {
    int count;              /* of the half circles, which is one less than the places */
    struct image slopes;    /* [circle][sector] */
    struct image left;      /* [circle][sector]: the slopes less those of the rings found so far */
    struct image roughness; /* [circle][sector]: the squares of `left` summed over three circles */
    struct circle *circles;
    struct opinions *rings; /* [circle]: their slopes */
    float *spreads;         /* [circle]: how far the scaled slopes differ along it */
    float *room;            /* [place] */
};

static float scale_at(const struct survey *survey, int circle)
{
    return sqrtf(fabsf((float)circle - (float)(survey->count - 1) / 2) + 2);
}

static float median_near(const float *values, int count, int middle, int reach)
{
    return order_median_in(values, count, (struct span){middle - reach, middle + reach + 1});
}

/* The levels come from the part of the medians that is odd about the axis, since a round object has
 * none. */
static void describe_circles(const struct survey *survey)
{
    struct circle *circles = survey->circles;
    for (int i = 0; i < survey->count; i++) {
        float sorted[SECTORS];
        for (int sector = 0; sector < SECTORS; sector++)
            sorted[sector] = image_row(&survey->slopes, 0, i)[sector] * scale_at(survey, i);
        circles[i].median = order_rank(sorted, SECTORS, SECTORS / 2);
        const float low = order_rank(sorted, SECTORS / 2, STEADY_RANK);
        const float high =
            order_rank(sorted + SECTORS / 2, SECTORS / 2, SECTORS / 2 - 1 - STEADY_RANK);
        circles[i].steady = fmaxf(circles[i].median > 0 ? low : -high, 0);
        survey->spreads[i] = high - low;
    }
    for (int i = 0; i < survey->count; i++)
        survey->room[i] = fabsf(circles[i].median + circles[survey->count - 1 - i].median);
    for (int i = 0; i < survey->count; i++)
        circles[i].level =
            median_near(survey->room, survey->count, i, LEVEL_REACH) * DEVIATIONS_A_MEDIAN /
                sqrtf(2) +
            median_near(survey->spreads, survey->count, i, LEVEL_REACH) / sqrtf(SECTORS);
}

/* An edge that is centred on the axis has a twin on the other half of its circle. One that is a
 * little off has a median that is far from steady. */
static bool is_round_edge(const struct survey *survey, int i)
{
    const struct circle own = survey->circles[i];
    const int mirror = survey->count - 1 - i;
    const struct span twins =
        span_intersect((struct span){mirror - EDGE_REACH, mirror + EDGE_REACH + 1},
                       (struct span){0, survey->count});
    float twin = 0;
    FOR_SPAN (j, twins)
        twin = fmaxf(twin, copysignf(1, -own.median) * survey->circles[j].median);
    const float size = fabsf(own.median);
    return fmaxf(fminf(size, twin), size - 2 * own.steady) > ROUND_EDGE * own.level + LEAST_SLOPE;
}

static void hide_round_edges(const struct survey *survey)
{
    for (int i = 0; i < survey->count; i++) {
        if (!is_round_edge(survey, i))
            continue;
        for (int j = MAX(i - EDGE_REACH, 0); j <= MIN(i + EDGE_REACH, survey->count - 1); j++)
            survey->circles[j].hidden = true;
    }
}

/* Sets `room` to the roughness of each circle's quieter sectors, where no edge crosses it. */
static void measure_roughness(const struct survey *survey)
{
    for (int i = 0; i < survey->count; i++) {
        const float *inner = image_row(&survey->left, 0, MAX(i - 1, 0));
        const float *own = image_row(&survey->left, 0, i);
        const float *outer = image_row(&survey->left, 0, MIN(i + 1, survey->count - 1));
        float *roughness = image_row(&survey->roughness, 0, i), sorted[SECTORS];
        for (int j = 0; j < SECTORS; j++)
            sorted[j] = roughness[j] = inner[j] * inner[j] + own[j] * own[j] + outer[j] * outer[j];
        survey->room[i] = order_rank(sorted, SECTORS, QUIET_RANK);
    }
}

/* Adds the weighted mean of what is left on a circle to its ring. The weights start at one
 * sector's worth, so that a circle with edges everywhere keeps the ring that it has. */
static void refine_ring(const struct survey *survey, int i)
{
    const float *left = image_row(&survey->left, 0, i);
    const float *roughness = image_row(&survey->roughness, 0, i);
    const float edge = CROSSING_EDGE * median_near(survey->room, survey->count, i, QUIET_REACH) +
                       LEAST_SLOPE * LEAST_SLOPE;
    struct opinions sums = {{0}}, weights;
    for (int arc = 0; arc < ARCS; arc++)
        weights.of[arc] = 1.0F / ARCS;
    for (int j = 0; j < SECTORS; j++) {
        const float ratio = MIN(roughness[j] / edge, 1e6F), weight = 1 / (1 + ratio * ratio);
        sums.of[j * ARCS / SECTORS] += weight * left[j];
        weights.of[j * ARCS / SECTORS] += weight;
    }
    const float weight = opinions_mean(&weights);
    const float change = opinions_mean(&sums) / weight;
    const float ring = opinions_mean(&survey->rings[i]) + change;
    for (int arc = 0; arc < ARCS; arc++)
        survey->rings[i].of[arc] = ring + (sums.of[arc] - change * weights.of[arc]) / weight;
}

/* On hidden circles, half the arcs are given a slope that is too high and half one that is too low.
 * Neighbouring runs of such circles choose other halves (Walsh's functions), as chance would. */
static void doubt_hidden_rings(const struct survey *survey)
{
    for (int i = 0, run = 0; i < survey->count; i++) {
        if (!survey->circles[i].hidden)
            continue;
        run += i == 0 || !survey->circles[i - 1].hidden;
        const float doubt =
            HIDDEN_DOUBT * sqrtf(ARCS) * survey->circles[i].level / scale_at(survey, i);
        for (int arc = 0; arc < ARCS; arc++) {
            const int bits = arc & (run % (ARCS - 1) + 1);
            survey->rings[i].of[arc] = (bits ^ bits >> 1 ^ bits >> 2) & 1 ? doubt : -doubt;
        }
    }
}

/* Sets `left`. The stripes' slice is not quite the rings that they were projected from, so each
 * round also mends the last one's error. */
static sartre_status subtract_stripes(const struct survey *survey, const struct ramp *ramp,
                                      const struct opinions *stripes, struct error *error)
{
    const struct image view = {survey->count + 1, 1, 1, survey->room};
    for (int place = 0; place < view.columns; place++)
        view.values[place] = opinions_mean(&stripes[place]);
    TRY(polar_slopes(ramp, &view, &survey->left, error));
    for (int64_t i = 0; i < image_count(&survey->left); i++)
        survey->left.values[i] = survey->slopes.values[i] - survey->left.values[i];
    return SARTRE_OK;
}

static sartre_status measure(struct survey *survey, const struct ramp *ramp,
                             const struct image *views, struct opinions *stripes,
                             struct error *error)
{
    const int places = views->columns;
    TRY(image_create(&survey->slopes, SECTORS, places, 1, error));
    TRY(image_create(&survey->left, SECTORS, places, 1, error));
    TRY(image_create(&survey->roughness, SECTORS, places, 1, error));
    TRY(ALLOCATE(survey->circles, places, error));
    TRY(ALLOCATE(survey->rings, places, error));
    TRY(ALLOCATE(survey->room, places, error));
    TRY(ALLOCATE(survey->spreads, places, error));
    TRY(polar_slopes(ramp, views, &survey->slopes, error));
    describe_circles(survey);
    hide_round_edges(survey);
    for (int i = 0; i < survey->count; i++)
        for (int arc = 0; arc < ARCS && !survey->circles[i].hidden; arc++)
            survey->rings[i].of[arc] = survey->circles[i].median / scale_at(survey, i);
    for (int round = 0; round < ROUNDS; round++) {
        TRY(polar_project(survey->rings, places, stripes, error));
        TRY(subtract_stripes(survey, ramp, stripes, error));
        measure_roughness(survey);
        for (int i = 0; i < survey->count; i++)
            if (!survey->circles[i].hidden)
                refine_ring(survey, i);
    }
    doubt_hidden_rings(survey);
    return polar_project(survey->rings, places, stripes, error);
}

sartre_status rings_measure(const struct ramp *ramp, const struct image *views,
                            struct opinions *stripes, struct error *error)
{
    struct survey survey = {.count = views->columns - 1};
    const sartre_status status = measure(&survey, ramp, views, stripes, error);
    image_free(&survey.slopes);
    image_free(&survey.left);
    image_free(&survey.roughness);
    free(survey.circles);
    free(survey.rings);
    free(survey.room);
    free(survey.spreads);
    return status;
}
