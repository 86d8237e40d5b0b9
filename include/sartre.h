/* Sartre: CT reconstruction by ART, SART and FBP on OpenCL devices.
 *
 * Lengths are in mm, angles in degrees and volumes in 1/mm. A job is for one thread at a time, and
 * any number of jobs may run at once. A call needs 1 MiB of stack. The library never prints, exits
 * or handles a signal, though an OpenCL driver may.
 *
 * Later releases may add functions, settings and enumerators, and members at the end of
 * sartre_progress. What is here stays, but the messages' words and the results' last digits may
 * change. */
#ifndef SARTRE_H
#define SARTRE_H

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Of this header, and of the library that is running. */
#define SARTRE_VERSION "0.2.0"
const char *sartre_version(void);

/* How a call ended. */
typedef enum sartre_status {
    SARTRE_OK = 0,
    SARTRE_FAILED = 1,    /* a device, the disk or the memory gave out */
    SARTRE_BAD_INPUT = 2, /* wrong usage or unusable input */
    SARTRE_CANCELLED = 3  /* by the progress handler, or by sartre_cancel */
} sartre_status;

/* A scan, an algorithm and the devices, as a set of settings. It can run any number of times. */
typedef struct sartre_job sartre_job;

/* NULL if memory ran out. The other functions take NULL too, and those with a status then fail. */
sartre_job *sartre_create(void);
void sartre_destroy(sartre_job *job);

/* One line on why the last call with a status failed, or "". It lasts until the next such call. */
const char *sartre_error(const sartre_job *job);

/* The settings are "input" and the options of `sartre reconstruct`, without their dashes: "beam"
 * can be "cone", and a switch "true". A value replaces the last one, except that "input", "flats"
 * and "darks" add up. NULL restores the default. All arguments are copied. */
sartre_status sartre_set(sartre_job *job, const char *name, const char *value);
sartre_status sartre_set_number(sartre_job *job, const char *name, double value);

/* An angle for each view; or 12 numbers for each, as in ASTRA's cone_vec and parallel3d_vec. Each
 * call replaces the last of either, and NULL restores the default. */
sartre_status sartre_set_angles(sartre_job *job, const double *degrees, int views);
sartre_status sartre_set_vectors(sartre_job *job, const double *vectors, int views);

/* Of an array that is stored [page][row][column]. In projections a page is a view of line
 * integrals, and NaN leaves a ray out. In a volume it is a slice along +z, whose row 0 is the
 * largest y. */
typedef struct sartre_shape {
    int columns, rows, pages;
} sartre_shape;

/* The shapes give the detector, the number of views and the grid. The second array is overwritten,
 * and after a failure holds nothing of use. Arrays that overlap are refused. */
sartre_status sartre_reconstruct(sartre_job *job, const float *projections, sartre_shape scan,
                                 float *volume, sartre_shape grid);
sartre_status sartre_project(sartre_job *job, const float *volume, sartre_shape grid,
                             float *projections, sartre_shape scan);

/* An array in place of the files of "flats", "darks", "init" or "ray-weights". It is not copied, so
 * it must last until the setting is changed or the job destroyed. sartre_set(job, name, NULL) ends
 * it. */
sartre_status sartre_set_array(sartre_job *job, const char *name, const float *values,
                               sartre_shape shape);

/* The transpose of sartre_project. */
sartre_status sartre_backproject(sartre_job *job, const float *projections, sartre_shape scan,
                                 float *volume, sartre_shape grid);

/* The same pair for many calls: the devices stay open and the kernels built. An operator takes the
 * job's settings as they are when it opens, and may outlive the job. It is for one thread at a
 * time. If it cannot open, `opened` becomes NULL and the job has the message. */
typedef struct sartre_operator sartre_operator;
sartre_status sartre_operator_open(sartre_job *job, sartre_shape scan, sartre_shape grid,
                                   sartre_operator **opened);
void sartre_operator_close(sartre_operator *pair);

/* The arrays have the shapes that it was opened with. Bad input leaves the operator usable, but
 * after SARTRE_FAILED it is best closed. sartre_operator_error is its sartre_error. */
sartre_status sartre_operator_project(sartre_operator *pair, const float *volume,
                                      float *projections);
sartre_status sartre_operator_backproject(sartre_operator *pair, const float *projections,
                                          float *volume);
const char *sartre_operator_error(const sartre_operator *pair);

/* From "input" to "output", as `sartre reconstruct` does. */
sartre_status sartre_reconstruct_files(sartre_job *job);

/* The next four work out the shape of their result. They then call the allocator once, on the
 * calling thread, and fill the array that it returns. That stays the caller's, and NULL makes the
 * call fail. */
typedef float *sartre_allocator(void *context, sartre_shape shape);

/* These two take the scan from "input" if `projections` is NULL. The first reconstructs it on the
 * grid that `sartre reconstruct` would choose. The second gives its corrected line integrals, and
 * reports their geometry; it needs no device. */
sartre_status sartre_reconstruct_new(sartre_job *job, const float *projections, sartre_shape scan,
                                     sartre_allocator *allocator, void *context);
sartre_status sartre_read_scan(sartre_job *job, const float *projections, sartre_shape scan,
                               sartre_allocator *allocator, void *context);

/* The two outputs of `sartre phantom`, whose options are settings too. */
sartre_status sartre_phantom_volume(sartre_job *job, sartre_allocator *allocator, void *context);
sartre_status sartre_phantom_scan(sartre_job *job, sartre_allocator *allocator, void *context);

/* These two only report: the scores of `sartre metrics`, where a range of 0 is the reference's own;
 * and the list of `sartre devices`. */
sartre_status sartre_compare(sartre_job *job, const float *image, const float *reference,
                             sartre_shape shape, double data_range);
sartre_status sartre_list_devices(sartre_job *job);

/* JSON from the last call that reconstructed or reported, or "" if that failed. Of a reconstruction
 * it is what "report" would write. It lasts until the next such call. */
const char *sartre_report(const sartre_job *job);

/* Ends the job's running call soon, or else its next one, with SARTRE_CANCELLED. Unlike all other
 * functions, it may be called from any thread or a signal handler. Projecting is not cancelled. */
void sartre_cancel(sartre_job *job);

/* What the last reconstruction used for a setting that is a number, also where it was found or left
 * to a default: "center", "voxel" or "iterations", for example. */
sartre_status sartre_get_used(sartre_job *job, const char *name, double *value);

typedef enum sartre_stage {
    SARTRE_STARTED = 0,  /* the devices are ready for a chunk */
    SARTRE_ITERATED = 1, /* an iteration has ended */
    SARTRE_WRITING = 2   /* files are about to be written, or are being; no other member is set */
} sartre_stage;

typedef struct sartre_progress {
    sartre_stage stage;
    int chunk, chunks;         /* from 1; only a very large job has more than one */
    int iteration, iterations; /* of this chunk: done, and at most */
    double residual;           /* |measured - projected| / |measured| */
    double seconds;            /* that this iteration took */
    double seconds_left;       /* in all iterations to come, as an estimate */
} sartre_progress;

typedef enum sartre_message_kind {
    SARTRE_WARNING = 0, /* input was not used as it came, or the result is in doubt */
    SARTRE_REMARK = 1,  /* something was found or is being done */
    SARTRE_SUMMARY = 2  /* a line of the plan, or the name of a file that was written */
} sartre_message_kind;

/* Handlers run on the calling thread. They must return, must not use their job, and must allow for
 * stages and kinds that they do not know. What they are given lasts until they return. A progress
 * handler returns 0 to go on, and anything else to cancel. */
typedef int sartre_progress_handler(void *context, const sartre_progress *progress);
typedef void sartre_message_handler(void *context, sartre_message_kind kind, const char *line);

/* A handler may be NULL, as it is at first. */
void sartre_on_progress(sartre_job *job, sartre_progress_handler *handler, void *context);
void sartre_on_message(sartre_job *job, sartre_message_handler *handler, void *context);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
