/* New values for the rays of the metal's trace, as if the metal were not there. Interpolating a row
 * across the trace would also erase the edges of bones and holes, and so make new streaks. What is
 * interpolated is therefore the row's difference from a guide: the projections of a simple model of
 * the object. */
#ifndef DATA_PREP_METAL_INPAINT_H
#define DATA_PREP_METAL_INPAINT_H

#include "data/prep/metal/trace.h"
#include "data/prep/resample.h"

/* The state of a reader that replaces the trace's rays. */
struct inpainting {
    struct page_reader from;
    const struct metal_trace *trace;
    struct image guide;        /* while it has no values, the trace's rays become NaN */
    struct axis columns, rows; /* where the guide's pixels lie among those of `from` */
};

struct page_reader inpainting_reader(const struct inpainting *inpainting);

/* The state of a reader that fills all NaN of a scan in memory, by a guide of the same shape. */
struct guided_scan {
    const struct image *scan, *guide;
};

struct page_reader guided_reader(const struct guided_scan *guided);

/* Turns a rough volume into the model, by flattening its air, and its matter near `level`. That
 * erases the streaks, and keeps the strong edges. */
void flatten_to_model(struct image *volume, double level);

/* For an object that is wider than the field, which has this radius in voxels. Nothing is known
 * beyond the field, so the model keeps only its differences from `level` within it. */
void confine_model(struct image *model, double level, double radius);

#endif
