/* What all strategies share: the ports, and the order of a round. */
#include "exchange/strategy.h"

#include <stdlib.h>
#include <string.h>

int64_t exchange_footprint(const struct traffic *largest, int worker)
{
    int64_t total = 0;
    for (int peer = 0; peer < largest->workers; peer++)
        total += (peer == worker ? 1 : 2) * largest->bytes[worker][peer];
    return total;
}

sartre_status exchange_open(struct exchange **opened, struct workers *workers,
                            const struct exchange_settings *settings, const struct traffic *largest,
                            struct error *error)
{
    TRY(ALLOCATE(*opened, 1, error));
    struct exchange *exchange = *opened;
    exchange->settings = *settings;
    exchange->workers = workers;
    for (int worker = 0; worker < workers->count; worker++)
        exchange->ports[worker].device = &workers->devices[worker];
    FOR_SPAN (worker, workers->local) {
        struct port *port = &exchange->ports[worker];
        for (int i = 1; i <= workers->count; i++) {
            const int peer = (worker + i) % workers->count;
            port->slots[peer] = port->slots[workers->count];
            port->slots[workers->count] += largest->bytes[worker][peer];
        }
        TRY(device_add_queue(port->device, &port->out_queue, error));
        TRY(device_add_queue(port->device, &port->in_queue, error));
    }
    TRY(settings->strategy->open(exchange, error));
    FOR_SPAN (worker, workers->local)
        TRY(device_finish(&workers->devices[worker], error));
    return traffic_total(largest) > 0 && !settings->rehearsal
               ? exchange_probe(exchange, largest, (struct probing){.patterned = true, 1},
                                &(double){0}, error)
               : SARTRE_OK;
}

static void release_buffers(struct port *port)
{
    for (int peer = 0; peer < MAX_WORKERS; peer++) {
        event_release(&port->departures[peer]);
        event_release(&port->copies[peer]);
        device_release(port->device, &port->targets[peer].buffer);
    }
    event_release(&port->packed);
    event_release(&port->consumed);
    device_release(port->device, &port->outbox);
    device_release(port->device, &port->inbox);
    pinned_free(&port->pinned_out, port->device);
    pinned_free(&port->pinned_in, port->device);
}

void exchange_close(struct exchange *exchange)
{
    if (!exchange)
        return;
    /* After a failure, one worker's commands may still be using another's memory. */
    for (int i = 0; i < exchange->workers->count; i++)
        device_drain(exchange->ports[i].device);
    for (int i = 0; i < exchange->workers->count; i++)
        release_buffers(&exchange->ports[i]);
    for (int i = 0; i < exchange->workers->count; i++)
        free(exchange->ports[i].host); /* last, since other ports' buffers may lie in it */
    gsm_model_free(exchange->gsm);
    free(exchange->state);
    free(exchange);
}

struct place exchange_arrival(const struct exchange *exchange, int from, int to)
{
    return (struct place){exchange->ports[to].inbox, exchange->ports[to].slots[from]};
}

struct place exchange_target(const struct exchange *exchange, int from, int to)
{
    const struct port *port = &exchange->ports[from];
    if (from == to)
        return exchange_arrival(exchange, from, to);
    if (port->targets[to].buffer)
        return port->targets[to];
    return (struct place){port->outbox, port->slots[to]};
}

/* The last round's mailboxes are emptied here, and not in exchange_end. By now later kernels are
 * queued, so the device stays busy while this thread waits until each message has been copied to
 * the inbox or, if no event tells that, read from there. */
sartre_status exchange_begin(struct exchange *exchange, int worker, const int64_t *bytes,
                             struct error *error)
{
    struct port *port = &exchange->ports[worker];
    TRY(device_flush(port->device, error));
    FOR_PEERS (peer, exchange, port) {
        TRY(port_wait(port, port->copies[peer] ? port->copies[peer] : port->consumed, error));
        mailbox_set(&exchange->workers->mailboxes, peer, worker, false);
    }
    for (int peer = 0; peer < exchange->workers->count; peer++) {
        port->bytes[peer] = peer == worker ? 0 : bytes[peer];
        port->bytes_sent += port->bytes[peer];
    }
    FOR_PEERS (peer, exchange, port)
        TRY(mailbox_await(&exchange->workers->mailboxes, worker, peer, false, error));
    return SARTRE_OK;
}

sartre_status exchange_send(struct exchange *exchange, int worker, struct error *error)
{
    const struct strategy *strategy = exchange->settings.strategy;
    struct port *port = &exchange->ports[worker];
    TRY(device_mark(port->device, &port->packed, error));
    return strategy->send ? strategy->send(exchange, worker, error) : SARTRE_OK;
}

sartre_status exchange_receive(struct exchange *exchange, int worker, struct error *error)
{
    TRY(device_flush(exchange->ports[worker].device, error));
    return exchange->settings.strategy->receive(exchange, worker, error);
}

sartre_status exchange_end(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    FOR_PEERS (peer, exchange, port)
        if (!port->copies[peer])
            return device_mark(port->device, &port->consumed, error);
    return device_flush(port->device, error);
}

struct exchange_summary exchange_summarize(const struct exchange *exchange)
{
    const struct strategy *strategy = exchange->settings.strategy;
    struct exchange_summary summary = {.strategy = strategy->name,
                                       .path = strategy->path,
                                       .emulated = strategy->emulated,
                                       .may_be_staged = strategy->may_be_staged,
                                       .contexts = exchange->settings.contexts};
    for (int worker = 0; worker < exchange->workers->count; worker++)
        summary.bytes += exchange->ports[worker].bytes_sent;
    memcpy(summary.trials, exchange->settings.trials, sizeof summary.trials);
    if (exchange->gsm)
        summary.gsm = *gsm_model_statistics(exchange->gsm);
    return summary;
}

void exchange_reset(struct exchange *exchange)
{
    for (int worker = 0; worker < exchange->workers->count; worker++)
        exchange->ports[worker].bytes_sent = 0;
    if (exchange->gsm)
        gsm_model_reset(exchange->gsm);
}
