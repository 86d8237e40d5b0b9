/* Filtered backprojection, which on a cone is Feldkamp's method. Every run can start from it, so
 * all that is left for this solver is to smooth or to clamp. */
#include "recon/solvers/solver.h"

static sartre_status complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error)
{
    (void)geometry, (void)grid, (void)error;
    method->decay = 0; /* without --relax, it means nothing */
    return SARTRE_OK;
}

static void declare(const struct method *method, struct demands *demands)
{
    (void)method;
    demands->subsets = 0;
    demands->rounds = ROUNDS_NONE;
}

static sartre_status start(struct solving *solving, struct error *error)
{
    return method_prior(solving->method)
               ? solving_apply_prior(solving, 1, error)
               : array_clamp(solving->op, &volume_array, solving->method->limits, error);
}

const struct solver fbp_solver = {
    .settings = {"filter", "cutoff", "adaptive-filter", "min", "max"},
    .prior_use = PRIOR_ONCE,
    .complete = complete,
    .declare = declare,
    .start = start,
};
