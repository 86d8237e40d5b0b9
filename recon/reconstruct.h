/* From line integrals to a volume. */
#ifndef RECON_RECONSTRUCT_H
#define RECON_RECONSTRUCT_H

#include "data/prep/extent.h"
#include "data/summary.h"
#include "recon/method.h"
#include "recon/team.h"

struct problem {
    const struct geometry *geometry;
    struct page_reader projections;
    struct grid grid;          /* of the result */
    struct margins margins;    /* solved for as well, then cropped */
    const struct image *start; /* for START_GIVEN: finite, and of the grid's size */
};

struct iteration {
    double residual; /* |measured - projected| / |measured| */
    double seconds;
    bool is_last;
    struct workload workload; /* the mean over the workers, if the devices are profiled */
};

/* With a folder, a checkpoint is saved there: every so many iterations or else every few minutes,
 * and when `interrupted` says so, which then ends the run. */
struct saving {
    const char *folder;
    int every;
    bool resume, replace;      /* what to do with one that is there */
    bool (*interrupted)(void); /* optional; first asked just before the iterations */
    const struct notes *notes;
};

/* Hears of the plan once the devices are ready, and then of each iteration, counted from 1.
 * Any member may be NULL. */
struct monitor {
    void (*started)(void *context, const struct team *team);
    void (*iterated)(void *context, int number, struct iteration iteration);
    void *context;
    const struct page_writer *writer;    /* if set, it gets the volume instead of the outcome */
    const struct page_writer *snapshots; /* gets the volume before each call of `iterated` */
    struct saving saving;
};

struct outcome {
    struct image volume; /* 1/mm */
    struct iteration *iterations;
    int iteration_count;
    struct usage usage;
    struct timeline timelines[MAX_WORKERS]; /* of the iterations, if the devices are profiled */
};

/* The method must be complete. The monitor is optional. */
sartre_status reconstruct(const struct problem *problem, const struct method *method,
                          const struct hardware *hardware, const struct monitor *monitor,
                          struct outcome *outcome, struct error *error);
void outcome_free(struct outcome *outcome);

/* What that would take, without touching a device. `refusal` is why it would be refused, or empty.
 */
sartre_status reconstruct_plan(const struct problem *problem, const struct method *method,
                               const struct hardware *hardware, struct usage *usage,
                               struct error *refusal, struct error *error);

/* Over the iterations, less the first of several, which warms up. The parts are medians, and need
 * profiled devices. */
struct iteration_times {
    struct summary seconds;
    double compute, exchange, wait;
};

sartre_status outcome_times(const struct outcome *outcome, struct iteration_times *times,
                            struct error *error);

#endif
