/* The devices of a job, each with a thread that lasts as long as they are open. Under MPI every
 * rank knows all workers, and opens only its own. */
#ifndef PARTITION_DEVICE_WORKERS_H
#define PARTITION_DEVICE_WORKERS_H

#include "data/threads.h"
#include "partition/device/device.h"
#include "partition/device/mailbox.h"

#include <locale.h>
#include <semaphore.h>
#include <stdatomic.h>

/* Starts as zeros, and must not move. */
struct workers {
    const struct device_list *list;
    int count;
    struct span local; /* the workers of this rank */
    struct device devices[MAX_WORKERS];
    struct mailboxes mailboxes;

    struct worker_thread {
        struct workers *workers;
        pthread_t thread;
        sem_t go, done;
    } threads[MAX_WORKERS];
    struct span
        started; /* Even one worker has a thread, since a driver's compiler needs a large stack. */
    fallible_task *task; /* NULL tells the threads to end */
    void *context;
    locale_t locale;
    _Atomic sartre_status status;
    struct error failure;
};

/* Opens the first `count` devices of the list, which must outlive the workers. */
sartre_status workers_open(struct workers *workers, const struct device_list *list, int count,
                           bool one_context, bool profiled, struct error *error);
void workers_close(struct workers *workers);

/* Runs the task for every local worker at once, starts the kernels that it queued, and returns when
 * all threads are done. The first failure ends the others' waits, and all later runs repeat it. */
sartre_status workers_run(struct workers *workers, fallible_task *task, void *context,
                          struct error *error);

#endif
