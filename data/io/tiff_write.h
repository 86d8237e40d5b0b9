/* Writing float32 TIFFs that ImageJ opens at the right scale. */
#ifndef DATA_IO_TIFF_WRITE_H
#define DATA_IO_TIFF_WRITE_H

#include "data/image.h"
#include "data/span.h"

/* What a file says about its pixels. */
struct tiff_scale {
    double pixel, spacing;  /* mm within a page, and from page to page; 0 if there is none */
    const char *value_unit; /* optional */
    float low, high;        /* the range to display */
};

/* Writes some pages of the image, as BigTIFF if they need it. Messages call the file `name`. */
sartre_status tiff_write(const char *path, const char *name, const struct image *image,
                         struct span pages, const struct tiff_scale *scale, struct error *error);

#endif
