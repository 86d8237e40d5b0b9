/* An operator for images on the host: any number of projections and backprojections, in mm. */
#ifndef RECON_OPERATOR_IMAGES_H
#define RECON_OPERATOR_IMAGES_H

#include "data/stream.h"
#include "recon/operator/operator.h"

/* Plans and opens it. */
sartre_status operator_for_images(struct linear_operator **opened, const struct hardware *hardware,
                                  const struct geometry *geometry, const struct grid *grid,
                                  struct error *error);

/* The images have the grid's shape and the scan's. A volume must be finite. */
sartre_status operator_project(struct linear_operator *op, const struct image *volume,
                               struct image *projections, struct error *error);

/* Rays that are NaN count as 0. */
sartre_status operator_backproject(struct linear_operator *op, const struct image *projections,
                                   struct image *volume, struct error *error);

#endif
