/* Denoising by total variation: the volume becomes the x that minimises
 * |x - volume|^2 / 2 + weight * sum |grad x|, with differences from voxel to voxel. */
#ifndef RECON_SMOOTH_H
#define RECON_SMOOTH_H

#include "recon/team.h"

/* Takes the plan's number of steps, and goes on from where the last call left off. The weight is in
 * 1/mm. */
sartre_status smooth_slabs(struct team *team, struct worker *worker, double weight,
                           struct update limits, struct error *error);

#endif
