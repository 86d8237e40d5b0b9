#include "data/io/format.h"

#ifdef HAVE_BLOSC
#include "data/io/zarr/zarr.h"

#include "data/io/files/bytes.h"

#include <fcntl.h>

/* A chunk of floats is 2 MiB: small enough for a viewer to cut the volume along any axis, and large
 * enough that 1000^3 voxels make only some 2,400 files. The depth must be even. */
static const int CHUNK[ZARR_RANK] = {32, 128, 128};

struct zarr_level zarr_level_of(const struct image *shape, int index)
{
    struct zarr_level level = {
        index, {shape->pages, shape->rows, shape->columns}, .factor = {1, 1, 1}, .is_last = true};
    for (int axis = 0; axis < ZARR_RANK; axis++) {
        for (int i = 0; i < index && level.size[axis] > 1; i++) {
            level.size[axis] = divide_up(level.size[axis], 2);
            level.factor[axis] *= 2;
        }
        level.chunk[axis] = MIN(level.size[axis], CHUNK[axis]);
        level.is_last &= level.size[axis] <= CHUNK[ZARR_Z];
    }
    return level;
}

bool zarr_write_file(const char *path, const void *bytes, int64_t count, int64_t offset)
{
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return close_written(file, file >= 0 && write_fully(file, bytes, count, offset));
}
#endif

const struct format zarr_format = {
    .name = "OME-Zarr",
    .suffixes = (const char *const[]){".zarr", NULL},
    .is_tree = true,
#ifdef HAVE_BLOSC
    .recognises = zarr_is_own,
    .open_scan = scan_open_plain,
    .open_images = zarr_open_images,
    .read_settings = zarr_read_settings,
    .create = zarr_create,
    .write_pages = zarr_write_pages,
    .finish = zarr_finish,
#else
    .lacks = "libblosc-dev",
#endif
};
