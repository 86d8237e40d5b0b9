#include "data/phantom/noise.h"
#include "data/phantom/phantom.h"
#include "data/geometry/view_matrix.h"
#include "recon/cli/command.h"
#include "recon/job/outputs.h"
#include "recon/job/setup.h"
#include "recon/job/units.h"

struct work {
    struct phantom phantom;
    struct geometry geometry;
    struct view_matrices matrices;
    struct image volume, projections;
};

static sartre_status run_with(const struct options *options, struct work *work, struct error *error)
{
    if (!options->output && !options->projections)
        return REFUSE(error, "no output given; add -o VOLUME.tif, --projections FILE.tif or both");
    if (options->photons > 0 && !options->projections)
        return REFUSE(error, "--photons adds noise to projections; add --projections FILE.tif");
    TRY(phantom_open(&work->phantom, options->phantom, options->seed, error));
    const bool sized = options->size[0] > 0 || options->detector[0] > 0;
    const int *size = sized ? options->size : (const int[3]){128};
    struct orbit orbit;
    struct grid grid;
    struct outputs outputs;
    const char *paths[OUT_COUNT] = {
        [OUT_VOLUME] = options->output, [OUT_PROJECTIONS] = options->projections};
    TRY(setup_simulation(options, size, &work->geometry, &orbit, &grid, error));
    /* The matrices are made only to refuse a grid that reaches the source. */
    TRY(matrices_create(&work->matrices, &work->geometry, &grid, error));
    TRY(outputs_claim(&outputs, paths, options, (const struct sequence *[]){NULL}, error));
    const bool in_pixels = units_are_pixels(options, &options->setup);
    units_tell(&options->observer.notes, &options->setup, in_pixels);

    if (options->output)
        TRY(phantom_volume(work->phantom, &grid, &work->volume, error));
    if (options->projections)
        TRY(phantom_project(work->phantom, &grid, &work->geometry, &work->projections, error));
    if (options->photons > 0)
        TRY(noise_add(&work->projections, options->photons, options->seed, error));
    const struct contents contents = {.volume = &work->volume,
                                      .projections = &work->projections,
                                      .grid = &grid,
                                      .in_pixels = in_pixels};
    return outputs_deliver(&outputs, contents, error);
}

static sartre_status run(const struct options *options, struct error *error)
{
    struct work work = {0};
    const sartre_status status = run_with(options, &work, error);
    image_free(&work.volume);
    image_free(&work.projections);
    matrices_free(&work.matrices);
    geometry_free(&work.geometry);
    phantom_free(&work.phantom);
    return status;
}

const struct command phantom_command = {
    .name = "phantom",
    .flag = FOR_PHANTOM,
    .usage = "-o VOLUME --projections FILE [options]",
    .summary = "a phantom and its analytic projections",
    .description =
        "Writes a phantom stretched to fill the grid, its exact projections, or both: the 3D\n"
        "Shepp-Logan head (skull 1/mm, brain 0.2/mm), Defrise's discs, a foam, or your own.\n"
        "A file has one ellipsoid a line: its value in 1/mm, 3 radii, 3 numbers for its centre\n"
        "and perhaps an angle about z, where the grid runs from -1 to 1. Projections have one\n"
        "page a view; those of a single row are one sinogram.",
    .examples = "  sartre phantom --size 256x256x1 -o truth.tif --projections sinogram.tif\n"
                "  sartre phantom --phantom foam --seed 7 --photons 1e4 --projections noisy.tif\n"
                "  sartre phantom --size 64 --beam cone --sod 200 --sdd 400 --pixel 2 \\\n"
                "      --views 90 -o head.tif --projections views.tif",
    .run = run,
};
