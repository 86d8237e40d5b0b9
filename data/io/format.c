#include "data/io/format.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *const hdf5_suffixes[] = {".h5", ".hdf5", ".hdf", ".nx", ".nxs", NULL};

extern const struct scan_format data_exchange_format, nxtomo_format, nikon_format, skyscan_format;

#ifndef HAVE_HDF5
static sartre_status refuse_hdf5(struct scan *scan, const struct notes *notes, struct error *error)
{
    (void)notes;
    return REFUSE(error,
                  "%s: this Sartre was built without HDF5; install libhdf5-dev, and build it again",
                  scan->path);
}
#endif

static const struct scan_format *const formats[] = {
#ifdef HAVE_HDF5
    &data_exchange_format,
    &nxtomo_format,
#else
    &(const struct scan_format){.name = "HDF5", .suffixes = hdf5_suffixes, .open = refuse_hdf5},
#endif
    &nikon_format,
    &skyscan_format,
};

static bool recognises(const struct scan_format *format, const char *path)
{
    return !format->recognises || format->recognises(path);
}

struct long_path format_file_of(const char *input, const char **entry)
{
    struct long_path file;
    for (const char *mark = input; (mark = strstr(mark, "::")) && access(input, F_OK) != 0;
         mark++) {
        snprintf(file.text, sizeof file.text, "%.*s", (int)(mark - input), input);
        *entry = mark + strlen("::");
        if (has_suffix(file.text, hdf5_suffixes))
            return file;
    }
    *entry = NULL;
    snprintf(file.text, sizeof file.text, "%s", input);
    return file;
}

/* If none recognises it, the last with its suffix will say what is wrong. */
static const struct scan_format *format_of(const char *path)
{
    const struct scan_format *found = NULL;
    const char *entry;
    const struct long_path file = format_file_of(path, &entry);
    for (int i = 0; i < COUNT(formats) && !is_folder(path); i++)
        if (has_suffix(file.text, formats[i]->suffixes) && !(found && recognises(found, path)))
            found = formats[i];
    return found;
}

/* The headers of the highest standing in a folder. */
struct headers {
    enum standing standing;
    int count;
    const char *first;
    char names[1024];
};

static struct headers find_headers(const struct paths *entries)
{
    enum { MOST_NAMED = 8 };
    struct headers headers = {0};
    for (int i = 0; i < entries->count; i++) {
        const char *path = entries->list[i];
        const struct scan_format *format = format_of(path);
        const enum standing standing =
            format && format->standing ? format->standing(path) : STANDS_FOR_NOTHING;
        if (standing > headers.standing)
            headers = (struct headers){.standing = standing, .first = path};
        if (standing == STANDS_FOR_NOTHING || standing < headers.standing)
            continue;
        const size_t used = strlen(headers.names);
        if (++headers.count <= MOST_NAMED + 1)
            snprintf(headers.names + used, sizeof headers.names - used, "%s%s", used ? ", " : "",
                     headers.count <= MOST_NAMED ? base_name(path) : "and more");
    }
    return headers;
}

static sartre_status only_header(const char *folder, struct paths *entries, const char **found,
                                 const struct notes *notes, struct error *error)
{
    TRY(paths_list_folder(entries, folder, error));
    const struct headers headers = find_headers(entries);
    if (headers.standing == STANDS_FOR_PART)
        return REFUSE(error,
                      "%s: holds parts of connected scans, which Sartre does not join; give the "
                      "log of one part: %s",
                      folder, headers.names);
    if (headers.count > 1 && headers.standing == STANDS_AS_COPY)
        return REFUSE(
            error, "%s: holds only the logs of reconstructions (%s); give the log beside the views",
            folder, headers.names);
    if (headers.count > 1)
        return REFUSE(error,
                      "%s: holds %d scanners' headers (%s); give one of them, or add --beam to "
                      "read the folder as plain TIFFs",
                      folder, headers.count, headers.names);
    *found = headers.first;
    if (*found)
        warn(notes, "using %s for the images and the geometry; with --beam it is left out", *found);
    return SARTRE_OK;
}

sartre_status format_find(const struct paths *inputs, bool in_folder,
                          const struct scan_format **format, char **path, const struct notes *notes,
                          struct error *error)
{
    const char *found = NULL;
    for (int i = 0; i < inputs->count && !found; i++)
        found = format_of(inputs->list[i]) ? inputs->list[i] : NULL;
    if (found && inputs->count > 1)
        return REFUSE(error, "%s: describes a whole scan; give it as the only input", found);

    struct paths entries = {0};
    sartre_status status = SARTRE_OK;
    if (in_folder && inputs->count == 1 && is_folder(inputs->list[0]))
        status = only_header(inputs->list[0], &entries, &found, notes, error);
    *format = found ? format_of(found) : NULL;
    if (found && !(*path = strdup(found)))
        status = FAIL(error, "out of host memory for a file name");
    paths_free(&entries);
    return status;
}

static bool may_be_counts(const struct scan *scan)
{
    return scan->values == VALUES_UNSTATED || scan->values == VALUES_COUNTS;
}

bool format_gives_open_beam(const struct scan *scan)
{
    return may_be_counts(scan) && scan->flats.pages.count == 0 && scan->levels.white == 0;
}

bool format_gives_darks(const struct scan *scan)
{
    return may_be_counts(scan) && scan->darks.pages.count == 0;
}

sartre_status format_check_pixel(const char *path, double width, double height, struct error *error)
{
    if (fabs(height / width - 1) > SQUARE_WITHIN)
        return REFUSE(error,
                      "%s: its pixels are %g x %g mm, not square; give --vectors, or --pixel to "
                      "take them for square",
                      path, width, height);
    return SARTRE_OK;
}

sartre_status format_take_tilt(struct scan *scan, const char *key, double degrees,
                               const struct notes *notes, struct error *error)
{
    /* A tilt that moves no pixel by a tenth of one is not worth the slower kernels. */
    const struct pages *pages = &scan->views.pages;
    if (MAX(pages->width, pages->height) / 2.0 * fabs(degrees) * DEGREE < 0.1)
        return SARTRE_OK;
    if (fabs(degrees) >= 45 || scan->setup.beam == BEAM_FAN)
        return REFUSE(error, "%s: by '%s' the axis is tilted by %.3g degrees, which %s", scan->path,
                      key, fabs(degrees),
                      fabs(degrees) >= 45
                          ? "is too much; describe the scan with --vectors"
                          : "a fan beam cannot be; leave out --beam, or add --tilt 0");
    scan->setup.orbit.tilt = degrees;
    scan->tilt_sign_unknown = true;
    tell(notes, SARTRE_REMARK, "by '%s' the axis is tilted by %.3g degrees", key, fabs(degrees));
    return SARTRE_OK;
}
