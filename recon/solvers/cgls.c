/* Conjugate gradients on the least-squares problem |measured - A x|^2, after Hestenes and Stiefel.
 * The recurrences hold only with the exact transpose, and with no limits or prior in between.
 * If the rays have weights, so has that norm, and the voxels' pace is the preconditioner. */
#include "recon/operator/weighting.h"
#include "recon/solvers/solver.h"

static const struct array direction = {"direction", ARRAY_VOLUME, .saved = true};
static const struct array residual = {"residual", ARRAY_RAYS, .saved = true};
static const struct array projected = {"projected", .kind = ARRAY_RAYS}; /* A direction */

enum { GAMMA }; /* |gradient|^2 */

/* Later iterations fit the noise and the grid's own error. On phantoms the error was least after 6
 * to 9 iterations at a width of 48, and after about 15 at 256. */
static sartre_status complete(struct method *method, const struct geometry *geometry,
                              const struct grid *grid, struct error *error)
{
    (void)geometry, (void)error;
    const double usual = sqrt(MAX(grid->nx, grid->ny)) / (method->start == START_FBP ? 3 : 1);
    if (method->iterations == 0)
        method->iterations = method->tolerance > 0 ? 1000 : (int)lround(fmax(usual, 1));
    return SARTRE_OK;
}

static void declare(const struct method *method, struct demands *demands)
{
    (void)method;
    arrays_add(&demands->arrays, &direction);
    arrays_add(&demands->arrays, &spare_array);
    arrays_add(&demands->arrays, &residual);
    arrays_add(&demands->arrays, &projected);
}

/* Finds the gradient in the spare array, and makes the next direction conjugate to the last. */
static sartre_status turn(struct solving *solving, struct error *error)
{
    struct linear_operator *op = solving->op;
    double *gamma = &solving->numbers[GAMMA], last = *gamma;
    TRY(operator_adjoint(op, EVERY_SUBSET, &residual, &spare_array, error));
    const struct array *pace = op->demands.weighted ? &pace_array : NULL;
    TRY(array_weighted_dot(op, pace, &spare_array, &spare_array, gamma, error));
    if (pace)
        TRY(array_multiply(op, pace, &spare_array, error));
    return array_axpby(op, 1, &spare_array, last > 0 ? *gamma / last : 0, &direction, error);
}

static sartre_status start(struct solving *solving, struct error *error)
{
    TRY(operator_residual(solving->op, EVERY_SUBSET, &volume_array, &residual, error));
    return turn(solving, error);
}

static sartre_status step(struct solving *solving, double *misfit, struct error *error)
{
    struct linear_operator *op = solving->op;
    double curvature;
    TRY(operator_forward(op, EVERY_SUBSET, &direction, &projected, error));
    TRY(array_dot(op, &projected, &projected, &curvature, error));
    const double alpha = curvature > 0 ? solving->numbers[GAMMA] / curvature : 0;
    TRY(array_axpby(op, alpha, &direction, 1, &volume_array, error));
    TRY(array_axpby(op, -alpha, &projected, 1, &residual, error));
    TRY(array_dot(op, &residual, &residual, misfit, error));
    return turn(solving, error);
}

const struct solver cgls_solver = {
    .settings = {"iterations", "tolerance", "init", "filter", "cutoff", "adaptive-filter",
                 "ray-weights"},
    .numbers = {[GAMMA] = "gamma"},
    .complete = complete,
    .declare = declare,
    .prepare = solving_find_pace,
    .start = start,
    .step = step,
};
