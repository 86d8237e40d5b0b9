#ifdef HAVE_HDF5
#include "data/io/formats/hdf5_stack.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FRAME, ROW, COLUMN, RANK };

struct dataset {
    hid_t id;
    int rank; /* a single frame lacks the first dimension */
    hsize_t size[RANK];
    int *frames; /* [page] */
    const char *path;
    char name[128];
    pthread_mutex_t lock; /* not every build of the library has its own */
};

static sartre_status read_block(const struct dataset *dataset, struct span frames, struct span rows,
                                float *values, struct error *error)
{
    const int absent = RANK - dataset->rank;
    const hsize_t start[RANK] = {(hsize_t)frames.first, (hsize_t)rows.first, 0};
    const hsize_t count[RANK] = {(hsize_t)span_count(frames), (hsize_t)span_count(rows),
                                 dataset->size[COLUMN]};
    /* Were their shapes different, the library would match the two a pixel at a time. */
    const hid_t from = H5Dget_space(dataset->id);
    const hid_t to = H5Screate_simple(dataset->rank, count + absent, NULL);
    const bool read = H5Sselect_hyperslab(from, H5S_SELECT_SET, start + absent, NULL,
                                          count + absent, NULL) >= 0 &&
                      H5Dread(dataset->id, H5T_NATIVE_FLOAT, to, from, H5P_DEFAULT, values) >= 0;
    const sartre_status status =
        read ? SARTRE_OK : hdf5_failed(dataset->path, dataset->name, error);
    H5Sclose(to);
    H5Sclose(from);
    return status;
}

/* One request for each run of neighbouring frames. */
static sartre_status read_pages(void *context, struct span pages, struct span rows, float *values,
                                struct error *error)
{
    struct dataset *dataset = context;
    sartre_status status = SARTRE_OK;
    pthread_mutex_lock(&dataset->lock);
    hdf5_silence();
    for (int page = pages.first; page < pages.end && status == SARTRE_OK;) {
        struct span run = {dataset->frames[page], dataset->frames[page]};
        while (page < pages.end && dataset->frames[page] == run.end)
            page++, run.end++;
        status = read_block(dataset, run, rows, values, error);
        values += (int64_t)span_count(run) * span_count(rows) * (int64_t)dataset->size[COLUMN];
    }
    pthread_mutex_unlock(&dataset->lock);
    return status;
}

static void close_dataset(void *context)
{
    struct dataset *dataset = context;
    H5Dclose(dataset->id);
    free(dataset->frames);
    free(dataset);
}

static sartre_status measure(struct dataset *dataset, struct error *error)
{
    const hid_t space = H5Dget_space(dataset->id), type = H5Dget_type(dataset->id);
    const H5T_class_t kind = H5Tget_class(type);
    hsize_t *size = dataset->size;
    dataset->rank = H5Sget_simple_extent_ndims(space);
    const bool images = dataset->rank == RANK || dataset->rank == RANK - 1;
    size[FRAME] = 1;
    if (images)
        H5Sget_simple_extent_dims(space, size + RANK - dataset->rank, NULL);
    H5Tclose(type);
    H5Sclose(space);
    if (!images || (kind != H5T_INTEGER && kind != H5T_FLOAT))
        return REFUSE(error, "%s: %s is not numbers by frame, row and column; check the file",
                      dataset->path, dataset->name);
    if (MAX(size[FRAME], MAX(size[ROW], size[COLUMN])) > MAX_DIMENSION)
        return REFUSE(error, "%s: %s is over the limit of %d a side; split it", dataset->path,
                      dataset->name, MAX_DIMENSION);
    if (size[ROW] == 0 || size[COLUMN] == 0)
        size[FRAME] = 0;
    return SARTRE_OK;
}

static bool is_interleaved(hid_t dataset)
{
    const hid_t properties = H5Dget_create_plist(dataset);
    hsize_t chunk[RANK];
    const bool interleaved = H5Pget_nfilters(properties) > 0 &&
                             H5Pget_chunk(properties, RANK, chunk) == RANK && chunk[FRAME] > 1;
    H5Pclose(properties);
    return interleaved;
}

/* Where the library looks for a part: beside the file that names it, or as it is named. */
static void locate_part(const struct dataset *dataset, const char *file, char *path, size_t size)
{
    char whole[PATH_MAX] = "";
    H5Fget_name(dataset->id, whole, sizeof whole);
    snprintf(path, size, "%.*s%s", (int)(base_name(whole) - whole), whole,
             strcmp(file, ".") == 0 ? base_name(whole)
             : file[0] == '/'       ? base_name(file)
                                    : file);
    if (access(path, F_OK) != 0)
        snprintf(path, size, "%s", file);
}

static sartre_status check_part(const struct dataset *dataset, const char *file, const char *name,
                                bool *interleaved, struct error *error)
{
    char path[2 * PATH_MAX];
    locate_part(dataset, file, path, sizeof path);
    hid_t part = H5I_INVALID_HID;
    if (access(path, F_OK) == 0) {
        struct hdf5_group root;
        TRY(hdf5_open(&root, path, error));
        const sartre_status status = hdf5_open_dataset(&root, name, &part, error);
        hdf5_close(&root);
        TRY(status);
    }
    if (part < 0)
        return REFUSE(error, "%s: %s has a broken link to %s in %s; restore what it points to",
                      dataset->path, dataset->name, name, file);
    *interleaved |= is_interleaved(part);
    H5Dclose(part);
    return SARTRE_OK;
}

/* The library would read a virtual dataset's missing part as zeros, and say nothing. */
static sartre_status check_parts(const struct dataset *dataset, bool *interleaved,
                                 struct error *error)
{
    const hid_t properties = H5Dget_create_plist(dataset->id);
    size_t count = 0;
    if (H5Pget_layout(properties) == H5D_VIRTUAL)
        H5Pget_virtual_count(properties, &count);
    sartre_status status = SARTRE_OK;
    for (size_t i = 0; i < count && status == SARTRE_OK; i++) {
        char file[PATH_MAX] = "", name[PATH_MAX] = "";
        H5Pget_virtual_filename(properties, i, file, sizeof file);
        H5Pget_virtual_dsetname(properties, i, name, sizeof name);
        if (!strchr(file, '%') && !strchr(name, '%')) /* a pattern stands for those that exist */
            status = check_part(dataset, file, name, interleaved, error);
    }
    H5Pclose(properties);
    return status;
}

static sartre_status choose_frames(struct dataset *dataset, const struct table *keys, int key,
                                   struct pages *pages, struct error *error)
{
    const int count = (int)dataset->size[FRAME];
    if (keys && keys->count != count)
        return REFUSE(error, "%s: %s has %d frames, but there are %d image keys; check the file",
                      dataset->path, dataset->name, count, keys->count);
    TRY(ALLOCATE(dataset->frames, count + 1, error));
    for (int frame = 0; frame < count; frame++)
        if (!keys || keys->values[frame] == key)
            dataset->frames[pages->count++] = frame;
    if (pages->count > 0) {
        pages->width = (int)dataset->size[COLUMN];
        pages->height = (int)dataset->size[ROW];
    }
    return SARTRE_OK;
}

sartre_status hdf5_stack_open(struct stack *stack, const struct hdf5_group *group, const char *name,
                              const struct table *keys, int key, struct error *error)
{
    hid_t id;
    struct dataset *dataset;
    TRY(paths_add(&stack->files, error, "%s", group->path));
    TRY(hdf5_open_dataset(group, name, &id, error));
    if (id < 0)
        return SARTRE_OK;
    if (ALLOCATE(dataset, 1, error) != SARTRE_OK) {
        H5Dclose(id);
        return SARTRE_FAILED;
    }
    *dataset =
        (struct dataset){.id = id, .path = stack->files.list[0], .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(dataset->name, sizeof dataset->name, "%s", name);
    stack->store = (struct page_store){read_pages, close_dataset, dataset, is_interleaved(id)};
    TRY(measure(dataset, error));
    TRY(check_parts(dataset, &stack->store.interleaved, error));
    return choose_frames(dataset, keys, key, &stack->pages, error);
}
#endif
