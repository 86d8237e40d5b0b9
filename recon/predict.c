#include "recon/predict.h"

#include "recon/timing.h"

static sartre_status model_iteration(const struct team *team, const struct link *link,
                                     enum path path, const struct kernel_times *times,
                                     double *seconds, struct error *error)
{
    const struct sharing *sharing = &team->plan.sharing;
    struct link_model model;
    struct traffic traffic;
    const sartre_status status = link_model_create(
        &model, link, path, &team->hardware->exchange.gsm, sharing->worker_count, error);
    for (int round = 0; round < sharing->round_count && status == SARTRE_OK; round++) {
        traffic_of_round(&traffic, sharing, round);
        *seconds = link_model_round(&model, &traffic, times);
    }
    link_model_free(&model);
    return status;
}

static sartre_status model_links(const struct team *team, struct kernel_times *times,
                                 struct prediction *prediction, struct error *error)
{
    const struct sharing *sharing = &team->plan.sharing;
    struct scaling *scaling = &prediction->scaling[sharing->worker_count - 1];
    const double slowdown = prediction->slowdown;
    *scaling = (struct scaling){.bytes = sharing_total_bytes(sharing),
                                .kernel_seconds = slowest_worker(team, times)};
    for (struct kernel_times *own = times; own < times + sharing->worker_count; own++) {
        *own = (struct kernel_times){slowdown * own->before, slowdown * own->during,
                                     slowdown * own->after};
    }
    for (int link = 0; link < prediction->link_count; link++)
        for (int path = 0; path < PATH_COUNT; path++)
            TRY(model_iteration(team, &prediction->links[link], (enum path)path, times,
                                &scaling->seconds[link][path], error));
    return SARTRE_OK;
}

sartre_status predict(const struct problem *problem, int subsets, const struct hardware *hardware,
                      struct prediction *prediction, struct error *error)
{
    const struct grid grid = grid_extend(problem->grid, problem->margins);
    prediction->gpu_count = MIN(MAX_PREDICTED_GPUS, grid.nz);
    sartre_status status = SARTRE_OK;
    for (int gpus = 1; gpus <= prediction->gpu_count && status == SARTRE_OK; gpus++) {
        struct hardware imagined;
        struct kernel_times times[MAX_PREDICTED_GPUS];
        struct team *team = NULL;
        hardware_repeat(&imagined, hardware, 0, gpus);
        status = time_workers(&team, &imagined, problem->geometry, &grid, subsets, times, error);
        if (status == SARTRE_OK)
            status = model_links(team, times, prediction, error);
        team_free(team);
    }
    return status;
}
