/* Sums the values that several slabs hold (partition/plan/sharing.h), so that each ends with the
 * total. Every holder sends its part to every other, and all add the parts in slab order. */
#ifndef EXCHANGE_OVERLAP_H
#define EXCHANGE_OVERLAP_H

#include "exchange/exchange.h"
#include "partition/plan/sharing.h"

/* One worker's tables and kernels for those sums. */
struct overlap;

/* Where no slabs share anything, the result is NULL, which the calls below accept. */
sartre_status overlap_open(struct overlap **opened, const struct sharing *sharing,
                           struct exchange *exchange, int worker, struct error *error);
void overlap_close(struct overlap *overlap);

/* The bytes that a worker's tables take on its device. */
int64_t overlap_footprint(const struct sharing *sharing, int worker);

/* `buffers` has the values of each of the worker's slabs. The kernels that make the shared values
 * must be queued before overlap_send, and those values are totals after overlap_sum. */
sartre_status overlap_send(struct overlap *overlap, int round, const cl_mem *buffers,
                           struct error *error);
sartre_status overlap_sum(struct overlap *overlap, int round, const cl_mem *buffers,
                          struct error *error);

#endif
