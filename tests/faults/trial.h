/* Runs a job again and again, and makes another of its calls fail each time. */
#ifndef TESTS_FAULTS_TRIAL_H
#define TESTS_FAULTS_TRIAL_H

#include "tests/faults/sites.h"
#include "tests/support.h"

struct trial {
    int faults; /* a set of enum fault */

    /* Must not use Check's assertions, whose own calls would fail too. */
    sartre_status (*run)(void *context, struct error *error);

    /* After each run: says what is wrong with its result or with what it left, or gives NULL. It
     * then makes ready for the next. The first run has no fault. */
    const char *(*inspect)(void *context, bool succeeded);
    void *context;
};

/* Fails each site at its first, middle and last call. Every run must then end with the cause, or
 * pass over the failure and be right. Either way it must release its OpenCL objects and files. */
void trial_fail_each(const struct trial *trial);

/* The same for every call of every site. Each must come again, so the job may not depend on timing.
 * It must be the test's only trial. */
void trial_fail_every_call(const struct trial *trial);

/* Leaves this job's sites out of later trials, because another test fails them. */
void trial_exclude(const struct trial *trial);

#endif
