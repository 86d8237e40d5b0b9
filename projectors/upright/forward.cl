/* Projection onto an upright detector, whose columns run along z. All rays of a column follow one
 * track in the plane, so the interpolation splits in two. First the column's lanes blend the two
 * columns of voxels beside the track, eight halves each, into a window in local memory. Then each
 * lane interpolates that window along z for its run of rows. Several planes are in flight at once,
 * to hide the memory's latency. Bound by instruction issue.
 *
 * The window slides along z with a short chunk of rays. In a THIN slab much of such a chunk would
 * miss, so there the window is the slab's whole depth, and the chunk is as tall as the band. */

#define BATCH (THIN ? 6 : 3) /* planes */
#define COLUMNS (FORWARD_GROUP / FORWARD_LANES)
#define CHUNK (FORWARD_LANES * FORWARD_RUN)

/* In eights of halves. The spare one at each end stays zero, and they put a warp's columns on
 * different banks. */
typedef uint4 window[1 + FORWARD_LANES + 1];

/* A ray's slice within the slab in plane i is start + i * slope. */
struct climb {
    float start, slope;
};

INLINE float height_in(struct climb climb, float plane)
{
    return climb.start + plane * climb.slope;
}

INLINE struct climb rows_above(struct climb climb, float rows, struct climb per_row)
{
    return (struct climb){climb.start + rows * per_row.start, climb.slope + rows * per_row.slope};
}

/* Barriers need the same number of turns for the whole group. */
INLINE int group_max(int value, local int *most)
{
    if (get_local_id(0) == 0)
        *most = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) % FORWARD_LANES == 0)
        atomic_max(most, value);
    barrier(CLK_LOCAL_MEM_FENCE);
    return *most;
}

/* Fills a batch of windows, of which the first `count` are on the track. `starts` gets the eight at
 * which each begins. Addresses count eights, and wrap round ROUNDER_BITS. */
INLINE void fill_windows(local window *windows, int *starts, global const uint4 *restrict volume,
                         const struct track *track, struct climb bottom, uint eights, int lane,
                         int first_plane, int count)
{
    const uint plane_stride = track->plane_stride / 8, side_stride = track->side_stride / 8;
    const uint first =
        (uint)(track->edge / 8) - ROUNDER_BITS * side_stride + first_plane * plane_stride;
    const struct climb base = {(bottom.start - 0.01f) / 8, bottom.slope / 8};
    uint4 near[BATCH], far[BATCH];
    pair fractions[BATCH];
#pragma unroll
    for (int p = 0; p < BATCH; p++) {
        const float plane = (float)first_plane + p;
        const float side = track->side + plane * track->drift, whole = raised_floor(side);
        fractions[p] = twice(side - (whole - ROUNDER));
        starts[p] = THIN ? 0 : as_int(raised_floor(height_in(base, plane))) - ROUNDER_BITS;
        const uint eight = starts[p] + lane;
        const uint address = eight < eights && p < count
                                 ? first + p * plane_stride + as_uint(whole) * side_stride + eight
                                 : 0; /* the slab begins with zeros */
        near[p] = volume[address];
        far[p] = volume[address + side_stride];
    }
#pragma unroll
    for (int p = 0; p < BATCH; p++)
        windows[p * COLUMNS][1 + lane] = pairs_lerp(near[p], far[p], fractions[p]);
}

INLINE void sample_windows(float *sums, local const window *windows, const int *starts,
                           struct climb ray, struct climb per_row, float first_plane, int depth,
                           int rows)
{
    float heights[BATCH], steps[BATCH];
#pragma unroll
    for (int p = 0; p < BATCH; p++) {
        heights[p] = height_in(ray, first_plane + p);
        steps[p] = FORWARD_LANES * height_in(per_row, first_plane + p);
    }
#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++) {
        /* A detector's rays climb less than a slice a plane. So over half a batch, those that fail
         * this test miss the slab, and those that pass it stay within the spare eights. */
        const float middle = heights[BATCH / 2] + k * steps[BATCH / 2];
        if (THIN && (k * FORWARD_LANES >= rows ||
                     fabs(middle - 0.5f * (depth - 1)) > 0.5f * (depth + BATCH + 1)))
            continue;
#pragma unroll
        for (int p = 0; p < BATCH; p++) {
            const float z = heights[p] + k * steps[p], whole = raised_floor(z);
            local const ushort *below = (local const ushort *)&windows[p * COLUMNS][1] +
                                        (as_int(whole) - (ROUNDER_BITS + 8 * starts[p]));
            sums[k] += lerp(widen(below[0]).x, widen(below[1]).x, z - (whole - ROUNDER));
        }
    }
}

FORWARD_KERNEL void forward(struct shape shape, view_ref views, struct pass pass,
                            global const uint4 *restrict volume, global float *partial)
{
    local window windows[2][BATCH * COLUMNS];
    local int longest;
    struct forward_item item;
    const bool wanted = find_rays(&item, views, pass, false, &shape, partial);
    const struct ray ray = pixel_ray(item.view, item.column, item.first_row);
    const struct track track = track_of(ray, &shape, pass);
    const float slope = ray.direction.z * track.slowness;
    const float slope_per_row = item.view->direction[2][2] * track.slowness;
    const struct climb first = {ray.origin.z - shape.first_slice - track.origin * slope, slope};
    const struct climb per_row = {item.view->origin[2][2] - track.origin * slope_per_row,
                                  slope_per_row};

    const float lowest = item.view->origin[2][2] > 0 ? 0 : CHUNK - 1;
    const struct climb bottom = rows_above(first, lowest, per_row);
    const struct climb top = rows_above(first, CHUNK - 1 - lowest, per_row);
    const struct climb own = rows_above(first, item.lane, per_row);
    const float2 under_top = keep_below(track.planes, bottom.start, bottom.slope, shape.depth);
    const int2 planes = whole_planes(keep_below(under_top, -top.start, -top.slope, 1));
    const int count = wanted ? planes.y - planes.x + 1 : 0;

    for (int i = get_local_id(0); THIN && i < 2 * BATCH * COLUMNS; i += FORWARD_GROUP)
        windows[i % 2][i / 2][0] = windows[i % 2][i / 2][1 + FORWARD_LANES] = 0;
    const int turns = group_max(count, &longest);
    float sums[FORWARD_RUN] = {0};
    for (int done = 0, turn = 0; done < turns; done += BATCH, turn = !turn) {
        local window *batch = &windows[turn][get_local_id(0) / FORWARD_LANES];
        int starts[BATCH];
        if (done < count)
            fill_windows(batch, starts, volume, &track, bottom, shape.x_stride / 8, item.lane,
                         planes.x + done, count - done);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (done < count)
            sample_windows(sums, batch, starts, own, per_row, planes.x + done, shape.depth,
                           item.end_row - item.first_row - item.lane);
    }

#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++) {
        const int row = item.first_row + item.lane + k * FORWARD_LANES;
        const float climb = rows_above(own, k * FORWARD_LANES, per_row).slope;
        if (wanted && row < item.end_row)
            store_ray(&item, pass, row,
                      sums[k] * sqrt(1 + track.drift * track.drift + climb * climb));
    }
}
