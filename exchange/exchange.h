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

#include "data/threads.h"
#include "exchange/model/gsm_model.h"
#include "partition/device/device.h"

struct strategy;
struct exchange;

/* NULL if there is none of that name or index. */
const struct strategy *strategy_named(const char *name);
const struct strategy *strategy_at(int index);
const char *strategy_name(const struct strategy *strategy);

enum contexts { CONTEXTS_AUTO, CONTEXTS_PER_DEVICE, CONTEXTS_SHARED };

extern const char *const contexts_names[];

struct exchange_settings {
    const struct strategy *strategy; /* NULL times the real ones, and takes the fastest */
    enum contexts contexts;
    struct gsm_design gsm;
    bool profiled; /* the devices can keep timelines */
};

/* Refuses settings that these devices' platforms rule out. */
sartre_status exchange_possible(struct exchange_settings settings,
                                const struct device_list *devices, struct error *error);

/* Opens a device for each worker, in the contexts that the strategy needs, and checks the path with
 * a known pattern. A strategy that these devices cannot do is refused. With a remote device it is
 * MPI, whatever the settings. `largest` bounds all rounds.
 */
sartre_status exchange_connect(struct exchange **connected,
                               const struct exchange_settings *settings,
                               const struct device_list *devices, const struct traffic *largest,
                               struct error *error);

/* Closes the devices too. */
void exchange_close(struct exchange *exchange);

struct device *exchange_device(struct exchange *exchange, int worker);

/* Device memory that a worker's buffers will take, at most. */
int64_t exchange_footprint(const struct traffic *largest, int worker);

/* Runs the task for every worker of this rank at once, each in its own thread, and waits for them
 * all. The first failure is returned, and ends the others' waits for good. */
sartre_status exchange_run(struct exchange *exchange, fallible_task *task, void *context,
                           struct error *error);

/* Where a message is to be written, and where it arrives. A worker's inbox is one buffer. */
struct place exchange_target(const struct exchange *exchange, int from, int to);
struct place exchange_arrival(const struct exchange *exchange, int from, int to);

/* `bytes` has this round's message size for each peer. */
sartre_status exchange_begin(struct exchange *exchange, int worker, const int64_t *bytes,
                             struct error *error);
sartre_status exchange_send(struct exchange *exchange, int worker, struct error *error);
sartre_status exchange_receive(struct exchange *exchange, int worker, struct error *error);
sartre_status exchange_end(struct exchange *exchange, int worker, struct error *error);

enum { MAX_STRATEGIES = 8 };

struct exchange_summary {
    const char *strategy, *path;
    bool emulated;
    bool may_be_staged; /* by the driver, which does not tell */
    enum contexts contexts;
    int64_t bytes;                 /* between different workers */
    double trials[MAX_STRATEGIES]; /* [strategy_at]: seconds a round if it was timed, or 0 */
    struct gsm_statistics gsm;     /* with no channels, unless that is the strategy */
};

/* Between rounds: what has passed since exchange_connect or exchange_reset. */
struct exchange_summary exchange_summarize(const struct exchange *exchange);
void exchange_reset(struct exchange *exchange);

#endif
