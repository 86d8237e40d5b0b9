/* Bruker SkyScan scans, which are described by a .log header. */
#include "data/io/scanners/scanner.h"

#include <string.h>

/* The scanner has applied its own flats, and scaled air to a level within the range of its bits. */
static sartre_status read_white(const struct header *header, struct scan *scan, struct error *error)
{
    double reference = 0, bits = NAN;
    scan->white_inferred = true;
    TRY(header_number(header, "Reference Intensity", NULL, &reference, error));
    scan->levels.white = reference;
    if (reference > 0)
        return SARTRE_OK;
    TRY(header_positive(header, "Depth (bits)", "--white", &bits, error));
    if (bits < 8 || bits > 32)
        return REFUSE(error, "%s: 'Depth (bits)' is %g, not 8 to 32; give --white", header->path,
                      bits);
    scan->levels.white = exp2(bits) - 1;
    return SARTRE_OK;
}

/* Unless the log says OFF, the scanner has made the images upright and their pixels square. */
static bool is_uncorrected(const struct header *header)
{
    return header_says(header, "Geometrical Correction", "OFF");
}

static sartre_status read_pixel(const struct header *header, struct orbit *orbit,
                                const struct notes *notes, struct error *error)
{
    static const char *const ratio_keys[] = {"Camera X/Y Ratio", "CameraXYRatio"};
    for (int i = 0; i < COUNT(ratio_keys) && is_uncorrected(header); i++) {
        double ratio = 1;
        TRY(header_positive(header, ratio_keys[i], NULL, &ratio, error));
        if (fabs(ratio - 1) > SQUARE_WITHIN)
            return REFUSE(error,
                          "%s: '%s' is %g and 'Geometrical Correction' is OFF, so its pixels are "
                          "not square; give --vectors, or --pixel to take them for square",
                          header->path, ratio_keys[i], ratio);
    }
    double at_axis = NAN, scaled = NAN;
    TRY(header_positive(header, "Image Pixel Size (um)", "--pixel", &at_axis, error));
    TRY(header_number(header, "Scaled Image Pixel Size (um)", NULL, &scaled, error));
    if (fabs(scaled / at_axis - 1) < 0.05) /* a calibration changes the pixel by less than 5% */
        at_axis = scaled;
    else if (scaled > 0)
        warn(notes, "%s: took 'Image Pixel Size (um)', since the scaled one, %g, is far from it",
             header->path, scaled);
    orbit->pixel = at_axis / 1000 * orbit->sdd / orbit->sod;
    return SARTRE_OK;
}

/* If images were stitched from several camera positions, some logs give the columns of only one. */
static sartre_status read_size(const struct header *header, const struct scan *scan,
                               struct orbit *orbit, const struct notes *notes, struct error *error)
{
    struct scanner_size size[] = {{"Number of Columns", NAN}, {"Number of Rows", NAN}};
    double positions = 1, overlap = 0;
    TRY(header_positive(header, size[0].key, NULL, &size[0].count, error));
    TRY(header_positive(header, size[1].key, NULL, &size[1].count, error));
    TRY(header_number(header, "Number Of Horizontal Offset Positions", NULL, &positions, error));
    TRY(header_number(header, "Horizontal Overlap (pixel)", NULL, &overlap, error));
    const double stitched = positions * size[0].count - (positions - 1) * overlap;
    const double width = scan->views.stored.columns;
    const double unbinned =
        isnan(size[1].count) ? width : width * size[1].count / scan->views.stored.rows;
    if (fabs(stitched - unbinned) < fabs(size[0].count - unbinned))
        size[0].count = stitched;
    return scanner_fit_images(header, size, scan, orbit, notes, error);
}

static sartre_status read_center_row(const struct header *header, struct orbit *orbit,
                                     struct error *error)
{
    double cropped = 0;
    TRY(header_number(header, "Image crop origin Y", NULL, &cropped, error));
    if (cropped != 0)
        return REFUSE(error,
                      "%s: 'Image crop origin Y' is %g, and 'Optical Axis (line)' may count from "
                      "there or from the camera's edge; give --center-row",
                      header->path, cropped);
    return header_number(header, "Optical Axis (line)", NULL, &orbit->center_row, error);
}

static sartre_status read_detector(const struct header *header, struct scan *scan,
                                   struct orbit *orbit, const struct notes *notes,
                                   struct error *error)
{
    const struct header_value path = header_text(header, "Scanning Trajectory");
    if (strcasestr(path.text, "spiral") || strcasestr(path.text, "helical"))
        return REFUSE(
            error, "%s: its 'Scanning Trajectory' is %s, not a circle; describe it with --vectors",
            header->path, path.text);
    if (scanner_gives_center_row(scan))
        TRY(read_center_row(header, orbit, error));
    if (isnan(orbit->pixel))
        TRY(read_pixel(header, orbit, notes, error));
    TRY(read_size(header, scan, orbit, notes, error));
    if (scan->setup.tilt_stated || !is_uncorrected(header))
        return SARTRE_OK;
    double rotation = 0;
    TRY(header_number(header, "Image Rotation", NULL, &rotation, error));
    return format_take_tilt(scan, "Image Rotation", rotation, notes, error);
}

static sartre_status check_steps(const struct header *header, struct scan *scan,
                                 const struct notes *notes, struct error *error)
{
    (void)notes;
    if (!setup_states_views(&scan->setup) && header_says(header, "High Aspect Ratio", "YES"))
        return REFUSE(error,
                      "%s: 'High Aspect Ratio' is YES, so its steps are uneven; give --angles",
                      header->path);
    return SARTRE_OK;
}

static sartre_status open_skyscan(struct scan *scan, const struct notes *notes, struct error *error)
{
    static const struct scanner skyscan = {
        .keys = {.sod = SKYSCAN_SOD_KEY,
                 .sdd = "Camera to Source (mm)",
                 .count = "Number of Files",
                 .step = "Rotation Step (deg)",
                 .count_may_include_reference = true},
        .images = skyscan_images,
        .white = read_white,
        .detector = read_detector,
        .angles = check_steps,
    };
    return scanner_open(&skyscan, scan, notes, error);
}

const struct format skyscan_format = {
    .name = "SkyScan",
    .suffixes = (const char *const[]){".log", NULL},
    .standing = skyscan_standing,
    .open_scan = open_skyscan,
};
