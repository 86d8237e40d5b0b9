/* A solver's state, to and from a checkpoint: the arrays and the numbers that it declared, and the
 * iterations so far. With no folder, these functions do nothing. */
#ifndef RECON_CHECKPOINT_CHECKPOINT_H
#define RECON_CHECKPOINT_CHECKPOINT_H

#include "recon/checkpoint/fingerprint.h"
#include "recon/checkpoint/folder.h"
#include "recon/solvers/solver.h"

/* Starts with the members above the gap, and must not move. */
struct checkpoint {
    struct checkpoint_folder *folder;
    struct solving *solving;
    struct iteration *iterations; /* room for all that the method may do */
    struct span chunk;            /* the slices that the chunk writes; empty for a whole job */
    int first_slice, grid_slices; /* the first that it solves, and the number in the whole job */
    int margin_slices;            /* that the whole job has at each end */

    struct checkpoint_file file;
    struct fingerprint fingerprint;
    bool resuming, has_saved;
    double last_time;
};

/* Refuses a checkpoint that is damaged or of another job, as far as that shows before the rays are
 * read. They must then be read through `projections`, and any weights through `weights`. */
sartre_status checkpoint_prepare(struct checkpoint *checkpoint, const struct problem *problem,
                                 struct page_reader *projections, struct page_reader *weights,
                                 struct error *error);

/* Follows the reading of the rays. If the run is resuming, it restores the state. */
sartre_status checkpoint_restore(struct checkpoint *checkpoint, struct error *error);

/* Follows each iteration, and saves if that is due or no other follows. A checkpoint that cannot be
 * written is no failure: a warning says so, and the last one stays. */
sartre_status checkpoint_update(struct checkpoint *checkpoint, bool cancelled, struct error *error);
void checkpoint_free(struct checkpoint *checkpoint);

#endif
