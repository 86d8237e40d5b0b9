/* Each receiver copies from the sender's device buffer to its own, with no host buffer of ours. The
 * driver does not tell whether it copies directly between two GPUs, or through the host. */
#include "exchange/strategy.h"

static bool always(const struct device_info *device)
{
    (void)device;
    return true;
}

/* A driver may move a whole buffer to the device that copies from it. So there is no outbox, and
 * each message has a buffer of its own. */
static sartre_status open_ports(struct exchange *exchange, struct error *error)
{
    for (int worker = 0; worker < exchange->workers->count; worker++) {
        struct port *port = &exchange->ports[worker];
        TRY(device_allocate(port->device, port_size(exchange, port), NULL, &port->inbox, error));
        for (int peer = 0; peer < exchange->workers->count; peer++) {
            const int64_t room = port_room(exchange, port, peer);
            if (peer != worker && room > 0)
                TRY(device_allocate(port->device, room, NULL, &port->targets[peer].buffer, error));
        }
    }
    return SARTRE_OK;
}

static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    TRY(port_announce(exchange, worker, error));
    FOR_PEERS (peer, exchange, port) {
        TRY(mailbox_await(&exchange->workers->mailboxes, peer, worker, true, error));
        TRY(port_fetch(port, exchange_target(exchange, peer, worker), port->slots[peer],
                       port->bytes[peer], &port->copies[peer], error));
        TRY(device_hold_kernels(port->device, port->copies[peer], error));
    }
    return SARTRE_OK;
}

const struct strategy peer_strategy = {
    .name = "peer",
    .path = "copies from device buffer to device buffer",
    .may_be_staged = true,
    .needs_one_context = always,
    .open = open_ports,
    .receive = receive,
};
