/* Bruker SkyScan scans, which are described by a .log header. A scan leaves several logs with the
 * same keys: its own, one for each of its connected parts, and one for each reconstruction. */
#include "data/io/scanners/scanner.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char SOD_KEY[] = "Object to Source (mm)";

/* Older logs have no prefix, and are named like their images. */
static struct header_value prefix_of(const struct header *header)
{
    const struct header_value prefix = header_text(header, "Filename Prefix");
    return prefix.found ? prefix : header_stem(header);
}

/* NRecon writes a copy of the scan's log, with its own settings added, beside the slices. */
static bool is_of_slices(const struct header *header)
{
    const struct header naming = {header->path, "File name convention", .text = header->text};
    const char *mark = NULL;
    const struct header_value stem = header_stem(header), prefix = prefix_of(header);
    for (const char *at = stem.text; (at = strcasestr(at, "_rec")); at++)
        mark = at;
    const bool named_so = mark && !isalpha((unsigned char)mark[strlen("_rec")]) &&
                          !strcasestr(prefix.text, stem.text);
    return named_so || header_text(&naming, "Filename Prefix").found;
}

/* A connected scan's parts are NAME~00 onwards. The log of the whole is a copy of the first's. */
struct connection {
    struct header_value name;
    int count;    /* 1 for a plain scan */
    bool own_log; /* the log is that of one part, and not of the whole */
};

static struct connection connection_of(const struct header *header)
{
    struct connection parts = {prefix_of(header), 0, false};
    char *tilde = strrchr(parts.name.text, '~');
    const bool numbered = tilde && tilde[1] && !tilde[1 + strspn(tilde + 1, "0123456789")];
    parts.own_log = numbered && strcasestr(header_stem(header).text, tilde);
    if (numbered)
        *tilde = 0;
    for (;; parts.count++) { /* older logs do not count them */
        char suffix[32];
        snprintf(suffix, sizeof suffix, "~%02d.log", parts.count);
        if (access(header_beside(header, parts.name.text, suffix).text, F_OK) != 0)
            break;
    }
    const long stated = strtol(header_text(header, "Number of connected scans").text, NULL, 10);
    if (stated > 0 && (numbered || parts.count > 0))
        parts.count = (int)MIN(stated, MAX_DIMENSION);
    parts.count = MAX(parts.count, 1);
    return parts;
}

static enum standing standing(const char *path)
{
    struct header header = {.path = path};
    struct error ignored;
    enum standing found = STANDS_FOR_NOTHING;
    if (text_read(path, &header.text, &ignored) == SARTRE_OK &&
        header_text(&header, SOD_KEY).found) {
        const struct connection parts = connection_of(&header);
        found = is_of_slices(&header)              ? STANDS_AS_COPY
                : parts.count > 1 && parts.own_log ? STANDS_FOR_PART
                                                   : STANDS_FOR_SCAN;
    }
    free(header.text);
    return found;
}

/* The log of a whole connected scan gives the images of its first part. */
static sartre_status name_images(const struct header *header, const struct scan *scan,
                                 struct scanner_images *images, struct error *error)
{
    (void)scan, (void)error;
    const struct connection parts = connection_of(header);
    if (parts.count > 1 && parts.own_log)
        warn(header->notes, "%s is one of %d connected scans, so the volume is that part alone",
             header->path, parts.count);
    snprintf(images->prefix, sizeof images->prefix, "%s", prefix_of(header).text);
    if (parts.count > 1 && !parts.own_log)
        snprintf(images->prefix, sizeof images->prefix, "%s~00", parts.name.text);
    if (is_of_slices(header))
        images->advice = "this is the log of a reconstruction, so give the one beside the views";
    return SARTRE_OK;
}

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
                                struct error *error)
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
        warn(header->notes,
             "%s: took 'Image Pixel Size (um)', since the scaled one, %g, is far from it",
             header->path, scaled);
    orbit->pixel = at_axis / 1000 * orbit->sdd / orbit->sod;
    return SARTRE_OK;
}

/* If images were stitched from several camera positions, some logs give the columns of only one. */
static sartre_status read_size(const struct header *header, const struct scan *scan,
                               struct orbit *orbit, struct error *error)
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
    return scanner_fit_images(header, size, scan, orbit, error);
}

static sartre_status read_center_row(const struct header *header, struct scan *scan,
                                     struct orbit *orbit, struct error *error)
{
    double cropped = 0;
    TRY(header_number(header, "Image crop origin Y", NULL, &cropped, error));
    if (cropped != 0 && scan->setup.center_row_auto)
        return SARTRE_OK;
    if (cropped != 0)
        return REFUSE(error,
                      "%s: 'Image crop origin Y' is %g, and 'Optical Axis (line)' may count from "
                      "there or from the camera's edge; give --center-row",
                      header->path, cropped);
    TRY(header_number(header, "Optical Axis (line)", NULL, &orbit->center_row, error));
    scan->center_row_may_mirror = !isnan(orbit->center_row);
    return SARTRE_OK;
}

static sartre_status read_detector(const struct header *header, struct scan *scan,
                                   struct orbit *orbit, struct error *error)
{
    const struct header_value path = header_text(header, "Scanning Trajectory");
    if ((strcasestr(path.text, "spiral") || strcasestr(path.text, "helical")) &&
        scan->setup.trajectory.pitch == 0)
        return REFUSE(error,
                      "%s: its 'Scanning Trajectory' is %s, not a circle; give --pitch, or "
                      "describe it with --vectors",
                      header->path, path.text);
    if (scanner_gives_center_row(scan))
        TRY(read_center_row(header, scan, orbit, error));
    if (isnan(orbit->pixel))
        TRY(read_pixel(header, orbit, error));
    TRY(read_size(header, scan, orbit, error));
    if (scan->setup.tilt_stated || !is_uncorrected(header))
        return SARTRE_OK;
    double rotation = 0;
    TRY(header_number(header, "Image Rotation", NULL, &rotation, error));
    return format_take_tilt(scan, "Image Rotation", rotation, header->notes, error);
}

static sartre_status check_steps(const struct header *header, struct scan *scan,
                                 struct error *error)
{
    if (!setup_states_views(&scan->setup) && header_says(header, "High Aspect Ratio", "YES"))
        return REFUSE(error,
                      "%s: 'High Aspect Ratio' is YES, so its steps are uneven; give --angles",
                      header->path);
    return SARTRE_OK;
}

static sartre_status open_skyscan(struct scan *scan, const struct notes *notes, struct error *error)
{
    static const struct scanner skyscan = {
        .sod = SOD_KEY,
        .sdd = "Camera to Source (mm)",
        .count = "Number of Files",
        .step = "Rotation Step (deg)",
        .height = "Scanning position",
        .count_may_include_reference = true,
        .images = name_images,
        .white = read_white,
        .detector = read_detector,
        .angles = check_steps,
    };
    struct header header = {.path = scan->path};
    struct paths logs = {0};
    sartre_status status;
    ATTEMPT(text_read(header.path, &header.text, error));
    const struct connection parts = connection_of(&header);
    for (int i = 0; parts.count > 1 && !parts.own_log && i < parts.count; i++) {
        ATTEMPT(paths_add(&logs, error, "%s~%02d.log",
                          header_beside(&header, parts.name.text, "").text, i));
        if (access(logs.list[i], F_OK) != 0)
            ATTEMPT(REFUSE(error,
                           "%s: is of %d connected scans, but %s is missing; restore it, or give "
                           "one part's log",
                           header.path, parts.count, logs.list[i]));
    }
    status = logs.count > 0 ? scanner_open_connected(&skyscan, &logs, scan, notes, error)
                            : scanner_open(&skyscan, scan, notes, error);
clean_up:
    paths_free(&logs);
    free(header.text);
    return status;
}

const struct format skyscan_format = {
    .name = "SkyScan",
    .suffixes = (const char *const[]){".log", NULL},
    .standing = standing,
    .open_scan = open_skyscan,
};
