#include "recon/job/units.h"

#include "data/io/format.h"

#include <stdlib.h>

bool units_know_pixel(const struct scan_setup *setup)
{
    return setup->vectors || !isnan(setup->orbit.pixel);
}

bool units_are_pixels(const struct options *options, const struct scan_setup *setup)
{
    return !units_know_pixel(setup) && (options->voxel == 0 || options->voxel_is_in_pixels);
}

sartre_status units_check(const struct options *options, const struct scan *scan,
                          struct error *error)
{
    if (units_know_pixel(&scan->setup) || options->stated)
        return SARTRE_OK;
    if (options->corrections.delta_beta > 0)
        return REFUSE(error, "--paganin needs the detector's pitch, which the input does not "
                             "give; add --pixel in mm");
    /* No detector resolves a tenth of its pixel, so such a --voxel must have been meant in mm. */
    if (options->voxel > 0 && options->voxel <= geometry_pitch(&scan->geometry).column / 10)
        return REFUSE(error,
                      "no pixel size is known, so --voxel %g would be that part of a pixel; "
                      "give --pixel in mm",
                      options->voxel);
    return SARTRE_OK;
}

void units_tell(const struct notes *notes, const struct scan_setup *setup, bool in_pixels)
{
    if (units_know_pixel(setup))
        return;
    if (!in_pixels)
        warn(notes,
             "--voxel is in mm but no pixel size is known, so a pixel is taken as 1 mm; --pixel "
             "gives its size");
    else if (setup->beam != BEAM_PARALLEL)
        warn(notes,
             "no pixel size is known, so all lengths are taken as pixels, --sod and --sdd too; if "
             "those are in mm, add --pixel");
}

static sartre_status read_converted(const void *context, int page, struct span rows, float *values,
                                    struct error *error)
{
    const struct converted *converted = context;
    const struct page_reader *from = &converted->from;
    TRY(from->read(from->context, page, rows, values, error));
    for (int64_t i = 0; i < (int64_t)span_count(rows) * from->columns; i++)
        values[i] *= converted->factor;
    return SARTRE_OK;
}

sartre_status units_convert(struct converted *converted, const struct sequence *volume,
                            const struct grid *grid, bool in_pixels, const struct notes *notes,
                            struct error *error)
{
    const double other = in_pixels ? volume->voxel : volume->voxel_pixels;
    const char *path = volume->files.list[0];
    converted->reader = converted->from = sequence_reader(volume);
    converted->factor = (float)(other / grid->voxel);
    if (other == 0 || converted->factor == 1 || !volume->format->read_settings)
        return SARTRE_OK;
    char *settings = NULL;
    const sartre_status status = volume->format->read_settings(path, &settings, error);
    free(settings);
    if (status != SARTRE_OK)
        return status == SARTRE_BAD_INPUT ? SARTRE_OK : status;
    converted->reader.read = read_converted;
    converted->reader.context = converted;
    tell(notes, SARTRE_REMARK,
         "%s: its voxels of %s are %s here, so its values are multiplied by %.6g", path,
         length_text(other, 6, !in_pixels).text, length_text(grid->voxel, 6, in_pixels).text,
         converted->factor);
    return SARTRE_OK;
}
