/* Each receiver copies from the sender's device buffer to its own, with no host buffer of ours. The
 * driver does not tell whether it copies directly between two GPUs, or through the host. */
#include "exchange/strategy.h"

static bool always(const struct device_info *device)
{
    (void)device;
    return true;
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
    .open = ports_allocate,
    .receive = receive,
};
