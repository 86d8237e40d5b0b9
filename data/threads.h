/* Independent host work spread over the cores, and the clock that times it. */
#ifndef DATA_THREADS_H
#define DATA_THREADS_H

#include "data/error.h"

/* Calls `task` once for each index from 0 to count - 1. */
void threads_each(int count, void (*task)(void *context, int index), void *context);

/* Like threads_each, for tasks that can fail. It reports the failure with the lowest index. */
typedef sartre_status fallible_task(void *context, int index, struct error *error);
sartre_status threads_try(int count, fallible_task *task, void *context, struct error *error);

/* Seconds on a clock that never jumps. */
double seconds_now(void);

#endif
