#include "data/io/format.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *const hdf5_suffixes[] = {".h5", ".hdf5", ".hdf", ".nx", ".nxs", NULL};

extern const struct format png_format, fits_format, dataset_format, nexus_volume_format,
    zarr_format, data_exchange_format, nxtomo_format, nikon_format, skyscan_format, waygate_format,
    tescan_format, zeiss_format;

// clang-format off
static const struct format *const formats[] = {
    &tiff_format, &png_format, &fits_format, &raw_format,
#ifdef HAVE_HDF5
    &dataset_format,
#endif
    &nexus_volume_format, &zarr_format,
#ifdef HAVE_HDF5
    &data_exchange_format, &nxtomo_format,
#endif
    &nikon_format, &skyscan_format, &waygate_format, &tescan_format, &zeiss_format,
};
// clang-format on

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

static bool can_do(const struct format *format, enum format_task task)
{
    return format->lacks || (task == TO_OPEN_SCAN && format->open_scan) ||
           (task == TO_OPEN_IMAGES && format->open_images) ||
           (task == TO_READ_SETTINGS && format->read_settings) ||
           (task == TO_CREATE && format->create);
}

/* If no format with the suffix recognises the file, the last of them will say what is wrong. */
const struct format *format_for(const char *path, enum format_task task)
{
    const char *entry;
    struct long_path file = format_file_of(path, &entry);
    const bool ends_in_slash = file.text[0] && !base_name(file.text)[0];
    if (ends_in_slash)
        file.text[strlen(file.text) - 1] = 0;
    const struct format *found = NULL;
    for (int i = 0; i < COUNT(formats) && !(entry && task == TO_CREATE); i++)
        if (can_do(formats[i], task) && has_suffix(file.text, formats[i]->suffixes) &&
            (formats[i]->is_tree || !((ends_in_slash && !entry) || is_folder(path))) &&
            !(found && (task == TO_CREATE || !found->recognises || found->recognises(path))))
            found = formats[i];
    return found;
}

const struct format *format_or_default(const char *path, enum format_task task)
{
    const struct format *format = format_for(path, task);
    return format ? format : formats[0];
}

sartre_status format_check_built(const struct format *format, const char *path, struct error *error)
{
    if (format->lacks)
        return REFUSE(error, "%s: this Sartre was built without %s; install %s, and build it again",
                      path, format->name, format->lacks);
    return SARTRE_OK;
}

sartre_status settings_check_read(const char *path, bool has_any, const char *copy,
                                  struct error *error)
{
    if (!has_any)
        return REFUSE(
            error, "%s: records no settings; name a volume as 'sartre reconstruct' wrote it", path);
    return copy ? SARTRE_OK : FAIL(error, "%s: out of host memory for its settings", path);
}

static const struct format *series_format(const char *path)
{
    for (int i = 0; i < COUNT(formats); i++)
        if (formats[i]->in_series && has_suffix(path, formats[i]->suffixes))
            return formats[i];
    return NULL;
}

bool has_image_suffix(const char *path)
{
    return series_format(path) != NULL;
}

bool same_image_format(const char *a, const char *b)
{
    return series_format(a) && series_format(a) == series_format(b);
}

int series_merit(const char *member, int length)
{
    enum { MOST_PREVIEWS = 8 };
    const struct format *format = series_format(member);
    if (!format || length == 0)
        return 0;
    return 2 * (length + (format->is_for_pictures ? 0 : MOST_PREVIEWS)) + (format == &tiff_format);
}

struct name_list format_output_suffixes(void)
{
    struct name_list list = {0};
    for (int i = 0; i < COUNT(formats); i++)
        if (formats[i]->create)
            name_list_add(&list, formats[i]->suffixes[0]);
    return list;
}

/* The scanners' headers in a folder that share the highest standing. */
struct headers {
    enum standing standing;
    const char *first;
    struct name_list names;
};

static struct headers find_headers(const struct paths *entries)
{
    struct headers headers = {0};
    for (int i = 0; i < entries->count; i++) {
        const char *path = entries->list[i];
        const struct format *format = format_for(path, TO_OPEN_SCAN);
        const enum standing standing =
            format && format->standing ? format->standing(path) : STANDS_FOR_NOTHING;
        if (standing > headers.standing)
            headers = (struct headers){.standing = standing, .first = path};
        if (standing != STANDS_FOR_NOTHING && standing == headers.standing)
            name_list_add(&headers.names, base_name(path));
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
                      "%s: holds parts of connected scans, but not the log of the whole; restore "
                      "that, or give the log of one part: %s",
                      folder, headers.names.text);
    if (headers.names.count > 1 && headers.standing == STANDS_AS_COPY)
        return REFUSE(
            error, "%s: holds only the logs of reconstructions (%s); give the log beside the views",
            folder, headers.names.text);
    if (headers.names.count > 1)
        return REFUSE(error,
                      "%s: holds %d scanners' headers (%s); give one of them, or add --beam to "
                      "read the folder as plain images",
                      folder, headers.names.count, headers.names.text);
    *found = headers.first;
    if (*found)
        warn(notes, "using %s for the images and the geometry; with --beam it is left out", *found);
    return SARTRE_OK;
}

sartre_status format_find(const struct paths *inputs, bool in_folder, const struct format **format,
                          char **path, const struct notes *notes, struct error *error)
{
    struct long_path input = {""};
    const char *found = NULL;
    for (int i = 0; i < inputs->count && !found; i++) {
        input = path_from_home(inputs->list[i]);
        if (!format_or_default(input.text, TO_OPEN_SCAN)->in_series)
            found = input.text;
    }
    if (found && inputs->count > 1)
        return REFUSE(error, "%s: describes a whole scan; give it as the only input", found);

    struct paths entries = {0};
    sartre_status status = SARTRE_OK;
    if (in_folder && !found && inputs->count == 1 && is_folder(input.text))
        status = only_header(input.text, &entries, &found, notes, error);
    *format = found ? format_for(found, TO_OPEN_SCAN) : formats[0];
    if (found && !(*path = strdup(found)))
        status = FAIL(error, "out of host memory for a file name");
    paths_free(&entries);
    return status == SARTRE_OK && found ? format_check_built(*format, found, error) : status;
}
