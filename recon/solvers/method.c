#include "recon/settings/values.h"
#include "recon/solvers/settings.h"
#include "recon/solvers/solver.h"

#define SOLVER_NAME(tag, name, solver) name,
#define SOLVER_ADDRESS(tag, name, solver) &(solver),
#define SOLVER_DECLARATION(tag, name, object) extern const struct solver object;
#define PRIOR_ADDRESS(tag, prior, option, help) &(prior),

SOLVERS(SOLVER_DECLARATION) // NOLINT(readability-redundant-declaration): rows share solvers

const char *const algorithm_names[] = {SOLVERS(SOLVER_NAME)};
static const struct solver *const solvers[] = {SOLVERS(SOLVER_ADDRESS)};
static const struct prior *const priors[] = {PRIORS(PRIOR_ADDRESS)};

const struct solver *solver_of(const struct method *method)
{
    return solvers[method->algorithm];
}

struct method method_default(void)
{
    return (struct method){ALGORITHM_OS_SART, .decay = NAN, .limits = {NAN, INFINITY}};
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
    TRY(solver_of(method)->complete(method, geometry, grid, error));
    TRY(settings_check(method, error));
    method->decay = isnan(method->decay) ? 0 : method->decay;
    struct limits *limits = &method->limits;
    limits->low = isnan(limits->low) ? -INFINITY : limits->low;
    if (!(limits->low < limits->high))
        return REFUSE(error, "--min %g must be below --max %g", limits->low, limits->high);
    return SARTRE_OK;
}

/* PRIOR_COUNT if there is none. */
static int prior_index(const struct method *method)
{
    int index = 0;
    while (index < PRIOR_COUNT && method->weights[index] == 0)
        index++;
    return index;
}

const struct prior *method_prior(const struct method *method)
{
    const int index = prior_index(method);
    return index < PRIOR_COUNT ? priors[index] : NULL;
}

sartre_status method_weigh_prior(struct method *method, const struct page_reader *projections,
                                 const struct geometry *geometry, struct error *error)
{
    const int index = prior_index(method);
    if (index == PRIOR_COUNT || method->weights[index] != WEIGHT_AUTO)
        return SARTRE_OK;
    struct contrast contrast;
    TRY(contrast_of(projections, geometry, &contrast, error));
    /* A prior's own weight suits 30 updates an iteration. Fewer undo less of its smoothing. */
    const double strength = method->subsets > 0 ? fmin(1, method->subsets * method->relax / 30) : 1;
    method->weights[index] = strength * priors[index]->weigh(contrast);
    return SARTRE_OK;
}

sartre_status solving_apply_prior(struct solving *solving, double strength, struct error *error)
{
    const struct method *method = solving->method;
    const int index = prior_index(method);
    return index == PRIOR_COUNT
               ? SARTRE_OK
               : priors[index]->prox(solving->op, strength * method->weights[index], method->limits,
                                     error);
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
        method_prior(method)->declare(&demands, !method_iterates(method));
    return demands;
}
