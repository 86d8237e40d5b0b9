/* From line integrals to a volume. */
#ifndef RECON_RECONSTRUCT_H
#define RECON_RECONSTRUCT_H

#include "data/prep/extent.h"
#include "recon/job/run/record.h"
#include "recon/method.h"

struct problem {
    const struct geometry *geometry;
    struct page_reader projections;
    struct grid grid;         /* of the result */
    struct margins margins;   /* solved for as well, then cropped */
    struct page_reader start; /* for START_GIVEN: finite, and of the grid's size */
    bool needs_range;         /* the writer must know the values' range before the first slice */
};

/* With a folder, a checkpoint is saved there: every so many iterations or else every few minutes,
 * and when the run is cancelled. */
struct saving {
    const char *folder;
    int every;
    bool resume, replace;        /* what to do with one that is there */
    struct saving_folder *state; /* which lasts through all chunks; reconstruct sets it */
    const struct notes *notes;
    struct span slices; /* of the chunk that is saved; empty for a whole job */
};

/* Hears of the plan once the devices are ready, and then of each iteration, counted from 1; in a
 * job of several chunks, for each. Either returns true to cancel. Any member may be NULL. */
struct monitor {
    bool (*started)(void *context, struct usage usage);
    bool (*iterated)(void *context, int number, struct iteration iteration);
    void *context;
    const struct page_writer *writer;    /* if set, it gets the volume instead of the record */
    const struct page_writer *snapshots; /* gets the volume before each call of `iterated` */
    struct saving saving;
};

/* The method must be complete. The monitor is optional. */
sartre_status reconstruct(const struct problem *problem, const struct method *method,
                          const struct hardware *hardware, const struct monitor *monitor,
                          struct run_record *record, struct error *error);

/* What that would take, without touching a device. `refusal` is why it would be refused, or empty.
 */
sartre_status reconstruct_plan(const struct problem *problem, const struct method *method,
                               const struct hardware *hardware, struct usage *usage,
                               struct error *refusal, struct error *error);

#endif
