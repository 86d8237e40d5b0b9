/* What finding a TIFF's pages and reading them share. Private to those two. */
#ifndef DATA_IO_TIFF_INPUT_H
#define DATA_IO_TIFF_INPUT_H

#include "data/image.h"
#include "data/io/tiff_file.h"
#include "data/io/tiff_read.h"
#include "data/io/tiff_samples.h"

struct tiff_format {
    uint32_t width, height;
    uint16_t bits, channels, photometric, planar;
    sample_reader *read;
};

sartre_status tiff_open_input(struct tiff_file *file, const char *path, struct error *error);

/* Of the current directory. Refuses what is not a grey image. */
sartre_status tiff_read_format(TIFF *tiff, const char *path, struct tiff_format *format,
                               struct error *error);

/* The refusal, with libtiff's complaint. */
sartre_status tiff_damaged(const char *path, const struct tiff_file *file, struct error *error);

#endif
