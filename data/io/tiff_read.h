/* Reading the pages of grey TIFFs as float32. */
#ifndef DATA_IO_TIFF_READ_H
#define DATA_IO_TIFF_READ_H

#include "data/error.h"
#include "data/span.h"

struct page {
    const char *path;
    uint64_t directory;  /* its offset in the file */
    int following;       /* if not 0: it has no directory, and is this many images after that one */
    double offset, step; /* if the step is not 0: a sample stands for offset + step * sample */
};

/* Pages of one size, from one file or many. */
struct pages {
    struct page *list;
    int count, capacity;
    int width, height;
    double voxel;        /* mm, if the first page records it as ImageJ does */
    double voxel_pixels; /* in its place, in detector pixels, if the values are per pixel */
};

/* Appends the file's full-size pages, reading no pixels. `path` must outlive them. */
sartre_status tiff_index(const char *path, struct pages *pages, struct error *error);
void pages_free(struct pages *pages);

/* Row `rows.first + i` goes to values + i * stride. */
sartre_status tiff_read_page(const struct page *page, struct span rows, int width, float *values,
                             int64_t stride, struct error *error);

/* The line that the file was written with as tiff_scale's settings. The caller frees it. */
sartre_status tiff_read_settings(const char *path, char **settings, struct error *error);

#endif
