#include "data/prep/consistency/sketch.h"

#include <string.h>

enum { SKETCHED_PAIRS = 18 };

/* Over fewer degrees than this, the moving parts of two views can match by chance. */
#define LEAST_OVERLAP 12.0

/* A penalty on the moving parts' misfit if their best centre is not that of the whole views. The
 * difference may be due to an uneven beam, but is more often chance. */
#define ELSEWHERE 0.2

sartre_status sketch_read(struct sketch *sketch, const struct turning *scan,
                          const struct bands *bands, int views, struct error *error)
{
    const int pages = scan->projections.pages, count = MIN(pages, MIN(views, SKETCHED_VIEWS));
    const int bin = divide_up(scan->projections.columns, SKETCHED_COLUMNS);
    *sketch = (struct sketch){.bin = bin,
                              .spread = bin * turning_spread(scan),
                              .center = (scan->orbit.center + 0.5) / bin - 0.5};
    struct station stations[SKETCHED_VIEWS];
    for (int i = 0; i < count; i++) {
        sketch->views[i] = i * (pages - 1) / MAX(count - 1, 1);
        stations[i] = (struct station){.view = sketch->views[i]};
    }
    TRY(bands_read(scan, bands, stations, count, &sketch->sinograms, error));
    for (int band = 0; band < bands->count; band++)
        TRY(clean_stripes(&sketch->sinograms, band, error));
    return pairs_bin(&sketch->sinograms, bin, &sketch->lines, error);
}

void sketch_free(struct sketch *sketch)
{
    image_free(&sketch->sinograms);
    image_free(&sketch->lines);
}

void sketch_spread_views(const struct sketch *sketch, double range, double angles[SKETCHED_VIEWS])
{
    const int count = sketch->lines.rows;
    for (int i = 0; i < count; i++)
        angles[i] = range * sketch->views[i] / (sketch->views[count - 1] + 1);
}

static struct fan unbinned(const struct sketch *sketch, struct fan fan)
{
    return (struct fan){(fan.center + 0.5) * sketch->bin - 0.5, fan.spread / sketch->bin};
}

static sartre_status try_direction(const struct sketch *sketch, const struct image *sinograms,
                                   const struct arc *arc, double spread, struct agreement *best,
                                   struct error *error)
{
    struct pairing pairing = {{sketch->center, spread}, SKETCHED_PAIRS, false};
    struct rough_fit rough;
    struct moments_fit moments;
    TRY(moments_fit(sinograms, arc, pairing.fan, &moments, error));
    if (moments.usable && moments.misfit <= best->moments.misfit)
        best->moments = moments;
    if (arc_lacks_half_turn(arc))
        return SARTRE_OK;
    TRY(fit_roughly(sinograms, arc, pairing, &rough, error));
    pairing.fan.center = rough.center;
    if (rough.misfit < best->whole) {
        best->whole = rough.misfit;
        best->fan = unbinned(sketch, pairing.fan);
    }
    if (arc->length < 180 + fmax(LEAST_OVERLAP, 4 * arc->length / arc->count))
        return SARTRE_OK;
    pairing.moving = true;
    TRY(fit_roughly(sinograms, arc, pairing, &rough, error));
    best->moving = fmin(best->moving, fmin(rough.assumed, rough.misfit + ELSEWHERE));
    return SARTRE_OK;
}

sartre_status sketch_try(const struct sketch *sketch, const double *angles,
                         struct agreement *agreement, struct error *error)
{
    *agreement = (struct agreement){
        1, 1, unbinned(sketch, (struct fan){sketch->center, sketch->spread}), .moments.misfit = 1};
    const struct image *lines = &sketch->lines;
    struct arc arc = {0};
    struct image sorted = {0};
    sartre_status status;
    ATTEMPT(arc_create(&arc, angles, lines->rows, 2 * SKETCHED_VIEWS, error));
    ATTEMPT(image_create(&sorted, lines->columns, arc.count, lines->pages, error));
    for (int band = 0; band < lines->pages; band++)
        for (int i = 0; i < arc.count; i++)
            memcpy(image_row(&sorted, band, i), image_row(lines, band, arc.stations[i].view),
                   sizeof(float) * (size_t)lines->columns);
    const int directions = arc.count < 4 || sorted.columns < 8 ? 0 : sketch->spread == 0 ? 1 : 2;
    for (int i = 0; i < directions; i++)
        ATTEMPT(
            try_direction(sketch, &sorted, &arc, (1 - 2 * i) * sketch->spread, agreement, error));
clean_up:
    arc_free(&arc);
    image_free(&sorted);
    return status;
}

double lines_misfit(const struct image *lines, int lag)
{
    struct match sum = {0, 0, 0};
    for (int band = 0; band < lines->pages; band++)
        for (int view = 0; view + lag < lines->rows; view++)
            sum = match_add(sum, match_alike(image_row(lines, band, view),
                                             image_row(lines, band, view + lag), lines->columns));
    return match_misfit(sum);
}

double lines_variety(const struct image *lines)
{
    double most = 0;
    for (int lag = 1; lag <= lines->rows / 2; lag += 1 + lag / 2)
        most = fmax(most, lines_misfit(lines, lag));
    return most;
}
