#include "partition/device/ranks.h"

#include "data/threads.h"
#include "partition/device/cache.h"
#include "partition/device/cards.h"
#include "partition/device/launcher.h"

#include <string.h>
#include <unistd.h>

#ifdef HAVE_MPI

#include <mpi.h>

sartre_status ranks_join(struct ranks *ranks, struct error *error)
{
    if (!launcher_speaks_mpi())
        return SARTRE_OK;
    int level, count, node_count;
    cache_find_room_for_pocl(); /* MPI may start OpenCL, to learn the machine's layout */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &node_count);
    MPI_Allreduce(&ranks->rank, &ranks->node, 1, MPI_INT, MPI_MIN, node);
    MPI_Comm_free(&node);
    ranks->joined = true;
    ranks->others = count - 1;
    ranks->node_others = node_count - 1;
    if (count > MAX_WORKERS)
        return REFUSE(error, "%d ranks are over the limit of %d", count, MAX_WORKERS);
    if (level < MPI_THREAD_MULTIPLE && count > 1)
        return REFUSE(error, "this MPI library lacks MPI_THREAD_MULTIPLE; use one that has it");
    return SARTRE_OK;
}

/* Whether all ranks fail within a few seconds, as with bad usage, which should be reported once.
 * Each failing rank sends all the others a message, with a tag that no worker uses. */
static bool all_fail(const struct ranks *ranks)
{
    enum { TAG = MAX_WORKERS * MAX_WORKERS, PATIENCE = 3 /* seconds */ };
    for (int rank = 0; rank <= ranks->others; rank++) {
        MPI_Request request;
        MPI_Isend(NULL, 0, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    int heard = 0;
    for (const double start = seconds_now();
         heard <= ranks->others && seconds_now() < start + PATIENCE;) {
        int waiting;
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &waiting, MPI_STATUS_IGNORE);
        if (waiting)
            MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            usleep(1000);
        heard += waiting;
    }
    return heard > ranks->others;
}

void ranks_leave(const struct ranks *ranks, sartre_status status, const struct error *error,
                 void (*print)(const struct error *error))
{
    const bool alone_in_failing = ranks->joined && status != SARTRE_OK && !all_fail(ranks);
    if (status != SARTRE_OK && (ranks->rank == 0 || alone_in_failing))
        print(error);
    if (alone_in_failing)
        MPI_Abort(MPI_COMM_WORLD, (int)status);
    if (ranks->joined)
        MPI_Finalize();
}

/* MPICH 4.0 takes the maximum of unsigned numbers as if they had a sign. So they travel as signed
 * ones, with their top bit flipped, which keeps their order. */
static void flip_top_bits(void *values, int64_t count)
{
    for (char *at = values; count > 0; count--, at += sizeof(unsigned)) {
        unsigned value;
        memcpy(&value, at, sizeof value);
        value ^= 1U << 31;
        memcpy(at, &value, sizeof value);
    }
}

void ranks_combine(const struct ranks *ranks, enum combination how, void *values, int64_t count)
{
    enum { PART = 1 << 24 };
    MPI_Datatype type = how == SUM_FLOATS ? MPI_FLOAT : how == MAX_UNSIGNED ? MPI_INT : MPI_DOUBLE;
    MPI_Op operation = how == SUM_FLOATS || how == SUM_DOUBLES ? MPI_SUM : MPI_MAX;
    const int64_t flipped = ranks->joined && how == MAX_UNSIGNED ? count : 0;
    flip_top_bits(values, flipped);
    for (int64_t done = 0; ranks->joined && done < count; done += PART)
        MPI_Allreduce(MPI_IN_PLACE, (char *)values + done * (type == MPI_DOUBLE ? 8 : 4),
                      (int)MIN(count - done, PART), type, operation, MPI_COMM_WORLD);
    flip_top_bits(values, flipped);
}

void ranks_share(const struct ranks *ranks, void *bytes, size_t count)
{
    if (ranks->joined)
        MPI_Bcast(bytes, (int)count, MPI_BYTE, 0, MPI_COMM_WORLD);
}

#else

sartre_status ranks_join(struct ranks *ranks, struct error *error)
{
    (void)ranks;
    return launcher_speaks_mpi()
               ? REFUSE(error, "this Sartre was built without MPI; install Open MPI and "
                               "build it again, or leave out mpirun")
               : SARTRE_OK;
}

void ranks_leave(const struct ranks *ranks, sartre_status status, const struct error *error,
                 void (*print)(const struct error *error))
{
    (void)ranks;
    if (status != SARTRE_OK)
        print(error);
}

void ranks_combine(const struct ranks *ranks, enum combination how, void *values, int64_t count)
{
    (void)ranks, (void)how, (void)values, (void)count;
}

void ranks_share(const struct ranks *ranks, void *bytes, size_t count)
{
    (void)ranks, (void)bytes, (void)count;
}

#endif

void ranks_meet(const struct ranks *ranks)
{
    ranks_combine(ranks, MAX_UNSIGNED, &(unsigned){0}, 1);
}

static void add_up(const void *ranks, void *values, int64_t count, bool doubles)
{
    ranks_combine(ranks, doubles ? SUM_DOUBLES : SUM_FLOATS, values, count);
}

struct peers ranks_as_peers(const struct ranks *ranks)
{
    return (struct peers){ranks->rank, ranks->others, add_up, ranks};
}

void ranks_deal_devices(const struct ranks *ranks, struct device_list *devices)
{
    struct sight sights[MAX_WORKERS] = {0}, *own = &sights[ranks->rank];
    *own = (struct sight){ranks->node, .count = devices->count};
    for (int i = 0; i < devices->count; i++)
        own->cards[i] = device_identity(&devices->entries[i]);
    ranks_combine(ranks, MAX_UNSIGNED, sights, (ranks->others + 1) * (int64_t)sizeof *own / 4);
    cards_deal(sights, ranks->others + 1, ranks->rank, devices);
}

/* Each rank fills in its own entries, and leaves the others' zeros. */
sartre_status ranks_pool_devices(const struct ranks *ranks, struct device_list *devices,
                                 struct error *error)
{
    unsigned counts[MAX_WORKERS] = {0};
    counts[ranks->rank] = (unsigned)devices->count;
    ranks_combine(ranks, MAX_UNSIGNED, counts, MAX_WORKERS);
    struct device_list pool = {0};
    struct span own = {0, 0};
    for (int rank = 0; rank <= ranks->others; rank++) {
        own = rank == ranks->rank ? (struct span){pool.count, pool.count + devices->count} : own;
        pool.count += (int)counts[rank];
    }
    if (pool.count > MAX_WORKERS)
        return REFUSE(error, "the ranks have %d devices in all, over the limit of %d", pool.count,
                      MAX_WORKERS);
    FOR_SPAN (i, own) {
        pool.entries[i] = devices->entries[i - own.first];
        pool.entries[i].rank = ranks->rank;
        pool.entries[i].node = ranks->node;
    }
    ranks_combine(ranks, MAX_UNSIGNED, pool.entries,
                  pool.count * (int64_t)sizeof *pool.entries / 4);
    for (int i = 0; i < pool.count; i++)
        pool.entries[i].remote = !span_holds(own, i);
    *devices = pool;
    return SARTRE_OK;
}
