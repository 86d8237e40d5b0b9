/* Asynchronous copies through pinned host memory, on a queue for each direction, while the kernels
 * go on. OpenCL has no call to pin memory; drivers pin a mapped CL_MEM_ALLOC_HOST_PTR buffer. */
#include "exchange/strategy.h"

#include <stdlib.h>

struct pins {
    cl_mem buffers[MAX_WORKERS];
};

static sartre_status open_ports(struct exchange *exchange, struct error *error)
{
    struct pins *pins;
    TRY(ALLOCATE(pins, 1, error));
    exchange->state = pins;
    for (int i = 0; i < exchange->worker_count; i++) {
        struct port *port = &exchange->ports[i];
        const size_t size = (size_t)MAX(port_size(exchange, port), 4);
        cl_int code;
        pins->buffers[i] =
            clCreateBuffer(port->device.context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
        if (code == CL_SUCCESS)
            port->host =
                clEnqueueMapBuffer(port->out_queue, pins->buffers[i], CL_TRUE,
                                   CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
        TRY(device_check(&port->device, code, "pinning host memory", error));
    }
    return ports_allocate(exchange, error);
}

static void close_ports(struct exchange *exchange)
{
    struct pins *pins = exchange->state;
    for (int i = 0; pins && i < exchange->worker_count && pins->buffers[i]; i++) {
        const struct port *port = &exchange->ports[i];
        if (port->host)
            clEnqueueUnmapMemObject(port->out_queue, pins->buffers[i], port->host, 0, NULL, NULL);
        clFinish(port->out_queue);
        clReleaseMemObject(pins->buffers[i]);
    }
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
        mailbox_set(&exchange->mailboxes, worker, peer, true);
    }
    FOR_PEERS (peer, exchange, port) {
        const struct port *sender = &exchange->ports[peer];
        TRY(mailbox_await(&exchange->mailboxes, peer, worker, true, error));
        TRY(port_upload(port, port->in_queue, port->slots[peer], port->bytes[peer],
                        (char *)sender->host + sender->slots[worker], &port->copies[peer], error));
        TRY(port_hold_kernels(port, port->copies[peer], error));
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
