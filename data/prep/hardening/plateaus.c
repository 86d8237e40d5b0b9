#include "data/prep/hardening/plateaus.h"

#include "data/prep/order.h"

#include <stdlib.h>

/* Noise hides faint edges and the difference between the two bends, so slices are smoothed until it
 * is this part of the object's level. In trials, more smoothing gained nothing. */
#define CALM 0.005F
enum { MAX_SMOOTHINGS = 12 };

/* An edge changes in a voxel by STEEP of the level, and by NOISY times the noise; both over the
 * blur. What changes by SHARP before the correction stays an edge, even if a bend would level it.
 */
#define STEEP 0.015F
#define SHARP 0.03F
#define NOISY 2.5F

/* In voxels: an edge's blur beyond its steep part, the field's uneven rim, and the step between
 * samples of the noise. */
enum { CLEARANCE = 1, RIM = 3, STRIDE = 3 };

static bool is_inside(const struct slices *slices, int voxel, int margin)
{
    return slices_hold(slices, voxel % slices->size, voxel / slices->size % slices->size, margin);
}

/* By 1-2-1, along x and then y. Nothing flows into or out of a fenced voxel, so that a thin wall
 * keeps its value. */
static void smooth(const struct slices *slices, const bool *is_fenced, struct responses *voxels)
{
    for (int step = 1; step <= slices->size; step *= slices->size)
        for (int first = 0; first < step; first++) {
            struct responses last = {0};
            for (int i = first; i + step < slices_voxels(slices); i += step) {
                struct responses flow = {0};
                if (!is_fenced[i] && !is_fenced[i + step]) {
                    responses_add(&flow, 0.25F, voxels[i + step]);
                    responses_add(&flow, -0.25F, voxels[i]);
                }
                responses_add(&voxels[i], 1, flow);
                responses_add(&voxels[i], -1, last);
                last = flow;
            }
        }
}

/* The voxels are weighted by their own value, so that air does not count. */
static struct responses levels_of(const struct slices *slices)
{
    double sums[CURVES] = {0}, mass = 0;
    for (int i = 0; i + NEW_NOISE < slices_voxels(slices); i++) {
        const double weight = slices->voxels[i + NEW_NOISE].of[0];
        mass += weight;
        for (int k = 0; k < CURVES; k++)
            sums[k] += weight * slices->voxels[i].of[k];
    }
    struct responses levels;
    for (int k = 0; k < CURVES; k++)
        levels.of[k] = (float)(sums[k] / mass);
    return levels;
}

/* From second differences, which cupping hardly adds to. */
static float noise_of(const struct slices *slices, const bool *is_fenced,
                      const struct responses *voxels, float *scratch)
{
    int count = 0;
    for (int i = 0; i < slices_voxels(slices); i += STRIDE) {
        const int before = i - NEW_NOISE, after = i + NEW_NOISE;
        if (is_inside(slices, i, NEW_NOISE) && !is_fenced[before] && !is_fenced[i] &&
            !is_fenced[after])
            scratch[count++] =
                fabsf(voxels[before].of[0] - 2 * voxels[i].of[0] + voxels[after].of[0]);
    }
    return count > 0 ? DEVIATIONS_A_MEDIAN * order_median(scratch, count) / sqrtf(6) : 0;
}

/* A fenced neighbour is left out, since it has kept its noise. */
static double rise(const struct plateaus *plateaus, const struct slices *slices, int voxel,
                   int step, struct blend blend)
{
    const int before = plateaus->is_fenced[voxel - step] ? voxel : voxel - step,
              after = plateaus->is_fenced[voxel + step] ? voxel : voxel + step;
    struct responses difference = slices->voxels[after];
    responses_add(&difference, -1, slices->voxels[before]);
    return blend_of(blend, responses_over(difference, plateaus->levels)) / 2;
}

static bool is_steeper(const struct plateaus *plateaus, const struct slices *slices, int voxel,
                       struct blend blend, float least)
{
    return !plateaus->is_fenced[voxel] &&
           hypot(rise(plateaus, slices, voxel, 1, blend),
                 rise(plateaus, slices, voxel, slices->size, blend)) >
               fmaxf(least, NOISY * plateaus->noise / plateaus->blur);
}

/* The field's rim is marked, so the neighbours of an unmarked voxel exist. */
static bool is_clear(const bool *is_marked, int size, int voxel)
{
    if (is_marked[voxel])
        return false;
    for (int y = -CLEARANCE; y <= CLEARANCE; y++)
        for (int x = -CLEARANCE; x <= CLEARANCE; x++)
            if (is_marked[voxel + y * size + x])
                return false;
    return true;
}

/* Adds the edges that now stand out from the noise. */
static void fence_edges(struct plateaus *plateaus, const struct slices *slices)
{
    for (int i = 0; i < slices_voxels(slices); i++)
        if (!is_inside(slices, i, RIM) || is_steeper(plateaus, slices, i, (struct blend){0}, SHARP))
            plateaus->is_sharp[i] = true;
    for (int i = 0; i < slices_voxels(slices); i++)
        plateaus->is_fenced[i] = !is_clear(plateaus->is_sharp, slices->size, i);
}

sartre_status plateaus_create(struct plateaus *plateaus, struct slices *slices, struct error *error)
{
    const int count = slices_voxels(slices);
    float *scratch;
    TRY(ALLOCATE(plateaus->is_sharp, count, error));
    TRY(ALLOCATE(plateaus->is_fenced, count, error));
    TRY(ALLOCATE(plateaus->is_edge, count, error));
    TRY(ALLOCATE(scratch, count, error));
    plateaus->levels = levels_of(slices);
    for (int i = 0;; i++) {
        /* Edges add to the first estimate, and sparse views to the second. */
        plateaus->noise = fminf(noise_of(slices, plateaus->is_fenced, slices->voxels, scratch),
                                noise_of(slices, plateaus->is_fenced, slices->grain, scratch)) /
                          plateaus->levels.of[0];
        plateaus->blur = sqrtf(1 + (float)i / 2); /* FBP's own has a variance of about 1 */
        fence_edges(plateaus, slices);
        if (plateaus->noise <= CALM || i == MAX_SMOOTHINGS)
            break;
        smooth(slices, plateaus->is_fenced, slices->voxels);
        smooth(slices, plateaus->is_fenced, slices->grain);
    }
    free(scratch);
    return SARTRE_OK;
}

void plateaus_free(struct plateaus *plateaus)
{
    free(plateaus->is_sharp);
    free(plateaus->is_fenced);
    free(plateaus->is_edge);
}

void plateaus_mark(struct plateaus *plateaus, const struct slices *slices, struct blend blend)
{
    for (int i = 0; i < slices_voxels(slices); i++)
        plateaus->is_edge[i] =
            plateaus->is_sharp[i] || is_steeper(plateaus, slices, i, blend, STEEP / plateaus->blur);
}

bool plateaus_hold(const struct plateaus *plateaus, const struct slices *slices, int voxel)
{
    return is_clear(plateaus->is_edge, slices->size, voxel);
}
