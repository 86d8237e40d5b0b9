/* Who hears of a job's messages and progress. Zeros are nobody. */
#ifndef RECON_JOB_RUN_OBSERVER_H
#define RECON_JOB_RUN_OBSERVER_H

#include "data/error.h"

#include <stdbool.h>

struct observer {
    struct notes notes;
    sartre_progress_handler *progress;
    void *context;
    const atomic_bool *cancelled; /* NULL, or a flag by which another thread stops the job */
};

/* Tells the progress, and returns whether the observer wants to cancel. */
static inline bool observer_cancels(const struct observer *observer, sartre_progress progress)
{
    return observer->progress && observer->progress(observer->context, &progress) != 0;
}

#endif
