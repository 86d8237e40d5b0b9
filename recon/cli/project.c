#include "recon/cli/command.h"
#include "recon/job/outputs.h"
#include "recon/job/report.h"
#include "recon/job/setup.h"
#include "recon/operator/images.h"

struct work {
    struct sequence input;
    struct geometry geometry;
    struct image volume, projections;
    struct linear_operator *op;
};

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
static sartre_status take_voxel(const struct options *options, const struct work *work,
                                struct grid *grid, struct error *error)
{
    const struct sequence *input = &work->input;
    if (options->voxel > 0 || input->voxel == 0 || fabs(input->voxel / grid->voxel - 1) <= 1e-3)
        return SARTRE_OK;
    tell(&options->observer.notes, SARTRE_REMARK,
         "%s: has voxels of %.6g mm, which are used in place of this geometry's %.6g mm",
         input->files.list[0], input->voxel, grid->voxel);
    return setup_grid((const int[3]){grid->nx, grid->ny, grid->nz}, input->voxel, &work->geometry,
                      grid, error);
}

static sartre_status run_with(const struct options *options, struct work *work, struct error *error)
{
    if (!options->output)
        return REFUSE(error, "no output given; add -o FILE.tif or -o FOLDER/");
    const struct sequence *input = &work->input;
    TRY(sequence_open(&work->input, &options->source.inputs, &(struct paths){0},
                      &options->observer.notes, error));
    struct orbit orbit;
    struct grid grid;
    struct outputs outputs;
    struct hardware hardware;
    const int size[3] = {input->stored.columns, input->stored.rows, input->stored.pages};
    const char *paths[OUT_COUNT] = {
        [OUT_PROJECTIONS] = options->output, [OUT_REPORT] = options->report};
    struct options matched = *options;
    const bool in_pixels = match_detector(&matched, input);
    TRY(setup_simulation(&matched, size, &work->geometry, &orbit, &grid, error));
    TRY(outputs_claim(&outputs, paths, options, (const struct sequence *[]){&work->input, NULL},
                      error));
    TRY(setup_hardware(options, options->setup.beam, &hardware, error));
    TRY(take_voxel(options, work, &grid, error));
    if (in_pixels || options->voxel > 0)
        units_tell(&options->observer.notes, &options->setup, in_pixels);

    struct converted volume;
    TRY(units_convert(&volume, &work->input, &grid, in_pixels, &options->observer.notes, error));
    TRY(reader_load(&volume.reader, &work->volume, error));
    const struct geometry *scan = &work->geometry;
    TRY(image_create(&work->projections, scan->columns, scan->rows, scan->view_count, error));
    TRY(operator_for_images(&work->op, &hardware, scan, &grid, false, error));
    TRY(operator_project(work->op, &work->volume, &work->projections, error));
    const struct usage usage = operator_usage(work->op);
    const struct contents contents = {
        .projections = &work->projections,
        .texts[OUT_REPORT] = json_text(
            report_job(&work->geometry, &orbit, &grid, in_pixels, &hardware, &usage), true)};
    return outputs_deliver(&outputs, contents, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct work work = {0};
    const sartre_status status = run_with(options, &work, error);
    operator_free(work.op);
    image_free(&work.volume);
    image_free(&work.projections);
    geometry_free(&work.geometry);
    sequence_close(&work.input);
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
        "Projects a volume, given as a TIFF stack or a folder of slices, at the voxel size that\n"
        "it records. The result has one page a view; that of a single row is one sinogram.",
    .examples = "  sartre project slice.tif --views 360 -o sinogram.tif\n"
                "  sartre project head.tif --beam cone --vectors helix.txt --detector 96x32 \\\n"
                "      -o views.tif",
    .run = run,
};
