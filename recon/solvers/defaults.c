#include "recon/solvers/defaults.h"

/* Detail of one voxel emerges after about as many full-strength updates as the grid is wide, and
 * later updates mostly fit the noise. The defaults spread those over a few iterations. */
void sart_fill_defaults(struct method *method, const struct geometry *geometry,
                        const struct grid *grid)
{
    enum { ITERATIONS = 5 };
    const int view_count = geometry->view_count;
    const int least = orbit_defect(geometry) ? 32 : 16; /* a helix converges more slowly */
    const bool simultaneous = method->algorithm == ALGORITHM_SIRT;
    /* In each iteration. ART's exact transpose blurs less, so one of its updates is worth two. */
    const int updates = MAX(least, MAX(grid->nx, grid->ny) / ITERATIONS) /
                        (method->algorithm == ALGORITHM_ART ? 2 : 1);
    if (method->subsets == 0)
        method->subsets = simultaneous                             ? 1
                          : method->algorithm == ALGORITHM_OS_SART ? MIN(view_count, updates)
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
    const double plain = (method->start == START_FBP ? 2 : ITERATIONS) *
                         fmax(1, updates / (method->subsets * method->relax));
    const double needed =
        (momentum ? fmin(plain, sqrt(8 * plain)) : plain) * (method_prior(method) ? 2 : 1);
    if (method->iterations == 0)
        method->iterations = method->tolerance > 0 ? 1000 : (int)lround(fmin(needed, 100));
    if (isnan(method->limits.low))
        method->limits.low = 0;
}
