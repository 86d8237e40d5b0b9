#include "exchange/halo.h"

#include <stdlib.h>

static int64_t slice_bytes(const struct plan *plan)
{
    return INT64_C(4) * plan->matrices->grid.nx * plan->matrices->grid.ny;
}

static int64_t message_bytes(const struct plan *plan, int from, int to)
{
    const int slices =
        from == to ? 2 * (span_count(plan->worker_slabs[from]) - 1) : abs(from - to) == 1;
    return slices * slice_bytes(plan);
}

void halo_reserve(struct traffic *traffic, const struct plan *plan)
{
    for (int from = 0; from < plan->worker_count; from++)
        for (int to = 0; to < plan->worker_count; to++)
            traffic->bytes[from][to] = MAX(traffic->bytes[from][to], message_bytes(plan, from, to));
}

int64_t halo_total_bytes(const struct plan *plan)
{
    return 2 * slice_bytes(plan) * (plan->worker_count - 1);
}

sartre_status halo_begin(struct exchange *exchange, const struct plan *plan, int worker,
                         struct error *error)
{
    int64_t bytes[MAX_WORKERS];
    for (int peer = 0; peer < plan->worker_count; peer++)
        bytes[peer] = message_bytes(plan, worker, peer);
    return exchange_begin(exchange, worker, bytes, error);
}

typedef struct place message_place(const struct exchange *exchange, int from, int to);

/* A worker's message to itself has two slices for each boundary between its slabs. */
static struct place slice_place(message_place *find, const struct exchange *exchange,
                                const struct plan *plan, int from, int to)
{
    if (MIN(from, to) < 0 || MAX(from, to) == plan->slab_count)
        return (struct place){NULL, 0};
    const int sender = plan->slabs[from].worker, receiver = plan->slabs[to].worker;
    struct place place = find(exchange, sender, receiver);
    if (sender == receiver)
        place.offset += slice_bytes(plan) *
                        (2 * (MIN(from, to) - plan->worker_slabs[sender].first) + (from > to));
    return place;
}

struct place halo_target(const struct exchange *exchange, const struct plan *plan, int slab,
                         enum side side)
{
    return slice_place(exchange_target, exchange, plan, slab, slab + side);
}

struct place halo_arrival(const struct exchange *exchange, const struct plan *plan, int slab,
                          enum side side)
{
    return slice_place(exchange_arrival, exchange, plan, slab + side, slab);
}
