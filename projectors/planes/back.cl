/* From the screens to the volume, on a GPU. A group takes a tile of 16 x 16 x 64 voxels through all
 * screens that it lands on, those across one axis and then the others. It copies each screen's
 * window into local memory, BACK_STAGES - 1 screens ahead, and all 16 planes read that. Bound by
 * instruction issue or, with few views a subset, by the slab's traffic to memory. */

#define BACK_WINDOW (BACK_LINES * BACK_EIGHTS)
#define VISITS (4 * PART)         /* screens that are examined at once */
#define SIGHTS (PART * PART / 64) /* visits that are prepared at once */

/* A screen, as the tile sees it. Planes count from the screen's middle. */
struct visit {
    float4 course; /* the drifts, the rate, and the tile's first plane */
    float4 window; /* its first cell, and the first and last plane that use it */
    struct cutting cutting;
    float2 voxel; /* the tile's first in each plane, less the cells' offsets */
};

struct back_room {
    union {
        struct {
            uint4 windows[BACK_STAGES][BACK_WINDOW];
            struct sight sights[SIGHTS][16];
        };
        struct update_room update;
    };
    struct visit visits[VISITS];
    uint hits[2 * VISITS / 32];
};

/* False if the tile misses the screen. */
INLINE bool find_visit(struct visit *visit, screen_ref screen, int3 corner, offset_t start)
{
    const int axis = screen->axis;
    const int plane = axis ? corner.y : corner.x;
    const float2 planes = convert_float2((int2)(max(plane, screen->first_plane),
                                                min(plane + 16, screen->end_plane) - 1)) -
                          screen->middle;
    const float2 voxel = convert_float2(axis ? corner.xz : corner.yz) - vload2(0, screen->offsets),
                 drifts = vload2(0, screen->drifts);
    const float2 scales = 1 / (1 + planes * screen->rate);
    const float2 one = (voxel - planes.x * drifts) * scales.x,
                 other = (voxel - planes.y * drifts) * scales.y;
    const float2 low = min(one, other) - 0.05f,
                 high = max(one, other) + LARGEST_SCALE * (float2)(16, 64);
    const float least = min(scales.x, scales.y);
    const int2 first = vload2(0, screen->cells.first), end = vload2(0, screen->cells.end);
    if (planes.x > planes.y || any(high < convert_float2(first)) ||
        any(low > convert_float2(end) + 0.1f))
        return false;
    /* The first input moves down both as the scale grows and as it falls below 1. */
    const int2 reach =
        convert_int2(floor(low - 0.06f + (float2)(7, 56) * min(0.0f, least - 1))) - first;
    const int2 origin = (int2)(reach.x >> 3, reach.y),
               size = (int2)((end.x - first.x) / 8, end.y - first.y);
    *visit = (struct visit){
        (float4)(drifts, screen->rate, plane - screen->middle),
        (float4)(convert_float2(first + (int2)(8, 1) * origin), planes),
        cutting_of((uint)((start + screen->cells.start) / 8) + origin.y * size.x + origin.x, size.x,
                   -origin, size - origin, (int2)(BACK_EIGHTS, BACK_LINES)),
        voxel};
    return true;
}

/* Lists the visits to some screens: those across `axis` in their order, and then the others.
 * Returns where each kind ends. */
INLINE int2 list_visits(local struct back_room *room, screen_ref screens, int count, int axis,
                        int3 corner, offset_t start)
{
    const uint item = get_local_id(0);
    struct visit visit;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < 2 * VISITS / 32)
        room->hits[item] = 0;
    const bool hit = item < count && find_visit(&visit, screens + item, corner, start);
    const uint word = item / 32 + (hit && screens[item].axis != axis ? VISITS / 32 : 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (hit)
        atomic_or(&room->hits[word], 1U << item % 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    int2 ends = 0;
    uint place = 0;
    UNROLL
    for (int i = 0; i < 2 * VISITS / 32; i++) {
        place = i == word ? ends.y : place;
        ends.y += popcount(room->hits[i]);
        ends.x = i < VISITS / 32 ? ends.y : ends.x;
    }
    if (hit)
        room->visits[place + popcount(room->hits[word] & bits_between(0, item % 32))] = visit;
    barrier(CLK_LOCAL_MEM_FENCE);
    return ends;
}

INLINE struct fetch visit_fetch(local const struct visit *visit, global const uint4 *cells)
{
    return fetch_of(cells, visit->cutting, BACK_EIGHTS, BACK_LINES, BACK_ITEMS);
}

/* A plane of the tile that is not among the screen's gets nothing. */
INLINE struct placing placing_in(local const struct visit *visit, int plane)
{
    const float4 course = visit->course, window = visit->window;
    const float t = bound(course.w + plane, window.z, window.w);
    const float scale = reciprocal(fma(t, course.z, 1));
    const float2 at = (visit->voxel - t * course.xy) * scale - window.xy;
    return (struct placing){at, scale, fabs(course.w + plane - t) < 0.5f};
}

/* Adds one visit, and meanwhile fetches the `next` one's window if it is before the `end`. What
 * needs no window comes before the barrier, where the warps would otherwise wait. */
INLINE void add_and_fetch(float sums[SHARES][SUMS], local struct back_room *room, int sight,
                          local uint4 *spare, int next, int end, global const uint4 *restrict cells,
                          local uint *tensor_room)
{
    struct share shares[SHARES];
    back_shares(shares, room->sights[sight]);
    const struct fetch fetch = visit_fetch(room->visits + min(next, end - 1), cells);
    const bool wanted = next < end;
    uint4 held[BACK_LINES / (BACK_ITEMS / (BACK_EIGHTS + 1)) + 1];
    COPIES_WAIT(BACK_STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (wanted && TENSORS)
        fetch_window(spare, fetch);
    else if (wanted)
        hold_window(held, fetch);
    copies_commit();
    add_shares(sums, shares, (local const pair *)room->windows, false, tensor_room);
    if (wanted && !TENSORS)
        store_window(spare, held, fetch);
}

/* The windows must not be in use. */
INLINE void add_visits(float sums[SHARES][SUMS], local struct back_room *room, int first, int end,
                       global const uint4 *restrict cells, local uint *tensor_room)
{
    UNROLL
    for (int i = 0; i < BACK_STAGES - 1; i++) {
        if (first + i < end)
            fetch_window(room->windows[i], visit_fetch(room->visits + first + i, cells));
        copies_commit();
    }
    int spare = BACK_STAGES - 1;
#pragma nounroll
    for (int from = first; from < end; from += SIGHTS) {
        const uint item = get_local_id(0), count = min(end - from, SIGHTS);
        if (item / 16 < count)
            room->sights[item / 16][item % 16] =
                back_sight(placing_in(&room->visits[from + item / 16], item % 16),
                           placing_in(&room->visits[from + item / 16], item % 16 ^ 1),
                           (from - first + item / 16) % BACK_STAGES * 4 * BACK_WINDOW);
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
        for (int i = 0, next = from + BACK_STAGES - 1; i < count; i++, next++) {
            add_and_fetch(sums, room, i, room->windows[spare], next, end, cells, tensor_room);
            spare = spare + 1 < BACK_STAGES ? spare + 1 : 0;
        }
    }
}

TILE_KERNEL(BACK_ITEMS)
void back(struct shape shape, struct batch batch, screen_ref screens, pose_ref poses,
          struct correction correction, global const uint4 *restrict cells, global float *volume)
{
    local struct back_room room __attribute__((aligned(128)));
    WINDOW_ROOM(BACK_ITEMS);
    const int3 corner = group_place() * (int3)(16, 16, 64) + (int3)(0, 0, shape.first_slice);
    if (CHUNKS_FIRST)
        prefetch_tile(&shape, corner, volume, correction.split);

    float sums[SHARES][SUMS] = {0};
    int axis = 0; /* for which the sums are dealt out */
    bool any = false;
#pragma nounroll
    for (int first = batch.first_screen; first < batch.end_screen; first += VISITS) {
        const int2 ends = list_visits(&room, screens + first, min(batch.end_screen - first, VISITS),
                                      axis, corner, batch.cells);
#pragma nounroll
        for (int turn = 0; turn < 2; turn++) {
            const int from = turn ? ends.x : 0, end = turn ? ends.y : ends.x;
            if (turn && from < end) {
                if (any)
                    turn_sums(sums, room.update.part, axis);
                axis = !axis;
            }
            any |= from < end;
            add_visits(sums, &room, from, end, cells, tensor_room);
        }
    }

    if (!CHUNKS_FIRST)
        prefetch_tile(&shape, corner, volume, correction.split);
    update_tile(sums, axis, &room.update, &shape, corner, correction, poses, volume);
}
