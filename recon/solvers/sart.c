/* SART and its kin. SART, OS-SART and SIRT are one method, with one view, some views or all views
 * in a subset. ART corrects classes of rays instead, through the exact transpose. */
#include "recon/solvers/defaults.h"
#include "recon/solvers/solver.h"

/* The last iterate, for momentum. */
static const struct array previous = {"previous", ARRAY_VOLUME, .saved = true};

static sartre_status complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error)
{
    const int view_count = geometry->view_count;
    const int own_subsets = method->algorithm == ALGORITHM_SIRT ? 1 : view_count;
    sart_fill_defaults(method, geometry, grid);
    if (method->algorithm != ALGORITHM_OS_SART && method->subsets != own_subsets)
        return REFUSE(error, "--subsets is for os-sart; %s always has %d here, so leave it out",
                      algorithm_names[method->algorithm], own_subsets);
    return SARTRE_OK;
}

static void declare(const struct method *method, struct demands *demands)
{
    demands->sweeps = true;
    demands->weighs_views = method->algorithm == ALGORITHM_OS_SART;
    demands->rounds = method->algorithm == ALGORITHM_ART ? ROUNDS_BY_CLASS : ROUNDS_BY_SUBSET;
    if (method->momentum == MOMENTUM_ON)
        arrays_add(&demands->arrays, &previous);
}

static sartre_status start(struct solving *solving, struct error *error)
{
    return array_clamp(solving->op, &volume_array, solving->method->limits, error);
}

static sartre_status step(struct solving *solving, double *misfit, struct error *error)
{
    const struct method *method = solving->method;
    const double length = convergence_step_length(&solving->convergence, method);
    const struct formula onwards = {OPERATION_EXTRAPOLATE,
                                    (float)convergence_momentum(&solving->convergence, method), 1,
                                    (float)method->limits.low, (float)method->limits.high};
    if (method->momentum == MOMENTUM_ON)
        TRY(array_combine(solving->op, onwards, &previous, &volume_array, error));
    TRY(operator_sweep(solving->op, length * method->relax, method->taper, method->limits, misfit,
                       error));
    return solving_apply_prior(solving, length, error);
}

const struct solver sart_solver = {
    .settings = {"iterations", "subsets", "relax", "relax-decay", "relax-taper", "momentum",
                 "tolerance", "init", "filter", "cutoff", "adaptive-filter", "ray-weights", "min",
                 "max"},
    .prior_use = PRIOR_BETWEEN_ITERATIONS,
    .complete = complete,
    .declare = declare,
    .prepare = solving_find_pace,
    .start = start,
    .step = step,
};
