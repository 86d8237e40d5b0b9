#include "recon/method.h"

const char *const algorithm_names[] = {"os-sart", "sart", "sirt", NULL};

struct method method_default(void)
{
    return (struct method){.algorithm = ALGORITHM_OS_SART, .low = 0, .high = INFINITY};
}

/* Detail of one voxel emerges after about as many full-strength updates as the grid is wide, and
 * later updates mostly fit the noise. The number of subsets aims at that. */
static struct method defaults_for(enum algorithm algorithm, int view_count, const struct grid *grid)
{
    const int updates = MAX(200, MAX(grid->nx, grid->ny) * 3 / 4);
    switch (algorithm) {
    case ALGORITHM_SART:
        return (struct method){.subsets = view_count, .iterations = 5, .relax = 0.3};
    case ALGORITHM_SIRT:
        return (struct method){.subsets = 1, .iterations = 100, .relax = 1.5};
    default:
        return (struct method){
            .subsets = MIN(view_count, updates / 10), .iterations = 10, .relax = 1};
    }
}

sartre_status method_complete(struct method *method, int view_count, const struct grid *grid,
                              struct error *error)
{
    const struct method defaults = defaults_for(method->algorithm, view_count, grid);
    if (method->subsets == 0)
        method->subsets = defaults.subsets;
    if (method->iterations == 0)
        method->iterations = defaults.iterations;
    if (method->relax == 0)
        method->relax = defaults.relax;

    if (method->algorithm != ALGORITHM_OS_SART && method->subsets != defaults.subsets)
        return REFUSE(error, "--subsets is for os-sart; %s always has %d here, so leave it out",
                      algorithm_names[method->algorithm], defaults.subsets);
    if (method->subsets > view_count)
        return REFUSE(error, "--subsets %d is more than the %d views; give at most that",
                      method->subsets, view_count);
    if (!(method->low < method->high))
        return REFUSE(error, "--min %g must be below --max %g", method->low, method->high);
    return SARTRE_OK;
}
