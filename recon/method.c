#include "recon/method.h"

#include "data/prep/contrast.h"

const char *const algorithm_names[] = {"os-sart", "sart", "sirt", "art", "fbp", NULL};

struct method method_default(void)
{
    return (struct method){
        .algorithm = ALGORITHM_OS_SART, .decay = NAN, .low = NAN, .high = INFINITY};
}

static sartre_status complete_fbp(struct method *method, struct error *error)
{
    const char *stated = method->iterations                ? "iterations"
                         : method->subsets                 ? "subsets"
                         : method->relax > 0               ? "relax"
                         : method->tolerance > 0           ? "tolerance"
                         : method->momentum == MOMENTUM_ON ? "momentum"
                         : method->start > START_ZERO      ? "init"
                                                           : NULL;
    if (stated)
        return REFUSE(error, "fbp does not iterate, so leave out --%s", stated);
    method->decay = 0;
    method->low = isnan(method->low) ? -INFINITY : method->low;
    return SARTRE_OK;
}

/* Detail of one voxel emerges after about as many full-strength updates as the grid is wide, and
 * later updates mostly fit the noise. The defaults spread those over a few iterations. */
static void pace_by_default(struct method *method, const struct geometry *geometry,
                            const struct grid *grid)
{
    enum { ITERATIONS = 5 };
    const int view_count = geometry->view_count;
    const int least = orbit_defect(geometry) ? 32 : 16; /* a helix converges more slowly */
    const bool simultaneous = method->algorithm == ALGORITHM_SIRT;
    /* In each iteration. ART's exact transpose blurs less, and does twice as much with one. */
    const int updates = MAX(least, MAX(grid->nx, grid->ny) / ITERATIONS) /
                        (method->algorithm == ALGORITHM_ART ? 2 : 1);
    if (method->subsets == 0)
        method->subsets = simultaneous                             ? 1
                          : method->algorithm == ALGORITHM_OS_SART ? MIN(view_count, updates)
                                                                   : view_count;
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
    const double plain = (method->start == START_FBP ? 2 : ITERATIONS) *
                         fmax(1, updates / (method->subsets * method->relax));
    const double needed =
        (momentum ? fmin(plain, sqrt(8 * plain)) : plain) * (method->tv != 0 ? 2 : 1);
    if (method->iterations == 0)
        method->iterations = method->tolerance > 0 ? 1000 : (int)lround(fmin(needed, 100));
}

static sartre_status complete_iterative(struct method *method, const struct geometry *geometry,
                                        const struct grid *grid, struct error *error)
{
    const int view_count = geometry->view_count;
    const int own_subsets = method->algorithm == ALGORITHM_SIRT ? 1 : view_count;
    pace_by_default(method, geometry, grid);
    method->low = isnan(method->low) ? 0 : method->low;
    if (method->algorithm != ALGORITHM_OS_SART && method->subsets != own_subsets)
        return REFUSE(error, "--subsets is for os-sart; %s always has %d here, so leave it out",
                      algorithm_names[method->algorithm], own_subsets);
    if (method->subsets > view_count)
        return REFUSE(error, "--subsets %d is more than the %d views; give at most that",
                      method->subsets, view_count);
    return SARTRE_OK;
}

sartre_status method_complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error)
{
    const bool filtered = method->algorithm == ALGORITHM_FBP;
    const char *defect = orbit_defect(geometry);
    if (defect && (filtered || method->start == START_FBP))
        return REFUSE(error, "fbp needs a circular scan, but %s; leave out --%s fbp", defect,
                      filtered ? "algorithm" : "init");
    TRY(filtered ? complete_fbp(method, error) : complete_iterative(method, geometry, grid, error));
    if (!(method->low < method->high))
        return REFUSE(error, "--min %g must be below --max %g", method->low, method->high);
    return SARTRE_OK;
}

sartre_status method_weigh_tv(struct method *method, const struct page_reader *projections,
                              const struct geometry *geometry, struct error *error)
{
    if (method->tv != TV_AUTO)
        return SARTRE_OK;
    struct contrast contrast;
    TRY(contrast_of(projections, geometry, &contrast, error));
    /* The factors suit phantoms from few views and from noisy ones, at 30 updates an iteration. A
     * weaker iteration undoes less of the smoothing. */
    const double strength =
        method->algorithm == ALGORITHM_FBP ? 1 : fmin(1, method->subsets * method->relax / 30);
    method->tv = strength * (0.03 * contrast.typical + 0.18 * contrast.noise);
    return SARTRE_OK;
}

/* Iterations hand their flow on, and so need fewer steps than one smoothing alone. */
struct needs method_needs(const struct method *method)
{
    const bool filtered = method->algorithm == ALGORITHM_FBP;
    return (struct needs){.subsets = method->subsets,
                          .ray_by_ray = method->algorithm == ALGORITHM_ART,
                          .one_pass = filtered,
                          .momentum = method->momentum == MOMENTUM_ON,
                          .smoothing_steps = method->tv == 0 ? 0
                                             : filtered      ? 60
                                                             : 10};
}
