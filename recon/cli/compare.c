#include "recon/cli/command.h"
#include "recon/cli/display/findings.h"
#include "recon/job/trace.h"

#include <stdlib.h>

#include <strings.h>

static void override(double *figure, double stated)
{
    *figure = stated > 0 ? stated : *figure;
}

/* The user's own figures change the chosen preset, or else PCIe 5. */
static void choose_links(const struct options *options, struct findings *findings)
{
    struct prediction *prediction = &findings->prediction;
    const struct link *own = &options->own_link;
    const bool has_own = own->pinned.bandwidth > 0 || own->pageable.bandwidth > 0 ||
                         own->peer.bandwidth > 0 || own->pinned.latency > 0 ||
                         own->gpus_a_bridge > 0;
    const bool all = !options->link || strcasecmp(options->link, "all") == 0;
    const char *chosen = all ? "pcie5" : options->link;
    for (int i = 0; link_preset(i); i++)
        if ((all && !has_own) || strcasecmp(chosen, link_preset(i)->name) == 0)
            prediction->links[prediction->link_count++] = *link_preset(i);
    if (strcasecmp(chosen, "measured") == 0)
        prediction->links[prediction->link_count++] = findings->calibration.link;
    if (!has_own)
        return;
    struct link *link = prediction->links;
    const bool peers_use_it = link->peer.bandwidth == link->pinned.bandwidth;
    link->name = "custom";
    override(&link->pinned.bandwidth, own->pinned.bandwidth);
    link->pageable.bandwidth = fmin(link->pageable.bandwidth, link->pinned.bandwidth);
    override(&link->pageable.bandwidth, own->pageable.bandwidth);
    override(&link->peer.bandwidth, peers_use_it ? link->pinned.bandwidth : 0);
    override(&link->peer.bandwidth, own->peer.bandwidth);
    override(&link->pinned.latency, own->pinned.latency);
    override(&link->pageable.latency, own->pinned.latency);
    override(&link->peer.latency, own->pinned.latency);
    link->gpus_a_bridge = own->gpus_a_bridge > 0 ? own->gpus_a_bridge : link->gpus_a_bridge;
}

static sartre_status add_prediction(const struct options *options, struct findings *findings,
                                    const struct notes *progress, struct error *error)
{
    const struct job *job = &findings->job;
    tell(progress, SARTRE_REMARK, "checking the link model against these devices");
    TRY(calibrate(&job->hardware.devices, job->hardware.exchange.contexts, &findings->calibration,
                  error));
    findings->calibrated = true;
    choose_links(options, findings);
    findings->prediction.slowdown = options->slowdown > 0 ? options->slowdown : 1;
    tell(progress, SARTRE_REMARK, "timing the slabs of 1 to %d GPUs, one at a time",
         MAX_PREDICTED_GPUS);
    return predict(&job->problem, job->method.subsets, &job->hardware, &findings->prediction,
                   error);
}

static json_t *trace_of(const struct findings *findings)
{
    json_t *trace = trace_create();
    for (int i = 0; i < findings->comparison.trial_count; i++) {
        const struct trial *trial = &findings->comparison.trials[i];
        char label[128];
        snprintf(label, sizeof label, "%s, %s, %s", strategy_name(trial->strategy),
                 sync_names[trial->sync], contexts_names[trial->contexts]);
        trace_add(trace, label, &findings->job.hardware.devices, &trial->outcome);
    }
    return trace;
}

static sartre_status run_with(const struct options *given, struct findings *findings,
                              struct error *error)
{
    struct options options = *given;
    struct job *job = &findings->job;
    const struct notes *progress = &options.listener.notes;
    const char *paths[RESULT_COUNT] = {[RESULT_REPORT] = options.report,
                                       [RESULT_TRACE] = options.trace,
                                       [RESULT_CSV] = options.csv,
                                       [RESULT_CHART] = options.chart};
    if (options.method.iterations == 0)
        options.method.iterations = 6;
    if (options.method.algorithm == ALGORITHM_FBP)
        return REFUSE(
            error,
            "fbp exchanges no rows, so there is nothing to compare; use another --algorithm");
    if (options.predict && (options.method.algorithm == ALGORITHM_ART || options.method.tv != 0))
        return REFUSE(error, "the prediction models neither art nor --tv; leave one of them out");
    TRY(job_open(job, &options, paths, error));
    if (job->hardware.devices.count == 1) {
        const struct hardware one = job->hardware;
        hardware_repeat(&job->hardware, &one, 0, 2);
    }
    const int slices = grid_extend(job->problem.grid, job->problem.margins).nz;
    if (slices < job->hardware.devices.count)
        return REFUSE(
            error,
            "%d slabs need as many slices, and there are %d; use more --rows or fewer --devices",
            job->hardware.devices.count, slices);
    const struct restriction restriction = {options.exchange.strategy != NULL, options.sync != 0,
                                            options.exchange.contexts != CONTEXTS_AUTO};
    TRY(compare(&job->problem, &job->method, &job->hardware, restriction, progress,
                &findings->comparison, error));
    if (options.predict)
        TRY(add_prediction(&options, findings, progress, error));

    findings_print(stdout, findings);
    fflush(stdout);
    const struct contents contents = {
        .texts = {[RESULT_REPORT] = json_text(findings_report(findings), true),
                  [RESULT_TRACE] = options.trace ? json_text(trace_of(findings), false) : NULL,
                  [RESULT_CSV] = text_of(findings_csv, findings),
                  [RESULT_CHART] = text_of(findings_chart, findings)}};
    return results_deliver(&job->results, contents, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct findings findings = {0};
    const sartre_status status = run_with(options, &findings, error);
    comparison_free(&findings.comparison);
    job_close(&findings.job);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .flag = FOR_COMPARE,
    .max_inputs = MAX_DIMENSION,
    .usage = "[INPUT...] [options]",
    .summary = "the exchange strategies side by side",
    .description =
        "Runs one job with every exchange strategy, sync mode and context mode, and on one\n"
        "device. --exchange, --sync and --contexts each hold that one fixed. With no INPUT the\n"
        "job is a cone-beam phantom, 256 voxels wide on a GPU and 48 on a CPU. A single device\n"
        "gets two slabs.",
    .examples = "  sartre compare --devices 0,1 --csv times.csv --chart times.svg\n"
                "  sartre compare --sync subset --predict --link pcie2-dual --slowdown 18\n"
                "  sartre compare scan.tif --layout projections --beam cone --sod 70 --sdd 112 \\\n"
                "      --pixel 0.088 --exchange gsm --gsm-capacity 1M --trace gsm.json",
    .run = run,
};
