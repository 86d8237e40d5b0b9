/* What the kernels of the stack variants share. The host defines:
 *   FAN        1 if the rays of a view diverge
 *   SHUFFLED   1 if staged slices are in the order that tensors.cl wants
 *
 * Each variant adds three kernels:
 *   forward     Joseph's method
 *   transpose   its exact transpose, for RULE_SUM
 *   back        for the other rules: each voxel interpolates the rays linearly
 * The kernels in this file are bound by memory. */

/* ---- Rays ---- */

/* A ray steps from plane to plane across x or y, and in plane i it is at side + i * drift. */
struct course {
    float side, drift;
    bool along_x;
};

/* The ray of a column is the line on which x line.x + y line.y + line.w is 0. */
INLINE float4 line_of(view_ref view, float column)
{
    const float4 depth = FAN ? load4(view->depth) : (float4)(0, 0, 0, 1);
    return FAN ? fma((float4)(-column), depth, load4(view->column))
               : load4(view->column) - column * depth;
}

/* No compiler may round this in two ways, since `forward` and `transpose` must agree. The bias
 * moves the tie away from 45 degrees, where real views lie and rounding would decide. */
INLINE struct course course_of(view_ref view, float column)
{
    const float4 line = line_of(view, column);
    const bool along_x = fabs(line.y) > 1.0001f * fabs(line.x);
    const float inverse = -1 / (along_x ? line.y : line.x);
    return (struct course){line.w * inverse, (along_x ? line.x : line.y) * inverse, along_x};
}

INLINE float side_in(struct course course, float plane)
{
    return fma(plane, course.drift, course.side);
}

/* The ray's length from plane to plane. */
INLINE float step_length(struct course course)
{
    return sqrt(fma(course.drift, course.drift, 1));
}

INLINE float value_at(float4 plane, float2 point)
{
    return fma(plane.x, point.x, fma(plane.y, point.y, plane.w));
}

INLINE float magnification_at(view_ref view, float2 point)
{
    return FAN ? reciprocal(value_at(load4(view->depth), point)) : 1;
}

INLINE float column_at(view_ref view, float2 point)
{
    return value_at(load4(view->column), point) * magnification_at(view, point);
}

/* What an interpolated ray counts for in a voxel's sum, and in the weight that divides it. */
INLINE float share_in_sum(float magnification, struct update update)
{
    return update.rule == RULE_FILTERED ? magnification * magnification : magnification;
}

INLINE float share_in_weight(view_ref view, float2 point, const struct shape *shape)
{
    return view->weight * magnification_at(view, point) *
           column_weight(column_at(view, point), shape);
}

/* ---- Scales ----
 *
 * Halves hold values times a power of two. Each slice has its own, so that an absurd value in one
 * leaves the others their digits. The buffer `scales` holds these arrays, indexed by slice. */
enum {
    SCALES_PEAK,       /* the largest size that `survey` has met, and otherwise 0 */
    SCALES_BOUND,      /* about the most that a voxel's size can have become */
    SCALES_OF_VOXELS,  /* multiplies a voxel for the packed copy */
    SCALES_VOXEL_UNIT, /* undoes that */
    SCALES_RAY_UNIT    /* the value of a staged ray of 1 */
};

#define SCALES(array) (scales + (array)*shape.x_stride)

/* The power of two that brings a size to between 2^9 and 2^10. Halves then have room for 30 times
 * as much, and keep all their digits down to 2^-24 of it. */
INLINE float unit_for(float size)
{
    return as_float((clamp(as_int(size) >> 23, 30, 254) - 9) << 23);
}

INLINE float inverse_of_power(float power)
{
    return as_float(0x7F000000 - as_int(power));
}

/* A work-item takes one x and z of a box. Sizes are in the same order as their bits. */
KERNEL void survey(struct shape shape, struct box box, global const float *values,
                   global int *scales)
{
    const int x = (int)get_global_id(0) / box.depth;
    const int z = (int)get_global_id(0) % box.depth + box.first_z;
    if (x >= box.nx)
        return;
    float peak = 0;
#pragma unroll 8
    for (int y = 0; y < box.ny; y++)
        peak = fmax(peak, fabs(values[box_index(&box, x, y, z)]));
    atomic_max(SCALES(SCALES_PEAK) + (z - shape.first_slice), as_int(peak));
}

/* Turns the peaks into scales. A correction is a mean of rays, so those also bound the voxels after
 * the update. A work-item takes one slice. */
KERNEL void settle(struct shape shape, int of_rays, struct update update, global float *scales)
{
    const int z = get_global_id(0);
    if (z >= shape.x_stride)
        return;
    float size = SCALES(SCALES_PEAK)[z];
    SCALES(SCALES_PEAK)[z] = 0;
    if (of_rays) {
        SCALES(SCALES_RAY_UNIT)[z] = unit_for(size);
        size =
            max(SCALES(SCALES_BOUND)[z] + fabs(update.relax) * size, max(update.low, -update.high));
    }
    SCALES(SCALES_BOUND)[z] = size;
    SCALES(SCALES_VOXEL_UNIT)[z] = unit_for(size);
    SCALES(SCALES_OF_VOXELS)[z] = inverse_of_power(unit_for(size));
}

/* Makes the packed copy of a slab, padding and all. A work-item takes one x and z, and some y. */
KERNEL void pack_slices(struct shape shape, global const float *scales,
                        global const float *restrict volume, global half *restrict packed)
{
    const int cell = get_global_id(0);
    if (cell >= shape.y_stride)
        return;
    const float scale = SCALES(SCALES_OF_VOXELS)[cell % shape.x_stride];
    const offset_t first = voxel_index(&shape, -VOLUME_PAD, -VOLUME_PAD, shape.first_slice) + cell;
#pragma unroll 4
    for (int y = get_global_id(1); y < shape.ny + 2 * VOLUME_PAD; y += (int)get_global_size(1)) {
        const offset_t index = first + (offset_t)y * shape.y_stride;
        vstore_half(FIT_HALF(scale * volume[index]), index, packed);
    }
}

/* ---- Staging ---- */

/* Staged rays are stored [view of the subset][column][slice], with the slab's pitch. This is where
 * a column starts, from -1 on. Those outside the detector hold zeros. */
INLINE offset_t staged_column(const struct shape *shape, int view, int column)
{
    return ((offset_t)view * (shape->columns + STAGED_PAD) + column + 1) * shape->x_stride;
}

/* Of 16 slices, a product gives an item places 2t, 2t + 1, 2t + 8 and 2t + 9. Shuffled, those are
 * slices 4t to 4t + 3, which it can update as one vector. */
INLINE int staged_place(int slice)
{
    return SHUFFLED ? (slice & ~14) | (slice & 12) >> 1 | (slice & 2) << 2 : slice;
}

/* A work-item takes one column and slice, in some views. A ray that is NaN becomes 0. */
KERNEL void stage(struct shape shape, view_ref views, int first_step, int rule, struct box box,
                  global const float *restrict rays, global const float *scales,
                  global stored *restrict staged)
{
    const int column = (int)get_global_id(0) / shape.x_stride - 1;
    const int slice = (int)get_global_id(0) % shape.x_stride, z = shape.first_slice + slice;
    if (column + 1 >= shape.columns + STAGED_PAD)
        return;
    const bool inside =
        column >= 0 && column < shape.columns && z >= box.first_z && z < box.first_z + box.depth;
    const float scale = HALVES ? inverse_of_power(SCALES(SCALES_RAY_UNIT)[slice]) : 1;
#pragma unroll 4
    for (int view = get_global_id(1); view < box.ny; view += (int)get_global_size(1)) {
        float value = inside ? scale * rays[box_index(&box, column, view, z)] : 0;
        if (rule == RULE_SUM)
            value *= step_length(course_of(views + first_step + view, column));
        value = isnan(value) ? 0 : value;
        const offset_t cell = staged_column(&shape, view, column) + staged_place(slice);
#if HALVES
        vstore_half(FIT_HALF(value), cell, staged);
#else
        staged[cell] = value;
#endif
    }
}
