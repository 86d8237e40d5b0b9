#include "partition/device/mailbox.h"

void mailboxes_init(struct mailboxes *mailboxes)
{
    *mailboxes =
        (struct mailboxes){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

void mailboxes_destroy(struct mailboxes *mailboxes)
{
    pthread_cond_destroy(&mailboxes->changed);
    pthread_mutex_destroy(&mailboxes->lock);
}

static void announce(struct mailboxes *mailboxes, bool *flag, bool value)
{
    pthread_mutex_lock(&mailboxes->lock);
    *flag = value;
    pthread_cond_broadcast(&mailboxes->changed);
    pthread_mutex_unlock(&mailboxes->lock);
}

void mailboxes_abort(struct mailboxes *mailboxes)
{
    announce(mailboxes, &mailboxes->aborted, true);
}

void mailbox_set(struct mailboxes *mailboxes, int from, int to, bool full)
{
    announce(mailboxes, &mailboxes->full[from][to], full);
}

/* The caller must hold the lock, which this releases. */
static sartre_status await_and_unlock(struct mailboxes *mailboxes, const bool *flag, bool value,
                                      struct error *error)
{
    while (!mailboxes->aborted && *flag != value)
        pthread_cond_wait(&mailboxes->changed, &mailboxes->lock);
    const bool aborted = mailboxes->aborted;
    pthread_mutex_unlock(&mailboxes->lock);
    return aborted ? FAIL(error, "the exchange stopped because another device failed") : SARTRE_OK;
}

sartre_status mailboxes_check(struct mailboxes *mailboxes, struct error *error)
{
    pthread_mutex_lock(&mailboxes->lock);
    return await_and_unlock(mailboxes, &(bool){true}, true, error);
}

sartre_status mailbox_await(struct mailboxes *mailboxes, int from, int to, bool full,
                            struct error *error)
{
    pthread_mutex_lock(&mailboxes->lock);
    return await_and_unlock(mailboxes, &mailboxes->full[from][to], full, error);
}

sartre_status mailboxes_meet(struct mailboxes *mailboxes, int count, struct error *error)
{
    pthread_mutex_lock(&mailboxes->lock);
    const bool over = !mailboxes->meeting;
    if (++mailboxes->arrived == count) {
        mailboxes->arrived = 0;
        mailboxes->meeting = over;
        pthread_cond_broadcast(&mailboxes->changed);
    }
    return await_and_unlock(mailboxes, &mailboxes->meeting, over, error);
}
