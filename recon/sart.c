#include "recon/sart.h"

#include "recon/average.h"

struct sweep {
    struct update update;
    double misfits[MAX_WORKERS];
};

static sartre_status sweep(struct team *team, struct worker *worker, void *context,
                           struct error *error)
{
    struct sweep *shared = context;
    for (int subset = 0; subset < team->schedule.subset_count; subset++) {
        TRY(worker_project(worker, subset, error));
        for (int i = 0; i < worker->slab_count; i++)
            TRY(projector_correct(&worker->slabs[i], subset, shared->update, error));
    }
    TRY(average_slabs(worker, shared->update, error));
    return worker_take_misfit(worker, &shared->misfits[worker->index], error);
}

sartre_status sart_iterate(struct team *team, struct update update, double *misfit,
                           struct error *error)
{
    struct sweep shared = {.update = update};
    TRY(team_run(team, sweep, &shared, error));
    *misfit = 0;
    for (int i = 0; i < team->plan.worker_count; i++)
        *misfit += shared.misfits[i];
    return SARTRE_OK;
}
