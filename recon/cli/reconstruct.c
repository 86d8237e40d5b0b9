#include "recon/cli/command.h"
#include "recon/job/job.h"

static sartre_status run(const struct options *options, struct error *error)
{
    return job_execute(options, NULL, NULL, error);
}

const struct command reconstruct_command = {
    .name = "reconstruct",
    .flag = FOR_RECONSTRUCT,
    .min_inputs = 1,
    .max_inputs = MAX_DIMENSION,
    .usage = "INPUT... -o OUTPUT [options]",
    .summary = "a scan to a volume",
    .description =
        "Reconstructs a scan into a TIFF in 1/mm, or per pixel if no pixel size is known. An "
        "INPUT\n"
        "is a TIFF, a folder of TIFFs, a quoted pattern, a Data Exchange or NXtomo file, a Nikon\n"
        ".xtekct or a SkyScan .log. One 2D image is a sinogram, with one row a view.",
    .examples = "  sartre reconstruct scan.h5 -o volume.tif --preview volume.png\n"
                "  sartre reconstruct views/ --flats flats/ --darks darks/ --angles angles.txt \\\n"
                "      --center 295.5 --remove-stripes -o slices/\n"
                "  sartre reconstruct scan.tif --layout projections --white 60000 \\\n"
                "      --beam cone --sod 70 --sdd 112 --pixel 0.088 --devices 0,1 -o volume.tif\n"
                "  sartre reconstruct --config volume.tif --tv auto -o again.tif",
    .run = run,
};
