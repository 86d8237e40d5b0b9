#include "tests/faults/sites.h"

#include "data/span.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SITES = 8192, OWN_FRAMES = 4 };

/* Global, since a wrapper can be given nothing else. */
static struct {
    int faults;
    const struct site *target; /* NULL in a survey */
    atomic_int calls_left;
    struct site sites[MAX_SITES];
    int count, depth;
} state = {.depth = MAX_FRAMES};

void sites_limit_depth(int frames)
{
    state.depth = frames;
}

void sites_survey(int faults)
{
    state.target = NULL;
    state.faults = faults;
}

void sites_aim(const struct site *site, int call)
{
    state.target = site;
    state.calls_left = call;
    state.faults = (int)site->fault;
}

void sites_rest(void)
{
    state.faults = 0;
}

bool sites_struck(void)
{
    return state.calls_left <= 0;
}

int sites_count(void)
{
    return state.count;
}

const struct site *site_at(int index)
{
    return &state.sites[index];
}

void site_print(const struct site *site)
{
    for (int i = 0; i < MAX_FRAMES && site->frames[i]; i++)
        backtrace_symbols_fd(&site->frames[i], 1, STDERR_FILENO);
}

/* Our own frames come first, and a sanitizer adds to them. */
static void trace_from(void *caller, struct site *site)
{
    void *frames[OWN_FRAMES + MAX_FRAMES];
    const int count = backtrace(frames, OWN_FRAMES + state.depth);
    int first = 0;
    while (first < count && frames[first] != caller)
        first++;
    for (int i = 0; i < MIN(state.depth, count - first); i++)
        site->frames[i] = frames[first + i];
}

static bool same_site(const struct site *a, const struct site *b)
{
    return memcmp(a->frames, b->frames, sizeof a->frames) == 0 && a->name == b->name;
}

static void record(const struct site *site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    int index = 0;
    while (index < state.count && !same_site(&state.sites[index], site))
        index++;
    if (index == MAX_SITES)
        abort();
    if (index == state.count)
        state.sites[state.count++] = *site;
    state.sites[index].calls++;
    pthread_mutex_unlock(&lock);
}

bool site_fails(enum fault fault, const char *name, void *caller)
{
    if (!(state.faults & (int)fault) || (state.target && state.target->frames[0] != caller))
        return false;
    struct site site = {.fault = fault, .name = name};
    trace_from(caller, &site);
    if (!state.target) {
        record(&site);
        return false;
    }
    /* Relaxed, so that counting does not order the threads and hide their races. */
    if (!same_site(&site, state.target) ||
        atomic_fetch_sub_explicit(&state.calls_left, 1, memory_order_relaxed) != 1)
        return false;
    errno = fault == FAULT_DISK ? ENOSPC : ENOMEM;
    return true;
}
