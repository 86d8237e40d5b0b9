/* What is behind a sartre_job. */
#ifndef RECON_API_HANDLE_H
#define RECON_API_HANDLE_H

#include "recon/job/options.h"

#include <locale.h>

struct sartre_job {
    struct paths words, inputs; /* the settings, as "--name=value", and those of "input" */
    struct table views;         /* a line of angles or vectors for each, or none */
    struct observer observer;
    locale_t callers; /* during a call */
    json_t *used;     /* the settings of the last reconstruction, if it succeeded */
    struct error error;
};

/* Calls `task` with the job's options, and with numbers in the C locale. `projections` is the
 * caller's array, or NULL if the call is on files. */
typedef sartre_status handle_task(sartre_job *job, struct options *options, void *context);
sartre_status handle_run(sartre_job *job, const struct image *projections, handle_task *task,
                         void *context);

#endif
