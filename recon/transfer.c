#include "recon/transfer.h"

struct loading {
    const struct page_reader *projections;
    double largest_rays[MAX_WORKERS];
};

static sartre_status read_rays(struct team *team, struct worker *worker, void *context,
                               struct error *error)
{
    (void)team;
    struct loading *loading = context;
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_load_rays(&worker->slabs[i], loading->projections,
                                &loading->largest_rays[worker->index], error));
    return SARTRE_OK;
}

/* All slabs must share one scale, and it is known only when the last ray has been read. */
sartre_status team_load_rays(struct team *team, const struct page_reader *projections,
                             double largest, double *energy, struct error *error)
{
    struct loading loading = {projections, {0}};
    TRY(team_run(team, read_rays, &loading, error));
    /* At the most, one voxel accounts for a whole ray. */
    for (int i = 0; i < team->plan.worker_count; i++)
        largest = fmax(largest, loading.largest_rays[i] / team->matrices.grid.voxel);
    ranks_combine(&team->hardware->ranks, MAX_DOUBLES, &largest, 1);
    FOR_SPAN (i, team->local_slabs)
        TRY(projector_rescale(&team->slabs[i], largest, error));
    return team_take_misfit(team, energy, error);
}

static sartre_status write_slices(struct team *team, struct worker *worker, void *volume,
                                  struct error *error)
{
    (void)team;
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_load_slices(&worker->slabs[i], BUFFER_VOLUME, volume, error));
    return SARTRE_OK;
}

sartre_status team_load_volume(struct team *team, struct page_reader volume, struct error *error)
{
    return team_run(team, write_slices, &volume, error);
}

static sartre_status survey(struct team *team, const struct image *shape, struct statistics *values,
                            struct error *error)
{
    FOR_SPAN (i, team->local_slabs)
        TRY(projector_survey(&team->slabs[i], shape, values, error));
    double finite = (double)values->finite;
    double extremes[] = {finite > 0 ? -values->low : -INFINITY,
                         finite > 0 ? values->high : -INFINITY};
    ranks_combine(&team->hardware->ranks, SUM_DOUBLES, &finite, 1);
    ranks_combine(&team->hardware->ranks, MAX_DOUBLES, extremes, 2);
    if (finite > 0)
        *values = (struct statistics){(float)-extremes[0], (float)extremes[1], (int64_t)finite};
    return SARTRE_OK;
}

sartre_status team_save_volume(struct team *team, const struct grid *grid,
                               const struct page_writer *writer, struct error *error)
{
    const struct ranks *ranks = &team->hardware->ranks;
    const struct image shape = {grid->nx, grid->ny, grid->nz, NULL};
    struct statistics values = {0};
    TRY(survey(team, &shape, &values, error));
    TRY(writer->begin(writer->context, shape, values, error));
    for (int turn = 0; turn <= ranks->others; turn++) {
        for (int i = team->local_slabs.first; turn == ranks->rank && i < team->local_slabs.end; i++)
            TRY(projector_save_slices(&team->slabs[i], BUFFER_VOLUME, &shape, writer, error));
        ranks_meet(ranks);
    }
    return SARTRE_OK;
}
