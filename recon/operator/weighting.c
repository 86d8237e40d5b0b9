#include "recon/operator/weighting.h"

#include "partition/memory/arithmetic.h"
#include "recon/operator/average.h"
#include "recon/operator/vectors.h"

const struct array weights_array = {"weights", .kind = ARRAY_RAYS};
const struct array pace_array = {"pace", .kind = ARRAY_VOLUME};

/* A correction diverges at twice its full size. */
static const double LARGEST_STEP = 1.5;

/* Weights below this count as this in the pace, which keeps that within float32. */
static const float LEAST_WEIGHT = 1e-6F;

/* No voxel's weight counts as less than this part of the mean. Screens have small negative weights,
 * so beside rays of weight 0 a voxel's can cancel while its correction does not. With masked rows,
 * a part of 0.05 still raised the error by half. */
static const double LEAST_PART = 0.2;

void weighting_declare(struct demands *demands)
{
    if (!demands->weighted)
        return;
    arrays_add(&demands->arrays, &weights_array);
    arrays_add(&demands->arrays, &pace_array);
    arrays_add(&demands->arrays, &spare_array);
}

sartre_status slab_take_weights(struct linear_operator *op, int slab, int subset,
                                struct operand *weights, struct error *error)
{
    *weights = (struct operand){0};
    return op->demands.weighted ? store_take(op->pair.projectors[slab].store, slab, &weights_array,
                                             subset, USE_READ, weights, error)
                                : SARTRE_OK;
}

static sartre_status combine(struct store *store, int slab, struct formula formula,
                             const struct array *x, const struct array *y, struct error *error)
{
    return slab_combine(store, slab, formula, x, y, (struct span){0, INT32_MAX}, error);
}

/* Adds to `sum` each voxel's mean of a subset's rays, as SART takes it. */
static sartre_status add_mean(struct projector *projector, int slab, int subset,
                              struct operand rays, double relax, double largest,
                              const struct array *sum, struct error *error)
{
    struct operand volume;
    TRY(store_take(projector->store, slab, sum, 0, USE_CHANGE, &volume, error));
    return projector->variant->back(
        projector, subset, rays, volume,
        (struct update){(float)relax, -INFINITY, INFINITY, RULE_CORRECT}, largest, error);
}

/* Backprojects the weights into the pace, and rays of 1 into the spare array. */
static sartre_status sum_weights(struct linear_operator *op, struct store *store, int slab,
                                 const void *context, struct error *error)
{
    (void)context;
    struct projector *projector = &op->pair.projectors[slab];
    const struct operand ones = projector_partial(projector);
    const int subsets = op->pair.schedule.subset_count;
    TRY(device_fill(store->device, ones.buffer, projector->layout->subset_bytes, 1, error));
    for (int subset = 0; subset < subsets; subset++) {
        struct operand weights;
        TRY(slab_take_weights(op, slab, subset, &weights, error));
        TRY(add_mean(projector, slab, subset, weights, 1.0 / subsets, 1, &pace_array, error));
        TRY(add_mean(projector, slab, subset, ones, 1.0 / subsets, 1, &spare_array, error));
    }
    return SARTRE_OK;
}

/* Raises a voxel's weight wherever one subset's weights would make it overshoot. */
static sartre_status allow_for_subsets(struct linear_operator *op, struct store *store, int slab,
                                       const void *relax, struct error *error)
{
    const struct formula larger = {OPERATION_LARGER, 1, 1, -INFINITY, INFINITY};
    const double factor = fmin(*(const double *)relax / LARGEST_STEP, 1);
    for (int subset = 0; subset < op->pair.schedule.subset_count; subset++) {
        struct operand weights;
        TRY(slab_take_weights(op, slab, subset, &weights, error));
        TRY(combine(store, slab, (struct formula){0}, NULL, &spare_array, error));
        TRY(add_mean(&op->pair.projectors[slab], slab, subset, weights, factor, 1, &spare_array,
                     error));
        TRY(combine(store, slab, larger, &spare_array, &pace_array, error));
    }
    return SARTRE_OK;
}

/* From the sums of sum_weights. */
static sartre_status find_least_weight(struct linear_operator *op, float *least,
                                       struct error *error)
{
    double weights, ones;
    TRY(array_dot(op, &pace_array, &spare_array, &weights, error));
    TRY(array_dot(op, &spare_array, &spare_array, &ones, error));
    *least = (float)fmax(LEAST_WEIGHT, LEAST_PART * weights / ones);
    return SARTRE_OK;
}

/* The pace is 1 over the mean weight of the rays through the voxel. */
sartre_status operator_find_pace(struct linear_operator *op, double relax, struct error *error)
{
    TRY(array_axpby(op, 0, NULL, 0, &pace_array, error));
    TRY(array_axpby(op, 0, NULL, 0, &spare_array, error));
    TRY(operator_each_slab(op, sum_weights, NULL, error));
    TRY(slices_sum(op, &pace_array, error));
    TRY(slices_sum(op, &spare_array, error));
    float least;
    TRY(find_least_weight(op, &least, error));
    TRY(array_combine(op, (struct formula){OPERATION_DIVIDE, 1, 1, least, 1}, &spare_array,
                      &pace_array, error));
    if (relax > 0 && op->pair.schedule.subset_count > 1)
        TRY(operator_each_slab(op, allow_for_subsets, &relax, error));
    return array_combine(op, (struct formula){OPERATION_INVERT, 1, 1, 0, INFINITY}, NULL,
                         &pace_array, error);
}

sartre_status slab_correct_at_pace(struct linear_operator *op, int slab, int subset,
                                   struct update update, struct error *error)
{
    struct projector *projector = &op->pair.projectors[slab];
    struct store *store = projector->store;
    TRY(combine(store, slab, (struct formula){0}, NULL, &spare_array, error));
    TRY(add_mean(projector, slab, subset, projector_partial(projector), update.relax, op->largest,
                 &spare_array, error));
    return slab_combine_weighted(
        store, slab, (struct formula){OPERATION_AXPBY, 1, 1, update.low, update.high}, &pace_array,
        &spare_array, &volume_array, projector_form(projector, op->largest), error);
}
