#ifdef HAVE_HDF5
#include "tests/hdf5_files.h"

#include <unistd.h>

/* Closing the file closes what is open in it. */
struct draft {
    hid_t file, links, properties, space;
};

static struct draft open_draft(const char *path, int rank, const hsize_t *size)
{
    const hid_t closing = H5Pcreate(H5P_FILE_ACCESS), links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_fclose_degree(closing, H5F_CLOSE_STRONG);
    H5Pset_create_intermediate_group(links, 1);
    const hid_t file = access(path, F_OK) == 0 ? H5Fopen(path, H5F_ACC_RDWR, closing)
                                               : H5Fcreate(path, 0, H5P_DEFAULT, closing);
    ck_assert(file >= 0);
    return (struct draft){file, links, H5Pcreate(H5P_DATASET_CREATE),
                          H5Screate_simple(rank, size, NULL)};
}

static struct draft open_for_frames(const char *path, const struct image *shape)
{
    const hsize_t size[] = {(hsize_t)shape->pages, (hsize_t)shape->rows, (hsize_t)shape->columns};
    return open_draft(path, COUNT(size), size);
}

static void finish(struct draft draft, const char *name, hid_t stored, hid_t given,
                   const void *values)
{
    const hid_t dataset = H5Dcreate2(draft.file, name, stored, draft.space, draft.links,
                                     draft.properties, H5P_DEFAULT);
    ck_assert(dataset >= 0);
    ck_assert(!values || H5Dwrite(dataset, given, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Fclose(draft.file);
}

void save_frames(const char *path, const char *name, const struct image *frames,
                 const hsize_t *chunk, H5Z_filter_t filter)
{
    const struct draft draft = open_for_frames(path, frames);
    if (chunk) {
        H5Pset_chunk(draft.properties, 3, chunk);
        H5Pset_filter(draft.properties, filter, H5Z_FLAG_OPTIONAL, 1, (unsigned[]){1});
    }
    finish(draft, name, H5T_STD_U16BE, H5T_NATIVE_FLOAT, frames->values);
}

void save_numbers(const char *path, const char *name, const double *numbers, int count,
                  const char *units)
{
    finish(open_draft(path, 1, (hsize_t[]){(hsize_t)count}), name, H5T_IEEE_F32LE,
           H5T_NATIVE_DOUBLE, numbers);
    if (units)
        save_string(path, name, "units", units);
}

void save_string(const char *path, const char *name, const char *attribute, const char *text)
{
    const struct draft draft = open_draft(path, 0, NULL);
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, attribute ? strlen(text) : H5T_VARIABLE);
    H5Tset_strpad(type, H5T_STR_NULLPAD);
    if (!attribute) {
        finish(draft, name, type, type, &text);
        return;
    }
    const hid_t id = H5Acreate_by_name(draft.file, name, attribute, type, draft.space, H5P_DEFAULT,
                                       H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5Awrite(id, type, text) >= 0);
    H5Fclose(draft.file);
}

void save_attribute(const char *path, const char *name, const char *attribute,
                    const double *numbers, int count)
{
    const struct draft draft = open_draft(path, 1, (hsize_t[]){(hsize_t)count});
    const hid_t id = H5Acreate_by_name(draft.file, name, attribute, H5T_IEEE_F64LE, draft.space,
                                       H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5Awrite(id, H5T_NATIVE_DOUBLE, numbers) >= 0);
    H5Fclose(draft.file);
}

void save_external(const char *path, const char *name, const char *raw, const struct image *frames)
{
    const struct draft draft = open_for_frames(path, frames);
    H5Pset_external(draft.properties, raw, 0, H5F_UNLIMITED);
    finish(draft, name, H5T_STD_U16BE, H5T_NATIVE_FLOAT, frames->values);
}

void save_link(const char *path, const char *name, const char *other, const struct image *shape)
{
    const struct draft draft = shape ? open_for_frames(path, shape) : open_draft(path, 0, NULL);
    if (shape) {
        H5Pset_virtual(draft.properties, draft.space, other, name, draft.space);
        finish(draft, name, H5T_STD_U16BE, H5T_NATIVE_FLOAT, NULL);
        return;
    }
    ck_assert(H5Lcreate_external(other, name, draft.file, name, draft.links, H5P_DEFAULT) >= 0);
    H5Fclose(draft.file);
}
#endif
