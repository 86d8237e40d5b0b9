/* Any geometry, in float32. A work-item is one ray or one voxel, with lanes along z. Both kernels
 * are bound by their four loads a sample and the arithmetic that finds them. */

/* Bilinear interpolation at (b, c), neither of them negative. */
INLINE float sample(global const float *plane, float b, float c, int b_stride, int c_stride)
{
    const int ib = (int)b, ic = (int)c;
    global const float *near = plane + (offset_t)ib * b_stride + (offset_t)ic * c_stride;
    global const float *far = near + b_stride;
    return lerp(lerp(near[0], near[c_stride], c - ic), lerp(far[0], far[c_stride], c - ic), b - ib);
}

INLINE float sum_level_ray(global const float *volume, const struct shape *shape, struct pass pass,
                           struct ray ray)
{
    const struct track track = track_of(ray, shape, pass);
    const float rise = ray.direction.z * track.slowness;
    const float height = ray.origin.z - track.origin * rise + VOLUME_PAD;
    const int bottom = shape->first_slice + VOLUME_PAD;
    const int2 planes =
        whole_planes(keep_between(track.planes, height, rise, bottom - 1, bottom + shape->depth));
    float sum = 0;
    for (int i = planes.x; i <= planes.y; i++)
        sum += sample(volume + (track.edge - bottom + (offset_t)i * track.plane_stride),
                      track.side + i * track.drift, height + i * rise, track.side_stride, 1);
    return sum * fabs(track.slowness);
}

INLINE float sum_steep_ray(global const float *volume, const struct shape *shape, struct ray ray)
{
    const float2 drift = ray.direction.xy / ray.direction.z;
    const float2 side = ray.origin.xy - ray.origin.z * drift + VOLUME_PAD;
    float2 range = (float2)(shape->first_slice, shape->first_slice + shape->depth - 1);
    range = keep_between(range, side.x, drift.x, VOLUME_PAD - 1, VOLUME_PAD + shape->nx);
    range = keep_between(range, side.y, drift.y, VOLUME_PAD - 1, VOLUME_PAD + shape->ny);
    const int2 planes = whole_planes(range);
    const offset_t edge = shape->origin - shape->first_slice -
                          VOLUME_PAD * ((offset_t)shape->x_stride + shape->y_stride);
    float sum = 0;
    for (int i = planes.x; i <= planes.y; i++)
        sum += sample(volume + (edge + i), side.x + i * drift.x, side.y + i * drift.y,
                      shape->x_stride, shape->y_stride);
    return sum / fabs(ray.direction.z);
}

FORWARD_KERNEL void forward(struct shape shape, view_ref views, struct pass pass,
                            global const float *volume, global float *partial)
{
    struct forward_item item;
    if (!find_rays(&item, views, pass, false, &shape, partial))
        return;
    const int row = item.first_row + item.lane;
    if (row >= item.end_row)
        return;
    const struct ray ray = pixel_ray(item.view, item.column, row);
    const float3 size = fabs(ray.direction);
    const float sum = size.z > 1.0001f * max(size.x, size.y)
                          ? sum_steep_ray(volume, &shape, ray)
                          : sum_level_ray(volume, &shape, pass, ray);
    store_ray(&item, pass, row, sum * sqrt(dot(size, size)));
}

KERNEL void stage(struct shape shape, view_ref views, int first_step, float scale,
                  global const float *rays, offset_t start, global float *staged)
{
    struct stage_item item;
    if (find_cell(&item, views + first_step + get_global_id(1), shape.columns))
        staged[item.cell] =
            residual_at(rays + start, item.view, shape.columns, item.column, item.row);
}

KERNEL void back(struct shape shape, view_ref views, int first_step, int end_step,
                 struct update update, global const float *staged, global float *volume,
                 float scale, global stored *packed)
{
    struct back_item item;
    if (!find_voxels(&item, &shape) || item.first_slice + item.lane >= shape.depth)
        return;
    const int slice = item.first_slice + item.lane;
    const float3 voxel = (float3)(item.x, item.y, shape.first_slice + slice);
    float sum = 0, weight = 0;
    for (view_ref view = views + first_step; view < views + end_step; view++) {
        const float magnification = 1 / plane_at(view->depth, voxel);
        const float column = plane_at(view->column, voxel) * magnification;
        const float row = plane_at(view->row, voxel) * (CONE ? magnification : 1);
        const float density = ray_density(magnification, update);
        /* Subtracting the band's start is exact, so the fraction is the same in every slab. */
        const float in_band = bound(row + 1, view->first_row, view->end_row + 1) - view->first_row;
        sum += density * sample(staged + view->staged_offset, bound(column, -1, shape.columns) + 1,
                                in_band, view->staged_pitch, 1);
        weight += density * column_weight(column, &shape) * coverage(row, shape.rows);
    }
    const float value =
        volume[item.column + slice] + sum * (update.relax / divisor(update, weight));
    volume[item.column + slice] = bound(value, update.low, update.high);
}
