/* What the datasets of an HDF5 file look like, for finding a scan and for messages. */
#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

struct hdf5_shape hdf5_shape(const struct hdf5_group *group, const char *name)
{
    struct hdf5_shape shape = {0};
    hsize_t size[H5S_MAX_RANK] = {0};
    const hid_t dataset = H5Dopen2(group->id, name, H5P_DEFAULT);
    if (dataset < 0)
        return shape;
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    if (H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_FLOAT)
        shape.rank = H5Sget_simple_extent_dims(space, size, NULL);
    shape.length = (int)MIN(size[0], INT_MAX);
    H5Tclose(type);
    H5Sclose(space);
    H5Dclose(dataset);
    return shape;
}

sartre_status hdf5_refuse_offering(const struct hdf5_group *root, const char *name,
                                   enum hdf5_content content, struct error *error)
{
    enum { MOST_SEARCHED = 2000 }; /* links may lead in circles */
    const char *what = content == HDF5_IMAGES ? "images" : "angles";
    struct paths names = {0};
    struct name_list offered = {0};
    sartre_status status = hdf5_list(root, "", &names, error);
    for (int i = 0; i < MIN(names.count, MOST_SEARCHED) && status == SARTRE_OK; i++) {
        const struct hdf5_shape shape = hdf5_shape(root, names.list[i]);
        if (content == HDF5_IMAGES ? shape.rank == 2 || shape.rank == 3
                                   : shape.rank == 1 && shape.length > 3)
            name_list_add(&offered, path_join("", names.list[i]).text);
        if (shape.rank == 0 && names.count < MOST_SEARCHED)
            status = hdf5_list(root, names.list[i], &names, error);
    }
    paths_free(&names);
    TRY(status);
    if (offered.count == 0)
        return REFUSE(error, "%s: has no dataset of %s; check the file", root->path, what);
    return REFUSE(error, "%s: has no %s %s%s; name a dataset as %s::/PATH, of these: %s",
                  root->path, what, *name ? "in " : "that Sartre can tell", name, root->path,
                  offered.text);
}
#endif
