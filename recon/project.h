/* Forward projection of a volume, on the devices. */
#ifndef RECON_PROJECT_H
#define RECON_PROJECT_H

#include "recon/team.h"

/* `volume` has the grid's size, is in 1/mm and is finite. Creates `projections`. */
sartre_status project(const struct image *volume, const struct grid *grid,
                      const struct geometry *geometry, const struct hardware *hardware,
                      struct image *projections, struct usage *usage, struct error *error);

#endif
