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

KERNEL void forward(struct shape shape, view_ref views, int first_step, int part,
                    global const stored *volume, global float *partial)
{
    view_ref view = views + first_step + get_global_id(1);
    const int start = shape.first_slice + (int)view->row[3];
    struct forward_item item;
    if (!find_rays(&item, view, start, shape.columns, part, partial))
        return;
    const int row = item.first_row + item.lane * FORWARD_RUN;
    if (row >= item.end_row)
        return;
    const struct track track = track_of(pixel_ray(view, item.column, 0), &shape);
    const int2 planes = whole_planes(track.planes);
    global const stored *plane =
        volume + (track.edge + (row - start) + (offset_t)planes.x * track.plane_stride);
    run near_sum = 0, far_sum = 0;
    for (int i = planes.x; i <= planes.y; i++, plane += track.plane_stride) {
        const float side = track.side + i * track.drift;
        const int whole = (int)side;
        global const stored *near = plane + (offset_t)whole * track.side_stride;
        near_sum += (whole + 1 - side) * load_run(near);
        far_sum += (side - whole) * load_run(near + track.side_stride);
    }
    const union {
        run vector;
        float values[FORWARD_RUN];
    } sum = {(near_sum + far_sum) * sqrt(1 + track.drift * track.drift)};
#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++)
        if (row + k >= view->first_row && row + k < item.end_row)
            item.line[row + k - view->first_row] = sum.values[k];
}

/* A staged column is indexed by slice, and needs no padding of its own. */
KERNEL void stage(struct shape shape, view_ref views, int first_step, global const float *partial,
                  global stored *staged)
{
    struct stage_item item;
    if (!find_cell(&item, views + first_step + get_global_id(1), shape.columns))
        return;
    const int row = item.row + 1 + shape.first_slice + (int)item.view->row[3];
    const float value =
        residual_at(partial, item.view, shape.columns, item.column, row - item.view->first_row);
#if HALVES
    vstore_half(FIT_HALF(value), item.cell, staged);
#else
    staged[item.cell] = value;
#endif
}

KERNEL void back(struct shape shape, view_ref views, int first_step, int end_step,
                 struct update update, global const stored *staged, global float *volume,
                 global stored *mirror)
{
    struct back_item item;
    if (!find_voxels(&item, &shape) || item.first_slice + item.lane * BACK_RUN >= shape.depth)
        return;
    const int slice = item.first_slice + item.lane * BACK_RUN;
    const float3 voxel = (float3)(item.x, item.y, 0);
    run sum = 0;
    float weight = 0;
    for (view_ref view = views + first_step; view < views + end_step; view++) {
        const float magnification = native_recip(plane_at(view->depth, voxel));
        const float column = plane_at(view->column, voxel) * magnification;
        const float padded = bound(column, -1, shape.columns) + 1;
        const int whole = (int)padded;
        const float far_weight = magnification * (padded - whole);
        global const stored *near = staged + view->staged_offset + (whole * shape.x_stride + slice);
        sum += (magnification - far_weight) * load_run(near);
        sum += far_weight * load_run(near + shape.x_stride);
        weight += magnification * coverage(column, shape.columns);
    }
    global run *voxels = (global run *)(volume + item.column + slice);
    const run values = clamp(*voxels + sum * step_size(update, weight), update.low, update.high);
    *voxels = values;
#if HALVES
    WIDE(ushort) bits;
    WIDE(vstore_half)(FIT_HALF(values), 0, (half *)&bits);
    *(global WIDE(ushort) *)(mirror + item.column + slice) = bits;
#endif
}
