/* NeXus's NXtomo: one dataset of an HDF5 file holds all frames, and a key says what each is.
 * NeXus with no definition is read in the same way, once its datasets are found. */
#include "data/io/format.h"

#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"
#include "data/io/scan/references.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static bool is_nxtomo(const struct hdf5_group *root, const char *name)
{
    char definition[PATH_MAX];
    snprintf(definition, sizeof definition, "%s/definition", name);
    return strcasecmp(hdf5_text(root, definition, NULL).text, "NXtomo") == 0;
}

/* Whether two names lead to one object. A file may reach an entry by several names. */
static bool is_same(const struct hdf5_group *root, const char *name, const char *other)
{
    const hid_t a = H5Oopen(root->id, name, H5P_DEFAULT), b = H5Oopen(root->id, other, H5P_DEFAULT);
    H5G_stat_t of_a, of_b;
    const bool same = H5Gget_objinfo(a, ".", true, &of_a) >= 0 &&
                      H5Gget_objinfo(b, ".", true, &of_b) >= 0 &&
                      memcmp(of_a.fileno, of_b.fileno, sizeof of_a.fileno) == 0 &&
                      memcmp(of_a.objno, of_b.objno, sizeof of_a.objno) == 0;
    H5Oclose(a);
    H5Oclose(b);
    return same;
}

static bool has_frames(const struct hdf5_group *root, const char *name)
{
    const struct hdf5_group entry = {H5Gopen2(root->id, name, H5P_DEFAULT), root->path, NULL};
    struct nexus_places places;
    struct name_list found = {0};
    struct error ignored;
    if (entry.id >= 0)
        nexus_find_frames(&entry, &places, &found, &ignored);
    hdf5_close(&entry);
    return found.count > 0;
}

/* Lists those of the names that pass the test, each group only once. `entry` gets the first. */
static struct name_list list_entries(const struct hdf5_group *root, const struct paths *names,
                                     bool (*passes)(const struct hdf5_group *, const char *),
                                     const char **entry)
{
    struct name_list listed = {0};
    for (int i = 0; i < names->count; i++) {
        const char *name = names->list[i];
        if (!passes(root, name) || (*entry && is_same(root, *entry, name)))
            continue;
        *entry = *entry ? *entry : name;
        name_list_add(&listed, name);
    }
    return listed;
}

/* Finds the NXtomo entry among the root's members and theirs, or else a member with frames.
 * `wanted` is its name, or NULL. */
static sartre_status find_entry(const struct hdf5_group *root, const char *wanted,
                                struct paths *names, const char **entry, struct error *error)
{
    *entry = wanted && (is_nxtomo(root, wanted) || has_frames(root, wanted)) ? wanted : NULL;
    if (*entry)
        return SARTRE_OK;
    TRY(hdf5_list(root, "", names, error));
    const int entries = names->count;
    for (int i = 0; i < entries; i++)
        if (!is_nxtomo(root, names->list[i]))
            TRY(hdf5_list(root, names->list[i], names, error));
    struct name_list listed = list_entries(root, names, is_nxtomo, entry);
    const char *kind = listed.count > 0 ? "NXtomo" : "NeXus";
    if (listed.count == 0)
        listed = list_entries(root, &(struct paths){names->list, entries}, has_frames, entry);
    if (wanted && listed.count > 0)
        return REFUSE(error, "%s: has no %s entry '%s'; name one of these: %s", root->path, kind,
                      wanted, listed.text);
    if (listed.count > 1)
        return REFUSE(error, "%s: has %d %s entries (%s); give one of them, as %s::%s", root->path,
                      listed.count, kind, listed.text, root->path, *entry);
    if (listed.count > 0)
        return SARTRE_OK;
    bool found;
    for (int i = 0; i < names->count; i++) /* perhaps it is behind a broken link */
        TRY(hdf5_find(root, i < entries ? names->list[i] : path_join(names->list[i], "data").text,
                      &found, error));
    return hdf5_refuse_offering(root, wanted ? wanted : "", HDF5_IMAGES, error);
}

static sartre_status find_frames(const struct hdf5_group *entry, const char *name,
                                 struct nexus_places *places, struct error *error)
{
    struct name_list found;
    TRY(nexus_find_frames(entry, places, &found, error));
    if (found.count > 1)
        return REFUSE(error, "%s: the views could be any of %s; name one, as %s::/%s/%s",
                      entry->path, found.text, entry->path, name + (*name == '/'),
                      places->frames.text);
    return SARTRE_OK;
}

/* Without a definition the keys may be missing, and then all frames are views. */
static sartre_status read_keys(const struct hdf5_group *entry, const struct nexus_places *places,
                               bool defined, struct table *keys, struct error *error)
{
    /* The ESRF's image_key_control also marks alignment frames, which image_key calls views. */
    TRY(hdf5_numbers(entry, path_join(places->detector, "image_key_control").text, keys, error));
    if (keys->count == 0)
        TRY(hdf5_numbers(entry, path_join(places->detector, "image_key").text, keys, error));
    if (keys->count > 0)
        return SARTRE_OK;
    if (defined)
        return REFUSE(error, "%s: has no instrument/detector/image_key; check the file",
                      entry->path);
    const int frames = hdf5_shape(entry, places->frames.text).length;
    return table_of_steps(keys, KEY_VIEW, 0, MIN(MAX(frames, 1), MAX_DIMENSION), error);
}

static sartre_status read_entry(const struct hdf5_group *root, const char *name, struct scan *scan,
                                struct error *error)
{
    const struct hdf5_group entry = {H5Gopen2(root->id, name, H5P_DEFAULT), root->path,
                                     root->notes};
    const bool defined = is_nxtomo(root, name);
    struct nexus_places places = {
        "instrument/detector", {"instrument/detector/data"}, {"sample/rotation_angle"}};
    const char *frames = places.frames.text;
    struct table keys = {0};
    sartre_status status;
    scan->format = defined ? scan->format : "NeXus";
    ATTEMPT(defined ? SARTRE_OK : find_frames(&entry, name, &places, error));
    ATTEMPT(read_keys(&entry, &places, defined, &keys, error));
    ATTEMPT(hdf5_sequence_open(&scan->views, &entry, frames, &keys, KEY_VIEW, error));
    if (scan->views.stored.pages == 0 && !scan->only_frames)
        ATTEMPT(REFUSE(error, "%s: has no views (image_key 0) in %s; check the file", entry.path,
                       frames));
    if (scan->layout == LAYOUT_UNKNOWN)
        scan->layout = LAYOUT_PROJECTIONS;
    if (format_gives_open_beam(scan)) {
        ATTEMPT(hdf5_sequence_open(&scan->flats, &entry, frames, &keys, KEY_FLAT, error));
        ATTEMPT(references_place_by_frames(scan, error));
    }
    if (format_gives_darks(scan))
        ATTEMPT(hdf5_sequence_open(&scan->darks, &entry, frames, &keys, KEY_DARK, error));
    if (!setup_states_views(&scan->setup)) {
        ATTEMPT(defined ? SARTRE_OK : nexus_find_angles(&entry, keys.count, &places, error));
        ATTEMPT(hdf5_angles(&entry, places.angles.text, &keys, KEY_VIEW, scan, error));
    }
    if (!scan->setup.vectors)
        ATTEMPT(nxtomo_geometry(&entry, places.detector, &keys, scan, error));
    status = hdf5_linked_files(root->path, &scan->views.files, error);
clean_up:
    table_free(&keys);
    hdf5_close(&entry);
    return status;
}

static sartre_status open_nxtomo(struct scan *scan, const struct notes *notes, struct error *error)
{
    struct hdf5_group root;
    const char *wanted;
    const struct long_path file = format_file_of(scan->path, &wanted);
    TRY(hdf5_open(&root, file.text, error));
    root.notes = notes;
    struct paths names = {0};
    const char *entry = NULL;
    sartre_status status = find_entry(&root, wanted, &names, &entry, error);
    if (status == SARTRE_OK && entry)
        status = read_entry(&root, entry, scan, error);
    paths_free(&names);
    hdf5_close(&root);
    return status;
}

const struct format nxtomo_format = {
    .name = "NXtomo",
    .suffixes = hdf5_suffixes,
    .open_scan = open_nxtomo,
};
#endif
