#include "recon/sweep.h"

#include "recon/average.h"
#include "recon/smooth.h"

/* Project, exchange, correct. A slab goes from one subset's correction straight to the next one's
 * projection, so that one that is streamed visits its device once for both. */
static sartre_status sart(const struct plan *plan, struct worker *worker, struct update update,
                          struct error *error)
{
    TRY(worker_project(worker, 0, error));
    for (int next = 1; next <= plan->schedule->subset_count; next++) {
        const bool more = next < plan->schedule->subset_count;
        for (int turn = 0; turn < worker->slab_count; turn++) {
            struct projector *slab =
                &worker->slabs[slab_in_turn(turn, worker->slab_count, next - 1)];
            TRY(projector_correct(slab, next - 1, update, error));
            if (more)
                TRY(projector_forward(slab, next, ROWS_SHARED, error));
        }
        if (more)
            TRY(worker_complete_projection(worker, next, error));
    }
    return SARTRE_OK;
}

static sartre_status art(const struct plan *plan, struct worker *worker, struct update update,
                         struct error *error)
{
    for (int round = 0; round < plan->class_count; round++) {
        for (int i = 0; i < worker->slab_count; i++)
            TRY(projector_gather(&worker->slabs[i], round, error));
        TRY(overlap_send(worker->rows, round, error));
        TRY(overlap_sum(worker->rows, round, error));
        for (int i = 0; i < worker->slab_count; i++)
            TRY(projector_scatter(&worker->slabs[i], round, update, error));
    }
    return SARTRE_OK;
}

static sartre_status sweep_slabs(struct team *team, struct worker *worker, void *context,
                                 struct error *error)
{
    const struct stride *stride = context;
    const struct plan *plan = &team->plan;
    struct update onwards = stride->update;
    onwards.relax = (float)stride->momentum;
    if (plan->needs.momentum)
        TRY(worker_blend(worker, BLEND_EXTRAPOLATE, onwards, error));
    TRY((plan->needs.ray_by_ray ? art : sart)(plan, worker, stride->update, error));
    TRY(average_slabs(worker, stride->update, error));
    return smooth_slabs(team, worker, stride->tv, stride->update, error);
}

sartre_status sweep(struct team *team, struct stride stride, double *misfit, struct error *error)
{
    TRY(team_run(team, sweep_slabs, &stride, error));
    return team_take_misfit(team, misfit, error);
}
