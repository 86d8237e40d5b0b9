#include "data/prep/resample.h"
#include "recon/cli/command.h"
#include "recon/cli/console.h"
#include "recon/cli/report.h"
#include "recon/cli/results.h"
#include "recon/cli/setup.h"

static sartre_status run_with(const struct options *options, struct scan *scan,
                              struct outcome *outcome, struct error *error)
{
    if (!options->output)
        return REFUSE(error, "no output given; add -o VOLUME.tif or -o FOLDER/");
    struct problem problem = {.geometry = &scan->geometry, .projections = &scan->projections};
    struct method method = options->method;
    struct hardware hardware;
    struct results results;
    const char *paths[RESULT_COUNT] = {
        [RESULT_VOLUME] = options->output, [RESULT_REPORT] = options->report};
    const struct stack *inputs[] = {&scan->views, &scan->flats, &scan->darks, NULL};
    TRY(scan_open(scan, &options->source, &options->setup, &console_notes, error));
    TRY(setup_grid(options->size, options->voxel, &scan->geometry, &problem.grid, error));
    TRY(method_complete(&method, scan->geometry.view_count, &problem.grid, error));
    TRY(results_claim(&results, paths, options, inputs, error));
    TRY(setup_hardware(options, &hardware, error));

    const struct notes *remarks = options->quiet ? NULL : &console_notes;
    TRY(scan_read(scan, &options->source, &console_notes, error));
    TRY(resample_for_grid(&scan->projections, &scan->geometry, &problem.grid, remarks, error));
    TRY(margins_find(options->extend, &scan->projections, &scan->geometry, &problem.grid,
                     &problem.margins, error));

    struct progress progress = {.problem = &problem, .method = &method};
    const struct monitor monitor = progress_monitor(&progress);
    TRY(reconstruct(&problem, &method, &hardware, options->quiet ? NULL : &monitor, outcome,
                    error));
    const struct contents contents = {
        .volume = &outcome->volume,
        .grid = &problem.grid,
        .report = report_reconstruction(scan, &problem, &method, &hardware, outcome)};
    return results_deliver(&results, contents, options->quiet, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct scan scan = {0};
    struct outcome outcome = {0};
    const sartre_status status = run_with(options, &scan, &outcome, error);
    outcome_free(&outcome);
    scan_close(&scan);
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
