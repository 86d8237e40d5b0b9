/* What the library's functions share: the job behind a sartre_job, and the caller's arrays. */
#ifndef RECON_API_HANDLE_H
#define RECON_API_HANDLE_H

#include "recon/job/options.h"

#include <locale.h>

/* The settings for which sartre_set_array takes an array. */
enum loan { LOAN_FLATS, LOAN_DARKS, LOAN_START, LOAN_WEIGHTS, LOAN_COUNT };

struct sartre_job {
    struct paths words, inputs;     /* the settings, as "name=value", and those of "input" */
    struct table views;             /* a line of angles or vectors for each, or none */
    struct image loans[LOAN_COUNT]; /* zeros where there is none */
    struct observer observer;
    atomic_bool cancelled;
    locale_t callers; /* during a call */
    json_t *used;     /* the settings of the last reconstruction, if it succeeded */
    char *report;
    struct error error;
};

/* Calls `task` with the job's options, and with numbers in the C locale. `projections` is the
 * caller's array, or NULL if the call is on files. */
typedef sartre_status handle_task(sartre_job *job, struct options *options, void *context);
sartre_status handle_run(sartre_job *job, const struct image *projections, handle_task *task,
                         void *context);

/* Takes the JSON over as the job's report. NULL means that memory ran out. */
sartre_status handle_report(sartre_job *job, json_t *report);

/* A call that reports begins with this, so that no failure leaves an old report. It takes NULL. */
void handle_clear_report(sartre_job *job);

/* An array that the caller allocates once its shape is known. */
struct new_array {
    struct image image; /* first, so that writer_over's functions can take the whole */
    sartre_allocator *allocator;
    void *context;
};

sartre_status new_array_create(struct new_array *array, struct image shape, struct error *error);
struct page_writer new_array_writer(struct new_array *array);

/* Only one of the two is written. */
struct callers_arrays {
    struct image projections, volume;
};

struct image image_over(const float *values, sartre_shape shape);
struct callers_arrays arrays_of(const float *projections, sartre_shape scan, const float *volume,
                                sartre_shape grid);

/* Refuses a job with no scan, with both an array and files, or whose array has no possible shape.
 */
sartre_status arrays_check_scan(const struct options *options, struct error *error);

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
