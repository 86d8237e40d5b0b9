/* Tescan (once XRE) scans, and those of the FleX-ray laboratory's scanner, which Tescan built. One
 * folder has the views, the flats io*.tif, the darks di*.tif and a text file of settings. Tescan's
 * has lines like `SOD = "70"`, and FleX-ray's like `SOD : 70`. */
#include "data/io/scan/references.h"
#include "data/io/scanners/scanner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The keys that differ between the two kinds of file. */
struct dialect {
    const char *name, *first_angle, *last_angle, *count;
};

static const struct dialect tescan = {"Tescan", "CT start angle", "CT stop angle",
                                      "total projections"};
static const struct dialect flexray = {"FleX-ray", "Start angle", "Last angle", "projections"};

static const struct dialect *dialect_of(const struct header *header)
{
    return header_text(header, tescan.last_angle).found || header_text(header, tescan.count).found
               ? &tescan
               : &flexray;
}

/* In "# projections", the sign means "the number of", and starts no comment. */
static void uncover_counts(char *text)
{
    for (char *at = text; (at = strcasestr(at, "# projections")); at++)
        *at = ' ';
}

static bool has_geometry(const struct header *header)
{
    return header_text(header, "SOD").found && header_text(header, "SDD").found &&
           header_text(header, dialect_of(header)->last_angle).found;
}

/* A scan may leave several such files, of which "scan settings.txt" is preferred. "data settings"
 * is for the maker's reconstruction, and has other units. Beside the scanner's flat, even a damaged
 * "scan settings.txt" counts, or the folder would be read as a parallel beam. */
static enum standing standing(const char *path)
{
    struct header header = {.path = path};
    struct error ignored;
    const bool is_preferred = strcasecmp(base_name(path), "scan settings.txt") == 0;
    if (is_preferred && access(header_beside(&header, "io000000", ".tif").text, F_OK) == 0)
        return STANDS_FOR_SCAN;
    const bool describes = !strcasestr(base_name(path), "data settings") &&
                           text_read(path, &header.text, &ignored) == SARTRE_OK &&
                           has_geometry(&header);
    free(header.text);
    return !describes ? STANDS_FOR_NOTHING : is_preferred ? STANDS_FOR_SCAN : STANDS_AS_SECOND;
}

/* Files count the last view, which repeats the first, or leave it out of their count. So the views
 * are those in the folder, if that is the stated number or one more. */
static sartre_status name_images(const struct header *header, const struct scan *scan,
                                 struct scanner_images *images, struct error *error)
{
    if (!header_text(header, "SOD").found && !header_text(header, "SDD").found)
        return REFUSE(error,
                      "%s: is text, but not a scanner's settings that Sartre reads; give the "
                      "images, and any angles after --angles",
                      header->path);
    const struct header_value name = header_text(header, "basename");
    const char *start = name.text + (name.text[0] == '"');
    const int length = (int)strcspn(start, "\"");
    static const char *const endings[] = {"", "_"};
    struct paths files = {0};
    sartre_status status = SARTRE_OK;
    for (int i = 0; i <= COUNT(endings) && files.count == 0 && status == SARTRE_OK; i++) {
        if (i < COUNT(endings) && length > 0)
            snprintf(images->prefix, sizeof images->prefix, "%.*s%s", length, start, endings[i]);
        else
            strcpy(images->prefix, "scan_");
        status = scanner_list(header, images, &files, error);
    }
    const int found = files.count;
    paths_free(&files);
    TRY(status);
    double stated = NAN;
    if (scan->setup.view_count == 0)
        TRY(header_positive(header, dialect_of(header)->count, NULL, &stated, error));
    images->count = isnan(stated) || found == stated + 1 ? MAX(found, 1) : stated;
    return SARTRE_OK;
}

static sartre_status open_references(const struct header *header, struct scan *scan, enum role role,
                                     struct error *error)
{
    static const struct scanner_images flats = {.prefix = "io"}, darks = {.prefix = "di"};
    struct paths files = {0};
    sartre_status status = scanner_list(header, role == ROLE_FLAT ? &flats : &darks, &files, error);
    if (status == SARTRE_OK)
        status = references_open(scan, role, &files, header->notes, error);
    paths_free(&files);
    return status;
}

static sartre_status open_flats(const struct header *header, struct scan *scan, struct error *error)
{
    TRY(open_references(header, scan, ROLE_FLAT, error));
    if (scan->flats.stored.pages == 0)
        return REFUSE(error, "%s: has no flat like io000000.tif beside it; give --flats or --white",
                      header->path);
    if (scan->flats.stored.pages == 2)
        scan->flat_moments[0] = BEFORE_SCAN, scan->flat_moments[1] = AFTER_SCAN;
    return SARTRE_OK;
}

static sartre_status open_darks(const struct header *header, struct scan *scan, struct error *error)
{
    return open_references(header, scan, ROLE_DARK, error);
}

static sartre_status read_pixel(const struct header *header, struct orbit *orbit,
                                struct error *error)
{
    TRY(header_positive(header, "Binned pixelsize (mm)", NULL, &orbit->pixel, error));
    if (isnan(orbit->pixel) && strcasestr(base_name(header->path), "data settings"))
        TRY(header_positive(header, "Pixel size", "--pixel", &orbit->pixel, error));
    if (!isnan(orbit->pixel))
        return SARTRE_OK;
    double microns = NAN;
    TRY(header_positive(header, "Voxel size", "--pixel", &microns, error));
    orbit->pixel = microns / 1000 * orbit->sdd / orbit->sod;
    return SARTRE_OK;
}

/* The detector's region and its binning, which FleX-ray states in place of the images' size. */
static sartre_status read_region(const struct header *header, struct scanner_size size[2],
                                 struct error *error)
{
    static const char KEY[] = "ROI (LTRB)";
    double binning = NAN;
    TRY(header_positive(header, "Binning value", NULL, &binning, error));
    struct table edges = {0};
    const sartre_status status =
        table_parse(header_text(header, KEY).text, COMMA_SEPARATES, KEY, &edges, NULL, error);
    for (int i = 0; status == SARTRE_OK && edges.count == 4 && i < 2; i++)
        size[i] = (struct scanner_size){
            KEY, floor((edges.values[i + 2] - edges.values[i] + 1) / binning)};
    table_free(&edges);
    return status == SARTRE_FAILED ? status : SARTRE_OK;
}

static sartre_status read_detector(const struct header *header, struct scan *scan,
                                   struct orbit *orbit, struct error *error)
{
    struct scanner_size size[] = {{"Columns", NAN}, {"Rows", NAN}};
    if (isnan(orbit->pixel))
        TRY(read_pixel(header, orbit, error));
    if (scanner_gives_center_row(scan))
        TRY(header_number(header, "VC", NULL, &orbit->center_row, error));
    scan->center_row_may_mirror = !isnan(orbit->center_row);
    for (int i = 0; i < COUNT(size); i++)
        TRY(header_positive(header, size[i].key, NULL, &size[i].count, error));
    TRY(read_region(header, size, error));
    const struct page_reader *views = &scan->views.stored;
    if (size[0].count == views->rows && size[1].count == views->columns)
        return SARTRE_OK; /* the images were saved sideways */
    return scanner_fit_images(header, size, scan, orbit, error);
}

static sartre_status read_angles(const struct header *header, struct scan *scan,
                                 struct error *error)
{
    const struct dialect *dialect = dialect_of(header);
    scan->format = dialect->name;
    if (setup_states_views(&scan->setup))
        return SARTRE_OK;
    const int views = scan->views.stored.pages;
    double first = 0, last = 0, planned = views;
    TRY(header_number(header, dialect->first_angle, NULL, &first, error));
    TRY(header_number(header, dialect->last_angle, "--range", &last, error));
    TRY(header_positive(header, dialect->count, scan->setup.view_count > 0 ? "--range" : NULL,
                        &planned, error));
    return table_of_steps(&scan->table, first, (last - first) / fmax(fmax(planned, views) - 1, 1),
                          views, error);
}

static sartre_status open_tescan(struct scan *scan, const struct notes *notes, struct error *error)
{
    static const struct scanner scanner = {
        .sod = "SOD",
        .sdd = "SDD",
        .count = "projections",
        .mend = uncover_counts,
        .images = name_images,
        .white = open_flats,
        .darks = open_darks,
        .detector = read_detector,
        .angles = read_angles,
    };
    return scanner_open(&scanner, scan, notes, error);
}

const struct format tescan_format = {
    .name = "Tescan",
    .suffixes = (const char *const[]){".txt", NULL},
    .standing = standing,
    .open_scan = open_tescan,
};
