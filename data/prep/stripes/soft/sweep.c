#include "data/prep/stripes/soft/sweep.h"

#include "data/geometry/circle.h"
#include "data/prep/gaps.h"
#include "data/prep/stripes/soft/seam.h"

#include <stdlib.h>

enum { FULL_TURN = 2 * SECTORS, LEAST_PLACES = 32 };

/* Beyond the places, a correction fades out over this many, since a step would make a ring. */
enum { FADE = 16 };

/* In degrees. A gap that is wider leaves streaks that may pass for rings. */
#define WIDEST_GAP 30

/* No line integral is larger, and the squares of the slice's values then fit a float. */
#define LARGEST_VALUE 1e9F

sartre_status sweep_create(struct sweep *sweep, const struct geometry *geometry, int samples,
                           struct error *error)
{
    *sweep = (struct sweep){.geometry = geometry};
    struct station *stations;
    TRY(ALLOCATE(sweep->angles, samples, error));
    TRY(ALLOCATE(stations, samples, error));
    for (int i = 0; i < samples; i++) {
        const struct view *view = &geometry->views[sampled_view(i, samples, geometry->view_count)];
        stations[i] = (struct station){circle_wrap(view_angle(view), 360), i};
    }
    circle_sort(stations, samples);
    double widest = 0, start = 0;
    int wide_gaps = 0;
    for (int i = 0; i < samples; i++) {
        const double gap = circle_gap(stations, samples, i, 360);
        wide_gaps += gap > WIDEST_GAP;
        if (gap > widest + SAME_ANGLE)
            widest = gap, start = stations[i].angle + gap / 2;
    }
    for (int i = 0; i < samples; i++)
        sweep->angles[stations[i].view] =
            circle_wrap(stations[i].angle - start, 360) * SECTORS / 180;
    sweep->half_turns = wide_gaps == 0 ? 2 : wide_gaps == 1 && widest <= 180 + WIDEST_GAP;
    free(stations);
    return SARTRE_OK;
}

static float interpolate(const float *values, int count, double place)
{
    const double inside = fmin(fmax(place, 0), count - 1);
    const int below = MIN((int)inside, count - 2);
    return values[below] + (float)(inside - below) * (values[below + 1] - values[below]);
}

float half_turn_at_column(const struct half_turn *turn, const float *values, int column)
{
    const double place = turn->places[column];
    const double beyond = fmax(fmax(-place, place - (turn->views.columns - 1)), 0);
    return interpolate(values, turn->views.columns, place) * (float)fmax(1 - beyond / FADE, 0);
}

/* Sets each column's place, and returns the number of places. The axis is moved to the nearest half
 * column, so that the places of a parallel beam are its columns and nothing is blurred. */
static int lay_out_places(const struct geometry *geometry, int row, double *places)
{
    const double axis = round(2 * axis_column(geometry, row)) / 2;
    if (!(axis > 0 && axis < geometry->columns - 1))
        return 0;
    const double middle = ray_axis_distance(geometry_ray(geometry, 0, axis, row));
    const double pitch = ray_axis_distance(geometry_ray(geometry, 0, axis + 1, row)) - middle;
    for (int i = 0; i < geometry->columns; i++) {
        places[i] = (ray_axis_distance(geometry_ray(geometry, 0, i, row)) - middle) / pitch;
        if (!isfinite(places[i]) || (i > 0 && places[i] <= places[i - 1]))
            return 0;
    }
    const double shorter_side = fmin(-places[0], places[geometry->columns - 1]);
    const double half = axis - floor(axis);
    const double reach = floor(fmin(shorter_side, (geometry->columns - 1) / 2.0) - half + 1e-3);
    for (int i = 0; i < geometry->columns; i++)
        places[i] += reach + half;
    return (int)(2 * (reach + half)) + 1;
}

/* Shares each view between the two sectors nearest to it. `sums` is [sector][column]. */
static void add_views(const struct sweep *sweep, const struct image *sinogram,
                      const struct response *responses, const struct image *sums, float *weights)
{
    for (int view = 0; view < sinogram->rows; view++) {
        const double angle = sweep->angles[view] + FULL_TURN - 0.5;
        const int before = (int)angle % FULL_TURN, after = (before + 1) % FULL_TURN;
        const float share = (float)(angle - floor(angle));
        const float *values = image_row(sinogram, 0, view);
        float *first = image_row(sums, 0, before), *second = image_row(sums, 0, after);
        for (int i = 0; i < sinogram->columns; i++) {
            const float value = response_undo(responses[i], values[i]);
            first[i] += (1 - share) * value;
            second[i] += share * value;
        }
        weights[before] += 1 - share;
        weights[after] += share;
    }
}

/* Sets `circles` [column][sector] to the means of the views in the sectors of a full turn. */
static sartre_status average_sectors(const struct sweep *sweep, const struct image *sinogram,
                                     const struct response *responses, const struct image *circles,
                                     struct error *error)
{
    struct image sums;
    float weights[FULL_TURN] = {0};
    TRY(image_create(&sums, sinogram->columns, FULL_TURN, 1, error));
    add_views(sweep, sinogram, responses, &sums, weights);
    for (int sector = 0; sector < FULL_TURN; sector++) {
        float *row = image_row(&sums, 0, sector);
        if (weights[sector] > 0)
            gaps_fill(row, sums.columns);
        for (int i = 0; i < sums.columns; i++) {
            const float mean = weights[sector] > 0 ? row[i] / weights[sector] : NAN;
            image_row(circles, 0, i)[sector] =
                fabsf(mean) > LARGEST_VALUE ? copysignf(LARGEST_VALUE, mean) : mean;
        }
    }
    for (int i = 0; i < sums.columns; i++)
        gaps_fill(image_row(circles, 0, i), FULL_TURN);
    image_free(&sums);
    return SARTRE_OK;
}

/* Adds a column's circle to `parallel`, turned by the angle between its ray and the central one.
 * The half turn in the middle of the sweep comes first. */
static void add_turned(const struct sweep *sweep, const struct image *circles, int column, int row,
                       float weight, float *parallel)
{
    const vec3 central = sweep->geometry->views[0].source;
    const vec3 ray = geometry_ray(sweep->geometry, 0, column, row).direction;
    const double fan = atan(vec3_cross(central, ray).z / (central.x * ray.x + central.y * ray.y));
    const double first =
        circle_wrap(SECTORS / 2.0 - (isnan(fan) ? 0 : fan) * SECTORS / M_PI, FULL_TURN);
    const int whole = (int)first;
    const float share = (float)(first - whole), *circle = image_row(circles, 0, column);
    for (int i = 0; i < sweep->half_turns * SECTORS; i++)
        parallel[i] += weight * ((1 - share) * circle[(whole + i) % FULL_TURN] +
                                 share * circle[(whole + i + 1) % FULL_TURN]);
}

static void keep_half_turn(const struct image *parallel, int place, const struct image *views)
{
    for (int i = 0; i < SECTORS; i++)
        image_row(views, 0, i)[place] = image_row(parallel, 0, place)[i];
}

/* The second half of a full turn shows the same object mirrored, and is averaged with the first.
 * That cancels the stripes' odd part, so it is put back from the mean view. */
static void fold_full_turn(const struct image *parallel, int place, const struct image *views)
{
    const float *own = image_row(parallel, 0, place);
    const float *mirror = image_row(parallel, 0, parallel->rows - 1 - place);
    float odd = 0;
    for (int i = 0; i < FULL_TURN; i++)
        odd += (own[i] - mirror[i]) / (2 * FULL_TURN);
    for (int i = 0; i < SECTORS; i++)
        image_row(views, 0, i)[place] = (own[i] + mirror[SECTORS + i]) / 2 + odd;
}

sartre_status half_turn_create(struct half_turn *turn, const struct sweep *sweep,
                               const struct image *sinogram, int row,
                               const struct response *responses, struct error *error)
{
    TRY(ALLOCATE(turn->places, sinogram->columns, error));
    const int places = lay_out_places(sweep->geometry, row, turn->places);
    if (sweep->half_turns == 0 || places < LEAST_PLACES)
        return SARTRE_OK;
    struct image circles = {0}, parallel = {0};
    sartre_status status = SARTRE_OK;
    ATTEMPT(image_create(&circles, FULL_TURN, sinogram->columns, 1, error));
    ATTEMPT(image_create(&parallel, sweep->half_turns * SECTORS, places, 1, error));
    ATTEMPT(image_create(&turn->views, places, SECTORS, 1, error));
    ATTEMPT(ALLOCATE(turn->seam, places, error));
    ATTEMPT(average_sectors(sweep, sinogram, responses, &circles, error));
    for (int place = 0, column = 0; place < places; place++) {
        while (column + 2 < sinogram->columns && turn->places[column + 1] <= place)
            column++;
        const double *near = turn->places + column;
        const float share = (float)((place - near[0]) / (near[1] - near[0]));
        add_turned(sweep, &circles, column, row, 1 - share, image_row(&parallel, 0, place));
        add_turned(sweep, &circles, column + 1, row, share, image_row(&parallel, 0, place));
    }
    for (int place = 0; place < places; place++)
        (sweep->half_turns == 2 ? fold_full_turn : keep_half_turn)(&parallel, place, &turn->views);
    seam_take(&parallel, turn->seam);
clean_up:
    image_free(&parallel);
    image_free(&circles);
    return status;
}

void half_turn_free(struct half_turn *turn)
{
    image_free(&turn->views);
    free(turn->seam);
    free(turn->places);
}
