/* Volumes at a glance: their middle slices side by side in a grey PNG, above a scale bar. */
#ifndef DATA_IO_PREVIEW_PICTURE_H
#define DATA_IO_PREVIEW_PICTURE_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

/* The three slices through the middle of a volume, turned as they are to be looked at. In each
 * plane, the first axis of its name runs to the right, and the second upwards. */
enum { PLANE_XY, PLANE_XZ, PLANE_YZ, PLANE_COUNT };

struct sections {
    struct image planes[PLANE_COUNT]; /* of one page each */
    int count;                        /* 1 for a volume of one page, which has no side views */
};

/* A writer that cuts the sections from the pages it gets. The sections must start as zeros. */
struct page_writer sections_writer(struct sections *sections);

void sections_free(struct sections *sections);

/* A grey window that outliers do not spoil: from the 0.5th percentile of the finite values to the
 * 99.5th, or where these are equal, from the least to the largest. */
sartre_status sections_window(const struct sections *sections, float *low, float *high,
                              struct error *error);

struct panel_row {
    const struct sections *sections;
    float low, high; /* black and white; if they are equal, sections_window chooses them */
};

/* A PNG file in memory. The caller frees the bytes. */
struct picture {
    void *bytes;
    size_t size;
};

/* Draws a row of panels for each of `count` volumes on this grid. All panels have one scale, at
 * which the volume's longest side is about 256 to 512 pixels. The grid's lengths are in mm or, if
 * `in_pixels`, in detector pixels. */
sartre_status picture_create(struct picture *picture, const struct panel_row *rows, int count,
                             const struct grid *grid, bool in_pixels, struct error *error);

#endif
