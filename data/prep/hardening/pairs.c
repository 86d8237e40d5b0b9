#include "data/prep/hardening/pairs.h"

#include "data/prep/order.h"

#include <stdlib.h>

/* Noise biases the fit towards no correction, so slices are smoothed until it is this part of the
 * object's level. More than MAX_SMOOTHINGS would leave little of a wall between its edges. */
#define CALM 0.01F
enum { MAX_SMOOTHINGS = 12 };

/* An edge changes by this part of the level in a voxel. What changes by STEEPER times as much
 * before the correction stays an edge, even if a bend would level it. */
#define STEEPER 2
#define STEEP 0.015F

/* A voxel with this part of the level is not air. */
#define MATTER 0.3F

/* In voxels: an edge's blur, the step from pair to pair, and the distance at which noise is new. */
enum { CLEARANCE = 2, STRIDE = 3, NEAREST = 4, DISTANCES = 5 };

static int voxel_count(const struct slices *slices)
{
    return slices->count * slices->size * slices->size;
}

static bool is_inside(const struct slices *slices, int voxel, int margin)
{
    return slices_hold(slices, voxel % slices->size, voxel / slices->size % slices->size, margin);
}

/* By 1-2-1, along x and then y. */
static void smooth(const struct slices *slices, struct responses *voxels)
{
    for (int step = 1; step <= slices->size; step *= slices->size)
        for (int first = 0; first < step; first++) {
            struct responses last = {0};
            for (int i = first; i + step < voxel_count(slices); i += step) {
                const struct responses own = voxels[i];
                for (int k = 0; k < CURVES; k++)
                    voxels[i].of[k] = (last.of[k] + 2 * own.of[k] + voxels[i + step].of[k]) / 4;
                last = own;
            }
        }
}

/* The voxels are weighted by their own value, so that air does not count. */
static struct responses levels_of(const struct slices *slices)
{
    double sums[CURVES] = {0}, mass = 0;
    for (int i = 0; i + NEAREST < voxel_count(slices); i++) {
        const double weight = slices->voxels[i + NEAREST].of[0]; /* whose noise is not this one's */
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
static float noise_of(const struct slices *slices, const struct responses *voxels, float *scratch)
{
    int count = 0;
    for (int i = 0; i < voxel_count(slices); i += STRIDE)
        if (is_inside(slices, i, NEAREST))
            scratch[count++] =
                fabsf(voxels[i - NEAREST].of[0] - 2 * voxels[i].of[0] + voxels[i + NEAREST].of[0]);
    return count > 0 ? DEVIATIONS_A_MEDIAN * order_median(scratch, count) / sqrtf(6) : 0;
}

static double rise(const struct voxel_pairs *pairs, const struct responses *at, int step,
                   struct blend blend)
{
    struct responses difference = at[step];
    responses_add(&difference, -1, at[-step]);
    return blend_of(blend, responses_over(difference, pairs->levels)) / 2;
}

static double slope_at(const struct voxel_pairs *pairs, const struct slices *slices, int voxel,
                       struct blend blend)
{
    const struct responses *at = slices->voxels + voxel;
    return hypot(rise(pairs, at, 1, blend), rise(pairs, at, slices->size, blend));
}

static void mark_edges(struct voxel_pairs *pairs, const struct slices *slices, struct blend blend)
{
    const double steepest = fmaxf(STEEP, 2 * pairs->noise);
    for (int i = 0; i < voxel_count(slices); i++)
        pairs->is_edge[i] = !is_inside(slices, i, CLEARANCE + 1) ||
                            slope_at(pairs, slices, i, blend) > steepest ||
                            slope_at(pairs, slices, i, (struct blend){0}) > STEEPER * steepest;
}

static bool is_clear(const struct voxel_pairs *pairs, int size, int voxel)
{
    if (pairs->is_edge[voxel])
        return false;
    for (int y = -CLEARANCE; y <= CLEARANCE; y++)
        for (int x = -CLEARANCE; x <= CLEARANCE; x++)
            if (pairs->is_edge[voxel + y * size + x])
                return false;
    return true;
}

/* The columns and rows of the slices that hold the object. */
struct outlines {
    struct span columns[MAX_LEVEL_SECTIONS][MAX_SLICE_SIZE]; /* of each row */
    struct span rows[MAX_LEVEL_SECTIONS][MAX_SLICE_SIZE];    /* of each column */
    struct span across, down;                                /* of all */
};

static void widen(struct span *span, int index)
{
    const struct span own = {index, index + 1};
    *span = span_count(*span) > 0 ? span_hull(*span, own) : own;
}

static void find_outlines(struct outlines *outlines, const struct slices *slices, float least)
{
    for (int i = 0, size = slices->size; i < voxel_count(slices); i++) {
        const int x = i % size, y = i / size % size, slice = i / size / size;
        if (slices->voxels[i].of[0] < least)
            continue;
        widen(&outlines->columns[slice][y], x), widen(&outlines->across, x);
        widen(&outlines->rows[slice][x], y), widen(&outlines->down, y);
    }
}

/* The air round the object shows no cupping, but its aliasing would favour a stronger bend. Air
 * within the object does show a haze. */
static bool is_enclosed(const struct outlines *outlines, int size, int voxel)
{
    const int x = voxel % size, y = voxel / size % size, slice = voxel / size / size;
    return span_holds(outlines->columns[slice][y], x) && span_holds(outlines->rows[slice][x], y);
}

static int patch_along(struct span span, int index)
{
    return (index - span.first) * PATCHES_ACROSS / span_count(span);
}

static bool are_joined(const struct voxel_pairs *pairs, int voxel, int other, int step)
{
    while (voxel < other && !pairs->is_edge[voxel])
        voxel += step;
    return voxel == other;
}

/* No pair reaches over an edge, since a strong bend can give a coat the value of its core. */
static void add_pairs(struct voxel_pairs *pairs, const struct slices *slices,
                      const struct outlines *outlines, int voxel)
{
    const int size = slices->size, x = voxel % size, y = voxel / size % size;
    for (int i = 0; i < 2 * DISTANCES; i++) {
        const int across = i % 2 ? 0 : NEAREST << i / 2, down = i % 2 ? NEAREST << i / 2 : 0;
        const int other = voxel + down * size + across;
        if (x + across >= size || y + down >= size || !pairs->is_usable[other] ||
            !are_joined(pairs, voxel, other, down ? size : 1))
            continue;
        struct voxel_pair *pair = &pairs->list[pairs->count++];
        pairs->in_air += slices->voxels[voxel].of[0] < MATTER * pairs->levels.of[0];
        pair->patch = patch_along(outlines->down, y + down / 2) * PATCHES_ACROSS +
                      patch_along(outlines->across, x + across / 2);
        for (int k = 0; k < CURVES; k++)
            pair->difference.of[k] =
                (slices->voxels[other].of[k] - slices->voxels[voxel].of[k]) / pairs->levels.of[k];
    }
}

sartre_status voxel_pairs_create(struct voxel_pairs *pairs, struct slices *slices,
                                 struct error *error)
{
    const int count = voxel_count(slices);
    float *scratch;
    TRY(ALLOCATE(pairs->is_edge, count, error));
    TRY(ALLOCATE(pairs->is_usable, count, error));
    TRY(ALLOCATE(pairs->list, (int64_t)divide_up(count, STRIDE) * 2 * DISTANCES, error));
    TRY(ALLOCATE(scratch, count, error));
    for (int i = 0;; i++) {
        pairs->levels = levels_of(slices);
        /* Edges add to the first estimate, and sparse views to the second. */
        pairs->noise = fminf(noise_of(slices, slices->voxels, scratch),
                             noise_of(slices, slices->grain, scratch)) /
                       pairs->levels.of[0];
        if (pairs->noise <= CALM || i == MAX_SMOOTHINGS)
            break;
        smooth(slices, slices->voxels);
        smooth(slices, slices->grain);
    }
    free(scratch);
    return SARTRE_OK;
}

void voxel_pairs_choose(struct voxel_pairs *pairs, const struct slices *slices, struct blend blend)
{
    struct outlines outlines = {0};
    find_outlines(&outlines, slices, MATTER * pairs->levels.of[0]);
    mark_edges(pairs, slices, blend);
    for (int i = 0; i < voxel_count(slices); i++)
        pairs->is_usable[i] =
            is_enclosed(&outlines, slices->size, i) && is_clear(pairs, slices->size, i);
    pairs->count = pairs->in_air = 0;
    for (int i = 0; i < voxel_count(slices); i += STRIDE)
        if (pairs->is_usable[i])
            add_pairs(pairs, slices, &outlines, i);
}

void voxel_pairs_free(struct voxel_pairs *pairs)
{
    free(pairs->list);
    free(pairs->is_edge);
    free(pairs->is_usable);
}
