/* Nikon's .xtekct. */
#include "data/io/formats/scanner.h"

#include <stdio.h>
#include <string.h>

static sartre_status name_images(const struct header *header, struct scanner_images *images,
                                 struct error *error)
{
    struct header_value name = header_text(header, "InputName");
    if (!name.text[0])
        name = header_text(header, "Name");
    if (!name.text[0])
        return REFUSE(error, "%s: has no 'Name' for its images; add it", header->path);
    const struct header_value separator = header_text(header, "InputSeparator");
    snprintf(images->prefix, sizeof images->prefix, "%s%s", name.text,
             separator.found ? separator.text : "_");
    snprintf(images->folder, sizeof images->folder, "%s",
             header_text(header, "InputFolderName").text);
    for (char *slash = images->folder; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return SARTRE_OK;
}

static sartre_status read_white(const struct header *header, double *white, struct error *error)
{
    return header_positive(header, "WhiteLevel", "--white", white, error);
}

static sartre_status read_detector(const struct header *header, struct orbit *orbit,
                                   struct error *error)
{
    const struct header_value unit = header_text(header, "Units");
    if (unit.text[0] && strcasecmp(unit.text, "mm") != 0)
        return REFUSE(error, "%s: its 'Units' are '%s'; convert its lengths to mm", header->path,
                      unit.text);
    if (!isnan(orbit->pixel))
        return SARTRE_OK;
    double height = NAN;
    TRY(header_positive(header, "DetectorPixelSizeX", "--pixel", &orbit->pixel, error));
    TRY(header_positive(header, "DetectorPixelSizeY", NULL, &height, error));
    return format_check_pixel(header->path, orbit->pixel, height, error);
}

static sartre_status open_nikon(struct scan *scan, const struct notes *notes, struct error *error)
{
    static const struct scanner nikon = {
        .keys = {.section = "XTekCT",
                 .sod = "SrcToObject",
                 .sdd = "SrcToDetector",
                 .count = "Projections",
                 .step = "AngularStep",
                 .first_angle = "InitialAngle",
                 .columns = "DetectorPixelsX"},
        .images = name_images,
        .white = read_white,
        .detector = read_detector,
    };
    return scanner_open(&nikon, scan, notes, error);
}

const struct scan_format nikon_format = {
    .name = "Nikon",
    .suffixes = (const char *const[]){".xtekct", NULL},
    .describes_folder = true,
    .open = open_nikon,
};
