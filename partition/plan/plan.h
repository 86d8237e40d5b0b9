/* Who holds which slices and detector rows. Pure arithmetic on the job and the workers' weights,
 * never on a timing, so that a run repeats bit for bit. */
#ifndef PARTITION_PLAN_PLAN_H
#define PARTITION_PLAN_PLAN_H

#include "data/geometry/schedule.h"
#include "data/geometry/view_matrix.h"
#include "partition/plan/classes.h"
#include "partition/plan/sharing.h"

enum { MAX_WORKERS = 64, MAX_SLABS_A_WORKER = 32 };

enum sync {
    SYNC_SUBSET,   /* slabs are disjoint, and sum the rows that they share in every subset */
    SYNC_ITERATION /* bands are disjoint, and slabs average the slices that they share */
};

extern const char *const sync_names[];

/* When slabs exchange the detector rows that they share. */
enum rounds {
    ROUNDS_BY_SUBSET,
    ROUNDS_BY_CLASS, /* of rays, as in ART; a subset is then one view */
    ROUNDS_NONE      /* the slabs only backproject */
};

enum side { SIDE_BELOW = -1, SIDE_ABOVE = 1 };

/* What a worker keeps on the host, and passes through its device. */
enum streaming {
    STREAM_NOTHING,
    STREAM_RAYS,
    STREAM_SLABS,  /* the slabs, and the rays too */
    STREAM_TIGHTLY /* as STREAM_SLABS, with no room for copies to run beside the kernels */
};

extern const char *const streaming_names[];

/* What one worker takes on: its part of the work, and how it holds that. */
struct share {
    double weight;
    int slabs;
    enum streaming streaming;
};

/* The detector rows of one slab in one view. */
struct band {
    struct span rows;    /* all that it shadows, perhaps none */
    struct span counted; /* rows whose residual it reports: each row has one such slab */
};

struct slab {
    int worker;
    enum streaming streaming; /* as in its worker's share */
    int spare_slots;    /* with STREAM_SLABS, for how many slabs beyond three its device has room */
    struct span slices; /* all the slices that it holds */
    struct span own;    /* of those, the ones that it writes out: each slice has one such slab */
    struct band *bands; /* [step of the schedule] */
    int tallest_band;   /* at least 1 */
};

struct plan {
    const struct view_matrices *matrices;
    const struct schedule *schedule;
    enum sync sync;
    enum rounds rounds;
    struct classes classes; /* without ROUNDS_BY_CLASS, each view is one class */
    int class_count;        /* in all views */
    int worker_count;       /* fewer than asked for, if there are too few slices */
    /* A subset's views are projected in one wave or two, each with a round of exchange. One wave's
     * shared rows travel while the next is computed. */
    int waves;
    int slab_count;
    struct slab *slabs;                    /* from the lowest slices up */
    struct span worker_slabs[MAX_WORKERS]; /* [worker] */
    /* What slabs share of their partial projections, with a sheet for each class. With
     * SYNC_ITERATION they share the volume instead, as [y][x][slice] in one round, and the caller
     * fills in where each holding lies. */
    struct sharing sharing;
};

/* Which of a worker's `count` slabs comes at this turn. The order reverses from subset to subset,
 * so that a subset starts with the slabs that are still on the device. */
static inline int slab_in_turn(int turn, int count, int subset)
{
    return subset % 2 ? turn : count - 1 - turn;
}

/* The steps of one wave of a subset. A second wave has a third of them, since less work is left to
 * hide its exchange. */
static inline struct span plan_wave(const struct plan *plan, int subset, int wave)
{
    const struct span steps = plan->schedule->subsets[subset];
    const int cut = steps.end - (plan->waves > 1 ? span_count(steps) / 3 : 0);
    return wave ? (struct span){cut, steps.end} : (struct span){steps.first, cut};
}

sartre_status plan_create(struct plan *plan, const struct view_matrices *matrices,
                          const struct schedule *schedule, enum sync sync, enum rounds rounds,
                          const struct share *shares, int worker_count, struct error *error);

/* A plan with the slabs of another, to backproject a second scan into them. */
sartre_status plan_follow(struct plan *plan, const struct view_matrices *matrices,
                          const struct schedule *schedule, const struct plan *other,
                          struct error *error);
void plan_free(struct plan *plan);

/* For plan_create. Each slab gets all the rows that it shadows. */
void bands_follow_slabs(struct plan *plan);

/* For plan_create. Each row goes to one slab, which grows to hold the slices that the row sees. */
void bands_cut_rows(struct plan *plan);

#endif
