#include "recon/project.h"

#include "recon/fit.h"
#include "recon/transfer.h"

#include <string.h>

/* Views go in batches only to bound the memory of their rays. */
int batches_for(const struct geometry *geometry)
{
    return MAX(divide_up(geometry->view_count, 32), MIN(geometry->view_count, 12));
}

static sartre_status project_all(struct team *team, struct worker *worker, void *projections,
                                 struct error *error)
{
    for (int subset = 0; subset < team->schedule.subset_count; subset++) {
        TRY(worker_project(worker, subset, error));
        for (int i = 0; i < worker->slab_count; i++)
            TRY(projector_save_rays(&worker->slabs[i], subset, projections, error));
    }
    return SARTRE_OK;
}

static sartre_status project_with(struct team *team, const struct image *volume,
                                  struct image *projections, struct usage *usage,
                                  struct error *error)
{
    const struct statistics values = image_statistics(volume);
    if (values.finite < image_count(volume))
        return REFUSE(error, "the volume has %lld values that are NaN or infinite; replace them",
                      (long long)(image_count(volume) - values.finite));
    TRY(fit_check(team, error));
    memset(projections->values, 0, sizeof(float) * (size_t)image_count(projections));
    TRY(team_start(team, MAX(-values.low, values.high), error));
    TRY(team_load_volume(team, reader_of(volume), error));
    TRY(team_run(team, project_all, projections, error));
    *usage = team_usage(team);
    return SARTRE_OK;
}

sartre_status project_into(const struct image *volume, const struct grid *grid,
                           const struct geometry *geometry, const struct hardware *hardware,
                           struct image *projections, struct usage *usage, struct error *error)
{
    struct team *team = NULL;
    sartre_status status = team_plan(&team, hardware, geometry, grid,
                                     (struct needs){.subsets = batches_for(geometry)}, error);
    if (status == SARTRE_OK)
        status = project_with(team, volume, projections, usage, error);
    team_free(team);
    return status;
}

sartre_status project(const struct image *volume, const struct grid *grid,
                      const struct geometry *geometry, const struct hardware *hardware,
                      struct image *projections, struct usage *usage, struct error *error)
{
    TRY(image_create(projections, geometry->columns, geometry->rows, geometry->view_count, error));
    return project_into(volume, grid, geometry, hardware, projections, usage, error);
}

struct backprojection {
    const struct page_reader *projections;
    enum rule rule;
    double factor;
};

static sartre_status add_rays(struct team *team, struct worker *worker, void *context,
                              struct error *error)
{
    (void)team;
    const struct backprojection *job = context;
    for (int i = 0; i < worker->slab_count; i++)
        TRY(projector_add_rays(&worker->slabs[i], job->projections, job->rule, job->factor, error));
    return SARTRE_OK;
}

sartre_status team_backproject(struct team *team, const struct page_reader *projections,
                               enum rule rule, double factor, struct error *error)
{
    return team_run(team, add_rays, &(struct backprojection){projections, rule, factor}, error);
}

static sartre_status backproject_with(struct team *team, const struct image *projections,
                                      double factor, const struct page_writer *volume,
                                      struct error *error)
{
    const struct page_reader reader = reader_of(projections);
    TRY(fit_check(team, error));
    TRY(team_start(team, 1, error));
    TRY(team_backproject(team, &reader, RULE_SUM, factor, error));
    return team_save_volume(team, &team->matrices.grid, volume, error);
}

sartre_status backproject(const struct image *projections, const struct geometry *geometry,
                          const struct grid *grid, enum transpose transpose,
                          const struct hardware *hardware, const struct page_writer *volume,
                          struct error *error)
{
    const bool exact = transpose == TRANSPOSE_EXACT;
    const struct needs needs = {batches_for(geometry), .ray_by_ray = exact, .one_pass = true};
    /* A ray's weights are lengths in voxels. Interpolation gives a voxel one ray's worth of all
     * those that cross it. */
    const struct pitch pitch = geometry_pitch(geometry);
    const double rays_a_voxel = grid->voxel / pitch.column * grid->spacing / pitch.row;
    struct team *team = NULL;
    sartre_status status = team_plan(&team, hardware, geometry, grid, needs, error);
    if (status == SARTRE_OK)
        status = backproject_with(team, projections, grid->voxel * (exact ? 1 : rays_a_voxel),
                                  volume, error);
    team_free(team);
    return status;
}
