/* Between a view's rays and its image: a short filter along each axis of the detector. A work-item
 * filters some lines along q, and sums those into a run of outputs along p. Bound by instruction
 * issue. */

INLINE floats value_at(const struct lines *lines, ints position, bool in_line, bool of_rays)
{
    const floats value = fetch(lines->values, lines->starts + position * lines->stride,
                               position >= lines->firsts && position < lines->ends, in_line);
    return of_rays ? (value == value ? value : (floats)(0))
                   : value; /* NaN is a ray that is left out */
}

INLINE void filter_within(floats sums[FILTER_RUN], const struct raster *from, bool of_rays,
                          int2 place, global const float (*taps)[16], int2 radii)
{
    const ints middle = lanes_at(place, 1, 1);
    const bool in_line = from->strides.y == 1;
    UNROLL_SCALARS
    for (int p = -radii.x; p < FILTER_RUN + radii.x; p++) {
        const struct lines lines = lines_of(from, 1, place.x + p);
        floats sum = taps[1][0] * value_at(&lines, middle, in_line, of_rays);
        UNROLL_SCALARS
        for (int i = 1; i <= radii.y; i++)
            sum += taps[1][i] * (value_at(&lines, middle - i, in_line, of_rays) +
                                 value_at(&lines, middle + i, in_line, of_rays));
#pragma unroll
        for (int k = 0; k < FILTER_RUN; k++)
            if (max(p - k, k - p) <= radii.x)
                sums[k] += taps[0][max(p - k, k - p)] * sum;
    }
}

/* The part of a slanted view's filter that is no product of taps along p and q. */
INLINE void add_corners(floats sums[FILTER_RUN], const struct raster *from, bool of_rays,
                        int2 place, float corner)
{
    const ints middle = lanes_at(place, 1, 1);
    const bool in_line = from->strides.y == 1;
#pragma nounroll
    for (int p = -1; p <= FILTER_RUN; p++) {
        const struct lines lines = lines_of(from, 1, place.x + p);
        const floats rise = corner * (value_at(&lines, middle + 1, in_line, of_rays) -
                                      value_at(&lines, middle - 1, in_line, of_rays));
#pragma unroll
        for (int k = 0; k < FILTER_RUN; k++)
            if (max(p - k, k - p) == 1)
                sums[k] += p > k ? rise : -rise;
    }
}

/* The radius is 2 unless voxels are much larger than pixels, and a GPU gains from knowing that. */
INLINE void filter_run(floats sums[FILTER_RUN], const struct raster *from, bool of_rays, int2 place,
                       pose_ref pose, filters_ref filters, int rule)
{
    const int2 radii = vload2(0, pose->radii);
    if (LANES == 1 && radii.x == 2 && radii.y == 2)
        filter_within(sums, from, of_rays, place, filters[pose->step].taps[rule], 2);
    else
        filter_within(sums, from, of_rays, place, filters[pose->step].taps[rule], radii);
    const float corner = filters[pose->step].corners[rule];
    if (corner != 0)
        add_corners(sums, from, of_rays, place, corner);
}

/* For the matched pair, a ray's length from plane to plane. Otherwise the factor that makes a cell
 * the mean of its pixels, times its magnification squared. */
INLINE floats ray_factor(pose_ref pose, bool matched, int2 place, int axis)
{
    const floats p = to_floats(lanes_at(place, 0, axis)), q = to_floats(lanes_at(place, 1, axis));
    const float4 corner = load4(pose->directions[0]), per_p = load4(pose->directions[1]),
                 per_q = load4(pose->directions[2]);
    const floats x = corner.x + p * per_p.x + q * per_q.x, y = corner.y + p * per_p.y + q * per_q.y,
                 z = corner.z + p * per_p.z + q * per_q.z;
    const floats length = sqrt(x * x + y * y + z * z);
    const floats across = fabs(pose->axis == 0 ? x : pose->axis == 1 ? y : z);
    return QUOTIENT(matched ? length : (floats)(pose->tube), max(across, 1e-3f * length));
}

KERNEL void rays_to_image(struct batch batch, pose_ref poses, global float *scratch,
                          filters_ref filters, view_ref views, int columns, global float *rays,
                          offset_t start, int rule, float scale)
{
    pose_ref pose = poses + batch.first_pose + get_group_id(2);
    const struct raster from = band_of(views + pose->step, pose, columns, rays + start);
    const struct raster to = raster_of(&pose->image, scratch + batch.images, BACK_AXIS);
    const int2 place = place_in(&to, 1, FILTER_RUN);
    if (!is_in(&to, place))
        return;
    floats sums[FILTER_RUN] = {0};
    filter_run(sums, &from, true, place, pose, filters, rule);
#pragma unroll
    for (int k = 0; k < FILTER_RUN; k++)
        sums[k] *= scale * ray_factor(pose, rule == RULE_SUM, place + (int2)(k, 0), 1);
    global float *first = to.values + index_in(&to, place);
#if BACK_AXIS == 0 /* and so LANES is 1 */
    *(global float8 *)first = vload8(0, sums);
#else
#pragma unroll
    for (int k = 0; k < FILTER_RUN; k++)
        put_floats(sums[k], first + k * to.strides.x);
#endif
}

KERNEL void image_to_rays(struct batch batch, pose_ref poses, global float *scratch,
                          filters_ref filters, view_ref views, int columns, global float *rays)
{
    pose_ref pose = poses + batch.first_pose + get_group_id(2);
    const struct raster from = raster_of(&pose->image, scratch + batch.images, 1);
    const struct raster to = band_of(views + pose->step, pose, columns, rays);
    const int2 place = place_in(&to, 1, FILTER_RUN);
    if (!is_in(&to, place))
        return;
    floats sums[FILTER_RUN] = {0};
    filter_run(sums, &from, false, place, pose, filters, RULE_SUM);
#pragma unroll
    for (int k = 0; k < FILTER_RUN; k++) {
        const union {
            floats all;
            float each[LANES];
        } sum = {sums[k]};
        for (int lane = 0; lane < min(LANES, to.end.y - place.y) && place.x + k < to.end.x; lane++)
            to.values[index_in(&to, place + (int2)(k, lane))] = sum.each[lane];
    }
}
