#include "recon/cli/command.h"
#include "recon/job/outputs.h"
#include "recon/job/report.h"
#include "recon/job/setup.h"
#include "recon/operator/images.h"

/* With no --pixel and no --voxel, the detector gets a pixel for each voxel that the volume records.
 * Returns whether the lengths are in pixels. */
static bool match_detector(struct options *options, const struct sequence *input)
{
    struct orbit *orbit = &options->setup.orbit;
    const double recorded = fmax(input->voxel, input->voxel_pixels);
    if (!units_are_pixels(options, &options->setup))
        return false;
    if (recorded > 0 && options->voxel == 0)
        orbit->pixel =
            options->setup.beam == BEAM_PARALLEL ? recorded : recorded * orbit->sdd / orbit->sod;
    return input->voxel == 0;
}

/* Takes the volume's voxel size, unless the geometry's agrees with it to a TIFF's few digits. */
static sartre_status take_voxel(const struct options *options, const struct sequence *input,
                                const struct geometry *geometry, struct grid *grid,
                                struct error *error)
{
    if (options->voxel > 0 || input->voxel == 0 || fabs(input->voxel / grid->voxel - 1) <= 1e-3)
        return SARTRE_OK;
    tell(&options->observer.notes, SARTRE_REMARK,
         "%s: has voxels of %.6g mm, which are used in place of this geometry's %.6g mm",
         input->files.list[0], input->voxel, grid->voxel);
    return setup_grid((const int[3]){grid->nx, grid->ny, grid->nz}, input->voxel, geometry, grid,
                      error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct sequence input = {0};
    struct geometry scan = {0};
    struct image volume = {0}, projections = {0};
    struct linear_operator *op = NULL;
    if (!options->output)
        return REFUSE(error, "no output given; add -o FILE.tif or -o FOLDER/");
    sartre_status status;
    ATTEMPT(sequence_open(&input, &options->source.inputs, &(struct paths){0},
                          &options->observer.notes, error));
    struct orbit orbit;
    struct grid grid;
    struct outputs outputs;
    struct hardware hardware;
    const int size[3] = {input.stored.columns, input.stored.rows, input.stored.pages};
    const char *paths[OUT_COUNT] = {
        [OUT_PROJECTIONS] = options->output, [OUT_REPORT] = options->report};
    struct options matched = *options;
    const bool in_pixels = match_detector(&matched, &input);
    ATTEMPT(setup_simulation(&matched, size, &scan, &orbit, &grid, error));
    ATTEMPT(
        outputs_claim(&outputs, paths, options, (const struct sequence *[]){&input, NULL}, error));
    ATTEMPT(setup_hardware(options, options->setup.beam, &hardware, error));
    ATTEMPT(take_voxel(options, &input, &scan, &grid, error));
    if (in_pixels || options->voxel > 0)
        units_tell(&options->observer.notes, &options->setup, in_pixels);

    struct converted converted;
    ATTEMPT(units_convert(&converted, &input, &grid, in_pixels, &options->observer.notes, error));
    ATTEMPT(reader_load(&converted.reader, &volume, error));
    ATTEMPT(image_create(&projections, scan.columns, scan.rows, scan.view_count, error));
    ATTEMPT(operator_for_images(&op, &hardware, &scan, &grid, error));
    ATTEMPT(operator_project(op, &volume, &projections, error));
    const struct usage usage = operator_usage(op);
    const struct contents contents = {
        .projections = &projections,
        .texts[OUT_REPORT] =
            json_text(report_job(&scan, &orbit, &grid, in_pixels, &hardware, &usage), true)};
    status = outputs_deliver(&outputs, contents, error);
clean_up:
    operator_free(op);
    image_free(&volume);
    image_free(&projections);
    geometry_free(&scan);
    sequence_close(&input);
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
        "Projects a volume, given as a .tif, .h5, .zarr or folder of slices, at the voxel size\n"
        "that it records. The result has one page a view; that of a single row is one sinogram.",
    .examples = "  sartre project slice.tif --views 360 -o sinogram.tif\n"
                "  sartre project head.tif --beam cone --vectors helix.txt --detector 96x32 \\\n"
                "      -o views.tif",
    .run = run,
};
