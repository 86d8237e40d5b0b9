/* The baseline: each worker's thread makes blocking copies through ordinary host memory. */
#include "exchange/strategy.h"

#include <stdlib.h>

static sartre_status open_port(struct exchange *exchange, struct port *port, struct error *error)
{
    port->host = allocate(port->slots[exchange->worker_count], 1, error);
    return port->host ? SARTRE_OK : SARTRE_FAILED;
}

static void close_port(struct port *port)
{
    free(port->host);
}

static sartre_status send(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    for (int peer = 0; peer < exchange->worker_count; peer++)
        if (port->bytes[peer] > 0) {
            TRY(device_read(port->device, port->outbox, port->slots[peer], port->bytes[peer],
                            (char *)port->host + port->slots[peer], error));
            mailbox_set(&exchange->mailboxes, worker, peer, true);
        }
    return SARTRE_OK;
}

static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    for (int peer = 0; peer < exchange->worker_count; peer++)
        if (port->bytes[peer] > 0) {
            const struct port *sender = &exchange->ports[peer];
            TRY(mailbox_await(&exchange->mailboxes, peer, worker, true, error));
            TRY(device_write(port->device, port->inbox, port->slots[peer], port->bytes[peer],
                             (char *)sender->host + sender->slots[worker], error));
            mailbox_set(&exchange->mailboxes, peer, worker, false);
        }
    return SARTRE_OK;
}

const struct strategy host_strategy = {"host", open_port, close_port, send, receive};
