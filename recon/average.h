/* With SYNC_ITERATION each slab runs a whole iteration alone. Then the voxels that several hold are
 * averaged, each slab weighted by its band's share of that voxel's backprojection weight.
 * In any other plan, these functions do nothing. */
#ifndef RECON_AVERAGE_H
#define RECON_AVERAGE_H

#include "recon/team.h"

/* Finds the shares. The slabs must be zeros, and are so again afterwards. */
sartre_status average_prepare(struct team *team, struct error *error);

sartre_status average_slabs(struct worker *worker, struct update limits, struct error *error);

/* Instead of an average, each slice becomes that of the slab that writes it out. */
sartre_status average_follow_owners(struct worker *worker, struct update limits,
                                    struct error *error);

#endif
