#include "data/prep/consistency/range.h"

#include "data/prep/consistency/seam.h"
#include "data/prep/consistency/sketch.h"
#include "data/threads.h"

enum { LEAST_VIEWS = 10, LEAST_COLUMNS = 16 };

/* Ranges are tried from LEAST_RANGE up to about 550 degrees, each RANGE_RATIO times the last.
 * Longer ones would fit only if hit more closely, so of those just the usual are tried. */
#define LEAST_RANGE 80.0
#define RANGE_RATIO 1.04
static const double LONG_RANGES[] = {540, 720, 1080};
enum { SHORT_RANGES = 50, RANGES = SHORT_RANGES + 2 * COUNT(LONG_RANGES) };

/* Degrees by which a stage may miss a half or a full turn. */
#define STAGE_ERROR 1.5

struct trial {
    double range;
    struct agreement agreement;
};

enum witness { BY_RAYS, BY_MOMENTS };

static double misfit_of(const struct trial *trial, enum witness witness)
{
    return witness == BY_RAYS ? trial->agreement.moving : trial->agreement.moments.misfit;
}

struct inquiry {
    const struct turning *scan;
    struct sketch sketch;
    struct image ends;
    struct trial profile[RANGES];
};

static sartre_status try_range(const struct inquiry *inquiry, double range, struct trial *trial,
                               struct error *error)
{
    double angles[SKETCHED_VIEWS];
    sketch_spread_views(&inquiry->sketch, range, angles);
    trial->range = range;
    return sketch_try(&inquiry->sketch, angles, &trial->agreement, error);
}

static sartre_status try_profile(void *context, int index, struct error *error)
{
    struct inquiry *inquiry = context;
    const double views = inquiry->scan->projections.pages;
    const double range = index < SHORT_RANGES ? LEAST_RANGE * pow(RANGE_RATIO, index)
                                              : LONG_RANGES[(index - SHORT_RANGES) / 2] * views /
                                                    (views - index % 2);
    return try_range(inquiry, range, &inquiry->profile[index], error);
}

/* The range that a witness likes best. */
static sartre_status find_best(const struct inquiry *inquiry, enum witness witness,
                               struct trial *best, struct error *error)
{
    *best = inquiry->profile[0];
    for (int i = 1; i < RANGES; i++)
        if (misfit_of(&inquiry->profile[i], witness) < misfit_of(best, witness))
            *best = inquiry->profile[i];
    for (int halving = 1; halving <= 4; halving++) {
        const double middle = best->range, ratio = pow(RANGE_RATIO, ldexp(1, -halving));
        for (int side = -1; side <= 1; side += 2) {
            struct trial trial;
            TRY(try_range(inquiry, middle * pow(ratio, side), &trial, error));
            *best = misfit_of(&trial, witness) < misfit_of(best, witness) ? trial : *best;
        }
    }
    return SARTRE_OK;
}

/* A half or a full turn, and all that speaks for it or against it. */
struct candidate {
    double turn;
    double misfits[2];          /* by each witness, the least among the following */
    double least, most;         /* the ranges that count as this turn */
    struct trial without, with; /* the last view */
    struct seam seam;
};

static sartre_status examine(const struct inquiry *inquiry, double turn,
                             struct candidate *candidate, struct error *error)
{
    const double step = turn / (inquiry->scan->projections.pages - 1);
    const double slack = fmax(STAGE_ERROR, step / 3);
    struct trial shorter, longer;
    *candidate =
        (struct candidate){.turn = turn, .least = turn - slack, .most = turn + step + slack};
    TRY(try_range(inquiry, turn, &candidate->without, error));
    TRY(try_range(inquiry, turn + step, &candidate->with, error));
    TRY(try_range(inquiry, candidate->least, &shorter, error));
    TRY(try_range(inquiry, candidate->most, &longer, error));
    for (enum witness witness = BY_RAYS; witness <= BY_MOMENTS; witness++)
        candidate->misfits[witness] = fmin(
            fmin(misfit_of(&candidate->without, witness), misfit_of(&candidate->with, witness)),
            fmin(misfit_of(&shorter, witness), misfit_of(&longer, witness)));
    /* The ends of a fan's half turn share too few rays for a seam. */
    if (turn == 180 && inquiry->scan->beam != BEAM_PARALLEL)
        return SARTRE_OK;
    return seam_judge(&inquiry->ends, step,
                      turn == 360 ? NAN : candidate->with.agreement.fan.center, &candidate->seam,
                      error);
}

static sartre_status repeat_by_pairs(const struct sketch *sketch, const struct candidate *full,
                                     struct fan fan, struct repetition *found, struct error *error)
{
    double angles[SKETCHED_VIEWS];
    struct station stations[SKETCHED_VIEWS];
    const int count = sketch->lines.rows;
    sketch_spread_views(sketch, (full->with.range + full->without.range) / 2, angles);
    for (int i = 0; i < count; i++)
        stations[i] = (struct station){angles[i], i};
    /* It starts at the first view, so that all second sides come from later in the scan. */
    const struct arc arc = {stations, count, angles[count - 1], angles[1], true};
    struct image pairs = {0};
    sartre_status status =
        pairs_create(&pairs, &sketch->sinograms, &arc, fan, SKETCHED_VIEWS, error);
    if (status == SARTRE_OK)
        status = seam_repeat_by_pairs(&pairs, 360.0 / pairs.rows, fan.center, found, error);
    image_free(&pairs);
    return status;
}

/* Whether the last view is at the end of the turn. Each witness gives its lead in standard errors.
 */
static sartre_status judge_last_view(const struct inquiry *inquiry, const struct candidate *chosen,
                                     bool mirrored, bool *repeats, struct error *error)
{
    const double with = misfit_of(&chosen->with, BY_MOMENTS);
    const double without = misfit_of(&chosen->without, BY_MOMENTS);
    struct fan fan = chosen->without.agreement.fan;
    struct repetition best = {0, INFINITY};
    const int directions = chosen->turn == 180 || !mirrored ? 0 : fan.spread == 0 ? 1 : 2;
    for (int i = 0; i < directions; i++) {
        struct repetition found;
        TRY(repeat_by_pairs(&inquiry->sketch, chosen, fan, &found, error));
        best = found.misfit < best.misfit ? found : best;
        fan.spread = -fan.spread;
    }
    const double gain = (without - with) / fmax(fmin(with, without), 1e-9);
    const double by_moments =
        copysign(sqrt(fabs(gain) * chosen->with.agreement.moments.samples), gain);
    /* Pairs are many, so that a slight fault of the geometry can make them sure; they need the seam
     * on their side. */
    const double by_pairs = chosen->seam.repeat > -1.5 ? best.repeat : fmin(best.repeat, 0);
    *repeats = chosen->seam.repeat + by_pairs + by_moments > 2.5;
    return SARTRE_OK;
}

struct hearing {
    enum beam beam;
    struct candidate half, full;
    struct trial best[2]; /* by each witness */
    double variety;       /* the misfit of unrelated views */
    double noise;         /* that of neighbouring views, as a share of it */
    double recurrence;    /* and that of views half the scan apart, unmirrored */
    bool flat;            /* see bands_are_flat */
    bool offset; /* in a full turn, the axis would be outside the detector's middle third */
};

/* Whether a witness finds a range that fits well, and far better than the candidate. */
static bool is_beaten(const struct hearing *hearing, const struct candidate *candidate,
                      enum witness witness)
{
    const double own = candidate->misfits[witness];
    const double best = misfit_of(&hearing->best[witness], witness);
    const double range = hearing->best[witness].range;
    if (range >= candidate->least && range <= candidate->most)
        return false;
    const bool long_overlap = range > 215;
    const double well = candidate->seam.shut || !long_overlap ? 0.1 : 0.2 + 0.6 * hearing->noise;
    return witness == BY_RAYS ? best < well && own > 2.5 * best + 0.002
                              : best < 0.03 && own > 5 * best + 0.002;
}

/* Whether the first half of the scan is the mirror image of the second. */
static bool is_mirrored(const struct hearing *hearing)
{
    const struct candidate *full = &hearing->full;
    const bool is_best = fabs(hearing->best[BY_RAYS].range - full->turn) < 15 && !full->seam.open;
    return full->misfits[BY_RAYS] < (is_best ? 0.35 : 0.15) + 0.6 * hearing->noise;
}

static bool full_turn_fits(const struct hearing *hearing)
{
    const struct candidate *full = &hearing->full;
    const double moving = full->misfits[BY_RAYS];
    const bool unmirrored = hearing->flat && moving > 0.4 + 1.5 * hearing->noise &&
                            full->without.agreement.whole > hearing->variety / 4;
    /* Three turns have the mirror images of one. */
    const bool moments_count = !is_mirrored(hearing) || hearing->best[BY_MOMENTS].range > 500;
    return !(full->seam.open && moving > 0.02) && !unmirrored &&
           !is_beaten(hearing, full, BY_RAYS) &&
           !(moments_count && is_beaten(hearing, full, BY_MOMENTS));
}

/* An object with a fourfold symmetry about the axis seems to turn fully in a half turn. */
static bool may_be_fourfold(const struct hearing *hearing)
{
    const struct candidate *half = &hearing->half, *full = &hearing->full;
    return hearing->beam == BEAM_PARALLEL && !hearing->offset && is_mirrored(hearing) &&
           hearing->recurrence < 1.3 * full->misfits[BY_RAYS] + hearing->noise / 2 &&
           half->misfits[BY_MOMENTS] < 2 * full->misfits[BY_MOMENTS] + 0.01;
}

static bool half_turn_fits(const struct hearing *hearing)
{
    const struct candidate *half = &hearing->half;
    /* Opposite views within the scan speak against it. But where its seam fits, a plain object such
     * as one ball can mimic those over a part of a turn. */
    const double mimicked = half->seam.tight ? 300 : half->seam.shut ? 240 : 0;
    const struct trial *rival = &hearing->best[BY_RAYS];
    const bool overlaps = hearing->beam == BEAM_PARALLEL && is_beaten(hearing, half, BY_RAYS) &&
                          !may_be_fourfold(hearing) && rival->range >= mimicked &&
                          misfit_of(rival, BY_MOMENTS) < 5 * half->misfits[BY_MOMENTS] + 0.002;
    return !half->seam.open && !overlaps && !is_beaten(hearing, half, BY_MOMENTS);
}

/* The turn that the data shows, or NULL. */
static const struct candidate *choose(const struct hearing *hearing)
{
    const struct candidate *half = &hearing->half, *full = &hearing->full;
    const bool parallel = hearing->beam == BEAM_PARALLEL;
    const double moments = half->misfits[BY_MOMENTS];
    const bool half_shown =
        parallel ? half->seam.shut || moments < 0.03
                 : moments < fmin(0.03, 1.5 * misfit_of(&hearing->best[BY_MOMENTS], BY_MOMENTS));
    const bool half_holds = half_shown && half_turn_fits(hearing);
    /* A turn closes even where it has no mirror images: off a cone's central plane, or with nothing
     * that moves in an offset detector's overlap. */
    const bool closes = full->seam.shut &&
                        (!half_holds || !parallel ||
                         (hearing->offset && full->without.agreement.whole < hearing->variety / 8));
    if (full_turn_fits(hearing) &&
        (is_mirrored(hearing)
             ? !(half_holds && may_be_fourfold(hearing))
             : closes && (!parallel || hearing->offset || !half_turn_fits(hearing))))
        return full;
    return half_holds ? half : NULL;
}

static double estimate_range(const struct hearing *hearing)
{
    const struct trial *rays = &hearing->best[BY_RAYS], *moments = &hearing->best[BY_MOMENTS];
    if (misfit_of(rays, BY_RAYS) < 0.05 && rays->range > 220)
        return rays->range;
    return misfit_of(moments, BY_MOMENTS) < 0.01 && moments->range > 1.1 * LEAST_RANGE
               ? moments->range
               : NAN;
}

static sartre_status inquire(struct inquiry *inquiry, const struct bands *bands, int views,
                             struct ranging *found, struct error *error)
{
    const struct turning *scan = inquiry->scan;
    const struct image *lines = &inquiry->sketch.lines;
    TRY(sketch_read(&inquiry->sketch, scan, bands, views, error));
    const double variety = lines_variety(lines);
    /* Less than this is the rounding of a round object's values. */
    if (variety < 1e-6)
        return SARTRE_OK;
    struct hearing hearing = {.beam = scan->beam,
                              .variety = variety,
                              .noise = lines_misfit(lines, 1) / variety,
                              .recurrence = lines_misfit(lines, lines->rows / 2) / variety,
                              .flat = bands_are_flat(scan, bands)};
    if (hearing.noise > 0.8)
        return SARTRE_OK;
    TRY(seam_read(scan, bands, &inquiry->ends, error));
    TRY(examine(inquiry, 180, &hearing.half, error));
    TRY(examine(inquiry, 360, &hearing.full, error));
    TRY(threads_try(RANGES, try_profile, inquiry, error));
    TRY(find_best(inquiry, BY_RAYS, &hearing.best[BY_RAYS], error));
    TRY(find_best(inquiry, BY_MOMENTS, &hearing.best[BY_MOMENTS], error));
    hearing.offset =
        fabs(hearing.full.without.agreement.fan.center / scan->projections.columns - 0.5) > 1 / 6.0;

    const struct candidate *chosen = choose(&hearing);
    if (chosen)
        *found = (struct ranging){DATA_DECIDES, chosen->turn, false, NAN};
    else if (!(scan->beam == BEAM_PARALLEL ? half_turn_fits : full_turn_fits)(&hearing))
        *found = (struct ranging){DATA_CONTRADICTS, found->turn, false, estimate_range(&hearing)};
    if (found->verdict != DATA_CONTRADICTS)
        TRY(judge_last_view(inquiry, found->turn == 180 ? &hearing.half : &hearing.full,
                            is_mirrored(&hearing), &found->repeats, error));
    return SARTRE_OK;
}

static sartre_status find_in(const struct turning *scan, const struct bands *bands, int views,
                             struct ranging *found, struct error *error)
{
    struct inquiry inquiry = {.scan = scan};
    const sartre_status status = inquire(&inquiry, bands, views, found, error);
    sketch_free(&inquiry.sketch);
    image_free(&inquiry.ends);
    return status;
}

sartre_status range_find(const struct turning *scan, const struct bands *bands,
                         struct ranging *found, struct error *error)
{
    const struct ranging plain = {DATA_SILENT, scan->beam == BEAM_PARALLEL ? 180 : 360, false, NAN};
    *found = plain;
    if (scan->projections.pages < LEAST_VIEWS || scan->projections.columns < LEAST_COLUMNS)
        return SARTRE_OK;
    TRY(find_in(scan, bands, SKETCHED_VIEWS, found, error));

    /* All rows are dear to read, so they only help where there is motion that thin bands could not
     * follow, or where the scan is small. A cone's thin bands can also be wrong. */
    const struct bands all = bands_whole(scan);
    const int views = bands_whole_views(scan);
    const bool hopeful = found->verdict == DATA_SILENT
                             ? bands->motion || views >= SKETCHED_VIEWS / 2
                             : found->verdict == DATA_CONTRADICTS && scan->beam == BEAM_CONE;
    if (!hopeful || all.count == 0)
        return SARTRE_OK;
    struct ranging whole = plain;
    TRY(find_in(scan, &all, views, &whole, error));
    *found = found->verdict == DATA_SILENT || whole.verdict == DATA_DECIDES ? whole : *found;
    return SARTRE_OK;
}

double ranging_end(const struct ranging *found, int views)
{
    return found->repeats ? found->turn * views / (views - 1) : found->turn;
}
