/* Each detector row sees one slice, so all slices have the same 2D projector and a work-item takes
 * a run of them as one vector. FORWARD_RUN equals BACK_RUN. Bound by the caches' bandwidth, which
 * is why a GPU reads halves. */

#define JOIN_NOW(name, width) name##width
#define JOIN(name, width) JOIN_NOW(name, width)
#if BACK_RUN == 1
#define WIDE(name) name
#else
#define WIDE(name) JOIN(name, BACK_RUN)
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

INLINE run load_between(global const stored *near, int stride, float fraction)
{
#if HALVES && BACK_RUN == 8
    const uint4 eight = pairs_lerp(*(global const uint4 *)near,
                                   *(global const uint4 *)(near + stride), twice(fraction));
    return (float8)(widen(eight.x), widen(eight.y), widen(eight.z), widen(eight.w));
#else
    const run first = load_run(near);
    return first + fraction * (load_run(near + stride) - first);
#endif
}

FORWARD_KERNEL void forward(struct shape shape, view_ref views, struct pass pass,
                            global const stored *restrict volume, global float *partial)
{
    struct forward_item item;
    if (!find_rays(&item, views, pass, true, &shape, partial))
        return;
    const int row = item.first_row + item.lane * FORWARD_RUN;
    if (row >= item.end_row)
        return;
    const struct track track = track_of(pixel_ray(item.view, item.column, 0), &shape, pass);
    const int2 planes = whole_planes(track.planes);
    const int slice = row - shape.first_slice - (int)item.view->row[3];
    global const stored *plane =
        volume + (track.edge + slice + (offset_t)planes.x * track.plane_stride);
    run total = 0;
#pragma unroll 2
    for (int i = planes.x; i <= planes.y; i++, plane += track.plane_stride) {
        const float side = track.side + i * track.drift;
        const int whole = (int)side;
        total += load_between(plane + (offset_t)whole * track.side_stride, track.side_stride,
                              side - whole);
    }
    const union {
        run vector;
        float values[FORWARD_RUN];
    } sum = {total * sqrt(1 + track.drift * track.drift)};
#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++)
        if (row + k >= item.view->first_row && row + k < item.end_row)
            store_ray(&item, pass, row + k, sum.values[k]);
}

/* A staged column is indexed by slice, and needs no padding of its own. */
KERNEL void stage(struct shape shape, view_ref views, int first_step, float scale,
                  global const float *rays, offset_t start, global stored *staged)
{
    struct stage_item item;
    if (!find_cell(&item, views + first_step + get_global_id(1), shape.columns))
        return;
    const int row = item.row + 1 + shape.first_slice + (int)item.view->row[3];
    const float value = residual_at(rays + start, item.view, shape.columns, item.column,
                                    row - item.view->first_row);
#if HALVES
    vstore_half(FIT_HALF(scale * value), item.cell, staged);
#else
    staged[item.cell] = value;
#endif
}

KERNEL void back(struct shape shape, view_ref views, int first_step, int end_step,
                 struct update update, global const stored *restrict staged, global float *volume,
                 float scale, global stored *packed)
{
    struct back_item item;
    if (!find_voxels(&item, &shape) || item.first_slice + item.lane * BACK_RUN >= shape.depth)
        return;
    const int slice = item.first_slice + item.lane * BACK_RUN;
    const float3 voxel = (float3)(item.x, item.y, 0);
    run sum = 0;
    float weight = 0;
#pragma unroll 4
    for (view_ref view = views + first_step; view < views + end_step; view++) {
        const float magnification = reciprocal(plane_at(view->depth, voxel));
        const float column = plane_at(view->column, voxel) * magnification;
        const float padded = bound(column, -1, shape.columns) + 1;
        const int whole = (int)padded;
        sum += ray_density(magnification, update) *
               load_between(staged + view->staged_offset + (whole * shape.x_stride + slice),
                            shape.x_stride, padded - whole);
        weight += magnification * column_weight(column, &shape);
    }
    global run *voxels = (global run *)(volume + item.column + slice);
    const run values =
        clamp(*voxels + sum * (update.relax / divisor(update, weight)), update.low, update.high);
    *voxels = values;
#if PACKS
    WIDE(ushort) bits;
    WIDE(vstore_half)(scale * values, 0, (half *)&bits);
    *(global WIDE(ushort) *)(packed + item.column + slice) = bits;
#endif
}
