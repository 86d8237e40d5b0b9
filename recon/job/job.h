/* A reconstruction as the options describe it: of the user's scan or, with no input, of a phantom.
 */
#ifndef RECON_JOB_JOB_H
#define RECON_JOB_JOB_H

#include "data/phantom/phantom.h"
#include "data/prep/consistency/consistency.h"
#include "data/prep/consistency/pose.h"
#include "data/prep/consistency/steady.h"
#include "data/prep/coverage.h"
#include "recon/checkpoint/start.h"
#include "recon/job/framing.h"
#include "recon/job/metal.h"
#include "recon/job/outputs.h"
#include "recon/job/run/run.h"
#include "recon/job/units.h"
#include "recon/job/weight_readers.h"

struct job {
    struct scan_source source;
    struct scan scan;
    struct phantom phantom;
    struct image simulated;
    struct sequence start_files;
    struct converted start;
    struct checkpoint_start saved_start; /* its path is empty unless --init names a checkpoint */
    struct view_window middle_part;
    struct steadying steadying; /* of the rays in which the geometry is sought */
    struct bands bands;         /* in which the geometry is sought; none until they are needed */
    struct centering centering; /* its centre is NaN unless it was looked for */
    bool reversed, found_range;
    enum angle_unit found_unit; /* unstated, unless the data overruled the usual one */
    bool in_pixels;             /* and not in mm: see units.h */
    struct cancellable cancellable;
    struct corrector corrector;
    struct framing framing;
    struct resampling resampling;
    bool sought_body; /* whether --object-width was in effect */
    struct body body;
    struct coverage coverage;
    struct metal metal;
    struct selection selection;
    struct weight_readers weight_readers;
    struct problem problem;
    struct method method;
    struct hardware hardware;
    struct outputs outputs;
};

/* Checks all that it can, and claims the outputs, before it reads the first pixel. */
sartre_status job_open(struct job *job, const struct options *options,
                       const char *const paths[OUT_COUNT], struct error *error);

/* Only the first steps of that, which need no device. The problem gets the corrected rays of the
 * rows within --crop, and no grid that could be used. */
sartre_status job_read(struct job *job, const struct options *options, struct error *error);
void job_close(struct job *job);

/* The job as a run, with no writer and no checkpoints. */
static inline struct run job_as_run(const struct job *job, struct observer observer)
{
    return (struct run){&job->problem, &job->method, &job->hardware, observer,
                        .in_pixels = job->in_pixels};
}

/* Opens, runs and delivers a job. The volume goes to --output, to `writer`, or to both. After a
 * success, `report`, unless it is NULL, gets what --report would hold, which the caller releases.
 */
sartre_status job_execute(const struct options *options, const struct page_writer *writer,
                          json_t **report, struct error *error);

/* The settings that repeat the job: strings, or lists of them for paths that may be repeated.
 * The member "stated" is the same for only what the user gave. */
json_t *settings_of(const struct job *job, const struct options *options);

/* Only the options that were given, without the inputs. */
json_t *settings_given(const struct options *options);

#endif
