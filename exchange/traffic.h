/* The sizes of the messages between workers. A worker gets from a peer as much as it sends there.
 */
#ifndef EXCHANGE_TRAFFIC_H
#define EXCHANGE_TRAFFIC_H

#include "partition/plan/plan.h"

struct traffic {
    int workers;
    int64_t bytes[MAX_WORKERS][MAX_WORKERS]; /* [from][to]; from itself, between its own slabs */
};

void traffic_of_round(struct traffic *traffic, const struct sharing *sharing, int round);

/* Raises each size to the largest of any round. */
void traffic_reserve(struct traffic *traffic, const struct sharing *sharing);

/* Each worker exchanges this much with the next. */
void traffic_chain(struct traffic *traffic, int workers, int64_t bytes);

/* Between different workers. */
int64_t traffic_total(const struct traffic *traffic);

/* One message, and its times in a model. */
struct message {
    int from, to;
    int64_t bytes;
    double ready, done;
};

/* Lists those between different workers, by sender and then by receiver, and returns their count.
 * There must be room for workers^2. */
int traffic_list(const struct traffic *traffic, struct message *messages);

#endif
