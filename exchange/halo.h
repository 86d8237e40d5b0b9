/* A round of exchange in which each slab gets the nearest slice of the slabs below and above it. */
#ifndef EXCHANGE_HALO_H
#define EXCHANGE_HALO_H

#include "exchange/exchange.h"

/* Raises each message's size in `traffic` to what a round of halos needs. */
void halo_reserve(struct traffic *traffic, const struct plan *plan);

/* The bytes that one round of halos sends between different workers. */
int64_t halo_total_bytes(const struct plan *plan);

/* Begins a round of halos. Call it in place of exchange_begin. */
sartre_status halo_begin(struct exchange *exchange, const struct plan *plan, int worker,
                         struct error *error);

/* Where a slab is to write its last slice on one side, and where its neighbour's arrives. At the
 * volume's ends there is no buffer. */
struct place halo_target(const struct exchange *exchange, const struct plan *plan, int slab,
                         enum side side);
struct place halo_arrival(const struct exchange *exchange, const struct plan *plan, int slab,
                          enum side side);

#endif
