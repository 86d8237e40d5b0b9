/* Which values several slabs hold at once, and so how many bytes an exchange must move.
 *
 * The array is [sheet][line][index], and each slab holds a range of indices in each sheet: for
 * partial projections that is [view][column][row]. One round of exchange covers some sheets. */
#ifndef PARTITION_PLAN_SHARING_H
#define PARTITION_PLAN_SHARING_H

#include "data/span.h"

/* One slab's part of one sheet, and where it lies in that slab's buffer, in floats. */
struct holding {
    struct span span;
    int64_t offset;
    int pitch; /* from line to line */
};

struct sharing {
    int slab_count, worker_count, sheet_count, lines, round_count;
    const struct span *worker_slabs; /* [worker] */
    struct span *rounds;             /* [round]: its sheets */
    struct holding *holdings;        /* [slab][sheet] */
    /* A line of a message then has its least value and a step as floats, and each value as 16 bits
     * that count those steps. Otherwise the values travel as floats. */
    bool narrow;
};

/* The room that a line of this many values takes in a message, in floats. */
static inline int sharing_pitch(const struct sharing *sharing, int count)
{
    return sharing->narrow && count > 0 ? 2 + (count + 1) / 2 : count;
}

static inline struct holding *sharing_holding(const struct sharing *sharing, int slab, int sheet)
{
    return &sharing->holdings[(int64_t)slab * sharing->sheet_count + sheet];
}

/* The indices that two different slabs both hold. */
struct span sharing_common(const struct sharing *sharing, int a, int b, int sheet);

bool sharing_any(const struct sharing *sharing);

/* What worker `a` sends to worker `b` in a round, which is also what it gets back.
 * With a == b: what that worker's own slabs pass to each other. */
int64_t sharing_message_bytes(const struct sharing *sharing, int a, int b, int round);

/* What passes between different workers in all rounds together. */
int64_t sharing_total_bytes(const struct sharing *sharing);

#endif
