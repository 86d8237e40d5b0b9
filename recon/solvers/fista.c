/* FISTA minimises misfit + penalty within the limits. recon/operator/gradient.h has the misfit.
 *
 * This is the form with a leading volume, which takes ever longer steps, and of which the result is
 * a running mean. The usual form, which extrapolates the result, amplifies the errors of ordered
 * subsets and of a proximal map that has not converged.
 *
 * Subsets are fast at first, but circle round the minimum. So they merge in pairs after each stage
 * of a few iterations, until every step sees all views. Nothing depends on the number of iterations
 * that is asked for, so that a longer run continues a shorter one. */
#include "recon/operator/gradient.h"
#include "recon/operator/weighting.h"
#include "recon/solvers/solver.h"

static const struct array leader = {"leader", ARRAY_VOLUME, .saved = true};

enum { LENGTH }; /* of the leader's last step, in plain steps */

/* After this many stages, phantoms were within about 1% of the minimum. */
enum { STAGES = 3 };

/* With momentum, the steps that are needed grow as the root of the condition number. */
static int iterations_of_stage(const struct method *method)
{
    return (int)ceil(4 * sqrt(MAX(method->condition, 1)) / method->subsets);
}

static sartre_status complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error)
{
    (void)error;
    /* More subsets than views in each would resonate with the momentum. A power of two merges
     * evenly. */
    if (method->subsets == 0)
        method->subsets = 1 << lround(log2(fmax(geometry_sightings(geometry), 1)) / 2);
    /* A helix converged about half as fast as a circle. */
    method->condition = MAX(grid->nx, grid->ny) * (orbit_defect(geometry) ? 4 : 1);
    if (method->iterations == 0)
        method->iterations = method->tolerance > 0 ? 1000 : STAGES * iterations_of_stage(method);
    if (isnan(method->limits.low))
        method->limits.low = 0;
    return SARTRE_OK;
}

static void declare(const struct method *method, struct demands *demands)
{
    (void)method;
    demands->descends = true;
    arrays_add(&demands->arrays, &leader);
    arrays_add(&demands->arrays, &pace_array);
    arrays_add(&demands->arrays, &spare_array);
}

static sartre_status prepare(struct solving *solving, struct error *error)
{
    const struct prior *prior = method_prior(solving->method);
    TRY(operator_find_steps(solving->op, &leader, &pace_array, error));
    return prior ? prior->prepare(solving->op, &pace_array, error) : SARTRE_OK;
}

static sartre_status start(struct solving *solving, struct error *error)
{
    TRY(array_clamp(solving->op, &volume_array, solving->method->limits, error));
    return array_axpby(solving->op, 1, &volume_array, 0, &leader, error);
}

/* The gradient is taken at a point between the result and the leader. The volume holds that point
 * for the while, since the operator projects it. */
static sartre_status descend(struct solving *solving, struct span subsets, struct error *error)
{
    struct linear_operator *op = solving->op;
    const struct prior *prior = method_prior(solving->method);
    const double length = solving->numbers[LENGTH], share = 1 / length;
    struct proximal map = solving_proximal(solving);
    map.x = &leader, map.steps = &pace_array, map.length = length;
    map.rounds = map.rounds / op->demands.subsets * span_count(subsets);
    TRY(array_axpby(op, share, &leader, 1 - share, &volume_array, error));
    TRY(operator_descent(op, subsets, &spare_array, error));
    TRY(array_axpby(op, -share, &leader, 1, &volume_array, error));
    TRY(array_multiply(op, &pace_array, &spare_array, error));
    TRY(array_axpby(op, length, &spare_array, 1, &leader, error));
    TRY(prior ? prior->prox(op, map, error) : array_clamp(op, &leader, map.limits, error));
    const struct formula mean = {OPERATION_AXPBY, (float)share, 1, (float)map.limits.low,
                                 (float)map.limits.high};
    return array_combine(op, mean, &leader, &volume_array, error);
}

/* Longer steps pile up the errors of subsets, the sooner the fewer views those have, and they slow
 * the prior's map. The factors converged fastest on phantoms. */
static double longest_step(const struct solving *solving, int groups)
{
    const double root = sqrt(MAX(solving->method->condition, 1));
    const double views = (double)solving->op->pair.matrices.count / groups;
    return groups > 1 ? fmax(fmin(0.9 * root, 2.5 * views), 1) : 3 * root;
}

static sartre_status step(struct solving *solving, double *misfit, struct error *error)
{
    const int64_t subsets = solving->method->subsets;
    const int stage = solving->convergence.done / iterations_of_stage(solving->method);
    const int groups = (int)((subsets - 1) >> MIN(stage, 31)) + 1;
    double *length = &solving->numbers[LENGTH];
    for (int i = 0; i < groups; i++) {
        *length = fmin(fmax(*length + 0.5, 1), longest_step(solving, groups));
        TRY(descend(solving,
                    (struct span){(int)(i * subsets / groups), (int)((i + 1) * subsets / groups)},
                    error));
    }
    return operator_take_misfit(solving->op, misfit, error);
}

const struct solver fista_solver = {
    .settings = {"iterations", "subsets", "tolerance", "init", "filter", "cutoff",
                 "adaptive-filter", "ray-weights", "min", "max"},
    .prior_use = PRIOR_IN_EACH_STEP,
    .numbers = {[LENGTH] = "length"},
    .complete = complete,
    .declare = declare,
    .prepare = prepare,
    .start = start,
    .step = step,
};
