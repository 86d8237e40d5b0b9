#include "recon/operator/passes.h"

#include "partition/memory/arithmetic.h"
#include "projectors/art/kaczmarz.h"
#include "recon/operator/average.h"
#include "recon/operator/weighting.h"

struct pass_job {
    struct linear_operator *op;
    struct span subsets;
    const struct array *x, *rays;
    double largest;
    bool subtracts;
    struct update update;
    double taper;
};

static struct span subsets_of(const struct linear_operator *op, int subset)
{
    return subset == EVERY_SUBSET ? (struct span){0, op->pair.schedule.subset_count}
                                  : (struct span){subset, subset + 1};
}

/* A slab that is streamed does all its waves with the first, to spare a second visit. */
sartre_status slab_project(struct linear_operator *op, int slab, int subset, int wave,
                           const struct array *x, double largest, struct error *error)
{
    struct projector *projector = &op->pair.projectors[slab];
    TRY(device_catch_up(projector->store->device, error));
    const bool streamed = op->pair.plan.slabs[slab].streaming >= STREAM_SLABS;
    if (streamed && wave > 0)
        return SARTRE_OK;
    struct operand volume;
    TRY(store_take_as(projector->store, slab, x, 0, USE_READ, projector_form(projector, largest),
                      &volume, error));
    for (int i = wave; i < (streamed ? op->pair.plan.waves : wave + 1); i++)
        TRY(projector->variant->forward(projector, subset, i, volume, error));
    return SARTRE_OK;
}

/* Sends the shared rows of the worker's partial projections, or adds those that have arrived. */
static sartre_status share_rows(struct linear_operator *op, int worker, int round, bool sends,
                                struct error *error)
{
    const struct span slabs = op->stores[worker].slabs;
    cl_mem partials[MAX_SLABS_A_WORKER];
    FOR_SPAN (slab, slabs)
        partials[slab - slabs.first] = projector_partial(&op->pair.projectors[slab]).buffer;
    struct overlap *rows = op->pair.plan.sync == SYNC_SUBSET ? op->overlaps[worker] : NULL;
    return (sends ? overlap_send : overlap_sum)(rows, round, partials, error);
}

static sartre_status find_residuals(struct linear_operator *op, int slab, int subset,
                                    struct span steps, struct error *error)
{
    struct projector *projector = &op->pair.projectors[slab];
    struct operand measured, weights;
    TRY(store_take(projector->store, slab, &measured_array, subset, USE_READ, &measured, error));
    TRY(slab_take_weights(op, slab, subset, &weights, error));
    return projector_find_residuals(projector, steps, measured, weights, false, op->largest, error);
}

/* Begins a slab's correction with the views of the first wave. */
static sartre_status correct_ahead(struct linear_operator *op, int slab, int subset,
                                   struct update update, struct error *error)
{
    struct projector *projector = &op->pair.projectors[slab];
    const struct span steps = plan_wave(&op->pair.plan, subset, 0);
    TRY(find_residuals(op, slab, subset, steps, error));
    projector->ahead = span_count(steps);
    return projector->variant->stage(projector, subset, projector_partial(projector), update,
                                     op->largest, error);
}

/* The first wave has been projected. Its shared rows travel while the second is computed. If an
 * `update` is to follow, the second's travel while the slab whose turn is first begins with it. */
static sartre_status complete_projection(struct linear_operator *op, int worker, int subset,
                                         const struct array *x, double largest,
                                         const struct update *update, struct error *error)
{
    const struct span slabs = op->stores[worker].slabs;
    const int round = subset * op->pair.plan.waves;
    TRY(share_rows(op, worker, round, true, error));
    if (op->pair.plan.waves == 1)
        return share_rows(op, worker, round, false, error);
    FOR_SPAN (slab, slabs)
        TRY(slab_project(op, slab, subset, 1, x, largest, error));
    TRY(share_rows(op, worker, round, false, error));
    TRY(share_rows(op, worker, round + 1, true, error));
    if (update)
        TRY(correct_ahead(op, slabs.first + slab_in_turn(0, span_count(slabs), subset), subset,
                          *update, error));
    return share_rows(op, worker, round + 1, false, error);
}

/* Slabs take their turns against the order of this subset's corrections, so that in both passes the
 * first are those that are still on the device. */
sartre_status worker_project(struct linear_operator *op, int worker, int subset,
                             const struct array *x, double largest, struct error *error)
{
    const struct span slabs = op->stores[worker].slabs;
    for (int turn = 0; turn < span_count(slabs); turn++)
        TRY(slab_project(op, slabs.first + slab_in_turn(turn, span_count(slabs), subset + 1),
                         subset, 0, x, largest, error));
    return complete_projection(op, worker, subset, x, largest, NULL, error);
}

static sartre_status project_and_keep(void *context, int worker, struct error *error)
{
    const struct pass_job *job = context;
    struct store *store = &job->op->stores[worker];
    FOR_SPAN (subset, job->subsets) {
        TRY(worker_project(job->op, worker, subset, job->x, job->largest, error));
        for (int turn = 0; turn < span_count(store->slabs); turn++) {
            const int slab =
                store->slabs.first + slab_in_turn(turn, span_count(store->slabs), subset);
            struct operand measured, rays;
            TRY(store_take(store, slab, &measured_array, subset, USE_READ, &measured, error));
            TRY(store_take(store, slab, job->rays, subset, USE_CHANGE, &rays, error));
            TRY(projector_keep(&job->op->pair.projectors[slab], subset, measured, job->subtracts,
                               rays, error));
        }
    }
    return SARTRE_OK;
}

static sartre_status project_array(struct pass_job job, struct error *error)
{
    TRY(array_bound(job.op, job.x, &job.largest, error));
    return workers_run(&job.op->workers, project_and_keep, &job, error);
}

sartre_status operator_forward(struct linear_operator *op, int subset, const struct array *x,
                               const struct array *rays, struct error *error)
{
    return project_array((struct pass_job){op, subsets_of(op, subset), x, .rays = rays}, error);
}

sartre_status operator_residual(struct linear_operator *op, int subset, const struct array *x,
                                const struct array *rays, struct error *error)
{
    return project_array((struct pass_job){op, subsets_of(op, subset), x, rays, .subtracts = true},
                         error);
}

sartre_status slab_add_transpose(struct linear_operator *op, int slab, int subset,
                                 struct operand rays, double factor, const struct array *x,
                                 double largest, struct error *error)
{
    struct projector *projector = &op->pair.projectors[slab];
    const struct update update = {(float)factor, -INFINITY, INFINITY, RULE_SUM};
    struct operand volume;
    TRY(store_take(projector->store, slab, x, 0, USE_CHANGE, &volume, error));
    return projector->variant->back(projector, subset, rays, volume, update, largest, error);
}

static sartre_status transpose_slab(struct linear_operator *op, struct store *store, int slab,
                                    const void *context, struct error *error)
{
    const struct pass_job *job = context;
    FOR_SPAN (subset, job->subsets) {
        struct operand rays, weights;
        TRY(store_take(store, slab, job->rays, subset, USE_READ, &rays, error));
        TRY(slab_take_weights(op, slab, subset, &weights, error));
        if (weights.buffer) {
            const struct operand weighted = projector_partial(&op->pair.projectors[slab]);
            TRY(slab_multiply_rays(store, slab, subset, weights, rays, weighted, error));
            rays = weighted;
        }
        TRY(slab_add_transpose(op, slab, subset, rays, 1, job->x, job->largest, error));
    }
    return SARTRE_OK;
}

sartre_status operator_adjoint(struct linear_operator *op, int subset, const struct array *rays,
                               const struct array *x, struct error *error)
{
    struct pass_job job = {op, subsets_of(op, subset), x, .rays = rays};
    TRY(array_bound(op, rays, &job.largest, error));
    TRY(array_axpby(op, 0, NULL, 0, x, error));
    TRY(operator_each_slab(op, transpose_slab, &job, error));
    return slices_sum(op, x, error);
}

sartre_status slab_correct(struct linear_operator *op, int slab, int subset, struct update update,
                           struct error *error)
{
    struct projector *projector = &op->pair.projectors[slab];
    struct span steps = steps_of(projector, subset);
    steps.first += projector->ahead;
    TRY(find_residuals(op, slab, subset, steps, error));
    if (op->demands.weighted) {
        TRY(slab_correct_at_pace(op, slab, subset, update, error));
    } else {
        struct operand volume;
        TRY(store_take_as(projector->store, slab, &volume_array, 0, USE_CHANGE,
                          projector_form(projector, op->largest), &volume, error));
        TRY(projector->variant->back(projector, subset, projector_partial(projector), volume,
                                     update, op->largest, error));
    }
    projector->ahead = 0;
    return SARTRE_OK;
}

static struct update update_for(const struct pass_job *job, int subset)
{
    const double left = (double)(job->subsets.end - subset) / span_count(job->subsets);
    struct update update = job->update;
    if (left < job->taper)
        update.relax *= (float)(left / job->taper);
    return update;
}

/* Project, exchange, correct. A slab goes from one subset's correction straight to the next one's
 * projection, so that one that is streamed visits its device once for both. */
static sartre_status sart(void *context, int worker, struct error *error)
{
    const struct pass_job *job = context;
    struct linear_operator *op = job->op;
    const struct span slabs = op->stores[worker].slabs;
    TRY(worker_project(op, worker, 0, &volume_array, op->largest, error));
    FOR_SPAN (subset, job->subsets) {
        const bool more = subset + 1 < job->subsets.end;
        for (int turn = 0; turn < span_count(slabs); turn++) {
            const int slab = slabs.first + slab_in_turn(turn, span_count(slabs), subset);
            TRY(slab_correct(op, slab, subset, update_for(job, subset), error));
            if (more)
                TRY(slab_project(op, slab, subset + 1, 0, &volume_array, op->largest, error));
        }
        const struct update next = update_for(job, subset + 1);
        if (more)
            TRY(complete_projection(op, worker, subset + 1, &volume_array, op->largest, &next,
                                    error));
    }
    return SARTRE_OK;
}

static sartre_status art(void *context, int worker, struct error *error)
{
    const struct pass_job *job = context;
    struct linear_operator *op = job->op;
    struct store *store = &op->stores[worker];
    struct operand measured, volume;
    struct art_weighting weighting = {0};
    for (int round = 0; round < op->pair.plan.class_count; round++) {
        const int view = round / classes_count(op->pair.plan.classes);
        FOR_SPAN (slab, store->slabs) {
            TRY(store_take(store, slab, &volume_array, 0, USE_READ, &volume, error));
            TRY(art_gather(&op->pair.projectors[slab], round, volume, error));
        }
        TRY(share_rows(op, worker, round, true, error));
        TRY(share_rows(op, worker, round, false, error));
        FOR_SPAN (slab, store->slabs) {
            TRY(store_take(store, slab, &volume_array, 0, USE_CHANGE, &volume, error));
            TRY(store_take(store, slab, &measured_array, view, USE_READ, &measured, error));
            TRY(slab_take_weights(op, slab, view, &weighting.weights, error));
            if (op->demands.weighted)
                TRY(store_take(store, slab, &pace_array, 0, USE_READ, &weighting.pace, error));
            TRY(art_scatter(&op->pair.projectors[slab], round, measured, weighting, volume,
                            update_for(job, view), op->largest, error));
        }
    }
    return SARTRE_OK;
}

static sartre_status take_misfit(struct linear_operator *op, struct store *store, int slab,
                                 const void *context, double *misfit, struct error *error)
{
    (void)store, (void)context;
    return projector_take_misfit(&op->pair.projectors[slab], op->largest, misfit, error);
}

sartre_status operator_take_misfit(struct linear_operator *op, double *misfit, struct error *error)
{
    return operator_sum_slabs(op, take_misfit, NULL, misfit, error);
}

sartre_status operator_sweep(struct linear_operator *op, double relax, double taper,
                             struct limits limits, double *misfit, struct error *error)
{
    struct pass_job job = {
        op, subsets_of(op, EVERY_SUBSET),
        .update = {(float)relax, (float)limits.low, (float)limits.high, RULE_CORRECT},
        .taper = taper};
    TRY(workers_run(&op->workers, op->demands.rounds == ROUNDS_BY_CLASS ? art : sart, &job, error));
    TRY(slices_average(op, limits, error));
    return operator_take_misfit(op, misfit, error);
}
