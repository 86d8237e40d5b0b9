/* All of the solver's state, to and from a checkpoint. With no folder, these functions do nothing.
 */
#ifndef RECON_SAVING_H
#define RECON_SAVING_H

#include "recon/checkpoint/file.h"
#include "recon/identity.h"
#include "recon/pace.h"

/* Starts as zeros, and must not move. */
struct saver {
    struct saving settings;
    const struct method *method;
    struct checkpoint checkpoint;
    struct identity identity;
    bool resuming, has_saved;
    double last_time;
};

/* Margins that were found from the data are those of the checkpoint, if the run resumes one that
 * has room for the grid. Whatever is wrong with it shows when it is opened. */
void saving_recall_margins(const struct saving *settings, const struct method *method,
                           const struct grid *grid, struct margins *margins);

/* Refuses a checkpoint that is damaged or of another job, as far as that shows before
 * the rays are read. They must then be read through `projections`. */
sartre_status saver_open(struct saver *saver, const struct saving *settings,
                         const struct problem *problem, const struct method *method,
                         struct page_reader *projections, struct error *error);

/* After the rays: restores the slabs, the pace and the iterations so far, if it is resuming. */
sartre_status saver_restore(struct saver *saver, struct team *team, struct pace *pace,
                            struct iteration *iterations, struct error *error);

/* After each iteration: saves if that is due, or no other follows. A checkpoint that cannot be
 * written is no failure: a warning says so, and the last one stays. */
sartre_status saver_update(struct saver *saver, struct team *team, const struct pace *pace,
                           const struct iteration *iterations, bool cancelled, struct error *error);
void saver_close(struct saver *saver);

#endif
