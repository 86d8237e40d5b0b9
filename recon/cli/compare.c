#include "recon/cli/command.h"
#include "recon/cli/display/comparison.h"
#include "recon/job/report.h"

#include <strings.h>

enum { ITERATIONS = 6 }; /* of each trial, unless they are stated */

static void override(double *figure, double stated)
{
    *figure = stated > 0 ? stated : *figure;
}

/* Lists the links to predict for. The user's own figures modify the chosen one, or else PCIe 5. */
static void choose_links(const struct options *options, struct comparison *comparison)
{
    struct prediction *prediction = &comparison->prediction;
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
        prediction->links[prediction->link_count++] = comparison->calibration.link;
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

static sartre_status add_prediction(const struct options *options, struct comparison *comparison,
                                    const struct notes *progress, struct error *error)
{
    const struct job *job = &comparison->job;
    struct prediction *prediction = &comparison->prediction;
    if (comparison->trials.count > 0 ||
        (options->link && strcasecmp(options->link, "measured") == 0)) {
        tell(progress, SARTRE_REMARK, "checking the link model against these devices");
        TRY(calibrate(&job->hardware.devices, job->hardware.exchange.contexts,
                      &comparison->calibration, error));
    }
    choose_links(options, comparison);
    prediction->slowdown = options->slowdown > 0 ? options->slowdown : 1;
    prediction->only_gpus = options->gpus;
    return predict(job_as_run(job, (struct observer){0}), progress, prediction, error);
}

static sartre_status add_trials(const struct options *options, struct comparison *comparison,
                                const struct notes *progress, struct error *error)
{
    struct job *job = &comparison->job;
    const int slices = grid_extend(job->problem.grid, job->problem.margins).nz;
    if (slices < job->hardware.devices.count)
        return REFUSE(
            error,
            "%d slabs need as many slices, and there are %d; use more --rows or fewer --devices",
            job->hardware.devices.count, slices);
    job->method.iterations = options->method.iterations ? options->method.iterations : ITERATIONS;
    return trials_run(&job->problem, &job->method, &job->hardware, options->sync != 0, progress,
                      &comparison->trials, error);
}

static json_t *trace_of(const struct comparison *comparison)
{
    json_t *trace = trace_create();
    for (int i = 0; i < comparison->trials.count; i++) {
        const struct trial *trial = &comparison->trials.list[i];
        char label[128];
        snprintf(label, sizeof label, "%s, %s, %s", strategy_name(trial->strategy),
                 sync_names[trial->sync], contexts_names[trial->contexts]);
        trace_add(trace, label, &comparison->job.hardware.devices, &trial->record);
    }
    return trace;
}

static sartre_status run(const struct options *given, struct error *error)
{
    struct comparison comparison = {0};
    struct options options = *given;
    struct job *job = &comparison.job;
    const struct notes *progress = &options.observer.notes;
    const char *paths[OUT_COUNT] = {[OUT_REPORT] = options.report,
                                    [OUT_TRACE] = options.trace,
                                    [OUT_CSV] = options.csv,
                                    [OUT_CHART] = options.chart};
    const bool predicts = options.predict || options.only_predict;
    const bool measures = !options.only_predict && method_iterates(&options.method);
    if (!predicts && !measures)
        return REFUSE(error,
                      "fbp exchanges no rows, so there is nothing to compare; add --predict, "
                      "or use another --algorithm");
    if (predicts && options.method.tolerance > 0 && options.method.iterations == 0)
        return REFUSE(error,
                      "a prediction cannot know when --tolerance would stop; give --iterations");
    if (options.method.iterations == 0 && !predicts) /* a prediction is of the job's own number */
        options.method.iterations = ITERATIONS;
    const double begun = seconds_now();
    sartre_status status;
    ATTEMPT(job_open(job, &options, paths, error));
    comparison.prediction.setup_seconds = job->simulated.values ? 0 : seconds_now() - begun;
    comparison.prediction.iterations = method_iterates(&job->method) ? job->method.iterations : 0;
    if (job->hardware.devices.count == 1) {
        const struct hardware one = job->hardware;
        hardware_repeat(&job->hardware, &one, 0, 2);
    }
    if (measures)
        ATTEMPT(add_trials(&options, &comparison, progress, error));
    if (predicts)
        ATTEMPT(add_prediction(&options, &comparison, progress, error));

    comparison_print(&comparison);
    fflush(stdout);
    const struct contents contents = {
        .texts = {[OUT_REPORT] = json_text(comparison_report(&comparison), true),
                  [OUT_TRACE] = options.trace ? json_text(trace_of(&comparison), false) : NULL,
                  [OUT_CSV] = text_of(comparison_csv, &comparison),
                  [OUT_CHART] = text_of(comparison_chart, &comparison)}};
    status = outputs_deliver(&job->outputs, contents, error);
clean_up:
    trials_free(&comparison.trials);
    job_close(job);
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
                "  sartre compare scan.h5 --only-predict --gpus 8 --link pcie4\n"
                "  sartre compare scan.tif --layout projections --beam cone --sod 70 --sdd 112 \\\n"
                "      --pixel 0.088 --exchange gsm --gsm-capacity 1M --trace gsm.json",
    .run = run,
};
