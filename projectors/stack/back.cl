/* The stack's backprojection on tensor cores.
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
