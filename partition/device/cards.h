/* Which physical card each GPU is. Two drivers may offer one card, and the ranks of an MPI run may
 * know different cards by one index. */
#ifndef PARTITION_DEVICE_CARDS_H
#define PARTITION_DEVICE_CARDS_H

#include "partition/device/discovery.h"

/* Sets each GPU's `card`, and marks those that repeat another. */
void cards_identify(struct device_list *all);

/* What one rank could use. */
struct sight {
    int node, count;
    uint64_t cards[MAX_WORKERS]; /* [entry of its list]: device_identity */
};

/* Deals each card to one of the ranks that see it, and keeps only this rank's in its list. A rank
 * that gets none shares one. `sights` is [rank]. */
void cards_deal(const struct sight *sights, int rank_count, int rank, struct device_list *devices);

#endif
