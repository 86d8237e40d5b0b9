/* Between the ranks of an MPI run: messages pass through pinned host memory at both ends, and go
 * only to workers that share something. */
#include "exchange/strategy.h"

#ifdef HAVE_MPI

#include <mpi.h>
#include <sched.h>

static sartre_status open_ports(struct exchange *exchange, struct error *error)
{
    FOR_SPAN (i, exchange->workers->local) {
        struct port *port = &exchange->ports[i];
        if (port->slots[i] / 4 > INT32_MAX)
            return REFUSE(error, "a round of exchange is too large for MPI; add --subsets");
        TRY(pinned_create(&port->pinned_in, port->device, port->slots[i], error));
    }
    return ports_allocate_pinned(exchange, error);
}

/* Polls, so that it notices when another worker of this rank has failed. */
static sartre_status await_all(struct exchange *exchange, MPI_Request *requests, int count,
                               struct error *error)
{
    MPI_Status unread[2 * MAX_WORKERS]; /* GCC warns of MPICH's MPI_STATUSES_IGNORE */
    sartre_status status = SARTRE_OK;
    for (int done = false; !done && status == SARTRE_OK; sched_yield()) {
        MPI_Testall(count, requests, &done, unread);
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
    char *out = port->pinned_out.memory, *in = port->pinned_in.memory;
    FOR_PEERS (peer, exchange, port)
        TRY(port_wait(port, port->departures[peer], error));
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
    .send = port_send_pinned,
    .receive = receive,
};

#else

const struct strategy mpi_strategy = {.name = "mpi"}; /* no device is ever remote */

#endif
