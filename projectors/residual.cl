/* Turns a subset's projections, in place, into (measured - projected) / ray length, and adds the
 * squared differences to `squares`. A work-item takes one pixel through all of the subset's views,
 * so that those sums have a fixed order. `scale` keeps the squares within float32. `plain`
 * residuals are neither divided nor faded. Bound by memory. */

/* The ray's length in the box where the interpolated grid is not zero. */
INLINE float ray_length(struct ray ray, const struct shape *shape)
{
    const float3 along = ray.direction, far = (float3)(shape->nx, shape->ny, shape->nz);
    const float3 safe = fabs(along) < 1e-20f ? (float3)(1e-20f) : along;
    const float3 slowness = (float3)(reciprocal(safe.x), reciprocal(safe.y), reciprocal(safe.z));
    const float3 one = (-1 - ray.origin) * slowness, other = (far - ray.origin) * slowness;
    const float3 enter = one < other ? one : other, leave = one < other ? other : one;
    const float inside = min(min(leave.x, leave.y), leave.z) - max(max(enter.x, enter.y), enter.z);
    return max(inside * sqrt(along.x * along.x + along.y * along.y + along.z * along.z),
               least_length(shape));
}

#define AT_ONCE 4 /* views whose rays are loaded before any is used, which hides the latency */

KERNEL void residual(struct shape shape, view_ref views, int first_step, int end_step, int plain,
                     float scale, global const float *measured, offset_t start,
                     global const float *weights, global float *partial, global float *squares)
{
    const int column = (int)get_global_id(0) / shape.tallest_band;
    const int index = (int)get_global_id(0) % shape.tallest_band;
    if (column >= shape.columns)
        return;
    float sum = 0;
    for (int first = first_step; first < end_step; first += AT_ONCE) {
        offset_t rays[AT_ONCE];
        float values[AT_ONCE], projected[AT_ONCE];
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            view_ref view = views + min(first + i, end_step - 1);
            const int rows = view->end_row - view->first_row;
            rays[i] = first + i < end_step && index < rows
                          ? view->ray_offset + (offset_t)column * rows + index
                          : -1;
            values[i] = rays[i] < 0 ? 0 : measured[start + rays[i]];
            projected[i] = rays[i] < 0 ? 0 : partial[rays[i]];
        }
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++) {
            if (rays[i] < 0)
                continue;
            view_ref view = views + first + i;
            const int row = view->first_row + index;
            const float difference = isnan(values[i]) ? 0 : values[i] - projected[i];
            const float weighted = weights ? weights[start + rays[i]] * difference : difference;
            if (row >= view->first_counted)
                sum += (scale * weighted) * (scale * difference);
            partial[rays[i]] =
                plain ? weighted
                      : view->weight * column_weight(column, &shape) * weighted *
                            reciprocal(ray_length(pixel_ray(view, column, row), &shape));
        }
    }
    squares[get_global_id(0)] += sum;
}

/* Sums each column's squares and clears them, so that little has to travel to the host. */
KERNEL void collect(struct shape shape, global float *squares, global float *totals)
{
    const int column = (int)get_global_id(0);
    if (column >= shape.columns)
        return;
    global float *line = squares + (offset_t)column * shape.tallest_band;
    float sum = 0;
    for (int row = 0; row < shape.tallest_band; row++) {
        sum += line[row];
        line[row] = 0;
    }
    totals[column] = sum;
}

/* See projector_keep. A work-item takes one ray. */
KERNEL void keep(offset_t count, int subtracts, global const float *measured,
                 offset_t measured_start, global const float *partial, global float *rays,
                 offset_t start)
{
    const offset_t ray = get_global_id(0);
    if (ray >= count)
        return;
    const float value = measured[measured_start + ray];
    rays[start + ray] = isnan(value) ? 0 : subtracts ? value - partial[ray] : partial[ray];
}
