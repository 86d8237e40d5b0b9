#include "tests/faults/trial.h"

#include "tests/files.h"

#include <pthread.h>

static bool names_cause(const char *message, enum fault fault)
{
    if (fault == FAULT_MEMORY)
        return strstr(message, "memory") || strstr(message, "the host cannot hold");
    return strstr(message, fault == FAULT_OPENCL   ? "CL_OUT_OF_RESOURCES"
                           : fault == FAULT_THREAD ? "thread"
                                                   : "No space left");
}

struct attempt {
    const struct trial *trial;
    const struct site *site; /* NULL for a survey */
    int call;
    sartre_status status;
    struct error error;
};

static void *attempt_job(void *context)
{
    struct attempt *attempt = context;
    if (attempt->site)
        sites_aim(attempt->site, attempt->call);
    else
        sites_survey(attempt->trial->faults);
    attempt->status = attempt->trial->run(attempt->trial->context, &attempt->error);
    sites_rest();
    return NULL;
}

/* In a thread of its own, so that a site has the same callers in every run. */
static bool succeeds(struct attempt *attempt)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, attempt_job, attempt) != 0 || pthread_join(thread, NULL) != 0)
        ck_abort_msg("cannot start the job");
    return attempt->status == SARTRE_OK;
}

/* Returns how many sites are known afterwards. */
static int survey(const struct trial *trial)
{
    /* PoCL replaces the signal stack of the thread that starts it, and AddressSanitizer aborts when
     * such a thread ends. So it is started in this one. */
    static struct device_list all;
    OK(devices_discover(&all, NULL, ERROR));
    struct attempt attempt = {.trial = trial};
    const char *flaw =
        succeeds(&attempt) ? trial->inspect(trial->context, true) : attempt.error.message;
    ck_assert_msg(!flaw, "with no fault: %.600s", flaw);
    return sites_count();
}

/* Returns whether the call came: timing decides on a few, as in --exchange auto. */
static bool fail_once(const struct trial *trial, const struct site *site, int call)
{
    const int files = count_entries("/proc/self/fd"), objects = opencl_objects();
    struct attempt attempt = {trial, site, .call = call};
    const bool failed = !succeeds(&attempt);
    const char *message = attempt.error.message;
    const char *flaw = trial->inspect(trial->context, !failed);
    if (failed && !names_cause(message, site->fault))
        flaw = "the message lacks the cause";
    if (opencl_objects() != objects)
        flaw = "OpenCL objects were not released once each";
    if (count_entries("/proc/self/fd") != files)
        flaw = "a file was left open";
    if (flaw) {
        site_print(site);
        ck_abort_msg("call %d of %s failed: %.600s ('%.600s')", call, site->name, flaw, message);
    }
    return sites_struck();
}

void trial_fail_each(const struct trial *trial)
{
    const int first = sites_count(), end = survey(trial);
    int struck = 0;
    for (int i = first; i < end; i++) {
        const struct site *site = site_at(i);
        struck += fail_once(trial, site, 1);
        if (site->calls > 2)
            fail_once(trial, site, (site->calls + 1) / 2);
        if (site->calls > 1)
            fail_once(trial, site, site->calls);
    }
    ck_assert_int_gt(struck, (end - first) / 2);
}

void trial_fail_every_call(const struct trial *trial)
{
    ck_assert_int_eq(sites_count(), 0); /* an earlier survey would add to the counts of calls */
    /* Deeper frames tell which thread of a pool took a task, and that is luck. */
    sites_limit_depth(2);
    const int end = survey(trial);
    ck_assert_int_gt(end, 0);
    for (int i = 0; i < end; i++)
        for (int call = 1; call <= site_at(i)->calls; call++)
            if (!fail_once(trial, site_at(i), call)) {
                site_print(site_at(i));
                ck_abort_msg("call %d of %s did not come again", call, site_at(i)->name);
            }
}

void trial_exclude(const struct trial *trial)
{
    survey(trial);
}
