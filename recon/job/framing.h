/* From a scan's detector to the grid that is wanted of it: --rows, --bin, --size, --voxel and
 * --origin. */
#ifndef RECON_JOB_FRAMING_H
#define RECON_JOB_FRAMING_H

#include "data/prep/resample.h"
#include "recon/job/options.h"
#include "recon/job/region.h"

/* Starts as zeros, and must not move. */
struct framing {
    struct row_window window;
    struct resampling binning;
    struct grid_region region;
    struct span rows; /* as in --rows, or all */
    bool is_cut;      /* the grid is some slices out of the whole, which other rows see too */
    double rise;      /* mm from the middle of the whole grid to the middle of this one */
};

/* Takes the scan's geometry, or a copy, and the problem's reader of its pixels. It changes both,
 * and gives the problem its grid. */
sartre_status frame_scan(struct framing *framing, const struct scan *scan,
                         const struct options *options, struct geometry *geometry,
                         struct problem *problem, struct error *error);

/* The rows of the scan's reader that such a problem may read, and perhaps a few more. */
sartre_status framing_needed_rows(const struct scan *scan, const struct options *options,
                                  struct page_reader projections, struct span *rows,
                                  struct error *error);

/* The slices beyond each end of a cut grid whose rays are solved with it. */
int framing_context(const struct framing *framing);

#endif
