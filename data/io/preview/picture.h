/* Volumes at a glance: some of their slices in a grey PNG, with a scale bar and a grey scale.
 * Lengths are in mm or, if `in_pixels`, in detector pixels. */
#ifndef DATA_IO_PREVIEW_PICTURE_H
#define DATA_IO_PREVIEW_PICTURE_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

/* The three slices through the middle of a volume, turned as they are to be looked at. In each
 * plane, the first axis of its name runs to the right. In the first, y runs upwards. */
enum { PLANE_XY, PLANE_XZ, PLANE_YZ, PLANE_COUNT };

struct sections {
    struct image planes[PLANE_COUNT]; /* of one page each */
    int count;                        /* 1 for a volume of one page, which has no side views */
    bool z_is_up;
};

/* A writer that cuts the sections from the pages it gets. The sections must start as zeros. The
 * vertical ones stand as this scan's views do, with what their first row sees at the top. */
struct page_writer sections_writer(struct sections *sections, const struct geometry *scan);

void sections_free(struct sections *sections);

/* The values that become black and white. If they are equal, they are still to be chosen. */
struct grey_window {
    float low, high;
};

/* Chooses such a window so that outliers do not spoil it: from the 0.5th percentile of the images'
 * finite values to the 99.5th, or where these are equal, from the least to the largest. */
sartre_status grey_window_complete(struct grey_window *window, const struct image *images,
                                   int count, struct error *error);

/* A PNG file in memory. The caller frees the bytes. */
struct picture {
    void *bytes;
    size_t size;
};

struct panel_row {
    const struct sections *sections;
    struct grey_window window;
};

enum { MOST_PANEL_ROWS = 3 };

/* Draws a row of panels for each of `count` volumes on this grid. All panels have one scale, at
 * which the volume's longest side has 512 to 2,048 pixels. */
sartre_status picture_create(struct picture *picture, const struct panel_row *rows, int count,
                             const struct grid *grid, bool in_pixels, struct error *error);

struct sweep {
    const struct image *slices; /* page k has the centre first + k * step */
    double first, step;
    struct grey_window window;
};

/* Draws every slice under its centre, all in one window. */
sartre_status contact_sheet_create(struct picture *picture, const struct sweep *sweep, double voxel,
                                   bool in_pixels, struct error *error);

#endif
