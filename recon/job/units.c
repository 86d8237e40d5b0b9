#include "recon/job/units.h"

#include <stdio.h>

static bool knows_pixel(const struct scan_setup *setup)
{
    return setup->vectors || !isnan(setup->orbit.pixel);
}

bool units_are_pixels(const struct options *options, const struct scan_setup *setup)
{
    return !knows_pixel(setup) && (options->voxel == 0 || options->voxel_is_in_pixels);
}

sartre_status units_check(const struct options *options, const struct scan_setup *setup,
                          struct error *error)
{
    if (!knows_pixel(setup) && options->corrections.delta_beta > 0)
        return REFUSE(error, "--paganin needs the detector's pitch, which the input does not "
                             "give; add --pixel in mm");
    return SARTRE_OK;
}

void units_tell(const struct notes *notes, const struct scan_setup *setup, bool in_pixels)
{
    if (knows_pixel(setup))
        return;
    if (!in_pixels)
        note(notes,
             "--voxel is in mm but no pixel size is known, so a pixel is taken as 1 mm; --pixel "
             "gives its size");
    else if (setup->beam != BEAM_PARALLEL)
        note(notes,
             "no pixel size is known, so all lengths are taken as pixels, --sod and --sdd too; if "
             "those are in mm, add --pixel");
}

struct length_text length_text(double length, int digits, bool in_pixels)
{
    struct length_text result;
    const char *pixels = fabs(length - 1) < 1e-9 ? "pixel" : "pixels";
    snprintf(result.text, sizeof result.text, "%.*g %s", digits, length, in_pixels ? pixels : "mm");
    return result;
}
