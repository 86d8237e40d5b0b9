/* What a job tells its listener: the plan, and how far it has got. */
#ifndef RECON_JOB_PROGRESS_H
#define RECON_JOB_PROGRESS_H

#include "recon/job/job.h"

/* The scan, the grid, the method, and each device's part, as lines of the summary. */
void progress_tell_plan(const struct notes *notes, const struct job *job,
                        const struct usage *usage);

/* Starts with a job and a listener. */
struct progress {
    const struct job *job;
    const struct listener *listener;
    int chunk, chunks;
};

/* It lasts as long as `progress`. */
struct monitor progress_monitor(struct progress *progress);

#endif
