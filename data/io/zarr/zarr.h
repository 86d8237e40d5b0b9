/* OME-Zarr 0.4: a folder with a pyramid of arrays, each cut into chunks that Blosc compresses.
 * Only for builds with HAVE_BLOSC. */
#ifndef DATA_IO_ZARR_ZARR_H
#define DATA_IO_ZARR_ZARR_H

#include "data/io/output/pixels.h"

#include <blosc.h>

enum { ZARR_Z, ZARR_Y, ZARR_X, ZARR_RANK };

/* One array of the pyramid. Level 0 is the image, and each next one halves all sides above 1. */
struct zarr_level {
    int index;
    int size[ZARR_RANK], chunk[ZARR_RANK];
    int factor[ZARR_RANK]; /* how many of the image's voxels one of its own spans */
    bool is_last;
};

struct zarr_level zarr_level_of(const struct image *shape, int index);

/* On noisy floats, Zstandard's fastest level makes the files 5% smaller than this, and takes about
 * twice as long to write them. */
#define ZARR_CODEC BLOSC_LZ4_COMPNAME
enum { ZARR_EFFORT = 5 };

/* Creates a file, or writes into it, at an offset. A failure sets errno. */
bool zarr_write_file(const char *path, const void *bytes, int64_t count, int64_t offset);

/* The slots of `struct format`. */
sartre_status zarr_create(const struct volume_file *file, struct error *error);
sartre_status zarr_write_pages(const struct volume_file *file, int first, const struct image *pages,
                               struct error *error);
sartre_status zarr_finish(const struct volume_file *file, struct error *error);
sartre_status zarr_open_images(struct sequence *sequence, enum page_use use,
                               const struct notes *notes, struct error *error);
sartre_status zarr_read_settings(const char *path, char **settings, struct error *error);
bool zarr_is_own(const char *path);

#endif
