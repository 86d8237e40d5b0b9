/* What a strategy implements, and what it works with. Private to exchange/. */
#ifndef EXCHANGE_STRATEGY_H
#define EXCHANGE_STRATEGY_H

#include "exchange/exchange.h"
#include "partition/memory/staging.h"

/* One worker's end of the exchange. Its outbox and inbox have a slot for each peer. The inbox ends
 * with one for the worker itself. */
struct port {
    struct device *device;
    cl_mem outbox, inbox;
    int64_t slots[MAX_WORKERS + 1];       /* [peer]: where its slot starts; the last is the total */
    cl_command_queue out_queue, in_queue; /* a link carries one copy at a time each way */

    int64_t bytes[MAX_WORKERS]; /* [peer]: this round's message, 0 for the worker itself */
    cl_event packed;            /* its messages are written, and the last round's inbox is read */
    cl_event consumed;          /* this round's inbox is read; set only if a peer has no copy */
    int64_t bytes_sent;

    /* A strategy sets those of the rest that it needs, and exchange_close releases them. */
    void *host; /* ordinary host memory */
    struct pinned pinned_out, pinned_in;
    struct place targets[MAX_WORKERS]; /* [peer]: if set, kernels write there, not to the outbox */
    cl_event departures[MAX_WORKERS];  /* [peer]: its copy to `pinned_out` */
    cl_event copies[MAX_WORKERS];      /* [peer]: after `receive`, its copy to the inbox */
};

struct exchange {
    struct exchange_settings settings; /* with the strategy and the contexts decided */
    struct workers *workers;
    struct port ports[MAX_WORKERS];
    struct gsm_model *gsm;
    void *state; /* one block of memory for the strategy, which exchange_close frees */
};

/* A strategy fills the mailbox to a peer once that peer may fetch the message. The exchange empties
 * it when the peer has taken the message. Slots marked optional may be NULL. */
struct strategy {
    const char *name, *path;
    bool emulated, may_be_staged;
    bool unspecified; /* it relies on what OpenCL leaves undefined, so it runs only on request */
    bool (*needs_one_context)(const struct device_info *device); /* optional */
    sartre_status (*open)(struct exchange *exchange, struct error *error);
    sartre_status (*send)(struct exchange *exchange, int worker,
                          struct error *error); /* optional */
    sartre_status (*receive)(struct exchange *exchange, int worker, struct error *error);
};

extern const struct strategy host_strategy, pinned_strategy, mapped_strategy, peer_strategy,
    gsm_strategy, mpi_strategy, rehearsal_strategy;

/* Loops over the peers with which the port exchanges a message in this round. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `peer`
#define FOR_PEERS(peer, exchange, port)                                                            \
    for (int peer = port_next_peer(exchange, port, 0); (peer) < (exchange)->workers->count;        \
         (peer) = port_next_peer(exchange, port, (peer) + 1))
// NOLINTEND(bugprone-macro-parentheses)

int port_next_peer(const struct exchange *exchange, const struct port *port, int from);
int64_t port_size(const struct exchange *exchange, const struct port *port);
int64_t port_room(const struct exchange *exchange, const struct port *port,
                  int peer); /* its slot's */

/* Gives every port its outbox and inbox in device memory. */
sartre_status ports_allocate(struct exchange *exchange, struct error *error);

/* Like ports_allocate, and gives every port a `pinned_out` as large as its outbox. */
sartre_status ports_allocate_pinned(struct exchange *exchange, struct error *error);

/* A `send` that starts to copy each message to `pinned_out`. They go in the order of their
 * shifts: first to the next worker, and then on round. */
sartre_status port_send_pinned(struct exchange *exchange, int worker, struct error *error);

/* Queues a copy from the outbox, or to the inbox, to follow `packed`. It blocks unless `done` is
 * given, which then gets its event in place of an earlier one. */
sartre_status port_download(struct port *port, cl_command_queue queue, int64_t offset,
                            int64_t bytes, void *to, cl_event *done, struct error *error);
sartre_status port_upload(struct port *port, cl_command_queue queue, int64_t offset, int64_t bytes,
                          const void *from, cl_event *done, struct error *error);
sartre_status port_fetch(struct port *port, struct place from, int64_t offset, int64_t bytes,
                         cl_event *done, struct error *error);

sartre_status port_wait(struct port *port, cl_event event, struct error *error);

/* Waits until the worker's messages are written, and then fills its mailbox to each peer. */
sartre_status port_announce(struct exchange *exchange, int worker, struct error *error);

#endif
