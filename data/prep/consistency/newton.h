/* One Gauss-Newton step for up to three unknowns, with standard errors by the jackknife. */
#ifndef DATA_PREP_CONSISTENCY_NEWTON_H
#define DATA_PREP_CONSISTENCY_NEWTON_H

#include <stdbool.h>

enum { UNKNOWNS = 3 };

/* Sums over the residuals of one tile of the data. Noise would add to the square of a derivative,
 * and so feign precision. Each derivative is therefore given as two halves, and only
 * products of one with the other are summed. That is free of noise if theirs is separate. */
struct tile {
    double curvature[UNKNOWNS][UNKNOWNS], slope[UNKNOWNS];
    double noise[UNKNOWNS];    /* what the halves' differences add to the curvature's diagonal */
    double difference, energy; /* as in struct match; the caller adds to these */
};

void tile_add(struct tile *tile, const double halves[2][UNKNOWNS], double residual);

/* Adds `factor` times one tile to another. */
void tile_merge(struct tile *sum, const struct tile *tile, double factor);

struct newton_step {
    bool exists; /* false if noise hides an unknown, and the rest is then not set */
    double changes[UNKNOWNS];
    double errors[UNKNOWNS]; /* from how the changes vary when one tile at a time is left out */
    double misfit;           /* as match_misfit, before the step */
};

/* The first `wanted` unknowns must be determined. The others are damped, so that they need not be.
 * An unknown whose derivatives are all 0 stays as it is. */
struct newton_step newton_step(const struct tile *tiles, int count, int wanted);

#endif
