/* The comparison as a JSON report. Users' scripts rely on its keys, so they must not change. */
#include "recon/cli/display/comparison.h"
#include "recon/job/report.h"

// clang-format off
static json_t *measurements(const struct trial *trial)
{
    return json_pack("{s:{s:f, s:f, s:f}, s:f, s:f, s:f, s:I, s:f, s:f}",
        "seconds", "median", trial->times.seconds.median, "min", trial->times.seconds.low,
                   "max", trial->times.seconds.high,
        "compute_seconds", trial->times.compute,
        "exchange_seconds", trial->times.exchange,
        "wait_seconds", trial->times.wait,
        "bytes", (json_int_t)trial->bytes,
        "residual", trial->residual,
        "difference", trial->difference);
}

static json_t *describe_trial(const struct trial *trial)
{
    return json_pack("{s:s, s:s, s:s, s:b, s:s*, s:o*, s:o*}",
        "name", strategy_name(trial->strategy),
        "sync", sync_names[trial->sync],
        "contexts", contexts_names[trial->contexts],
        "usable", trial->usable,
        "reason", trial->usable ? NULL : trial->reason.message,
        "measured", trial->usable ? measurements(trial) : NULL,
        "exchange", trial->usable ? report_exchange(&trial->record.usage) : NULL);
}

static json_t *describe_point(enum path path, const struct calibration_point *point)
{
    return json_pack("{s:s, s:I, s:b, s:f, s:f}",
        "path", path_names[path],
        "message_bytes", (json_int_t)point->bytes,
        "fitted", point->fitted,
        "measured_seconds", point->measured,
        "modelled_seconds", point->modelled);
}

static json_t *describe_link(const struct link *link, json_t *seconds, json_t *jobs)
{
    return json_pack("{s:s, s:o, s:o, s:o, s:i, s:o, s:o}",
        "name", link->name,
        "pinned", report_port(link->pinned),
        "pageable", report_port(link->pageable),
        "peer", report_port(link->peer),
        "gpus_a_bridge", link->gpus_a_bridge,
        "modelled_seconds", seconds,
        "modelled_jobs", jobs);
}
// clang-format on

static json_t *list_points(const struct calibration *calibration)
{
    json_t *list = json_array();
    for (enum path path = PATH_HOST; path <= PATH_PINNED; path++)
        for (int i = 0; i < CALIBRATION_SIZES; i++)
            json_array_append_new(list, describe_point(path, &calibration->points[path][i]));
    return list;
}

static json_t *list_jobs(const struct prediction *prediction, int link)
{
    json_t *list = json_array();
    for (int i = 0; i < prediction->count; i++) {
        const struct whole_job *job = &prediction->scaling[i].jobs[link];
        json_t *stages = json_object();
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            json_object_set_new(stages, stage_names[stage], json_real(job->stages[stage]));
        json_array_append_new(list,
                              json_pack("{s:o, s:f, s:f, s:o}", "stages", stages, "seconds",
                                        job->seconds, "efficiency",
                                        job_efficiency(prediction, i, link), "iteration_efficiency",
                                        number_or_null(iteration_efficiency(prediction, i, link))));
    }
    return list;
}

static json_t *describe_prediction(const struct prediction *prediction, enum sync sync)
{
    json_t *scaling = json_array(), *links = json_array();
    for (int i = 0; i < prediction->count; i++)
        json_array_append_new(
            scaling, json_pack("{s:i, s:I, s:f}", "gpus", prediction->scaling[i].gpus, "bytes",
                               (json_int_t)prediction->scaling[i].bytes, "measured_kernel_seconds",
                               prediction->scaling[i].kernel_seconds));
    for (int link = 0; link < prediction->link_count; link++) {
        json_t *paths = json_object();
        for (int path = 0; path < PATH_COUNT; path++) {
            json_t *seconds = json_array();
            for (int i = 0; i < prediction->count; i++)
                json_array_append_new(seconds,
                                      json_real(prediction->scaling[i].seconds[link][path]));
            json_object_set_new(paths, path_names[path], seconds);
        }
        json_array_append_new(
            links, describe_link(&prediction->links[link], paths, list_jobs(prediction, link)));
    }
    return json_pack("{s:s, s:i, s:f, s:o, s:o}", "sync", sync_names[sync], "iterations",
                     prediction->iterations, "slowdown", prediction->slowdown, "plans", scaling,
                     "links", links);
}

static json_t *describe_trials(const struct comparison *comparison)
{
    const struct trials *trials = &comparison->trials;
    const struct run_record *example = &trials->reference.record;
    json_t *strategies = json_array();
    for (int i = 0; i < trials->count; i++)
        json_array_append_new(strategies, describe_trial(&trials->list[i]));
    for (int i = trials->count - 1; i >= 0; i--)
        if (trials->list[i].usable)
            example = &trials->list[i].record;
    // clang-format off
    json_t *more = json_pack("{s:b, s:o, s:o}",
        "slabs_share_a_device", comparison_share_a_device(comparison),
        "one_device", measurements(&trials->reference),
        "strategies", strategies);
    // clang-format on
    return report_merge(report_reconstruction(&comparison->job, example), more);
}

json_t *comparison_report(const struct comparison *comparison)
{
    const struct hardware *hardware = &comparison->job.hardware;
    const struct prediction *prediction = &comparison->prediction;
    const struct calibration *calibration = &comparison->calibration;
    // clang-format off
    json_t *more = json_pack("{s:o, s:o*, s:o*}",
        "gsm_design", report_gsm_design(&hardware->exchange.gsm),
        "model_check", calibration->link.name ? list_points(calibration) : NULL,
        "prediction", prediction->count ? describe_prediction(prediction, hardware->sync) : NULL);
    // clang-format on
    return report_merge(comparison->trials.count > 0
                            ? describe_trials(comparison)
                            : json_pack("{s:s}", "version", SARTRE_VERSION),
                        more);
}
