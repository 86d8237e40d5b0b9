/* Sharpness and noise both grow with the number of full-strength updates, which is subsets times
 * relaxation times iterations. From an empty volume, detail of one voxel emerges after about as
 * many as the grid is wide. */
#include "recon/solvers/defaults.h"

/* So many iterations make as many updates as the grid is wide. More subsets than that takes would
 * leave each too few views to pay for its pass over the volume. */
enum { ITERATIONS = 5 };

static int width_of(const struct grid *grid)
{
    return MAX(grid->nx, grid->ny);
}

/* Fewer subsets would take much memory for their rays, and a helix converges more slowly. */
static int fewest_subsets(const struct geometry *geometry)
{
    return orbit_defect(geometry) ? 32 : 16;
}

static int most_updates(const struct geometry *geometry, const struct grid *grid)
{
    return MAX(fewest_subsets(geometry), width_of(grid) / ITERATIONS);
}

/* Aims at `total` updates, with at most `each` in an iteration. */
static void spread_updates(struct method *method, const struct geometry *geometry, double total,
                           int each)
{
    const int view_count = geometry->view_count;
    const bool simultaneous = method->algorithm == ALGORITHM_SIRT;
    const int updates = (int)fmin(round(total), each);
    if (method->subsets == 0)
        method->subsets = simultaneous ? 1
                          : method->algorithm == ALGORITHM_OS_SART
                              ? MIN(view_count, MAX(updates, fewest_subsets(geometry)))
                              : view_count;
    /* A stated number of SIRT's iterations means what it does in the textbooks. */
    if (simultaneous && method->iterations > 0 && method->relax == 0)
        method->relax = 1;
    /* With subsets, momentum gains no more than more of them would, and it takes memory. */
    if (method->momentum == MOMENTUM_UNSTATED)
        method->momentum = simultaneous && method->relax == 0 ? MOMENTUM_ON : MOMENTUM_OFF;
    const bool momentum = method->momentum == MOMENTUM_ON;
    if (isnan(method->decay))
        method->decay = method->relax == 0 && method->subsets > 1 ? 0.1 : 0;
    if (method->relax == 0)
        method->relax =
            simultaneous && !momentum ? 1.5 : fmin(1, (double)updates / method->subsets);
    /* Momentum makes k iterations worth about k^2 / 8. */
    const double plain = fmax(total / fmin(updates, method->subsets * method->relax), 1);
    const double needed =
        (momentum ? fmin(plain, sqrt(8 * plain)) : plain) * (method_prior(method) ? 2 : 1);
    if (method->iterations == 0)
        method->iterations = method->tolerance > 0 ? 1000 : (int)lround(fmin(needed, 100));
    if (isnan(method->limits.low))
        method->limits.low = 0;
}

/* ART's exact transpose blurs less, so one of its updates is worth two. */
void sart_fill_defaults(struct method *method, const struct geometry *geometry,
                        const struct grid *grid)
{
    const int each = most_updates(geometry, grid) / (method->algorithm == ALGORITHM_ART ? 2 : 1);
    spread_updates(method, geometry, (method->start == START_FBP ? 2 : ITERATIONS) * each, each);
}

bool sart_suits_scan(const struct method *method, struct left_open open)
{
    const bool all_stated = method->subsets > 0 && method->relax > 0 && method->iterations > 0 &&
                            !open.start && !(open.filter && method->start == START_FBP);
    return method->algorithm == ALGORITHM_OS_SART && !method_prior(method) && !all_stated;
}

/* The filter should halve the signal a little below the frequency of the finest detail, or else
 * where the views become too sparse. `reach` is the cutoff at which Hann's window would do that,
 * and the sharper windows stand in for cutoffs above 1. */
static void choose_filter(struct method *method, struct promise promise, int columns)
{
    const double sampling = promise.views / columns;
    const double by_noise = 3.2 * promise.detail;
    const double reach = fmin(by_noise, sampling < 1 ? 2.2 * sqrt(sampling) : INFINITY);
    method->window = reach < 1.05                         ? WINDOW_HANN
                     : reach < 1.2                        ? WINDOW_HAMMING
                     : reach < 1.6                        ? WINDOW_COSINE
                     : reach < 2.0 || !promise.is_blurred ? WINDOW_SHEPP_LOGAN
                                                          : WINDOW_RAMP;
    method->cutoff = fmin(fmax(round(20 * reach), 1) / 20, 1);
    /* A window that holds down streaks or aliasing, and not noise, suits all rays alike. */
    const bool is_for_noise = reach == by_noise && reach < 2.0;
    if (method->adaptive == ADAPTIVE_UNSTATED && is_for_noise && promise.noise.exponent > 0 &&
        !promise.is_wide)
        method->adaptive = ADAPTIVE_ON;
}

/* The number of updates, in widths of the grid. They sharpen the volume up to a frequency that
 * grows with their number, so that should be in proportion to the finest detail. They go on for
 * longer where there are streaks to clear, or blur to undo. */
static double worthwhile_widths(struct promise promise, bool filtered, int columns)
{
    if (!filtered)
        return fmin(2.4 * promise.detail, 1.2);
    return fmin(1.5 * promise.detail, 2 * promise.views < columns ? 1.4
                                      : promise.is_blurred        ? 0.8
                                                                  : 0.6);
}

void sart_suit_scan(struct method *method, struct left_open open, struct promise promise,
                    const struct geometry *geometry, const struct grid *grid)
{
    /* With fewer views than this, FBP is mostly streaks and gains nothing. */
    if (open.start && promise.is_complete && 8 * promise.views >= geometry->columns)
        method->start = START_FBP;
    const bool filtered = method->start == START_FBP;
    if (open.filter && filtered)
        choose_filter(method, promise, geometry->columns);
    /* The last few subsets would otherwise leave their own errors in the coarse shading, which
     * matters when there are only one or two iterations. */
    if (open.taper && filtered && method->relax == 0)
        method->taper = 0.4;
    const int each = most_updates(geometry, grid);
    const double total = fmax(worthwhile_widths(promise, filtered, geometry->columns) *
                                  MAX(width_of(grid), ITERATIONS * each),
                              4);
    /* One iteration with up to twice the usual subsets is done far sooner than two, which is
     * what the total would otherwise be rounded to. */
    const bool at_once =
        filtered && total < 2.5 * each && fmin(total, 2 * each) <= geometry->view_count;
    spread_updates(method, geometry, total, at_once ? 2 * each : each);
}

/* 128 columns place the object's outline well enough, and 2 for each view leave no streaks. */
void start_coarsely(struct method *method, struct left_open open, struct promise promise,
                    int columns)
{
    const double cutoff = fmin(fmin(128, 2 * promise.views) / columns, 3.2 * promise.detail);
    method->start = START_FBP;
    if (!open.filter)
        return;
    method->window = WINDOW_HANN;
    method->cutoff = fmin(fmax(round(100 * cutoff), 1) / 100, 1);
}
