#include "data/prep/strays.h"

#include "data/prep/order.h"

#include <math.h>
#include <stdlib.h>

/* A difference below `least` is drift, and one above `most` never is. In between, a frame is a
 * stray if it differs far more than three quarters of the frames do. */
struct limits {
    float least, most;
};

/* As fractions of the open beam. A detector's drift and its afterglow reach about 1%. */
static const struct limits LIGHT_IN_DARK = {0.02F, 0.1F};
/* As log ratios. A storage ring's current may fall by a fifth during a scan, but not by half. */
static const struct limits DIMMING = {0.25F, 0.7F};
/* As log ratios along a row. A monochromator's stripes change more, but from row to row. */
static const struct limits SHADOW = {0.03F, 0.2F};

enum { FAR_MORE = 8, STANDARD_ERRORS = 8, LEAST_TILE_WIDTH = 8 };

static float bend_at(const float *values, int i)
{
    return values[i] - 2 * values[i - 1] + values[i - 2];
}

/* A pixel's standard deviation, from second differences, which the beam's profile does not raise.
 * The pixels' own gains do raise them, but cancel between two like frames. */
static float noise_in(const struct image *rows, int frame, struct span columns)
{
    const float bend_a_deviation = 1.95F; /* the mean size, for normal noise */
    float own = 0, between = 0, count = 0;
    for (int row = 0; row < rows->rows; row++)
        for (int i = MAX(columns.first, 2); i < columns.end; i++) {
            const float bend = bend_at(image_row(rows, frame, row), i);
            const float next = bend_at(image_row(rows, (frame + 1) % rows->pages, row), i);
            if (isfinite(bend))
                own += fabsf(bend), between += fabsf(bend - next) / sqrtf(2), count++;
        }
    return (between > 0 ? fminf(own, between) : own) / count / bend_a_deviation;
}

static float measure_tile(const struct image *rows, int frame, struct span columns, float *room,
                          float *noise)
{
    int count = 0;
    for (int row = 0; row < rows->rows; row++)
        FOR_SPAN (column, columns)
            if (isfinite(image_row(rows, frame, row)[column]))
                room[count++] = image_row(rows, frame, row)[column];
    /* The middle half's mean is blind to hot pixels, and scatters 1.1 times as much as the mean. */
    *noise = 1.1F * noise_in(rows, frame, columns) / sqrtf((float)count);
    return count > 0 ? order_middle_half(room, count).mean : NAN;
}

sartre_status maps_measure(const struct frame_maps *maps, int band, const struct image *rows,
                           struct error *error)
{
    const int across = MAX(MIN(rows->columns / LEAST_TILE_WIDTH, MAP_ACROSS), 1);
    float *room;
    TRY(ALLOCATE(room, (int64_t)rows->rows * rows->columns, error));
    for (int frame = 0; frame < maps->count; frame++) {
        struct frame_map *map = &maps->list[frame];
        for (int i = 0; band == 0 && i < MAP_TILES; i++)
            map->tiles[i] = NAN;
        float noises[MAP_ACROSS];
        for (int i = 0; i < across; i++) {
            const struct span columns = {i * rows->columns / across,
                                         (i + 1) * rows->columns / across};
            map->tiles[band * MAP_ACROSS + i] =
                measure_tile(rows, frame, columns, room, &noises[i]);
        }
        map->noise = fmaxf(map->noise, order_median_in(noises, across, (struct span){0, across}));
    }
    free(room);
    return SARTRE_OK;
}

float map_peak(const struct frame_map *map)
{
    float peak = NAN;
    for (int i = 0; i < MAP_TILES; i++)
        peak = fmaxf(peak, map->tiles[i]);
    return peak;
}

static float map_mean(const struct frame_map *map)
{
    float sum = 0, count = 0;
    for (int i = 0; i < MAP_TILES; i++)
        if (!isnan(map->tiles[i]))
            sum += map->tiles[i], count++;
    return sum / count;
}

/* The brightest frame if `sign` is 1, and the dimmest if it is -1. */
static const struct frame_map *extreme(const struct frame_maps *maps, float sign)
{
    const struct frame_map *found = maps->list;
    for (const struct frame_map *map = maps->list; map < maps->list + maps->count; map++)
        if (isnan(map_mean(found)) || sign * map_mean(map) > sign * map_mean(found))
            found = map;
    return found;
}

/* The frame nearest to the tiles' medians. If two halves differ, a sign of 1 takes the brighter. */
static const struct frame_map *typical(const struct frame_maps *maps, float sign, float *room)
{
    float medians[MAP_TILES];
    for (int i = 0; i < MAP_TILES; i++) {
        int count = 0;
        for (int frame = 0; frame < maps->count; frame++)
            if (!isnan(maps->list[frame].tiles[i]))
                room[count++] = sign * maps->list[frame].tiles[i];
        medians[i] = count > 0 ? sign * order_median(room, count) : NAN;
    }
    const struct frame_map *found = maps->list;
    float least = INFINITY;
    for (const struct frame_map *map = maps->list; map < maps->list + maps->count; map++) {
        struct frame_map distances;
        for (int i = 0; i < MAP_TILES; i++)
            distances.tiles[i] = fabsf(map->tiles[i] - medians[i]);
        if (map_mean(&distances) < least)
            least = map_mean(&distances), found = map;
    }
    return found;
}

/* The difference above which a frame is a stray. Reorders `differences`. Two frames cannot show
 * which difference is usual, so they get the widest limit. */
static float limit_of(float *differences, int count, struct limits limits)
{
    if (count < 3)
        return limits.most;
    const float usual = order_rank(differences, count, 3 * (count - 1) / 4);
    return fminf(fmaxf(FAR_MORE * usual, limits.least), limits.most);
}

static float tolerance(const struct frame_map *a, const struct frame_map *b)
{
    return STANDARD_ERRORS * hypotf(a->noise, b->noise);
}

static float largest_difference(const struct frame_map *a, const struct frame_map *b)
{
    float largest = 0;
    for (int i = 0; i < MAP_TILES; i++)
        largest = fmaxf(largest, fabsf(a->tiles[i] - b->tiles[i]) - tolerance(a, b));
    return largest;
}

/* Marks the stray darks, and returns the map of a true dark. */
static const struct frame_map *mark_darks(const struct frame_maps *darks, float open, float *room)
{
    const struct frame_map *dimmest = extreme(darks, -1), *model = typical(darks, -1, room);
    /* If most frames are lit, the dimmest is the true dark. All zeros may be a lost frame. */
    const float lit = map_peak(dimmest) != 0 ? LIGHT_IN_DARK.most : 0.5F;
    if (largest_difference(model, dimmest) > lit * (open - map_mean(dimmest)))
        model = dimmest;
    const float beam = open - map_mean(model);
    if (!(beam > 0))
        return model;
    for (int frame = 0; frame < darks->count; frame++)
        room[frame] = largest_difference(&darks->list[frame], model) / beam;
    const float limit = limit_of(room, darks->count, LIGHT_IN_DARK);
    for (int frame = 0; frame < darks->count; frame++)
        darks->list[frame].stray = largest_difference(&darks->list[frame], model) / beam > limit;
    return model;
}

/* The log ratios of a flat to the model flat, as far as they exceed the noise. */
struct ratios {
    float level; /* of the whole frame */
    float high;  /* the largest of any tile */
    float depth; /* the greatest range along a band */
    float band;  /* the largest of any tile in the dimmest band */
};

/* The beam's dim rim is left out, since it changes most when the beam moves. */
static struct ratios compare(const struct frame_map *flat, const struct frame_map *model,
                             const struct frame_map *dark)
{
    const float noise = tolerance(flat, model) / 2, least = 1e-6F;
    const float rim = 0.3F * (map_peak(model) - map_mean(dark));
    struct ratios ratios = {0, -INFINITY, 0, INFINITY};
    float sum = 0, model_sum = 0, count = 0;
    for (int first = 0; first < MAP_TILES; first += MAP_ACROSS) {
        float low = INFINITY, high = least;
        for (int i = first; i < first + MAP_ACROSS; i++) {
            const float got = flat->tiles[i] - dark->tiles[i],
                        open = model->tiles[i] - dark->tiles[i];
            if (isnan(got) || !(open > rim))
                continue;
            sum += got, model_sum += open, count++;
            low = fminf(low, fmaxf((got + noise) / open, least));
            high = fmaxf(high, (got - noise) / open);
        }
        ratios.high = fmaxf(ratios.high, logf(high));
        ratios.depth = fmaxf(ratios.depth, logf(high) - logf(low));
        if (isfinite(low))
            ratios.band = fminf(ratios.band, logf(high));
    }
    if (fabsf(sum - model_sum) > 2 * noise * sqrtf(count))
        ratios.level = logf(fmaxf(sum / model_sum, least));
    return ratios;
}

/* An object only darkens, whereas a beam that moves also brightens. A faint shadow must also have
 * the open beam beside it, or it may be a beam that has moved and faded. */
static bool is_shadowed(struct ratios ratios, float limit)
{
    return ratios.depth > limit && ratios.high < ratios.depth / 3 &&
           (ratios.depth > SHADOW.most || ratios.high > -ratios.depth / 2);
}

/* Whole rows lack most of the beam and no others have gained it, as when a shutter or a holder is
 * in the way or the readout was cut short. */
static bool has_dim_rows(struct ratios ratios)
{
    return ratios.band < -DIMMING.most && fabsf(ratios.high) < SHADOW.most;
}

static bool shows_beam(const struct frame_map *flat, const struct frame_map *dark)
{
    float tiles = 0;
    for (int i = 0; i < MAP_TILES; i++)
        tiles += isnan(flat->tiles[i]) ? 0 : 1;
    return !(map_mean(flat) - map_mean(dark) <=
             2 * hypotf(flat->noise, dark->noise) / sqrtf(tiles));
}

/* A frame whose log ratio to a flat is below this, a tenth of the brightness, is a dark. */
static const float UNLIT = -2.3F;

static enum strays_verdict mark_flats(const struct frame_maps *flats, const struct frame_map *dark,
                                      float *room)
{
    const struct frame_map *brightest = extreme(flats, 1), *model = typical(flats, 1, room);
    /* If most frames are dark, or are the brightest plus a shadow, the brightest is the model. */
    const struct ratios majority = compare(model, brightest, dark);
    if (majority.level < UNLIT ||
        (is_shadowed(majority, SHADOW.most) && majority.high > -DIMMING.least &&
         majority.level < -SHADOW.least))
        model = brightest;
    if (!shows_beam(model, dark))
        return STRAYS_NO_BEAM;
    for (int frame = 0; frame < flats->count; frame++)
        room[frame] = fabsf(compare(&flats->list[frame], model, dark).level);
    const float dimming = limit_of(room, flats->count, DIMMING);
    for (int frame = 0; frame < flats->count; frame++)
        room[frame] = compare(&flats->list[frame], model, dark).depth;
    const float shadow = limit_of(room, flats->count, SHADOW);
    int kept = 0, other_beam = 0;
    for (struct frame_map *flat = flats->list; flat < flats->list + flats->count; flat++) {
        const struct ratios ratios = compare(flat, model, dark);
        const bool shadowed = is_shadowed(ratios, shadow) || has_dim_rows(ratios);
        flat->stray = shadowed || fabsf(ratios.level) > dimming;
        kept += !flat->stray;
        other_beam += flat->stray && !shadowed && ratios.level > UNLIT;
    }
    return other_beam >= kept ? STRAYS_SPLIT : STRAYS_MARKED;
}

sartre_status strays_find(const struct frame_maps *flats, const struct frame_maps *darks,
                          float white, enum strays_verdict *verdict, struct error *error)
{
    float *room;
    TRY(ALLOCATE(room, MAX(flats->count, darks->count) + 1, error));
    const float open = flats->count > 0 ? map_peak(extreme(flats, 1)) : white;
    const struct frame_map none = {0};
    const struct frame_map *dark = darks->count > 0 ? mark_darks(darks, open, room) : &none;
    *verdict = flats->count > 0 ? mark_flats(flats, dark, room) : STRAYS_MARKED;
    free(room);
    return SARTRE_OK;
}
