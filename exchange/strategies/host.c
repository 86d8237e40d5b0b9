/* The baseline: each worker's thread makes blocking copies through ordinary host memory, on the
 * queue of its kernels. */
#include "exchange/strategy.h"

static sartre_status open_ports(struct exchange *exchange, struct error *error)
{
    for (int i = 0; i < exchange->workers->count; i++) {
        exchange->ports[i].host = allocate(port_size(exchange, &exchange->ports[i]), 1, error);
        if (!exchange->ports[i].host)
            return SARTRE_FAILED;
    }
    return ports_allocate(exchange, error);
}

static sartre_status send(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    FOR_PEERS (peer, exchange, port) {
        TRY(port_download(port, port->device->queue, port->slots[peer], port->bytes[peer],
                          (char *)port->host + port->slots[peer], NULL, error));
        mailbox_set(&exchange->workers->mailboxes, worker, peer, true);
    }
    return SARTRE_OK;
}

static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    FOR_PEERS (peer, exchange, port) {
        const struct port *sender = &exchange->ports[peer];
        TRY(mailbox_await(&exchange->workers->mailboxes, peer, worker, true, error));
        TRY(port_upload(port, port->device->queue, port->slots[peer], port->bytes[peer],
                        (char *)sender->host + sender->slots[worker], NULL, error));
    }
    return SARTRE_OK;
}

const struct strategy host_strategy = {
    .name = "host",
    .path = "blocking copies through ordinary host memory",
    .may_be_staged = true,
    .open = open_ports,
    .send = send,
    .receive = receive,
};
