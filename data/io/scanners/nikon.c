/* Nikon scans, which are described by an .xtekct header. */
#include "data/io/scanners/scanner.h"

#include <stdio.h>
#include <string.h>

static sartre_status name_images(const struct header *header, const struct scan *scan,
                                 struct scanner_images *images, struct error *error)
{
    (void)scan;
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

static sartre_status read_white(const struct header *header, struct scan *scan, struct error *error)
{
    return header_positive(header, "WhiteLevel", "--white", &scan->levels.white, error);
}

static sartre_status read_pixel(const struct header *header, double *pixel, struct error *error)
{
    double height = NAN;
    TRY(header_positive(header, "DetectorPixelSizeX", "--pixel", pixel, error));
    TRY(header_positive(header, "DetectorPixelSizeY", NULL, &height, error));
    return format_check_pixel(header->path, *pixel, height, error);
}

/* The Region keys give the part of the detector that Nikon's own program reconstructs from. They
 * matter only if the images were cut down to that part. */
static sartre_status read_size(const struct header *header, const struct scan *scan,
                               struct orbit *orbit, struct error *error)
{
    struct scanner_size size[] = {{"DetectorPixelsX", NAN}, {"DetectorPixelsY", NAN}};
    double columns = NAN, rows = NAN, first_row = 0;
    TRY(header_positive(header, size[0].key, NULL, &size[0].count, error));
    TRY(header_positive(header, size[1].key, NULL, &size[1].count, error));
    TRY(header_number(header, "RegionPixelsX", NULL, &columns, error));
    TRY(header_number(header, "RegionPixelsY", NULL, &rows, error));
    TRY(header_number(header, "RegionStartY", NULL, &first_row, error));
    if (columns != scan->views.stored.columns || rows != scan->views.stored.rows)
        return scanner_fit_images(header, size, scan, orbit, error);
    if (size[1].count > rows)
        orbit->center_row = (size[1].count - 1) / 2 - first_row;
    return SARTRE_OK;
}

/* How far a voxel at the field's edge moves if the central plane leans by this many radians. */
static double voxels_moved(const struct scan *scan, double lean)
{
    return scan->views.stored.columns / 2.0 * fabs(lean);
}

/* The signs of ObjectTilt and DetectorOffsetY are unknown, so each is accepted only if a wrong sign
 * would move no voxel by more than one. The offset then gets CIL's sign. */
static sartre_status read_central_plane(const struct header *header, const struct scan *scan,
                                        struct orbit *orbit, struct error *error)
{
    double offset = 0, lean = 0;
    if (scan->setup.trajectory.laminography == 0)
        TRY(header_number(header, "ObjectTilt", NULL, &lean, error));
    /* A slight lean is a shift of the central row. A greater one also turns the detector. */
    const bool leans = voxels_moved(scan, lean * DEGREE) > 1;
    if (leans && fabs(lean) > 1)
        return REFUSE(error,
                      "%s: 'ObjectTilt' is %g degrees, so the axis leans along the beam, as in "
                      "laminography; give --laminography, or describe the scan with --vectors",
                      header->path, lean);
    if (!scanner_gives_center_row(scan))
        return SARTRE_OK;
    TRY(header_number(header, "DetectorOffsetY", NULL, &offset, error));
    const double row =
        isnan(orbit->center_row) ? (scan->views.stored.rows - 1) / 2.0 : orbit->center_row;
    const double shift = (leans ? orbit->sdd * tan(lean * DEGREE) : offset) / orbit->pixel;
    const bool is_unsure = leans || voxels_moved(scan, 2 * offset / orbit->sdd) > 1;
    if (is_unsure && scan->setup.center_row_auto)
        return SARTRE_OK;
    if (is_unsure)
        return REFUSE(error,
                      "%s: '%s' is %g, and which way it counts is not known; give --center-row "
                      "%.2f or --center-row %.2f, whichever is sharper far from the axis, or "
                      "--center-row auto",
                      header->path, leans ? "ObjectTilt" : "DetectorOffsetY", leans ? lean : offset,
                      row + shift, row - shift);
    orbit->center_row = row + shift;
    return SARTRE_OK;
}

/* The data gives the axis's column, so DetectorOffsetX and ObjectOffsetX are not applied. But an
 * axis far aside is seen at a slant, which distorts the detector's sides, so it is refused. */
static sartre_status check_axis_offset(const struct header *header, const struct scan *scan,
                                       const struct orbit *orbit, struct error *error)
{
    double aside = 0, along = 0;
    if (isnan(scan->setup.orbit.center))
        TRY(header_number(header, "ObjectOffsetX", NULL, &aside, error));
    const double half = scan->views.stored.columns / 2.0;
    const double bend = half * half * orbit->pixel / orbit->sdd * fabs(aside) / orbit->sod;
    if (bend > fmax(1, half / 200))
        return REFUSE(error,
                      "%s: 'ObjectOffsetX' is %g mm, so far aside that the detector does not face "
                      "the axis; describe the scan with --vectors, or give --center to accept an "
                      "error of %.1f pixels at its sides",
                      header->path, aside, bend);
    if (isnan(scan->setup.orbit.sod))
        TRY(header_number(header, "ObjectOffsetY", NULL, &along, error));
    if (voxels_moved(scan, along / orbit->sod) > 1)
        return REFUSE(error,
                      "%s: 'ObjectOffsetY' is %g mm, and its meaning is not known; give --sod, the "
                      "distance from the source to the axis",
                      header->path, along);
    return SARTRE_OK;
}

/* Instead of ObjectRoll, older headers give the axis's place in mm at the top and the bottom. */
static sartre_status read_tilt(const struct header *header, struct scan *scan,
                               const struct orbit *orbit, struct error *error)
{
    double roll = 0, top = NAN, bottom = NAN, rows = NAN, pitch = NAN;
    TRY(header_number(header, "ObjectRoll", NULL, &roll, error));
    if (roll != 0)
        return format_take_tilt(scan, "ObjectRoll", roll, header->notes, error);
    TRY(header_number(header, "CentreOfRotationTop", NULL, &top, error));
    TRY(header_number(header, "CentreOfRotationBottom", NULL, &bottom, error));
    if (isnan(bottom - top) || bottom == top)
        return SARTRE_OK;
    TRY(header_positive(header, "DetectorPixelsY", NULL, &rows, error));
    TRY(header_positive(header, "DetectorPixelSizeY", NULL, &pitch, error));
    const double height =
        isnan(rows * pitch) ? scan->views.stored.rows * orbit->pixel : rows * pitch;
    return format_take_tilt(scan, "CentreOfRotationTop' and 'CentreOfRotationBottom",
                            atan2(bottom - top, height) / DEGREE, header->notes, error);
}

static sartre_status read_detector(const struct header *header, struct scan *scan,
                                   struct orbit *orbit, struct error *error)
{
    const struct header_value unit = header_text(header, "Units");
    if (unit.text[0] && strcasecmp(unit.text, "mm") != 0)
        return REFUSE(error, "%s: its 'Units' are '%s'; convert its lengths to mm", header->path,
                      unit.text);
    if (isnan(orbit->pixel))
        TRY(read_pixel(header, &orbit->pixel, error));
    TRY(read_size(header, scan, orbit, error));
    TRY(read_central_plane(header, scan, orbit, error));
    TRY(check_axis_offset(header, scan, orbit, error));
    return scan->setup.tilt_stated ? SARTRE_OK : read_tilt(header, scan, orbit, error);
}

static sartre_status open_nikon(struct scan *scan, const struct notes *notes, struct error *error)
{
    static const struct scanner nikon = {
        .section = "XTekCT",
        .sod = "SrcToObject",
        .sdd = "SrcToDetector",
        .count = "Projections",
        .step = "AngularStep",
        .first_angle = "InitialAngle",
        .images = name_images,
        .white = read_white,
        .detector = read_detector,
        .angles = nikon_angles,
    };
    return scanner_open(&nikon, scan, notes, error);
}

const struct format nikon_format = {
    .name = "Nikon",
    .suffixes = (const char *const[]){".xtekct", NULL},
    .standing = scanner_always_stands,
    .open_scan = open_nikon,
};
