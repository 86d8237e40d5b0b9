/* Finds what an HDF5 file depends on: the parts of virtual datasets, and linked files. */
#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Parts nest deeper than this only in a loop, from which the library would never return. */
enum { MOST_LEVELS = 16 };

/* A list of objects, each as a file and a name, in order and without repeats. Starts as zeros. */
struct places {
    struct paths files, names;
    json_t *seen; /* a set, with a key for each object */
};

static sartre_status places_add(struct places *places, const char *file, const char *name,
                                struct error *error)
{
    char real[PATH_MAX], key[3 * PATH_MAX];
    snprintf(key, sizeof key, "%s\n%s", realpath(file, real) ? real : file, name);
    if (json_object_get(places->seen, key))
        return SARTRE_OK;
    places->seen = places->seen ? places->seen : json_object();
    if (json_object_set_new_nocheck(places->seen, key, json_true()) != 0)
        return FAIL(error, "%s: out of host memory for its links", file);
    TRY(paths_add(&places->names, error, "%s", name));
    return paths_add(&places->files, error, "%s", file);
}

static void places_free(struct places *places)
{
    json_decref(places->seen);
    paths_free(&places->files);
    paths_free(&places->names);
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
static sartre_status add_pattern(struct places *places, const char *holder, const char *files,
                                 const char *names, struct error *error)
{
    for (int number = 0;; number++) {
        struct long_path file, name;
        const bool numbered_file = expand(files, number, &file);
        const bool numbered_name = expand(names, number, &name);
        const struct long_path path = hdf5_locate(holder, file.text, HDF5_PARTS_VARIABLE);
        if (!numbered_file && !numbered_name)
            return places_add(places, path.text[0] ? path.text : file.text, name.text, error);
        if (!path.text[0] || (numbered_name && !holds(path.text, name.text)))
            return SARTRE_OK;
        TRY(places_add(places, path.text, name.text, error));
    }
}

/* Adds the parts of a dataset, if it is virtual. A missing file is added under its stated name. */
static sartre_status add_parts(struct places *places, hid_t dataset, struct error *error)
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

sartre_status hdf5_parts_check(const struct hdf5_group *group, const char *name, hid_t dataset,
                               bool *interleaved, struct error *error)
{
    struct places parts = {0}, deeper = {0};
    *interleaved = is_interleaved(dataset);
    sartre_status status = add_parts(&deeper, dataset, error);
    for (int level = 0; deeper.files.count > 0 && status == SARTRE_OK; level++) {
        if (level == MOST_LEVELS)
            ATTEMPT(REFUSE(error, "%s: the parts of %s lead back to themselves; check the file",
                           group->path, name));
        places_free(&parts);
        parts = deeper;
        deeper = (struct places){0};
        for (int i = 0; i < parts.files.count && status == SARTRE_OK; i++) {
            hid_t part;
            ATTEMPT(open_part(parts.files.list[i], parts.names.list[i], &part, error));
            if (part < 0)
                ATTEMPT(REFUSE(error,
                               "%s: %s has a broken link to %s in %s; restore what it points to",
                               group->path, name, parts.names.list[i], parts.files.list[i]));
            *interleaved |= is_interleaved(part);
            status = add_parts(&deeper, part, error);
            H5Dclose(part);
        }
    }
clean_up:
    places_free(&parts);
    places_free(&deeper);
    return status;
}

/* The library's callbacks cannot return a status, so the first failure is kept here. */
struct walk {
    struct places places; /* a place with an empty name is a file that is not searched */
    sartre_status status;
    struct error *error;
};

static void add(struct walk *walk, const char *path, const char *name)
{
    if (walk->status == SARTRE_OK && path[0])
        walk->status = places_add(&walk->places, path, name, walk->error);
}

static void look_at_dataset(struct walk *walk, hid_t dataset)
{
    if (walk->status == SARTRE_OK)
        walk->status = add_parts(&walk->places, dataset, walk->error);
    const hid_t properties = H5Dget_create_plist(dataset);
    for (int i = 0; i < H5Pget_external_count(properties); i++) {
        char file[PATH_MAX] = "";
        H5Pget_external(properties, (unsigned)i, sizeof file - 1, file, NULL, NULL);
        /* HDF5 looks in the working folder, but a writer may mean the file's */
        add(walk, file, "");
        add(walk, hdf5_locate(hdf5_path_of(dataset).text, file, "HDF5_EXTFILE_PREFIX").text, "");
    }
    H5Pclose(properties);
}

static herr_t look_at_member(hid_t group, const char *name, const H5L_info_t *info, void *context)
{
    struct walk *walk = context;
    struct hdf5_link link;
    if (info->type == H5L_TYPE_HARD) {
        const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
        if (H5Iget_type(object) == H5I_DATASET)
            look_at_dataset(walk, object);
        H5Oclose(object);
    } else if (hdf5_read_link(group, name, &link) &&
               (info->type == H5L_TYPE_EXTERNAL || link.target[0] == '/')) {
        /* A relative soft link stays within the group, all of which is being visited. */
        add(walk, hdf5_locate(hdf5_path_of(group).text, link.file, HDF5_LINKS_VARIABLE).text,
            link.target);
    }
    return walk->status == SARTRE_OK ? 0 : -1;
}

/* HDF5 calls this for each external link on the way to an object. */
// NOLINTNEXTLINE(readability-non-const-parameter): the library sets the signature
static herr_t pass_link(const char *holder, const char *group, const char *file, const char *target,
                        unsigned *flags, hid_t properties, void *walk)
{
    (void)group, (void)target, (void)flags, (void)properties;
    add(walk, hdf5_locate(holder, file, HDF5_LINKS_VARIABLE).text, "");
    return 0;
}

static void look_at_place(struct walk *walk, const char *path, const char *name)
{
    struct hdf5_group root;
    struct error ignored;
    if (!name[0] || hdf5_open(&root, path, &ignored) != SARTRE_OK)
        return;
    const hid_t listening = H5Pcreate(H5P_LINK_ACCESS);
    H5Pset_elink_cb(listening, pass_link, walk);
    const hid_t object = H5Oopen(root.id, name, listening);
    if (H5Iget_type(object) == H5I_DATASET)
        look_at_dataset(walk, object);
    else if (H5Iget_type(object) == H5I_GROUP)
        H5Lvisit(object, H5_INDEX_NAME, H5_ITER_NATIVE, look_at_member, walk);
    H5Oclose(object);
    H5Pclose(listening);
    hdf5_close(&root);
}

sartre_status hdf5_linked_files(const char *path, struct paths *files, struct error *error)
{
    struct walk walk = {.status = SARTRE_OK, .error = error};
    const struct paths *found = &walk.places.files;
    add(&walk, path, "/");
    for (int i = 0; i < found->count && walk.status == SARTRE_OK; i++) {
        const char *file = found->list[i];
        look_at_place(&walk, file, walk.places.names.list[i]);
        if (walk.status == SARTRE_OK && i > 0 && strcmp(file, found->list[i - 1]) != 0 &&
            access(file, F_OK) == 0)
            walk.status = paths_add(files, error, "%s", file);
    }
    places_free(&walk.places);
    return walk.status;
}
#endif
