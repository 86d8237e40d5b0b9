#include "data/prep/consistency/search.h"

#include "data/prep/consistency/sketch.h"
#include "data/threads.h"

#include <string.h>

/* Standard errors of the centre, in columns: one that needs no refining, and a doubtful one. */
#define CLOSE_ENOUGH 0.05
#define TOO_LOOSE 0.15

/* The centre's error for each column that the field's rim moves from view to view, where opposite
 * views are interpolated and where a half turn's ends are extrapolated. Fitted to phantoms. */
#define INTERPOLATED 0.004
#define EXTRAPOLATED 0.03

/* The centre's error as a fraction of the width, if only a fan's end views have conjugate rays. */
#define GLANCING 0.005

/* If one band's centre is this many columns from the common one, the result is unusable. */
#define WIDEST_DISAGREEMENT 2.5

/* In heavy noise, a half turn's errors are about this many times its standard error. */
#define NOISY_SEAM 1.7

/* An arc up to this many degrees short of a half turn still gives a rough centre from its ends. */
#define BRIDGED_SHORTFALL 20.0

enum { LEAST_COLUMNS = 8, LEAST_VIEWS = 4, LEAST_VIEWS_TO_POOL = 80 };
enum { MAX_BLUR = 4 };

/* Wide detectors get fewer pairs, so that about this many rays are compared. */
enum { MAX_PAIRS = 180, PAIRED_RAYS = 128000 };

/* The sinograms, and the evidence that they give for each direction of rotation. */
struct inquiry {
    const struct turning *scan;
    const struct bands *bands;
    struct arc arc;
    struct image sinograms, spare; /* one of the two has had its stripes removed */
    bool moving;
    struct evidence evidence[2];
};

/* Negating the angles pairs the same rays as negating the fan does. */
static struct pairing pairing_of(const struct inquiry *inquiry, int direction, double center)
{
    const double spread = (direction == NEGATED ? -1 : 1) * turning_spread(inquiry->scan);
    const struct image *lines = &inquiry->sinograms;
    const int pairs = MIN(MAX(PAIRED_RAYS / lines->columns / lines->pages, 32), MAX_PAIRS);
    return (struct pairing){{center, spread}, pairs, inquiry->moving};
}

static sartre_status refine(const struct inquiry *inquiry, int direction, int blur,
                            struct close_fit *close, struct error *error)
{
    const struct rough_fit *rough = &inquiry->evidence[direction].rough;
    return fit_closely(&inquiry->sinograms, &inquiry->arc,
                       pairing_of(inquiry, direction, rough->center), rough->reach, blur, close,
                       error);
}

static sartre_status gather(void *context, int direction, struct error *error)
{
    struct inquiry *inquiry = context;
    struct evidence *evidence = &inquiry->evidence[direction];
    struct pairing pairing = pairing_of(inquiry, direction, inquiry->scan->orbit.center);
    TRY(fit_roughly(&inquiry->sinograms, &inquiry->arc, pairing, &evidence->rough, error));
    TRY(refine(inquiry, direction, 1, &evidence->close, error));
    /* Removing stripes may harm the moments more than the stripes do, so both sinograms are tried.
     * Rebinning a fan needs a centre, which a first fit gives. */
    struct moments_fit *best = &evidence->moments, other;
    TRY(moments_fit(&inquiry->sinograms, &inquiry->arc, pairing.fan, best, error));
    if (!best->usable)
        return SARTRE_OK;
    pairing.fan.center = fmin(fmax(best->center, 0), inquiry->sinograms.columns);
    TRY(moments_fit(&inquiry->sinograms, &inquiry->arc, pairing.fan, best, error));
    TRY(moments_fit(&inquiry->spare, &inquiry->arc, pairing.fan, &other, error));
    *best = other.usable && other.misfit < best->misfit ? other : *best;
    return SARTRE_OK;
}

/* Tries fine slopes, then smoother ones in case of noise, and then moments for a short scan. */
static sartre_status judge_direction(const struct inquiry *inquiry, int *direction,
                                     struct error *error)
{
    struct evidence both[2] = {inquiry->evidence[AS_GIVEN], inquiry->evidence[NEGATED]};
    *direction = direction_by_rays(both, &inquiry->arc);
    for (int blur = 2; blur <= MAX_BLUR && *direction == UNDECIDED; blur *= 2) {
        for (int i = AS_GIVEN; i <= NEGATED; i++)
            TRY(refine(inquiry, i, blur, &both[i].close, error));
        *direction = direction_by_rays(both, &inquiry->arc);
    }
    if (*direction == UNDECIDED && bands_are_flat(inquiry->scan, inquiry->bands))
        *direction = direction_by_moments(both);
    return SARTRE_OK;
}

/* A parallel half turn meets its mirror image in only a few views. If those are noisy, this
 * averages neighbouring views, again and again, for as long as the centre's uncertainty falls. */
static sartre_status pool_views(struct inquiry *inquiry, struct error *error)
{
    struct close_fit *best = &inquiry->evidence[AS_GIVEN].close;
    while (best->pairs <= 2 && best->uncertainty > CLOSE_ENOUGH &&
           inquiry->arc.count >= LEAST_VIEWS_TO_POOL) {
        arc_halve(&inquiry->arc, &inquiry->sinograms);
        struct close_fit pooled;
        TRY(fit_closely(&inquiry->sinograms, &inquiry->arc,
                        pairing_of(inquiry, AS_GIVEN, best->center),
                        inquiry->evidence[AS_GIVEN].rough.reach, 1, &pooled, error));
        if (!(pooled.uncertainty < best->uncertainty))
            break;
        *best = pooled;
    }
    return SARTRE_OK;
}

/* If the finest slopes are noisy, as in a faint overlap, their minimum may be due to noise. It is
 * kept only if smoother slopes, which are far less precise, agree with it. */
static sartre_status smooth_slopes(struct inquiry *inquiry, int direction, struct error *error)
{
    struct close_fit *finest = &inquiry->evidence[direction].close, best = *finest;
    for (int blur = 2; blur <= MAX_BLUR && best.misfit > MOSTLY_NOISE / 2; blur *= 2) {
        struct close_fit smoother;
        TRY(refine(inquiry, direction, blur, &smoother, error));
        if (isinf(smoother.uncertainty) || smoother.misfit >= best.misfit)
            break;
        best = smoother;
    }
    if (fabs(best.center - finest->center) < best.uncertainty &&
        best.uncertainty > 2.5 * finest->uncertainty) {
        finest->uncertainty = fmax(finest->uncertainty, best.uncertainty / 3);
        return SARTRE_OK;
    }
    if (best.misfit < finest->misfit && best.pairs <= 2)
        best.uncertainty *= NOISY_SEAM;
    *finest = best;
    return SARTRE_OK;
}

static const char *doubt_of(double uncertainty)
{
    return uncertainty > TOO_LOOSE
               ? "the views are too noisy, too smooth or too few to place it closely"
               : NULL;
}

/* The centre and verdict by conjugate rays. `noise` is the misfit of neighbouring views. */
static struct centering judge_rays(const struct evidence *evidence, const struct arc *arc,
                                   int columns, double noise)
{
    const struct rough_fit *rough = &evidence->rough;
    const double shortfall = arc_lacks_half_turn(arc) ? arc_shortfall(arc) : 0;
    struct centering found = {DATA_SILENT, evidence->close.center, .uncertainty = INFINITY};
    const bool ruled_out = rough->assumed > 2 * rough->misfit + 4 * noise + 0.02 ||
                           rough->assumed > MOSTLY_NOISE + 4 * noise;
    if (arc->count < LEAST_VIEWS) {
        found.doubt = "there are too few views";
        return found;
    }
    const char *flaw = !evidence_is_mirrored(evidence) ? "opposite views do not match at any centre"
                       : rough->at_edge ? "the best fit is at the edge of the range searched"
                       : evidence_is_ambiguous(evidence) ? "another centre fits nearly as well"
                                                         : NULL;
    found.doubt = shortfall > 0 ? "the views span less than 180 degrees" : flaw;
    if (flaw && shortfall == 0 && ruled_out)
        found.verdict = DATA_CONTRADICTS;
    if (flaw || shortfall > BRIDGED_SHORTFALL)
        return found;
    found.verdict = DATA_DECIDES;
    found.doubt = found.doubt ? found.doubt : doubt_of(evidence->close.uncertainty);
    const double stride = arc->step * DEGREE * columns / 2;
    const double sparseness = (evidence->close.pairs > 8 ? INTERPOLATED : EXTRAPOLATED) * stride;
    const double glancing = evidence->close.pairs > 2 && arc->length < 195 ? GLANCING * columns : 0;
    found.uncertainty = hypot(hypot(fmin(evidence->close.uncertainty, rough->reach), sparseness),
                              glancing + pow(shortfall * DEGREE, 2) * columns / 8);
    return found;
}

/* Moments are less robust than conjugate rays, so they only refine or replace a poor answer. */
static void weigh_moments(struct centering *found, const struct moments_fit *moments, int columns)
{
    const double apart = fabs(moments->center - found->center);
    if (!(moments->uncertainty < found->uncertainty && moments->uncertainty < columns / 100.0) ||
        found->uncertainty < CLOSE_ENOUGH / 2 ||
        !(moments->center >= 0 && moments->center < columns))
        return;
    if ((apart > 4 * found->uncertainty + 0.5 || moments->uncertainty > TOO_LOOSE) &&
        moments->uncertainty > found->uncertainty / 3)
        return;
    const bool was_sure = found->verdict == DATA_DECIDES && !found->doubt;
    *found = (struct centering){DATA_DECIDES, moments->center, moments->uncertainty,
                                .doubt = was_sure ? NULL : doubt_of(moments->uncertainty)};
}

/* The angle in degrees of the line through the bands' own centres. */
static double lean_of(const struct bands *bands, const struct close_fit *close)
{
    double mean = 0, products = 0, squares = 0;
    for (int i = 0; i < bands->count; i++)
        mean += (double)bands->tops[i] / bands->count;
    for (int i = 0; i < bands->count; i++) {
        products += (bands->tops[i] - mean) * close->centers[i];
        squares += pow(bands->tops[i] - mean, 2);
    }
    return squares > 0 ? atan(products / squares) / DEGREE : 0;
}

static sartre_status conclude(struct inquiry *inquiry, double noise, struct finding *finding,
                              struct error *error)
{
    const struct turning *scan = inquiry->scan;
    const bool parallel = scan->beam == BEAM_PARALLEL;
    int better = UNDECIDED;
    if (!parallel)
        TRY(judge_direction(inquiry, &better, error));
    const int direction = better == NEGATED ? NEGATED : AS_GIVEN;
    const struct evidence *evidence = &inquiry->evidence[direction];
    const double misfit = evidence->close.misfit;
    const struct arc arc = inquiry->arc; /* pooling shortens it */
    if (parallel && !arc.closed && !arc_lacks_half_turn(&arc))
        TRY(pool_views(inquiry, error));
    if (evidence->rough.misfit < MOSTLY_NOISE)
        TRY(smooth_slopes(inquiry, direction, error));

    struct centering found = judge_rays(evidence, &arc, scan->projections.columns, noise);
    const bool disagree = found.verdict == DATA_DECIDES && evidence->close.disagreement > 1;
    if (!disagree && !inquiry->moving)
        weigh_moments(&found, &evidence->moments, scan->projections.columns);
    if (disagree)
        found.doubt = "detector rows disagree, as if the axis were tilted";
    if (disagree && evidence->close.disagreement > WIDEST_DISAGREEMENT)
        found.verdict = DATA_CONTRADICTS;
    const bool guessed = found.verdict == DATA_DECIDES || evidence->rough.misfit < 1;
    found.center = guessed ? bands_to_center(scan, found.center) : scan->orbit.center;
    found.tilt = scan->orbit.tilt;
    found.reversed = better == NEGATED;
    found.direction_known = better != UNDECIDED;
    *finding = (struct finding){found, misfit, disagree, lean_of(inquiry->bands, &evidence->close)};
    return SARTRE_OK;
}

static sartre_status gather_both(struct inquiry *inquiry, struct error *error)
{
    return threads_try(inquiry->scan->beam == BEAM_PARALLEL ? 1 : 2, gather, inquiry, error);
}

/* Removing stripes also dents a round object's sharp edges, so the raw sinograms are used instead
 * if they fit clearly better. */
static sartre_status read_and_gather(struct inquiry *inquiry, struct error *error)
{
    struct image *lines = &inquiry->sinograms, *spare = &inquiry->spare;
    TRY(bands_read(inquiry->scan, inquiry->bands, inquiry->arc.stations, inquiry->arc.count, spare,
                   error));
    TRY(image_create(lines, spare->columns, spare->rows, spare->pages, error));
    memcpy(lines->values, spare->values, sizeof(float) * (size_t)image_count(lines));
    for (int band = 0; band < lines->pages; band++)
        TRY(clean_stripes(lines, band, error));
    TRY(gather_both(inquiry, error));

    struct inquiry raw = *inquiry;
    raw.sinograms = *spare;
    raw.spare = *lines;
    const struct evidence *both = inquiry->evidence;
    const int best = inquiry->scan->beam != BEAM_PARALLEL &&
                     both[NEGATED].close.misfit < both[AS_GIVEN].close.misfit;
    struct close_fit close;
    TRY(refine(&raw, best, 1, &close, error));
    if (!(close.misfit < 0.8 * both[best].close.misfit))
        return SARTRE_OK;
    *inquiry = raw;
    return gather_both(inquiry, error);
}

/* Whether the object is round: over a wide arc, views differ no more than neighbours do. */
static sartre_status looks_round(const struct inquiry *inquiry, bool *is_round, struct error *error)
{
    struct image binned = {0};
    TRY(pairs_bin(&inquiry->sinograms, divide_up(inquiry->sinograms.columns, 32), &binned, error));
    *is_round = inquiry->arc.length > 150 && inquiry->arc.count >= 16 &&
                lines_variety(&binned) < 1.3 * lines_misfit(&binned, 1) + 1e-6 &&
                lines_misfit(&binned, 1) < 0.05;
    image_free(&binned);
    return SARTRE_OK;
}

/* Searches a full turn again without what stands still. That may be an uneven beam, which has no
 * mirror image, or a furnace round the sample, which mirrors about its own middle. */
static sartre_status look_at_motion(struct inquiry *inquiry, double noise, struct finding *finding,
                                    struct error *error)
{
    const struct centering *first = &finding->centering;
    struct finding second;
    inquiry->moving = true;
    if (first->verdict == DATA_DECIDES) {
        struct rough_fit rough;
        const int direction = first->reversed ? NEGATED : AS_GIVEN;
        const double center = inquiry->evidence[direction].close.center;
        TRY(fit_roughly(&inquiry->sinograms, &inquiry->arc, pairing_of(inquiry, direction, center),
                        &rough, error));
        if (rough.assumed < 1.5 * rough.misfit + 0.01 || rough.misfit > MOSTLY_NOISE)
            return SARTRE_OK;
    }
    TRY(gather_both(inquiry, error));
    TRY(conclude(inquiry, noise, &second, error));
    if (second.centering.verdict == DATA_DECIDES &&
        (first->verdict != DATA_DECIDES || !second.centering.doubt))
        *finding = second;
    return SARTRE_OK;
}

/* Searches a short scan of a round object as a full turn, since any view equals its opposite. */
static sartre_status look_at_round(struct inquiry *inquiry, double noise, struct finding *finding,
                                   struct error *error)
{
    bool is_round;
    struct finding second;
    TRY(looks_round(inquiry, &is_round, error));
    if (!is_round)
        return SARTRE_OK;
    arc_spread_evenly(&inquiry->arc);
    TRY(gather_both(inquiry, error));
    TRY(conclude(inquiry, noise, &second, error));
    second.centering.reversed = second.centering.direction_known = false;
    if (second.centering.verdict == DATA_DECIDES)
        *finding = second;
    return SARTRE_OK;
}

sartre_status search_axis(const struct turning *scan, const struct bands *bands, int views,
                          struct finding *finding, struct error *error)
{
    *finding = (struct finding){.centering = {DATA_SILENT, scan->orbit.center, INFINITY,
                                              "there are too few columns or views",
                                              .tilt = scan->orbit.tilt}};
    struct inquiry inquiry = {.scan = scan, .bands = bands};
    sartre_status status;
    ATTEMPT(arc_create(&inquiry.arc, scan->angles, scan->projections.pages, views, error));
    if (scan->projections.columns < LEAST_COLUMNS || inquiry.arc.count < 2)
        goto clean_up;
    ATTEMPT(read_and_gather(&inquiry, error));
    const double noise = lines_misfit(&inquiry.sinograms, 1);
    ATTEMPT(conclude(&inquiry, noise, finding, error));
    if (inquiry.arc.closed)
        status = look_at_motion(&inquiry, noise, finding, error);
    else if (finding->centering.verdict != DATA_DECIDES)
        status = look_at_round(&inquiry, noise, finding, error);
clean_up:
    arc_free(&inquiry.arc);
    image_free(&inquiry.sinograms);
    image_free(&inquiry.spare);
    return status;
}
