#include "data/phantom/phantom.h"
#include "recon/cli/command.h"
#include "recon/job/outputs.h"
#include "recon/job/setup.h"
#include "recon/job/units.h"

static sartre_status run(const struct options *options, struct error *error)
{
    struct phantom phantom = {0};
    struct geometry geometry = {0};
    struct image volume = {0}, projections = {0};
    if (!options->output && !options->projections)
        return REFUSE(error, "no output given; add -o VOLUME.tif, --projections FILE.tif or both");
    const struct exposure *exposure = &options->exposure;
    const char *unused = exposure->photons > 0       ? "--photons"
                         : exposure->kvp > 0         ? "--kvp"
                         : exposure->supersample > 0 ? "--supersample"
                                                     : NULL;
    if (unused && !options->projections)
        return REFUSE(error, "%s changes only the projections; add --projections FILE.tif", unused);
    sartre_status status;
    struct grid grid;
    struct outputs outputs;
    const char *paths[OUT_COUNT] = {
        [OUT_VOLUME] = options->output, [OUT_PROJECTIONS] = options->projections};
    ATTEMPT(setup_phantom(options, &phantom, &geometry, &grid, error));
    ATTEMPT(outputs_claim(&outputs, paths, options, (const struct sequence *[]){NULL}, error));
    const bool in_pixels = units_are_pixels(options, &options->setup);
    units_tell(&options->observer.notes, &options->setup, in_pixels);

    if (options->output)
        ATTEMPT(phantom_volume(phantom, &grid, &volume, error));
    if (options->projections)
        ATTEMPT(phantom_expose(phantom, &grid, &geometry, exposure, &projections, error));
    const struct contents contents = {
        .volume = &volume, .projections = &projections, .grid = &grid, .in_pixels = in_pixels};
    status = outputs_deliver(&outputs, contents, error);
clean_up:
    image_free(&volume);
    image_free(&projections);
    geometry_free(&geometry);
    phantom_free(&phantom);
    return status;
}

const struct command phantom_command = {
    .name = "phantom",
    .flag = FOR_PHANTOM,
    .usage = "-o VOLUME --projections FILE [options]",
    .summary = "a phantom and its analytic projections",
    .description =
        "Writes a phantom stretched to fill the grid, its exact projections, or both: the 3D\n"
        "Shepp-Logan head (skull 1/mm, brain 0.2/mm), Defrise's discs, a foam, a textured body, a\n"
        "soft body with two metal rods, or your own.\n"
        "A file has one ellipsoid a line: its value in 1/mm, 3 radii, 3 numbers for its centre\n"
        "and perhaps an angle about z, where the grid runs from -1 to 1. Projections have one\n"
        "page a view; those of a single row are one sinogram.",
    .examples = "  sartre phantom --size 256x256x1 -o truth.tif --projections sinogram.tif\n"
                "  sartre phantom --phantom foam --seed 7 --photons 1e4 --projections noisy.tif\n"
                "  sartre phantom --phantom metal --size 256x256x1 --kvp 120 --supersample 4 \\\n"
                "      --projections rods.tif\n"
                "  sartre phantom --size 64 --beam cone --sod 200 --sdd 400 --pixel 2 \\\n"
                "      --views 90 -o head.tif --projections views.tif",
    .run = run,
};
