/* From line integrals to a volume. */
#ifndef RECON_JOB_RUN_RUN_H
#define RECON_JOB_RUN_RUN_H

#include "recon/checkpoint/folder.h"
#include "recon/job/run/observer.h"
#include "recon/job/run/record.h"
#include "recon/solvers/problem.h"

/* Only the first three are needed. The method must be complete. */
struct run {
    const struct problem *problem;
    const struct method *method;
    const struct hardware *hardware;
    struct observer observer;
    bool in_pixels;                      /* the summary gives lengths in pixels, and not in mm */
    const struct page_writer *writer;    /* if set, it gets the volume instead of the record */
    const struct page_writer *snapshots; /* gets the volume after each iteration */
    struct checkpointing checkpointing;
    int writing_turns; /* of the ranks: see operator_save_volume */
};

sartre_status reconstruct(struct run run, struct run_record *record, struct error *error);

/* What that would take, without touching a device. `refusal` is why it would be refused, or empty.
 */
sartre_status reconstruct_plan(struct run run, struct usage *usage, struct error *refusal,
                               struct error *error);

/* Tells the observer the scan, the grid, the method, the memory and each device's part. */
void run_tell_summary(const struct run *run, const struct usage *usage);

/* How far to move the axis along the detector's rows, in mm. */
struct shifts {
    double first, step;
    int count;
};

/* Creates an image with a page for each shift: the middle of the grid, by the method, which is fbp.
 */
sartre_status sweep_centers(const struct problem *problem, const struct method *method,
                            const struct hardware *hardware, struct shifts shifts,
                            struct image *slices, struct error *error);

#endif
