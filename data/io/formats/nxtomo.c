/* NeXus's NXtomo: one dataset of an HDF5 file holds all frames, and a key says what each is. */
#include "data/io/formats/format.h"

#ifdef HAVE_HDF5
#include "data/io/formats/hdf5_links.h"
#include "data/io/formats/hdf5_stack.h"
#include "data/io/formats/nxtomo_geometry.h"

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

/* Among the root's entries, and then among their subentries. */
static sartre_status find_entry(const struct hdf5_group *root, struct paths *names,
                                const char **entry, const struct notes *notes, struct error *error)
{
    TRY(hdf5_list(root, "", names, error));
    const int entries = names->count;
    for (int i = 0; i < entries; i++)
        if (!is_nxtomo(root, names->list[i]))
            TRY(hdf5_list(root, names->list[i], names, error));
    int count = 0;
    for (int i = names->count - 1; i >= 0; i--)
        if (is_nxtomo(root, names->list[i]))
            *entry = names->list[i], count++;
    if (count > 1)
        note(notes, "warning: %s has %d NXtomo entries; took the first, %s", root->path, count,
             *entry);
    if (count > 0)
        return SARTRE_OK;
    bool found;
    for (int i = 0; i < entries; i++) /* perhaps it is behind a broken link */
        TRY(hdf5_find(root, names->list[i], &found, error));
    return REFUSE(error,
                  "%s: has neither /exchange nor an entry whose definition is NXtomo; convert it "
                  "to one of these, or to TIFF",
                  root->path);
}

static sartre_status read_frames(const struct hdf5_group *entry, struct table *keys,
                                 struct scan *scan, struct error *error)
{
    /* The first is the ESRF's. It also tells alignment frames, which the second calls views. */
    TRY(hdf5_numbers(entry, "instrument/detector/image_key_control", keys, error));
    if (keys->count == 0)
        TRY(hdf5_numbers(entry, "instrument/detector/image_key", keys, error));
    if (keys->count == 0)
        return REFUSE(error, "%s: has no instrument/detector/image_key; check the file",
                      entry->path);
    TRY(hdf5_stack_open(&scan->views, entry, FRAMES, keys, KEY_VIEW, error));
    if (scan->views.pages.count == 0)
        return REFUSE(error, "%s: has no views (image_key 0) in %s; check the file", entry->path,
                      FRAMES);
    if (scan->layout == LAYOUT_UNKNOWN)
        scan->layout = LAYOUT_PROJECTIONS;
    if (format_gives_open_beam(scan))
        TRY(hdf5_stack_open(&scan->flats, entry, FRAMES, keys, KEY_FLAT, error));
    if (format_gives_darks(scan))
        TRY(hdf5_stack_open(&scan->darks, entry, FRAMES, keys, KEY_DARK, error));
    if (setup_states_views(&scan->setup))
        return SARTRE_OK;
    return hdf5_angles(entry, "sample/rotation_angle", keys, KEY_VIEW, scan, error);
}

static sartre_status read_entry(const struct hdf5_group *root, const char *name, struct scan *scan,
                                const struct notes *notes, struct error *error)
{
    const struct hdf5_group entry = {H5Gopen2(root->id, name, H5P_DEFAULT), root->path};
    struct table keys = {0};
    sartre_status status = read_frames(&entry, &keys, scan, error);
    if (status == SARTRE_OK && !scan->setup.vectors)
        status = nxtomo_geometry(&entry, &keys, scan, notes, error);
    if (status == SARTRE_OK)
        status = hdf5_linked_files(root->path, &scan->views.files, error);
    table_free(&keys);
    hdf5_close(&entry);
    return status;
}

static sartre_status open_nxtomo(struct scan *scan, const struct notes *notes, struct error *error)
{
    struct hdf5_group root;
    TRY(hdf5_open(&root, scan->path, error));
    struct paths names = {0};
    const char *entry = NULL;
    sartre_status status = find_entry(&root, &names, &entry, notes, error);
    if (status == SARTRE_OK)
        status = read_entry(&root, entry, scan, notes, error);
    paths_free(&names);
    hdf5_close(&root);
    return status;
}

const struct scan_format nxtomo_format = {
    .name = "NXtomo",
    .suffixes = hdf5_suffixes,
    .open = open_nxtomo,
};
#endif
