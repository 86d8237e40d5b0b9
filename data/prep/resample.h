/* The projectors interpolate between neighbouring pixels and voxels, so they alias unless the two
 * are about the same size. This brings the pixels to the voxels' size. */
#ifndef DATA_PREP_RESAMPLE_H
#define DATA_PREP_RESAMPLE_H

#include "data/geometry/geometry.h"
#include "data/stream.h"

/* One axis of the detector: new pixel i is centred on old position first + i * step. */
struct axis {
    int old_count, count;
    double first, step;
};

struct resampling {
    struct page_reader from;
    struct axis columns, rows;
};

/* Bins or supersamples the detector by whole factors if that is needed, and returns whether it did.
 * It then changes the geometry and wraps the reader, which `job` must outlive. */
bool resample_for_grid(struct resampling *job, struct page_reader *projections,
                       struct geometry *geometry, const struct grid *grid);

/* Like resample_for_grid, but to the means of `bin` x `bin` pixels. */
void resample_by_binning(struct resampling *job, struct page_reader *projections,
                         struct geometry *geometry, int bin);

/* Wraps another reader as `original` has wrapped the projections, if it has. */
void resample_alike(struct resampling *job, const struct resampling *original,
                    struct page_reader *reader);

#endif
