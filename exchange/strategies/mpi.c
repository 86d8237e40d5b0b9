/* Between the ranks of an MPI run: messages pass through pinned host memory at both ends, and go
 * only to workers that share something. */
#include "exchange/strategy.h"
#include "partition/memory/staging.h"

#ifdef HAVE_MPI

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>

struct ends {
    struct pinned out, in;
};

static sartre_status open_ports(struct exchange *exchange, struct error *error)
{
    struct ends *ends;
    TRY(ALLOCATE(ends, exchange->workers->count, error));
    exchange->state = ends;
    FOR_SPAN (i, exchange->workers->local) {
        struct port *port = &exchange->ports[i];
        if (port->slots[i] / 4 > INT32_MAX)
            return REFUSE(error, "a round of exchange is too large for MPI; add --subsets");
        TRY(pinned_create(&ends[i].out, port->device, port->slots[i], error));
        TRY(pinned_create(&ends[i].in, port->device, port->slots[i], error));
    }
    return ports_allocate(exchange, error);
}

static void close_ports(struct exchange *exchange)
{
    struct ends *ends = exchange->state;
    for (int i = exchange->workers->local.first; ends && i < exchange->workers->local.end; i++) {
        pinned_free(&ends[i].out, exchange->ports[i].device);
        pinned_free(&ends[i].in, exchange->ports[i].device);
    }
    free(ends);
}

static sartre_status send(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    char *out = ((struct ends *)exchange->state)[worker].out.memory;
    FOR_PEERS (peer, exchange, port)
        TRY(port_download(port, port->out_queue, port->slots[peer], port->bytes[peer],
                          out + port->slots[peer], &port->copies[peer], error));
    return SARTRE_OK;
}

/* Polls, so that it notices when another worker of this rank has failed. */
static sartre_status await_all(struct exchange *exchange, MPI_Request *requests, int count,
                               struct error *error)
{
    sartre_status status = SARTRE_OK;
    for (int done = false; !done && status == SARTRE_OK; sched_yield()) {
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
        status = mailboxes_check(&exchange->workers->mailboxes, error);
    }
    for (int i = 0; i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL) {
            MPI_Cancel(&requests[i]);
            MPI_Request_free(&requests[i]);
        }
    return status;
}

static sartre_status receive(struct exchange *exchange, int worker, struct error *error)
{
    struct port *port = &exchange->ports[worker];
    const struct ends *ends = (struct ends *)exchange->state + worker;
    char *out = ends->out.memory, *in = ends->in.memory;
    FOR_PEERS (peer, exchange, port)
        TRY(port_wait(port, port->copies[peer], error));
    MPI_Request requests[2 * MAX_WORKERS];
    int count = 0;
    FOR_PEERS (peer, exchange, port) {
        const int floats = (int)(port->bytes[peer] / 4),
                  rank = exchange->workers->list->entries[peer].rank;
        MPI_Irecv(in + port->slots[peer], floats, MPI_FLOAT, rank, peer * MAX_WORKERS + worker,
                  MPI_COMM_WORLD, &requests[count++]);
        MPI_Isend(out + port->slots[peer], floats, MPI_FLOAT, rank, worker * MAX_WORKERS + peer,
                  MPI_COMM_WORLD, &requests[count++]);
    }
    TRY(await_all(exchange, requests, count, error));
    FOR_PEERS (peer, exchange, port) {
        TRY(port_upload(port, port->in_queue, port->slots[peer], port->bytes[peer],
                        in + port->slots[peer], &port->copies[peer], error));
        TRY(device_hold_kernels(port->device, port->copies[peer], error));
    }
    return SARTRE_OK;
}

const struct strategy mpi_strategy = {
    .name = "mpi",
    .path = "MPI messages between pinned host memory",
    .may_be_staged = true,
    .open = open_ports,
    .close = close_ports,
    .send = send,
    .receive = receive,
};

#else

const struct strategy mpi_strategy = {.name = "mpi"}; /* no device is ever remote */

#endif
