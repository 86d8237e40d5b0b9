/* The commands that strategies are made of. */
#include "exchange/strategy.h"

int port_next_peer(const struct exchange *exchange, const struct port *port, int from)
{
    while (from < exchange->workers->count && port->bytes[from] == 0)
        from++;
    return from;
}

int64_t port_size(const struct exchange *exchange, const struct port *port)
{
    return port->slots[exchange->workers->count];
}

/* The slots start with the next worker's, and go round. */
int64_t port_room(const struct exchange *exchange, const struct port *port, int peer)
{
    const int count = exchange->workers->count;
    const int next = peer == port->device->worker ? count : (peer + 1) % count;
    return port->slots[next] - port->slots[peer];
}

sartre_status ports_allocate(struct exchange *exchange, struct error *error)
{
    FOR_SPAN (worker, exchange->workers->local) {
        struct port *port = &exchange->ports[worker];
        TRY(device_allocate(port->device, port->slots[worker], NULL, &port->outbox, error));
        TRY(device_allocate(port->device, port_size(exchange, port), NULL, &port->inbox, error));
    }
    return SARTRE_OK;
}

sartre_status ports_allocate_pinned(struct exchange *exchange, struct error *error)
{
    FOR_SPAN (worker, exchange->workers->local) {
        struct port *port = &exchange->ports[worker];
        TRY(pinned_create(&port->pinned_out, port->device, port->slots[worker], error));
    }
    return ports_allocate(exchange, error);
}

static sartre_status follow_copy(struct port *port, cl_command_queue queue, enum lane lane,
                                 cl_int code, cl_event copy, cl_event *done, struct error *error)
{
    const char *name = lane == LANE_OUT ? "copy out" : "copy in";
    sartre_status status = device_queued(port->device, code, copy, name, lane, error);
    if (status == SARTRE_OK)
        status = device_check(port->device, clFlush(queue), name, error);
    event_release(done ? done : &copy);
    if (done)
        *done = copy;
    return status;
}

sartre_status port_download(struct port *port, cl_command_queue queue, int64_t offset,
                            int64_t bytes, void *to, cl_event *done, struct error *error)
{
    cl_event copy = NULL;
    const cl_int code = clEnqueueReadBuffer(queue, port->outbox, !done, (size_t)offset,
                                            (size_t)bytes, to, 1, &port->packed, &copy);
    return follow_copy(port, queue, LANE_OUT, code, copy, done, error);
}

sartre_status port_upload(struct port *port, cl_command_queue queue, int64_t offset, int64_t bytes,
                          const void *from, cl_event *done, struct error *error)
{
    cl_event copy = NULL;
    const cl_int code = clEnqueueWriteBuffer(queue, port->inbox, !done, (size_t)offset,
                                             (size_t)bytes, from, 1, &port->packed, &copy);
    return follow_copy(port, queue, LANE_IN, code, copy, done, error);
}

sartre_status port_fetch(struct port *port, struct place from, int64_t offset, int64_t bytes,
                         cl_event *done, struct error *error)
{
    cl_event copy = NULL;
    const cl_int code =
        clEnqueueCopyBuffer(port->in_queue, from.buffer, port->inbox, (size_t)from.offset,
                            (size_t)offset, (size_t)bytes, 1, &port->packed, &copy);
    return follow_copy(port, port->in_queue, LANE_IN, code, copy, done, error);
}

sartre_status port_send_pinned(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    for (int shift = 1; shift < exchange->workers->count; shift++) {
        const int peer = (worker + shift) % exchange->workers->count;
        if (port->bytes[peer] > 0)
            TRY(port_download(port, port->out_queue, port->slots[peer], port->bytes[peer],
                              (char *)port->pinned_out.memory + port->slots[peer],
                              &port->departures[peer], error));
    }
    return SARTRE_OK;
}

sartre_status port_wait(struct port *port, cl_event event, struct error *error)
{
    return device_check(port->device, clWaitForEvents(1, &event), "waiting for the exchange",
                        error);
}

sartre_status port_announce(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    TRY(port_wait(port, port->packed, error));
    FOR_PEERS (peer, exchange, port)
        mailbox_set(&exchange->workers->mailboxes, worker, peer, true);
    return SARTRE_OK;
}
