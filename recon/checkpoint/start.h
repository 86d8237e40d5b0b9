/* The volume in a checkpoint, for a new run to start from or to take its margins from. */
#ifndef RECON_CHECKPOINT_START_H
#define RECON_CHECKPOINT_START_H

#include "data/io/files/paths.h"
#include "data/prep/extent.h"

/* Must not move. */
struct checkpoint_start {
    struct long_path path;
    struct grid grid;
    struct margins margins; /* that were saved round the grid */
    struct page_reader reader;
};

/* One chunk's file stands for all that lie beside it, and slices that none holds are zeros. The
 * reader covers the grid and as much of `margins` as was saved. Another grid is refused. */
sartre_status checkpoint_start_open(struct checkpoint_start *start, const char *path,
                                    const struct grid *grid, struct margins margins,
                                    struct error *error);

#endif
