/* From the halves of a split volume to their screens, on a GPU. A group takes 64 lines of
 * FORWARD_TALL cells through the planes of one pass. It copies each plane's window into local
 * memory, FORWARD_STAGES - 1 planes ahead. Bound both by instruction issue and by the L2 cache,
 * from which each update takes over 2 bytes. */

#define FORWARD_ITEMS FORWARD_TALL

/* A tile's way through the planes. Positions are in voxels of the slab: z, and then x or y. */
struct course {
    float2 corner, slope, last; /* the latter: how far the last cell is from the first */
    float middle, rate;
    uint origin, plane_stride, line_stride; /* in eights */
    int2 end;
};

#define STOPS (FORWARD_EIGHTS > 12 ? 32 : 64) /* planes that are prepared at once */

struct stop {
    struct sight sight;
    struct cutting cutting;
    uint useful; /* a bit for each 8 cells along z that get anything */
    float scale;
};

/* The plane is the `index`th of those that are prepared at once. */
INLINE struct stop stop_at(const struct course *course, int plane, uint index)
{
    const float t = plane - course->middle, scale = fma(t, course->rate, 1);
    const float inverse = reciprocal(scale);
    const float2 at = course->corner + t * course->slope, last = at + scale * course->last;
    const int2 origin =
        (int2)(WHOLE_COLUMNS
                   ? 0
                   : first_input(fma(16, scale, at.x - MIDDLE_INPUT - 0.01f), scale, 0) >> 3,
               first_input(at.y, scale, 56));
    const int2 first = max(
        (int2)(first_input(at.x - 0.01f, scale, 0) >> 3, first_input(at.y, scale, 0)), (int2)(0));
    const int2 end = min((int2)(first_input(last.x + scale + 8, scale, 0) >> 3,
                                first_input(last.y + scale + 1, scale, 0)),
                         course->end);
    const struct cutting cutting = cutting_of(
        course->origin + plane * course->plane_stride + origin.y * course->line_stride + origin.x,
        course->line_stride, first - origin, end - origin, (int2)(FORWARD_EIGHTS, PLANE_LINES));
    const struct placing placing = {at - (float2)(8 * origin.x, origin.y), scale,
                                    inverse * inverse};
    const float2 cells = ((float2)(-1.1f, 8 * course->end.x + 0.1f) - at.x) * inverse;
    return (struct stop){
        forward_sight(placing, cutting, index % FORWARD_STAGES * 4 * FORWARD_WINDOW), cutting,
        bits_between((int)bound(cells.x, 0, course->last.x + 8) / 8,
                     (int)bound(cells.y + 8, 0, course->last.x + 8) / 8),
        scale};
}

struct forward_room {
    uint4 windows[FORWARD_STAGES][FORWARD_WINDOW];
    struct stop stops[STOPS];
};

/* Shares whose cells miss the slab in some plane have nothing to add there. */
INLINE void add_planes(float sums[SHARES][SUMS], local struct forward_room *room, int count,
                       global const uint4 *restrict volume, int stride, local uint *tensor_room)
{
#pragma nounroll
    for (int next = 0, spare = 0; next < count + FORWARD_STAGES - 1; next++) {
        const int plane = next - (FORWARD_STAGES - 1);
        const struct stop stop = room->stops[max(plane, 0)];
        const struct cutting cutting = room->stops[min(next, count - 1)].cutting;
        COPIES_WAIT(FORWARD_STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (next < count)
            fetch_plane(room->windows[spare], volume, cutting, stride);
        copies_commit();
        spare = spare + 1 < FORWARD_STAGES ? spare + 1 : 0;
        if (plane >= 0 && is_useful(stop.useful)) {
            struct share shares[SHARES];
            forward_shares(shares, stop.sight, stop.scale);
            add_shares(sums, shares, (local const pair *)room->windows, true, tensor_room);
        }
    }
}

/* Of the tile's cells, only those below `size` exist. */
INLINE void put_share(float *sums, int share, global float *cells, int stride, int2 size, bool adds)
{
    const int2 own = forward_corner(share) + first_sum(), left = size - own;
    cells += own.y * stride + own.x;
    UNROLL
    for (int i = 0; i < SUMS; i++)
        if (adds && sum_offset(i).x < left.x && sum_offset(i).y < left.y)
            sums[i] += cells[sum_offset(i).y * stride + sum_offset(i).x];
    UNROLL
    for (int i = 0; i < SUMS; i++)
        if (sum_offset(i).x < left.x && sum_offset(i).y < left.y)
            cells[sum_offset(i).y * stride + sum_offset(i).x] = sums[i];
}

/* Where one of a layer's `count` tiles along v starts. The first starts with the slab's shadow, so
 * that it holds all of a thin slab's. The last lies below that and only writes zeros, which it does
 * while the others finish. */
INLINE int tile_start(screen_ref screen, int2 planes, int first_slice, int tile, int count)
{
    const float2 t = convert_float2(planes - (int2)(0, 1)) - screen->middle;
    const float2 cells =
        (first_slice - 0.52f - screen->offsets[1] - t * screen->drifts[1]) / (1 + t * screen->rate);
    const float first = screen->cells.first[1];
    return (int)bound(floor(min(cells.x, cells.y) + 0.5f), first, first + FORWARD_TALL) +
           (tile + 1 < count ? tile : -1) * FORWARD_TALL;
}

TILE_KERNEL(FORWARD_ITEMS)
void forward(struct shape shape, struct batch batch, screen_ref screens, struct forward_pass pass,
             global const uint4 *restrict volume, global float *scratch)
{
    local struct forward_room room __attribute__((aligned(128))); /* see step_tensors.cl */
    WINDOW_ROOM(FORWARD_ITEMS);
    int tile;
    screen_ref screen = projected_screen(screens, &batch, &pass, &tile);
    const int layer = tile % pass.layers, layers = count_layers(screen, &pass);
    const int2 own = screen->first_plane +
                     (screen->end_plane - screen->first_plane) * (layer + (int2)(0, 1)) / layers;
    const struct raster to =
        raster_of(&screen->cells, scratch + batch.cells + layer * pass.layer_stride, 1);
    const int start = pass.layers > 1 ? tile_start(screen, own, shape.first_slice,
                                                   tile / pass.layers, pass.tiles / pass.layers)
                                      : to.first.y + tile * FORWARD_TALL;
    const int2 corner = (int2)(to.first.x + get_group_id(0) * 64, start);
    const int2 cell = max(corner, to.first);
    const int2 size = min(corner + (int2)(64, FORWARD_TALL), to.end) - cell;
    const bool by_x = screen->axis == 0, adds = pass.first_plane > screen->first_plane;
    const int width = by_x ? shape.ny : shape.nx;
    int2 planes = planes_seen(screen, cell, size, (int2)(0, shape.first_slice),
                              (int2)(width, shape.first_slice + shape.depth));
    planes = (int2)(max(planes.x, max(own.x, pass.first_plane)),
                    min(planes.y, min(own.y, pass.end_plane) - 1));
    if (layer >= layers || size.x <= 0 || size.y <= 0 || pass.end_plane <= screen->first_plane ||
        (adds && planes.x > planes.y))
        return;

    const struct course course = {
        (float2)(cell.y - shape.first_slice, cell.x) + vload2(0, screen->offsets).yx,
        (vload2(0, screen->drifts) + screen->rate * convert_float2(cell)).yx,
        convert_float2(size.yx - 1),
        screen->middle,
        screen->rate,
        shape.origin / 4,
        by_x ? shape.x_stride / 8 : shape.y_stride / 4,
        by_x ? shape.y_stride / 4 : shape.x_stride / 8,
        (int2)((shape.depth + 7) / 8, width)};
    for (int i = get_local_id(0);
         i < (FORWARD_LINES - PLANE_LINES) * FORWARD_EIGHTS * FORWARD_STAGES; i += FORWARD_ITEMS)
        room.windows[i % FORWARD_STAGES][PLANE_LINES * FORWARD_EIGHTS + i / FORWARD_STAGES] = 0;
    float sums[SHARES][SUMS] = {0};
    for (int first = planes.x; first <= planes.y; first += STOPS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) < STOPS)
            room.stops[get_local_id(0)] =
                stop_at(&course, first + get_local_id(0), get_local_id(0));
        barrier(CLK_LOCAL_MEM_FENCE);
        add_planes(sums, &room, min(planes.y + 1 - first, STOPS), volume, course.line_stride,
                   tensor_room);
    }

    UNROLL
    for (int share = 0; share < SHARES; share++)
        put_share(sums[share], share, to.values + index_in(&to, cell), to.strides.x, size.yx, adds);
}
