#include "data/io/scanners/scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A file's number in the series, or -1 if it is not in the series. */
static long image_number(const char *path, const struct scanner_images *images)
{
    const char *name = base_name(path);
    const size_t length = strlen(images->prefix);
    if (strncasecmp(name, images->prefix, length) != 0 || !isdigit((unsigned char)name[length]))
        return -1;
    char *end;
    const long number = strtol(name + length, &end, 10);
    const bool whole =
        end == strrchr(name, '.') && (images->digits == 0 || end == name + length + images->digits);
    return whole && has_suffix(name, tiff_format.suffixes) ? number : -1;
}

static struct long_path folder_for(const struct header *header, const struct scanner_images *images)
{
    const struct long_path beside = header_beside(header, images->folder, "");
    return beside.text[0] ? beside : (struct long_path){"."};
}

sartre_status scanner_list(const struct header *header, const struct scanner_images *images,
                           struct paths *files, struct error *error)
{
    struct paths entries = {0};
    sartre_status status = paths_list_folder(&entries, folder_for(header, images).text, error);
    for (int i = 0; i < entries.count && status == SARTRE_OK; i++)
        if (image_number(entries.list[i], images) >= 0)
            status = paths_add(files, error, "%s", entries.list[i]);
    paths_free(&entries);
    return status;
}

/* Refuses a gap, since an image's angle follows from its place, and all later ones would be off. */
static sartre_status list_images(const struct scanner *scanner, const struct header *header,
                                 const struct scanner_images *images, int count,
                                 struct paths *files, struct error *error)
{
    struct paths entries = {0};
    sartre_status status;
    ATTEMPT(scanner_list(header, images, &entries, error));
    long last = 0;
    for (int i = 0; i < MIN(entries.count, count); i++) {
        const char *path = entries.list[i];
        const long number = image_number(path, images);
        if (files->count > 0 && number - 1 != last)
            ATTEMPT(REFUSE(error,
                           "%s: a gap in the numbers before it, after %s; restore the images, or "
                           "name them with --beam cone and --angles",
                           path, base_name(files->list[files->count - 1])));
        ATTEMPT(paths_add(files, error, "%s", path));
        last = number;
    }
    if (entries.count > count + scanner->repeats_first_view)
        warn(header->notes, "took %d views, and left out %d after %s", count, entries.count - count,
             files->list[count - 1]);
    if (files->count == 0)
        ATTEMPT(REFUSE(error, "%s: its images, such as %s%0*d.tif, are not in %s; %s", header->path,
                       images->prefix, MAX(images->digits, 4), 1, folder_for(header, images).text,
                       images->advice ? images->advice : "put them there"));
    if (files->count < count - scanner->count_may_include_reference)
        ATTEMPT(REFUSE(error,
                       "%s: there should be %d images like %s, but there are %d; restore the rest, "
                       "or give --views %d",
                       header->path, count, base_name(files->list[0]), files->count, files->count));
    if (files->count < count)
        warn(header->notes, "%s: counts %d files, of which %d are views", header->path, count,
             files->count);
clean_up:
    paths_free(&entries);
    return status;
}

static sartre_status open_views(const struct scanner *scanner, const struct header *header,
                                struct scan *scan, struct error *error)
{
    struct scanner_images images = {0};
    TRY(scanner->images(header, scan, &images, error));
    double count = scan->setup.view_count > 0 ? scan->setup.view_count : images.count;
    if (count == 0)
        TRY(header_positive(header, scanner->count, "--views", &count, error));
    if (count != floor(count) || count > MAX_DIMENSION)
        return REFUSE(error, "%s: '%s' is %g, not a whole number up to %d; correct it",
                      header->path, scanner->count, count, MAX_DIMENSION);
    struct sequence *views = &scan->views;
    TRY(list_images(scanner, header, &images, (int)count, &views->files, error));
    TRY(sequence_open_listed(views, PAGES_VIEWS, header->notes, error));
    if (scan->layout == LAYOUT_UNKNOWN)
        scan->layout = LAYOUT_PROJECTIONS;
    return paths_add(&views->files, error, "%s", header->path); /* no output may replace it */
}

/* Prefers the header's distance to the user's, since the header's pixel may depend on it. */
static sartre_status read_distance(const struct header *header, const char *key, const char *option,
                                   double stated, double *distance, struct error *error)
{
    const sartre_status status = header_positive(header, key, option, distance, error);
    if (status != SARTRE_BAD_INPUT || isnan(stated))
        return status;
    *distance = stated;
    return SARTRE_OK;
}

static sartre_status read_orbit(const struct scanner *scanner, const struct header *header,
                                struct scan *scan, struct orbit *orbit, struct error *error)
{
    const struct orbit *stated = &scan->setup.orbit;
    TRY(read_distance(header, scanner->sod, "--sod", stated->sod, &orbit->sod, error));
    TRY(read_distance(header, scanner->sdd, "--sdd", stated->sdd, &orbit->sdd, error));
    if (orbit->sdd < orbit->sod && isnan(stated->sod) && isnan(stated->sdd))
        return REFUSE(error, "%s: '%s' is less than '%s'; correct them, or give --sod and --sdd",
                      header->path, scanner->sdd, scanner->sod);
    orbit->pixel = stated->pixel;
    return scanner->detector(header, scan, orbit, error);
}

enum standing scanner_always_stands(const char *path)
{
    (void)path;
    return STANDS_FOR_SCAN;
}

bool scanner_gives_center_row(const struct scan *scan)
{
    const struct scan_setup *setup = &scan->setup;
    return isnan(setup->orbit.center_row) && (!setup->beam_stated || setup->beam == BEAM_CONE);
}

sartre_status scanner_fit_images(const struct header *header, const struct scanner_size size[2],
                                 const struct scan *scan, struct orbit *orbit, struct error *error)
{
    const int width = scan->views.stored.columns, height = scan->views.stored.rows;
    const double across = size[0].count / width, down = size[1].count / height;
    const bool other_width = !isnan(across) && across != 1;
    if (other_width && isnan(scan->setup.orbit.pixel) && down != 1)
        return REFUSE(error,
                      "%s: '%s' is %g, but the images have %d columns; give --pixel %g if they "
                      "were binned, or --pixel %g if they were cropped",
                      header->path, size[0].key, size[0].count, width, orbit->pixel * across,
                      orbit->pixel);
    if (other_width && isnan(scan->setup.orbit.pixel))
        warn(header->notes,
             "%s: '%s' is %g, and the images have %d columns but all the rows, so the pixel stays",
             header->path, size[0].key, size[0].count, width);
    if (isnan(down) || down == 1 || !scanner_gives_center_row(scan))
        return SARTRE_OK;
    if (!(fabs(height * across - size[1].count) < across)) /* binning may leave a few rows over */
        return REFUSE(error,
                      "%s: '%s' is %g, but the images have %d rows; give --center-row, the row of "
                      "the images that is level with the source",
                      header->path, size[1].key, size[1].count, height);
    orbit->center_row = (orbit->center_row + 0.5) / down - 0.5;
    return SARTRE_OK;
}

static sartre_status read_steps(const struct scanner *scanner, const struct header *header,
                                struct scan *scan, struct error *error)
{
    double first = 0, step = 0;
    if (scanner->first_angle)
        TRY(header_number(header, scanner->first_angle, NULL, &first, error));
    TRY(header_number(header, scanner->step, "--range", &step, error));
    if (step == 0)
        return REFUSE(error, "%s: '%s' is 0; give --angles or --range", header->path,
                      scanner->step);
    return table_of_steps(&scan->table, first, step, scan->views.stored.pages, error);
}

sartre_status scanner_open(const struct scanner *scanner, struct scan *scan,
                           const struct notes *notes, struct error *error)
{
    struct header header = {scan->path, scanner->section, .notes = notes};
    struct scan_setup *setup = &scan->setup;
    struct orbit orbit = scan_setup_default().orbit;
    sartre_status status;
    ATTEMPT(text_read(header.path, &header.text, error));
    if (scanner->mend)
        scanner->mend(header.text);
    ATTEMPT(open_views(scanner, &header, scan, error));
    if (!setup->vectors)
        ATTEMPT(read_orbit(scanner, &header, scan, &orbit, error));
    if (format_gives_open_beam(scan))
        ATTEMPT(scanner->white(&header, scan, error));
    if (scanner->darks && format_gives_darks(scan))
        ATTEMPT(scanner->darks(&header, scan, error));
    setup_complete(setup, BEAM_CONE, orbit);
    ATTEMPT(scanner->angles(&header, scan, error));
    if (setup_states_views(setup))
        goto clean_up;
    setup->unit = UNIT_DEGREES;
    if (scan->table.lines == 0)
        status = read_steps(scanner, &header, scan, error);
clean_up:
    free(header.text);
    return status;
}
