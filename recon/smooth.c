#include "recon/smooth.h"

#include "exchange/halo.h"
#include "recon/average.h"

static sartre_status steepen(struct team *team, int worker, double weight, struct error *error)
{
    struct exchange *exchange = team->exchange;
    const struct plan *plan = &team->plan;
    TRY(halo_begin(exchange, plan, worker, error));
    FOR_SPAN (slab, plan->worker_slabs[worker]) {
        TRY(projector_export_slice(&team->slabs[slab], SIDE_BELOW,
                                   halo_target(exchange, plan, slab, SIDE_BELOW), error));
        TRY(projector_export_slice(&team->slabs[slab], SIDE_ABOVE,
                                   halo_target(exchange, plan, slab, SIDE_ABOVE), error));
    }
    TRY(exchange_send(exchange, worker, error));
    TRY(exchange_receive(exchange, worker, error));
    FOR_SPAN (slab, plan->worker_slabs[worker])
        TRY(projector_steepen_flow(&team->slabs[slab], weight,
                                   halo_arrival(exchange, plan, slab, SIDE_BELOW),
                                   halo_arrival(exchange, plan, slab, SIDE_ABOVE), error));
    return exchange_end(exchange, worker, error);
}

sartre_status smooth_slabs(struct team *team, struct worker *worker, double weight,
                           struct update limits, struct error *error)
{
    const int steps = team->plan.needs.smoothing_steps;
    if (steps == 0)
        return SARTRE_OK;
    TRY(worker_blend(worker, BLEND_KEEP_ROUGH, limits, error));
    for (int step = 0; step <= steps; step++) {
        if (step > 0)
            TRY(steepen(team, worker->index, weight, error));
        for (int i = 0; i < worker->slab_count; i++)
            TRY(projector_apply_flow(&worker->slabs[i], limits, error));
    }
    return average_follow_owners(worker, limits, error);
}
