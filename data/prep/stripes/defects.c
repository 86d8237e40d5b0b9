/* Finds the pixels of a detector row that no correction can save: those that do not respond, and
 * those so erratic that their neighbours tell more about their rays than they do. */
#include "data/prep/stripes/stripes.h"

#include "data/prep/order.h"
#include "data/prep/stripes/profile.h"

#include <stdlib.h>

/* Changes in a line integral that are smaller than this may be rounding. */
#define LEAST_CHANGE 1e-4F

/* An object's edge lingers where its track turns round, so only near pixels compare fairly. */
enum { ERRATIC_REACH = 9 };

struct moments {
    double sum, squares;
    int count;
};

static void moments_add(struct moments *moments, double value)
{
    if (isnan(value))
        return;
    moments->sum += value;
    moments->squares += value * value;
    moments->count++;
}

/* NaN if there were no values. */
static float deviation_of(struct moments moments)
{
    const double mean = moments.sum / moments.count;
    return (float)sqrt(fabs(moments.squares / moments.count - mean * mean));
}

struct survey {
    const struct image *sinogram;
    struct moments *moments; /* [column] */
    float *deviations;       /* [column] */
};

/* How much each pixel varies from view to view: by itself, or against its two neighbours. */
static void measure(const struct survey *survey, bool against_neighbours)
{
    const int columns = survey->sinogram->columns, margin = against_neighbours;
    for (int view = 0; view < survey->sinogram->rows; view++) {
        const float *row = image_row(survey->sinogram, 0, view);
        for (int i = margin; i < columns - margin; i++)
            moments_add(&survey->moments[i],
                        against_neighbours ? row[i] - (row[i - 1] + row[i + 1]) / 2 : row[i]);
    }
    for (int i = 0; i < columns; i++) {
        survey->deviations[i] = deviation_of(survey->moments[i]);
        survey->moments[i] = (struct moments){0};
    }
}

/* The usual deviation of the `reach` pixels to the left (side -1) or the right (1). */
static float beside(const struct survey *survey, int column, int side, int reach)
{
    const int first = side < 0 ? column - reach : column + 1;
    return order_median_in(survey->deviations, survey->sinogram->columns,
                           (struct span){first, first + reach});
}

/* A pixel is dead if it varies far less than those on both sides, since air next to the object is
 * quiet too. At the end of a row, the 3 nearest stand in for the missing side. */
static bool is_dead(const struct survey *survey, int column, int width)
{
    float usual = INFINITY;
    for (int side = -1; side <= 1; side += 2) {
        const float there = beside(survey, column, side, 2 * width + 1);
        usual = fminf(usual, isnan(there) ? beside(survey, column, -side, 3) : there);
    }
    return isfinite(usual) && usual > LEAST_CHANGE && survey->deviations[column] < 0.02F * usual;
}

/* An erratic pixel's error shows at half size in both neighbours, which tells it from them. */
static bool is_erratic(const struct survey *survey, int column, double axis)
{
    const float *deviations = survey->deviations, own = deviations[column];
    if (!(own > LEAST_CHANGE) || deviations[column - 1] < own / 3 ||
        deviations[column + 1] < own / 3)
        return false;
    const struct span twins = mirror_of(column, axis, 1, survey->sinogram->columns);
    FOR_SPAN (twin, twins)
        if (deviations[twin] > own / 2)
            return false;
    return own > 3 * fmaxf(beside(survey, column, -1, ERRATIC_REACH),
                           beside(survey, column, 1, ERRATIC_REACH));
}

static void leave_out(const struct image *sinogram, const bool *defective)
{
    for (int column = 0; column < sinogram->columns; column++)
        for (int view = 0; defective[column] && view < sinogram->rows; view++)
            image_row(sinogram, 0, view)[column] = NAN;
}

static sartre_status find_defects(struct survey *survey, double axis, int width, bool *defective,
                                  struct error *error)
{
    const int columns = survey->sinogram->columns;
    TRY(ALLOCATE(survey->moments, columns, error));
    TRY(ALLOCATE(survey->deviations, columns, error));
    measure(survey, false);
    for (int column = 0; column < columns; column++)
        defective[column] = is_dead(survey, column, width);
    leave_out(survey->sinogram, defective);
    measure(survey, true);
    for (int column = 1; column < columns - 1; column++)
        defective[column] |= is_erratic(survey, column, axis);
    leave_out(survey->sinogram, defective);
    return SARTRE_OK;
}

sartre_status defects_leave_out(const struct image *sinogram, double axis, int width,
                                bool *defective, struct error *error)
{
    struct survey survey = {sinogram, NULL, NULL};
    const sartre_status status = find_defects(&survey, axis, width, defective, error);
    free(survey.moments);
    free(survey.deviations);
    return status;
}
