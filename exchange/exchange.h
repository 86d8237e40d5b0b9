/* Moves messages between workers' device buffers, by one of several strategies.
 *
 * In a round, every worker's own thread calls
 *     exchange_begin     waits until the last round's messages are out of the way
 *     (queues kernels that write its messages, each to its exchange_target)
 *     exchange_send
 *     (queues work that needs no message)
 *     exchange_receive   after which kernels on its queue may read its inbox
 * Messages come in pairs: a worker gets from a peer as many bytes as it sends there. */
#ifndef EXCHANGE_EXCHANGE_H
#define EXCHANGE_EXCHANGE_H

#include "partition/device.h"

struct strategy;
struct exchange;

/* NULL if there is none of that name or index. */
const struct strategy *strategy_named(const char *name);
const struct strategy *strategy_at(int index);
const char *strategy_name(const struct strategy *strategy);

/* The largest message from each worker to each, in bytes. */
struct capacities {
    int64_t bytes[MAX_WORKERS][MAX_WORKERS];
};

/* A NULL strategy leaves the choice to the exchange. */
sartre_status exchange_open(struct exchange **opened, const struct strategy *strategy,
                            struct device *devices, int worker_count,
                            const struct capacities *capacities, struct error *error);
void exchange_close(struct exchange *exchange);

/* Device memory that a worker's buffers will take, at most. */
int64_t exchange_footprint(const struct capacities *capacities, int worker_count, int worker);

struct place {
    cl_mem buffer;
    int64_t offset; /* bytes */
};

/* Where a message is to be written, and where it arrives. A worker's inbox is one buffer. */
struct place exchange_target(const struct exchange *exchange, int from, int to);
struct place exchange_arrival(const struct exchange *exchange, int from, int to);

/* `bytes` has this round's message size for each peer. */
sartre_status exchange_begin(struct exchange *exchange, int worker, const int64_t *bytes,
                             struct error *error);
sartre_status exchange_send(struct exchange *exchange, int worker, struct error *error);
sartre_status exchange_receive(struct exchange *exchange, int worker, struct error *error);

/* Makes every wait, now and later, fail. Any thread may call it. */
void exchange_abort(struct exchange *exchange);

const struct strategy *exchange_strategy(const struct exchange *exchange);

/* What has passed between different workers so far. Call it between rounds. */
int64_t exchange_bytes_moved(const struct exchange *exchange);

#endif
