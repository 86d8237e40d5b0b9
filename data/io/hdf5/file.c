#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void hdf5_silence(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

enum { CAUSE_BYTES = 256 };

/* Keeps the innermost error, which is the cause. Failed searches for plugins are skipped. */
static herr_t keep_cause(unsigned depth, const H5E_error2_t *entry, void *context)
{
    (void)depth;
    char *cause = context;
    if (!cause[0] && entry->desc && entry->maj_num != H5E_PLUGIN)
        snprintf(cause, CAUSE_BYTES, "%.*s", (int)strcspn(entry->desc, "\n"), entry->desc);
    return 0;
}

sartre_status hdf5_failed(const char *path, const char *what, struct error *error)
{
    char cause[CAUSE_BYTES] = "";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_cause, cause);
    H5Eclear2(H5E_DEFAULT);
    if (strstr(cause, "already open for write") ||
        (strstr(cause, "to lock") && strstr(cause, "errno = 11,")))
        return REFUSE(error,
                      "%s: is locked by a program that has it open for writing; close it there, or "
                      "wait until it is written",
                      path);
    if (strstr(cause, "lock file") || strstr(cause, "file locking"))
        return REFUSE(error,
                      "%s: cannot be locked for reading (%s); set HDF5_USE_FILE_LOCKING=FALSE",
                      path, cause);
    return REFUSE(error, "%s: cannot read %s (%s); check the file", path, what, cause);
}

sartre_status hdf5_open(struct hdf5_group *root, const char *path, struct error *error)
{
    if (access(path, R_OK) != 0)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    hdf5_silence();
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    *root = (struct hdf5_group){file < 0 ? file : H5Gopen2(file, "/", H5P_DEFAULT), path, NULL};
    const sartre_status status = root->id < 0 ? hdf5_failed(path, "it as HDF5", error) : SARTRE_OK;
    H5Fclose(file);
    return status;
}

void hdf5_close(const struct hdf5_group *group)
{
    H5Oclose(group->id);
}

struct long_path hdf5_path_of(hid_t object)
{
    struct long_path path = {""};
    H5Fget_name(object, path.text, sizeof path.text);
    return path;
}

static bool try_folder(struct long_path *path, const char *folder, size_t length, const char *file)
{
    const char *slash = length > 0 && folder[length - 1] != '/' ? "/" : "";
    return snprintf(path->text, sizeof path->text, "%.*s%s%s", (int)length, folder, slash, file) <
               (int)sizeof path->text &&
           access(path->text, F_OK) == 0;
}

struct long_path hdf5_locate(const char *holder, const char *file, const char *variable)
{
    struct long_path path;
    const bool itself = strcmp(file, ".") == 0;
    if ((itself || file[0] == '/') && try_folder(&path, "", 0, itself ? holder : file))
        return path;
    file = file[0] == '/' ? base_name(file) : file;
    for (const char *folder = getenv(variable); folder && *folder; folder += *folder == ':') {
        const size_t length = strcspn(folder, ":");
        if (try_folder(&path, folder, length, file))
            return path;
        folder += length;
    }
    char real[PATH_MAX];
    if (try_folder(&path, holder, (size_t)(base_name(holder) - holder), file) ||
        try_folder(&path, "", 0, file) ||
        (realpath(holder, real) && try_folder(&path, real, (size_t)(base_name(real) - real), file)))
        return path;
    return (struct long_path){""};
}

bool hdf5_read_link(hid_t group, const char *name, struct hdf5_link *link)
{
    H5L_info_t info;
    *link = (struct hdf5_link){.file = "."};
    link->target = link->value;
    return H5Lget_info(group, name, &info, H5P_DEFAULT) >= 0 && info.type != H5L_TYPE_HARD &&
           info.u.val_size < sizeof link->value &&
           H5Lget_val(group, name, link->value, sizeof link->value, H5P_DEFAULT) >= 0 &&
           (info.type != H5L_TYPE_EXTERNAL ||
            H5Lunpack_elink_val(link->value, info.u.val_size, NULL, &link->file, &link->target) >=
                0);
}

static sartre_status broken_link(const struct hdf5_group *group, const char *name,
                                 struct error *error)
{
    struct hdf5_link link;
    if (!hdf5_read_link(group->id, name, &link))
        return hdf5_failed(group->path, name, error);
    const struct long_path other = hdf5_locate(group->path, link.file, HDF5_LINKS_VARIABLE);
    if (other.text[0]) { /* the target file exists, but may be locked or damaged */
        struct hdf5_group root;
        TRY(hdf5_open(&root, other.text, error));
        hdf5_close(&root);
    }
    return REFUSE(error, "%s: %s is a broken link to %s in %s; restore what it points to",
                  group->path, name, link.target,
                  strcmp(link.file, ".") == 0 ? "this file" : link.file);
}

sartre_status hdf5_find(const struct hdf5_group *group, const char *name, bool *found,
                        struct error *error)
{
    *found = true;
    for (const char *end = name; *found && *end;) {
        char step[PATH_MAX];
        end += 1 + strcspn(end + 1, "/");
        snprintf(step, sizeof step, "%.*s", (int)(end - name), name);
        *found = H5Lexists(group->id, step, H5P_DEFAULT) > 0;
        if (*found && H5Oexists_by_name(group->id, step, H5P_DEFAULT) <= 0)
            return broken_link(group, step, error);
    }
    return SARTRE_OK;
}

sartre_status hdf5_list(const struct hdf5_group *group, const char *name, struct paths *members,
                        struct error *error)
{
    char member[PATH_MAX];
    for (hsize_t i = 0; H5Lget_name_by_idx(group->id, *name ? name : ".", H5_INDEX_NAME,
                                           H5_ITER_INC, i, member, sizeof member, H5P_DEFAULT) > 0;
         i++)
        TRY(paths_add(members, error, "%s%s%s", name, *name ? "/" : "", member));
    return SARTRE_OK;
}

static sartre_status check_filters(const char *path, const char *name, hid_t properties,
                                   struct error *error)
{
    for (int i = 0; i < H5Pget_nfilters(properties); i++) {
        char title[64] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(properties, (unsigned)i, NULL, NULL, NULL, sizeof title, title, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return REFUSE(error,
                          "%s: %s needs HDF5 filter %d (%s); install its plugin, and name the "
                          "plugin's folder in HDF5_PLUGIN_PATH",
                          path, name, filter, title[0] ? title : "unnamed");
    }
    return SARTRE_OK;
}

sartre_status hdf5_open_dataset(const struct hdf5_group *group, const char *name, hid_t *dataset,
                                struct error *error)
{
    bool found;
    *dataset = H5I_INVALID_HID;
    TRY(hdf5_find(group, name, &found, error));
    if (!found)
        return SARTRE_OK;
    /* With a chunk cache, HDF5 would fetch a whole chunk for one row, and drop it before reuse. */
    const hid_t uncached = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(uncached, 0, 0, H5D_CHUNK_CACHE_W0_DEFAULT);
    *dataset = H5Dopen2(group->id, name, uncached);
    sartre_status status = *dataset < 0 ? hdf5_failed(group->path, name, error) : SARTRE_OK;
    H5Pclose(uncached);
    TRY(status);
    const hid_t properties = H5Dget_create_plist(*dataset);
    status = check_filters(group->path, name, properties, error);
    H5Pclose(properties);
    if (status != SARTRE_OK)
        H5Dclose(*dataset);
    return status;
}

static herr_t read_whole(hid_t object, hid_t type, void *values)
{
    if (H5Iget_type(object) == H5I_ATTR)
        return H5Aread(object, type, values);
    return H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
}

static void read_text(hid_t object, hid_t type, struct hdf5_text *result)
{
    char *text = NULL;
    if (H5Tis_variable_str(type) > 0) {
        if (read_whole(object, type, &text) >= 0 && text)
            snprintf(result->text, sizeof result->text, "%s", text);
        H5free_memory(text);
    } else if (H5Tset_size(type, sizeof result->text) >= 0 &&
               H5Tset_strpad(type, H5T_STR_NULLTERM) >= 0) {
        read_whole(object, type, result->text);
    }
}

struct hdf5_text hdf5_text(const struct hdf5_group *group, const char *name, const char *attribute)
{
    struct hdf5_text result = {""};
    const hid_t object = attribute
                             ? H5Aopen_by_name(group->id, name, attribute, H5P_DEFAULT, H5P_DEFAULT)
                             : H5Dopen2(group->id, name, H5P_DEFAULT);
    if (object < 0)
        return result;
    const hid_t stored = (attribute ? H5Aget_type : H5Dget_type)(object), type = H5Tcopy(stored);
    const hid_t space = (attribute ? H5Aget_space : H5Dget_space)(object);
    if (H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1)
        read_text(object, type, &result);
    H5Sclose(space);
    H5Tclose(type);
    H5Tclose(stored);
    (attribute ? H5Aclose : H5Dclose)(object);
    return result;
}

bool hdf5_attribute(const struct hdf5_group *group, const char *name, const char *attribute,
                    double *numbers, int count)
{
    const hid_t id = H5Aopen_by_name(group->id, name, attribute, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Aget_space(id);
    const bool read = H5Sget_simple_extent_npoints(space) == count &&
                      H5Aread(id, H5T_NATIVE_DOUBLE, numbers) >= 0;
    H5Sclose(space);
    H5Aclose(id);
    return read;
}
#endif
