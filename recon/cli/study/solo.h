/* One GPU's part of a job for several, run alone by the job's real code, and timed. */
#ifndef RECON_CLI_STUDY_SOLO_H
#define RECON_CLI_STUDY_SOLO_H

#include "exchange/model/rehearsal.h"
#include "recon/job/run/run.h"

/* Seconds on the host's clock. */
struct solo {
    double opening; /* until it reads the first ray */
    double start;   /* from then until it could iterate, or has finished FBP */
    double reading; /* the part of that in which the host was reading */
    double saving;
    int64_t bytes_read, bytes_saved;
};

/* Runs on the hardware's first device, and leaves the rounds of one iteration in the log. */
sartre_status solo_run(struct run run, int gpus, int worker, struct solo *solo,
                       struct round_log *log, struct error *error);

#endif
