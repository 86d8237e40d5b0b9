/* Bruker SkyScan's .log. */
#include "data/io/formats/scanner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SOD_KEY[] = "Object to Source (mm)";

static bool recognises(const char *path)
{
    struct header header;
    struct error ignored;
    const bool found = header_read(&header, path, NULL, &ignored) == SARTRE_OK &&
                       header_text(&header, SOD_KEY).found;
    free(header.text);
    return found;
}

/* Older logs have no prefix, and are named like their images. */
static sartre_status name_images(const struct header *header, struct scanner_images *images,
                                 struct error *error)
{
    (void)error;
    const struct header_value prefix = header_text(header, "Filename Prefix");
    const char *name = prefix.found ? prefix.text : base_name(header->path);
    const size_t length = strlen(name) - (prefix.found ? 0 : strlen(".log"));
    snprintf(images->prefix, sizeof images->prefix, "%.*s", (int)length, name);
    return SARTRE_OK;
}

/* The scanner has applied its own flats, and scaled the result to the samples' range. */
static sartre_status read_white(const struct header *header, double *white, struct error *error)
{
    double bits = NAN;
    TRY(header_positive(header, "Depth (bits)", "--white", &bits, error));
    if (bits < 8 || bits > 32)
        return REFUSE(error, "%s: 'Depth (bits)' is %g, not 8 to 32; give --white", header->path,
                      bits);
    *white = exp2(bits) - 1;
    return SARTRE_OK;
}

static sartre_status read_detector(const struct header *header, struct orbit *orbit,
                                   struct error *error)
{
    const struct header_value path = header_text(header, "Scanning Trajectory");
    if (strcasestr(path.text, "spiral") || strcasestr(path.text, "helical"))
        return REFUSE(error, "%s: its trajectory is %s, not a circle; describe it with --vectors",
                      header->path, path.text);
    TRY(header_number(header, "Optical Axis (line)", NULL, &orbit->center_row, error));
    if (!isnan(orbit->pixel))
        return SARTRE_OK;
    double at_axis = NAN;
    TRY(header_positive(header, "Image Pixel Size (um)", "--pixel", &at_axis, error));
    orbit->pixel = at_axis / 1000 * orbit->sdd / orbit->sod;
    return SARTRE_OK;
}

static sartre_status open_skyscan(struct scan *scan, const struct notes *notes, struct error *error)
{
    static const struct scanner skyscan = {
        .keys = {.sod = SOD_KEY,
                 .sdd = "Camera to Source (mm)",
                 .count = "Number of Files",
                 .step = "Rotation Step (deg)",
                 .columns = "Number of Columns",
                 .count_may_include_reference = true},
        .images = name_images,
        .white = read_white,
        .detector = read_detector,
    };
    return scanner_open(&skyscan, scan, notes, error);
}

const struct scan_format skyscan_format = {
    .name = "SkyScan",
    .suffixes = (const char *const[]){".log", NULL},
    .describes_folder = true,
    .recognises = recognises,
    .open = open_skyscan,
};
