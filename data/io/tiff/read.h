/* Reading the pages of grey TIFFs as float32. */
#ifndef DATA_IO_TIFF_READ_H
#define DATA_IO_TIFF_READ_H

#include "data/error.h"
#include "data/span.h"

struct page {
    const char *path;
    uint64_t directory; /* its offset in the file */
    int following;      /* if not 0: it has no directory, and is this many images after that one */
    uint16_t orientation; /* of the file's first page, or 0. It holds for a page that has none */
    double offset, step;  /* if the step is not 0: a sample stands for offset + step * sample */
};

/* How a file's description arranges its pages. An axis that it lacks counts 1. */
struct page_axes {
    const char *path;
    double channels;
    double length;  /* of the longest other axis, such as z or time */
    double repeats; /* the product of the remaining ones */
};

/* Pages of one size, upright whatever their Orientation, from one file or many. */
struct pages {
    struct page *list;
    int count, capacity;
    int width, height;
    double voxel;          /* mm, if the first page records it as ImageJ does */
    struct page_axes axes; /* of the file with the most channels and repeats */
    const char *inverted;  /* the first file whose integers count down from white, or NULL */
    double voxel_pixels;   /* in its place, in detector pixels, if the values are per pixel */
};

/* Appends the file's full-size pages, reading no pixels. `path` must outlive them. */
sartre_status tiff_index(const char *path, struct pages *pages, struct error *error);
void pages_free(struct pages *pages);

/* Refuses pages that interleave several channels of a stack. */
sartre_status pages_check_channels(const struct pages *pages, struct error *error);

/* Refuses pages that are not one series of views or, with `sinograms`, of detector rows. */
sartre_status pages_check_series(const struct pages *pages, bool sinograms, struct error *error);

/* Row `rows.first + i` goes to values + i * stride. */
sartre_status tiff_read_page(const struct page *page, struct span rows, int width, float *values,
                             int64_t stride, struct error *error);

/* The line that the file was written with as tiff_scale's settings. The caller frees it. */
sartre_status tiff_read_settings(const char *path, char **settings, struct error *error);

#endif
