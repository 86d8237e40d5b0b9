#include "data/prep/consistency/center.h"

#include "data/prep/consistency/bands.h"
#include "data/prep/consistency/fit.h"
#include "data/threads.h"

/* Standard errors of the centre, in columns. */
#define CLOSE_ENOUGH 0.05
#define TOO_LOOSE 0.15

/* The misfit of mirror images with as much noise as signal. */
#define MOSTLY_NOISE 0.5

enum { LEAST_COLUMNS = 8, LEAST_VIEWS = 4, LEAST_VIEWS_TO_POOL = 80 };
enum { LEAST_PAIRS_FOR_DIRECTION = 8, MAX_BLUR = 4 };
enum { AS_GIVEN, NEGATED };

/* The most that is read. */
struct effort {
    int views, bands;
};

static const struct effort thorough = {720, 4}, quick = {180, 2};

/* The data, and what each direction of rotation makes of it. */
struct inquiry {
    const struct turning *scan;
    struct arc arc;
    struct image sinograms;
    struct rough_fit rough[2];
    struct close_fit close[2];
};

/* Negating the angles pairs the same rays as negating the fan does. */
static double spread_of(const struct turning *scan, int direction)
{
    if (scan->beam == BEAM_PARALLEL)
        return 0;
    return (direction == NEGATED ? -1 : 1) * scan->orbit.pixel / scan->orbit.sdd;
}

static sartre_status search(void *context, int direction, struct error *error)
{
    struct inquiry *inquiry = context;
    struct rough_fit *rough = &inquiry->rough[direction];
    const double spread = spread_of(inquiry->scan, direction);
    TRY(fit_roughly(&inquiry->sinograms, &inquiry->arc, spread, rough, error));
    return fit_closely(&inquiry->sinograms, &inquiry->arc, (struct fan){rough->center, spread},
                       rough->reach, 1, &inquiry->close[direction], error);
}

static bool lacks_half_turn(const struct arc *arc)
{
    return arc_shortfall(arc) > 1.5 * arc->step;
}

static bool is_mirrored(const struct rough_fit *rough, const struct close_fit *close)
{
    /* Chance correlations have a standard deviation of 1 / sqrt(samples). */
    return rough->misfit < MOSTLY_NOISE && (1 - close->misfit) * sqrt(close->samples) > 2;
}

static bool is_ambiguous(const struct rough_fit *rough)
{
    return rough->rival < 2 * rough->misfit;
}

/* Negated angles must fit well, and better by more than chance, interpolation or a few bad rays
 * could explain. Short of a full turn the directions compare different rays, which widens that. */
static bool is_reversed(const struct inquiry *inquiry)
{
    const struct close_fit *given = &inquiry->close[AS_GIVEN], *negated = &inquiry->close[NEGATED];
    const struct rough_fit *rough = &inquiry->rough[NEGATED];
    if (!is_mirrored(rough, negated) || is_ambiguous(rough) || isinf(negated->uncertainty))
        return false;
    const double margin = (inquiry->arc.closed ? 1.15 : 2) * exp(8 / sqrt(negated->samples));
    return given->misfit > margin * negated->misfit + 1e-3 &&
           given->median > sqrt(margin) * negated->median && given->rms > negated->rms;
}

static void judge_direction(const struct inquiry *inquiry, struct centering *found)
{
    if (inquiry->scan->beam == BEAM_PARALLEL || lacks_half_turn(&inquiry->arc) ||
        inquiry->close[NEGATED].pairs < LEAST_PAIRS_FOR_DIRECTION)
        return;
    found->misfit = inquiry->close[AS_GIVEN].rms;
    found->reversed_misfit = inquiry->close[NEGATED].rms;
    found->reversed = is_reversed(inquiry);
}

static const char *doubt_of(const struct inquiry *inquiry, int direction)
{
    const struct rough_fit *rough = &inquiry->rough[direction];
    const struct close_fit *close = &inquiry->close[direction];
    if (inquiry->arc.count < LEAST_VIEWS)
        return "there are too few views";
    if (lacks_half_turn(&inquiry->arc))
        return "the views span less than 180 degrees";
    if (!is_mirrored(rough, close))
        return "opposite views do not match at any centre";
    if (rough->at_edge)
        return "the best fit is at the edge of the range searched";
    if (is_ambiguous(rough))
        return "another centre fits nearly as well";
    if (close->disagreement > 1)
        return "detector rows disagree, as if the axis were tilted";
    if (close->uncertainty > TOO_LOOSE)
        return "the views are too noisy, too smooth or too few to place it closely";
    return NULL;
}

/* A parallel half turn meets its mirror image in a few views only. If those are noisy, the means
 * of neighbouring views do better, for as long as they do not blur the object by more. */
static sartre_status pool_views(struct inquiry *inquiry, struct error *error)
{
    struct close_fit *best = &inquiry->close[AS_GIVEN];
    while (best->pairs <= 2 && best->uncertainty > CLOSE_ENOUGH &&
           inquiry->arc.count >= LEAST_VIEWS_TO_POOL) {
        arc_halve(&inquiry->arc, &inquiry->sinograms);
        struct close_fit pooled;
        TRY(fit_closely(&inquiry->sinograms, &inquiry->arc, (struct fan){best->center, 0},
                        inquiry->rough[AS_GIVEN].reach, 1, &pooled, error));
        if (!(pooled.uncertainty < best->uncertainty))
            break;
        *best = pooled;
    }
    return SARTRE_OK;
}

/* Where the finest slopes hold much noise, as in a faint overlap, smoother ones do better. */
static sartre_status smooth_slopes(struct inquiry *inquiry, int direction, struct error *error)
{
    struct close_fit *best = &inquiry->close[direction];
    const struct rough_fit *rough = &inquiry->rough[direction];
    const struct fan fan = {rough->center, spread_of(inquiry->scan, direction)};
    for (int blur = 2; blur <= MAX_BLUR && best->misfit > MOSTLY_NOISE / 2; blur *= 2) {
        struct close_fit smoother;
        TRY(fit_closely(&inquiry->sinograms, &inquiry->arc, fan, rough->reach, blur, &smoother,
                        error));
        if (isinf(smoother.uncertainty) || smoother.misfit >= best->misfit)
            break;
        *best = smoother;
    }
    return SARTRE_OK;
}

static sartre_status inquire(struct inquiry *inquiry, struct effort effort, struct centering *found,
                             struct error *error)
{
    const struct turning *scan = inquiry->scan;
    TRY(arc_create(&inquiry->arc, scan->angles, scan->projections.pages, effort.views, error));
    if (scan->projections.columns < LEAST_COLUMNS || inquiry->arc.count < 2) {
        found->doubt = "there are too few columns or views";
        return SARTRE_OK;
    }
    TRY(bands_read(scan, &inquiry->arc, effort.bands, &inquiry->sinograms, error));
    const int last = scan->beam == BEAM_PARALLEL ? AS_GIVEN : NEGATED;
    TRY(threads_try(last + 1, search, inquiry, error));
    judge_direction(inquiry, found);
    const int direction = found->reversed ? NEGATED : AS_GIVEN;
    if (scan->beam == BEAM_PARALLEL && !lacks_half_turn(&inquiry->arc))
        TRY(pool_views(inquiry, error));
    if (inquiry->rough[direction].misfit < MOSTLY_NOISE)
        TRY(smooth_slopes(inquiry, direction, error));
    if (inquiry->rough[AS_GIVEN].misfit < 1)
        found->center = bands_to_center(scan, inquiry->close[AS_GIVEN].center);
    if (inquiry->rough[last].misfit < 1)
        found->reversed_center = bands_to_center(scan, inquiry->close[last].center);
    found->doubt = doubt_of(inquiry, direction);
    return SARTRE_OK;
}

static sartre_status find(const struct turning *scan, struct effort effort, struct centering *found,
                          struct error *error)
{
    const double middle = (scan->projections.columns - 1) / 2.0;
    *found = (struct centering){middle, NULL, false, middle, NAN, NAN};
    struct inquiry inquiry = {.scan = scan};
    const sartre_status status = inquire(&inquiry, effort, found, error);
    arc_free(&inquiry.arc);
    image_free(&inquiry.sinograms);
    return status;
}

sartre_status center_find(const struct turning *scan, struct centering *found, struct error *error)
{
    return find(scan, thorough, found, error);
}

sartre_status direction_check(const struct turning *scan, struct centering *found,
                              struct error *error)
{
    *found = (struct centering){.misfit = NAN, .reversed_misfit = NAN};
    if (scan->beam != BEAM_PARALLEL)
        TRY(find(scan, quick, found, error));
    found->center = found->reversed_center = scan->orbit.center;
    found->doubt = NULL;
    return SARTRE_OK;
}
