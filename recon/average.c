#include "recon/average.h"

static bool overlaps(const struct worker *worker)
{
    return worker->slabs->plan->sync == SYNC_ITERATION && worker->overlap;
}

static sartre_status sum_between(struct worker *worker, enum blend before, enum blend after,
                                 struct update limits, struct error *error)
{
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_blend(&worker->slabs[i], before, limits, error));
    TRY(overlap_send(worker->overlap, 0, error));
    TRY(overlap_sum(worker->overlap, 0, error));
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_blend(&worker->slabs[i], after, limits, error));
    return SARTRE_OK;
}

static sartre_status find_shares(struct team *team, struct worker *worker, void *context,
                                 struct error *error)
{
    (void)context;
    if (!overlaps(worker))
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
    return overlaps(worker) ? sum_between(worker, BLEND_WEIGH, BLEND_SETTLE, limits, error)
                            : SARTRE_OK;
}
