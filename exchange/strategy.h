/* What a strategy implements, and what it works with. Private to exchange/. */
#ifndef EXCHANGE_STRATEGY_H
#define EXCHANGE_STRATEGY_H

#include "exchange/exchange.h"
#include "exchange/mailbox.h"

/* One worker's end of the exchange. Its outbox and inbox have a slot for each peer. */
struct port {
    struct device *device;
    cl_mem outbox, inbox;
    int64_t slots[MAX_WORKERS + 1]; /* [peer]: where its slot starts; the last is the total */
    int64_t bytes[MAX_WORKERS];     /* [peer]: this round's message, 0 for the worker itself */
    int64_t bytes_sent;
    void *host; /* the strategy's own copy of the outbox, if it keeps one */
};

struct exchange {
    const struct strategy *strategy;
    int worker_count;
    struct port ports[MAX_WORKERS];
    struct mailboxes mailboxes;
};

struct strategy {
    const char *name;
    sartre_status (*open)(struct exchange *exchange, struct port *port, struct error *error);
    void (*close)(struct port *port);
    sartre_status (*send)(struct exchange *exchange, int worker, struct error *error);
    sartre_status (*receive)(struct exchange *exchange, int worker, struct error *error);
};

extern const struct strategy host_strategy;

#endif
