/* Waygate (once GE and phoenix) scans, which are described by a .pca header. The scanner has
 * already applied its flats and darks, and undone its detector's shifts. */
#include "data/io/scanners/scanner.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char COUNT_KEY[] = "[CT] NumberImages";

static bool is_set(const struct header *header, const char *key)
{
    return strtol(header_text(header, key).text, NULL, 10) != 0;
}

static sartre_status check_kind(const struct header *header, const struct scan *scan,
                                struct error *error)
{
    const struct trajectory stated = scan->setup.trajectory;
    const struct {
        const char *key, *kind, *options;
        bool described;
    } kinds[] = {
        {"[Helixscan] Active", "a helical scan", "--pitch or --vectors", stated.pitch != 0},
        {"[Trajectory] Active", "a scan along a trajectory of its own, such as planar CT",
         "--laminography or --vectors", !trajectory_is_circle(stated)},
        {"[CT] NoRotation", "a series of radiographs with no rotation", "--vectors", false}};
    for (int i = 0; i < COUNT(kinds) && !scan->setup.vectors; i++)
        if (is_set(header, kinds[i].key) && !kinds[i].described)
            return REFUSE(error, "%s: by '%s' it is %s; describe it with %s", header->path,
                          kinds[i].key, kinds[i].kind, kinds[i].options);
    return SARTRE_OK;
}

static sartre_status name_images(const struct header *header, const struct scan *scan,
                                 struct scanner_images *images, struct error *error)
{
    TRY(check_kind(header, scan, error));
    const struct header_value stem = header_stem(header);
    const bool separated = access(header_beside(header, stem.text, "_00001.tif").text, F_OK) == 0;
    snprintf(images->prefix, sizeof images->prefix, "%s%s", stem.text, separated ? "_" : "");
    images->digits = 5;
    if (!is_set(header, "[Multiscan] Active"))
        return SARTRE_OK;
    images->advice = "it is of a multiscan, so give the .pca that lies with the images of one part";
    warn(header->notes, "%s is one part of a multiscan, so the volume is that part alone",
         header->path);
    return SARTRE_OK;
}

static sartre_status read_white(const struct header *header, struct scan *scan, struct error *error)
{
    scan->white_inferred = true;
    return header_positive(header, "[Image] FreeRay", "--white", &scan->levels.white, error);
}

/* The voxel takes in any binning, which the detector's own pixel size does not. */
static sartre_status read_pixel(const struct header *header, struct orbit *orbit,
                                struct error *error)
{
    double width = NAN, height = NAN;
    TRY(header_positive(header, "VoxelSizeX", "--pixel", &width, error));
    TRY(header_positive(header, "VoxelSizeY", NULL, &height, error));
    const double magnification = orbit->sdd / orbit->sod;
    orbit->pixel = width * magnification;
    return format_check_pixel(header->path, orbit->pixel, height * magnification, error);
}

static sartre_status read_detector(const struct header *header, struct scan *scan,
                                   struct orbit *orbit, struct error *error)
{
    struct scanner_size size[] = {{"[Image] DimX", NAN}, {"[Image] DimY", NAN}};
    double lean = 0, roll = 0;
    if (scan->setup.trajectory.laminography == 0)
        TRY(header_number(header, "Tilt", NULL, &lean, error));
    if (scan->views.stored.columns / 2.0 * fabs(lean) * DEGREE > 1)
        return REFUSE(error,
                      "%s: 'Tilt' is %g degrees, so the axis leans, as in laminography; describe "
                      "the scan with --laminography or --vectors",
                      header->path, lean);
    if (isnan(orbit->pixel))
        TRY(read_pixel(header, orbit, error));
    if (scanner_gives_center_row(scan))
        TRY(header_number(header, "cy", NULL, &orbit->center_row, error));
    for (int i = 0; i < COUNT(size); i++)
        TRY(header_positive(header, size[i].key, NULL, &size[i].count, error));
    TRY(scanner_fit_images(header, size, scan, orbit, error));
    if (scan->setup.tilt_stated)
        return SARTRE_OK;
    TRY(header_number(header, "DetectorRot", NULL, &roll, error));
    return format_take_tilt(scan, "DetectorRot", roll, header->notes, error);
}

/* The log has each image's angle, but only to a thousandth of a degree. So it replaces the even
 * steps only if it departs from them. */
static sartre_status follow_log(const char *path, const struct notes *notes, struct table *angles,
                                struct error *error)
{
    struct table logged = {0};
    char *text = NULL;
    sartre_status status;
    ATTEMPT(text_read(path, &text, error));
    ATTEMPT(angle_column_read(
        text, &(struct angle_request){path, .column = "RotPos", .most_views = angles->lines},
        &logged, error));
    bool departs = false;
    for (int i = 0; i < MIN(logged.lines, angles->lines); i++)
        departs |= fabs(logged.values[i] - angles->values[i]) > 0.002;
    if (departs && logged.lines < angles->lines)
        ATTEMPT(REFUSE(error,
                       "%s: has the angles of only %d views, and not at even steps; complete it, "
                       "or give --angles or --range",
                       path, logged.lines));
    for (int i = 0; departs && i < angles->lines; i++)
        angles->values[i] = logged.values[i];
    if (departs)
        tell(notes, SARTRE_REMARK, "using the angles in %s", path);
clean_up:
    table_free(&logged);
    free(text);
    return status;
}

static sartre_status read_angles(const struct header *header, struct scan *scan,
                                 struct error *error)
{
    const struct long_path log = header_beside(header, header_stem(header).text, ".pcp");
    const bool has_log = access(log.text, F_OK) == 0;
    if (has_log)
        TRY(paths_add(&scan->views.files, error, "%s", log.text));
    if (setup_states_views(&scan->setup))
        return SARTRE_OK;
    double sector = 0, count = 0;
    TRY(header_number(header, "[CT] RotationSector", "--range", &sector, error));
    TRY(header_positive(header, COUNT_KEY, "--range", &count, error));
    TRY(table_of_steps(&scan->table, 0, sector / count, scan->views.stored.pages, error));
    return has_log ? follow_log(log.text, header->notes, &scan->table, error) : SARTRE_OK;
}

static sartre_status open_waygate(struct scan *scan, const struct notes *notes, struct error *error)
{
    static const struct scanner waygate = {
        .section = "Geometry",
        .sod = "FOD",
        .sdd = "FDD",
        .count = COUNT_KEY,
        .repeats_first_view = true,
        .images = name_images,
        .white = read_white,
        .detector = read_detector,
        .angles = read_angles,
    };
    return scanner_open(&waygate, scan, notes, error);
}

const struct format waygate_format = {
    .name = "Waygate",
    .suffixes = (const char *const[]){".pca", NULL},
    .standing = scanner_always_stands,
    .open_scan = open_waygate,
};
