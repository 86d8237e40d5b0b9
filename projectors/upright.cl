/* An upright detector: its columns run along z. All rays of a detector column then follow one
 * track in the plane, and all voxels of a column land on one detector column, so a work-item finds
 * that position once and uses it for a run of rows or slices, one lane's width apart.
 * Both kernels read halves and sum in float32. They are bound by instruction issue. */

/* Adding this rounds a float to an integer, which then stands in its low bits. It is four times
 * as fast as a conversion. */
#define ROUNDER 12582912.0f
#define ROUNDER_BITS 0x4B400000

/* A position between two neighbours in memory. */
struct between {
    int bits;     /* ROUNDER_BITS + the lower neighbour */
    float offset; /* from their middle, -0.5 to 0.5 */
};

/* Positions come as fractions of an extent, because clamping to [0, 1] is free on a GPU.
 * Fraction 0 is the middle of elements 0 and 1. */
INLINE struct between locate(float fraction, float extent)
{
    const float inside = clamp(fraction, 0.0f, 1.0f);
    const float rounded = fma(inside, extent, ROUNDER);
    return (struct between){as_int(rounded), fma(inside, extent, ROUNDER - rounded)};
}

KERNEL void forward(struct shape shape, view_ref views, int first_step, int part,
                    global const half *volume, global float *partial)
{
    view_ref view = views + first_step + get_global_id(1);
    struct forward_item item;
    if (!find_rays(&item, view, view->first_row, shape.columns, part, partial))
        return;
    const struct ray first = pixel_ray(view, item.column, item.first_row);
    const struct track track = track_of(first, &shape);

    /* The chunk's first ray is at height + i * rise in plane i, and each row adds `per_row`. */
    const float rise = first.direction.z * track.slowness;
    const float height = first.origin.z - shape.first_slice - track.origin * rise;
    const float rise_per_row = view->direction[2][2] * track.slowness;
    const float height_per_row = view->origin[2][2] - track.origin * rise_per_row;

    /* All lanes walk the same planes, so that their loads stay side by side. */
    const float rows = item.end_row - 1 - item.first_row;
    const float lowest = view->origin[2][2] > 0 ? 0 : rows, highest = rows - lowest;
    float2 range = keep_below(track.planes, height + lowest * height_per_row,
                              rise + lowest * rise_per_row, shape.depth);
    range =
        keep_below(range, -height - highest * height_per_row, -rise - highest * rise_per_row, 1);
    const int2 planes = whole_planes(range);

    const float extent = shape.depth + VOLUME_PAD;
    float start[FORWARD_RUN], slope[FORWARD_RUN], sum[FORWARD_RUN];
#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++) {
        const float row = item.lane + k * FORWARD_LANES;
        start[k] = (height + row * height_per_row + (VOLUME_PAD - 0.5f)) / extent;
        slope[k] = (rise + row * rise_per_row) / extent;
        sum[k] = 0;
    }

    global const half *plane =
        volume + (track.edge - VOLUME_PAD + (offset_t)planes.x * track.plane_stride);
    for (float i = planes.x; i <= planes.y; i++, plane += track.plane_stride) {
        const float side = track.side + i * track.drift;
        const int whole = (int)side;
        const float far_weight = side - whole, near_weight = 1 - far_weight;
        global const half *near = plane + (offset_t)whole * track.side_stride;
        global const half *far = near + track.side_stride;
#pragma unroll
        for (int k = 0; k < FORWARD_RUN; k++) {
            const struct between z = locate(start[k] + i * slope[k], extent);
            const int slice = z.bits - ROUNDER_BITS;
            const float below =
                near_weight * vload_half(0, near + slice) + far_weight * vload_half(0, far + slice);
            const float above =
                near_weight * vload_half(1, near + slice) + far_weight * vload_half(1, far + slice);
            sum[k] += (0.5f - z.offset) * below;
            sum[k] += (0.5f + z.offset) * above;
        }
    }

#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++) {
        const int row = item.first_row + item.lane + k * FORWARD_LANES;
        const float climb = slope[k] * extent;
        if (row < item.end_row)
            item.line[row - view->first_row] =
                sum[k] * sqrt(1 + track.drift * track.drift + climb * climb);
    }
}

/* A cell holds the bilinear patch between four pixels, about its centre, so that one 8-byte load
 * serves a voxel: mean, slope along rows, slope along columns, twist. Cell (0, 0) lies between
 * columns -1 and 0, and rows -2 and -1 of the band. */
KERNEL void stage(struct shape shape, view_ref views, int first_step, global const float *partial,
                  global half *staged)
{
    struct stage_item item;
    if (!find_cell(&item, views + first_step + get_global_id(1), shape.columns))
        return;
    float2 sides[2];
    for (int i = 0; i < 2; i++) {
        const float below =
            residual_at(partial, item.view, shape.columns, item.column + i, item.row - 1);
        const float above =
            residual_at(partial, item.view, shape.columns, item.column + i, item.row);
        sides[i] = (float2)(0.5f * (below + above), above - below);
    }
    const float4 patch = (float4)(0.5f * (sides[0] + sides[1]), sides[1] - sides[0]);
    vstorea_half4(FIT_HALF(patch), item.cell, staged);
}

KERNEL void back(struct shape shape, view_ref views, int first_step, int end_step,
                 struct update update, global const uint2 *staged, global float *volume,
                 global stored *mirror)
{
    struct back_item item;
    if (!find_voxels(&item, &shape))
        return;
    const int slice = item.first_slice + item.lane;
    const float3 voxel = (float3)(item.x, item.y, shape.first_slice + slice);
    float sum[BACK_RUN], weight[BACK_RUN], common_weight = 0;
#pragma unroll
    for (int k = 0; k < BACK_RUN; k++)
        sum[k] = weight[k] = 0;

    for (view_ref view = views + first_step; view < views + end_step; view++) {
        const float magnification = native_recip(plane_at(view->depth, voxel));
        const float column = plane_at(view->column, voxel) * magnification;
        const float row = plane_at(view->row, voxel) * (CONE ? magnification : 1);
        const float row_step = BACK_LANES * view->row[2] * (CONE ? magnification : 1);
        const float density = ray_density(magnification);
        const float seen = density * coverage(column, shape.columns);
        if (seen == 0)
            continue;

        const float last_row = row + (BACK_RUN - 1) * row_step;
        if (min(row, last_row) >= 0 && max(row, last_row) <= shape.rows - 1)
            common_weight += seen;
        else
#pragma unroll
            for (int k = 0; k < BACK_RUN; k++)
                weight[k] += seen * clamp(0.5f * (shape.rows + 1) -
                                              fabs(row - 0.5f * (shape.rows - 1) + k * row_step),
                                          0.0f, 1.0f);

        const int whole = (int)(column + 1);
        const float across = column + 0.5f - whole;
        global const uint2 *cells = staged + view->staged_offset + whole * view->staged_pitch;
        const float extent = view->staged_pitch - 1, per_extent = native_recip(extent);
        const float start = (row - view->first_row + 1.5f) * per_extent;
        const float slope = row_step * per_extent;
#pragma unroll
        for (int k = 0; k < BACK_RUN; k++) {
            const struct between v = locate(start + k * slope, extent);
            const uint2 bits = cells[v.bits - ROUNDER_BITS];
            const float4 patch = vload_half4(0, (const half *)&bits);
            const float2 line = patch.xy + across * patch.zw;
            sum[k] += density * (line.x + v.offset * line.y);
        }
    }

#pragma unroll
    for (int k = 0; k < BACK_RUN; k++)
        if (slice + k * BACK_LANES < shape.depth)
            sum[k] = volume[item.column + slice + k * BACK_LANES] +
                     sum[k] * step_size(update, common_weight + weight[k]);
#pragma unroll
    for (int k = 0; k < BACK_RUN; k++)
        if (slice + k * BACK_LANES < shape.depth)
            store_voxel(volume, mirror, item.column + slice + k * BACK_LANES,
                        bound(sum[k], update.low, update.high));
}
