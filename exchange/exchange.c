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

static sartre_status open_ports(struct exchange *exchange, const struct device_list *devices,
                                const struct traffic *largest, cl_context shared,
                                struct error *error)
{
    FOR_SPAN (worker, exchange->local) {
        struct port *port = &exchange->ports[worker];
        for (int i = 1; i <= exchange->worker_count; i++) {
            const int peer = (worker + i) % exchange->worker_count;
            port->slots[peer] = port->slots[exchange->worker_count];
            port->slots[exchange->worker_count] += largest->bytes[worker][peer];
        }
        TRY(device_open(&port->device, &devices->entries[worker], worker, shared,
                        exchange->settings.profiled, error));
        TRY(device_add_queue(&port->device, &port->out_queue, error));
        TRY(device_add_queue(&port->device, &port->in_queue, error));
    }
    TRY(exchange->settings.strategy->open(exchange, error));
    FOR_SPAN (worker, exchange->local)
        TRY(device_finish(&exchange->ports[worker].device, error));
    return SARTRE_OK;
}

sartre_status exchange_open(struct exchange **opened, const struct exchange_settings *settings,
                            const struct device_list *devices, const struct traffic *largest,
                            struct error *error)
{
    TRY(ALLOCATE(*opened, 1, error));
    struct exchange *exchange = *opened;
    exchange->settings = *settings;
    exchange->worker_count = largest->workers;
    exchange->devices = devices;
    exchange->local = devices_local(devices, largest->workers);
    mailboxes_init(&exchange->mailboxes);
    cl_context shared = NULL;
    if (settings->contexts == CONTEXTS_SHARED)
        TRY(context_create(devices->entries, largest->workers, &shared, error));
    const sartre_status status = open_ports(exchange, devices, largest, shared, error);
    if (shared)
        clReleaseContext(shared);
    return status;
}

static void release_buffers(struct port *port)
{
    for (int peer = 0; peer < MAX_WORKERS; peer++) {
        event_release(&port->copies[peer]);
        if (port->peer_buffers[peer])
            clReleaseMemObject(port->peer_buffers[peer]);
    }
    event_release(&port->packed);
    event_release(&port->consumed);
    device_release(&port->device, &port->outbox);
    device_release(&port->device, &port->inbox);
}

void exchange_close(struct exchange *exchange)
{
    if (!exchange)
        return;
    /* After a failure, one worker's commands may still be using another's memory. */
    for (int i = 0; i < exchange->worker_count; i++)
        device_drain(&exchange->ports[i].device);
    for (int i = 0; i < exchange->worker_count; i++)
        release_buffers(&exchange->ports[i]);
    if (exchange->settings.strategy->close)
        exchange->settings.strategy->close(exchange);
    for (int i = 0; i < exchange->worker_count; i++)
        device_close(&exchange->ports[i].device);
    mailboxes_destroy(&exchange->mailboxes);
    free(exchange);
}

struct device *exchange_device(struct exchange *exchange, int worker)
{
    return &exchange->ports[worker].device;
}

static void abort_waits(void *exchange)
{
    mailboxes_abort(&((struct exchange *)exchange)->mailboxes);
}

struct errand {
    fallible_task *task;
    void *context;
    int first;
};

static sartre_status run_errand(void *context, int index, struct error *error)
{
    const struct errand *errand = context;
    return errand->task(errand->context, errand->first + index, error);
}

sartre_status exchange_run(struct exchange *exchange, fallible_task *task, void *context,
                           struct error *error)
{
    return threads_together(span_count(exchange->local), run_errand,
                            &(struct errand){task, context, exchange->local.first}, abort_waits,
                            exchange, error);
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
    if (port->peer_buffers[to])
        return (struct place){port->peer_buffers[to], exchange->ports[to].slots[from]};
    return (struct place){port->outbox, port->slots[to]};
}

/* The last round's messages are let go only now, when later kernels are already queued, so that
 * the wait leaves the device busy. */
sartre_status exchange_begin(struct exchange *exchange, int worker, const int64_t *bytes,
                             struct error *error)
{
    struct port *port = &exchange->ports[worker];
    TRY(device_flush(&port->device, error));
    FOR_PEERS (peer, exchange, port) {
        TRY(port_wait(port, port->consumed, error));
        mailbox_set(&exchange->mailboxes, peer, worker, false);
    }
    for (int peer = 0; peer < exchange->worker_count; peer++) {
        port->bytes[peer] = peer == worker ? 0 : bytes[peer];
        port->bytes_sent += port->bytes[peer];
    }
    FOR_PEERS (peer, exchange, port)
        TRY(mailbox_await(&exchange->mailboxes, worker, peer, false, error));
    return SARTRE_OK;
}

sartre_status exchange_send(struct exchange *exchange, int worker, struct error *error)
{
    const struct strategy *strategy = exchange->settings.strategy;
    struct port *port = &exchange->ports[worker];
    TRY(device_mark(&port->device, &port->packed, error));
    return strategy->send ? strategy->send(exchange, worker, error) : SARTRE_OK;
}

sartre_status exchange_receive(struct exchange *exchange, int worker, struct error *error)
{
    TRY(device_flush(&exchange->ports[worker].device, error));
    return exchange->settings.strategy->receive(exchange, worker, error);
}

sartre_status exchange_end(struct exchange *exchange, int worker, struct error *error)
{
    return device_mark(&exchange->ports[worker].device, &exchange->ports[worker].consumed, error);
}

struct exchange_summary exchange_summarize(const struct exchange *exchange)
{
    const struct strategy *strategy = exchange->settings.strategy;
    struct exchange_summary summary = {.strategy = strategy->name,
                                       .path = strategy->path,
                                       .emulated = strategy->emulated,
                                       .may_be_staged = strategy->may_be_staged,
                                       .contexts = exchange->settings.contexts};
    for (int worker = 0; worker < exchange->worker_count; worker++)
        summary.bytes += exchange->ports[worker].bytes_sent;
    memcpy(summary.trials, exchange->trials, sizeof summary.trials);
    if (exchange->gsm)
        summary.gsm = *gsm_model_statistics(exchange->gsm);
    return summary;
}

void exchange_reset(struct exchange *exchange)
{
    for (int worker = 0; worker < exchange->worker_count; worker++)
        exchange->ports[worker].bytes_sent = 0;
    if (exchange->gsm)
        gsm_model_reset(exchange->gsm);
}
