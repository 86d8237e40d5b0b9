#include "data/prep/consistency/newton.h"

#include <math.h>

/* A curvature counts only if it is at least this part of what noise adds to it. */
#define FAINTEST 0.03

void tile_add(struct tile *tile, const double halves[2][UNKNOWNS], double residual)
{
    const double *a = halves[0], *b = halves[1];
    for (int i = 0; i < UNKNOWNS; i++) {
        tile->slope[i] += residual * (a[i] + b[i]);
        tile->noise[i] += (a[i] - b[i]) * (a[i] - b[i]);
        for (int j = 0; j < UNKNOWNS; j++)
            tile->curvature[i][j] += 2 * (a[i] * b[j] + a[j] * b[i]);
    }
}

void tile_merge(struct tile *sum, const struct tile *tile, double factor)
{
    for (int i = 0; i < UNKNOWNS; i++) {
        sum->slope[i] += factor * tile->slope[i];
        sum->noise[i] += factor * tile->noise[i];
        for (int j = 0; j < UNKNOWNS; j++)
            sum->curvature[i][j] += factor * tile->curvature[i][j];
    }
    sum->difference += factor * tile->difference;
    sum->energy += factor * tile->energy;
}

/* By Gauss-Jordan elimination. It fails unless the curvature is clearly positive. */
static bool solve(struct tile sum, int wanted, double changes[UNKNOWNS])
{
    for (int i = 0; i < UNKNOWNS; i++) {
        double *diagonal = &sum.curvature[i][i];
        const double least = FAINTEST * sum.noise[i];
        if (*diagonal == 0 && least == 0)
            *diagonal = 1;
        else if (i >= wanted)
            *diagonal = fmax(*diagonal, 0) + 2 * least;
        if (!(*diagonal > least))
            return false;
        for (int row = 0; row < UNKNOWNS; row++) {
            const double factor = row == i ? 0 : sum.curvature[row][i] / *diagonal;
            sum.slope[row] -= factor * sum.slope[i];
            for (int j = 0; j < UNKNOWNS; j++)
                sum.curvature[row][j] -= factor * sum.curvature[i][j];
        }
    }
    for (int i = 0; i < UNKNOWNS; i++)
        changes[i] = -sum.slope[i] / sum.curvature[i][i];
    return true;
}

struct newton_step newton_step(const struct tile *tiles, int count, int wanted)
{
    struct tile sum = {0};
    for (int i = 0; i < count; i++)
        tile_merge(&sum, &tiles[i], 1);
    struct newton_step step = {.misfit = sum.energy > 0 ? sum.difference / sum.energy : 1};
    step.exists = sum.energy > 0 && solve(sum, wanted, step.changes);
    for (int left_out = 0; left_out < count && step.exists; left_out++) {
        struct tile rest = sum;
        double changes[UNKNOWNS];
        tile_merge(&rest, &tiles[left_out], -1);
        const bool solved = solve(rest, wanted, changes);
        for (int i = 0; i < UNKNOWNS; i++)
            step.errors[i] =
                hypot(step.errors[i], solved ? changes[i] - step.changes[i] : INFINITY);
    }
    return step;
}
