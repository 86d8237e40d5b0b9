#include "exchange/strategy.h"

#include <stdlib.h>
#include <string.h>

static const struct strategy *const strategies[] = {&host_strategy};

const struct strategy *strategy_at(int index)
{
    return index < COUNT(strategies) ? strategies[index] : NULL;
}

const struct strategy *strategy_named(const char *name)
{
    int index = 0;
    while (strategy_at(index) && strcmp(strategy_at(index)->name, name) != 0)
        index++;
    return strategy_at(index);
}

const char *strategy_name(const struct strategy *strategy)
{
    return strategy->name;
}

int64_t exchange_footprint(const struct capacities *capacities, int worker_count, int worker)
{
    int64_t total = 0;
    for (int peer = 0; peer < worker_count; peer++)
        total += 2 * capacities->bytes[worker][peer];
    return total;
}

sartre_status exchange_open(struct exchange **opened, const struct strategy *strategy,
                            struct device *devices, int worker_count,
                            const struct capacities *capacities, struct error *error)
{
    TRY(ALLOCATE(*opened, 1, error));
    struct exchange *exchange = *opened;
    exchange->strategy = strategy ? strategy : &host_strategy;
    exchange->worker_count = worker_count;
    mailboxes_init(&exchange->mailboxes);
    for (int worker = 0; worker < worker_count; worker++) {
        struct port *port = &exchange->ports[worker];
        port->device = &devices[worker];
        for (int peer = 0; peer < worker_count; peer++)
            port->slots[peer + 1] = port->slots[peer] + capacities->bytes[worker][peer];
        TRY(device_allocate(port->device, port->slots[worker_count], NULL, &port->outbox, error));
        TRY(device_allocate(port->device, port->slots[worker_count], NULL, &port->inbox, error));
        TRY(exchange->strategy->open(exchange, port, error));
    }
    return SARTRE_OK;
}

void exchange_close(struct exchange *exchange)
{
    if (!exchange)
        return;
    for (int worker = 0; worker < exchange->worker_count; worker++) {
        struct port *port = &exchange->ports[worker];
        exchange->strategy->close(port);
        device_release(port->device, &port->outbox);
        device_release(port->device, &port->inbox);
    }
    mailboxes_destroy(&exchange->mailboxes);
    free(exchange);
}

struct place exchange_arrival(const struct exchange *exchange, int from, int to)
{
    return (struct place){exchange->ports[to].inbox, exchange->ports[to].slots[from]};
}

struct place exchange_target(const struct exchange *exchange, int from, int to)
{
    if (from == to)
        return exchange_arrival(exchange, from, to);
    return (struct place){exchange->ports[from].outbox, exchange->ports[from].slots[to]};
}

sartre_status exchange_begin(struct exchange *exchange, int worker, const int64_t *bytes,
                             struct error *error)
{
    struct port *port = &exchange->ports[worker];
    for (int peer = 0; peer < exchange->worker_count; peer++) {
        port->bytes[peer] = peer == worker ? 0 : bytes[peer];
        port->bytes_sent += port->bytes[peer];
        if (port->bytes[peer] > 0)
            TRY(mailbox_await(&exchange->mailboxes, worker, peer, false, error));
    }
    return SARTRE_OK;
}

sartre_status exchange_send(struct exchange *exchange, int worker, struct error *error)
{
    return exchange->strategy->send(exchange, worker, error);
}

sartre_status exchange_receive(struct exchange *exchange, int worker, struct error *error)
{
    return exchange->strategy->receive(exchange, worker, error);
}

void exchange_abort(struct exchange *exchange)
{
    if (exchange)
        mailboxes_abort(&exchange->mailboxes);
}

const struct strategy *exchange_strategy(const struct exchange *exchange)
{
    return exchange->strategy;
}

int64_t exchange_bytes_moved(const struct exchange *exchange)
{
    int64_t total = 0;
    for (int worker = 0; worker < exchange->worker_count; worker++)
        total += exchange->ports[worker].bytes_sent;
    return total;
}
