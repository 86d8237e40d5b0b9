/* Rays and volumes on their way between the host and all of a team's slabs. */
#ifndef RECON_TRANSFER_H
#define RECON_TRANSFER_H

#include "recon/team.h"

/* Loads the measured rays into empty slabs, and scales all slabs to suit them and voxels of up to
 * `largest`. `energy` is the sum of measured^2. */
sartre_status team_load_rays(struct team *team, const struct page_reader *projections,
                             double largest, double *energy, struct error *error);

/* A volume smaller than the team's grid is its middle, both ways. Each rank reads and
 * writes only its own slices, and the ranks write in turn. */
sartre_status team_load_volume(struct team *team, struct page_reader volume, struct error *error);
sartre_status team_save_volume(struct team *team, const struct grid *grid,
                               const struct page_writer *writer, struct error *error);

#endif
