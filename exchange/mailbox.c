#include "exchange/mailbox.h"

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

sartre_status mailbox_await(struct mailboxes *mailboxes, int from, int to, bool full,
                            struct error *error)
{
    pthread_mutex_lock(&mailboxes->lock);
    while (!mailboxes->aborted && mailboxes->full[from][to] != full)
        pthread_cond_wait(&mailboxes->changed, &mailboxes->lock);
    const bool aborted = mailboxes->aborted;
    pthread_mutex_unlock(&mailboxes->lock);
    return aborted ? FAIL(error, "the exchange stopped because another device failed") : SARTRE_OK;
}
