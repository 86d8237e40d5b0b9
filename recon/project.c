#include "recon/project.h"

/* Views go in batches only to bound the memory of their partial projections. */
enum { VIEWS_A_BATCH = 32 };

struct images {
    const struct image *volume;
    struct image *projections;
};

static sartre_status project_all(struct team *team, struct worker *worker, void *context,
                                 struct error *error)
{
    const struct images *images = context;
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_load_volume(&worker->slabs[i], images->volume, error));
    for (int subset = 0; subset < team->schedule.subset_count; subset++) {
        TRY(worker_project(worker, subset, error));
        for (int i = 0; i < worker->slab_count; i++)
            TRY(projector_save_rays(&worker->slabs[i], subset, images->projections, error));
    }
    return SARTRE_OK;
}

static sartre_status project_with(struct team *team, struct images images, struct usage *usage,
                                  struct error *error)
{
    const struct frames *frames = &team->frames;
    const struct statistics values = image_statistics(images.volume);
    if (values.finite < image_count(images.volume))
        return REFUSE(error, "the volume has %lld values that are NaN or infinite; replace them",
                      (long long)(image_count(images.volume) - values.finite));
    TRY(team_check_memory(team, error));
    TRY(image_create(images.projections, frames->columns, frames->rows, frames->count, error));
    TRY(team_start(team, MAX(-values.low, values.high), error));
    TRY(team_run(team, project_all, &images, error));
    *usage = team_usage(team);
    return SARTRE_OK;
}

sartre_status project(const struct image *volume, const struct grid *grid,
                      const struct geometry *geometry, const struct hardware *hardware,
                      struct image *projections, struct usage *usage, struct error *error)
{
    struct team *team = NULL;
    sartre_status status = team_plan(&team, hardware, geometry, grid,
                                     divide_up(geometry->view_count, VIEWS_A_BATCH), error);
    if (status == SARTRE_OK)
        status = project_with(team, (struct images){volume, projections}, usage, error);
    team_free(team);
    return status;
}
