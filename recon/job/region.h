/* --origin: a grid whose middle is off the axis.
 *
 * An iterative algorithm must solve for the whole object, which stands round the axis. Margins of
 * equal width round the region would take up to four times the voxels, and might reach the source.
 * So the problem's grid is then as wide as the whole volume's, and the region is cut out of
 * the result. */
#ifndef RECON_JOB_REGION_H
#define RECON_JOB_REGION_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

struct grid_region {
    struct grid grid; /* of the volume that is written */
    int column, row;  /* of its first voxel, in a slice of the problem's grid */
    struct page_writer to;
    struct page_reader from;
    int columns; /* of the problem's grid, for the reader */
};

/* Moves the grid, which is the region's, so that its middle is at (x, y). With `on_axis` it then
 * becomes the whole volume's grid, which is `width` voxels wide, or more if the region needs it. */
sartre_status region_place(struct grid_region *region, const double middle[2], int width,
                           bool on_axis, struct geometry *geometry, struct grid *grid,
                           struct error *error);

/* A writer of the problem's grid that passes the region on. The region must outlive it. */
struct page_writer region_writer(struct grid_region *region, struct page_writer to);

/* A reader of the problem's grid, with a volume in the region and zeros round it. */
struct page_reader region_reader(struct grid_region *region, const struct grid *grid,
                                 struct page_reader from);

#endif
