/* What all kernel variants share. The host defines:
 *   CONE                      1 if rows diverge
 *   HALVES                    1 if projection reads a half-precision mirror of the volume
 *   GROUP                     work-items a group
 *   FORWARD_LANES, _RUN       neighbouring work-items along a detector column, and rows for each
 *   BACK_LANES, _RUN          the same along a column of voxels
 *   TILE                      a group backprojects into TILE x (GROUP / BACK_LANES / TILE) columns
 *
 * Each variant supplies three kernels:
 *   forward   Joseph's method: a ray steps from plane to plane across its steepest axis and
 *             interpolates linearly within each
 *   stage     copies a subset's residuals into the padded form that `back` reads
 *   back      each voxel interpolates the residuals linearly, and takes their weighted mean */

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

INLINE float lerp(float from, float to, float fraction)
{
    return from + fraction * (to - from);
}

INLINE float bound(float value, float low, float high)
{
    return min(max(value, low), high);
}

/* Halves saturate, where rounding would make them infinite. */
#define FIT_HALF(value) clamp(value, -65504.0f, 65504.0f)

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
        planes.y = -1;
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

/* A ray that steps along x or y, as seen from above: in plane i it is at side + i * drift,
 * counted from the padding's edge so that truncation rounds down. */
struct track {
    float side, drift;
    float2 planes;
    int plane_stride, side_stride;
    offset_t edge;          /* where `side` is 0 in plane 0 */
    float origin, slowness; /* the ray reaches plane i at (i - origin) * slowness directions */
};

INLINE struct track track_of(struct ray ray, const struct shape *shape)
{
    const bool along_x = steps_along_x(ray.direction);
    const float2 origin = along_x ? ray.origin.xy : ray.origin.yx;
    const float2 direction = along_x ? ray.direction.xy : ray.direction.yx;
    struct track track;
    track.origin = origin.x;
    track.slowness = 1 / direction.x;
    track.drift = direction.y * track.slowness;
    track.side = origin.y - origin.x * track.drift + VOLUME_PAD;
    track.plane_stride = along_x ? shape->x_stride : shape->y_stride;
    track.side_stride = along_x ? shape->y_stride : shape->x_stride;
    track.edge = shape->origin - (offset_t)VOLUME_PAD * track.side_stride;
    track.planes =
        keep_between((float2)(0, (along_x ? shape->nx : shape->ny) - 1), track.side, track.drift,
                     VOLUME_PAD - 1, VOLUME_PAD + (along_x ? shape->ny : shape->nx));
    return track;
}

/* ---- Work layout ---- */

/* Lanes run fastest and chunks slowest, so the groups in flight read the same few slices. */
struct forward_item {
    view_ref view;
    int column, lane;
    int first_row, end_row; /* of the chunk that its lanes cover together */
    global float *line;     /* its column of partial projections, indexed from the band's start */
};

/* False if the item has nothing to do in this launch. `start` is where chunk 0 begins. */
INLINE bool find_rays(struct forward_item *item, view_ref view, int start, int columns, int part,
                      global float *partial)
{
    item->view = view;
    item->lane = (int)get_global_id(0) % FORWARD_LANES;
    item->column = (int)get_global_id(0) / FORWARD_LANES;
    item->first_row = start + (int)get_global_id(2) * FORWARD_LANES * FORWARD_RUN;
    item->end_row = min(item->first_row + FORWARD_LANES * FORWARD_RUN, view->end_row);
    item->line =
        partial + view->partial_offset + (offset_t)item->column * (view->end_row - view->first_row);
    const bool alone = max(item->first_row, view->first_row) >= view->first_alone &&
                       item->end_row <= view->end_alone;
    return item->column < columns && item->first_row < item->end_row &&
           (part & (alone ? ROWS_ALONE : ROWS_SHARED));
}

struct back_item {
    int x, y, lane;
    int first_slice; /* of the chunk, within the slab */
    offset_t column; /* where this column of voxels starts */
};

INLINE bool find_voxels(struct back_item *item, const struct shape *shape)
{
    const int place = (int)get_local_id(0) / BACK_LANES;
    item->lane = (int)get_local_id(0) % BACK_LANES;
    item->x = (int)get_group_id(0) * TILE + place % TILE;
    item->y = (int)get_group_id(1) * (GROUP / BACK_LANES / TILE) + place / TILE;
    item->first_slice = (int)get_group_id(2) * BACK_LANES * BACK_RUN;
    item->column =
        shape->origin + (offset_t)item->y * shape->y_stride + (offset_t)item->x * shape->x_stride;
    return item->x < shape->nx && item->y < shape->ny;
}

/* A cell of a staged view. Column -1 and row -1 are padding. */
struct stage_item {
    view_ref view;
    int column, row; /* the row counts from the band's start */
    offset_t cell;
};

INLINE bool find_cell(struct stage_item *item, view_ref view, int columns)
{
    const int cell = (int)get_global_id(0);
    item->view = view;
    item->column = cell / view->staged_pitch - 1;
    item->row = cell % view->staged_pitch - 1;
    item->cell = view->staged_offset + cell;
    return item->column + 1 < columns + STAGED_PAD;
}

/* 0 outside the band. */
INLINE float residual_at(global const float *partial, view_ref view, int columns, int column,
                         int row)
{
    const int rows = view->end_row - view->first_row;
    const bool inside = column >= 0 && column < columns && row >= 0 && row < rows;
    return inside ? partial[view->partial_offset + (offset_t)column * rows + row] : 0;
}

/* ---- The update ---- */

INLINE float plane_at(global const float *plane, float3 point)
{
    const float4 p = load4(plane);
    return p.x * point.x + p.y * point.y + (p.z * point.z + p.w);
}

/* How much of a linear interpolation at this position falls on a detector of `count` pixels. */
INLINE float coverage(float position, int count)
{
    return bound(min(position + 1, count - position), 0, 1);
}

/* Rays crowd together towards the source, and the exact transpose would weigh them so. */
INLINE float ray_density(float magnification)
{
    return CONE ? magnification * magnification : magnification;
}

/* The floor keeps the update continuous where a voxel leaves the detector. */
INLINE float step_size(struct update update, float weight)
{
    return update.relax / max(weight, 0.125f);
}

INLINE void store_voxel(global float *volume, global stored *mirror, offset_t index, float value)
{
    volume[index] = value;
#if HALVES
    vstore_half(FIT_HALF(value), 0, mirror + index);
#endif
}
