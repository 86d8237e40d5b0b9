/* Reads the frames of an HDF5 dataset as pages. */
#ifdef HAVE_HDF5
#include "data/io/hdf5/file.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { FRAME, ROW, COLUMN, RANK };

struct dataset {
    hid_t id;
    int rank; /* a single frame lacks the first dimension */
    hsize_t size[RANK];
    int *frames; /* [page]: the frame that it is */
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
    /* If the two spaces had different shapes, HDF5 would match them a pixel at a time. */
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

/* Makes one request for each run of neighbouring frames. */
static sartre_status read_pages(const void *context, struct span pages, struct span rows,
                                float *values, struct error *error)
{
    struct dataset *dataset = (struct dataset *)context; /* for its lock */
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

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    return read_pages(context, (struct span){page, page + 1}, rows, values, error);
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

static sartre_status choose_frames(struct dataset *dataset, const struct table *keys, int key,
                                   struct page_reader *stored, struct error *error)
{
    const int count = (int)dataset->size[FRAME];
    if (keys && keys->count != count)
        return REFUSE(error, "%s: %s has %d frames, but there are %d image keys; check the file",
                      dataset->path, dataset->name, count, keys->count);
    TRY(ALLOCATE(dataset->frames, count + 1, error));
    for (int frame = 0; frame < count; frame++)
        if (!keys || keys->values[frame] == key)
            dataset->frames[stored->pages++] = frame;
    if (stored->pages > 0) {
        stored->columns = (int)dataset->size[COLUMN];
        stored->rows = (int)dataset->size[ROW];
    }
    return SARTRE_OK;
}

sartre_status hdf5_sequence_open(struct sequence *sequence, const struct hdf5_group *group,
                                 const char *name, const struct table *keys, int key,
                                 struct error *error)
{
    hid_t id;
    struct dataset *dataset;
    TRY(paths_add(&sequence->files, error, "%s", group->path));
    TRY(hdf5_open_dataset(group, name, &id, error));
    if (id < 0)
        return SARTRE_OK;
    if (ALLOCATE(dataset, 1, error) != SARTRE_OK) {
        H5Dclose(id);
        return SARTRE_FAILED;
    }
    *dataset = (struct dataset){
        .id = id, .path = sequence->files.list[0], .lock = PTHREAD_MUTEX_INITIALIZER};
    snprintf(dataset->name, sizeof dataset->name, "%s", name);
    sequence->stored = (struct page_reader){.read = read_page, .context = dataset};
    sequence->close = close_dataset;
    TRY(measure(dataset, error));
    bool interleaved;
    TRY(hdf5_parts_check(group, name, id, &interleaved, error));
    sequence->read_together = interleaved ? read_pages : NULL;
    TRY(choose_frames(dataset, keys, key, &sequence->stored, error));
    sequence->frames = dataset->frames;
    sequence->frame_count = (int)dataset->size[FRAME];
    return SARTRE_OK;
}
#endif
