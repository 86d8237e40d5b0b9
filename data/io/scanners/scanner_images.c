/* The numbered TIFFs that a scanner's header stands for. */
#include "data/io/scanners/scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A file's number in the series, or -1 if it is not in the series. */
static long image_number(const char *path, const char *prefix)
{
    const char *name = base_name(path);
    const size_t length = strlen(prefix);
    if (strncasecmp(name, prefix, length) != 0 || !isdigit((unsigned char)name[length]))
        return -1;
    char *end;
    const long number = strtol(name + length, &end, 10);
    return end == strrchr(name, '.') && has_image_suffix(name) ? number : -1;
}

/* Refuses a gap, since an image's angle follows from its place, and all later ones would be off. */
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
        warn(notes, "took %d views, and left out %d after %s", count, extra,
             files->list[count - 1]);
    return SARTRE_OK;
}

static sartre_status list_images(const struct scanner *scanner, const struct header *header,
                                 const struct scanner_images *images, int count,
                                 struct paths *files, const struct notes *notes,
                                 struct error *error)
{
    const struct long_path beside = header_beside(header, images->folder, "");
    const char *folder = beside.text[0] ? beside.text : ".";
    struct paths entries = {0};
    sartre_status status = paths_list_folder(&entries, folder, error);
    if (status == SARTRE_OK)
        status = take_series(&entries, images->prefix, count, files, notes, error);
    paths_free(&entries);
    TRY(status);
    if (files->count == 0)
        return REFUSE(error, "%s: its images, such as %s0001.tif, are not in %s; %s", header->path,
                      images->prefix, folder, images->advice ? images->advice : "put them there");
    if (files->count < count - scanner->keys.count_may_include_reference)
        return REFUSE(error,
                      "%s: there should be %d images like %s, but there are %d; restore the rest, "
                      "or give --views %d",
                      header->path, count, base_name(files->list[0]), files->count, files->count);
    if (files->count < count)
        warn(notes, "%s: counts %d files, of which %d are views", header->path, count,
             files->count);
    return SARTRE_OK;
}

sartre_status scanner_open_images(const struct scanner *scanner, const struct header *header,
                                  struct scan *scan, const struct notes *notes, struct error *error)
{
    struct scanner_images images = {0};
    TRY(scanner->images(header, &images, notes, error));
    double count = scan->setup.view_count;
    if (count == 0)
        TRY(header_positive(header, scanner->keys.count, "--views", &count, error));
    if (count != floor(count) || count > MAX_DIMENSION)
        return REFUSE(error, "%s: '%s' is %g, not a whole number up to %d; correct it",
                      header->path, scanner->keys.count, count, MAX_DIMENSION);
    struct sequence *views = &scan->views;
    TRY(list_images(scanner, header, &images, (int)count, &views->files, notes, error));
    TRY(sequence_open_listed(views, PAGES_VIEWS, notes, error));
    if (scan->layout == LAYOUT_UNKNOWN)
        scan->layout = LAYOUT_PROJECTIONS;
    return paths_add(&views->files, error, "%s", header->path); /* no output may replace it */
}
