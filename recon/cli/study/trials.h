/* One job run with several exchange settings, and on one device for reference. */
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

/* Which of the hardware's settings to hold fixed. The others are varied. */
struct restriction {
    bool strategy, sync, contexts;
};

/* A setting that the devices cannot do becomes a trial that is not usable. If all are so, the
 * comparison is refused. */
sartre_status trials_run(const struct problem *problem, const struct method *method,
                         const struct hardware *hardware, struct restriction restriction,
                         const struct notes *progress, struct trials *trials, struct error *error);
void trials_free(struct trials *trials);

#endif
