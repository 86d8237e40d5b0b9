/* Who hears of a job's messages and progress. Zeros are nobody. */
#ifndef RECON_JOB_LISTENER_H
#define RECON_JOB_LISTENER_H

#include "data/error.h"

#include <stdbool.h>

struct listener {
    struct notes notes;
    sartre_progress_handler *progress;
    void *context;
};

static inline bool listener_cancels(const struct listener *listener, sartre_progress progress)
{
    return listener->progress && listener->progress(listener->context, &progress) != 0;
}

#endif
