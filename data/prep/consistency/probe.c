/* Chooses the bands of the detector that tell the most about a scan's geometry. */
#include "data/prep/consistency/bands.h"

#include "data/prep/consistency/arc.h"

enum { PROBED_VIEWS = 5, MAX_HEIGHT = 6 };

/* If a view's rows can be had only by loading them for all views, as from sinograms, only
 * CACHED_CANDIDATES bands are probed, unless the whole scan takes at most WHOLE_CACHE_BYTES. */
enum { CACHED_CANDIDATES = 9, WHOLE_CACHE_BYTES = 64 << 20 };

/* A cone's band that is this many degrees from the source's plane gets half its merit. */
#define CONE_TOLERANCE 1.0

/* Lists bands that are spread evenly and share no row. One of them holds the source's plane. */
static struct bands list_candidates(const struct turning *scan)
{
    const struct page_reader *reader = &scan->projections;
    struct bands all = {.height = MIN(divide_up(reader->rows, 64), MAX_HEIGHT)};
    const int last = reader->rows - all.height;
    const bool few =
        reader->memory.cache && reader->memory.row_bytes * reader->rows > WHOLE_CACHE_BYTES;
    const int pitch =
        MAX(all.height, divide_up(reader->rows, few ? CACHED_CANDIDATES : MAX_CANDIDATES));
    const double home = scan->beam == BEAM_CONE ? scan->orbit.center_row : (reader->rows - 1) / 2.0;
    const int anchor = (int)fmin(fmax(round(home - (all.height - 1) / 2.0), 0), last);
    for (int top = anchor % pitch; top <= last; top += pitch)
        all.tops[all.count++] = top;
    return all;
}

/* How sharp a band is, as sums of products of two overlapping slopes that share no pixel. The
 * object's edges add to these sums, but noise and stripes do not. */
struct sharpness {
    double whole, moving; /* of the views, and of the differences between views */
    double chance;        /* the variance that noise gives `moving` */
};

static struct sharpness sharpness_of(const struct image *lines, int band)
{
    const int lag = MAX(4, lines->columns / 128);
    struct sharpness sum = {0, 0, 0};
    for (int view = 0; view < lines->rows; view++) {
        const float *line = image_row(lines, band, view);
        const float *other = image_row(lines, band, (view + 1) % lines->rows);
        for (int i = 0, j = lag / 2; j + lag < lines->columns; i++, j++) {
            const double first = line[i + lag] - line[i], second = line[j + lag] - line[j];
            const double moving =
                (first - (other[i + lag] - other[i])) * (second - (other[j + lag] - other[j]));
            if (!isnan(moving))
                sum = (struct sharpness){sum.whole + first * second, sum.moving + moving,
                                         sum.chance + moving * moving};
        }
    }
    return sum;
}

/* The slope of a cone's rays in the middle of a band. */
static double climb_of(const struct turning *scan, int top, int height)
{
    const double rows = top + (height - 1) / 2.0 - scan->orbit.center_row;
    return scan->beam == BEAM_CONE ? rows * turning_spread(scan) : 0;
}

/* Keeps the best candidates, except those far poorer than the first. Away from the source's plane,
 * conjugate rays of a cone cross different parts of the object, so those bands count less. So do
 * bands beside one that is kept, since they would show no tilt. */
static struct bands keep_best(const struct turning *scan, const struct bands *all,
                              const struct image *probes)
{
    struct bands kept = {.height = all->height};
    double merits[MAX_CANDIDATES] = {0}, least = 0;
    bool chosen[MAX_CANDIDATES] = {0};
    for (int i = 0; i < all->count; i++) {
        const struct sharpness own = sharpness_of(probes, i);
        const double climb = climb_of(scan, all->tops[i], all->height) / (CONE_TOLERANCE * DEGREE);
        merits[i] = (fmax(own.whole, 0) + fmax(own.moving, 0)) / (1 + climb * climb);
        least = fmax(least, merits[i] / 8);
        kept.motion |= own.moving > 5 * sqrt(own.chance) && own.moving > 1e-4 * own.whole;
    }
    for (int count = 0; count < MIN(MAX_BANDS, all->count); count++) {
        int best = -1;
        for (int i = 0; i < all->count; i++)
            best = !chosen[i] && (best < 0 || merits[i] > merits[best]) ? i : best;
        if (merits[best] < least)
            break;
        chosen[best] = true;
        for (int i = 0; i < all->count; i++)
            merits[i] *= 1 - 0.5 / (1 + pow(8.0 * (i - best) / all->count, 2));
    }
    for (int i = 0; i < all->count; i++)
        if (chosen[i])
            kept.tops[kept.count++] = all->tops[i];
    return kept;
}

/* Spreads the probed views by angle, if known, so that the order of the files does not matter. */
static sartre_status choose_views(const struct turning *scan, struct station *probed,
                                  struct error *error)
{
    struct arc arc = {0};
    const int count = scan->projections.pages;
    if (scan->angles)
        TRY(arc_create(&arc, scan->angles, count, count, error));
    for (int i = 0; i < PROBED_VIEWS; i++)
        probed[i] = arc.count >= PROBED_VIEWS ? arc.stations[i * arc.count / PROBED_VIEWS]
                                              : (struct station){.view = i * count / PROBED_VIEWS};
    arc_free(&arc);
    return SARTRE_OK;
}

sartre_status bands_choose(const struct turning *scan, struct bands *bands, struct error *error)
{
    const struct bands all = list_candidates(scan);
    struct station probed[PROBED_VIEWS];
    TRY(choose_views(scan, probed, error));
    struct image probes = {0};
    const sartre_status status = bands_read(scan, &all, probed, PROBED_VIEWS, &probes, error);
    if (status == SARTRE_OK)
        *bands = keep_best(scan, &all, &probes);
    image_free(&probes);
    return status;
}

struct bands bands_whole(const struct turning *scan)
{
    const struct page_reader *reader = &scan->projections;
    const bool fits = reader->memory.row_bytes * reader->rows <= WHOLE_CACHE_BYTES;
    return (struct bands){.count = reader->rows > MAX_BANDS && fits, .height = reader->rows};
}

int bands_whole_views(const struct turning *scan)
{
    const int64_t affordable =
        (32 << 20) / ((int64_t)scan->projections.columns * scan->projections.rows);
    return (int)MIN(MAX(affordable, 32), 180);
}

bool bands_are_flat(const struct turning *scan, const struct bands *bands)
{
    bool flat = true;
    for (int i = 0; i < bands->count; i++)
        flat &= fabs(climb_of(scan, bands->tops[i], bands->height)) * scan->projections.columns < 2;
    return flat || bands->height == scan->projections.rows;
}
