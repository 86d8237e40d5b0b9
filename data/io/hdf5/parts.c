#ifdef HAVE_HDF5
#include "data/io/hdf5/parts.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Parts nest deeper than this only in a loop, from which the library would never return. */
enum { MOST_LEVELS = 16 };

static int compare_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

sartre_status hdf5_places_add(struct hdf5_places *places, const char *file, const char *name,
                              struct error *error)
{
    char real[PATH_MAX], key[3 * PATH_MAX];
    snprintf(key, sizeof key, "%s\n%s", realpath(file, real) ? real : file, name);
    if (tfind(key, &places->seen, compare_keys))
        return SARTRE_OK;
    char *kept = strdup(key);
    if (!kept || !tsearch(kept, &places->seen, compare_keys))
        return free(kept), FAIL(error, "%s: out of host memory for its links", file);
    TRY(paths_add(&places->names, error, "%s", name));
    return paths_add(&places->files, error, "%s", file);
}

void hdf5_places_free(struct hdf5_places *places)
{
    tdestroy(places->seen, free);
    paths_free(&places->files);
    paths_free(&places->names);
    places->seen = NULL;
}

/* In a part's name, %b stands for a number and %% for a percent sign. Returns whether it has %b. */
static bool expand(const char *pattern, int number, struct long_path *name)
{
    bool numbered = false;
    size_t length = 0;
    for (; *pattern && length + 16 < sizeof name->text; pattern++) {
        if (*pattern == '%' && pattern[1] && *++pattern == 'b') {
            length += (size_t)snprintf(name->text + length, 16, "%d", number);
            numbered = true;
        } else {
            name->text[length++] = *pattern;
        }
    }
    name->text[length] = 0;
    return numbered;
}

static bool holds(const char *path, const char *name)
{
    struct hdf5_group root;
    struct error ignored;
    bool found = false;
    if (hdf5_open(&root, path, &ignored) == SARTRE_OK) {
        found = hdf5_find(&root, name, &found, &ignored) == SARTRE_OK && found;
        hdf5_close(&root);
    }
    return found;
}

/* A numbered pattern stands for the parts from 0 up to the first that is not there. */
static sartre_status add_pattern(struct hdf5_places *places, const char *holder, const char *files,
                                 const char *names, struct error *error)
{
    for (int number = 0;; number++) {
        struct long_path file, name;
        const bool numbered_file = expand(files, number, &file);
        const bool numbered_name = expand(names, number, &name);
        const struct long_path path = hdf5_locate(holder, file.text, HDF5_PARTS_VARIABLE);
        if (!numbered_file && !numbered_name)
            return hdf5_places_add(places, path.text[0] ? path.text : file.text, name.text, error);
        if (!path.text[0] || (numbered_name && !holds(path.text, name.text)))
            return SARTRE_OK;
        TRY(hdf5_places_add(places, path.text, name.text, error));
    }
}

sartre_status hdf5_parts_add(struct hdf5_places *places, hid_t dataset, struct error *error)
{
    const struct long_path holder = hdf5_path_of(dataset);
    const hid_t properties = H5Dget_create_plist(dataset);
    size_t count = 0;
    if (H5Pget_layout(properties) == H5D_VIRTUAL)
        H5Pget_virtual_count(properties, &count);
    sartre_status status = SARTRE_OK;
    for (size_t i = 0; i < count && status == SARTRE_OK; i++) {
        char file[PATH_MAX] = "", name[PATH_MAX] = "";
        H5Pget_virtual_filename(properties, i, file, sizeof file - 1);
        H5Pget_virtual_dsetname(properties, i, name, sizeof name - 1);
        status = add_pattern(places, holder.text, file, name, error);
    }
    H5Pclose(properties);
    return status;
}

static bool is_interleaved(hid_t dataset)
{
    const hid_t properties = H5Dget_create_plist(dataset);
    hsize_t chunk[3];
    const bool interleaved = H5Pget_nfilters(properties) > 0 &&
                             H5Pget_chunk(properties, COUNT(chunk), chunk) == COUNT(chunk) &&
                             chunk[0] > 1;
    H5Pclose(properties);
    return interleaved;
}

/* The id is H5I_INVALID_HID if the file or the dataset is missing. */
static sartre_status open_part(const char *path, const char *name, hid_t *part, struct error *error)
{
    *part = H5I_INVALID_HID;
    if (access(path, F_OK) != 0)
        return SARTRE_OK;
    struct hdf5_group root;
    TRY(hdf5_open(&root, path, error));
    const sartre_status status = hdf5_open_dataset(&root, name, part, error);
    hdf5_close(&root);
    return status;
}

static sartre_status check_level(const struct hdf5_group *group, const char *name,
                                 const struct hdf5_places *parts, struct hdf5_places *deeper,
                                 bool *interleaved, struct error *error)
{
    for (int i = 0; i < parts->files.count; i++) {
        hid_t part;
        TRY(open_part(parts->files.list[i], parts->names.list[i], &part, error));
        if (part < 0)
            return REFUSE(error, "%s: %s has a broken link to %s in %s; restore what it points to",
                          group->path, name, parts->names.list[i], parts->files.list[i]);
        *interleaved |= is_interleaved(part);
        const sartre_status status = hdf5_parts_add(deeper, part, error);
        H5Dclose(part);
        TRY(status);
    }
    return SARTRE_OK;
}

sartre_status hdf5_parts_check(const struct hdf5_group *group, const char *name, hid_t dataset,
                               bool *interleaved, struct error *error)
{
    struct hdf5_places parts = {0};
    *interleaved = is_interleaved(dataset);
    sartre_status status = hdf5_parts_add(&parts, dataset, error);
    for (int level = 0; parts.files.count > 0 && status == SARTRE_OK; level++) {
        struct hdf5_places deeper = {0};
        status = level < MOST_LEVELS
                     ? check_level(group, name, &parts, &deeper, interleaved, error)
                     : REFUSE(error, "%s: the parts of %s lead back to themselves; check the file",
                              group->path, name);
        hdf5_places_free(&parts);
        parts = deeper;
    }
    hdf5_places_free(&parts);
    return status;
}
#endif
