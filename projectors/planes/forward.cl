/* From the packed planes to their screens, on a GPU. A group takes 64 lines of FORWARD_TALL cells
 * through the planes of one pass. It copies each plane's window into local memory, FORWARD_STAGES - 1
 * planes ahead. Bound by the L2 cache, from which each update takes over 2 bytes. */

#define FORWARD_ITEMS (FORWARD_TALL * 64 / SUMS)

/* A tile's way through the planes. Positions are in voxels of the slab: z, and then x or y. */
struct course {
    float2 corner, slope, last; /* the latter: how far the last cell is from the first */
    float middle, rate;
    uint origin, plane_stride, line_stride; /* in eights */
    int2 end;
};

struct stop {
    float2 at; /* of the tile's first cell, in the window */
    float scale;
    short2 eights;
};

INLINE struct stop fetch_plane(local uint4 *window, global const uint4 *restrict volume,
                               const struct course *course, int plane)
{
    const float t = plane - course->middle, scale = fma(t, course->rate, 1);
    const float2 at = course->corner + t * course->slope, last = at + scale * course->last;
    const int2 origin = (int2)(first_input(at.x - 0.01f, scale, 7) >> 3, first_input(at.y, scale, 56));
    const int2 first = max((int2)(origin.x, first_input(at.y, scale, 0)), 0) - origin;
    const int2 end =
        min((int2)(first_input(last.x + scale + 8, scale, 0) >> 3, first_input(last.y + scale + 1, scale, 0)),
            course->end) -
        origin;
    const struct cutting cutting = {
        course->origin + plane * course->plane_stride + origin.y * course->line_stride + origin.x,
        course->line_stride, wanted_of(first.x, end.x), wanted_of(first.y, end.y)};
    fetch_window(window, volume, cutting, FORWARD_EIGHTS, TILE_LINES, FORWARD_ITEMS);
    return (struct stop){at - (float2)(8 * origin.x, origin.y), scale, cutting.eights};
}

INLINE void add_plane(float *sums, local const uint4 *window, struct stop stop,
                      local uint *tensor_room)
{
    const float inverse = reciprocal(stop.scale);
    const float2 at = stop.at + stop.scale * convert_float2(forward_corner());
    const bool idle = at.x + 18 < 8 * stop.eights.x || at.x - 1 > 8 * (stop.eights.x + stop.eights.y);
    if (!idle || (TENSORS && !WARPS_MAY_PART))
        add_window(sums, (local const pair *)window, 4 * FORWARD_EIGHTS,
                   (struct sight){at, stop.scale, inverse, inverse * inverse}, tensor_room);
}

kernel __attribute__((reqd_work_group_size(FORWARD_ITEMS, 1, 1))) void
forward(struct shape shape, struct batch batch, screen_ref screens, int first_plane, int end_plane,
        global const uint4 *restrict volume, global float *scratch)
{
    local uint4 windows[FORWARD_STAGES][TILE_LINES * FORWARD_EIGHTS];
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
        (float2)(cell.y - shape.first_slice, cell.x),
        (vload2(0, screen->drifts) + screen->rate * convert_float2(cell)).yx,
        convert_float2(size.yx - 1),
        screen->middle,
        screen->rate,
        shape.origin / 8,
        (by_x ? shape.x_stride : shape.y_stride) / 8,
        (by_x ? shape.y_stride : shape.x_stride) / 8,
        (int2)((shape.depth + 7) / 8, width)};
    float sums[SUMS] = {0};
    struct stop stops[FORWARD_STAGES];
#pragma unroll
    for (int i = 0; i < FORWARD_STAGES - 1; i++) {
        if (planes.x + i <= planes.y)
            stops[i] = fetch_plane(windows[i], volume, &course, planes.x + i);
        copies_commit();
    }
    for (int plane = planes.x, slot = 0, spare = FORWARD_STAGES - 1; plane <= planes.y; plane++) {
        COPIES_WAIT(FORWARD_STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (plane + FORWARD_STAGES - 1 <= planes.y)
            stops[FORWARD_STAGES - 1] =
                fetch_plane(windows[spare], volume, &course, plane + FORWARD_STAGES - 1);
        copies_commit();
        add_plane(sums, windows[slot], stops[0], tensor_room);
#pragma unroll
        for (int i = 0; i < FORWARD_STAGES - 1; i++)
            stops[i] = stops[i + 1];
        spare = slot;
        slot = slot + 1 < FORWARD_STAGES ? slot + 1 : 0;
    }

    global float *cells = to.values + index_in(&to, cell);
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        const int2 place = forward_corner() + sum_place(i);
        if (adds && place.x < size.y && place.y < size.x)
            sums[i] += cells[place.y * to.strides.x + place.x];
    }
#pragma unroll
    for (int i = 0; i < SUMS; i++) {
        const int2 place = forward_corner() + sum_place(i);
        if (place.x < size.y && place.y < size.x)
            cells[place.y * to.strides.x + place.x] = sums[i];
    }
}

/* Makes the packed copy of a slab, padding and all. A work-item takes four values. */
KERNEL void pack(offset_t count, float scale, global const float4 *volume, global half *packed)
{
    const offset_t index = get_global_id(0);
    if (index < count)
        vstorea_half4(FIT_HALF(scale * volume[index]), index, packed);
}
