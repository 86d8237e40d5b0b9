/* Writing float32 or 16-bit TIFFs that ImageJ opens at the right scale. */
#ifndef DATA_IO_TIFF_WRITE_H
#define DATA_IO_TIFF_WRITE_H

#include "data/image.h"
#include "data/io/tiff/file.h"

#include <stdbool.h>

/* What a file says about its pixels. */
struct tiff_scale {
    double pixel, spacing;  /* within a page, and from page to page; 0 if there is none */
    bool in_pixels;         /* those two are in detector pixels, and not in mm */
    const char *value_unit; /* optional */
    double low, high;       /* the range to display, which 16 bits also span; else it may be NaN */
    bool sixteen_bits;
    const char *settings; /* optional: one line of ASCII, for tiff_read_settings */
};

struct tiff_writer {
    struct tiff_file file;
    const char *name; /* for messages */
    int written, pages;
    int64_t start; /* the offset of the first pixel */
    struct tiff_scale scale;
};

/* Lays out a file for an image of this shape, as BigTIFF if it needs that. */
sartre_status tiff_begin(struct tiff_writer *writer, const char *path, const char *name,
                         const struct image *shape, const struct tiff_scale *scale,
                         struct error *error);

/* Takes up a file that has been begun, for `count` pages from `first` on. The
 * writer must have its name and its scale. */
sartre_status tiff_reopen(struct tiff_writer *writer, const char *path, int first, int count,
                          struct error *error);

/* Adds the values that lie below and above the range of a 16-bit scale. */
void tiff_count_clipped(const struct tiff_scale *scale, const struct image *pages,
                        int64_t clipped[2]);

/* Writes the next pages. The last completes the file, which the caller then closes. */
sartre_status tiff_append(struct tiff_writer *writer, const struct image *pages,
                          struct error *error);

#endif
