/* What `compare` measures: one job run with several exchange settings, and on one device. */
#ifndef RECON_CLI_STUDY_TRIALS_H
#define RECON_CLI_STUDY_TRIALS_H

#include "recon/job/run/run.h"

struct trial {
    const struct strategy *strategy;
    enum sync sync;
    enum contexts contexts;
    bool usable;
    struct error reason; /* why it is not usable */

    struct iteration_times times;
    int64_t bytes;            /* in an iteration */
    double residual;          /* of the last iteration */
    double difference;        /* from one device, relative L2 */
    struct run_record record; /* without its volume */
};

struct trials {
    struct trial reference, *list;
    int count;
};

/* Varies the strategy and the contexts if the hardware leaves them open, and the sync unless it is
 * stated. A setting that the devices cannot do is not usable; if all are so, it is refused. */
sartre_status trials_run(const struct problem *problem, const struct method *method,
                         const struct hardware *hardware, bool sync_stated,
                         const struct notes *progress, struct trials *trials, struct error *error);
void trials_free(struct trials *trials);

#endif
