/* The metal's trace: the rays that touch any of its voxels. */
#ifndef DATA_PREP_METAL_TRACE_H
#define DATA_PREP_METAL_TRACE_H

#include "data/prep/metal/voxels.h"

/* It starts as zeros. */
struct metal_trace {
    struct view_matrices matrices;
    struct metal_voxels surface; /* casts the same shadow as all the voxels, in less time */
};

/* The voxels are those of `grid`. */
sartre_status metal_trace_create(struct metal_trace *trace, const struct metal_voxels *voxels,
                                 const struct geometry *geometry, const struct grid *grid,
                                 struct error *error);
void metal_trace_free(struct metal_trace *trace);

/* Sets the marks of the trace's rays in these rows, and leaves the others. */
void metal_trace_mark(const struct metal_trace *trace, int view, struct span rows, bool *marks);

#endif
