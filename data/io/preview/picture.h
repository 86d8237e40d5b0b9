/* Volumes at a glance: their middle slices side by side in a grey PNG, above a scale bar. */
#ifndef DATA_IO_PREVIEW_PICTURE_H
#define DATA_IO_PREVIEW_PICTURE_H

#include "data/geometry/geometry.h"
#include "data/metrics/sections.h"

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
