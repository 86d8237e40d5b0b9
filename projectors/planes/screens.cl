/* What all kernels of this folder share. Beside those of common.cl, the host defines:
 *   LANES                  1 or 8: the values that a work-item resamples at once
 *   WIDE, ROUNDS           the shape of a group's patch in resample.cl
 *   CHUNKS_FIRST           see group_place
 * and what floats.cl, window.cl and its users name. */

typedef global const struct screen *screen_ref;
typedef global const struct pose *pose_ref;
typedef global const struct filters *filters_ref;

#define EIGHT ((float8)(0, 1, 2, 3, 4, 5, 6, 7))

/* Eight floats at any address. PoCL moves those of vload8 and vstore8 in four pieces. */
struct __attribute__((packed, aligned(4))) loose {
    float8 values;
};

#define EIGHT_AT(address) (((global struct loose *)(address))->values)

/* A backprojecting group's place along x, y and z. Groups start in the order of their first index.
 * With many views a subset z comes last, so that the groups in flight share cells in the cache.
 * With few there is nothing to share, and z comes first, so that memory is read in long runs. */
INLINE int3 group_place(void)
{
    const int3 id = (int3)(get_group_id(0), get_group_id(1), get_group_id(2));
    return CHUNKS_FIRST ? id.yzx : id;
}

/* The screen of a projecting group, and its tile along v. All peers take one tile before any takes
 * the next, so that the groups in flight go through the same voxels in step, and share the cache.
 */
INLINE screen_ref projected_screen(screen_ref screens, const struct batch *batch,
                                   const struct forward_pass *pass, int *tile)
{
    screen_ref own = screens + batch->first_screen + get_group_id(2);
    const struct turn turn = own->turn;
    const uint rank = turn.peers_before * pass->tiles + get_group_id(1);
    *tile = rank / turn.peers;
    return screens + (own - turn.peers_before)[rank % turn.peers].turn.screen;
}

INLINE int count_layers(screen_ref screen, const struct forward_pass *pass)
{
    return (screen->end_plane - screen->first_plane - 1) / pass->thickness + 1;
}

/* The first and the last plane in which `size` cells from `cell` on meet the voxels from `first` to
 * `end`. */
INLINE int2 planes_seen(screen_ref screen, int2 cell, int2 size, int2 first, int2 end)
{
    const float2 drifts = vload2(0, screen->drifts);
    const float2 low = convert_float2(cell) - 0.5f, high = convert_float2(cell + size) - 0.5f;
    const float2 low_slope = drifts + screen->rate * low, high_slope = drifts + screen->rate * high;
    const float2 offsets = vload2(0, screen->offsets);
    const float2 lows = low + offsets - screen->middle * low_slope,
                 highs = high + offsets - screen->middle * high_slope;
    float2 planes = (float2)(screen->first_plane, screen->end_plane - 1);
    planes = keep_below(planes, lows.x, low_slope.x, end.x - 0.49f);
    planes = keep_below(planes, lows.y, low_slope.y, end.y - 0.49f);
    planes = keep_below(planes, -highs.x, -high_slope.x, 0.51f - first.x);
    planes = keep_below(planes, -highs.y, -high_slope.y, 0.51f - first.y);
    return whole_planes(planes);
}
