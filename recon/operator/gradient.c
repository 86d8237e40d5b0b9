#include "recon/operator/gradient.h"

#include "partition/memory/arithmetic.h"
#include "recon/operator/average.h"
#include "recon/operator/weighting.h"

/* No voxel's curvature counts as less than this part of the largest. Screens have small negative
 * weights, which can cancel the others beside a detector's edge or a sharp change of ray weights.
 */
static const double LEAST_CURVATURE = 0.01;

/* sum = transpose(A) W (measured - A x) / views, or the same of A x alone. */
struct round_trip {
    struct linear_operator *op;
    struct span subsets;
    const struct array *x, *sum;
    bool subtracts;
    double largest; /* of `x` and of the rays */
    double views;
};

static sartre_status turn_back(const struct round_trip *trip, struct store *store, int slab,
                               int subset, struct error *error)
{
    struct projector *projector = &trip->op->pair.projectors[slab];
    const struct operand rays = projector_partial(projector);
    struct operand measured, weights;
    TRY(store_take(store, slab, &measured_array, subset, USE_READ, &measured, error));
    TRY(slab_take_weights(trip->op, slab, subset, &weights, error));
    if (trip->subtracts) {
        TRY(projector_find_residuals(projector, steps_of(projector, subset), measured, weights,
                                     true, trip->largest, error));
    } else {
        TRY(projector_keep(projector, subset, measured, false, rays, error));
        if (weights.buffer)
            TRY(slab_multiply_rays(store, slab, subset, weights, rays, rays, error));
    }
    return slab_add_transpose(trip->op, slab, subset, rays, 1 / trip->views, trip->sum,
                              trip->largest, error);
}

static sartre_status travel_on_worker(void *context, int worker, struct error *error)
{
    const struct round_trip *trip = context;
    struct store *store = &trip->op->stores[worker];
    const int count = span_count(store->slabs);
    FOR_SPAN (subset, trip->subsets) {
        TRY(worker_project(trip->op, worker, subset, trip->x, trip->largest, error));
        for (int turn = 0; turn < count; turn++)
            TRY(turn_back(trip, store, store->slabs.first + slab_in_turn(turn, count, subset),
                          subset, error));
    }
    return SARTRE_OK;
}

static sartre_status travel(struct round_trip trip, struct error *error)
{
    FOR_SPAN (subset, trip.subsets)
        trip.views += span_count(trip.op->pair.schedule.subsets[subset]);
    TRY(array_axpby(trip.op, 0, NULL, 0, trip.sum, error));
    TRY(workers_run(&trip.op->workers, travel_on_worker, &trip, error));
    return slices_sum(trip.op, trip.sum, error);
}

sartre_status operator_descent(struct linear_operator *op, struct span subsets,
                               const struct array *descent, struct error *error)
{
    return travel(
        (struct round_trip){op, subsets, &volume_array, descent, true, .largest = op->largest},
        error);
}

/* The sums of the Hessian's rows bound it, as in separable quadratic surrogates. */
sartre_status operator_find_steps(struct linear_operator *op, const struct array *work,
                                  const struct array *steps, struct error *error)
{
    const struct grid *grid = &op->pair.matrices.grid;
    const double longest_ray = grid->nx + grid->ny + grid->nz;
    TRY(array_combine(op, (struct formula){OPERATION_SHIFT, 1, 0, 1, 1}, NULL, work, error));
    for (int subset = 0; subset < op->pair.schedule.subset_count; subset++) {
        TRY(travel(
            (struct round_trip){
                op, {subset, subset + 1}, work, &spare_array, .largest = longest_ray},
            error));
        TRY(array_combine(op, (struct formula){OPERATION_LARGER, 1, 1, 0, INFINITY}, &spare_array,
                          steps, error));
    }
    double largest = 0;
    TRY(array_bound(op, steps, &largest, error));
    const float longest_step = largest > 0 ? (float)fmin(1 / (LEAST_CURVATURE * largest), 1e20) : 1;
    return array_combine(op, (struct formula){OPERATION_INVERT, 1, 1, -longest_step, longest_step},
                         NULL, steps, error);
}
