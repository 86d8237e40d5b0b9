#include "data/prep/stripes/soft/polar.h"

#include <stdlib.h>
#include <string.h>

/* The filtered views are padded by a place at each end, and summed from the first. */
enum { PADDING = 1 };

sartre_status ramp_create(struct ramp *ramp, int places, struct error *error)
{
    const int length = fourier_length(2 * places);
    TRY(fourier_create(&ramp->fourier, length, 1, 1, error));
    TRY(ALLOCATE(ramp->response, length / 2 + 1, error));
    /* The ramp has Shepp and Logan's window and Hann's, which keep the noise out of the slopes. */
    for (int i = 0; i <= length / 2; i++) {
        const double phase = M_PI * i / length;
        ramp->response[i] = (float)(sin(phase) * cos(phase) * cos(phase) / SECTORS / length);
    }
    return SARTRE_OK;
}

void ramp_free(struct ramp *ramp)
{
    fourier_free(&ramp->fourier);
    free(ramp->response);
}

/* Sets `sums` [border between places][view] to the running sums of the filtered views. */
static sartre_status filter_and_sum(const struct ramp *ramp, const struct image *views,
                                    const struct image *sums, struct error *error)
{
    const int length = ramp->fourier.columns, places = views->columns;
    const int margin = (length - places) / 2;
    float *line;
    TRY(fourier_allocate(&ramp->fourier, &line, error));
    for (int view = 0; view < views->rows; view++) {
        const float *values = image_row(views, 0, view);
        for (int i = 0; i < length; i++)
            line[i] = values[MIN(MAX(i - margin, 0), places - 1)];
        fourier_filter(&ramp->fourier, ramp->response, line);
        float sum = 0;
        for (int i = 1; i < sums->rows; i++)
            image_row(sums, 0, i)[view] = sum += line[margin - PADDING + i - 1];
    }
    fftwf_free(line);
    return SARTRE_OK;
}

/* The mean of a filtered view over a stretch is a weighted sum of four of its running sums: a pair
 * at each end. */
struct stretch {
    const float *low, *high;
    float weights[4];
};

/* The stretch that a point crosses while the view turns by a sector, between angles with these
 * cosines. It is at least a place long, which makes it a linear interpolation. */
static inline struct stretch stretch_of(const struct image *sums, float radius,
                                        const float *cosines)
{
    const float length = MAX(fabsf(radius * (cosines[0] - cosines[1])), 1);
    const float middle = radius * (cosines[0] + cosines[1]) / 2 + (float)(sums->rows - 1) / 2;
    const float low = middle - length / 2, high = middle + length / 2, scale = 1 / length;
    const float low_share = (low - (float)(int)low) * scale;
    const float high_share = (high - (float)(int)high) * scale;
    return (struct stretch){image_row(sums, 0, (int)low),
                            image_row(sums, 0, (int)high),
                            {low_share - scale, -low_share, scale - high_share, high_share}};
}

static inline float mean_over(const struct stretch *stretch, int view, int views)
{
    return stretch->weights[0] * stretch->low[view] +
           stretch->weights[1] * stretch->low[view + views] +
           stretch->weights[2] * stretch->high[view] +
           stretch->weights[3] * stretch->high[view + views];
}

/* A point lies on the same stretch of the two views that are `lag` sectors before and after its
 * own, so all points of a half circle are backprojected at once, in loops that vectorise. */
static void backproject_views(const struct image *sums, float radius, const float *cosines,
                              float *restrict circle)
{
    float padded[3 * SECTORS] = {0};
    for (int lag = 0; lag < SECTORS; lag++) {
        const struct stretch stretch = stretch_of(sums, radius, cosines + lag);
        const float weight = lag == 0 ? 0.5F : 1;
#pragma GCC unroll 4
        for (int i = 0; i < SECTORS; i++)
            padded[SECTORS + i] = mean_over(&stretch, i, SECTORS);
        const float *before = padded + SECTORS - lag, *after = padded + SECTORS + lag;
#pragma GCC unroll 4
        for (int i = 0; i < SECTORS; i++)
            circle[i] += weight * (before[i] + after[i]);
    }
}

/* If all views are equal, a point's value is two sums over the lags, one for each side. */
static void backproject_stripes(const struct image *sums, float radius, const float *cosines,
                                float *circle)
{
    float sum = 0;
    for (int lag = 0; lag < SECTORS; lag++) {
        const struct stretch stretch = stretch_of(sums, radius, cosines + lag);
        sum += (lag == 0 ? 0.5F : 1) * mean_over(&stretch, 0, 1);
        circle[lag] += sum;
        circle[SECTORS - 1 - lag] += sum;
    }
}

sartre_status polar_slopes(const struct ramp *ramp, const struct image *views,
                           const struct image *slopes, struct error *error)
{
    const int places = views->columns;
    struct image sums;
    sartre_status status = SARTRE_OK;
    TRY(image_create(&sums, views->rows, places + 2 * PADDING + 1, 1, error));
    ATTEMPT(filter_and_sum(ramp, views, &sums, error));
    float cosines[SECTORS + 1] = {1};
    for (int lag = 1; lag <= SECTORS; lag++)
        cosines[lag] = (float)cos((lag - 0.5) * M_PI / SECTORS);
    for (int place = 0; place < places; place++) {
        float *circle = memset(image_row(slopes, 0, place), 0, SECTORS * sizeof *circle);
        const float radius = (float)place - (float)(places - 1) / 2;
        (views->rows > 1 ? backproject_views : backproject_stripes)(&sums, radius, cosines, circle);
        for (int i = 0; place > 0 && i < SECTORS; i++)
            circle[i - SECTORS] = circle[i] - circle[i - SECTORS];
    }
clean_up:
    image_free(&sums);
    return status;
}

/* The slopes on both halves of a circle, and two tables that go by the same index. */
struct disc {
    struct opinions even, odd;
    float inverse; /* of the radius half a place further in */
    float root;    /* of the index plus a half */
};

/* A slope at radius r is the edge of a disc, and a ray at distance u crosses 2 sqrt(r^2 - u^2) of
 * it. The odd part of the slopes is taken for a disc whose value goes with the sine of the angle,
 * so each bit of the chord counts u / r times. */
static void project_discs(const struct disc *discs, int places, int place, struct opinions *stripes)
{
    const int mirror = places - 1 - place;
    const float distance = (float)(place - mirror) / 2;
    struct opinions even = {{0}}, odd = {{0}};
    float chord = 0, odd_chord = 0;
    for (int i = place; i < places - 1; i++) {
        const float longer = discs[i - place].root * discs[i - mirror].root;
        odd_chord += (longer - chord) * distance * discs[i].inverse;
        chord = longer;
#pragma GCC unroll 8
        for (int arc = 0; arc < ARCS; arc++) {
            even.of[arc] += chord * discs[i].even.of[arc];
            odd.of[arc] += odd_chord * discs[i].odd.of[arc];
        }
    }
    for (int arc = 0; arc < ARCS; arc++) {
        stripes[place].of[arc] = even.of[arc] + odd.of[arc];
        stripes[mirror].of[arc] = even.of[arc] - odd.of[arc];
    }
}

sartre_status polar_project(const struct opinions *slopes, int places, struct opinions *stripes,
                            struct error *error)
{
    struct disc *discs;
    TRY(ALLOCATE(discs, places, error));
    for (int i = 0; i < places - 1; i++) {
        /* Slopes point inwards before the axis, and outwards after it. */
        for (int arc = 0; arc < ARCS; arc++) {
            discs[i].even.of[arc] = slopes[places - 2 - i].of[arc] - slopes[i].of[arc];
            discs[i].odd.of[arc] = -slopes[places - 2 - i].of[arc] - slopes[i].of[arc];
        }
        discs[i].inverse = 1 / fmaxf((float)i - (float)(places - 1) / 2, 0.5F);
        discs[i].root = sqrtf((float)i + 0.5F);
    }
    for (int place = places / 2; place < places; place++)
        project_discs(discs, places, place, stripes);
    free(discs);
    return SARTRE_OK;
}
