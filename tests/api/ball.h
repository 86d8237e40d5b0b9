/* A scan for the library's tests, worked out from the documented conventions alone: a ball of
 * 0.1/mm, off the axis in all three directions, in a cone beam with uneven angles. */
#ifndef TESTS_API_BALL_H
#define TESTS_API_BALL_H

#include "tests/support.h"

/* The same scan as options, if ball_save_angles has been called. */
#define BALL_OPTIONS                                                                               \
    "--beam cone --sod 60 --sdd 120 --pixel 1.5 --center 17.25 --angles angles.txt "               \
    "--size 29x26x21 "

struct ball {
    sartre_job *job; /* describes the scan */
    sartre_shape scan, grid;
    struct image projections, truth;
    struct image volume; /* for a result */
    double angles[40];
    struct view views[40];
};

void ball_create(struct ball *ball);
void ball_free(struct ball *ball);
void ball_save_angles(const struct ball *ball);

/* From the projections into the volume. */
sartre_status ball_reconstruct(struct ball *ball);

/* For OK and REFUSED: passes the status on, with the job's message. */
sartre_status of_job(const sartre_job *job, sartre_status status);

#define SET(job, name, value) OK(of_job(job, sartre_set(job, name, value)))

#endif
