/* Rounds of exchange with no reconstruction round them, to check a path and to time it. */
#ifndef EXCHANGE_PROBE_H
#define EXCHANGE_PROBE_H

#include "exchange/exchange.h"

/* Kernels write a pattern that differs for each message and round, and kernels check it on arrival.
 * A wrong value refuses the strategy. `seconds` is a round's median time, kernels included. */
sartre_status probe_pattern(struct exchange *exchange, const struct traffic *traffic, int rounds,
                            double *seconds, struct error *error);

/* The same with no kernels, so that it times the copies alone. */
sartre_status probe_copies(struct exchange *exchange, const struct traffic *traffic, int rounds,
                           double *seconds, struct error *error);

#endif
