/* From the packed planes to their screens, on a GPU. A group takes 64 lines of FORWARD_TALL cells
 * through the planes of one pass. It copies each plane's window into local memory, FORWARD_STAGES -
 * 1 planes ahead. Bound by the L2 cache, from which each update takes over 2 bytes. */

#define FORWARD_ITEMS (FORWARD_TALL * 64 / SUMS)

/* A tile's way through the planes. Positions are in voxels of the slab: z, and then x or y. */
struct course {
    float2 corner, slope, last; /* the latter: how far the last cell is from the first */
    float middle, rate;
    uint origin, plane_stride, line_stride; /* in eights */
    int2 end;
};

#define STOPS 64 /* planes that are prepared at once */

struct stop {
    struct sight sight;
    struct cutting cutting;
};

INLINE struct stop stop_at(const struct course *course, int plane)
{
    const float t = plane - course->middle, scale = fma(t, course->rate, 1);
    const float2 at = course->corner + t * course->slope, last = at + scale * course->last;
    const int2 origin =
        (int2)(first_input(at.x - 0.01f, scale, 7) >> 3, first_input(at.y, scale, 56));
    const int2 first = max((int2)(origin.x, first_input(at.y, scale, 0)), (int2)(0)) - origin;
    const int2 end = min((int2)(first_input(last.x + scale + 8, scale, 0) >> 3,
                                first_input(last.y + scale + 1, scale, 0)),
                         course->end) -
                     origin;
    const struct cutting cutting = {
        course->origin + plane * course->plane_stride + origin.y * course->line_stride + origin.x,
        course->line_stride, wanted_of(first.x, end.x), wanted_of(first.y, end.y)};
    struct stop stop = {
        sight_of(at - (float2)(8 * origin.x, origin.y), scale, reciprocal(scale * scale)), cutting};
    stop.sight.eights = cutting.eights;
    return stop;
}

struct forward_room {
    uint4 windows[FORWARD_STAGES][TILE_LINES * FORWARD_EIGHTS];
    struct stop stops[STOPS];
};

INLINE void fetch_plane(local struct forward_room *room, int slot, int index, int count,
                        global const uint4 *restrict volume)
{
    if (index < count)
        fetch_window(room->windows[slot], volume, room->stops[index].cutting, FORWARD_EIGHTS,
                     USED_LINES, FORWARD_ITEMS);
    copies_commit();
}

/* A share whose cells miss the slab in some plane has nothing to add there. */
INLINE void add_planes(float *sums, local struct forward_room *room, int count,
                       global const uint4 *restrict volume, local uint *tensor_room)
{
    const int2 share = forward_corner();
    UNROLL
    for (int i = 0; i < FORWARD_STAGES - 1; i++)
        fetch_plane(room, i, i, count, volume);
    for (int i = 0, slot = 0, spare = FORWARD_STAGES - 1; i < count; i++) {
        COPIES_WAIT(FORWARD_STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_plane(room, spare, i + FORWARD_STAGES - 1, count, volume);
        const struct sight sight = room->stops[i].sight;
        const int first = first_input(fma(share.x, sight.scale, sight.at.x), sight.scale, 0);
        if ((uint)(first + 20 - 8 * sight.eights.x) < 8 * sight.eights.y + 20 ||
            (TENSORS && !WARPS_MAY_PART))
            add_window(sums, (local const pair *)room->windows[slot], 4 * FORWARD_EIGHTS, sight,
                       share, tensor_room);
        spare = slot;
        slot = slot + 1 < FORWARD_STAGES ? slot + 1 : 0;
    }
}

TILE_KERNEL(FORWARD_ITEMS)
void forward(struct shape shape, struct batch batch, screen_ref screens, int first_plane,
             int end_plane, global const uint4 *restrict volume, global float *scratch)
{
    local struct forward_room room;
    WINDOW_ROOM(FORWARD_ITEMS);
    screen_ref screen = screens + batch.first_screen + get_group_id(1);
    const struct raster to = raster_of(&screen->cells, scratch + batch.cells, 1);
    const int2 cell = to.first + (int2)(get_group_id(0) * 64, get_group_id(2) * FORWARD_TALL);
    const int2 size = min((int2)(64, FORWARD_TALL), to.end - cell);
    const bool by_x = screen->axis == 0, adds = first_plane > screen->first_plane;
    const int width = by_x ? shape.ny : shape.nx;
    int2 planes = planes_seen(screen, cell, size, (int2)(0, shape.first_slice),
                              (int2)(width, shape.first_slice + shape.depth));
    planes = (int2)(max(planes.x, first_plane), min(planes.y, end_plane - 1));
    if (size.x <= 0 || size.y <= 0 || end_plane <= screen->first_plane ||
        (adds && planes.x > planes.y))
        return;

    const struct course course = {
        (float2)(cell.y - shape.first_slice, cell.x) + vload2(0, screen->offsets).yx,
        (vload2(0, screen->drifts) + screen->rate * convert_float2(cell)).yx,
        convert_float2(size.yx - 1),
        screen->middle,
        screen->rate,
        shape.origin / 8,
        (by_x ? shape.x_stride : shape.y_stride) / 8,
        (by_x ? shape.y_stride : shape.x_stride) / 8,
        (int2)((shape.depth + 7) / 8, width)};
    for (int i = get_local_id(0); i < 2 * FORWARD_EIGHTS * FORWARD_STAGES; i += FORWARD_ITEMS)
        room.windows[i % FORWARD_STAGES][USED_LINES * FORWARD_EIGHTS + i / FORWARD_STAGES] = 0;
    float sums[SUMS] = {0};
    for (int first = planes.x; first <= planes.y; first += STOPS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) < STOPS)
            room.stops[get_local_id(0)] = stop_at(&course, first + get_local_id(0));
        barrier(CLK_LOCAL_MEM_FENCE);
        add_planes(sums, &room, min(planes.y + 1 - first, STOPS), volume, tensor_room);
    }

    const int2 own = forward_corner() + first_sum(), left = size.yx - own;
    global float *cells = to.values + index_in(&to, cell + own.yx);
    UNROLL
    for (int i = 0; i < SUMS; i++)
        if (adds && sum_offset(i).x < left.x && sum_offset(i).y < left.y)
            sums[i] += cells[sum_offset(i).y * to.strides.x + sum_offset(i).x];
    UNROLL
    for (int i = 0; i < SUMS; i++)
        if (sum_offset(i).x < left.x && sum_offset(i).y < left.y)
            cells[sum_offset(i).y * to.strides.x + sum_offset(i).x] = sums[i];
}

/* Makes the packed copy of a slab, padding and all. A work-item takes four values. */
KERNEL void pack(offset_t count, float scale, global const float4 *volume, global half *packed)
{
    const offset_t index = get_global_id(0);
    if (index < count)
        vstorea_half4(FIT_HALF(scale * volume[index]), index, packed);
}
