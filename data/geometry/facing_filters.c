#include "data/geometry/facing_filters.h"

/* Where voxels are much larger than pixels, the filter stretches with them, and so smooths the
 * steps between cells. The odd threshold keeps rounding from deciding at a common ratio. */
static const double WIDE_SPAN = 1.777;

static double width_of(double span)
{
    return span < WIDE_SPAN ? 1 : fmin(span, (MAX_RADIUS + 1) / 3.0);
}

int facing_radius(double span)
{
    return (int)ceil(3 * width_of(span) - 1e-3) - 1;
}

/* Resampling blurs, and these undo that. Each pair multiplies the second and the fourth difference,
 * for voxels and pixels of one size.
 *
 * Along the grain, projecting and correcting together must not amplify any detail, or SIRT would
 * diverge. What SART's steps can bear is in facing_correction. The other pairs were fitted to
 * errors from analytic phantoms, so that SART converges as fast, and FBP's edges are as steep, as
 * with linear interpolation of the pixels. */
static const double sharpening[FILTER_USES][3][2] = {
    [FOR_CORRECTING] = {{0.42, -0.018}, {0.16, 0}, {0.06, 0}},
    [FOR_PROJECTING] = {{0.175, 0.04}, {0.17, 0.055}, {0.125, 0}},
    [FOR_LONG_STEPS] = {{0.21, 0}, {0.16, 0}, {0.06, 0}},
    [FOR_LONGEST_STEPS] = {{0}},
    [FOR_FBP] = {{0.24, 0.015}, {0.13, 0.06}, {0.09, 0}},
    [FOR_FBP_STAGGERED] = {{0.11, 0.09}, {0.13, 0.055}, {0.09, 0}}};

struct differences {
    double second, fourth;
};

/* Smaller voxels blur less, and larger ones more. Along the grain, SART would diverge if long steps
 * or slanted views undid that. The projector also has the pixel's tent to undo. `size` is the
 * voxel's, in steps of the filter. */
static struct differences differences_of(double size, enum grain grain, enum filtering_for use,
                                         bool slanted)
{
    const bool fbp = use == FOR_FBP || use == FOR_FBP_STAGGERED;
    const bool safe = fbp || (use != FOR_LONG_STEPS && !slanted);
    const bool grows = grain == GRAIN_ROUND || (grain == GRAIN_ALONG && safe);
    /* With 1.55 in place of 1.3, long steps would overshoot on a tilted parallel beam. */
    const double largest = !grows ? 1 : use == FOR_LONG_STEPS ? 1.3 : WIDE_SPAN;
    const double area = pow(fmin(size, largest), 2);
    const double shares[FILTER_USES][2] = {[FOR_CORRECTING] = {area, area * area},
                                           [FOR_PROJECTING] = {(2 + area) / 3, 1},
                                           [FOR_LONG_STEPS] = {area, area * area},
                                           [FOR_FBP] = {area, area * fmin(area, 1)},
                                           [FOR_FBP_STAGGERED] = {area, area * fmin(area, 1)}};
    return (struct differences){shares[use][0] * sharpening[use][grain][0],
                                shares[use][1] * sharpening[use][grain][1]};
}

static void put_taps(float taps[MAX_RADIUS + 1], double span, struct differences by)
{
    const double sharp[3] = {1 + 2 * by.second + 6 * by.fourth, -by.second - 4 * by.fourth,
                             by.fourth};
    const double width = width_of(span);
    const int radius = facing_radius(span);
    double values[MAX_RADIUS + 1] = {0}, sum = 0;
    for (int i = 0; i <= radius; i++) {
        for (int k = -2; k <= 2; k++)
            values[i] += sharp[MAX(k, -k)] * fmax(0, 1 - fabs(i / width - k));
        sum += i ? 2 * values[i] : values[i];
    }
    for (int i = 0; i <= MAX_RADIUS; i++)
        taps[i] = (float)(values[i] / sum);
}

/* The second differences follow the voxels, and not the pixels. That of q runs along (slant, 1).
 * What p has beyond GRAIN_ALONG runs round the object, along (1, -slant). It fades out towards 45
 * degrees, where SART would diverge with it. The mixed parts of the two make the corner. A
 * stretched filter has none, since its corners would lie further out. */
float facing_taps(const struct facing *facing, enum filtering_for use,
                  float taps[2][MAX_RADIUS + 1])
{
    const int p = facing->sideways, q = !p;
    const double widths[2] = {width_of(facing->spans[p]), width_of(facing->spans[q])};
    const double slant = facing->slant * widths[1] / widths[0], square = slant * slant;
    const double sizes[2] = {facing->spans[p] / widths[0] / sqrt(1 + square),
                             facing->spans[q] / widths[1]};
    struct differences along_p = differences_of(sizes[0], facing->grains[p], use, slant != 0),
                       along_q = differences_of(sizes[1], facing->grains[q], use, slant != 0);
    const double plain = differences_of(sizes[0], GRAIN_ALONG, use, slant != 0).second;
    const double beyond = (along_p.second - plain) * fmax(1 - square, 0) / (1 + square);
    const double corner = slant * (beyond - along_q.second) / 2;
    along_p.second = plain + beyond + square * along_q.second;
    along_q.second += square * beyond;
    /* The fourth differences cannot follow the slant, and would make the projected edges ring. */
    const double kept = use == FOR_PROJECTING ? 1 - fmin(square, 1) / 2 : 1;
    along_p.fourth *= kept;
    along_q.fourth *= kept;
    put_taps(taps[0], facing->spans[p], along_p);
    put_taps(taps[1], facing->spans[q], along_q);
    return widths[0] * widths[1] > 1 ? 0 : (float)corner;
}

/* What a filter leaves of a wave of this frequency, in radians a pixel. */
static double response(const float taps[MAX_RADIUS + 1], double span, double frequency)
{
    double sum = taps[0];
    for (int i = 1; i <= facing_radius(span); i++)
        sum += 2 * taps[i] * cos(i * frequency);
    return sum;
}

/* Cells of alternate signs go to the pixels and back. Each way they pass a cell's box, a pixel's
 * tent and a filter, and they return as two aliases. The voxels get all of that only in a view
 * whose cells happen to line up with them, but one such view is enough to diverge. A slanted view
 * also amplifies diagonal detail, by up to 1.9 in trials. */
static double overshoot(const struct facing *facing, float there[2][MAX_RADIUS + 1],
                        enum filtering_for use)
{
    float back[2][MAX_RADIUS + 1];
    facing_taps(facing, use, back);
    double product = 1;
    for (int i = 0; i < 2; i++) {
        const double span = facing->spans[i ^ facing->sideways], frequency = M_PI / fmax(span, 1);
        const double box = 2 / M_PI, tent = pow(sin(frequency / 2) / (frequency / 2), 2);
        product *= fmax(1, 2 * pow(box * tent, 2) * response(there[i], span, frequency) *
                               response(back[i], span, frequency));
    }
    return facing->slant != 0 ? fmax(product, 1.9) : product;
}

struct overshoots facing_overshoots(const struct view_matrices *matrices)
{
    struct overshoots most = {1, 1};
    for (int view = 0; view < matrices->count; view++) {
        const struct facing facing = facing_of(matrices, view);
        float there[2][MAX_RADIUS + 1];
        facing_taps(&facing, FOR_PROJECTING, there);
        most.usual = fmax(most.usual, overshoot(&facing, there, FOR_CORRECTING));
        most.long_steps = fmax(most.long_steps, overshoot(&facing, there, FOR_LONG_STEPS));
    }
    return most;
}

/* A step that corrects a detail by over twice its size makes it grow. For the finest detail, the
 * overshoots tell that; an opposite view in the subset adds about a third. Coarser detail sets
 * fixed limits, found by trial. With one view, the usual filter gains nothing from 0.8 on. */
enum filtering_for facing_correction(struct overshoots overshoots, int views, double relax)
{
    const double step = views > 1 ? 1.3 * relax / views : relax;
    const bool few = views <= FEW_VIEWS;
    if (step * overshoots.usual < 2 && relax < (views == 1 ? 0.8001 : few ? 1.2001 : 1.5001))
        return FOR_CORRECTING;
    return step * overshoots.long_steps < 2 && (!few || relax < 1.3001) ? FOR_LONG_STEPS
                                                                        : FOR_LONGEST_STEPS;
}
