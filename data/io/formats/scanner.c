#include "data/io/formats/scanner.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Its number in the series, or -1 if it is another file. */
static long image_number(const char *path, const char *prefix)
{
    const char *name = base_name(path);
    const size_t length = strlen(prefix);
    if (strncasecmp(name, prefix, length) != 0 || !isdigit((unsigned char)name[length]))
        return -1;
    char *end;
    const long number = strtol(name + length, &end, 10);
    return end == strrchr(name, '.') && has_tiff_suffix(name) ? number : -1;
}

/* An image's angle follows from its place, so a gap would turn all the later ones. */
static sartre_status take_series(const struct paths *entries, const char *prefix, int count,
                                 struct paths *files, const struct notes *notes,
                                 struct error *error)
{
    long last = 0;
    int extra = 0;
    for (int i = 0; i < entries->count; i++) {
        const char *path = entries->list[i];
        const long number = image_number(path, prefix);
        extra += number >= 0 && files->count == count;
        if (number < 0 || files->count == count)
            continue;
        if (files->count > 0 && number - 1 != last)
            return REFUSE(error,
                          "%s: a gap in the numbers before it, after %s; restore the images, or "
                          "name them with --beam cone and --angles",
                          path, base_name(files->list[files->count - 1]));
        TRY(paths_add(files, error, "%s", path));
        last = number;
    }
    if (extra > 0)
        note(notes, "took %d views, and left out %d after %s", count, extra,
             files->list[count - 1]);
    return SARTRE_OK;
}

static sartre_status list_images(const struct scanner *scanner, const struct header *header,
                                 int count, struct paths *files, const struct notes *notes,
                                 struct error *error)
{
    struct scanner_images images = {0};
    TRY(scanner->images(header, &images, error));
    char folder[PATH_MAX];
    const int beside = (int)(base_name(header->path) - header->path);
    snprintf(folder, sizeof folder, "%.*s%s", beside > 0 ? beside : 2,
             beside > 0 ? header->path : "./", images.folder);
    struct paths entries = {0};
    sartre_status status = paths_list_folder(&entries, folder, error);
    if (status == SARTRE_OK)
        status = take_series(&entries, images.prefix, count, files, notes, error);
    paths_free(&entries);
    TRY(status);
    if (files->count == 0)
        return REFUSE(error, "%s: its images, such as %s0001.tif, are not in %s; put them there",
                      header->path, images.prefix, folder);
    if (files->count < count - scanner->keys.count_may_include_reference)
        return REFUSE(error,
                      "%s: there should be %d images like %s, but there are %d; restore the rest, "
                      "or give --views %d",
                      header->path, count, base_name(files->list[0]), files->count, files->count);
    if (files->count < count)
        note(notes, "%s: counts %d files, of which %d are views", header->path, count,
             files->count);
    return SARTRE_OK;
}

static sartre_status open_images(const struct scanner *scanner, const struct header *header,
                                 struct scan *scan, const struct notes *notes, struct error *error)
{
    double count = scan->setup.view_count;
    if (count == 0)
        TRY(header_positive(header, scanner->keys.count, "--views", &count, error));
    if (count != floor(count) || count > MAX_DIMENSION)
        return REFUSE(error, "%s: '%s' is %g, not a whole number up to %d; correct it",
                      header->path, scanner->keys.count, count, MAX_DIMENSION);
    struct stack *views = &scan->views;
    TRY(list_images(scanner, header, (int)count, &views->files, notes, error));
    TRY(stack_index(views, notes, error));
    TRY(pages_check_series(&views->pages, false, error));
    if (scan->layout == LAYOUT_UNKNOWN)
        scan->layout = LAYOUT_PROJECTIONS;
    return paths_add(&views->files, error, "%s", header->path); /* no output may replace it */
}

/* The header's own distances come first, since a pixel's size may be stated in their terms. */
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
                                const struct orbit *stated, struct orbit *orbit,
                                struct error *error)
{
    const struct scanner_keys *keys = &scanner->keys;
    TRY(read_distance(header, keys->sod, "--sod", stated->sod, &orbit->sod, error));
    TRY(read_distance(header, keys->sdd, "--sdd", stated->sdd, &orbit->sdd, error));
    if (orbit->sdd < orbit->sod && isnan(stated->sod) && isnan(stated->sdd))
        return REFUSE(error, "%s: '%s' is less than '%s'; correct them, or give --sod and --sdd",
                      header->path, keys->sdd, keys->sod);
    orbit->pixel = stated->pixel;
    return scanner->detector(header, orbit, error);
}

static sartre_status check_width(const struct scanner_keys *keys, const struct header *header,
                                 int width, const struct notes *notes, struct error *error)
{
    double columns = width;
    TRY(header_number(header, keys->columns, NULL, &columns, error));
    if (columns != width)
        note(notes,
             "warning: %s is for %g columns, but the images have %d; if they were binned, "
             "give --pixel and --center-row",
             header->path, columns, width);
    return SARTRE_OK;
}

static sartre_status read_angles(const struct scanner_keys *keys, const struct header *header,
                                 struct scan *scan, struct error *error)
{
    double first = 0, step = 0;
    if (keys->first_angle)
        TRY(header_number(header, keys->first_angle, NULL, &first, error));
    TRY(header_number(header, keys->step, "--range", &step, error));
    if (step == 0)
        return REFUSE(error, "%s: '%s' is 0; give --angles or --range", header->path, keys->step);
    const int count = scan->views.pages.count;
    scan->table = (struct table){.count = count, .lines = count, .columns = 1};
    TRY(ALLOCATE(scan->table.values, count, error));
    for (int i = 0; i < count; i++)
        scan->table.values[i] = first + i * step;
    scan->setup.unit = UNIT_DEGREES;
    scan->direction_unknown = true;
    return SARTRE_OK;
}

static sartre_status open_with(const struct scanner *scanner, const struct header *header,
                               struct scan *scan, const struct notes *notes, struct error *error)
{
    struct scan_setup *setup = &scan->setup;
    struct orbit orbit = scan_setup_default().orbit;
    if (!setup->vectors)
        TRY(read_orbit(scanner, header, &setup->orbit, &orbit, error));
    if (format_gives_open_beam(scan))
        TRY(scanner->white(header, &scan->levels.white, error));
    TRY(open_images(scanner, header, scan, notes, error));
    if (!setup->vectors && isnan(setup->orbit.pixel))
        TRY(check_width(&scanner->keys, header, scan->views.pages.width, notes, error));
    setup_complete(setup, BEAM_CONE, orbit);
    setup->center_auto |= !setup->vectors && isnan(setup->orbit.center);
    return setup_states_views(setup) ? SARTRE_OK : read_angles(&scanner->keys, header, scan, error);
}

sartre_status scanner_open(const struct scanner *scanner, struct scan *scan,
                           const struct notes *notes, struct error *error)
{
    struct header header;
    sartre_status status = header_read(&header, scan->path, scanner->keys.section, error);
    if (status == SARTRE_OK)
        status = open_with(scanner, &header, scan, notes, error);
    free(header.text);
    return status;
}
