/* What the library's functions share: the job behind a sartre_job, and the caller's arrays. */
#ifndef RECON_API_HANDLE_H
#define RECON_API_HANDLE_H

#include "recon/job/options.h"

#include <locale.h>

struct sartre_job {
    struct paths words, inputs; /* the settings, as "name=value", and those of "input" */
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

/* Only one of the two is written. */
struct callers_arrays {
    struct image projections, volume;
};

struct callers_arrays arrays_of(const float *projections, sartre_shape scan, const float *volume,
                                sartre_shape grid);

/* Refuses shapes that cannot be, and options that are for files. The volume's shape becomes --size.
 */
sartre_status arrays_take_shapes(struct options *options, const struct callers_arrays *arrays,
                                 struct error *error);

/* Refuses arrays that are NULL, or that overlap. Their shapes must have been checked. */
sartre_status arrays_check(const struct callers_arrays *arrays, struct error *error);

/* `names` ends with NULL. */
sartre_status refuse_given(const struct options *options, const char *const *names,
                           const char *reason, struct error *error);

#endif
