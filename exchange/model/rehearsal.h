/* A worker can run its part of a job alone, with a device to itself, while the others are absent.
 * No message then moves, so its values are wrong, but its kernels take their true times. */
#ifndef EXCHANGE_MODEL_REHEARSAL_H
#define EXCHANGE_MODEL_REHEARSAL_H

#include "exchange/model/link_model.h"

enum { MAX_REHEARSED = 16 }; /* workers in the job */

/* The rounds that the worker went through while its device kept a timeline. Starts as zeros. */
struct round_log {
    struct logged_round {
        int64_t bytes[MAX_REHEARSED]; /* [peer] */
        int sent, received;           /* the length of the timeline at those two moments */
        struct kernel_times times;
    } * rounds;
    int count, capacity;
};

/* Adds a last round with no messages, for the kernels that follow the others. Then sets all rounds'
 * times from the resolved timeline. Unless `seconds` is 0, they are scaled to add up to that. */
sartre_status round_log_close(struct round_log *log, const struct timeline *timeline,
                              double seconds, struct error *error);

/* The seconds of all its kernels. */
double round_log_seconds(const struct round_log *log);

/* Plays the workers' closed logs through the model, with kernels `slowdown` times as long, and
 * returns the time at which the last ends. */
double round_logs_play(const struct round_log *logs, int workers, double slowdown,
                       struct link_model *model);

#endif
