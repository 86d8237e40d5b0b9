/* The standard speed jobs: a phantom made in memory, reconstructed, timed and scored. */
#ifndef RECON_CLI_STUDY_BENCH_H
#define RECON_CLI_STUDY_BENCH_H

#include "recon/job/run/run.h"

/* How a job departs from the standard circle. */
enum scan_pose {
    POSE_STANDARD,
    POSE_REAL,         /* the axis is 2% off centre, and the angles are uneven */
    POSE_TILT,         /* the detector is turned by 1 degree in its plane */
    POSE_HELIX,        /* in two turns, the source rises from the grid's bottom to its top */
    POSE_LAMINOGRAPHY, /* the central ray leans by 30 degrees out of the slices' plane */
    POSE_WIDE          /* SOD is 1.5 grid widths, and SDD twice that */
};

struct bench_job {
    const char *name;
    enum beam beam;
    int size;
    enum algorithm algorithm; /* OS-SART has 30 subsets. An FBP job is for stopwatch_run */
    enum scan_pose pose;
    int slices, views; /* 0 for the standard ones */
    bool on_request;   /* it runs only when named */
    bool corrects;     /* an FBP job finds the centre and removes stripes */
};

/* The standard job of this index, or NULL past the last. */
const struct bench_job *bench_job_at(int index);

struct bench_result {
    struct grid grid;
    int views;
    double seconds, gups; /* an iteration's median time, and 2 x voxels x views / 1e9 over it */
    double error;         /* from the phantom, relative L2 */
    double memory;        /* the devices' peak, in units of 2.5 volumes + 1.3 projections */
    double slowest_slab;  /* seconds an iteration, if slabs were timed */

    /* The same job made small, after 20 iterations. The size is 0 if that was not run. */
    int check_size;
    double check_difference; /* between the tuned and the portable kernels' volumes */
    double check_excess;     /* the tuned kernels' error over the portable ones', less 1 */
    bool passed;
};

struct bench_settings {
    int iterations; /* of which the first is not timed */
    int size;       /* if not 0, replaces the job's */
    int check_size;
    int slabs; /* if not 0, also cut the job into so many, and time each alone */
};

sartre_status bench_run(struct bench_job job, struct bench_settings settings,
                        const struct hardware *hardware, struct bench_result *result,
                        struct error *error);

#endif
