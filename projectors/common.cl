/* What all kernel variants share. The host defines:
 *   CONE                      1 if rows diverge
 *   PTX                       NVIDIA's compute capability times 10, or 0 to use no inline PTX
 *   HALVES                    1 if projection reads a packed copy of the volume, in halves
 *   PACKS                     1 if there is such a copy, which `back` then keeps up to date
 *   VOLUME_PAD                the zeros that surround a slab
 *   GROUP, FORWARD_GROUP      work-items a group
 *   THIN                      see upright/forward.cl
 *   CHUNKS_FIRST              see group_place
 *   FOOT_COLUMNS, FOOT_ROWS   the most pixels that a tile shadows, where a variant needs to know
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
#define FORWARD_KERNEL kernel __attribute__((reqd_work_group_size(FORWARD_GROUP, 1, 1)))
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

/* The planes in which a track lies from `low` to just below `high`. Neighbouring blocks compute the
 * same number for the edge between them, so each sample falls in exactly one. */
INLINE float2 keep_in_block(float2 planes, float side, float drift, float low, float high)
{
    if (drift == 0)
        return side >= low && side < high ? planes : (float2)(0, -1);
    const float a = ceil((low - side) / drift), b = ceil((high - side) / drift);
    return (float2)(max(planes.x, min(a, b)), min(planes.y, max(a, b) - 1));
}

INLINE struct track track_of(struct ray ray, const struct shape *shape, struct pass pass)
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
    const int2 x = (int2)(pass.first_x, pass.end_x), y = (int2)(pass.first_y, pass.end_y);
    const int2 along = along_x ? x : y, across = along_x ? y : x;
    track.planes = keep_in_block((float2)(along.x, along.y - 1), track.side, track.drift,
                                 VOLUME_PAD + across.x - (across.x == 0), VOLUME_PAD + across.y);
    return track;
}

/* ---- Work layout ---- */

/* A group's place across the detector or the grid (x), in views or along y (y), and in chunks along
 * z (z). Groups start in the order of their first index. With many views a subset, chunks come
 * last, so that those in flight share a few slices in the cache. With few there is nothing to
 * share, and chunks come first, so that memory is read in long runs. */
INLINE int3 group_place(void)
{
    const int3 id = (int3)(get_group_id(0), get_group_id(1), get_group_id(2));
    return CHUNKS_FIRST ? id.yzx : id;
}

struct forward_item {
    view_ref view;
    int column, lane;
    int first_row, end_row; /* of the chunk that its lanes cover together */
    global float *line;     /* its column of partial projections, indexed from the band's start */
};

/* False if the item has nothing to do in this pass. Chunks count from the band's first row
 * or, `by_slice`, from the row of the slab's first slice. */
INLINE bool find_rays(struct forward_item *item, view_ref views, struct pass pass, bool by_slice,
                      const struct shape *shape, global float *partial)
{
    const int3 group = group_place();
    view_ref view = item->view = views + pass.first_step + group.y;
    const int start = by_slice ? shape->first_slice + (int)view->row[3] : view->first_row;
    item->lane = (int)get_local_id(0) % FORWARD_LANES;
    item->column = (group.x * FORWARD_GROUP + (int)get_local_id(0)) / FORWARD_LANES;
    item->first_row = start + group.z * FORWARD_LANES * FORWARD_RUN;
    item->end_row = min(item->first_row + FORWARD_LANES * FORWARD_RUN, view->end_row);
    item->line =
        partial + view->ray_offset + (offset_t)item->column * (view->end_row - view->first_row);
    const bool alone = max(item->first_row, view->first_row) >= view->first_alone &&
                       item->end_row <= view->end_alone;
    return item->column < shape->columns && item->first_row < item->end_row &&
           (pass.rows & (alone ? ROWS_ALONE : ROWS_SHARED));
}

INLINE void store_ray(const struct forward_item *item, struct pass pass, int row, float sum)
{
    global float *ray = item->line + (row - item->view->first_row);
    if (pass.first_x == 0 && pass.first_y == 0)
        *ray = sum * pass.unit;
    else if (sum != 0)
        *ray += sum * pass.unit;
}

struct back_item {
    int x, y, lane;
    int first_slice; /* of the chunk, within the slab */
    offset_t column; /* where this column of voxels starts */
};

INLINE bool find_voxels(struct back_item *item, const struct shape *shape)
{
    const int3 group = group_place();
    const int place = (int)get_local_id(0) / BACK_LANES;
    item->lane = (int)get_local_id(0) % BACK_LANES;
    item->x = group.x * TILE + place % TILE;
    item->y = group.y * (GROUP / BACK_LANES / TILE) + place / TILE;
    item->first_slice = group.z * BACK_LANES * BACK_RUN;
    item->column = voxel_index(shape, item->x, item->y, shape->first_slice);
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

/* 0 outside the band, and for a ray that is left out. */
INLINE float residual_at(global const float *partial, view_ref view, int columns, int column,
                         int row)
{
    const int rows = view->end_row - view->first_row;
    const bool inside = column >= 0 && column < columns && row >= 0 && row < rows;
    const float value = inside ? partial[view->ray_offset + (offset_t)column * rows + row] : 0;
    return isnan(value) ? 0 : value;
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

/* The same along a row, where the rays may also fade towards the sides. */
INLINE float column_weight(float column, const struct shape *shape)
{
    return bound(min((column + 1) * shape->rise, (shape->columns - column) * shape->fall), 0, 1);
}

/* Rays crowd together towards the source, and the exact transpose would weigh them so. */
INLINE float ray_density(float magnification, struct update update)
{
    return CONE || update.rule == RULE_FILTERED ? magnification * magnification : magnification;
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
