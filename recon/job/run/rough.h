/* Volumes that a job makes for its own use, before the one that it was asked for. */
#ifndef RECON_JOB_RUN_ROUGH_H
#define RECON_JOB_RUN_ROUGH_H

#include "data/prep/resample.h"
#include "recon/job/run/run.h"

/* A scan with a geometry of its own, which can be cropped and binned. It starts as zeros, and must
 * not move. */
struct rough_scan {
    struct page_reader projections;
    struct geometry geometry;
    struct row_window window;
    struct resampling binning;
};

/* Keeps these rows of the scan, and bins them. Afterwards free only the geometry. */
sartre_status rough_scan_create(struct rough_scan *scan, const struct page_reader *projections,
                                const struct geometry *geometry, struct span rows, int bin,
                                struct error *error);

/* The margins that hold all that the rays through the grid cross, within the field. `context` is as
 * in extend_for_grid. */
sartre_status rough_margins(const struct problem *problem, int context, struct margins *margins,
                            struct error *error);

/* By FBP with this window or, if the scan is no circle, by the default iterations. It takes only
 * the problem's projections, geometry and grid. */
sartre_status rough_reconstruct(const struct problem *problem, enum window window,
                                const struct hardware *hardware, struct page_writer writer,
                                struct error *error);

#endif
