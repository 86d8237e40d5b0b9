/* Finds a scan in a NeXus entry that follows no definition, by its groups' classes and shapes. */
#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <stdio.h>
#include <string.h>

static bool is_class(const struct hdf5_group *entry, const char *name, const char *class)
{
    return strcmp(hdf5_text(entry, name, "NX_class").text, class) == 0;
}

/* Lists the entry's members, and those of its instruments. */
static sartre_status list_groups(const struct hdf5_group *entry, struct paths *names,
                                 struct error *error)
{
    TRY(hdf5_list(entry, "", names, error));
    for (int i = 0, count = names->count; i < count; i++)
        if (is_class(entry, names->list[i], "NXinstrument") ||
            strcmp(names->list[i], "instrument") == 0)
            TRY(hdf5_list(entry, names->list[i], names, error));
    return SARTRE_OK;
}

static struct long_path frames_in(const struct hdf5_group *entry, const char *group)
{
    const struct hdf5_text signal = hdf5_text(entry, group, "signal");
    return path_join(group, signal.text[0] ? signal.text : "data");
}

/* How surely a group holds the scan: best a detector with keys, then any detector, then a plot. */
static int merit_of(const struct hdf5_group *entry, const char *group)
{
    if (hdf5_shape(entry, frames_in(entry, group).text).rank != 3)
        return 0;
    return 1 + (strchr(group, '/') != NULL) +
           2 * (hdf5_shape(entry, path_join(group, "image_key").text).rank == 1);
}

sartre_status nexus_find_frames(const struct hdf5_group *entry, struct nexus_places *places,
                                struct name_list *rivals, struct error *error)
{
    struct paths names = {0};
    const sartre_status status = list_groups(entry, &names, error);
    *rivals = (struct name_list){0};
    for (int i = 0, best = 1; i < names.count; i++) {
        const int merit = merit_of(entry, names.list[i]);
        if (merit < best)
            continue;
        if (merit > best)
            *rivals = (struct name_list){0};
        best = merit;
        snprintf(places->detector, sizeof places->detector, "%s", names.list[i]);
        places->frames = frames_in(entry, names.list[i]);
        name_list_add(rivals, places->frames.text);
    }
    paths_free(&names);
    return status;
}

/* How likely a dataset is the rotation. It must be named so, have a number a frame, and move. What
 * a motor read back is preferred to what it was told. */
static sartre_status judge_angles(const struct hdf5_group *entry, const char *name, int frames,
                                  struct table *angles, int *merit, struct error *error)
{
    const struct hdf5_shape shape = hdf5_shape(entry, name);
    *merit = 0;
    if (shape.rank != 1 || shape.length != frames || !names_an_angle(name))
        return SARTRE_OK;
    TRY(hdf5_numbers(entry, name, angles, error));
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < angles->count; i++)
        low = fmin(low, angles->values[i]), high = fmax(high, angles->values[i]);
    if (high - low > 1)
        *merit = strstr(base_name(name), "_set") || strstr(base_name(name), "demand") ? 1 : 2;
    return SARTRE_OK;
}

/* Motors that are read twice agree within this many degrees. */
static bool agree(const struct table *a, const struct table *b)
{
    for (int i = 0; i < a->count; i++)
        if (fabs(a->values[i] - b->values[i]) > 1e-3)
            return false;
    return true;
}

sartre_status nexus_find_angles(const struct hdf5_group *entry, int frames,
                                struct nexus_places *places, struct error *error)
{
    struct paths names = {0};
    struct table best = {0}, other = {0};
    const char *rival = NULL;
    sartre_status status;
    ATTEMPT(list_groups(entry, &names, error));
    for (int i = 0, groups = names.count; i < groups; i++)
        ATTEMPT(hdf5_list(entry, names.list[i], &names, error));
    for (int i = 0, most = 0; i < names.count; i++) {
        int merit;
        table_free(&other);
        ATTEMPT(judge_angles(entry, names.list[i], frames, &other, &merit, error));
        if (merit > 0 &&
            strcmp(base_name(folder_of(names.list[i]).text), base_name(places->detector)) == 0)
            merit += 2; /* it is in the detector's own plot */
        if (merit > 0 && merit == most && !agree(&best, &other))
            rival = names.list[i];
        if (merit <= most)
            continue;
        table_free(&best);
        best = other, other = (struct table){0}, most = merit, rival = NULL;
        snprintf(places->angles.text, sizeof places->angles.text, "%s", names.list[i]);
    }
    if (rival)
        status = REFUSE(error,
                        "%s: the rotation could be %s or %s; name it with --angles %s::/ENTRY/PATH",
                        entry->path, places->angles.text, rival, entry->path);
    else if (best.count > 0)
        tell(entry->notes, SARTRE_REMARK, "using the angles in %s", places->angles.text);
clean_up:
    table_free(&best);
    table_free(&other);
    paths_free(&names);
    return status;
}
#endif
