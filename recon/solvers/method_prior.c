/* Which prior a method has, with what weight, and how a solver applies it. */
#include "recon/settings/values.h"
#include "recon/solvers/solver.h"

#define PRIOR_ADDRESS(tag, prior, option, help) &(prior),
#define PRIOR_NAME(tag, prior, option, help) option,

static const struct prior *const priors[] = {PRIORS(PRIOR_ADDRESS)};
static const char *const prior_names[] = {PRIORS(PRIOR_NAME) "none"};

static bool has_weight(const struct method *method, int index)
{
    return !isnan(method->weights[index]) && method->weights[index] != 0;
}

/* The one that --prior names, or else the first with a weight, or else the solver's default. A
 * stated weight of 0 turns it off. PRIOR_COUNT stands for none. */
static int prior_index(const struct method *method)
{
    int index = method->prior >= PRIOR_FIRST ? method->prior - PRIOR_FIRST : PRIOR_COUNT;
    if (method->prior == PRIOR_UNSTATED) {
        for (int i = 0; i < PRIOR_COUNT; i++)
            if (has_weight(method, i))
                return i;
        index = solver_of(method)->prior_use == PRIOR_IN_EACH_STEP ? PRIOR_TV : PRIOR_COUNT;
    }
    return index < PRIOR_COUNT && method->weights[index] != 0 ? index : PRIOR_COUNT;
}

const struct prior *method_prior(const struct method *method)
{
    const int index = prior_index(method);
    return index < PRIOR_COUNT ? priors[index] : NULL;
}

sartre_status method_complete_prior(struct method *method, struct error *error)
{
    const int index = prior_index(method);
    const bool has_edge = index < PRIOR_COUNT && priors[index]->has_edge;
    if (index < PRIOR_COUNT && solver_of(method)->prior_use == PRIOR_REFUSED)
        return REFUSE(error, "%s takes no prior, so leave out --%s, or use fista",
                      algorithm_names[method->algorithm],
                      method->prior == PRIOR_UNSTATED ? prior_names[index] : "prior");
    for (int i = 0; i < PRIOR_COUNT; i++)
        if (i != index && has_weight(method, i))
            return REFUSE(error, "a run has one prior, and here that is %s; leave out --%s",
                          prior_names[index], prior_names[i]);
    if (method->edge != 0 && !has_edge)
        return REFUSE(error, "--huber-edge is for --prior huber; add that, or leave it out");
    if (isnan(method->quadratic))
        method->quadratic =
            index < PRIOR_COUNT && solver_of(method)->prior_use == PRIOR_IN_EACH_STEP ? WEIGHT_AUTO
                                                                                      : 0;
    if (method->quadratic != 0 && index == PRIOR_COUNT)
        return REFUSE(error, "--quadratic is a part of a prior; add --prior tv, or leave it out");
    for (int i = 0; i < PRIOR_COUNT; i++)
        if (!has_weight(method, i))
            method->weights[i] = i == index ? WEIGHT_AUTO : 0;
    method->edge = has_edge && method->edge == 0 ? WEIGHT_AUTO : method->edge;
    method->prior = index < PRIOR_COUNT ? PRIOR_FIRST + index : PRIOR_NONE;
    return SARTRE_OK;
}

/* The advice suits voxels of the pixels' size, which all views see with rays of weight 1. This
 * factor keeps the balance of misfit and penalty in any other scan. */
static double strength_of_misfit(const struct problem *problem, struct contrast contrast)
{
    const struct pitch pitch = geometry_pitch(problem->geometry);
    const double rows_a_slice = problem->geometry->rows > 1 ? problem->grid.spacing / pitch.row : 1;
    return contrast.weight * contrast.views / problem->geometry->view_count * rows_a_slice *
           (pitch.column / problem->grid.voxel);
}

static void follow_advice(double *setting, double advice)
{
    *setting = *setting == WEIGHT_AUTO ? advice : *setting;
}

sartre_status method_weigh_prior(struct method *method, const struct problem *problem,
                                 struct error *error)
{
    const int index = prior_index(method);
    if (index == PRIOR_COUNT || (method->weights[index] != WEIGHT_AUTO &&
                                 method->edge != WEIGHT_AUTO && method->quadratic != WEIGHT_AUTO))
        return SARTRE_OK;
    const enum prior_use use = solver_of(method)->prior_use;
    struct contrast contrast;
    TRY(contrast_of(&problem->projections, method_weights_rays(method) ? &problem->weights : NULL,
                    problem->geometry, &contrast, error));
    const struct penalty advice = priors[index]->advise(contrast, use);
    /* Between iterations the advice suits 30 updates in each. Fewer undo less of the smoothing. */
    const double strength = use == PRIOR_IN_EACH_STEP ? strength_of_misfit(problem, contrast)
                            : use == PRIOR_ONCE       ? 1
                                                : fmin(1, method->subsets * method->relax / 30);
    follow_advice(&method->weights[index], strength * advice.weight);
    follow_advice(&method->quadratic, strength * advice.quadratic);
    follow_advice(&method->edge, advice.edge);
    if (method->weights[index] == 0) /* the scan shows nothing */
        method->edge = method->quadratic = 0;
    return SARTRE_OK;
}

struct proximal solving_proximal(const struct solving *solving)
{
    const struct method *method = solving->method;
    const int index = prior_index(method);
    return (struct proximal){
        &volume_array,
        {index < PRIOR_COUNT ? method->weights[index] : 0, method->edge, method->quadratic},
        method->limits,
        solving->op->demands.halo_rounds,
        .length = 1};
}

sartre_status solving_apply_prior(struct solving *solving, double strength, struct error *error)
{
    const struct prior *prior = method_prior(solving->method);
    struct proximal map = solving_proximal(solving);
    map.penalty.weight *= strength;
    map.penalty.quadratic *= strength;
    return prior ? prior->prox(solving->op, map, error) : SARTRE_OK;
}
