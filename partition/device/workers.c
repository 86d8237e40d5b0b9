#include "partition/device/workers.h"

#include <string.h>

static void await(sem_t *signal)
{
    while (sem_wait(signal) != 0) /* a signal handler ran */
        continue;
}

static void take_part(struct workers *workers, int worker)
{
    struct error error;
    sartre_status status = workers->task(workers->context, worker, &error), none = SARTRE_OK;
    if (status == SARTRE_OK)
        status = device_flush(&workers->devices[worker], &error);
    if (status != SARTRE_OK && atomic_compare_exchange_strong(&workers->status, &none, status)) {
        workers->failure = error;
        mailboxes_abort(&workers->mailboxes);
    }
}

static void *serve(void *argument)
{
    struct worker_thread *self = argument;
    struct workers *workers = self->workers;
    for (await(&self->go); workers->task; await(&self->go)) {
        uselocale(workers->locale); /* the caller's, which lasts only as long as its call */
        take_part(workers, (int)(self - workers->threads));
        uselocale(LC_GLOBAL_LOCALE);
        sem_post(&self->done);
    }
    return NULL;
}

static sartre_status start_threads(struct workers *workers, struct error *error)
{
    struct span *started = &workers->started;
    for (started->first = started->end = workers->local.first; started->end < workers->local.end;
         started->end++) {
        struct worker_thread *thread = &workers->threads[started->end];
        thread->workers = workers;
        sem_init(&thread->go, 0, 0);
        sem_init(&thread->done, 0, 0);
        const int code = pthread_create(&thread->thread, NULL, serve, thread);
        if (code != 0)
            return FAIL(error, "cannot start a thread: %s", strerror(code));
    }
    return SARTRE_OK;
}

sartre_status workers_open(struct workers *workers, const struct device_list *list, int count,
                           bool one_context, bool profiled, struct error *error)
{
    workers->list = list;
    workers->count = count;
    workers->local = devices_local(list, count);
    mailboxes_init(&workers->mailboxes);
    cl_context shared = NULL;
    sartre_status status = one_context && !list->entries->context
                               ? context_create(list->entries, count, &shared, error)
                               : SARTRE_OK;
    for (int i = workers->local.first; i < workers->local.end && status == SARTRE_OK; i++)
        status = device_open(&workers->devices[i], &list->entries[i], i,
                             shared ? shared : list->entries[i].context, profiled, error);
    if (shared)
        clReleaseContext(shared);
    return status == SARTRE_OK ? start_threads(workers, error) : status;
}

void workers_close(struct workers *workers)
{
    workers->task = NULL;
    FOR_SPAN (i, workers->started) {
        sem_post(&workers->threads[i].go);
        pthread_join(workers->threads[i].thread, NULL);
    }
    FOR_SPAN (i, workers->local)
        device_close(&workers->devices[i]);
    if (workers->list)
        mailboxes_destroy(&workers->mailboxes);
}

sartre_status workers_run(struct workers *workers, fallible_task *task, void *context,
                          struct error *error)
{
    if (workers->status == SARTRE_OK) {
        workers->task = task;
        workers->context = context;
        workers->locale = uselocale((locale_t)0);
        FOR_SPAN (i, workers->started)
            sem_post(&workers->threads[i].go);
        FOR_SPAN (i, workers->started)
            await(&workers->threads[i].done);
    }
    if (workers->status != SARTRE_OK)
        *error = workers->failure;
    return workers->status;
}
