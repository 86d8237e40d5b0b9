/* How an iteration would scale over several GPUs: measured kernel times and the plan's real byte
 * counts, put through the link model. Nothing here is a measurement of several GPUs. */
#ifndef RECON_CLI_STUDY_PREDICT_H
#define RECON_CLI_STUDY_PREDICT_H

#include "exchange/model/link_model.h"
#include "recon/job/run/run.h"

enum { MAX_PREDICTED_GPUS = 16, MAX_LINKS = 8 };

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
