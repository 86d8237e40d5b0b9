/* No copy commands: each inbox lies in host memory, and the senders' kernels write straight to it.
 *
 * Most drivers use the memory of a CL_MEM_USE_HOST_PTR buffer in place. Each worker then gets a
 * buffer of its own over the same memory, so a driver that keeps a copy instead fails the start-up
 * pattern. NVIDIA's is such a driver, but can place a buffer in host memory by an extension; that
 * buffer has no pointer to hand round, so it needs a shared context.
 *
 * Either way several devices write to one memory at once, which OpenCL leaves undefined. */
#include "exchange/strategy.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 4096 };

static bool has_extension(const struct device_info *device)
{
    return find_create_buffer_nv(device->platform) != NULL;
}

/* Creates a buffer through which the worker at `port` reaches the receiver's inbox. */
static sartre_status map_inbox(struct port *port, const struct port *receiver, size_t size,
                               cl_mem *buffer, struct error *error)
{
    create_buffer_nv *create_nv = find_create_buffer_nv(port->device->info->platform);
    cl_context context = port->device->context;
    cl_int code;
    if (!create_nv)
        *buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, receiver->host, &code);
    else if (port == receiver)
        *buffer = create_nv(context, CL_MEM_READ_WRITE, NV_LOCATION_HOST, size, NULL, &code);
    else if ((code = clRetainMemObject(receiver->inbox)) == CL_SUCCESS)
        *buffer = receiver->inbox;
    return device_check(port->device, code, "mapping host memory", error);
}

static sartre_status open_ports(struct exchange *exchange, struct error *error)
{
    for (int worker = 0; worker < exchange->workers->count; worker++) {
        struct port *port = &exchange->ports[worker];
        const size_t size = ((size_t)port_size(exchange, port) / PAGE + 1) * PAGE;
        if (!has_extension(port->device->info)) {
            port->host = aligned_alloc(PAGE, size);
            if (!port->host)
                return FAIL(error, "out of host memory for the exchange; make the job smaller");
            memset(port->host, 0, size);
        }
        TRY(map_inbox(port, port, size, &port->inbox, error));
        for (int peer = 0; peer < exchange->workers->count; peer++) {
            struct port *sender = &exchange->ports[peer];
            sender->targets[worker].offset = port->slots[peer];
            if (peer != worker && port_room(exchange, port, peer) > 0)
                TRY(map_inbox(sender, port, size, &sender->targets[worker].buffer, error));
        }
    }
    return SARTRE_OK;
}

static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    TRY(port_announce(exchange, worker, error));
    FOR_PEERS (peer, exchange, &exchange->ports[worker])
        TRY(mailbox_await(&exchange->workers->mailboxes, peer, worker, true, error));
    return SARTRE_OK;
}

const struct strategy mapped_strategy = {
    .name = "mapped",
    .path = "kernels write and read host memory in place",
    .unspecified = true,
    .needs_one_context = has_extension,
    .open = open_ports,
    .receive = receive,
};
