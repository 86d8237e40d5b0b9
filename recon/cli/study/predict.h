/* How a job would scale over several GPUs. Each GPU's part is run and timed alone on one device,
 * and a model puts the parts together. Nothing here is a measurement of several GPUs. */
#ifndef RECON_CLI_STUDY_PREDICT_H
#define RECON_CLI_STUDY_PREDICT_H

#include "exchange/model/rehearsal.h"
#include "recon/job/run/run.h"

enum { MAX_PREDICTED_GPUS = MAX_REHEARSED, MAX_LINKS = 8 };

/* The start is loading the rays and, if the method has one, FBP. Saving ends in the host's memory.
 */
enum stage { STAGE_SETUP, STAGE_OPENING, STAGE_START, STAGE_ITERATIONS, STAGE_SAVING, STAGE_COUNT };

extern const char *const stage_names[STAGE_COUNT];

struct prediction {
    /* The caller sets the members down to `iterations`. */
    struct link links[MAX_LINKS];
    int link_count;
    int only_gpus;        /* if set, only one GPU and this many are predicted */
    double slowdown;      /* multiplies the GPUs' times, to stand for slower ones */
    double setup_seconds; /* of finding the geometry and the method */
    int iterations;       /* 0 for FBP */

    int count;
    struct scaling {
        int gpus;
        int64_t bytes;                         /* exchanged in an iteration */
        double kernel_seconds;                 /* an iteration of the slowest GPU, as measured */
        double seconds[MAX_LINKS][PATH_COUNT]; /* of an iteration */
        struct whole_job {
            double stages[STAGE_COUNT], seconds; /* with the `pinned` exchange */
        } jobs[MAX_LINKS];
    } scaling[MAX_PREDICTED_GPUS]; /* from one GPU up */
};

/* Every GPU is taken to be like the hardware's first device. */
sartre_status predict(struct run run, const struct notes *progress, struct prediction *prediction,
                      struct error *error);

/* One GPU's time over that of all these together: in an iteration with `pinned`, or in the job. */
double iteration_efficiency(const struct prediction *prediction, int index, int link);
double job_efficiency(const struct prediction *prediction, int index, int link);

#endif
