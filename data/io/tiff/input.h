/* What finding a TIFF's pages and reading them share. Private to tiff_*.c. */
#ifndef DATA_IO_TIFF_INPUT_H
#define DATA_IO_TIFF_INPUT_H

#include "data/image.h"
#include "data/io/tiff/file.h"
#include "data/io/tiff/read.h"
#include "data/io/tiff/samples.h"

struct tiff_format {
    uint32_t width, height; /* as stored */
    uint16_t bits, channels, photometric, planar;
    bool inverted; /* integers of which the least is white */

    /* From the Orientation. The flips are of the upright image, so they follow the transposing. */
    bool transposed, rows_flipped, columns_flipped;
    int columns, rows; /* of the upright image */
    sample_reader *read;
};

/* At the directory with this offset, or with 0 at the first. */
sartre_status tiff_open_input(struct tiff_file *file, const char *path, uint64_t directory,
                              struct error *error);

/* Of the current directory. Refuses what is not a grey image. */
sartre_status tiff_read_format(TIFF *tiff, const struct page *page, struct tiff_format *format,
                               struct error *error);

/* What follows `key` in a description that ImageJ could have written, or "". */
const char *tiff_imagej_value(TIFF *tiff, const char *key);

/* What the description of the current directory says of the pages' axes. */
struct page_axes tiff_read_axes(TIFF *tiff, const struct tiff_format *format);

/* The pages that the description counts, if they may lack directories of their own, or 0. */
long tiff_promised_pages(TIFF *tiff);

/* The refusal, with libtiff's complaint. */
sartre_status tiff_damaged(const char *path, const struct tiff_file *file, struct error *error);

#endif
