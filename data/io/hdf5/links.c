/* Finds the files that an HDF5 file depends on. */
#ifdef HAVE_HDF5
#include "data/io/hdf5/parts.h"

#include <string.h>
#include <unistd.h>

/* The library's callbacks cannot return a status, so the first failure is kept here. */
struct walk {
    struct hdf5_places places; /* a place with an empty name is a file that is not searched */
    sartre_status status;
    struct error *error;
};

static void add(struct walk *walk, const char *path, const char *name)
{
    if (walk->status == SARTRE_OK && path[0])
        walk->status = hdf5_places_add(&walk->places, path, name, walk->error);
}

static void look_at_dataset(struct walk *walk, hid_t dataset)
{
    if (walk->status == SARTRE_OK)
        walk->status = hdf5_parts_add(&walk->places, dataset, walk->error);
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
    hdf5_places_free(&walk.places);
    return walk.status;
}
#endif
