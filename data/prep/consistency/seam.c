#include "data/prep/consistency/range.h"

#include "data/prep/consistency/pairs.h"

enum { MAX_DEPTHS = 20 };

/* The widest angle, in degrees, over which the views' change is taken to be linear. */
#define LINEAR_STRETCH 8.0

/* How many views in from each end of the scan the pair at this depth lies. */
static int offset_of(int depth)
{
    return depth > 0 ? 1 << (depth - 1) : 0;
}

sartre_status seam_read(const struct turning *scan, const struct bands *bands, struct image *ends,
                        struct error *error)
{
    const int last = scan->projections.pages - 1;
    struct station stations[2 * MAX_DEPTHS];
    int count = 0;
    for (int depth = 0; depth < MAX_DEPTHS && 2 * offset_of(depth) <= last; depth++) {
        stations[count++] = (struct station){.view = offset_of(depth)};
        stations[count++] = (struct station){.view = last - offset_of(depth)};
    }
    return bands_read(scan, bands, stations, count, ends, error);
}

/* Smoothed slopes of the scan's end views. In a full turn the last views are reversed left to
 * right, so that in both kinds of turn the two ends are mirror images about column fold / 2. */
struct joint {
    struct image slopes;
    double scale;
    int fold;
    int pairs; /* how many of the first pairs are compared as mirror images */
};

static double misfit_at(const struct joint *joint, int fold)
{
    struct match sum = {0, 0, 0};
    for (int band = 0; band < joint->slopes.pages; band++) {
        const struct image pair = {joint->slopes.columns, 2 * joint->pairs, 1,
                                   image_row(&joint->slopes, band, 0)};
        sum = match_add(sum, pairs_match(&pair, (struct span){0, 1}, fold, false));
    }
    return match_misfit(sum);
}

static sartre_status joint_create(struct joint *joint, const struct image *ends, double scale,
                                  double axis, struct error *error)
{
    const int columns = ends->columns;
    image_free(&joint->slopes);
    joint->scale = fmin(fmax(scale, 1.2), fmax(columns / 16.0, 1.2));
    joint->fold = isnan(axis) ? columns - 1 : (int)lround(2 * axis);
    TRY(pairs_slopes(ends, joint->scale, &joint->slopes, error));
    for (int row = 1; isnan(axis) && row < ends->pages * ends->rows; row += 2) {
        float *line = image_row(&joint->slopes, 0, row);
        for (int i = 0, j = columns - 1; i <= j; i++, j--) {
            const float left = line[i];
            line[i] = -line[j];
            line[j] = -left;
        }
    }
    const int rough = joint->fold, reach = isnan(axis) ? 0 : 4 + columns / 24;
    double least = misfit_at(joint, rough);
    for (int fold = rough - reach; fold <= rough + reach; fold++) {
        const double misfit = misfit_at(joint, fold);
        joint->fold = misfit < least ? fold : joint->fold;
        least = fmin(least, misfit);
    }
    return SARTRE_OK;
}

/* The misfit of the first and the last view with their neighbours at this depth. */
static double misfit_inwards(const struct joint *joint, int depth)
{
    const struct image *slopes = &joint->slopes;
    struct match sum = {0, 0, 0};
    for (int band = 0; band < slopes->pages; band++)
        for (int side = 0; side < 2; side++)
            sum = match_add(sum, match_alike(image_row(slopes, band, side),
                                             image_row(slopes, band, 2 * depth + side),
                                             slopes->columns));
    return match_misfit(sum);
}

/* The terms of a regression, at one column. JUMP is the difference between two views that should
 * match. EXCESS is JUMP less half a step's change. AFTER and BEFORE are the change for one step, on
 * each side of the seam. SHIFT is the change for a shift by one column. */
enum { JUMP, EXCESS, AFTER, BEFORE, SHIFT, TERMS };

struct products {
    double sums[TERMS][TERMS];
    double rays;
    double shift;   /* the sum of SHIFT^2 less noise, from the product of the two views' shifts */
    double shifted; /* the part of the change's squares that ignore_shift took away */
};

/* Which rows give the terms. JUMP comes from `pair`. AFTER and BEFORE each come from two pairs,
 * counted from it and `steps` views apart, which share no noise with JUMP. */
struct stencil {
    int pair, after[2], before[2], steps;
};

static void add_products(struct products *products, const struct joint *joint,
                         struct stencil stencil)
{
    const struct image *slopes = &joint->slopes;
    const int64_t next = 2 * (int64_t)slopes->columns;
    const struct span columns =
        span_intersect((struct span){1, slopes->columns - 1},
                       (struct span){joint->fold - slopes->columns + 2, joint->fold});
    for (int band = 0; band < slopes->pages; band++)
        FOR_SPAN (column, columns) {
            const float *first = image_row(slopes, band, 2 * stencil.pair) + column;
            const float *last =
                image_row(slopes, band, 2 * stencil.pair + 1) + joint->fold - column;
            const double jump = first[0] - last[0];
            const double terms[TERMS] = {
                jump, jump - (first[next] - first[0] + last[0] - last[next]) / 4,
                (double)(first[stencil.after[1] * next] - first[stencil.after[0] * next]) /
                    stencil.steps,
                (double)(last[stencil.before[1] * next] - last[stencil.before[0] * next]) /
                    stencil.steps,
                first[1] - first[-1] + last[-1] - last[1]};
            if (isnan(terms[EXCESS] + terms[AFTER] + terms[BEFORE] + terms[SHIFT]))
                continue;
            products->rays++;
            products->shift += 4.0 * (first[1] - first[-1]) * (last[-1] - last[1]);
            for (int i = 0; i < TERMS * TERMS; i++)
                products->sums[i / TERMS][i % TERMS] += terms[i / TERMS] * terms[i % TERMS];
        }
}

/* Projects SHIFT out of the other terms, since an error in the axis also shifts the whole view. */
static void ignore_shift(struct products *products)
{
    double(*sums)[TERMS] = products->sums;
    const double shift = fmax(products->shift, sums[SHIFT][SHIFT] / 4);
    if (!(shift > 0))
        return;
    products->shifted = pow(sums[AFTER][SHIFT] + sums[BEFORE][SHIFT], 2) / 4 / shift;
    for (int i = 0; i < SHIFT; i++)
        for (int j = 0; j < SHIFT; j++)
            sums[i][j] -= sums[i][SHIFT] * sums[j][SHIFT] / shift;
}

struct estimate {
    double steps, uncertainty;
    double signal; /* the share of the change that is neither noise nor a mere shift */
};

/* Estimates by least squares how many steps' worth of change a term is. */
static struct estimate estimate_of(const struct products *products, int term, double scale)
{
    const double(*sums)[TERMS] = products->sums;
    const double samples = products->rays / (2 * scale);
    const double change = (sums[AFTER][AFTER] + 2 * sums[AFTER][BEFORE] + sums[BEFORE][BEFORE]) / 4;
    if (!(change > 0) || samples < 5)
        return (struct estimate){0, INFINITY, 0};
    const double along = (sums[term][AFTER] + sums[term][BEFORE]) / 2;
    const double rest = fmax(sums[term][term] - along * along / change, 1e-4 * change);
    return (struct estimate){along / change, sqrt(rest / (samples - 3) / change),
                             sums[AFTER][BEFORE] / (change + products->shifted / 4)};
}

sartre_status seam_judge(const struct image *ends, double step, double axis, struct seam *seam,
                         struct error *error)
{
    *seam = (struct seam){0};
    struct joint joint = {.pairs = 1};
    const int depths = ends->rows / 2;
    const double radius = ends->columns / 2.0, slack = STAGE_ERROR / step;
    double surest = INFINITY;
    int linear = MIN(2, depths - 1);
    sartre_status status;
    for (int depth = 2; depth < depths; depth++) {
        const double stretch = offset_of(depth) * step;
        if (depth > 2 && stretch > LINEAR_STRETCH)
            break;
        linear = depth;
        ATTEMPT(joint_create(&joint, ends, radius * stretch * DEGREE / 2, axis, error));
        struct products products = {0};
        add_products(
            &products, &joint,
            (struct stencil){0, {depth - 1, depth}, {depth, depth - 1}, offset_of(depth - 1)});
        if (!isnan(axis))
            ignore_shift(&products);
        const struct estimate gap = estimate_of(&products, JUMP, joint.scale);
        const struct estimate excess = estimate_of(&products, EXCESS, joint.scale);
        seam->open |= gap.signal > 0.5 && fabs(gap.steps - 0.5) > 1 + slack + 4 * gap.uncertainty;
        const bool plausible = fabs(gap.steps - 0.5) < 0.8 + 2 * gap.uncertainty;
        if (plausible && gap.signal > 0.1 && excess.uncertainty / gap.signal < surest) {
            surest = excess.uncertainty / gap.signal;
            seam->repeat = -excess.steps / excess.uncertainty;
        }
    }

    ATTEMPT(joint_create(&joint, ends, radius / 24, axis, error));
    const double across = misfit_at(&joint, joint.fold), next = misfit_inwards(&joint, 1);
    double variety = next;
    for (int depth = 2; depth < depths; depth++)
        variety = fmax(variety, misfit_inwards(&joint, depth));
    /* An uneven beam spoils a mirror image, but cannot make it worse than unrelated views are. */
    const double unevenness = isnan(axis) ? 0.01 : 0.05;
    seam->open |= across > 2 * misfit_inwards(&joint, linear) + unevenness && across < 4 * variety;
    seam->shut = !seam->open && across < variety / 4;
    seam->tight = seam->shut && across < 1.5 * next + variety / 50;
    if (isnan(axis) && across < next / 100) /* only a noiseless repeat matches so well */
        seam->repeat = INFINITY;
clean_up:
    image_free(&joint.slopes);
    return status;
}

sartre_status seam_repeat_by_pairs(const struct image *pairs, double step, double axis,
                                   struct repetition *found, struct error *error)
{
    struct joint joint = {.pairs = pairs->rows / 2};
    struct products products = {0};
    const sartre_status status =
        joint_create(&joint, pairs, pairs->columns * step * DEGREE / 4, axis, error);
    for (int pair = 1; pair + 2 < joint.pairs && status == SARTRE_OK; pair++)
        add_products(&products, &joint, (struct stencil){pair, {-1, 1}, {-1, 1}, 2});
    ignore_shift(&products);
    /* If the last view repeats the first, the second sides were taken from too late in the scan. */
    const struct estimate lead = estimate_of(&products, JUMP, joint.scale);
    *found = (struct repetition){-lead.steps / lead.uncertainty,
                                 status == SARTRE_OK ? misfit_at(&joint, joint.fold) : 1};
    image_free(&joint.slopes);
    return status;
}
