/* One job run with several exchange settings, and on one device for reference. */
#ifndef RECON_STUDY_COMPARISON_H
#define RECON_STUDY_COMPARISON_H

#include "recon/reconstruct.h"

struct trial {
    const struct strategy *strategy;
    enum sync sync;
    enum contexts contexts;
    bool usable;
    struct error reason; /* if it is not */

    struct iteration_times times;
    int64_t bytes;          /* in an iteration */
    double residual;        /* of the last iteration */
    double difference;      /* from one device, relative L2 */
    struct outcome outcome; /* without its volume */
};

struct comparison {
    struct trial reference, *trials;
    int trial_count;
};

/* What to hold fixed; the rest is varied. */
struct restriction {
    bool strategy, sync, contexts;
};

/* A setting that the devices cannot do becomes a trial that is not usable. If all are so, the
 * comparison is refused. */
sartre_status compare(const struct problem *problem, const struct method *method,
                      const struct hardware *hardware, struct restriction restriction,
                      const struct notes *progress, struct comparison *comparison,
                      struct error *error);
void comparison_free(struct comparison *comparison);

#endif
