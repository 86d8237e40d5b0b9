#include "recon/project.h"
#include "recon/cli/command.h"
#include "recon/job/report.h"
#include "recon/job/results.h"
#include "recon/job/setup.h"
#include "recon/job/units.h"

struct work {
    struct stack stack;
    struct geometry geometry;
    struct image volume, projections;
};

/* The volume's own voxel serves unless --voxel is given. With no --pixel, a detector pixel then
 * matches it. Returns whether the lengths are in pixels. */
static bool take_voxel(struct options *options, const struct pages *pages)
{
    struct scan_setup *setup = &options->setup;
    const struct notes *notes = &options->listener.notes;
    const char *name = pages->list[0].path;
    const bool unscaled = units_are_pixels(options, setup);
    const double recorded = unscaled ? fmax(pages->voxel, pages->voxel_pixels) : pages->voxel;
    const bool in_pixels = unscaled && pages->voxel == 0;
    if (!unscaled && pages->voxel_pixels > 0)
        tell(notes, SARTRE_REMARK,
             "%s: has no size in mm, so its values are taken as 1/mm on this geometry's voxels",
             name);
    if (options->voxel > 0 || recorded == 0)
        return in_pixels;
    options->voxel = recorded;
    if (unscaled)
        setup->orbit.pixel = setup->beam == BEAM_PARALLEL
                                 ? recorded
                                 : recorded * setup->orbit.sdd / setup->orbit.sod;
    tell(notes, SARTRE_REMARK, "%s: has voxels of %s", name,
         length_text(recorded, 6, in_pixels).text);
    return in_pixels;
}

static sartre_status run_with(struct options *options, struct work *work, struct error *error)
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
    const bool in_pixels = take_voxel(options, pages);
    TRY(setup_simulation(options, size, &work->geometry, &orbit, &grid, error));
    TRY(results_claim(&results, paths, options, (const struct stack *[]){&work->stack, NULL},
                      error));
    TRY(setup_hardware(options, options->setup.beam, &hardware, error));
    units_tell(&options->listener.notes, &options->setup, in_pixels);

    struct usage usage;
    TRY(stack_read(&work->stack, LAYOUT_PROJECTIONS, (struct span){0, grid.ny}, &work->volume,
                   error));
    TRY(project(&work->volume, &grid, &work->geometry, &hardware, &work->projections, &usage,
                error));
    const struct contents contents = {
        .projections = &work->projections,
        .texts[RESULT_REPORT] = json_text(
            report_job(&work->geometry, &orbit, &grid, in_pixels, &hardware, &usage), true)};
    return results_deliver(&results, contents, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct work work = {0};
    struct options completed = *options;
    const sartre_status status = run_with(&completed, &work, error);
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
