#include "exchange/model/rehearsal.h"

#include "exchange/strategy.h"

#include <stdlib.h>
#include <string.h>

static sartre_status add_round(struct round_log *log, int sent, struct error *error)
{
    if (log->count == log->capacity) {
        const int capacity = 2 * log->capacity + 64;
        struct logged_round *more = realloc(log->rounds, (size_t)capacity * sizeof *more);
        if (!more)
            return FAIL(error, "the rounds are too many to keep in memory; use fewer --subsets");
        log->rounds = more;
        log->capacity = capacity;
    }
    log->rounds[log->count++] = (struct logged_round){.sent = sent, sent};
    return SARTRE_OK;
}

static sartre_status send(struct exchange *exchange, int worker, struct error *error)
{
    const struct port *port = &exchange->ports[worker];
    struct round_log *log = exchange->settings.rehearsal;
    if (!port->device->timeline)
        return SARTRE_OK;
    TRY(add_round(log, port->device->timeline->count, error));
    memcpy(log->rounds[log->count - 1].bytes, port->bytes, sizeof log->rounds->bytes);
    return SARTRE_OK;
}

/* The messages arrive as soon as the worker has written its own. */
static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    (void)error;
    struct port *port = &exchange->ports[worker];
    FOR_PEERS (peer, exchange, port) {
        event_release(&port->copies[peer]);
        clRetainEvent(port->copies[peer] = port->packed);
    }
    const struct timeline *timeline = port->device->timeline;
    struct round_log *log = exchange->settings.rehearsal;
    if (timeline)
        log->rounds[log->count - 1].received = timeline->count;
    return SARTRE_OK;
}

const struct strategy rehearsal_strategy = {
    .name = "rehearsal",
    .path = "nowhere",
    .open = ports_allocate,
    .send = send,
    .receive = receive,
};

/* The gaps between kernels count, as they would in a real run. One of over a millisecond is taken
 * to be a driver compiling a kernel at its first launch. */
static double seconds_of(const struct timeline *timeline, struct span activities)
{
    double seconds = 0;
    FOR_SPAN (i, activities) {
        const struct activity *activity = &timeline->activities[i];
        const double gap = i > 0 ? activity->start - activity[-1].end : 0;
        seconds += activity->end - activity->start + fmin(gap, 1e-3);
    }
    return seconds;
}

sartre_status round_log_close(struct round_log *log, const struct timeline *timeline,
                              double seconds, struct error *error)
{
    TRY(add_round(log, timeline->count, error));
    const double recorded = seconds_of(timeline, (struct span){0, timeline->count});
    const double factor = seconds > 0 && recorded > 0 ? seconds / recorded : 1;
    int done = 0;
    for (struct logged_round *round = log->rounds; round < log->rounds + log->count; round++) {
        round->times.before = factor * seconds_of(timeline, (struct span){done, round->sent});
        round->times.during =
            factor * seconds_of(timeline, (struct span){round->sent, round->received});
        done = round->received;
    }
    return SARTRE_OK;
}

double round_log_seconds(const struct round_log *log)
{
    double seconds = 0;
    for (int i = 0; i < log->count; i++)
        seconds += log->rounds[i].times.before + log->rounds[i].times.during;
    return seconds;
}

double round_logs_play(const struct round_log *logs, int workers, double slowdown,
                       struct link_model *model)
{
    struct traffic traffic = {.workers = workers};
    struct kernel_times times[MAX_REHEARSED];
    int rounds = 0;
    for (int worker = 0; worker < workers; worker++)
        rounds = MAX(rounds, logs[worker].count);
    double end = 0;
    for (int index = 0; index < rounds; index++) {
        for (int worker = 0; worker < workers; worker++) {
            const struct logged_round round =
                index < logs[worker].count ? logs[worker].rounds[index] : (struct logged_round){0};
            memcpy(traffic.bytes[worker], round.bytes, sizeof round.bytes);
            times[worker] = (struct kernel_times){slowdown * round.times.before,
                                                  slowdown * round.times.during, 0};
        }
        end = link_model_round(model, &traffic, times);
    }
    return end;
}
