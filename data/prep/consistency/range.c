#include "data/prep/consistency/consistency.h"

#include "data/prep/consistency/range.h"
#include "data/threads.h"

enum { LEAST_VIEWS = 10, LEAST_COLUMNS = 16 };

/* Ranges are tried from LEAST_RANGE up to about 550 degrees, each RANGE_RATIO times the last. A
 * longer range fits only if it is hit almost exactly, so of those only the usual ones are tried. */
#define RANGE_RATIO 1.04
static const double LONG_RANGES[] = {540, 720, 1080};
enum { SHORT_RANGES = 50, RANGES = SHORT_RANGES + 2 * COUNT(LONG_RANGES) };

struct inquiry {
    const struct turning *scan;
    struct sketch sketch;
    struct image ends;
    struct trial profile[RANGES];
    bool near_full; /* a full turn fits so well that short ranges far from it are skipped */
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
    if (inquiry->near_full && index < SHORT_RANGES && fabs(range - 360) > 45) {
        inquiry->profile[index] = (struct trial){range, {1, 1, .moments.misfit = 1}};
        return SARTRE_OK;
    }
    return try_range(inquiry, range, &inquiry->profile[index], error);
}

/* Finds the range that fits best by conjugate rays or by moments, and refines it by bisection. */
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
    /* The arc starts at the first view, so that each pair's second side is later in the scan. */
    const struct arc arc = {stations, count, angles[count - 1], angles[1], true};
    struct image pairs = {0};
    sartre_status status = pairs_create(&pairs, &sketch->sinograms, &arc,
                                        (struct pairing){fan, SKETCHED_VIEWS, false}, error);
    if (status == SARTRE_OK)
        status = seam_repeat_by_pairs(&pairs, 360.0 / pairs.rows, fan.center, found, error);
    image_free(&pairs);
    return status;
}

/* Decides whether the last view lies at the very end of the turn, or one step before. The seam, the
 * pairs and the moments each vote, in standard errors. */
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
    /* There are so many pairs that a slight error in the geometry can make them falsely sure. So
     * they may vote for a repeat only if the seam does not speak against it. */
    const double by_pairs = chosen->seam.repeat > -1.5 ? best.repeat : fmin(best.repeat, 0);
    *repeats = chosen->seam.repeat + by_pairs + by_moments > 2.5;
    return SARTRE_OK;
}

static sartre_status find_in(const struct turning *scan, const struct bands *bands, int views,
                             struct ranging *found, struct error *error)
{
    struct inquiry inquiry = {.scan = scan};
    const struct image *lines = &inquiry.sketch.lines;
    sartre_status status;
    ATTEMPT(sketch_read(&inquiry.sketch, scan, bands, views, error));
    const double variety = lines_variety(lines);
    if (variety < LEAST_VARIETY)
        goto clean_up;
    struct hearing hearing = {.beam = scan->beam,
                              .variety = variety,
                              .noise = lines_misfit(lines, 1) / variety,
                              .recurrence = lines_misfit(lines, lines->rows / 2) / variety,
                              .flat = bands_are_flat(scan, bands)};
    if (hearing.noise > 0.8)
        goto clean_up;
    ATTEMPT(seam_read(scan, bands, &inquiry.ends, error));
    ATTEMPT(examine(&inquiry, 180, &hearing.half, error));
    ATTEMPT(examine(&inquiry, 360, &hearing.full, error));
    /* A symmetric object's parallel half turn can fit as well; `recurrence` tells it apart. */
    inquiry.near_full =
        hearing.full.seam.tight && hearing.full.misfits[BY_RAYS] < 0.05 && hearing.recurrence > 0.3;
    ATTEMPT(threads_try(RANGES, try_profile, &inquiry, error));
    ATTEMPT(find_best(&inquiry, BY_RAYS, &hearing.best[BY_RAYS], error));
    ATTEMPT(find_best(&inquiry, BY_MOMENTS, &hearing.best[BY_MOMENTS], error));
    hearing.offset =
        fabs(hearing.full.without.agreement.fan.center / scan->projections.columns - 0.5) > 1 / 6.0;

    const struct candidate *chosen = turn_shown(&hearing);
    if (chosen)
        *found = (struct ranging){DATA_DECIDES, chosen->turn, false, NAN};
    else if (!plain_turn_fits(&hearing))
        *found = (struct ranging){DATA_CONTRADICTS, found->turn, false, estimate_range(&hearing)};
    if (found->verdict != DATA_CONTRADICTS)
        ATTEMPT(judge_last_view(&inquiry, found->turn == 180 ? &hearing.half : &hearing.full,
                                halves_mirror(&hearing), &found->repeats, error));
clean_up:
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
    /* Tall bands have little noise, so half as many views will do. */
    TRY(find_in(scan, bands, bands->height < 4 ? SKETCHED_VIEWS : SKETCHED_VIEWS / 2 + 1, found,
                error));

    /* All rows are costly to read. They are tried if thin bands told nothing and there is motion or
     * the scan is small, and to check a contradiction on a cone, where thin bands can be wrong. */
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
