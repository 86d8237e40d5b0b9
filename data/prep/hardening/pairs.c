#include "data/prep/hardening/pairs.h"

#include <stdlib.h>

/* A voxel with this part of the level is not air. */
#define MATTER 0.3F

/* A pore or an inclusion differs from the matter round it by at least this part of the level. */
#define DISTINCT 0.15F

/* Every STRIDE-th voxel has partners at so many distances, which double from NEW_NOISE. */
enum { STRIDE = 3, DISTANCES = 5 };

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
    for (int i = 0, size = slices->size; i < slices_voxels(slices); i++) {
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

/* Voxels on the two sides of one edge are no pair, since a strong bend can give a coat the value of
 * its core. Those on the two sides of a pore or a wall are, and in a foam only they lie far enough
 * apart to show the cupping. */
static bool may_agree(const struct plateaus *plateaus, const struct slices *slices, int voxel,
                      int other, int step)
{
    const float own = slices->voxels[voxel].of[0], others = slices->voxels[other].of[0];
    const float margin = DISTINCT * plateaus->levels.of[0];
    const float low = MIN(own, others) - margin, high = MAX(own, others) + margin;
    bool are_joined = true;
    for (int i = voxel; i < other; i += step) {
        if (slices->voxels[i].of[0] < low || slices->voxels[i].of[0] > high)
            return true;
        /* Noise leaves gaps in a faint edge, which its fence closes. */
        are_joined = are_joined && !plateaus->is_edge[i] && !plateaus->is_fenced[i];
    }
    return are_joined;
}

static struct responses difference_of(const struct responses *voxels, int voxel, int other,
                                      struct responses levels)
{
    struct responses difference = voxels[other];
    responses_add(&difference, -1, voxels[voxel]);
    return responses_over(difference, levels);
}

static void add_pairs(struct voxel_pairs *pairs, const struct slices *slices,
                      const struct outlines *outlines, int voxel)
{
    const struct responses levels = pairs->plateaus.levels;
    const int size = slices->size, x = voxel % size, y = voxel / size % size;
    for (int i = 0; i < 2 * DISTANCES; i++) {
        const int across = i % 2 ? 0 : NEW_NOISE << i / 2, down = i % 2 ? NEW_NOISE << i / 2 : 0;
        const int other = voxel + down * size + across;
        if (x + across >= size || y + down >= size || !pairs->is_usable[other] ||
            !may_agree(&pairs->plateaus, slices, voxel, other, down ? size : 1))
            continue;
        struct voxel_pair *pair = &pairs->list[pairs->count++];
        pairs->in_air += slices->voxels[voxel].of[0] < MATTER * levels.of[0];
        pair->patch = patch_along(outlines->down, y + down / 2) * PATCHES_ACROSS +
                      patch_along(outlines->across, x + across / 2);
        pair->difference = difference_of(slices->voxels, voxel, other, levels);
        pair->grain = difference_of(slices->grain, voxel, other, levels);
    }
}

sartre_status voxel_pairs_create(struct voxel_pairs *pairs, struct slices *slices,
                                 struct error *error)
{
    const int count = slices_voxels(slices);
    TRY(ALLOCATE(pairs->is_usable, count, error));
    TRY(ALLOCATE(pairs->list, (int64_t)divide_up(count, STRIDE) * 2 * DISTANCES, error));
    return plateaus_create(&pairs->plateaus, slices, error);
}

/* The grain tells how the curves' noises go together. That differs from place to place, so it is
 * weighted as the fit weights the pairs. A pair has twice a voxel's variance, and is allowed twice
 * that, since noise is stronger in the object's middle. */
static struct squares noise_of_pairs(const struct voxel_pairs *pairs)
{
    const double variance = 4 * pow(pairs->plateaus.noise, 2);
    struct squares grain = {0}, noise = {0};
    for (int i = 0; i < pairs->count; i++) {
        const struct responses own = pairs->list[i].grain;
        squares_add(&grain, 1 / (EXACT * EXACT + variance + own.of[0] * own.of[0]), own);
    }
    if (grain.yy > 0)
        squares_join(&noise, variance / grain.yy, &grain);
    return noise;
}

void voxel_pairs_choose(struct voxel_pairs *pairs, const struct slices *slices, struct blend blend)
{
    struct outlines outlines = {0};
    find_outlines(&outlines, slices, MATTER * pairs->plateaus.levels.of[0]);
    plateaus_mark(&pairs->plateaus, slices, blend);
    for (int i = 0; i < slices_voxels(slices); i++)
        pairs->is_usable[i] =
            is_enclosed(&outlines, slices->size, i) && plateaus_hold(&pairs->plateaus, slices, i);
    pairs->count = pairs->in_air = 0;
    for (int i = 0; i < slices_voxels(slices); i += STRIDE)
        if (pairs->is_usable[i])
            add_pairs(pairs, slices, &outlines, i);
    pairs->noise = noise_of_pairs(pairs);
}

void voxel_pairs_free(struct voxel_pairs *pairs)
{
    free(pairs->list);
    free(pairs->is_usable);
    plateaus_free(&pairs->plateaus);
}
