/* Projection of a whole volume, and its transpose, on the devices. */
#ifndef RECON_PROJECT_H
#define RECON_PROJECT_H

#include "recon/team.h"

/* `volume` has the grid's size, is in 1/mm and is finite. Creates `projections`. */
sartre_status project(const struct image *volume, const struct grid *grid,
                      const struct geometry *geometry, const struct hardware *hardware,
                      struct image *projections, struct usage *usage, struct error *error);

/* The same, into an image that is there. */
sartre_status project_into(const struct image *volume, const struct grid *grid,
                           const struct geometry *geometry, const struct hardware *hardware,
                           struct image *projections, struct usage *usage, struct error *error);

enum transpose {
    TRANSPOSE_EXACT,       /* ART's */
    TRANSPOSE_INTERPOLATED /* SART's, which is faster and close to it on smooth data */
};

/* Rays that are NaN count as 0. */
sartre_status backproject(const struct image *projections, const struct geometry *geometry,
                          const struct grid *grid, enum transpose transpose,
                          const struct hardware *hardware, const struct page_writer *volume,
                          struct error *error);

/* The subsets for a plan of one pass, and that pass. See projector_add_rays. */
int batches_for(const struct geometry *geometry);
sartre_status team_backproject(struct team *team, const struct page_reader *projections,
                               enum rule rule, double factor, struct error *error);

#endif
