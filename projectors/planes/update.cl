/* From the sums of a back tile, 16 x 16 x 64 voxels, to the volume. The tile passes through local
 * memory in parts of PART slices. A work-item then takes four neighbours along z in each of TURNS
 * columns, so that memory moves in whole sectors. */

#define BACK_ITEMS 256
#define QUADS (PART / 4)
#define ROWS_AT_ONCE (BACK_ITEMS / QUADS / 16)
#define TURNS (16 / ROWS_AT_ONCE)
#define AHEAD 4    /* turns whose voxels are loaded at once; with more, registers spill */
#define JUDGED 128 /* views whose exposure is found at once */

struct update_room {
    float part[16 * 16 * PART];
    float4 parabolas[16 * 16]; /* of each column's weights, from the views that see all the part */
    float4 depths[JUDGED];     /* infinite for any other view */
    uint partly[JUDGED / 4];   /* a byte for each view that is left: the edges that matter */
};

/* Where slice z lies in a column of a part. The slices are shuffled in fours, which spreads both x
 * and y over the banks. */
INLINE uint shuffled(uint z, uint x_plus_y)
{
    return (z ^ (x_plus_y % 4 * 8 | x_plus_y & 4)) % PART;
}

/* Between the sums, as they are dealt out for planes across `axis`, and a part of the tile. The
 * compiler must see how much the addresses have in common, or it spills them all. */
INLINE void move_sums(float sums[SHARES][SUMS], local float *values, int part, int axis,
                      bool stores)
{
    const uint along = axis ? 1 : 16; /* in columns; the other axis has the other stride */
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int share = 0; share < SHARES; share++) {
        const uint3 corner = as_uint3(back_corner(share));
        const uint2 own = corner.xy + as_uint2(first_sum());
        UNROLL
        for (int i = 0; i < SUMS; i += 2) {
            const uint2 offset = as_uint2(sum_offset(i));
            /* The shuffle repeats after 8 columns, and own.y has no bit in common with offset.y. */
            const uint near = own.x + offset.x % 8, far = offset.x - offset.x % 8;
            const uint first =
                (near * along + corner.z * (17 - along)) * PART + shuffled(own.y, near + corner.z);
            local float2 *two =
                (local float2 *)(values + far * along * PART) + (first ^ offset.y % PART) / 2;
            if (corner.y / PART + offset.y / PART != part)
                continue;
            if (stores)
                *two = vload2(0, sums[share] + i);
            else
                vstore2(*two, 0, sums[share] + i);
        }
    }
}

/* Deals the sums out for the other axis. */
INLINE void turn_sums(float sums[SHARES][SUMS], local float *values, int axis)
{
    UNROLL
    for (int part = 0; part < 64 / PART; part++) {
        move_sums(sums, values, part, axis, true);
        move_sums(sums, values, part, !axis, false);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Along z, a parabola is right to 1e-4 unless the source is near. Such a view counts as one that an
 * edge crosses. */
INLINE void judge_view(local struct update_room *room, pose_ref pose, bool exists, float3 corner)
{
    const float3 reach = 0.5f * (float3)(15, 15, PART - 1);
    uint exposure = HIDDEN;
    float4 depth = 0;
    if (exists) {
        exposure = exposure_of(pose, corner + reach, reach);
        depth = load4(pose->depth);
    }
    depth.w = value_of(depth, corner);
    if (!LEVEL && exposure == WHOLLY_SEEN && 13 * PART * fabs(depth.z) > depth.w)
        exposure = 1;
    room->depths[get_local_id(0)] = exposure == WHOLLY_SEEN ? depth : (float4)(0, 0, 0, INFINITY);
    ((local uchar *)room->partly)[get_local_id(0)] = exposure < HIDDEN ? exposure : 0;
}

/* One column's weights at its first voxel, in its middle and at its last, from four views. */
INLINE float3 wholly_seen(local const float4 *depths, float2 column)
{
    float3 nodes = 0;
    UNROLL
    for (int i = 0; i < 4; i++) {
        const float4 plane = depths[i];
        const float depth = fma(plane.x, column.x, fma(plane.y, column.y, plane.w));
        const float3 magnifications =
            LEVEL ? (float3)(reciprocal(depth))
                  : (float3)(reciprocal(depth), reciprocal(fma(0.5f * (PART - 1), plane.z, depth)),
                             reciprocal(fma(PART - 1, plane.z, depth)));
        nodes += magnifications * magnifications;
    }
    return nodes;
}

/* Adds one view's weights of this item's voxels, of which the first is `voxel`. */
INLINE void add_partly_seen(float *weights, pose_ref pose, float3 voxel)
{
    float4 planes[5]; /* the edges and the depth, counted from that voxel */
    UNROLL
    for (int i = 0; i < 5; i++) {
        planes[i] = load4(i < 4 ? pose->edges[i] : pose->depth);
        planes[i].w = value_of(planes[i], voxel);
    }
    UNROLL
    for (int k = 0; k < 4 * TURNS; k++) {
        float values[5];
        UNROLL
        for (int i = 0; i < 5; i++) {
            values[i] = k / 4 ? fma(k / 4 * ROWS_AT_ONCE, planes[i].y, planes[i].w) : planes[i].w;
            if (k % 4 && !(LEVEL && i == 4))
                values[i] = fma(k % 4, planes[i].z, values[i]);
        }
        const float magnification = reciprocal(values[4]);
        const float rows = magnification * saturate(magnification * fmin(values[2], values[3]));
        weights[k] += saturate(magnification * fmin(values[0], values[1])) * rows * rows;
    }
}

/* The same, if only one edge matters. */
INLINE void add_near_edge(float *weights, pose_ref pose, int edge, float3 voxel)
{
    float4 ramp = load4(pose->edges[edge]), depth = load4(pose->depth);
    ramp.w = value_of(ramp, voxel), depth.w = value_of(depth, voxel);
    const float of_rows = edge >= 2;
    UNROLL
    for (int k = 0; k < 4 * TURNS; k++) {
        const float2 first = fma((float2)(k / 4 * ROWS_AT_ONCE), (float2)(ramp.y, depth.y),
                                 (float2)(ramp.w, depth.w));
        const float magnification = reciprocal(LEVEL ? first.y : fma(k % 4, depth.z, first.y));
        const float square = magnification * magnification;
        const float seen =
            saturate(LEVEL ? fma(k % 4, magnification * ramp.z, magnification * first.x)
                           : magnification * fma(k % 4, ramp.z, first.x));
        weights[k] += seen * fma(seen, of_rows * square, (1 - of_rows) * square);
    }
}

/* One view's weight of a whole column, if only a side of the detector matters, and that is upright.
 */
INLINE float beside_edge(pose_ref pose, int edge, float3 voxel)
{
    const float magnification = reciprocal(value_of(load4(pose->depth), voxel));
    const float seen = saturate(magnification * value_of(load4(pose->edges[edge]), voxel));
    return seen * magnification * magnification;
}

/* Leaves the parabolas in the room, and adds the other views to the weights of this item's voxels.
 */
INLINE void weigh_part(float *weights, local struct update_room *room, float3 corner, int3 place,
                       struct correction correction, pose_ref poses)
{
    const uint item = get_local_id(0);
    const int end = correction.weighing == WEIGH_NOTHING ? 0 : correction.end_step;
    float3 nodes = correction.weighing == WEIGH_NOTHING;
#pragma nounroll
    for (int first = correction.first_step; first < end; first += JUDGED) {
        const int count = min(end - first, JUDGED);
        if (item < count + 3 && item < JUDGED)
            judge_view(room, poses + first + item, item < count, corner);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
        for (int i = 0; i < count; i += 4) {
            nodes += wholly_seen(room->depths + i, (float2)(item % 16, item / 16));
            pose_ref pose = poses + first + i;
#pragma nounroll
            for (uint partly = room->partly[i / 4]; partly; partly >>= 8, pose++) {
                const uint edges = partly & ALL_EDGES;
                if (popcount(edges) > 1)
                    add_partly_seen(weights, pose, corner + convert_float3(place));
                else if (UPRIGHT && edges & SIDE_EDGES)
                    nodes +=
                        beside_edge(pose, edges >> 1, corner + (float3)(item % 16, item / 16, 0));
                else if (edges)
                    add_near_edge(weights, pose, 31 - clz(edges), corner + convert_float3(place));
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const float bend = 2 * (nodes.x + nodes.z) - 4 * nodes.y;
    room->parabolas[item] = (float4)(nodes.x, (nodes.z - nodes.x - bend) * (1.0f / (PART - 1)),
                                     bend * (1.0f / ((PART - 1) * (PART - 1))), 0);
}

/* Four voxels, from their halves and then their remainders. */
INLINE float4 joined(uint4 bits)
{
    const float4 nearest = (float4)(widen(bits.x), widen(bits.y));
    return as_float4(as_int4(nearest) + convert_int4(as_short4(bits.zw)));
}

INLINE uint4 split_up(float4 four)
{
    const uint2 halves = (uint2)(narrow(four.lo), narrow(four.hi));
    const int4 remainders = as_int4(four) - as_int4((float4)(widen(halves.x), widen(halves.y)));
    return (uint4)(halves, two_shorts(remainders.lo), two_shorts(remainders.hi));
}

/* `index` and `stride`, which is that of y, count fours of floats, or of halves if `split`. */
INLINE uint4 load_four(global const uint4 *volume, uint index, uint stride, bool split)
{
    global const uint2 *halves = (global const uint2 *)volume;
    return split ? (uint4)(halves[index], (halves + stride / 2)[index]) : volume[index];
}

INLINE void store_four(float4 four, global uint4 *volume, uint index, uint stride, bool split)
{
    if (split) {
        const uint4 bits = split_up(four);
        ((global uint2 *)volume)[index] = bits.lo;
        ((global uint2 *)volume + stride / 2)[index] = bits.hi;
    } else {
        volume[index] = as_uint4(four);
    }
}

/* The item's voxels at `place` in the part, where `rows` and `slices` are left of the slab. The
 * pointer is at the part's corner. */
INLINE void update_voxels(local const struct update_room *room, const float *weights, int3 place,
                          int rows, int slices, const struct shape *shape,
                          struct correction correction, global uint4 *volume, bool split)
{
    const uint stride = (uint)shape->y_stride / (split ? 2 : 4);
    const uint first = place.y * stride + (uint)(place.x * shape->x_stride + place.z) / 4;
    uint4 values[TURNS];
    UNROLL
    for (int i = 0; i < TURNS; i++) {
        UNROLL
        for (int k = i ? i + AHEAD - 1 : 0; k < i + AHEAD && k < TURNS; k++)
            values[k] = k * ROWS_AT_ONCE < rows
                            ? load_four(volume, first + k * ROWS_AT_ONCE * stride, stride, split)
                            : 0;
        const uint y = place.y + i * ROWS_AT_ONCE, index = first + i * ROWS_AT_ONCE * stride;
        const uint column = y * 16 + place.x;
        const float4 parabola = room->parabolas[column], z = place.z + (float4)(0, 1, 2, 3);
        const float4 sums =
            *(local const float4 *)(room->part + column * PART + shuffled(place.z, place.x + y));
        float4 four =
            updated(correction, split ? joined(values[i]) : as_float4(values[i]), sums,
                    vload4(i, weights) + (LEVEL ? (float4)(parabola.x)
                                                : parabola.x + z * (parabola.y + z * parabola.z)));
        four = (int4)(0, 1, 2, 3) < slices ? four : (float4)(0);
        if (i * ROWS_AT_ONCE < rows)
            store_four(four, volume, index, stride, split);
    }
}

/* The voxel's float, or its half. */
INLINE global uchar *address_of(const struct shape *shape, int3 voxel, global float *volume,
                                bool split)
{
    const offset_t index = voxel_index(shape, voxel.x, voxel.y, voxel.z);
    return (global uchar *)volume + (split ? 2 * SPLIT_INDEX(shape, voxel.y, index) : 4 * index);
}

/* The part's sums have just been stored. The usual cases are compiled apart, which halves their
 * instructions. */
INLINE void update_part(local struct update_room *room, const struct shape *shape, int3 corner,
                        struct correction correction, pose_ref poses, global float *volume)
{
    const uint item = get_local_id(0);
    const int3 place = (int3)(item / QUADS % 16, item / QUADS / 16, item % QUADS * 4);
    const int3 size = (int3)(shape->nx, shape->ny, shape->first_slice + shape->depth) - corner;
    float weights[4 * TURNS] = {0};
    weigh_part(weights, room, convert_float3(corner), place, correction, poses);
    barrier(CLK_LOCAL_MEM_FENCE);
    global uint4 *first = (global uint4 *)address_of(shape, corner, volume, correction.split);
    const int3 left = size - place;
    const bool usual =
        !ON_CPU && size.x >= 16 && size.y >= 16 && size.z >= PART && correction.weighing < WEIGH_UP;
    if (usual && correction.split)
        update_voxels(room, weights, place, 16, 4, shape, correction, first, true);
    else if (usual)
        update_voxels(room, weights, place, 16, 4, shape, correction, first, false);
    else if (left.x > 0 && left.z > 0)
        update_voxels(room, weights, place, left.y, left.z, shape, correction, first,
                      correction.split);
}

/* Without tensor cores, half of the items have all their sums in the second of two parts, and would
 * spill them while the first is updated. So all items take an equal share of that part first. */
INLINE void update_tile(float sums[SHARES][SUMS], int axis, local struct update_room *room,
                        const struct shape *shape, int3 corner, struct correction correction,
                        pose_ref poses, global float *volume)
{
    const bool shares_second = !TENSORS && PART == 32;
    local float4 *own = (local float4 *)room->part + get_local_id(0);
    float4 second[TURNS];
    if (shares_second) {
        move_sums(sums, room->part, 1, axis, true);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int i = 0; i < TURNS; i++)
            second[i] = own[i * BACK_ITEMS];
    }
    UNROLL
    for (int part = 0; part < 64 / PART; part++) {
        if (shares_second && part == 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            UNROLL
            for (int i = 0; i < TURNS; i++)
                own[i * BACK_ITEMS] = second[i];
        } else {
            move_sums(sums, room->part, part, axis, true);
        }
        update_part(room, shape, corner + (int3)(0, 0, part * PART), correction, poses, volume);
    }
}

/* A column of the tile has two lines of the cache: its two runs of floats, or its halves and its
 * remainders. */
INLINE void prefetch_tile(const struct shape *shape, int3 corner, global float *volume, bool split)
{
    UNROLL
    for (uint i = get_local_id(0), turn = 0; turn < 512 / BACK_ITEMS; turn++, i += BACK_ITEMS) {
        const int3 voxel = corner + (int3)(i / 2 % 16, i / 32, split ? 0 : i % 2 * 32);
        if (voxel.x >= shape->nx || voxel.y >= shape->ny ||
            voxel.z >= shape->first_slice + shape->depth)
            continue;
        prefetch_line(address_of(shape, voxel, volume, split) +
                      (split && i % 2 ? 2 * (offset_t)shape->y_stride : 0));
    }
}
