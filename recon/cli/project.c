#include "recon/project.h"
#include "recon/cli/command.h"
#include "recon/job/report.h"
#include "recon/job/results.h"
#include "recon/job/setup.h"

struct work {
    struct stack stack;
    struct geometry geometry;
    struct image volume, projections;
};

static sartre_status run_with(const struct options *options, struct work *work, struct error *error)
{
    if (!options->output)
        return REFUSE(error, "no output given; add -o FILE.tif or -o FOLDER/");
    const struct pages *pages = &work->stack.pages;
    TRY(stack_open(&work->stack, &options->source.inputs, &(struct paths){0},
                   &options->listener.notes, error));
    struct orbit orbit;
    struct grid grid;
    struct results results;
    struct hardware hardware;
    const int size[3] = {pages->width, pages->height, pages->count};
    const char *paths[RESULT_COUNT] = {
        [RESULT_PROJECTIONS] = options->output, [RESULT_REPORT] = options->report};
    TRY(setup_simulation(options, size, &work->geometry, &orbit, &grid, error));
    TRY(results_claim(&results, paths, options, (const struct stack *[]){&work->stack, NULL},
                      error));
    TRY(setup_hardware(options, options->setup.beam, &hardware, error));
    if (options->voxel == 0 && pages->voxel > 0 && fabs(pages->voxel / grid.voxel - 1) > 1e-3)
        note(&options->listener.notes,
             "warning: %s has voxels of %.6g mm, but this geometry's are %.6g mm; "
             "--voxel sets them",
             pages->list[0].path, pages->voxel, grid.voxel);

    struct usage usage;
    TRY(stack_read(&work->stack, LAYOUT_PROJECTIONS, (struct span){0, grid.ny}, &work->volume,
                   error));
    TRY(project(&work->volume, &grid, &work->geometry, &hardware, &work->projections, &usage,
                error));
    const struct contents contents = {
        .projections = &work->projections,
        .texts[RESULT_REPORT] =
            json_text(report_job(&work->geometry, &orbit, &grid, &hardware, &usage), true)};
    return results_deliver(&results, contents, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct work work = {0};
    const sartre_status status = run_with(options, &work, error);
    image_free(&work.volume);
    image_free(&work.projections);
    geometry_free(&work.geometry);
    stack_close(&work.stack);
    return status;
}

const struct command project_command = {
    .name = "project",
    .flag = FOR_PROJECT,
    .min_inputs = 1,
    .max_inputs = MAX_DIMENSION,
    .usage = "VOLUME -o FILE [options]",
    .summary = "forward projection of a volume",
    .description =
        "Projects a volume in 1/mm, given as a TIFF stack or a folder of slices. The result\n"
        "has one page a view; that of a single row is one sinogram.",
    .examples = "  sartre project slice.tif --views 360 -o sinogram.tif\n"
                "  sartre project head.tif --beam cone --vectors helix.txt --detector 96x32 \\\n"
                "      -o views.tif",
    .run = run,
};
