/* Moves messages between workers' device buffers, by one of several strategies.
 *
 * In a round, every worker's own thread calls
 *     exchange_begin     waits until the last round's messages are out of the way
 *     (queues kernels that write its messages, each to its exchange_target)
 *     exchange_send
 *     (queues work that needs no message)
 *     exchange_receive
 *     (queues kernels that read its inbox)
 *     exchange_end */
#ifndef EXCHANGE_EXCHANGE_H
#define EXCHANGE_EXCHANGE_H

#include "exchange/model/gsm_model.h"
#include "partition/device/workers.h"

struct strategy;
struct exchange;
struct round_log;

/* These two give NULL if no strategy has that name or index. */
const struct strategy *strategy_named(const char *name);
const struct strategy *strategy_at(int index);
const char *strategy_name(const struct strategy *strategy);

enum contexts { CONTEXTS_AUTO, CONTEXTS_PER_DEVICE, CONTEXTS_SHARED };

extern const char *const contexts_names[];

enum { MAX_STRATEGIES = 8 };

struct exchange_settings {
    const struct strategy *strategy; /* NULL leaves it to exchange_choose */
    enum contexts contexts;
    struct gsm_design gsm;
    struct round_log
        *rehearsal; /* if set, the one local worker runs alone: see model/rehearsal.h */
    double trials[MAX_STRATEGIES]; /* [strategy_at]: seconds a round, if exchange_choose timed it */
};

/* Refuses settings that these devices' platforms rule out. */
sartre_status exchange_possible(struct exchange_settings settings,
                                const struct device_list *devices, struct error *error);

/* Decides what the settings leave open, which may take a trial of each strategy on workers of its
 * own. With a remote device the strategy is MPI. `largest` bounds the messages of all rounds. */
sartre_status exchange_choose(struct exchange_settings *settings, const struct device_list *devices,
                              const struct traffic *largest, struct error *error);

/* The workers must have the chosen contexts, and outlive the exchange. The path is checked with a
 * known pattern, and refused if that arrives changed. */
sartre_status exchange_open(struct exchange **opened, struct workers *workers,
                            const struct exchange_settings *settings, const struct traffic *largest,
                            struct error *error);
void exchange_close(struct exchange *exchange);

struct probing {
    /* Kernels write a pattern that differs for each message and round, and check it on arrival. A
     * wrong value refuses the strategy. Without this, only the copies run. */
    bool patterned;
    int rounds;
    /* [worker], or NULL: the steps of a kernel that stands for a job's. It runs before the pattern
     * is written, and again while the messages travel. */
    const int *load;
};

/* Runs rounds with no reconstruction. `seconds` is a round's median time, kernels included. */
sartre_status exchange_probe(struct exchange *exchange, const struct traffic *traffic,
                             struct probing probing, double *seconds, struct error *error);

/* Finds the `load` that keeps each worker's device busy for about that long. */
sartre_status probe_find_load(struct workers *workers, double seconds, int *load,
                              struct error *error);

/* An exchange with workers of its own, for timing it alone. Starts as zeros, and must not move. */
struct rig {
    struct workers workers;
    struct exchange *exchange;
};

sartre_status rig_open(struct rig *rig, struct exchange_settings settings,
                       const struct device_list *devices, const struct traffic *largest,
                       struct error *error);
void rig_close(struct rig *rig);

/* The most device memory, in bytes, that a worker's outbox and inbox will take. */
int64_t exchange_footprint(const struct traffic *largest, int worker);

/* Where a message is to be written, and where it arrives. A worker's inbox is one buffer. */
struct place exchange_target(const struct exchange *exchange, int from, int to);
struct place exchange_arrival(const struct exchange *exchange, int from, int to);

/* `bytes` has this round's message size for each peer. */
sartre_status exchange_begin(struct exchange *exchange, int worker, const int64_t *bytes,
                             struct error *error);
sartre_status exchange_send(struct exchange *exchange, int worker, struct error *error);
sartre_status exchange_receive(struct exchange *exchange, int worker, struct error *error);
sartre_status exchange_end(struct exchange *exchange, int worker, struct error *error);

struct exchange_summary {
    const char *strategy, *path;
    bool emulated;
    bool may_be_staged; /* the driver may add a copy through host memory, unseen */
    enum contexts contexts;
    int64_t bytes;                 /* sent between different workers */
    double trials[MAX_STRATEGIES]; /* [strategy_at]: seconds a round if it was timed, or 0 */
    struct gsm_statistics gsm;     /* has no channels unless the strategy is gsm */
};

/* The traffic since exchange_open or exchange_reset. Call both of these only between rounds. */
struct exchange_summary exchange_summarize(const struct exchange *exchange);
void exchange_reset(struct exchange *exchange);

#endif
