#include "recon/cli/study/trials.h"

#include "recon/operator/timing.h"

static sartre_status model_iteration(const struct timing *timing, const struct link *link,
                                     enum path path, double *seconds, struct error *error)
{
    const struct sharing *sharing = &timing->op->pair.plan.sharing;
    struct link_model model = {*link, .path = path};
    struct traffic traffic;
    const sartre_status status =
        path == PATH_GSM ? gsm_model_create(&model.gsm, &timing->op->hardware.exchange.gsm,
                                            sharing->worker_count, error)
                         : SARTRE_OK;
    for (int round = 0; round < sharing->round_count && status == SARTRE_OK; round++) {
        traffic_of_round(&traffic, sharing, round);
        *seconds = link_model_round(&model, &traffic,
                                    timing->times + (int64_t)round * sharing->worker_count);
    }
    gsm_model_free(model.gsm);
    return status;
}

static sartre_status model_links(struct timing *timing, struct prediction *prediction,
                                 struct error *error)
{
    const struct sharing *sharing = &timing->op->pair.plan.sharing;
    struct scaling *scaling = &prediction->scaling[sharing->worker_count - 1];
    const double slowdown = prediction->slowdown;
    *scaling = (struct scaling){.bytes = sharing_total_bytes(sharing),
                                .kernel_seconds = slowest_worker(timing)};
    for (int64_t i = 0; i < (int64_t)sharing->round_count * sharing->worker_count; i++) {
        struct kernel_times *own = &timing->times[i];
        *own = (struct kernel_times){slowdown * own->before, slowdown * own->during,
                                     slowdown * own->after};
    }
    for (int link = 0; link < prediction->link_count; link++)
        for (int path = 0; path < PATH_COUNT; path++)
            TRY(model_iteration(timing, &prediction->links[link], (enum path)path,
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
        struct timing timing = {0};
        hardware_repeat(&imagined, hardware, 0, gpus);
        status = time_workers(&timing, &imagined, problem->geometry, &grid, subsets, error);
        if (status == SARTRE_OK)
            status = model_links(&timing, prediction, error);
        timing_free(&timing);
    }
    return status;
}
