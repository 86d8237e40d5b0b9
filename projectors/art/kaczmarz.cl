/* ART: Joseph's projector and its exact transpose, for one class of rays
 * (partition/plan/classes.h). A work-item takes one ray, with neighbours along z. Both kernels are
 * bound by memory: a class uses only some of each sector that it reads. */

/* A ray in the axes (a, b, c), of which it steps along the first. */
struct walk {
    float2 start, drift; /* in plane i it is at (b, c) = start + i * drift */
    float length;        /* from plane to plane */
    int3 low, end;       /* the voxels that count */
    int3 strides;
    int2 planes; /* the first and the last */
};

#define TURNED(vector, steep, along_x)                                                             \
    (steep ? (vector).zxy : along_x ? (vector).xyz : (vector).yxz)

INLINE struct walk walk_of(struct ray ray, const struct shape *shape, int first_slice, int depth)
{
    const float3 size = fabs(ray.direction);
    const bool steep = size.z > 1.0001f * max(size.x, size.y);
    const bool along_x = steps_along_x(ray.direction);
    const float3 origin = TURNED(ray.origin, steep, along_x);
    const float3 direction = TURNED(ray.direction, steep, along_x);
    struct walk walk;
    walk.drift = direction.yz / direction.x;
    walk.start = origin.yz - origin.x * walk.drift;
    walk.length = sqrt(1 + dot(walk.drift, walk.drift));
    walk.low = TURNED((int3)(0, 0, first_slice), steep, along_x);
    walk.end = TURNED((int3)(shape->nx, shape->ny, first_slice + depth), steep, along_x);
    walk.strides = TURNED((int3)(shape->x_stride, shape->y_stride, 1), steep, along_x);
    float2 planes = (float2)(walk.low.x, walk.end.x - 1);
    planes = keep_between(planes, walk.start.x, walk.drift.x, walk.low.y - 1, walk.end.y);
    planes = keep_between(planes, walk.start.y, walk.drift.y, walk.low.z - 1, walk.end.z);
    walk.planes = whole_planes(planes);
    return walk;
}

/* The four voxels round a ray in one plane. Those of weight 0 may be another ray's. */
struct patch {
    float weights[4];
    offset_t voxels[4];
};

INLINE struct patch patch_of(const struct walk *walk, const struct shape *shape, int plane)
{
    const float2 position = fma((float2)(plane), walk->drift, walk->start);
    const float2 corner = floor(position), fraction = position - corner;
    struct patch patch;
#pragma unroll
    for (int k = 0; k < 4; k++) {
        const int b = (int)corner.x + k / 2, c = (int)corner.y + k % 2;
        const bool counts =
            b >= walk->low.y && b < walk->end.y && c >= walk->low.z && c < walk->end.z;
        const float weight =
            (k / 2 ? fraction.x : 1 - fraction.x) * (k % 2 ? fraction.y : 1 - fraction.y);
        patch.weights[k] = counts ? weight * walk->length : 0;
        patch.voxels[k] = shape->origin - shape->first_slice + (offset_t)plane * walk->strides.x +
                          (offset_t)b * walk->strides.y + (offset_t)c * walk->strides.z;
    }
    return patch;
}

INLINE void load_patch(float values[4], const struct patch *patch, global const float *volume)
{
#pragma unroll
    for (int k = 0; k < 4; k++)
        values[k] = patch->weights[k] > 0 ? volume[patch->voxels[k]] : 0;
}

/* The column and the row of this work-item's ray. */
INLINE int2 pixel_of(struct ray_class rays)
{
    const int id = get_global_id(0);
    return (int2)(rays.first_column + id / rays.rows * rays.column_step,
                  rays.first_row + id % rays.rows * rays.row_step);
}

/* The slab's part of each ray's sum, and the squared norm of the whole ray's weights. That takes
 * no data, so every slab finds it alone. */
KERNEL void gather(struct shape shape, view_ref views, struct ray_class rays,
                   global const float *volume, global float *partial, global float *norms)
{
    const int2 pixel = pixel_of(rays);
    if (pixel.x >= shape.columns)
        return;
    const struct ray ray = pixel_ray(views + rays.step, pixel.x, pixel.y);
    float sum = 0, norm = 0, values[4];
    struct walk walk = walk_of(ray, &shape, shape.first_slice, shape.depth);
#pragma unroll 4
    for (int plane = walk.planes.x; plane <= walk.planes.y; plane++) {
        const struct patch patch = patch_of(&walk, &shape, plane);
        load_patch(values, &patch, volume);
        sum += dot(vload4(0, patch.weights), vload4(0, values));
    }
    walk = walk_of(ray, &shape, 0, shape.nz);
    for (int plane = walk.planes.x; plane <= walk.planes.y; plane++) {
        const struct patch patch = patch_of(&walk, &shape, plane);
        norm += dot(vload4(0, patch.weights), vload4(0, patch.weights));
    }
    partial[get_global_id(0)] = sum;
    norms[get_global_id(0)] = norm;
}

/* Adds each ray's correction along it. The second axis of the launch deals a ray's planes out to
 * several work-items. `weights` and `pace` are both NULL if the rays have no weights. */
KERNEL void scatter(struct shape shape, view_ref views, struct ray_class rays, struct update update,
                    float scale, global const float *measured, offset_t start,
                    global const float *partial, global const float *norms, global float *squares,
                    global float *volume, global const float *weights, global const float *pace)
{
    view_ref view = views + rays.step;
    const int2 pixel = pixel_of(rays);
    if (pixel.x >= shape.columns)
        return;
    const int in_band = pixel.y - view->first_row;
    const offset_t ray =
        start + view->ray_offset + (offset_t)pixel.x * (view->end_row - view->first_row) + in_band;
    const float weight = weights ? weights[ray] : 1;
    float amount = measured[ray];
    if (isnan(amount))
        return;
    amount -= partial[get_global_id(0)];
    if (get_global_id(1) == 0 && pixel.y >= view->first_counted)
        squares[(offset_t)pixel.x * shape.tallest_band + in_band] +=
            (weight * scale * amount) * (scale * amount);
    amount *=
        column_weight(pixel.x, &shape) / max(norms[get_global_id(0)], 0.25f * least_length(&shape));
    amount *= update.relax;
    /* The pace comes from interpolated weights, so a lone heavy ray could still overshoot. */
    const float fastest = max(1.5f / update.relax, 1.0f);

    const struct walk walk =
        walk_of(pixel_ray(view, pixel.x, pixel.y), &shape, shape.first_slice, shape.depth);
    for (int plane = walk.planes.x + get_global_id(1); plane <= walk.planes.y;
         plane += get_global_size(1)) {
        const struct patch patch = patch_of(&walk, &shape, plane);
        float values[4];
        load_patch(values, &patch, volume);
#pragma unroll
        for (int k = 0; k < 4; k++)
            if (patch.weights[k] > 0) {
                const float step =
                    pace ? amount * min(weight * pace[patch.voxels[k]], fastest) : amount;
                volume[patch.voxels[k]] =
                    bound(values[k] + step * patch.weights[k], update.low, update.high);
            }
    }
}
