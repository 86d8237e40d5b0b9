/* From the screens to the volume, on a GPU. A group takes a tile of 16 x 16 x 64 voxels through all
 * screens that it lands on, first those across x and then those across y. It copies each screen's
 * window into local memory, BACK_STAGES - 1 screens ahead, and all 16 planes read that. Bound by
 * instruction issue or, with few views a subset, by the slab's traffic to memory. */

#define BACK_ITEMS (16 * 16 * 64 / SUMS)
#define VISITS (4 * PART)         /* screens that are examined at once */
#define SIGHTS (PART * PART / 64) /* visits that are prepared at once */
#define EXPOSURES 1024            /* views for which the tile's exposure is kept */

/* The tile passes through local memory in parts of PART slices, as [y][x][z]. The padding spreads
 * both x and y over the banks. */
#define COLUMN_PITCH (PART + 4)
#define ROW_PITCH (16 * COLUMN_PITCH + 4)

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
            uint4 windows[BACK_STAGES][BACK_LINES * BACK_EIGHTS];
            struct sight sights[SIGHTS][16];
        };
        float part[16 * ROW_PITCH];
    };
    struct visit visits[VISITS];
    uint hits[VISITS / 32];
    uchar exposures[EXPOSURES];
};

/* False if the tile misses the screen. */
INLINE bool find_visit(struct visit *visit, screen_ref screen, int axis, int3 corner,
                       offset_t start)
{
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
    if (screen->axis != axis || planes.x > planes.y || any(high < convert_float2(first)) ||
        any(low > convert_float2(end) + 0.1f))
        return false;
    /* The first input moves down both as the scale grows and as it falls below 1. */
    const int2 reach =
        convert_int2(floor(low - 0.06f + (float2)(7, 56) * min(0.0f, least - 1))) - first;
    const int2 origin = (int2)(reach.x >> 3, reach.y),
               size = (int2)((end.x - first.x) / 8, end.y - first.y);
    const int2 wanted = max(-origin, (int2)(0)),
               unwanted = min(size - origin, (int2)(BACK_EIGHTS, BACK_LINES));
    *visit =
        (struct visit){(float4)(drifts, screen->rate, plane - screen->middle),
                       (float4)(convert_float2(first + (int2)(8, 1) * origin), planes),
                       {(uint)((start + screen->cells.start) / 8) + origin.y * size.x + origin.x,
                        size.x, wanted_of(wanted.x, unwanted.x), wanted_of(wanted.y, unwanted.y)},
                       voxel};
    return true;
}

/* Lists the visits to some screens, in their order. Returns how many there are. */
INLINE int list_visits(local struct back_room *room, screen_ref screens, int count, int axis,
                       int3 corner, offset_t start)
{
    const int item = get_local_id(0);
    struct visit visit;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < VISITS / 32)
        room->hits[item] = 0;
    const bool hit = item < count && find_visit(&visit, screens + item, axis, corner, start);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (hit)
        atomic_or(&room->hits[item / 32], 1U << item % 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    int total = 0;
    UNROLL
    for (int i = 0; i < VISITS / 32; i++) {
        if (hit && i == item / 32)
            room->visits[total + popcount(room->hits[i] & ((1U << item % 32) - 1))] = visit;
        total += popcount(room->hits[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

INLINE void fetch_visit(local struct back_room *room, int slot, int index, int count,
                        global const uint4 *restrict cells)
{
    if (index < count)
        fetch_window(room->windows[slot], cells, room->visits[index].cutting, BACK_EIGHTS,
                     BACK_LINES, BACK_ITEMS);
    copies_commit();
}

/* A plane of the tile that is not among the screen's gets nothing. */
INLINE struct sight sight_in(local const struct visit *visit, int plane)
{
    const float4 course = visit->course, window = visit->window;
    const float t = bound(course.w + plane, window.z, window.w);
    const float scale = reciprocal(fma(t, course.z, 1));
    const float2 at = (visit->voxel - t * course.xy) * scale - window.xy;
    const int line = first_input(at.y, scale, 56);
    struct sight sight = sight_of(at - (float2)(0, line), scale, fabs(course.w + plane - t) < 0.5f);
    sight.line = line;
    return sight;
}

INLINE void add_visits(float *sums, local struct back_room *room, int count,
                       global const uint4 *restrict cells, local uint *tensor_room)
{
    const int3 share = back_corner();
    UNROLL
    for (int i = 0; i < BACK_STAGES - 1; i++)
        fetch_visit(room, i, i, count, cells);
    for (int i = 0, slot = 0, spare = BACK_STAGES - 1; i < count; i++) {
        COPIES_WAIT(BACK_STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_visit(room, spare, i + BACK_STAGES - 1, count, cells);
        if (i % SIGHTS == 0) {
            const uint item = get_local_id(0);
            if (item / 16 < min(SIGHTS, count - i))
                room->sights[item / 16][item % 16] =
                    sight_in(&room->visits[i + item / 16], item % 16);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        add_window(sums, (local const pair *)room->windows[slot], 4 * BACK_EIGHTS,
                   room->sights[i % SIGHTS][share.z], share.xy, tensor_room);
        spare = slot;
        slot = slot + 1 < BACK_STAGES ? slot + 1 : 0;
    }
}

/* Between the sums, as they are dealt out for planes across `axis`, and a part of the tile. */
INLINE void move_sums(float *sums, local float *values, int part, int axis, bool stores)
{
    const int3 share = back_corner();
    const int2 pitches = axis ? (int2)(COLUMN_PITCH, ROW_PITCH) : (int2)(ROW_PITCH, COLUMN_PITCH);
    const int2 own = share.xy + first_sum();
    values += own.x * pitches.x + share.z * pitches.y + own.y - part * PART;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < SUMS; i++) {
        local float *value = values + sum_offset(i).x * pitches.x + sum_offset(i).y;
        if ((share.y + (sum_offset(i).y & ~7)) / PART != part)
            continue;
        if (stores)
            *value = sums[i];
        else
            sums[i] = *value;
    }
}

/* Adds one view's weights of 16 voxels along z. */
INLINE void add_partly_seen(float *weights, pose_ref pose, float3 voxel)
{
    float2 lines[5]; /* the edges and the depth: at the first voxel, and their slope */
    UNROLL
    for (int i = 0; i < 5; i++) {
        const float4 plane = load4(i < 4 ? pose->edges[i] : pose->depth);
        lines[i] = (float2)(value_of(plane, voxel), plane.z);
    }
    UNROLL
    for (int k = 0; k < 16; k++) {
        const float magnification = reciprocal(LEVEL ? lines[4].x : lines[4].x + k * lines[4].y);
        float weight = magnification * magnification;
        UNROLL
        for (int i = 0; i < 4; i += 2) {
            const float ramp = saturate(magnification * fmin(lines[i].x + k * lines[i].y,
                                                             lines[i + 1].x + k * lines[i + 1].y));
            weight *= i ? ramp * ramp : ramp;
        }
        weights[k] += weight;
    }
}

/* The weights of 16 voxels along z. A view that sees them all gives a parabola, which is right
 * to 1e-4 unless the source is near. */
INLINE void weigh_run(float *weights, local const uchar *exposures, pose_ref poses, int count,
                      float3 voxel)
{
    float3 nodes = 0; /* at the first voxel, in the middle, and at the last */
    for (int i = 0; i < count; i++) {
        enum exposure exposure = i < EXPOSURES ? exposures[i] : PARTLY_SEEN;
        const float4 plane = load4(poses[i].depth);
        const float depth = value_of(plane, voxel), first = reciprocal(depth);
        if (exposure == PARTLY_SEEN)
            exposure = exposure_of(poses + i, voxel + (float3)(0, 0, 7.5f), (float3)(0, 0, 7.5f));
        if (!LEVEL && exposure == WHOLLY_SEEN && 200 * fabs(plane.z) > depth)
            exposure = PARTLY_SEEN;
        if (exposure == PARTLY_SEEN)
            add_partly_seen(weights, poses + i, voxel);
        const float3 magnifications = LEVEL ? (float3)(first)
                                            : (float3)(first, reciprocal(depth + 7.5f * plane.z),
                                                       reciprocal(depth + 15 * plane.z));
        if (exposure == WHOLLY_SEEN)
            nodes += magnifications * magnifications;
    }
    const float slope = 0.5f * (nodes.z - nodes.x), bend = 0.5f * (nodes.x + nodes.z) - nodes.y;
    UNROLL
    for (int k = 0; k < 16; k++)
        weights[k] += LEVEL ? nodes.x : nodes.y + (k / 7.5f - 1) * (slope + (k / 7.5f - 1) * bend);
}

/* Turns a part's sums into the terms of the update. A warp takes a patch of 4 x 8 columns, so that
 * few warps meet an edge of the detector. */
INLINE void weigh_part(local struct back_room *room, int3 corner, struct correction correction,
                       pose_ref poses)
{
    const int count =
        correction.weighing == WEIGH_NOTHING ? 0 : correction.end_step - correction.first_step;
    for (uint run = get_local_id(0); run < 16 * PART; run += BACK_ITEMS) {
        const int3 place =
            (int3)(run % 4 + run / 32 % 4 * 4, run / 4 % 8 + run / 128 % 2 * 8, run / 256 * 16);
        float weights[16] = {0};
        weigh_run(weights, room->exposures, poses + correction.first_step, count,
                  convert_float3(corner + place));
        local float4 *values =
            (local float4 *)(room->part + place.y * ROW_PITCH + place.x * COLUMN_PITCH + place.z);
        UNROLL
        for (int i = 0; i < 4; i++)
            values[i] = terms_of(correction, values[i], vload4(i, weights));
    }
}

/* Neighbouring work-items take neighbouring slices, so that memory moves in whole sectors. The
 * packed copy gets the voxels times `scale`, unless that is 0. */
INLINE void update_part(local const float *terms, const struct shape *shape, int3 corner,
                        struct correction correction, global float *volume, float scale,
                        global half *packed)
{
    enum { QUADS = PART / 4, ROWS_AT_ONCE = BACK_ITEMS / QUADS / 16, TURNS = 16 / ROWS_AT_ONCE };
    const uint item = get_local_id(0);
    const int3 place = (int3)(item / QUADS % 16, item / QUADS / 16, item % QUADS * 4);
    const int3 voxel = corner + place;
    const int room = voxel.x < shape->nx ? shape->first_slice + shape->depth - voxel.z : 0;
    const offset_t first = voxel_index(shape, voxel.x, voxel.y, voxel.z);
    float4 values[TURNS];
    UNROLL
    for (int i = 0; i < TURNS; i++)
        if (room > 0 && voxel.y + i * ROWS_AT_ONCE < shape->ny)
            values[i] = load4(volume + first + (offset_t)i * ROWS_AT_ONCE * shape->y_stride);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < TURNS; i++) {
        if (room <= 0 || voxel.y + i * ROWS_AT_ONCE >= shape->ny)
            continue;
        const offset_t index = first + (offset_t)i * ROWS_AT_ONCE * shape->y_stride;
        const float4 term =
            *(local const float4 *)(terms + (place.y + i * ROWS_AT_ONCE) * ROW_PITCH +
                                    place.x * COLUMN_PITCH + place.z);
        const float4 four =
            (int4)(0, 1, 2, 3) < room ? updated(correction, values[i], term) : (float4)(0);
        *(global float4 *)(volume + index) = four;
        if (scale != 0)
            *(global uint2 *)(packed + index) =
                (uint2)(narrow(scale * four.lo), narrow(scale * four.hi));
    }
}

INLINE void prefetch_tile(const struct shape *shape, int3 corner, global const float *volume)
{
    const uint item = get_local_id(0);
    const int3 voxel = corner + (int3)(item / 2 % 16, item / 32, item % 2 * 32);
    if (TENSORS && voxel.x < shape->nx && voxel.y < shape->ny &&
        voxel.z < shape->first_slice + shape->depth)
        prefetch_line(volume + voxel_index(shape, voxel.x, voxel.y, voxel.z));
}

TILE_KERNEL(BACK_ITEMS)
void back(struct shape shape, struct batch batch, screen_ref screens, pose_ref poses,
          struct correction correction, global const uint4 *restrict cells, global float *volume,
          float scale, global half *packed)
{
    local struct back_room room;
    WINDOW_ROOM(BACK_ITEMS);
    const int3 corner = group_place() * (int3)(16, 16, 64) + (int3)(0, 0, shape.first_slice);
    const float3 reach = (float3)(7.5f, 7.5f, 31.5f);
    if (CHUNKS_FIRST)
        prefetch_tile(&shape, corner, volume);
    for (int i = get_local_id(0); correction.weighing != WEIGH_NOTHING &&
                                  i < min(correction.end_step - correction.first_step, EXPOSURES);
         i += BACK_ITEMS)
        room.exposures[i] =
            exposure_of(poses + correction.first_step + i, convert_float3(corner) + reach, reach);

    float sums[SUMS] = {0};
    int dealt = -1; /* the axis for which the sums are dealt out, once there are any */
#pragma nounroll
    for (int axis = 0; axis < 2; axis++)
        for (int first = batch.first_screen; first < batch.end_screen; first += VISITS) {
            const int count =
                list_visits(&room, screens + first, min(batch.end_screen - first, VISITS), axis,
                            corner, batch.cells);
            if (count > 0 && dealt == !axis) {
                UNROLL
                for (int part = 0; part < 64 / PART; part++) {
                    move_sums(sums, room.part, part, 0, true);
                    move_sums(sums, room.part, part, 1, false);
                }
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            dealt = count > 0 ? axis : dealt;
            add_visits(sums, &room, count, cells, tensor_room);
        }

    if (!CHUNKS_FIRST)
        prefetch_tile(&shape, corner, volume);
    UNROLL
    for (int part = 0; part < 64 / PART; part++) {
        const int3 first = corner + (int3)(0, 0, part * PART);
        move_sums(sums, room.part, part, dealt != 0, true);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (first.z < shape.first_slice + shape.depth)
            weigh_part(&room, first, correction, poses);
        update_part(room.part, &shape, first, correction, volume, scale, packed);
    }
}
