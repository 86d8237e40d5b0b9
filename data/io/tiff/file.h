/* A libtiff handle whose complaints become our errors instead of noise on the terminal. */
#ifndef DATA_IO_TIFF_FILE_H
#define DATA_IO_TIFF_FILE_H

#include "data/error.h"

#include <tiffio.h>

struct tiff_file {
    TIFF *tiff;
    char complaint[256]; /* libtiff's first error, if any */
};

/* `tiff` is NULL if that failed. The structure must not move while the file is open. */
void tiff_file_open(struct tiff_file *file, const char *path, const char *mode);
void tiff_file_close(struct tiff_file *file);

#endif
