/* A plane that holds two positions of the source is seen by both views, as a fan. If each ray of
 * the fan is divided by the cosine of its angle to the normal of the line between the sources, both
 * fans have the same integral. That is the fan-beam consistency condition of order 0 (Clackdoyle
 * 2013, Lesaint and others 2017). This file fits the detector's pose to it. It compares how the
 * integrals change from plane to plane, which beam hardening and a cut-off object disturb less. */
#include "data/metrics/summary.h"
#include "data/prep/consistency/newton.h"
#include "data/prep/consistency/pairs.h"
#include "data/prep/consistency/pose.h"
#include "data/prep/consistency/pyramid.h"
#include "data/threads.h"

#include <stdlib.h>
#include <string.h>

enum { FINEST_PIXELS = 80000, VIEWS = 16, MAX_PAIRS = VIEWS * VIEWS / 2, MAX_STEPS = 12 };

/* The jackknife's tiles are bands of planes. */
enum { BANDS = 16 };

/* Two views are a pair if they lie so many degrees apart. Nearer ones differ too little, and the
 * line between further ones comes too close to the object. */
#define NEAREST 55.0
#define FURTHEST 125.0

/* Fans that match no better than this are not consistent. */
#define WORST_MISFIT 0.1

/* What white noise adds to the square of a derivative, as a part of what it adds to the residual's.
 */
#define NOISE_GAIN 0.3

/* The unknowns, in the reader's pixels and in radians. The centre counts in the middle row. */
enum { ROW, TILT, CENTER };

struct fit {
    double values[UNKNOWNS];
    int direction; /* 1, or -1 for negated angles */
    struct newton_step step;
};

struct planes {
    struct pyramid pyramid;
    double middle_row, distance; /* the reader's middle row, and SDD in its pixels */
    bool tilt_is_known;
    struct pair {
        int pages[2];
        double tangent; /* of half the angle from the first view to the second */
        struct tile tiles[BANDS];
    } pairs[MAX_PAIRS];
    int pair_count, level;
    struct fit fit;
};

/* The integrals of one view, for the plane through each place along the axis. */
static void integrate(const struct planes *planes, int page, double tangent,
                      const double values[UNKNOWNS], float *sums)
{
    const struct image *image = &planes->pyramid.levels[planes->level];
    const int bin = planes->pyramid.bin << planes->level;
    const double c = cos(values[TILT]), s = sin(values[TILT]), distance = planes->distance / bin;
    const double center = binned_place(values[CENTER], bin), spread = tangent / distance;
    const double middle = binned_place(planes->middle_row, bin);
    for (int place = 0; place < image->rows; place++) {
        const double along = place - middle;
        const double height = along - (values[ROW] - planes->middle_row) / bin / c;
        const double climb = height * spread, width = 1 / (c + climb * s);
        double sum = 0;
        for (int column = 0; column < image->columns; column++) {
            const double u = (column - center - along * s) * width, v = height + climb * u;
            const double row = middle + (along + climb * u) * c - u * s;
            float value = NAN;
            if (row >= SMOOTHED && row < image->rows - 1 - SMOOTHED) {
                const float *at = image_row(image, page, (int)row) + column;
                value = at[0] + (float)(row - (int)row) * (at[image->columns] - at[0]);
            }
            const float length = sqrtf((float)(distance * distance + u * u + v * v));
            sum += value / (length * (float)(1 + spread * u));
        }
        sums[place] = (float)(sum * width);
    }
}

/* The change of each unknown that moves a plane's ends by about a pixel of the present level. */
static double unit_of(const struct planes *planes, int unknown)
{
    const struct image *image = &planes->pyramid.levels[planes->level];
    return 2 * (unknown == TILT ? 1 : planes->distance) /
           (unknown == CENTER ? image->rows : image->columns);
}

/* Derivatives are differences over this many of those units. */
#define NUDGE 0.1

/* `slopes` is [the unknown that is nudged, or else the last page][view][place]. The second view's
 * are negated. */
static void compare_fans(const struct image *slopes, struct tile tiles[BANDS])
{
    for (int i = 0; i < BANDS; i++)
        tiles[i] = (struct tile){0};
    for (int place = 0; place < slopes->columns; place++) {
        const double first = image_row(slopes, UNKNOWNS, 0)[place];
        const double second = image_row(slopes, UNKNOWNS, 1)[place], residual = first + second;
        double halves[2][UNKNOWNS];
        for (int i = 0; i < UNKNOWNS; i++) {
            const double nudged =
                (double)image_row(slopes, i, 0)[place] + image_row(slopes, i, 1)[place];
            halves[0][i] = halves[1][i] = (nudged - residual) / NUDGE / 2;
        }
        if (isnan(halves[0][ROW] + halves[0][TILT] + halves[0][CENTER]))
            continue;
        struct tile *tile = &tiles[place * BANDS / slopes->columns];
        tile_add(tile, (const double(*)[UNKNOWNS])halves, residual);
        tile->difference += residual * residual;
        tile->energy += first * first + second * second;
    }
}

/* Sums each band over the pairs. A sharp level face may match badly and yet tell nothing, so a band
 * counts for less the worse it matches. */
static void pool_bands(const struct planes *planes, struct tile tiles[BANDS])
{
    struct tile sums[BANDS] = {0};
    double differences[BANDS];
    for (int i = 0; i < planes->pair_count * BANDS; i++)
        tile_merge(&sums[i % BANDS], &planes->pairs[i / BANDS].tiles[i % BANDS], 1);
    for (int i = 0; i < BANDS; i++)
        differences[i] = sums[i].difference;
    const struct summary usual = summarize(differences, BANDS);
    for (int i = 0; i < BANDS; i++) {
        tiles[i] = (struct tile){0};
        if (sums[i].difference > 0)
            tile_merge(&tiles[i], &sums[i], 1 / (sums[i].difference + usual.median));
    }
}

/* The factor by which an unknown's error is larger than it seems, since a part of its curvature is
 * only noise. It is infinite if that part is half or more. */
static double inflation_of(const struct tile tiles[BANDS], int unknown)
{
    double curvature = 0, noise = 0;
    for (int i = 0; i < BANDS; i++) {
        curvature += tiles[i].curvature[unknown][unknown];
        noise += NOISE_GAIN * tiles[i].difference;
    }
    return curvature > 2 * noise ? curvature / (curvature - noise) : INFINITY;
}

static sartre_status compare_pair(void *context, int index, struct error *error)
{
    struct planes *planes = context;
    struct pair *pair = &planes->pairs[index];
    struct image sums = {0}, slopes = {0};
    sartre_status status;
    ATTEMPT(
        image_create(&sums, planes->pyramid.levels[planes->level].rows, 2, UNKNOWNS + 1, error));
    for (int page = 0; page <= UNKNOWNS; page++) {
        double values[UNKNOWNS];
        memcpy(values, planes->fit.values, sizeof values);
        if (page < UNKNOWNS && !(page == TILT && planes->tilt_is_known))
            values[page] += NUDGE * unit_of(planes, page);
        for (int i = 0; i < 2; i++)
            integrate(planes, pair->pages[i], (i ? 1 : -1) * planes->fit.direction * pair->tangent,
                      values, image_row(&sums, page, i));
    }
    ATTEMPT(pairs_slopes(&sums, 0.6, &slopes, error));
    compare_fans(&slopes, pair->tiles);
clean_up:
    image_free(&sums);
    image_free(&slopes);
    return status;
}

/* Steps on the present level until the fit settles. If it does not, it is left as it was, but with
 * a step that does not exist. The step's errors get the unknowns' own units. */
static sartre_status settle(struct planes *planes, struct fit *fit, struct error *error)
{
    struct newton_step *step = &planes->fit.step;
    planes->fit = *fit;
    fit->step.exists = false;
    double before = INFINITY;
    for (int round = 0; round < MAX_STEPS; round++) {
        struct tile tiles[BANDS];
        TRY(threads_try(planes->pair_count, compare_pair, planes, error));
        pool_bands(planes, tiles);
        *step = newton_step(tiles, BANDS, CENTER);
        if (!step->exists)
            break;
        double move = 0;
        bool has_settled = true;
        /* A poor fit also passes for noise, so a hidden unknown goes on while the fit improves. */
        const bool improves = step->misfit < 0.95 * before;
        before = step->misfit;
        for (int i = 0; i < UNKNOWNS; i++)
            move += fabs(step->changes[i]);
        for (int i = 0; i < UNKNOWNS; i++) {
            const double inflation = inflation_of(tiles, i);
            has_settled &= i == CENTER || (isinf(inflation) && !improves) ||
                           fabs(step->changes[i]) < fmin(0.005 + step->errors[i] / 2, 0.3);
            planes->fit.values[i] += fmin(1, 1 / move) * step->changes[i] * unit_of(planes, i);
            step->errors[i] =
                isinf(inflation) ? INFINITY : step->errors[i] * unit_of(planes, i) * inflation;
        }
        if (has_settled) {
            *fit = planes->fit;
            break;
        }
    }
    return SARTRE_OK;
}

static double misfit_of(const struct fit *fit)
{
    return fit->step.exists ? fit->step.misfit : INFINITY;
}

/* Several fits start on the coarsest level: in both directions of rotation, and from rows all over
 * the detector. The best of each direction goes on until one is clearly better, but only one to the
 * finest level, which costs the most. */
static sartre_status descend(struct planes *planes, struct detector_pose *pose, struct error *error)
{
    const double rows[] = {pose->center_row.value, planes->middle_row / 3,
                           5 * planes->middle_row / 3};
    struct fit fits[2 * COUNT(rows)];
    int count = COUNT(fits);
    for (int i = 0; i < count; i++)
        fits[i] = (struct fit){{rows[i / 2], pose->tilt.value * DEGREE, pose->center.value},
                               .direction = i % 2 ? -1 : 1};
    for (planes->level = planes->pyramid.count - 1; planes->level >= 0; planes->level--) {
        int first = 0, rival = -1;
        for (int i = 0; i < count; i++) {
            TRY(settle(planes, &fits[i], error));
            first = misfit_of(&fits[i]) < 0.9 * misfit_of(&fits[first]) ? i : first;
        }
        const struct fit best = fits[first];
        for (int i = 0; i < count; i++)
            if (fits[i].direction != best.direction &&
                (rival < 0 || misfit_of(&fits[i]) < 0.9 * misfit_of(&fits[rival])))
                rival = i;
        count = rival < 0 || planes->level == 1 || misfit_of(&fits[rival]) > 2 * misfit_of(&best)
                    ? 1
                    : 2;
        fits[1] = fits[MAX(rival, 0)];
        fits[0] = best;
        const double *errors = best.step.errors;
        if (!(misfit_of(&best) < WORST_MISFIT))
            continue;
        estimate_refine(&pose->center_row, (struct estimate){best.values[ROW], errors[ROW]});
        if (!planes->tilt_is_known)
            estimate_refine(&pose->tilt,
                            (struct estimate){best.values[TILT] / DEGREE, errors[TILT] / DEGREE});
    }
    return SARTRE_OK;
}

/* No ray of a pair may come near the direction of the line between its sources. */
static void list_pairs(struct planes *planes, const struct arc *arc, int views, int columns)
{
    for (int first = 0; first < views; first++)
        for (int second = first + 1; second < views; second++) {
            const double apart =
                remainder(arc->stations[second].angle - arc->stations[first].angle, 360);
            const double tangent = tan(apart / 2 * DEGREE);
            if (fabs(apart) > NEAREST && fabs(apart) < FURTHEST &&
                fabs(tangent) * columns < 1.2 * planes->distance)
                planes->pairs[planes->pair_count++] =
                    (struct pair){{first, second}, .tangent = tangent};
        }
}

sartre_status pose_by_planes(const struct turning *scan, bool tilt_is_known,
                             struct detector_pose *pose, struct error *error)
{
    const struct page_reader *reader = &scan->projections;
    const int bin = pyramid_bin(reader, FINEST_PIXELS, 1);
    struct planes *planes;
    struct arc arc = {0};
    struct term terms[VIEWS];
    TRY(ALLOCATE(planes, 1, error));
    planes->middle_row = (reader->rows - 1) / 2.0;
    planes->distance = 1 / turning_spread(scan);
    planes->tilt_is_known = tilt_is_known;
    sartre_status status;
    ATTEMPT(arc_create(&arc, scan->angles, reader->pages, VIEWS - 1, error));
    const int views = MIN(arc.count, VIEWS);
    list_pairs(planes, &arc, views, reader->columns);
    if (bin == 0 || planes->pair_count < 4)
        goto clean_up;
    for (int i = 0; i < views; i++)
        terms[i] = (struct term){i, arc.stations[i].view, 1};
    ATTEMPT(pyramid_read(&planes->pyramid, reader, bin, terms, views, error));
    ATTEMPT(pyramid_build(&planes->pyramid, error));
    status = descend(planes, pose, error);
clean_up:
    arc_free(&arc);
    pyramid_free(&planes->pyramid);
    free(planes);
    return status;
}
