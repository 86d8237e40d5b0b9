/* Rebins a detector row to SECTORS parallel views over half a turn. Each is the mean of the scan's
 * views near its angle. Their pixels are called places: they are one column apart at the axis, and
 * lie evenly about it, so that the first place is the mirror image of the last. */
#ifndef DATA_PREP_STRIPES_SOFT_SWEEP_H
#define DATA_PREP_STRIPES_SOFT_SWEEP_H

#include "data/prep/stripes/stripes.h"

/* With 32, a foam's edges are blurred into each other. The work grows with the square. */
enum { SECTORS = 64 };

/* Each of the ARCS parts of a half circle (polar.h) has its own opinion of a value. Their mean is
 * the estimate, and their scatter shows its error. */
enum { ARCS = 8 };

struct opinions {
    float of[ARCS];
};

/* The angles that the sampled views cover. */
struct sweep {
    const struct geometry *geometry;
    double *angles; /* [sample], in sectors: from 0 to 2 SECTORS, with the widest gap at the ends */
    int half_turns; /* 0, 1 or 2 */
};

sartre_status sweep_create(struct sweep *sweep, const struct geometry *geometry, int samples,
                           struct error *error);

struct half_turn {
    struct image views;    /* [sector][place] */
    struct opinions *seam; /* [place]; see seam.h */
    double *places;        /* [column]: where each column lies among the places */
};

/* Rebins the sinogram with its responses undone. If the scan covers too small an angle, or has too
 * few columns on one side of the axis, the views get no places. */
sartre_status half_turn_create(struct half_turn *turn, const struct sweep *sweep,
                               const struct image *sinogram, int row,
                               const struct response *responses, struct error *error);
void half_turn_free(struct half_turn *turn);

/* Interpolates values [place] at a column. Beyond the places they fade to 0. */
float half_turn_at_column(const struct half_turn *turn, const float *values, int column);

#endif
