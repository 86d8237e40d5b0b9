#include "recon/cli/command.h"
#include "recon/cli/console.h"
#include "recon/cli/report.h"
#include "recon/cli/trace.h"

static sartre_status run_with(const struct options *options, struct job *job,
                              struct outcome *outcome, struct error *error)
{
    if (!options->output)
        return REFUSE(error, "no output given; add -o VOLUME.tif or -o FOLDER/");
    const char *paths[RESULT_COUNT] = {[RESULT_VOLUME] = options->output,
                                       [RESULT_REPORT] = options->report,
                                       [RESULT_TRACE] = options->trace};
    TRY(job_open(job, options, paths, error));
    struct progress progress = {.problem = &job->problem, .method = &job->method};
    const struct page_writer writer = results_volume_writer(&job->results, &job->problem.grid);
    struct monitor monitor = options->quiet ? (struct monitor){0} : progress_monitor(&progress);
    monitor.writer = &writer;
    TRY(reconstruct(&job->problem, &job->method, &job->hardware, &monitor, outcome, error));
    const int64_t dropped = scan_dropped_rays(&job->scan);
    if (dropped > 0)
        note(&console_notes, "left out %lld rays: not finite, or no brighter than the dark level",
             (long long)dropped);

    json_t *trace = trace_create();
    trace_add(trace, outcome->usage.exchange.strategy, &job->hardware.devices, outcome);
    const struct contents contents = {
        .texts = {[RESULT_REPORT] = json_text(report_reconstruction(job, outcome), true),
                  [RESULT_TRACE] = json_text(trace, false)}};
    return results_deliver(&job->results, contents, options->quiet, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct job job = {0};
    struct outcome outcome = {0};
    const sartre_status status = run_with(options, &job, &outcome, error);
    outcome_free(&outcome);
    job_close(&job);
    return status;
}

const struct command reconstruct_command = {
    .name = "reconstruct",
    .flag = FOR_RECONSTRUCT,
    .min_inputs = 1,
    .max_inputs = MAX_DIMENSION,
    .usage = "INPUT... -o OUTPUT [options]",
    .summary = "a scan to a volume",
    .description =
        "Reconstructs a scan into a float32 TIFF in 1/mm. An INPUT is a TIFF, a folder of TIFFs\n"
        "or a quoted pattern. One 2D image is a sinogram, with one row a view.",
    .examples = "  sartre reconstruct sinogram.tif --center 295.5 -o slice.tif\n"
                "  sartre reconstruct views/ --flats flats/ --darks darks/ --angles angles.txt -o "
                "slices/\n"
                "  sartre reconstruct scan.tif --layout projections --white 60000 \\\n"
                "      --beam cone --sod 70 --sdd 112 --pixel 0.088 --devices 0,1 -o volume.tif",
    .run = run,
};
