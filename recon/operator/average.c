#include "recon/operator/average.h"

#include "partition/memory/arithmetic.h"

static const struct array shares_array = {"shares", .kind = ARRAY_VOLUME};

static bool shares_slices(const struct linear_operator *op)
{
    return op->pair.plan.sync == SYNC_ITERATION && sharing_any(&op->pair.plan.sharing);
}

void average_declare(struct linear_operator *op)
{
    if (op->demands.sweeps && slabs_overlap(op->hardware.sync, &op->pair.matrices))
        arrays_add(&op->demands.arrays, &shares_array);
}

void average_place_slices(struct pair *pair)
{
    for (int slab = 0; pair->plan.sync == SYNC_ITERATION && slab < pair->plan.slab_count; slab++) {
        const struct box *box = &pair->layouts[slab].voxels;
        for (int y = 0; y < box->ny; y++) {
            struct holding *holding = sharing_holding(&pair->plan.sharing, slab, y);
            holding->offset = box->origin + (int64_t)y * box->y_stride;
            holding->pitch = box->x_stride;
        }
    }
}

struct summing {
    struct linear_operator *op;
    const struct array *array;
};

static sartre_status sum_on_worker(void *context, int worker, struct error *error)
{
    const struct summing *job = context;
    struct store *store = &job->op->stores[worker];
    cl_mem buffers[MAX_SLABS_A_WORKER];
    FOR_SPAN (slab, store->slabs) {
        struct operand operand;
        TRY(store_take(store, slab, job->array, 0, USE_CHANGE, &operand, error));
        buffers[slab - store->slabs.first] = operand.buffer;
    }
    TRY(overlap_send(job->op->overlaps[worker], 0, buffers, error));
    return overlap_sum(job->op->overlaps[worker], 0, buffers, error);
}

sartre_status slices_sum(struct linear_operator *op, const struct array *array, struct error *error)
{
    return shares_slices(op)
               ? workers_run(&op->workers, sum_on_worker, &(struct summing){op, array}, error)
               : SARTRE_OK;
}

/* Backprojects rays of 1. A voxel that no ray sees is to follow the slab that writes it out, so
 * that slab gives it a tiny weight. */
static sartre_status find_weight(struct linear_operator *op, struct store *store, int slab,
                                 const void *context, struct error *error)
{
    (void)context;
    struct projector *projector = &op->pair.projectors[slab];
    const struct operand ones = projector_partial(projector);
    struct operand weight;
    TRY(store_take(store, slab, &shares_array, 0, USE_CHANGE, &weight, error));
    TRY(device_fill(store->device, ones.buffer, projector->layout->subset_bytes, 1, error));
    const int subsets = op->pair.schedule.subset_count; /* each adds up to 1 */
    for (int subset = 0; subset < subsets; subset++)
        TRY(projector->variant->back(projector, subset, ones, weight,
                                     (struct update){1, 0, INFINITY, RULE_CORRECT}, subsets,
                                     error));
    return slab_combine(store, slab, (struct formula){OPERATION_SHIFT, 1e-6F, 1, 0, INFINITY}, NULL,
                        &shares_array, projector->layout->slab->own, error);
}

/* The volume, which is still zeros, lends its memory to the sum of the weights. */
sartre_status average_prepare(struct linear_operator *op, struct error *error)
{
    if (!op->demands.sweeps || !shares_slices(op))
        return SARTRE_OK;
    TRY(operator_each_slab(op, find_weight, NULL, error));
    TRY(array_axpby(op, 1, &shares_array, 0, &volume_array, error));
    TRY(slices_sum(op, &volume_array, error));
    TRY(array_combine(op, (struct formula){OPERATION_DIVIDE, 1, 1, -INFINITY, INFINITY},
                      &volume_array, &shares_array, error));
    return array_axpby(op, 0, NULL, 0, &volume_array, error);
}

sartre_status slices_average(struct linear_operator *op, struct limits limits, struct error *error)
{
    if (!shares_slices(op))
        return SARTRE_OK;
    TRY(array_multiply(op, &shares_array, &volume_array, error));
    TRY(slices_sum(op, &volume_array, error));
    return array_clamp(op, &volume_array, limits, error);
}

static sartre_status clear_others(struct linear_operator *op, struct store *store, int slab,
                                  const void *array, struct error *error)
{
    const struct slab *held = &op->pair.plan.slabs[slab];
    const struct formula zero = {OPERATION_AXPBY, 0, 0, 0, 0};
    TRY(slab_combine(store, slab, zero, NULL, array,
                     (struct span){held->slices.first, held->own.first}, error));
    return slab_combine(store, slab, zero, NULL, array,
                        (struct span){held->own.end, held->slices.end}, error);
}

sartre_status slices_follow_owners(struct linear_operator *op, const struct array *array,
                                   struct error *error)
{
    if (shares_slices(op))
        TRY(operator_each_slab(op, clear_others, array, error));
    return slices_sum(op, array, error);
}
