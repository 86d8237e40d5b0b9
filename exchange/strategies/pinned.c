/* Asynchronous copies through pinned host memory, on a queue for each direction, while the kernels
 * go on. */
#include "exchange/strategy.h"
#include "partition/memory/staging.h"

#include <stdlib.h>

static sartre_status open_ports(struct exchange *exchange, struct error *error)
{
    struct pinned *pins;
    TRY(ALLOCATE(pins, exchange->workers->count, error));
    exchange->state = pins;
    for (int i = 0; i < exchange->workers->count; i++) {
        struct port *port = &exchange->ports[i];
        TRY(pinned_create(&pins[i], port->device, port_size(exchange, port), error));
        port->host = pins[i].memory;
    }
    return ports_allocate(exchange, error);
}

static void close_ports(struct exchange *exchange)
{
    struct pinned *pins = exchange->state;
    for (int i = 0; pins && i < exchange->workers->count; i++)
        pinned_free(&pins[i], exchange->ports[i].device);
    free(pins);
}

static sartre_status send(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    FOR_PEERS (peer, exchange, port)
        TRY(port_download(port, port->out_queue, port->slots[peer], port->bytes[peer],
                          (char *)port->host + port->slots[peer], &port->copies[peer], error));
    return SARTRE_OK;
}

/* Events cannot cross contexts, so it is the threads that hand a message over. */
static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    FOR_PEERS (peer, exchange, port) {
        TRY(port_wait(port, port->copies[peer], error));
        mailbox_set(&exchange->workers->mailboxes, worker, peer, true);
    }
    FOR_PEERS (peer, exchange, port) {
        const struct port *sender = &exchange->ports[peer];
        TRY(mailbox_await(&exchange->workers->mailboxes, peer, worker, true, error));
        TRY(port_upload(port, port->in_queue, port->slots[peer], port->bytes[peer],
                        (char *)sender->host + sender->slots[worker], &port->copies[peer], error));
        TRY(device_hold_kernels(port->device, port->copies[peer], error));
    }
    return SARTRE_OK;
}

const struct strategy pinned_strategy = {
    .name = "pinned",
    .path = "asynchronous copies through pinned host memory",
    .may_be_staged = true, /* the receiver's driver need not know that the sender's pinned it */
    .open = open_ports,
    .close = close_ports,
    .send = send,
    .receive = receive,
};
