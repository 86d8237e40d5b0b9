/* TIFFs made and read with libtiff alone, independently of the product's code. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include "data/io/files/file_set.h"
#include "tests/support.h"

#include <tiffio.h>

/* Zeros give little-endian grey float32, in strips of 5 rows, with no compression. */
struct tiff_style {
    const char *mode, *description;
    int format, bits, compression, channels, tile, orientation;
    bool colour, thumbnails, white_is_zero;
    bool no_alpha; /* the last of an even number of channels is not marked as alpha */
};

void save_styled(const char *path, const struct image *image, struct tiff_style style);
void save_tiff(const char *path, const struct image *image);
void save_page(const char *path, const struct image *image, int page);

/* Float32 only. The caller frees the image. */
struct image load_tiff(const char *path);

/* By the product's own reader, from this row on. */
sartre_status read_pages(const char *path, int first_row, struct image *image);

/* Whether the list names this file, by whatever path. */
bool paths_hold(const struct paths *paths, const char *path);

int count_entries(const char *folder); /* hidden ones too */

#endif
