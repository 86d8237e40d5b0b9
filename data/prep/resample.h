/* The projectors interpolate between neighbouring pixels and voxels, so they alias unless the two
 * are about the same size. This brings the pixels to the voxels' size. */
#ifndef DATA_PREP_RESAMPLE_H
#define DATA_PREP_RESAMPLE_H

#include "data/geometry.h"
#include "data/image.h"

/* Bins or supersamples the detector by whole factors, where it is needed. Changes both arguments.
 */
sartre_status resample_for_grid(struct image *projections, struct geometry *geometry,
                                const struct grid *grid, const struct notes *notes,
                                struct error *error);

#endif
