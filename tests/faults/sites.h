/* The places where the product makes a call that can fail, and the choice of one that shall.
 *
 * A site is a call together with its callers, since most go through a helper such as allocate(). */
#ifndef TESTS_FAULTS_SITES_H
#define TESTS_FAULTS_SITES_H

#include <stdbool.h>

enum fault {
    FAULT_OPENCL = 1 << 0,
    FAULT_MEMORY = 1 << 1,
    FAULT_THREAD = 1 << 2,
    FAULT_DISK = 1 << 3,
    FAULT_HOST = FAULT_MEMORY | FAULT_THREAD | FAULT_DISK,
    FAULT_ANY = FAULT_OPENCL | FAULT_HOST,
};

enum { MAX_FRAMES = 16 };

struct site {
    enum fault fault;
    const char *name;
    void *frames[MAX_FRAMES];
    int calls; /* in the surveys */
};

/* Before the first survey: tells sites apart by fewer than MAX_FRAMES. */
void sites_limit_depth(int frames);

/* Each holds until the next of the three, and is called while no job runs. */
void sites_survey(int faults);
void sites_aim(const struct site *site, int call); /* counted from 1 */
void sites_rest(void);

/* Whether the call last aimed at has been made. */
bool sites_struck(void);

/* In the order in which the surveys met them. */
int sites_count(void);
const struct site *site_at(int index);
void site_print(const struct site *site); /* for addr2line */

/* The compiler rejects the next so many projector programs. */
void builds_reject(int programs);

/* Hears of each command before it is queued. `subject` is its kernel or first buffer, if any. */
typedef void command_watcher(const char *call, void *queue, void *subject);
void commands_watch(command_watcher *watch);

/* Created or retained, less those released. */
int opencl_objects(void);

/* For wrappers: whether this call is to fail. If so, errno is set. */
bool site_fails(enum fault fault, const char *name, void *caller);
#define FAILS(fault, name) site_fails(fault, #name, __builtin_return_address(0))

/* Declare real_NAME, and wrapped_NAME, which the linker puts in the place of NAME. */
#define REAL(name) __typeof__(name) real_##name __asm__("__real_" #name)
#define WRAP(name)                                                                                 \
    REAL(name);                                                                                    \
    __typeof__(name) wrapped_##name __asm__("__wrap_" #name)

/* A wrapper that either gives `failure` or makes the call. */
#define FALLIBLE(fault, type, name, failure, parameters, arguments)                                \
    WRAP(name);                                                                                    \
    type wrapped_##name parameters                                                                 \
    {                                                                                              \
        return FAILS(fault, name) ? (failure) : real_##name arguments;                             \
    }

#endif
