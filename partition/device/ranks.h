/* The processes of an MPI run. Without one there is a single rank, and these calls cost nothing.
 * All ranks must make the same calls in the same order. An error in MPI itself ends the run. */
#ifndef PARTITION_DEVICE_RANKS_H
#define PARTITION_DEVICE_RANKS_H

#include "data/stream.h"
#include "partition/device/discovery.h"

/* Zeros are a process that is alone. */
struct ranks {
    bool joined;
    int rank, others;
    int node; /* the lowest rank on this machine */
    int node_others;
};

/* Starts MPI if a launcher started several copies of the program. */
sartre_status ranks_join(struct ranks *ranks, struct error *error);

/* Ends MPI. A failure ends all ranks, also those that are waiting for this one; `print` is called
 * by each rank that has failed, or by the first if all have. */
void ranks_leave(const struct ranks *ranks, sartre_status status, const struct error *error,
                 void (*print)(const struct error *error));

enum combination { SUM_DOUBLES, MAX_DOUBLES, SUM_FLOATS, MAX_UNSIGNED };

/* Replaces each value, on every rank, by its sum or its maximum over the ranks. */
void ranks_combine(const struct ranks *ranks, enum combination how, void *values, int64_t count);

static inline bool ranks_any(const struct ranks *ranks, bool here)
{
    unsigned any = here;
    ranks_combine(ranks, MAX_UNSIGNED, &any, 1);
    return any;
}

/* The ranks as a reader's peers. `ranks` must outlive them. */
struct peers ranks_as_peers(const struct ranks *ranks);

/* The first rank's bytes replace the others'. */
void ranks_share(const struct ranks *ranks, void *bytes, size_t count);
void ranks_meet(const struct ranks *ranks);

/* Deals a machine's devices out among the ranks that see them, and keeps only this rank's in the
 * list. */
void ranks_deal_devices(const struct ranks *ranks, struct device_list *devices);

/* Replaces this rank's devices by those of all ranks, in their order. */
sartre_status ranks_pool_devices(const struct ranks *ranks, struct device_list *devices,
                                 struct error *error);

#endif
