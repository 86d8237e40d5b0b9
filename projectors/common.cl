/* What all kernel variants share. The host defines:
 *   PTX          NVIDIA's compute capability times 10, or 0 to use no inline PTX
 *   HALVES       1 if projection reads the volume as halves
 *   VOLUME_PAD   the zeros that surround a slab
 *   GROUP        work-items a group, unless a kernel has its own number */

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define INLINE static inline __attribute__((always_inline))

typedef global const struct view_record *view_ref;

#if HALVES
typedef half stored;
#else
typedef float stored;
#endif

INLINE float4 load4(global const float *four)
{
    return *(global const float4 *)four;
}

INLINE float bound(float value, float low, float high)
{
    return min(max(value, low), high);
}

INLINE offset_t voxel_index(const struct shape *shape, int x, int y, int z)
{
    return shape->origin + (offset_t)y * shape->y_stride + (offset_t)x * shape->x_stride +
           (z - shape->first_slice);
}

#define FIT_HALF(value) clamp(value, -LARGEST_HALF, LARGEST_HALF)

/* ---- Rays ---- */

struct ray {
    float3 origin, direction;
};

INLINE struct ray pixel_ray(view_ref view, float column, float row)
{
    const float4 origin =
        load4(view->origin[0]) + column * load4(view->origin[1]) + row * load4(view->origin[2]);
    const float4 direction = load4(view->direction[0]) + column * load4(view->direction[1]) +
                             row * load4(view->direction[2]);
    return (struct ray){origin.xyz, direction.xyz};
}

/* The bias moves the tie away from 45 degrees, where real views lie and rounding would decide. */
INLINE bool steps_along_x(float3 direction)
{
    return fabs(direction.x) > 1.0001f * fabs(direction.y);
}

/* Narrows a range of planes to those where start + plane * slope is at most `limit`. */
INLINE float2 keep_below(float2 planes, float start, float slope, float limit)
{
    if (slope > 0)
        planes.y = min(planes.y, (limit - start) / slope);
    else if (slope < 0)
        planes.x = max(planes.x, (limit - start) / slope);
    else if (start > limit)
        planes.y = -INFINITY;
    return planes;
}

INLINE float2 keep_between(float2 planes, float start, float slope, float low, float high)
{
    return keep_below(keep_below(planes, start, slope, high), -start, -slope, -low);
}

/* The first and last whole plane of a range. */
INLINE int2 whole_planes(float2 planes)
{
    return planes.x <= planes.y ? (int2)((int)ceil(planes.x), (int)planes.y) : (int2)(0, -1);
}

/* ---- The update ---- */

/* How much of a linear interpolation at this column falls on the detector, whose rays may also fade
 * towards the sides. */
INLINE float column_weight(float column, const struct shape *shape)
{
    return bound(min((column + 1) * shape->rise, (shape->columns - column) * shape->fall), 0, 1);
}

/* The floor keeps the update continuous where a voxel leaves the detector. */
INLINE float divisor(struct update update, float weight)
{
    return update.rule == RULE_CORRECT ? max(weight, 0.125f) : 1;
}

/* This floor keeps a ray that grazes a corner from putting all its noise into a few voxels. */
INLINE float least_length(const struct shape *shape)
{
    return 1 + 0.125f * min(shape->nx, shape->ny);
}
