/* How workers' threads tell each other that a message is ready, and that it has been taken.
 * Each ordered pair of workers has one mailbox, which is either full or empty. */
#ifndef PARTITION_DEVICE_MAILBOX_H
#define PARTITION_DEVICE_MAILBOX_H

#include "partition/plan/plan.h"

#include <pthread.h>

struct mailboxes {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool aborted;
    int arrived;
    bool meeting; /* flips when all have arrived */
    bool full[MAX_WORKERS][MAX_WORKERS];
};

void mailboxes_init(struct mailboxes *mailboxes);
void mailboxes_destroy(struct mailboxes *mailboxes);
void mailboxes_abort(struct mailboxes *mailboxes);

void mailbox_set(struct mailboxes *mailboxes, int from, int to, bool full);

/* Fails if the mailboxes have been aborted. So do the two waits below. */
sartre_status mailboxes_check(struct mailboxes *mailboxes, struct error *error);

sartre_status mailbox_await(struct mailboxes *mailboxes, int from, int to, bool full,
                            struct error *error);

/* Waits until `count` threads have called it. */
sartre_status mailboxes_meet(struct mailboxes *mailboxes, int count, struct error *error);

#endif
