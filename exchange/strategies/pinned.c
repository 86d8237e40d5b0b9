/* Asynchronous copies through pinned host memory, on a queue for each direction, while the kernels
 * go on. */
#include "exchange/strategy.h"

/* Events cannot cross contexts, so it is the threads that hand a message over. All workers go
 * through the shifts in one order, so one message comes in while the next goes out. */
static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    const int count = exchange->workers->count;
    for (int shift = 1; shift < count; shift++) {
        const int to = (worker + shift) % count, from = (worker + count - shift) % count;
        if (port->bytes[to] > 0) {
            TRY(port_wait(port, port->departures[to], error));
            mailbox_set(&exchange->workers->mailboxes, worker, to, true);
        }
        if (port->bytes[from] == 0)
            continue;
        const struct port *sender = &exchange->ports[from];
        TRY(mailbox_await(&exchange->workers->mailboxes, from, worker, true, error));
        TRY(port_upload(port, port->in_queue, port->slots[from], port->bytes[from],
                        (char *)sender->pinned_out.memory + sender->slots[worker],
                        &port->copies[from], error));
        TRY(device_hold_kernels(port->device, port->copies[from], error));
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
