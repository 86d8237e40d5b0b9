#include "recon/average.h"

static sartre_status sum_between(struct worker *worker, enum blend before, enum blend after,
                                 struct update limits, struct error *error)
{
    if (!worker->slices)
        return SARTRE_OK;
    TRY(worker_blend(worker, before, limits, error));
    TRY(overlap_send(worker->slices, 0, error));
    TRY(overlap_sum(worker->slices, 0, error));
    return worker_blend(worker, after, limits, error);
}

static sartre_status find_shares(struct team *team, struct worker *worker, void *context,
                                 struct error *error)
{
    (void)context;
    if (!worker->slices)
        return SARTRE_OK;
    for (int i = 0; i < worker->slab_count; i++)
        for (int subset = 0; subset < team->schedule.subset_count; subset++)
            TRY(projector_add_weight(&worker->slabs[i], subset, error));
    return sum_between(worker, BLEND_KEEP_WEIGHT, BLEND_FIND_SHARE, (struct update){0}, error);
}

sartre_status average_prepare(struct team *team, struct error *error)
{
    TRY(team_run(team, find_shares, NULL, error));
    exchange_reset(team->exchange);
    return SARTRE_OK;
}

sartre_status average_slabs(struct worker *worker, struct update limits, struct error *error)
{
    return sum_between(worker, BLEND_WEIGH, BLEND_SETTLE, limits, error);
}

sartre_status average_follow_owners(struct worker *worker, struct update limits,
                                    struct error *error)
{
    return sum_between(worker, BLEND_KEEP_OWN, BLEND_SETTLE, limits, error);
}
