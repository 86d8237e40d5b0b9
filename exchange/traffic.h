/* The sizes of the messages between workers. Two workers always send each other equal amounts. */
#ifndef EXCHANGE_TRAFFIC_H
#define EXCHANGE_TRAFFIC_H

#include "partition/plan/plan.h"

struct traffic {
    int workers;
    int64_t bytes[MAX_WORKERS][MAX_WORKERS]; /* [from][to]; [i][i] is among worker i's own slabs */
};

void traffic_of_round(struct traffic *traffic, const struct sharing *sharing, int round);

/* Raises each message's size in `traffic` to the largest that any round of the sharing needs. */
void traffic_reserve(struct traffic *traffic, const struct sharing *sharing);

/* Sets the traffic of a chain, in which each worker exchanges `bytes` with the next. */
void traffic_chain(struct traffic *traffic, int workers, int64_t bytes);

/* The bytes of all messages between different workers. */
int64_t traffic_total(const struct traffic *traffic);

/* One message, and its times in a model. */
struct message {
    int from, to;
    int64_t bytes;
    double ready, done;
};

/* Lists the messages between different workers, by sender and then by receiver, and returns their
 * count. `messages` must have room for workers^2. */
int traffic_list(const struct traffic *traffic, struct message *messages);

#endif
