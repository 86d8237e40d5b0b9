#include "recon/cli/study/predict.h"

#include "recon/cli/study/solo.h"

#include <stdlib.h>

const char *const stage_names[STAGE_COUNT] = {"setup", "opening", "start", "iterations", "saving"};

/* The parts of a job on some number of GPUs. */
struct parts {
    int gpus;
    struct solo solos[MAX_PREDICTED_GPUS];
    struct round_log logs[MAX_PREDICTED_GPUS];
};

static sartre_status model_iteration(const struct parts *parts, const struct gsm_design *gsm,
                                     struct link_model *model, double slowdown, double *seconds,
                                     struct error *error)
{
    const sartre_status status = model->path == PATH_GSM
                                     ? gsm_model_create(&model->gsm, gsm, parts->gpus, error)
                                     : SARTRE_OK;
    if (status == SARTRE_OK)
        *seconds = round_logs_play(parts->logs, parts->gpus, slowdown, model);
    gsm_model_free(model->gsm);
    return status;
}

/* The GPUs start at once, but one host reads for them all, and its cores are busy with even one.
 * They save one after another. */
static struct whole_job model_job(const struct parts *parts, const struct prediction *prediction,
                                  const struct link *link, double iteration)
{
    struct whole_job job = {.stages = {[STAGE_SETUP] = prediction->setup_seconds,
                                       [STAGE_ITERATIONS] = prediction->iterations * iteration}};
    double *stages = job.stages, reading = 0;
    const double rate = link->pinned.bandwidth, sharers = MIN(link->gpus_a_bridge, parts->gpus);
    for (const struct solo *solo = parts->solos; solo < parts->solos + parts->gpus; solo++) {
        const double start =
            fmax(prediction->slowdown * solo->start, sharers * (double)solo->bytes_read / rate);
        reading += solo->reading;
        stages[STAGE_OPENING] = fmax(stages[STAGE_OPENING], solo->opening);
        stages[STAGE_START] = fmax(stages[STAGE_START], fmax(start, reading));
        stages[STAGE_SAVING] += fmax(solo->saving, (double)solo->bytes_saved / rate);
    }
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        job.seconds += stages[stage];
    return job;
}

static sartre_status model_links(const struct parts *parts, const struct gsm_design *gsm,
                                 struct prediction *prediction, struct error *error)
{
    struct scaling *scaling = &prediction->scaling[prediction->count++];
    *scaling = (struct scaling){.gpus = parts->gpus};
    for (const struct round_log *log = parts->logs; log < parts->logs + parts->gpus; log++) {
        scaling->kernel_seconds = fmax(scaling->kernel_seconds, round_log_seconds(log));
        for (int round = 0; round < log->count; round++)
            for (int peer = 0; peer < parts->gpus; peer++)
                scaling->bytes += log->rounds[round].bytes[peer];
    }
    for (int i = 0; i < prediction->link_count; i++) {
        const struct link *link = &prediction->links[i];
        for (enum path path = 0; path < PATH_COUNT; path++)
            TRY(model_iteration(parts, gsm, &(struct link_model){*link, .path = path},
                                prediction->slowdown, &scaling->seconds[i][path], error));
        scaling->jobs[i] = model_job(parts, prediction, link, scaling->seconds[i][PATH_PINNED]);
    }
    return SARTRE_OK;
}

static sartre_status predict_for(struct run run, int gpus, struct prediction *prediction,
                                 struct error *error)
{
    struct parts parts = {.gpus = gpus};
    sartre_status status;
    for (int worker = 0; worker < gpus; worker++)
        ATTEMPT(solo_run(run, gpus, worker, &parts.solos[worker], &parts.logs[worker], error));
    status = model_links(&parts, &run.hardware->exchange.gsm, prediction, error);
clean_up:
    for (int worker = 0; worker < gpus; worker++)
        free(parts.logs[worker].rounds);
    return status;
}

sartre_status predict(struct run run, const struct notes *progress, struct prediction *prediction,
                      struct error *error)
{
    const int slices = grid_extend(run.problem->grid, run.problem->margins).nz;
    const int only = prediction->only_gpus, most = MIN(MAX_PREDICTED_GPUS, slices);
    if (only > most)
        return REFUSE(error, "--gpus %d is too many; this job can be predicted for up to %d", only,
                      most);
    TRY(gsm_design_check(&run.hardware->exchange.gsm, error));
    for (int gpus = 1; gpus <= most; gpus++)
        if (gpus == 1 || !only || gpus == only) {
            tell(progress, SARTRE_REMARK, "timing the job cut for %d GPU%s, one part at a time",
                 gpus, gpus > 1 ? "s" : "");
            TRY(predict_for(run, gpus, prediction, error));
        }
    return SARTRE_OK;
}

double iteration_efficiency(const struct prediction *prediction, int index, int link)
{
    const struct scaling *one = prediction->scaling, *many = one + index;
    return one->seconds[link][PATH_PINNED] / (many->gpus * many->seconds[link][PATH_PINNED]);
}

double job_efficiency(const struct prediction *prediction, int index, int link)
{
    const struct scaling *one = prediction->scaling, *many = one + index;
    return one->jobs[link].seconds / (many->gpus * many->jobs[link].seconds);
}
