/* The stack's pair on tensor cores. The 2D projector is a sparse matrix, and the slices are the
 * columns that it multiplies. Warps compute small dense pieces of it in registers. The values pass
 * from memory through a ring of windows in local memory, whose bandwidth is the bound. */

#define TENSOR_KERNEL(items) kernel __attribute__((reqd_work_group_size(items, 1, 1)))

/* floor(value), kept from 0 to `most`. */
INLINE int floor_within(float value, int most)
{
    return clamp(as_int(raised_floor(value)), ROUNDER_BITS, ROUNDER_BITS + most) - ROUNDER_BITS;
}

/* Faster than a conversion, for a number that is small. */
INLINE float small_float(int whole)
{
    return as_float(whole + ROUNDER_BITS) - ROUNDER;
}

/* Groups start in the order of their first index. That counts `together` chunks of slices, and then
 * a place across the grid, so that the groups in flight share few slices in the cache but still
 * read memory in long runs. */
INLINE int chunk_of_group(int together)
{
    return (int)get_group_id(2) * together + (int)get_group_id(0) % together;
}

/* ---- Projection ----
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

/* ---- Backprojection ----
 *
 * A group takes a tile of voxels through all views, with a window onto each view's rays. A warp
 * takes a patch of 4 x 4 columns of voxels. A product joins those to 8 detector columns in each of
 * two views.
 *
 * The host defines:
 *   TILE_X, TILE_Y, SLICES   the tile's size
 *   FOOT, SHADOW             the detector columns that reach a tile, and a patch; the latter is a
 *                            multiple of 8
 *   VIEWS, STAGES            the views in a stage, an even number, and the stages in the ring */

enum {
    BACK_ITEMS = 2 * TILE_X * TILE_Y,
    BATCH = 64, /* the views whose sights are in local memory at once */
    /* In units of 16 bytes. The odd one puts the rows of each matrix in different banks. */
    COLUMN_PITCH = SLICES / 8 + 1,
    VIEW_PITCH = FOOT * COLUMN_PITCH
};

/* A view as a tile sees it. Points count from the tile's middle, and columns from the window's
 * first. Only a fan needs `depth`. */
struct sight {
    float4 column; /* its z turns a distance in columns into the one that the weights want */
#if FAN
    float4 depth;
#endif
};

/* What a group keeps in local memory, beside its ring. */
struct tables {
    struct sight sights[BATCH];
    int firsts[BATCH]; /* each window's first column */
    float4 ray_units[SLICES / 4], voxel_scales[SLICES / 4];
    float factors[TILE_Y][TILE_X];
};

/* Sets `first` to the window's first column. */
INLINE struct sight sight_of(view_ref view, float2 middle, bool exact, int columns, int *first)
{
    *first = (int)floor(bound(column_at(view, middle), -FOOT, columns + FOOT)) - (FOOT / 2 - 1);
    const float4 line = line_of(view, *first);
    struct sight sight;
    sight.column =
        (float4)(line.xy, exact ? 1 / max(fabs(line.x), fabs(line.y)) : 1, value_at(line, middle));
#if FAN
    sight.depth = (float4)(load4(view->depth).xyz, value_at(load4(view->depth), middle));
#endif
    return sight;
}

/* The first of the SHADOW columns round a patch's middle. */
INLINE int shadow_start(struct sight sight, float2 patch)
{
    float column = value_at(sight.column, patch);
#if FAN
    column *= reciprocal(value_at(sight.depth, patch));
#endif
    return floor_within(column - (SHADOW / 2 - 1), FOOT - SHADOW);
}

/* The weights that join a voxel to a column and the next. */
INLINE pair weights_of(struct sight sight, float2 voxel, float column, bool exact,
                       struct update update)
{
#if FAN
    const float depth = value_at(sight.depth, voxel);
    const float miss = fma(-column, depth, value_at(sight.column, voxel));
    if (exact) {
        const float2 line = sight.column.xy - column * sight.depth.xy;
        const float2 first = fabs(line), second = fabs(line - sight.depth.xy);
        return tents(miss * reciprocal(max(first.x, first.y)),
                     (miss - depth) * reciprocal(max(second.x, second.y)));
    }
    const float magnification = reciprocal(depth);
    const pair weights = tents(miss * magnification, miss * magnification - 1);
    return pair_fma(weights, twice(share_in_sum(magnification, update)), 0);
#else
    const float miss = value_at(sight.column, voxel) - column;
    return exact ? tents(miss * sight.column.z, (miss - 1) * sight.column.z)
                 : tents(miss, miss - 1);
#endif
}

/* The items that copy one view's window. Each takes 8 slices of every COPIED_COLUMNS-th column. */
enum { COPIERS = BACK_ITEMS / VIEWS, COPIED_COLUMNS = COPIERS / (SLICES / 8) };

/* `from` is this item's part of column 0 in its view. Unless `inside`, it copies zeros. */
INLINE void fetch_views(local uint4 *to, global const half *from, const struct shape *shape,
                        int first_column, bool inside)
{
    const uint item = get_local_id(0), place = item % COPIERS / (SLICES / 8);
    const int column = first_column + place;
    to += item / COPIERS * VIEW_PITCH + place * COLUMN_PITCH + item % (SLICES / 8);
    from += (offset_t)column * shape->x_stride;
#pragma unroll
    for (int k = 0; k < FOOT; k += COPIED_COLUMNS)
        if (k + COPIED_COLUMNS <= FOOT || place + k < FOOT)
            copy_start(to + k * COLUMN_PITCH, from + k * shape->x_stride,
                       inside && (uint)(column + k) < (uint)shape->columns);
}

/* Adds two views to a patch. This item's voxels are `voxel`, and the one 2 further along y. */
INLINE void add_views(float4 sums[SLICES / 8], local const uint4 *windows,
                      local const struct sight *sights, float2 patch, float2 voxel, bool exact,
                      struct update update, local uint *tensor_room)
{
    const uint lane = get_local_id(0) % 32, loaded = lane / 8 % 2;
    const struct sight a = sights[0], b = sights[1];
    const int2 starts = (int2)(shadow_start(a, patch), shadow_start(b, patch));
    local const uint4 *row = windows + (loaded * VIEW_PITCH + lane % 8 * COLUMN_PITCH + lane / 16) +
                             (loaded ? starts.y : starts.x) * COLUMN_PITCH;
    const float2 other = voxel + (float2)(0, 2);
    UNROLLED
    for (int k = 0; k < SHADOW; k += 8) {
        const float2 columns = as_float2(starts + ROUNDER_BITS) - (ROUNDER - (k + 2 * (lane % 4)));
        const uint4 weights = (uint4)(weights_of(a, voxel, columns.x, exact, update),
                                      weights_of(a, other, columns.x, exact, update),
                                      weights_of(b, voxel, columns.y, exact, update),
                                      weights_of(b, other, columns.y, exact, update));
        UNROLLED
        for (int i = 0; i < SLICES / 8; i += 2) {
            const uint4 rays = load_transposed(row + k * COLUMN_PITCH + i);
            sums[i] = mma_floats(weights, rays.lo, sums[i]);
            sums[i + 1] = mma_floats(weights, rays.hi, sums[i + 1]);
        }
    }
}

/* What multiplies the sums of each column of voxels, stored [y][x] from `start` on. */
KERNEL void weigh(struct shape shape, view_ref views, int first_step, int count,
                  struct update update, global float *scratch, offset_t start)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= shape.nx)
        return;
    float weight = 0;
    for (int i = 0; i < count && update.rule == RULE_CORRECT; i++)
        weight += share_in_weight(views + first_step + i, (float2)(x, y), &shape);
    scratch[start + (offset_t)y * shape.nx + x] = update.relax / divisor(update, weight);
}

/* Updates 4 of every 16 slices, in one column of voxels: `count` times from the voxel `first` on.
 * All loads come before the first store, so that they travel together. */
INLINE void update_column(float4 sums[SLICES / 16], offset_t first, int count, float factor,
                          struct update update, local const volatile struct tables *tables,
                          global float *volume, int packs, global half *packed)
{
    const uint t = get_local_id(0) % 4;
    global float4 *voxels = (global float4 *)(volume + first);
    global uint2 *halves = (global uint2 *)(packed + first);
    float4 old[SLICES / 16];
#pragma unroll
    for (int k = 0; k < SLICES / 16; k++)
        old[k] = k < count ? voxels[4 * k] : 0;
#pragma unroll
    for (int k = 0; k < SLICES / 16; k++) {
        const float4 sum = sums[k] * factor * tables->ray_units[4 * k + t];
        const float4 values = fmin(fmax(old[k] + sum, update.low), update.high);
        const float4 scaled =
            fmin(fmax(values * tables->voxel_scales[4 * k + t], -LARGEST_HALF), LARGEST_HALF);
        if (k < count)
            voxels[4 * k] = values;
        if (k < count && packs)
            halves[4 * k] = (uint2)(narrow(scaled.lo), narrow(scaled.hi));
    }
}

/* The 4 items that share two columns of voxels ask for a cache line each, of every 64 slices. */
INLINE void prefetch_patch(const struct shape *shape, int2 voxel, int first_slice,
                           global const float *volume)
{
    const int t = get_local_id(0) % 4, y = voxel.y + t / 2 * 2;
    for (int slice = first_slice + t % 2 * 32; slice < first_slice + SLICES; slice += 64)
        if (voxel.x < shape->nx && y < shape->ny && slice < shape->depth)
            prefetch_line(volume + voxel_index(shape, voxel.x, y, shape->first_slice + slice));
}

/* Reads early what the update will need, so that it waits only for the voxels. */
INLINE void fill_tables(local struct tables *tables, struct shape shape, int2 tile, int first_slice,
                        global const float *factors, global const float *scales)
{
    const uint item = get_local_id(0), place = item - TILE_X * TILE_Y;
    if (item < SLICES / 4) {
        const int slice = min(first_slice + 4 * (int)item, shape.x_stride - 4);
        tables->ray_units[item] = load4(SCALES(SCALES_RAY_UNIT) + slice);
        tables->voxel_scales[item] = load4(SCALES(SCALES_OF_VOXELS) + slice);
    } else if (item >= TILE_X * TILE_Y) {
        const int x = min(tile.x + (int)(place % TILE_X), shape.nx - 1);
        const int y = min(tile.y + (int)(place / TILE_X), shape.ny - 1);
        tables->factors[place / TILE_X][place % TILE_X] = factors[(offset_t)y * shape.nx + x];
    }
}

INLINE void backproject(bool exact, struct shape shape, view_ref views, int view_count,
                        struct update update, int together, global const half *staged,
                        global const float *factors, global const float *scales,
                        global float *volume, int packs, global half *packed, local uint4 *ring,
                        local struct tables *tables, local uint *tensor_room)
{
    const uint item = get_local_id(0), warp = item / 32, g = item % 32 / 4;
    const int first_slice = SLICES * chunk_of_group(together);
    const int2 tile = (int2)((int)get_group_id(0) / together * TILE_X, get_group_id(1) * TILE_Y);
    const int2 corner = 4 * (int2)(warp % (TILE_X / 4), warp / (TILE_X / 4));
    const int2 own = corner + (int2)(g % 4, g / 4);
    const float2 middle = 0.5f * (float2)(TILE_X - 1, TILE_Y - 1);
    const int slot = item / COPIERS, copied_slice = first_slice + item % (SLICES / 8) * 8;
    if (first_slice >= shape.depth)
        return;
    float4 sums[SLICES / 8];
#pragma unroll
    for (int i = 0; i < SLICES / 8; i++)
        sums[i] = 0;
    fill_tables(tables, shape, tile, first_slice, factors, scales);
    staged += staged_column(&shape, slot, 0) + copied_slice;

    for (int batch = 0; batch < view_count; batch += BATCH) {
        const int count = min(view_count - batch, (int)BATCH);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < BATCH) {
            int first;
            tables->sights[item] =
                sight_of(views + batch + min((int)item, count - 1), convert_float2(tile) + middle,
                         exact, shape.columns, &first);
            tables->firsts[item] = first;
        }
        if (batch + BATCH >= view_count)
            prefetch_patch(&shape, tile + own, first_slice, volume);
            /* Each round copies one stage, and multiplies the one that was copied longest ago. */
#pragma nounroll
        for (int view = -(STAGES - 1) * VIEWS, stage = 0; view < count; view += VIEWS) {
            const int copied = view + (STAGES - 1) * VIEWS;
            COPIES_WAIT(STAGES - 2);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (copied < count) {
                fetch_views(ring + stage * (VIEWS * VIEW_PITCH), staged, &shape,
                            tables->firsts[copied + slot],
                            copied + slot < count && copied_slice < shape.x_stride);
                staged += staged_column(&shape, VIEWS, -1);
            }
            copies_commit();
            stage = stage + 1 < STAGES ? stage + 1 : 0;
            if (view < 0)
                continue;
            UNROLLED
            for (int i = 0; i < VIEWS; i += 2)
                add_views(sums, ring + (stage * VIEWS + i) * VIEW_PITCH, tables->sights + view + i,
                          convert_float2(corner) + 1.5f - middle, convert_float2(own) - middle,
                          exact, update, tensor_room);
        }
    }
#pragma unroll
    for (int i = 0; i < 2; i++) {
        float4 column[SLICES / 16];
#pragma unroll
        for (int k = 0; k < SLICES / 16; k++)
            column[k] = i ? (float4)(sums[2 * k].hi, sums[2 * k + 1].hi)
                          : (float4)(sums[2 * k].lo, sums[2 * k + 1].lo);
        const int2 voxel = tile + own + (int2)(0, 2 * i);
        const int slice = first_slice + item % 4 * 4;
        update_column(column, voxel_index(&shape, voxel.x, voxel.y, shape.first_slice + slice),
                      voxel.x < shape.nx && voxel.y < shape.ny ? (shape.depth - slice + 15) >> 4
                                                               : 0,
                      tables->factors[own.y + 2 * i][own.x], update, tables, volume, packs, packed);
    }
}

/* Only a kernel may declare local memory. `scratch` has the staged rays, and then the factors. */
#define BACKPROJECTOR(name, exact)                                                                 \
    TENSOR_KERNEL(BACK_ITEMS)                                                                      \
    void name(struct shape shape, view_ref views, int first_step, int count, struct update update, \
              int together, global const float *scratch, offset_t factors,                         \
              global const float *scales, global float *volume, int packs, global half *packed)    \
    {                                                                                              \
        local uint4 ring[STAGES * VIEWS * VIEW_PITCH];                                             \
        local struct tables tables;                                                                \
        TENSOR_ROOM(BACK_ITEMS);                                                                   \
        backproject(exact, shape, views + first_step, count, update, together,                     \
                    (global const half *)scratch, scratch + factors, scales, volume, packs,        \
                    packed, ring, &tables, tensor_room);                                           \
    }

BACKPROJECTOR(back, false)
BACKPROJECTOR(transpose, true)
