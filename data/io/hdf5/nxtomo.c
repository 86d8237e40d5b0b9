/* NeXus's NXtomo: one dataset of an HDF5 file holds all frames, and a key says what each is. */
#include "data/io/format.h"

#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char FRAMES[] = "instrument/detector/data";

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

/* Finds the NXtomo entry among the root's members and theirs. `wanted` is its name, or NULL. */
static sartre_status find_entry(const struct hdf5_group *root, const char *wanted,
                                struct paths *names, const char **entry, struct error *error)
{
    *entry = wanted && is_nxtomo(root, wanted) ? wanted : NULL;
    if (*entry)
        return SARTRE_OK;
    TRY(hdf5_list(root, "", names, error));
    const int entries = names->count;
    for (int i = 0; i < entries; i++)
        if (!is_nxtomo(root, names->list[i]))
            TRY(hdf5_list(root, names->list[i], names, error));
    struct name_list listed = {0};
    for (int i = 0; i < names->count; i++) {
        const char *name = names->list[i];
        if (!is_nxtomo(root, name) || (*entry && is_same(root, *entry, name)))
            continue;
        *entry = *entry ? *entry : name;
        name_list_add(&listed, name);
    }
    if (wanted && listed.count > 0)
        return REFUSE(error, "%s: has no NXtomo entry '%s'; name one of these: %s", root->path,
                      wanted, listed.text);
    if (listed.count > 1)
        return REFUSE(error, "%s: has %d NXtomo entries (%s); give one of them, as %s::%s",
                      root->path, listed.count, listed.text, root->path, *entry);
    if (listed.count > 0)
        return SARTRE_OK;
    bool found;
    for (int i = 0; i < entries; i++) /* perhaps it is behind a broken link */
        TRY(hdf5_find(root, names->list[i], &found, error));
    return REFUSE(error,
                  "%s: has neither /exchange nor an entry whose definition is NXtomo; convert it "
                  "to one of these, or to TIFF",
                  root->path);
}

static sartre_status read_entry(const struct hdf5_group *root, const char *name, struct scan *scan,
                                struct error *error)
{
    const struct hdf5_group entry = {H5Gopen2(root->id, name, H5P_DEFAULT), root->path,
                                     root->notes};
    struct table keys = {0};
    sartre_status status;
    /* The ESRF's image_key_control also marks alignment frames, which image_key calls views. */
    ATTEMPT(hdf5_numbers(&entry, "instrument/detector/image_key_control", &keys, error));
    if (keys.count == 0)
        ATTEMPT(hdf5_numbers(&entry, "instrument/detector/image_key", &keys, error));
    if (keys.count == 0)
        ATTEMPT(
            REFUSE(error, "%s: has no instrument/detector/image_key; check the file", entry.path));
    ATTEMPT(hdf5_sequence_open(&scan->views, &entry, FRAMES, &keys, KEY_VIEW, error));
    if (scan->views.stored.pages == 0)
        ATTEMPT(REFUSE(error, "%s: has no views (image_key 0) in %s; check the file", entry.path,
                       FRAMES));
    if (scan->layout == LAYOUT_UNKNOWN)
        scan->layout = LAYOUT_PROJECTIONS;
    if (format_gives_open_beam(scan))
        ATTEMPT(hdf5_sequence_open(&scan->flats, &entry, FRAMES, &keys, KEY_FLAT, error));
    if (format_gives_darks(scan))
        ATTEMPT(hdf5_sequence_open(&scan->darks, &entry, FRAMES, &keys, KEY_DARK, error));
    if (!setup_states_views(&scan->setup))
        ATTEMPT(hdf5_angles(&entry, "sample/rotation_angle", &keys, KEY_VIEW, scan, error));
    if (!scan->setup.vectors)
        ATTEMPT(nxtomo_geometry(&entry, &keys, scan, error));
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
    if (status == SARTRE_OK)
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
