/* Asynchronous copies through pinned host memory, on a queue for each direction, while the kernels
 * go on. */
#include "exchange/strategy.h"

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
                        (char *)sender->pinned_out.memory + sender->slots[worker],
                        &port->copies[peer], error));
        TRY(device_hold_kernels(port->device, port->copies[peer], error));
    }
    return SARTRE_OK;
}

const struct strategy pinned_strategy = {
    .name = "pinned",
    .path = "asynchronous copies through pinned host memory",
    .may_be_staged = true, /* the receiver's driver may not know that the memory is pinned */
    .open = ports_allocate_pinned,
    .send = port_send_pinned,
    .receive = receive,
};
