#include "recon/operator/weighting.h"
#include "recon/settings/values.h"
#include "recon/solvers/settings.h"
#include "recon/solvers/solver.h"

#define SOLVER_NAME(tag, name, solver) name,
#define SOLVER_ADDRESS(tag, name, solver) &(solver),
#define SOLVER_DECLARATION(tag, name, object) extern const struct solver object;

SOLVERS(SOLVER_DECLARATION) // NOLINT(readability-redundant-declaration): rows share solvers

const char *const algorithm_names[] = {SOLVERS(SOLVER_NAME)};
static const struct solver *const solvers[] = {SOLVERS(SOLVER_ADDRESS)};

const struct solver *solver_of(const struct method *method)
{
    return solvers[method->algorithm];
}

struct method method_default(void)
{
    struct method method = {ALGORITHM_OS_SART, .decay = NAN, .limits = {NAN, INFINITY},
                            .quadratic = NAN};
    for (int i = 0; i < PRIOR_COUNT; i++)
        method.weights[i] = NAN;
    return method;
}

bool method_iterates(const struct method *method)
{
    return solver_of(method)->step != NULL;
}

bool method_weights_rays(const struct method *method)
{
    return method->ray_weights != RAY_WEIGHTS_NONE;
}

sartre_status method_complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error)
{
    const char *defect = orbit_defect(geometry);
    if (defect && (!method_iterates(method) || method->start == START_FBP))
        return REFUSE(error, "fbp needs a circular scan, but %s; leave out --%s fbp", defect,
                      method_iterates(method) ? "init" : "algorithm");
    TRY(method_complete_prior(method, error));
    TRY(solver_of(method)->complete(method, geometry, grid, error));
    TRY(settings_check(method, error));
    if (method->subsets > geometry->view_count)
        return REFUSE(error, "--subsets %d is more than the %d views; give at most that",
                      method->subsets, geometry->view_count);
    method->decay = isnan(method->decay) ? 0 : method->decay;
    struct limits *limits = &method->limits;
    limits->low = isnan(limits->low) ? -INFINITY : limits->low;
    if (!(limits->low < limits->high))
        return REFUSE(error, "--min %g must be below --max %g", limits->low, limits->high);
    return SARTRE_OK;
}

sartre_status solving_find_pace(struct solving *solving, struct error *error)
{
    return solving->op->demands.weighted
               ? operator_find_pace(solving->op, solving->method->relax, error)
               : SARTRE_OK;
}

/* Momentum and a tolerance both go by the residual of all slices. */
bool method_couples_slices(const struct method *method)
{
    return method_prior(method) || solver_of(method)->numbers[0] ||
           method->momentum == MOMENTUM_ON || method->tolerance > 0;
}

struct demands method_demands(const struct method *method)
{
    struct demands demands = {.subsets = method->subsets, .weighted = method_weights_rays(method)};
    if (method_iterates(method))
        arrays_add(&demands.arrays, &measured_array);
    solver_of(method)->declare(method, &demands);
    if (method_prior(method))
        method_prior(method)->declare(&demands, solver_of(method)->prior_use);
    return demands;
}
