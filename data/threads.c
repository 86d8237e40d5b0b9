#include "data/threads.h"

#include "data/machine.h"
#include "data/span.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { MAX_THREADS = 32 };

struct pool {
    void (*task)(void *context, int index);
    void *context;
    int count;
    atomic_int next;
    locale_t locale; /* the caller's, which a new thread would not have */
};

static void *drain(void *argument)
{
    struct pool *pool = argument;
    uselocale(pool->locale);
    for (int index = pool->next++; index < pool->count; index = pool->next++)
        pool->task(pool->context, index);
    return NULL;
}

void threads_each(int count, void (*task)(void *context, int index), void *context)
{
    struct pool pool = {task, context, count, 0, uselocale((locale_t)0)};
    const int cores = machine_cores();
    const int helpers = MIN(MIN(cores, count), MAX_THREADS) - 1;
    pthread_t threads[MAX_THREADS];
    int started = 0;
    /* A thread that cannot start only leaves more for the others. */
    while (started < helpers && pthread_create(&threads[started], NULL, drain, &pool) == 0)
        started++;
    drain(&pool);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

struct attempt {
    fallible_task *task;
    void *context;
    pthread_mutex_t lock;
    atomic_int failed_index;
    sartre_status status;
    struct error *error;
};

static void attempt_one(void *context, int index)
{
    struct attempt *attempt = context;
    if (index > attempt->failed_index)
        return;
    struct error error;
    const sartre_status status = attempt->task(attempt->context, index, &error);
    if (status == SARTRE_OK)
        return;
    pthread_mutex_lock(&attempt->lock);
    if (index < attempt->failed_index) {
        attempt->failed_index = index;
        attempt->status = status;
        *attempt->error = error;
    }
    pthread_mutex_unlock(&attempt->lock);
}

sartre_status threads_try(int count, fallible_task *task, void *context, struct error *error)
{
    struct attempt attempt = {task, context, PTHREAD_MUTEX_INITIALIZER, count, SARTRE_OK, error};
    threads_each(count, attempt_one, &attempt);
    return attempt.status;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
