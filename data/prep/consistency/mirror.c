/* Finds the line about which pairs of images mirror: by trying many lines on the coarsest level of
 * a pyramid, and then by Gauss-Newton steps on each level. It compares slopes across the line,
 * which an uneven or drifting beam hardly changes. */
#include "data/prep/consistency/newton.h"
#include "data/prep/consistency/pairs.h"
#include "data/prep/consistency/pose.h"
#include "data/prep/consistency/pyramid.h"
#include "data/threads.h"

#include <stdlib.h>
#include <string.h>

enum { FINEST_PIXELS = 300000, MAX_PAIRS = 4, MAX_STEPS = 12 };

/* The mean of a turn takes up to MOST_VIEWS and at least half as many, or all if there are fewer.
 * It is summed in PARTS threads. */
enum { MOST_VIEWS = 180, LEAST_VIEWS = 24, PARTS = 16 };

/* The jackknife's tiles: bands along the axis, and strips by the distance from it. */
enum { BANDS = 16, STRIPS = 4 };

/* The tilts that are tried are TILT_STEP degrees apart. Newton's steps reach a little further. */
enum { TILTS = 9 };
#define TILT_STEP 2.0

/* Images that match no better than this on any level are no mirror images. */
#define WORST_MISFIT 0.35

/* Where a half turn's ends are extrapolated: the tilt's error for each degree that is missing, and
 * the least bin for each column that the field's rim moves meanwhile. Fitted to slanting rods. */
#define EXTRAPOLATED 0.005
#define BIN_FOR_MOVEMENT 0.45

/* The unknowns, in the reader's pixels and in radians. By the glide, a sample may have crept along
 * the axis between a pair's two images. */
enum { CENTER, TILT, GLIDE };

struct mirror {
    struct pyramid pyramid; /* the pages are pairs, or one page that is paired with itself */
    double middle_row;      /* the reader's, in which the centre counts */
    double line[UNKNOWNS];
    int level;
    struct tile tiles[BANDS * STRIPS];
    struct start {
        double center, misfit;
    } starts[TILTS];
};

static float sample(const struct image *image, int page, double column, double row)
{
    if (!(column >= SMOOTHED && column < image->columns - 1 - SMOOTHED && row >= SMOOTHED &&
          row < image->rows - 1 - SMOOTHED))
        return NAN;
    const float *at = image_row(image, page, (int)row) + (int)column, *below = at + image->columns;
    const float across = (float)(column - (int)column), down = (float)(row - (int)row);
    const float upper = at[0] + across * (at[1] - at[0]);
    return upper + down * (below[0] + across * (below[1] - below[0]) - upper);
}

/* Samples a page across the line, `along` pixels from the middle row. The middle value lies on the
 * line, and a `step` of -1 mirrors them. */
static void sample_across(const struct mirror *mirror, int page, const double line[UNKNOWNS],
                          double along, int step, float *values, int count)
{
    const struct image *image = &mirror->pyramid.levels[mirror->level];
    const int bin = mirror->pyramid.bin << mirror->level;
    const double c = cos(line[TILT]), s = sin(line[TILT]);
    along += step * line[GLIDE] / bin;
    const double column = binned_place(line[CENTER], bin) + along * s;
    const double row = binned_place(mirror->middle_row, bin) + along * c;
    for (int i = 0; i < count; i++) {
        const double across = step * (i - (count - 1) / 2.0);
        values[i] =
            sample(image, MIN(page, image->pages - 1), column + across * c, row - across * s);
    }
}

static double tilt_tried(int index)
{
    return (index - (TILTS - 1) / 2.0) * TILT_STEP * DEGREE;
}

/* Finds the best centre for one tilt. A small overlap matches by chance, so it has a handicap. */
static sartre_status try_tilt(void *context, int index, struct error *error)
{
    struct mirror *mirror = context;
    const struct image *image = &mirror->pyramid.levels[mirror->level];
    const int bin = mirror->pyramid.bin << mirror->level, columns = image->columns;
    const double line[UNKNOWNS] = {(columns * bin - 1) / 2.0, tilt_tried(index)};
    struct image pairs = {0}, slopes = {0};
    sartre_status status;
    ATTEMPT(image_create(&pairs, columns, image->rows / 2 * 2, 1, error));
    for (int row = 0; row < pairs.rows; row++)
        sample_across(mirror, row % 2, line, row - row % 2 - pairs.rows / 2.0, 1,
                      image_row(&pairs, 0, row), columns);
    ATTEMPT(pairs_slopes(&pairs, 0.6, &slopes, error));
    const struct span page = {0, 1};
    const double handicap = 0.02 * pairs_match(&slopes, page, columns - 1, false).energy;
    struct start *best = &mirror->starts[index];
    *best = (struct start){line[CENTER], 1};
    for (int fold = 0; fold < 2 * columns - 1; fold++) {
        const struct match match = pairs_match(&slopes, page, fold, false);
        const double misfit = (match.difference + handicap) / (match.energy + handicap);
        if (misfit < best->misfit)
            *best = (struct start){
                line[CENTER] + bin * (fold - columns + 1) / 2.0 / cos(line[TILT]), misfit};
    }
clean_up:
    image_free(&pairs);
    image_free(&slopes);
    return status;
}

/* The slope across the line at a place in three rows of samples, and its derivatives by the
 * unknowns. The place is (u, v) pixels from the line's middle. */
static double slope_at(const float *at, int stride, double u, double v,
                       double derivatives[UNKNOWNS])
{
    const float *above = at - stride, *below = at + stride;
    derivatives[CENTER] = at[1] - 2 * at[0] + at[-1];
    derivatives[GLIDE] = (below[1] - below[-1] - above[1] + above[-1]) / 4;
    derivatives[TILT] = v * derivatives[CENTER] - u * derivatives[GLIDE] - (*below - *above) / 2;
    return (at[1] - at[-1]) / 2;
}

/* `sides` has a page for each image of a pair, the second mirrored. Its row 0 lies at `first`. */
static void compare_sides(const struct image *sides, double first, bool glides, struct tile *tiles)
{
    const int reach = sides->columns / 2;
    for (int row = 1; row < sides->rows - 1; row++)
        for (int u = 1 - reach; u < reach; u++) {
            double halves[2][UNKNOWNS], slopes[2];
            for (int i = 0; i < 2; i++) {
                slopes[i] = slope_at(image_row(sides, i, row) + reach + u, sides->columns, u,
                                     first + row, halves[i]);
                halves[i][GLIDE] *= glides;
            }
            if (isnan(halves[0][TILT] + halves[1][TILT]))
                continue;
            const double residual = slopes[0] - slopes[1];
            struct tile *tile = &tiles[abs(u) * STRIPS / reach];
            tile_add(tile, (const double(*)[UNKNOWNS])halves, residual);
            tile->difference += residual * residual;
            tile->energy += slopes[0] * slopes[0] + slopes[1] * slopes[1];
        }
}

static sartre_status compare_band(void *context, int band, struct error *error)
{
    struct mirror *mirror = context;
    const struct image *image = &mirror->pyramid.levels[mirror->level];
    const struct span rows = {band * image->rows / BANDS, (band + 1) * image->rows / BANDS};
    const double center = binned_place(mirror->line[CENTER], mirror->pyramid.bin << mirror->level);
    const int reach = (int)fmax(fmin(center, image->columns - 1 - center), 1);
    const double first = rows.first - 1 - (image->rows - 1) / 2.0;
    struct tile *tiles = mirror->tiles + (int64_t)band * STRIPS;
    struct image sides;
    TRY(image_create(&sides, 2 * reach + 1, span_count(rows) + 2, 2, error));
    for (int i = 0; i < STRIPS; i++)
        tiles[i] = (struct tile){0};
    for (int page = 0; page < image->pages; page += 2) {
        for (int side = 0; side < 2; side++)
            for (int row = 0; row < sides.rows; row++)
                sample_across(mirror, page + side, mirror->line, first + row, side ? -1 : 1,
                              image_row(&sides, side, row), sides.columns);
        compare_sides(&sides, first, image->pages > 1, tiles);
    }
    image_free(&sides);
    return SARTRE_OK;
}

static sartre_status find_step(struct mirror *mirror, struct newton_step *step, struct error *error)
{
    TRY(threads_try(BANDS, compare_band, mirror, error));
    *step = newton_step(mirror->tiles, BANDS * STRIPS, GLIDE);
    return SARTRE_OK;
}

/* A ball mirrors about any line through its middle, yet the pixels give its tilt some curvature. So
 * the line is turned a little, and its step exists only if the next one would turn it back. */
static sartre_status check_restoring(struct mirror *mirror, double turn, struct newton_step *step,
                                     struct error *error)
{
    struct newton_step back;
    const double tilt = mirror->line[TILT];
    mirror->line[TILT] += turn;
    TRY(find_step(mirror, &back, error));
    mirror->line[TILT] = tilt;
    step->exists = back.exists && fabs(back.changes[TILT] + turn) < turn / 2;
    return SARTRE_OK;
}

/* Steps on the present level until the line settles. If it does not, the step does not exist. */
static sartre_status settle(struct mirror *mirror, struct newton_step *step, struct error *error)
{
    const struct image *image = &mirror->pyramid.levels[mirror->level];
    const int bin = mirror->pyramid.bin << mirror->level;
    const double lever = MAX(image->columns, image->rows) / 2.0;
    for (int i = 0; i < MAX_STEPS; i++) {
        TRY(find_step(mirror, step, error));
        if (!step->exists)
            return SARTRE_OK;
        const double *changes = step->changes;
        const double move =
            fabs(changes[CENTER]) + lever * fabs(changes[TILT]) + fabs(changes[GLIDE]);
        const double part = fmin(1, 0.7 / move); /* the slopes are linear for under a pixel */
        for (int k = 0; k < UNKNOWNS; k++)
            mirror->line[k] += part * changes[k] * (k == TILT ? 1 : bin);
        if (move < fmin(0.02 + lever * step->errors[TILT] / 2, 0.3))
            return check_restoring(mirror, 0.4 / lever, step, error);
    }
    step->exists = false;
    return SARTRE_OK;
}

/* Noise favours a coarse level, and sharp edges a fine one. The most precise one counts. */
static sartre_status descend(struct mirror *mirror, struct detector_pose *pose, struct error *error)
{
    struct pyramid *pyramid = &mirror->pyramid;
    TRY(pyramid_build(pyramid, error));
    mirror->level = pyramid->count - 1;
    TRY(threads_try(TILTS, try_tilt, mirror, error));
    int start = TILTS / 2;
    for (int i = 0; i < TILTS; i++)
        start = mirror->starts[i].misfit < 0.9 * mirror->starts[start].misfit ? i : start;
    double settled[UNKNOWNS] = {mirror->starts[start].center, tilt_tried(start)}, misfit = 1;
    struct detector_pose best = *pose;
    for (; mirror->level >= 0; mirror->level--) {
        struct newton_step step;
        memcpy(mirror->line, settled, sizeof settled);
        TRY(settle(mirror, &step, error));
        if (!step.exists)
            continue;
        memcpy(settled, mirror->line, sizeof settled);
        misfit = fmin(misfit, step.misfit);
        const int bin = pyramid->bin << mirror->level;
        estimate_refine(&best.center,
                        (struct estimate){settled[CENTER], step.errors[CENTER] * bin});
        estimate_refine(&best.tilt,
                        (struct estimate){settled[TILT] / DEGREE, step.errors[TILT] / DEGREE});
    }
    if (misfit < WORST_MISFIT)
        *pose = best;
    return SARTRE_OK;
}

/* Pairs of opposite parallel views. A half turn has only the one in which its ends meet. */
static sartre_status read_pairs(struct pyramid *pyramid, const struct page_reader *reader,
                                const struct arc *arc, struct error *error)
{
    const double movement = arc_shortfall(arc) * DEGREE * reader->columns / 2;
    const int bin = pyramid_bin(reader, FINEST_PIXELS, (int)ceil(BIN_FOR_MOVEMENT * movement));
    const double spare = arc->length - 180;
    const int pairs = (int)fmax(fmin(spare / arc->step + 1, MAX_PAIRS), 1);
    struct term terms[4 * MAX_PAIRS];
    int count = 0;
    for (int page = 0; page < 2 * pairs; page++) {
        const int pair = page / 2;
        const double angle = spare < 0 ? spare / 2 : spare * pair / pairs;
        const struct blend blend = arc_blend(arc, angle + 180 * (page % 2));
        terms[count++] = (struct term){page, arc->stations[blend.from].view, 1 - blend.fraction};
        terms[count++] = (struct term){page, arc->stations[blend.to].view, blend.fraction};
    }
    return bin > 0 ? pyramid_read(pyramid, reader, bin, terms, count, error) : SARTRE_OK;
}

/* The mean of a full turn, in which each view stands for half the gaps beside it. */
static sartre_status read_mean(struct pyramid *pyramid, const struct page_reader *reader,
                               const struct arc *arc, struct error *error)
{
    const int bin = pyramid_bin(reader, FINEST_PIXELS, 1), count = arc->count;
    if (bin == 0)
        return SARTRE_OK;
    struct term *terms;
    TRY(ALLOCATE(terms, count, error));
    for (int i = 0; i < count; i++) {
        const double gaps = circle_gap(arc->stations, count, i, 360) +
                            circle_gap(arc->stations, count, (i + count - 1) % count, 360);
        terms[i] = (struct term){i * PARTS / count, arc->stations[i].view, (float)(gaps / 720)};
    }
    const sartre_status status = pyramid_read(pyramid, reader, bin, terms, count, error);
    free(terms);
    TRY(status);
    struct image *mean = pyramid->levels;
    const int64_t all = image_count(mean), pixels = all / mean->pages;
    for (int64_t first = pixels; first < all; first += pixels)
        for (int64_t i = 0; i < pixels; i++)
            mean->values[i] += mean->values[first + i];
    mean->pages = 1;
    return SARTRE_OK;
}

sartre_status pose_by_mirror(const struct turning *scan, bool leaning, struct detector_pose *pose,
                             struct error *error)
{
    const struct page_reader *reader = &scan->projections;
    const bool has_pairs = scan->beam == BEAM_PARALLEL && !leaning;
    struct mirror mirror = {.middle_row = (reader->rows - 1) / 2.0};
    struct arc arc = {0};
    sartre_status status;
    ATTEMPT(arc_create(&arc, scan->angles, reader->pages, has_pairs ? MAX_DIMENSION : MOST_VIEWS,
                       error));
    if (arc.count < LEAST_VIEWS)
        goto clean_up;
    if (has_pairs && !arc_lacks_half_turn(&arc))
        ATTEMPT(read_pairs(&mirror.pyramid, reader, &arc, error));
    else if (arc.closed)
        ATTEMPT(read_mean(&mirror.pyramid, reader, &arc, error));
    if (mirror.pyramid.count > 0)
        ATTEMPT(descend(&mirror, pose, error));
    pose->tilt.error = hypot(pose->tilt.error, EXTRAPOLATED * arc_shortfall(&arc));
clean_up:
    arc_free(&arc);
    pyramid_free(&mirror.pyramid);
    return status;
}
