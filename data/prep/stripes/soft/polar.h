/* The slice of a half turn (sweep.h) along circles about the axis, and the way back to stripes.
 *
 * Each place has its half circle of SECTORS points: the points at which its rays touch the circle,
 * and where its stripe leaves a ring. A slope is the slice's difference between the half circles of
 * two neighbouring places, and is stored at the first. It is nearly 0 except at edges and rings. */
#ifndef DATA_PREP_STRIPES_SOFT_POLAR_H
#define DATA_PREP_STRIPES_SOFT_POLAR_H

#include "data/fourier.h"
#include "data/prep/stripes/soft/sweep.h"

/* FBP's filter, for views of up to the given number of places. */
struct ramp {
    struct fourier fourier;
    float *response;
};

sartre_status ramp_create(struct ramp *ramp, int places, struct error *error);
void ramp_free(struct ramp *ramp);

/* Sets `slopes` [place][sector] from views [sector][place]. A single view stands for all of them,
 * as stripes do, and takes far less time. The last place's row is left holding no slopes. */
sartre_status polar_slopes(const struct ramp *ramp, const struct image *views,
                           const struct image *slopes, struct error *error);

/* The stripes [place] whose rings have these slopes. Those that are odd about the axis come out
 * about a fifth too weak near it, where their rings fade towards the ends of the half circles. */
sartre_status polar_project(const struct opinions *slopes, int places, struct opinions *stripes,
                            struct error *error);

#endif
