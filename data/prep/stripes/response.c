/* Two profiles are searched for stripes. `all`, of all views, gives the pixels' offsets.
 * `contrast`, the darker half of each pixel's views less the brighter half, gives their gains. */
#include "data/prep/stripes/stripes.h"

#include "data/prep/gaps.h"
#include "data/prep/order.h"
#include "data/prep/stripes/profile.h"

#include <math.h>
#include <stdlib.h>

enum { ROUGHNESS_REACH = 20, DOUBT_REACH = 4, WIDEST_GAIN_STRIPE = 3, BAR_SEARCHES = 3 };
enum { VIEWS_AT_A_TIME = 8 };

/* Between the quartiles of normal noise, in standard deviations. */
#define QUARTILE_GAP 1.349F

struct study {
    struct image pixels; /* the sinogram transposed: a row for each pixel */
    struct image arrays; /* what the pointers below point into */
    struct profile all, contrast;
    float *scatter;                   /* [column]: the doubts before they are smoothed */
    float *levels, *changes, *sorted; /* [view] */
    float *room;                      /* [column] */
    bool *defective;                  /* [column] */
};

static struct profile profile_in(const struct image *arrays, int page, int columns, double axis)
{
    return (struct profile){.columns = columns,
                            .axis = axis,
                            .slopes = image_row(arrays, page, 0),
                            .jerks = image_row(arrays, page, 1),
                            .doubts = image_row(arrays, page, 2),
                            .roughness = image_row(arrays, page, 3),
                            .stripes = image_row(arrays, page, 4)};
}

static sartre_status study_create(struct study *study, int columns, int views, double axis,
                                  struct error *error)
{
    TRY(image_create(&study->pixels, views, columns, 1, error));
    TRY(image_create(&study->arrays, MAX(columns, views), 5, 3, error));
    study->all = profile_in(&study->arrays, 0, columns, axis);
    study->contrast = profile_in(&study->arrays, 1, columns, axis);
    study->contrast.offsets = &study->all;
    study->scatter = image_row(&study->arrays, 2, 0);
    study->levels = image_row(&study->arrays, 2, 1);
    study->changes = image_row(&study->arrays, 2, 2);
    study->sorted = image_row(&study->arrays, 2, 3);
    study->room = image_row(&study->arrays, 2, 4);
    return ALLOCATE(study->defective, columns, error);
}

/* It takes a few views at a time, since a stride of 512 values would thrash the cache. */
static void transpose_filled(const struct image *sinogram, const struct image *pixels)
{
    for (int first = 0; first < sinogram->rows; first += VIEWS_AT_A_TIME) {
        const struct span views = {first, MIN(first + VIEWS_AT_A_TIME, sinogram->rows)};
        FOR_SPAN (view, views)
            gaps_fill(image_row(sinogram, 0, view), sinogram->columns);
        for (int column = 0; column < sinogram->columns; column++)
            FOR_SPAN (view, views)
                image_row(pixels, 0, column)[view] = image_row(sinogram, 0, view)[column];
    }
}

/* Sets `levels` to how much darker than the median each view is, in the 4 pixels round the gap
 * after a column. Their sum is independent of the noise in the differences that it sorts. */
static void measure_levels(const struct study *study, int column)
{
    const int views = study->pixels.columns;
    const int first = MIN(MAX(column - 1, 0), study->pixels.rows - JERK_SPAN);
    const float *pixel = image_row(&study->pixels, 0, first);
    for (int view = 0; view < views; view++)
        study->sorted[view] = study->levels[view] =
            pixel[view] + pixel[view + views] + pixel[view + 2 * views] + pixel[view + 3 * views];
    const float median = order_median(study->sorted, views);
    for (int view = 0; view < views; view++)
        study->levels[view] -= median;
}

/* The robust mean of `changes` over the darker views, less that over the brighter views. */
static float contrast_of_changes(const struct study *study)
{
    const int views = study->pixels.columns;
    int bright = 0, dark = 0;
    for (int view = 0; view < views; view++) {
        const bool is_dark = study->levels[view] > 0;
        study->sorted[is_dark ? views - 1 - dark : bright] = study->changes[view];
        dark += is_dark;
        bright += !is_dark;
    }
    if (dark < views / 4)
        return 0;
    return order_middle_half(study->sorted + bright, dark).mean -
           order_middle_half(study->sorted, bright).mean;
}

/* Measures the first and third differences that are centred on the gap after a column. */
static void measure_gap(const struct study *study, int column)
{
    const int views = study->pixels.columns;
    const float *left = image_row(&study->pixels, 0, column), *right = left + views;
    measure_levels(study, column);
    for (int view = 0; view < views; view++)
        study->changes[view] = right[view] - left[view];
    study->contrast.slopes[column] = contrast_of_changes(study);
    study->all.slopes[column] = order_middle_half(study->changes, views).mean;
    if (column == 0 || column + 2 == study->pixels.rows)
        return;
    for (int view = 0; view < views; view++)
        study->changes[view] = jerk_at(
            (const float[]){left[view - views], left[view], right[view], right[view + views]});
    study->contrast.jerks[column - 1] = contrast_of_changes(study);
    const struct middle_half jerks = order_middle_half(study->changes, views);
    const float deviation = (jerks.high - jerks.low) / QUARTILE_GAP;
    study->all.jerks[column - 1] = jerks.mean;
    study->scatter[column - 1] = deviation * deviation / (float)(JERK_VARIANCE * views);
}

/* The median of values that belong to the jerks near a column. */
static float near_column(const float *values, int jerks, int column, int reach)
{
    return order_median_in(values, jerks, (struct span){column - 1 - reach, column + reach});
}

/* Measures the profile's roughness, leaving out the stripes that have been found. */
static void measure_roughness(const struct study *study, struct profile *profile)
{
    const int jerks = profile->columns - JERK_SPAN + 1;
    for (int i = 0; i < jerks; i++)
        study->room[i] = fabsf(profile->jerks[i] - jerk_at(profile->stripes + i)) *
                         DEVIATIONS_A_MEDIAN / sqrtf(JERK_VARIANCE);
    for (int column = 0; column < profile->columns; column++)
        profile->roughness[column] = near_column(study->room, jerks, column, ROUGHNESS_REACH);
    profile->typical = order_median(study->room, jerks);
}

/* `doubt` is this profile's variance, as a multiple of that of the profile of all views. */
static sartre_status find_stripes(const struct study *study, struct profile *profile, float doubt,
                                  int width, struct error *error)
{
    const int jerks = profile->columns - JERK_SPAN + 1;
    for (int column = 0; column < profile->columns; column++)
        study->room[column] = profile->doubts[column] =
            doubt * near_column(study->scatter, jerks, column, DOUBT_REACH);
    profile->typical_doubt = order_median(study->room, profile->columns);
    /* Strong bars make their surroundings look rough, which hides weaker ones, so search again. */
    for (int search = 0; search < BAR_SEARCHES; search++) {
        measure_roughness(study, profile);
        TRY(profile_find_bars(profile, width, error));
    }
    return profile_find_ripple(profile, error);
}

/* The darker and the brighter half of a pixel's views are taken to lie at its two quartiles. */
static struct response response_of(const struct study *study, int column)
{
    const struct middle_half values =
        order_middle_half(image_row(&study->pixels, 0, column), study->pixels.columns);
    const float contrast = study->contrast.stripes[column];
    const float range = fmaxf(values.high - values.low, 2 * fabsf(contrast));
    return (struct response){study->defective[column] ? NAN : study->all.stripes[column],
                             range > 0 ? contrast / range : 0, (values.low + values.high) / 2,
                             2 * fabsf(contrast)};
}

static sartre_status learn(struct study *study, const struct image *sinogram, double axis,
                           int width, struct response *responses, struct error *error)
{
    TRY(study_create(study, sinogram->columns, sinogram->rows, axis, error));
    TRY(defects_leave_out(sinogram, axis, width, study->defective, error));
    transpose_filled(sinogram, &study->pixels);
    for (int column = 0; column < sinogram->columns - 1; column++)
        measure_gap(study, column);
    TRY(find_stripes(study, &study->all, 1, width, error));
    /* Halving the views and subtracting each double the variance, and the object adds to it. */
    TRY(find_stripes(study, &study->contrast, 16, MIN(width, WIDEST_GAIN_STRIPE), error));
    for (int column = 0; column < sinogram->columns; column++)
        responses[column] = response_of(study, column);
    return SARTRE_OK;
}

sartre_status responses_learn(const struct image *sinogram, double axis, int width,
                              struct response *responses, struct error *error)
{
    struct study study = {0};
    const sartre_status status = learn(&study, sinogram, axis, width, responses, error);
    image_free(&study.pixels);
    image_free(&study.arrays);
    free(study.defective);
    return status;
}
