/* Finds soft stripes. In a sinogram they look like the object, so they are sought in the slice,
 * where the object has a few edges and a ring is the same all along its half circle:
 *
 *     sweep.c    rebins a detector row to half a turn of parallel views
 *     seam.c     compares the views that face each other, which confirms stripes
 *     polar.c    reconstructs the slice along circles about the axis, and projects rings back
 *     rings.c    measures the rings between the object's edges
 *     octaves.c  keeps as much of each wavelength as is surely stripes */
#ifndef DATA_PREP_STRIPES_SOFT_SOFT_H
#define DATA_PREP_STRIPES_SOFT_SOFT_H

#include "data/prep/stripes/soft/polar.h"

/* What all the rows of a scan share. */
struct soft_search {
    struct sweep sweep;
    struct ramp ramp;
};

/* `samples` is the number of views in a sinogram; see sampled_view. */
sartre_status soft_search_create(struct soft_search *search, const struct geometry *geometry,
                                 int samples, struct error *error);
void soft_search_free(struct soft_search *search);

/* Adds to a row's offsets the soft stripes that its responses leave in its sinogram. The sinogram
 * has no NaN. `width` is the width of the widest sharp stripe. */
sartre_status soft_search_row(const struct soft_search *search, const struct image *sinogram,
                              int row, int width, struct response *responses, struct error *error);

#endif
