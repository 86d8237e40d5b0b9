/* The stack's pair for any device. A work-item takes RUN slices as one vector, and LANES neighbours
 * take a chunk of them. Bound by the caches' bandwidth, which is why a GPU reads halves.
 *
 * The host also defines:
 *   SIDE          a group backprojects into SIDE x (GROUP / LANES / SIDE) columns of voxels
 *   SLICES_FIRST  see place_of_group */

#define JOIN_NOW(name, width) name##width
#define JOIN(name, width) JOIN_NOW(name, width)
#if RUN == 1
#define WIDE(name) name
#else
#define WIDE(name) JOIN(name, RUN)
#endif

typedef WIDE(float) run;

INLINE run load_run(global const stored *first)
{
#if HALVES
    const WIDE(ushort) bits = *(global const WIDE(ushort) *)first;
    return WIDE(vload_half)(0, (const half *)&bits);
#else
    return *(global const run *)first;
#endif
}

/* Adds `share` times the interpolation between two runs. */
INLINE run add_between(run sum, float share, global const stored *near, int stride, float fraction)
{
#if HALVES && RUN == 8 && HALF_ARITHMETIC
    const uint4 eight = pairs_lerp(*(global const uint4 *)near,
                                   *(global const uint4 *)(near + stride), twice(fraction));
    return sum + share * (float8)(widen(eight.x), widen(eight.y), widen(eight.z), widen(eight.w));
#else
    const float far_share = share * fraction;
    return sum + (share - far_share) * load_run(near) + far_share * load_run(near + stride);
#endif
}

INLINE run load_scales(global const float *first)
{
    return HALVES ? *(global const run *)first : (run)(1);
}

/* A group's place across the detector or the grid (x), in views or along y (y), and in chunks along
 * z (z). Groups start in the order of their first index. With many views a subset, chunks come
 * last, so that those in flight share a few slices in the cache. With few there is nothing to
 * share, and chunks come first, so that memory is read in long runs. */
INLINE int3 place_of_group(void)
{
    const int3 id = (int3)(get_group_id(0), get_group_id(1), get_group_id(2));
    return SLICES_FIRST ? id.yzx : id;
}

/* The first of this item's slices, within the slab. */
INLINE int first_of_run(void)
{
    return (place_of_group().z * LANES + (int)get_local_id(0) % LANES) * RUN;
}

/* The first and last of the planes from `along.x` to just below `along.y` in which a ray lies from
 * `across.x` to just below `across.y`. Neighbouring blocks compute the same number for the edge
 * between them, so each sample falls in exactly one. */
INLINE int2 planes_in_block(struct course course, float2 along, float2 across)
{
    if (course.drift != 0) {
        const float2 edges = ceil((across - course.side) / course.drift);
        along = (float2)(max(along.x, min(edges.x, edges.y)), min(along.y, max(edges.x, edges.y)));
    } else if (course.side < across.x || course.side >= across.y)
        along = 0;
    return along.x < along.y ? (int2)((int)along.x, (int)along.y - 1) : (int2)(0, -1);
}

/* Takes the samples in a block of the grid, which can stay in the cache through all views. The
 * block has x from block.x to just below block.y, and y from block.z to just below block.w. Blocks
 * after the first add to the rays. */
KERNEL void forward(struct shape shape, view_ref views, int first_step, float4 block,
                    global const stored *restrict volume, global const float *scales,
                    struct box box, global float *rays)
{
    const int3 group = place_of_group();
    const int column = (group.x * GROUP + (int)get_local_id(0)) / LANES, slice = first_of_run();
    if (column >= shape.columns || slice >= shape.depth)
        return;
    const struct course course = course_of(views + first_step + group.y, column);
    float2 across = course.along_x ? block.zw : block.xy;
    across.x -= across.x == 0;
    const int2 planes = planes_in_block(course, course.along_x ? block.xy : block.zw, across);
    const int plane_stride = course.along_x ? shape.x_stride : shape.y_stride;
    const int side_stride = course.along_x ? shape.y_stride : shape.x_stride;
    global const stored *plane =
        volume + (shape.origin + slice + (offset_t)planes.x * plane_stride);
    run total = 0;
#pragma unroll 2
    for (int i = planes.x; i <= planes.y; i++, plane += plane_stride) {
        const float side = side_in(course, i);
        /* Truncation rounds down once the padding is added. Where that addition rounds up, the
         * fraction is a trace below 0, which does no harm. */
        const int whole = (int)(side + VOLUME_PAD) - VOLUME_PAD;
        total =
            add_between(total, 1, plane + (offset_t)whole * side_stride, side_stride, side - whole);
    }
    const union {
        run vector;
        float values[RUN];
    } sums = {total * step_length(course) * load_scales(SCALES(SCALES_VOXEL_UNIT) + slice)};
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        const int z = shape.first_slice + slice + k;
        if (z < box.first_z || z >= box.first_z + box.depth)
            continue;
        global float *ray = rays + box_index(&box, column, group.y, z);
        if (block.x == 0 && block.z == 0)
            *ray = sums.values[k];
        else if (sums.values[k] != 0)
            *ray += sums.values[k];
    }
}

/* This item's column of voxels. False if it has none. */
INLINE bool find_column(int2 *voxel, const struct shape *shape)
{
    const int place = (int)get_local_id(0) / LANES;
    *voxel = place_of_group().xy * (int2)(SIDE, GROUP / LANES / SIDE) +
             (int2)(place % SIDE, place / SIDE);
    return voxel->x < shape->nx && voxel->y < shape->ny && first_of_run() < shape->depth;
}

INLINE void update_run(struct shape shape, int2 voxel, run change, struct update update,
                       global const float *scales, global float *volume, int packs,
                       global stored *packed)
{
    const int slice = first_of_run();
    const offset_t index = voxel_index(&shape, voxel.x, voxel.y, shape.first_slice + slice);
    global run *voxels = (global run *)(volume + index);
    const run values = clamp(*voxels + change * load_scales(SCALES(SCALES_RAY_UNIT) + slice),
                             update.low, update.high);
    *voxels = values;
#if HALVES
    if (packs) {
        WIDE(ushort) bits;
        const run scaled = values * load_scales(SCALES(SCALES_OF_VOXELS) + slice);
        WIDE(vstore_half)(FIT_HALF(scaled), 0, (half *)&bits);
        *(global WIDE(ushort) *)(packed + index) = bits;
    }
#endif
}

KERNEL void back(struct shape shape, view_ref views, int first_step, int count,
                 struct update update, global const stored *restrict staged,
                 global const float *scales, global float *volume, int packs, global stored *packed)
{
    int2 voxel;
    if (!find_column(&voxel, &shape))
        return;
    const float2 point = convert_float2(voxel);
    staged += first_of_run();
    run sum = 0;
    float weight = 0;
#pragma unroll 4
    for (int i = 0; i < count; i++, staged += staged_column(&shape, 1, -1)) {
        view_ref view = views + first_step + i;
        const float padded = bound(column_at(view, point), -1, shape.columns) + 1;
        const int whole = (int)padded;
        sum = add_between(sum, share_in_sum(magnification_at(view, point), update),
                          staged + whole * shape.x_stride, shape.x_stride, padded - whole);
        weight += share_in_weight(view, point, &shape);
    }
    update_run(shape, voxel, sum * (update.relax / divisor(update, weight)), update, scales, volume,
               packs, packed);
}

/* How many columns from a point's own lie those whose rays pass it within one voxel, at most. */
INLINE float reach_at(view_ref view, float2 point, float column)
{
    const float4 line = fabs(line_of(view, column)), depth = load4(view->depth);
    const float room = FAN ? value_at(depth, point) - max(fabs(depth.x), fabs(depth.y)) : 1;
    return max(line.x, line.y) / room + 0.01f;
}

/* A voxel gathers from the rays that sample it, with the very weights that `forward` computes. */
KERNEL void transpose(struct shape shape, view_ref views, int first_step, int count,
                      struct update update, global const stored *restrict staged,
                      global const float *scales, global float *volume, int packs,
                      global stored *packed)
{
    int2 voxel;
    if (!find_column(&voxel, &shape))
        return;
    const float2 point = convert_float2(voxel);
    staged += first_of_run();
    run sum = 0;
    for (int i = 0; i < count; i++) {
        view_ref view = views + first_step + i;
        const float middle = column_at(view, point), reach = reach_at(view, point, middle);
        const int end = (int)bound(middle + reach + 1, 0, shape.columns);
        for (int column = (int)bound(middle - reach + 1, 0, end); column < end; column++) {
            const struct course course = course_of(view, column);
            const float2 place = course.along_x ? point : point.yx;
            const float weight = max(1 - fabs(side_in(course, place.x) - place.y), 0.0f);
            sum += weight * load_run(staged + staged_column(&shape, i, column));
        }
    }
    update_run(shape, voxel, sum * update.relax, update, scales, volume, packs, packed);
}
