/* What `compare` works out: one job run with several exchange settings and on one device, and a
 * prediction for more devices. */
#ifndef RECON_CLI_STUDY_TRIALS_H
#define RECON_CLI_STUDY_TRIALS_H

#include "exchange/model/link_model.h"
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

enum { MAX_PREDICTED_GPUS = 16, MAX_LINKS = 8 };

/* How an iteration would scale over several GPUs: measured kernel times and the plan's real byte
 * counts, put through the link model. Nothing here is a measurement of several GPUs. */
struct prediction {
    /* The caller sets the first three members. */
    struct link links[MAX_LINKS];
    int link_count;
    double slowdown; /* multiplies the kernel times, to stand for a slower GPU */

    int gpu_count;
    struct scaling {
        int64_t bytes;         /* exchanged in an iteration */
        double kernel_seconds; /* an iteration of the slowest slab, as measured */
        double seconds[MAX_LINKS][PATH_COUNT];
    } scaling[MAX_PREDICTED_GPUS]; /* [GPUs - 1] */
};

/* Every GPU is taken to be like the hardware's first device. */
sartre_status predict(const struct problem *problem, int subsets, const struct hardware *hardware,
                      struct prediction *prediction, struct error *error);

#endif
