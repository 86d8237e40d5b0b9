/* Arrays on their way between the host and the slabs. Each rank reads and writes only what its own
 * slabs hold. A volume that is smaller than the operator's grid is its middle. */
#ifndef RECON_OPERATOR_TRANSFER_H
#define RECON_OPERATOR_TRANSFER_H

#include "partition/memory/rays.h"
#include "recon/operator/operator.h"

/* Reads line integrals into measured_array. `energy` is the sum of its squares. */
sartre_status operator_load_measured(struct linear_operator *op,
                                     const struct page_reader *projections, double *energy,
                                     struct error *error);

/* Any array, with its values as they are on the devices. A page is a slice, or a view. */
sartre_status operator_load(struct linear_operator *op, const struct array *array,
                            const struct page_reader *pages, struct error *error);

/* The reverse, from all workers at once. A slice comes whole. Of a view, each row comes once,
 * unless it misses the grid. */
sartre_status operator_dump(struct linear_operator *op, const struct array *array,
                            struct row_writer writer, struct error *error);

/* Gives the writer the middle of volume_array, in order. The ranks write in this many turns,
 * which they take in rotation, or with 0 in one each. */
sartre_status operator_save_volume(struct linear_operator *op, const struct grid *window,
                                   const struct page_writer *writer, int turns,
                                   struct error *error);

/* Adds to volume_array the transpose of line integrals that are not kept, each subset as it
 * arrives. */
sartre_status operator_add_rays(struct linear_operator *op, const struct page_reader *projections,
                                struct error *error);

/* The same for filtered backprojection, of the `filtering` that was demanded. */
sartre_status operator_add_filtered(struct linear_operator *op, struct error *error);

/* Puts the line integrals through volume_array, as operator_dump would. */
sartre_status operator_put_projections(struct linear_operator *op, double largest,
                                       struct row_writer writer, struct error *error);

#endif
