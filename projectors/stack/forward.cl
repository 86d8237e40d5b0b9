/* The stack's projection on tensor cores.
 *
 * A launch takes a block of planes. A group takes 32 slices, a cluster of neighbouring views, and
 * the rays of those that cross one strip of the block's middle plane. Those rays stay close through
 * the block, so that all views share one window onto each plane. A warp takes one view's rays, in 4
 * bundles of 8. A stage has 4 planes, and in the products item t supplies the weights of plane t.
 *
 * The host defines:
 *   CLUSTER   the most views, and so warps, in a group
 *   WINDOW    the most voxels of a plane that a window holds
 *   SPAN      the most voxels of a plane that a bundle samples, as a multiple of 4
 *   LONGEST   the most planes in a block */

enum {
    FORWARD_ITEMS = 32 * CLUSTER,
    /* In units of 16 bytes. The odd one puts the rows of each matrix in different banks. */
    PLANE_PITCH = 4 * WINDOW + 1,
    STAGE_PITCH = 4 * PLANE_PITCH
};

/* One axis of the grid and the other, for rays that step along the first. */
struct axes {
    bool along_x;
    int first_plane, end_plane, plane_stride;
    int width, side_stride;
};

/* The columns from x to just below y whose rays step along this axis, and cross the middle plane in
 * a strip. Neighbouring strips compute the same number for the edge between them. */
INLINE int2 columns_in_strip(view_ref view, struct axes axes, int strip, float strip_width,
                             int columns)
{
    const float middle = 0.5f * (axes.first_plane + axes.end_plane - 1);
    const float margin = 0.5f * (axes.end_plane - axes.first_plane) + 2;
    float edges[2];
    for (int i = 0; i < 2; i++) {
        const float side = min(fma(strip + i, strip_width, -margin), axes.width + margin);
        const float2 point = axes.along_x ? (float2)(middle, side) : (float2)(side, middle);
        edges[i] = bound(ceil(column_at(view, point)), 0, columns);
    }
    int2 range = (int2)((int)min(edges[0], edges[1]), (int)max(edges[0], edges[1]));
    while (range.x < range.y && course_of(view, range.x).along_x != axes.along_x)
        range.x++;
    while (range.x < range.y && course_of(view, range.y - 1).along_x != axes.along_x)
        range.y--;
    return range;
}

/* The side and the drift of a ray. */
INLINE float2 ray_of(view_ref view, int column)
{
    const struct course course = course_of(view, column);
    return (float2)(course.side, course.drift);
}

/* The first voxel and the number of voxels that a stage needs of its planes, which may be 0.
 * `outer` has the first and the last ray of each view, or NaN. */
INLINE int2 window_of(local const float4 *outer, struct axes axes, int stage)
{
    const int first = axes.first_plane + 4 * stage, last = min(first + 3, axes.end_plane - 1);
    const float4 planes = (float4)((float2)(first), (float2)(last));
    float4 lows = INFINITY, highs = -INFINITY;
    for (int view = 0; view < CLUSTER; view++) {
        const float4 sides = fma(planes, outer[view].ywyw, outer[view].xzxz);
        lows = fmin(lows, sides);
        highs = fmax(highs, sides);
    }
    const float low = min(min(lows.x, lows.y), min(lows.z, lows.w));
    const float high = max(max(highs.x, highs.y), max(highs.z, highs.w));
    if (first > last || high <= -1 || low >= axes.width)
        return 0;
    const int start = (int)bound(low, 0, axes.width - SPAN);
    return (int2)(start, clamp(min((int)(high + 2), axes.width) - start, SPAN, WINDOW));
}

/* A quarter of the items copies each plane, and 4 neighbours copy the 32 slices of a voxel. `from`
 * is this item's part of the first voxel in its plane. */
INLINE void fetch_planes(local uint4 *to, global const half *from, int side_stride, int2 window,
                         bool inside)
{
    const uint item = get_local_id(0);
    const int voxel = item / 4 % (2 * CLUSTER);
    to += item / (8 * CLUSTER) * PLANE_PITCH + item % (8 * CLUSTER);
    from += (offset_t)(window.x + voxel) * side_stride;
#pragma unroll
    for (int k = 0; k < WINDOW; k += 2 * CLUSTER, from += 2 * CLUSTER * (offset_t)side_stride)
        if (k < window.y - voxel)
            copy_start(to + 4 * k, from, inside);
    copies_commit();
}

/* One ray of each of a warp's 4 bundles. Parallel rays are evenly spaced, which spares registers.
 */
struct four_rays {
    float2 rays[FAN ? 4 : 1];
    float spacing;
};

/* A fan's rays past the `last` may step along the other axis, so that one stands in for them. */
INLINE struct four_rays every_eighth(view_ref view, int column, int last, bool along_x)
{
    struct four_rays four;
#pragma unroll
    for (int i = 0; i < (FAN ? 4 : 1); i++)
        four.rays[i] = ray_of(view, FAN ? min(column + 8 * i, last) : column);
    four.spacing = 8 / view->column[along_x];
    return four;
}

/* Counted from the window's first voxel. */
INLINE float side_of(const struct four_rays *four, int bundle, float plane, float origin)
{
    const float2 ray = four->rays[FAN ? bundle : 0];
    const float side = fma(plane, ray.y, ray.x) - origin;
    return FAN || bundle == 0 ? side : fma(bundle, four->spacing, side);
}

/* Adds 4 planes to a bundle's sums. `own` has ray g of each bundle, and `lowest` its lowest. */
INLINE void project_bundle(float4 sums[2], int bundle, local const uint4 *stage, int2 window,
                           float first_plane, const struct four_rays *own,
                           const struct four_rays *lowest, local uint *tensor_room)
{
    const uint lane = get_local_id(0) % 32, loaded = lane % 8 / 2;
    const float origin = window.x, plane = first_plane + lane % 4;
    const int most = window.y - SPAN;
    local const uint4 *row =
        stage + (loaded * PLANE_PITCH + 4 * (lane / 16 * 2 + lane % 2) + lane / 8 % 2) +
        4 * floor_within(side_of(lowest, bundle, first_plane + loaded, origin), most);
    const float side = side_of(own, bundle, plane, origin) -
                       small_float(floor_within(side_of(lowest, bundle, plane, origin), most));
    UNROLLED
    for (int k = 0; k < SPAN; k += 4) {
        const uint2 weights =
            (uint2)(tents(side - k, side - (k + 1)), tents(side - (k + 2), side - (k + 3)));
        UNROLLED
        for (int i = 0; i < 2; i++)
            sums[i] = mma_floats(load_transposed(row + 4 * k + 2 * i), weights, sums[i]);
    }
}

/* This item has the sums of two columns from `column` on, and of every eighth slice. The bits of
 * `slices` tell which of those have a row. All loads come first, so that they travel together. */
INLINE void add_bundle(const float4 sums[2], view_ref view, int column, int end_column, int slices,
                       const float units[4], global float *first, int column_stride)
{
    const float values[8] = {sums[0].x, sums[0].z, sums[1].x, sums[1].z,
                             sums[0].y, sums[0].w, sums[1].y, sums[1].w};
    const int wanted =
        (column < end_column ? slices : 0) | (column + 1 < end_column ? slices << 4 : 0);
    const float lengths[2] = {step_length(course_of(view, FAN ? column : 0)),
                              step_length(course_of(view, FAN ? column + 1 : 0))};
    global float *const lines[2] = {first, first + column_stride};
    float totals[8];
#pragma unroll
    for (int i = 0; i < 8; i++)
        totals[i] = wanted >> i & 1 ? lines[i / 4][i % 4 * 8] : 0;
#pragma unroll
    for (int i = 0; i < 8; i++)
        if (wanted >> i & 1)
            lines[i / 4][i % 4 * 8] = fma(values[i], lengths[i / 4] * units[i % 4], totals[i]);
}

/* Adds the samples of `length` planes to the rays. The views from runs.x on, runs.y of them, have
 * rays that step along y, and runs.zw says the same for x. A run may wrap round the subset. */
TENSOR_KERNEL(FORWARD_ITEMS)
void forward(struct shape shape, view_ref views, int first_step, int4 runs, int first_plane,
             int length, float strip_width, int together, global const half *packed,
             global const float *scales, struct box box, global float *rays)
{
    local uint4 ring[2 * STAGE_PITCH];
    local float4 outer[CLUSTER];
    local int2 windows[LONGEST / 4 + 1];
    TENSOR_ROOM(FORWARD_ITEMS);
    const uint item = get_local_id(0);
    const int warp = item / 32, g = item % 32 / 4, t = item % 4;
    const int first_slice = 32 * chunk_of_group(together);

    const int y_clusters = (runs.y + CLUSTER - 1) / CLUSTER;
    const bool along_x = (int)get_group_id(1) >= y_clusters;
    const int2 run = along_x ? runs.zw : runs.xy;
    const int clusters = (run.y + CLUSTER - 1) / CLUSTER;
    const int cluster = (int)get_group_id(1) - (along_x ? y_clusters : 0);
    const int place = run.y * cluster / clusters + warp, view = (run.x + place) % box.ny;
    const int2 size = along_x ? (int2)(shape.nx, shape.ny) : (int2)(shape.ny, shape.nx);
    const struct axes axes = {along_x,
                              first_plane,
                              min(first_plane + length, size.x),
                              along_x ? shape.x_stride : shape.y_stride,
                              size.y,
                              along_x ? shape.y_stride : shape.x_stride};
    const int stages = (axes.end_plane - first_plane + 3) / 4;
    views += first_step;

    int2 columns = 0;
    if (place < run.y * (cluster + 1) / clusters && stages > 0 && first_slice < shape.depth)
        columns = columns_in_strip(views + view, axes, (int)get_group_id(0) / together, strip_width,
                                   shape.columns);
    const int last = max(columns.y - 1, columns.x);
    const float4 ends = (float4)(ray_of(views + view, columns.x), ray_of(views + view, last));
    if (item % 32 == 0)
        outer[warp] = columns.x < columns.y ? ends : (float4)(NAN);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stage = item; stage <= max(stages, 0); stage += FORWARD_ITEMS)
        windows[stage] = window_of(outer, axes, stage);

    const float middle = 0.5f * (first_plane + axes.end_plane - 1);
    const bool rising = FAN ? fma(middle, ends.y, ends.x) <= fma(middle, ends.w, ends.z)
                            : views[view].column[along_x] > 0;
    const struct four_rays own = every_eighth(views + view, columns.x + g, last, along_x);
    const struct four_rays lowest =
        every_eighth(views + view, columns.x + (rising ? 0 : 7), last, along_x);
    float4 sums[4][2];
#pragma unroll
    for (int i = 0; i < 4; i++)
        sums[i][0] = sums[i][1] = 0;
    /* This item copies zeros from the stage on in which its plane is past the block's end. */
    const int plane = first_plane + (int)(item / (8 * CLUSTER)), slice = first_slice + 8 * t;
    const int own_stages = slice < shape.x_stride ? (axes.end_plane - plane + 3) / 4 : 0;
    packed += shape.origin + slice + (offset_t)plane * axes.plane_stride;
    barrier(CLK_LOCAL_MEM_FENCE);

    fetch_planes(ring, packed, axes.side_stride, windows[0], own_stages > 0);
#pragma nounroll
    for (int stage = 0; stage < stages; stage++) {
        const int2 window = windows[stage], next = windows[stage + 1];
        packed += 4 * (offset_t)axes.plane_stride;
        COPIES_WAIT(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_planes(ring + (~stage & 1) * STAGE_PITCH, packed, axes.side_stride, next,
                     stage + 1 < own_stages);
        if (window.y == 0 || (WARPS_MAY_PART && columns.x == columns.y))
            continue;
        UNROLLED
        for (int i = 0; i < 4; i++)
            if (!WARPS_MAY_PART || i < 3 || columns.x + 8 * i < columns.y)
                project_bundle(sums[i], i, ring + (stage & 1) * STAGE_PITCH, window,
                               first_plane + 4 * stage, &own, &lowest, tensor_room);
    }

    const int z = shape.first_slice + first_slice + g;
    int slices = 0;
    float units[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
        const bool has_row = (uint)(z + 8 * k - box.first_z) < (uint)box.depth;
        slices |= has_row << k;
        units[k] = has_row ? SCALES(SCALES_VOXEL_UNIT)[first_slice + g + 8 * k] : 0;
    }
    rays += box_index(&box, columns.x + 2 * t, view, z);
#pragma unroll
    for (int i = 0; i < 4; i++, rays += 8 * box.x_stride)
        add_bundle(sums[i], views + view, columns.x + 8 * i + 2 * t, columns.y, slices, units, rays,
                   box.x_stride);
}

/* A work-item takes four values, or what is left. */
KERNEL void clear(offset_t count, global float *values)
{
    const offset_t first = 4 * (offset_t)get_global_id(0);
    if (first + 4 <= count)
        *(global float4 *)(values + first) = 0;
    else
        for (offset_t i = first; i < count; i++)
            values[i] = 0;
}
