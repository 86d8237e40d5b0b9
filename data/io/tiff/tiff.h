/* Grey TIFFs, read as float32 and written so that ImageJ opens them at the right scale. These are
 * the slots of tiff_format; see struct format. */
#ifndef DATA_IO_TIFF_TIFF_H
#define DATA_IO_TIFF_TIFF_H

#include "data/io/format.h"

#include <tiffio.h>

sartre_status tiff_open_images(struct sequence *sequence, enum page_use use,
                               const struct notes *notes, struct error *error);
sartre_status tiff_read_settings(const char *path, char **settings, struct error *error);
sartre_status tiff_create(const struct volume_file *file, struct error *error);
sartre_status tiff_write_pages(const struct volume_file *file, int first, const struct image *pages,
                               struct error *error);

/* A libtiff handle that keeps libtiff's complaints for our messages, and off the terminal. */
struct tiff_file {
    TIFF *tiff;
    char complaint[256]; /* libtiff's first error, if any */
};

/* `tiff` is NULL if opening failed. The structure must not move while the file is open. */
void tiff_file_open(struct tiff_file *file, const char *path, const char *mode);
void tiff_file_close(struct tiff_file *file);

#endif
