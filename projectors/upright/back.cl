/* Backprojection from an upright detector. A group takes a tile of the slab through all views of
 * the subset, and copies each view's footprint of it into local memory. A work-item finds its
 * column's position once a view, and uses it for a run of slices that it keeps in registers.
 * Bound by instruction issue or, with one view a subset, by the slab's traffic to memory. */

#define TILE_Y (GROUP / TILE)
#define FOOT_PITCH                                                                                 \
    (FOOT_ROWS + 3) /* FOOT_ROWS is a multiple of 16, so columns are 3 banks apart                 \
                     */
#define VIEW_BATCH 64

/* The group copies a footprint in rounds, COPY_ROWS work-items to a column. */
#define COPY_ROWS 32
#define COPY_COLUMNS (GROUP / COPY_ROWS)
#define ROUNDS_UP ((FOOT_ROWS + COPY_ROWS - 1) / COPY_ROWS)
#define ROUNDS_ACROSS ((FOOT_COLUMNS + COPY_COLUMNS - 1) / COPY_COLUMNS)

#define QUADS (BACK_RUN / 4)

/* A cell holds the bilinear patch between four pixels, about its centre, so that one 8-byte load
 * serves a voxel: mean, slope along rows, slope along columns, twist. Cell (0, 0) lies between
 * columns -2 and -1, and rows -2 and -1 of the band. The outermost cells are zeros. */
KERNEL void stage(struct shape shape, view_ref views, int first_step, float scale,
                  global const float *rays, offset_t start, global half *staged)
{
    struct stage_item item;
    if (!find_cell(&item, views + first_step + get_global_id(1), shape.columns))
        return;
    float2 sides[2];
    for (int i = 0; i < 2; i++) {
        const int column = item.column - 1 + i;
        const float below =
            residual_at(rays + start, item.view, shape.columns, column, item.row - 1);
        const float above = residual_at(rays + start, item.view, shape.columns, column, item.row);
        sides[i] = (float2)(0.5f * (below + above), above - below);
    }
    const float4 patch = (float4)(0.5f * (sides[0] + sides[1]), sides[1] - sides[0]);
    vstorea_half4(FIT_HALF(scale * patch), item.cell, staged);
}

/* One view as a tile sees it. Voxels count from the tile's corner. Positions on the detector count
 * cells from the footprint's corner, so that the nearest integer is the cell. */
struct sight {
    float4 column, row, depth;
    float2 sides; /* the weights from both sides of the detector, in column 0 */
    float middle_row;
    int2 first_cell;       /* in the staged view */
    int2 cells;            /* none if the tile misses the detector */
    int pitch, whole_rows; /* the latter: all of the tile lands between the first and last row */
    offset_t offset;
};

INLINE float4 shifted(global const float *plane, float3 corner)
{
    return (float4)(load4(plane).xyz, plane_at(plane, corner));
}

INLINE struct sight sight_of(view_ref view, const struct shape *shape, float3 corner, float3 size)
{
    struct sight sight = {shifted(view->column, corner), shifted(view->row, corner),
                          shifted(view->depth, corner)};
    float2 low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 8; i++) {
        const float4 voxel = (float4)(size * (float3)(i & 1, i >> 1 & 1, i >> 2), 1);
        const float magnification = reciprocal(dot(sight.depth, voxel));
        const float2 position = (float2)(dot(sight.column, voxel) * magnification,
                                         dot(sight.row, voxel) * (CONE ? magnification : 1));
        low = min(low, position);
        high = max(high, position);
    }
    const float2 first = floor(low - 0.01f), detector = (float2)(shape->columns, shape->rows);
    const bool seen = all(high > -1 && low < detector);
    sight.column -= (first.x + 0.5f) * sight.depth;
    sight.row -= (first.y + 0.5f) * (CONE ? sight.depth : (float4)(0, 0, 0, 1));
    sight.sides =
        (float2)((first.x + 1.5f) * shape->rise, (detector.x - first.x - 0.5f) * shape->fall);
    sight.middle_row = 0.5f * (detector.y - 1) - (first.y + 0.5f);
    sight.first_cell = convert_int2(first) + (int2)(2, 2 - view->first_row);
    sight.cells = seen ? convert_int2(floor(high + 0.01f) - first) + 1 : 0;
    sight.pitch = view->staged_pitch;
    sight.whole_rows = low.y >= 0 && high.y <= shape->rows - 1;
    sight.offset = view->staged_offset;
    return sight;
}

/* A work-item's part of a footprint, on its way from the staged view to local memory. */
struct parcel {
    uint2 cells[ROUNDS_UP][ROUNDS_ACROSS];
};

INLINE void fetch(struct parcel *parcel, local const struct sight *sight, int columns,
                  global const uint2 *restrict staged)
{
    const int2 cells = sight->cells, first = sight->first_cell;
    const int pitch = sight->pitch;
    staged += sight->offset;
#pragma unroll
    for (int j = 0; j < ROUNDS_UP; j++) {
        const int row = j * COPY_ROWS + get_local_id(0) % COPY_ROWS;
        const int source_row = clamp(first.y + row, 0, pitch - 1);
#pragma unroll
        for (int i = 0; i < ROUNDS_ACROSS; i++) {
            const int column = i * COPY_COLUMNS + get_local_id(0) / COPY_ROWS;
            const uint source =
                clamp(first.x + column, 0, columns + STAGED_PAD - 1) * pitch + source_row;
            if (column < cells.x && row < cells.y)
                parcel->cells[j][i] = staged[source];
        }
    }
}

INLINE void deliver(const struct parcel *parcel, local uint2 *footprint)
{
#pragma unroll
    for (int j = 0; j < ROUNDS_UP; j++)
#pragma unroll
        for (int i = 0; i < ROUNDS_ACROSS; i++) {
            const int row = j * COPY_ROWS + get_local_id(0) % COPY_ROWS;
            const int column = i * COPY_COLUMNS + get_local_id(0) / COPY_ROWS;
            if (column < FOOT_COLUMNS && row < FOOT_ROWS)
                footprint[column * FOOT_PITCH + row] = parcel->cells[j][i];
        }
}

struct run {
    float sums[BACK_RUN], weights[BACK_RUN], common_weight;
};

INLINE void add_view(struct run *run, local const struct sight *sight, local const uint2 *footprint,
                     float2 voxel, const struct shape *shape, struct update update)
{
    const float4 d = sight->depth, c = sight->column, r = sight->row;
    const float magnification = reciprocal(d.x * voxel.x + (d.y * voxel.y + d.w));
    const float column = (c.x * voxel.x + (c.y * voxel.y + c.w)) * magnification;
    const float row = (r.x * voxel.x + (r.y * voxel.y + r.w)) * (CONE ? magnification : 1);
    const float step = r.z * (CONE ? magnification : 1),
                density = ray_density(magnification, update);
    const float2 sides = sight->sides + column * (float2)(shape->rise, -shape->fall);
    const float seen = density * saturate(min(sides.x, sides.y));
    if (sight->whole_rows) {
        run->common_weight += seen;
    } else {
#pragma unroll
        for (int k = 0; k < BACK_RUN; k++)
            run->weights[k] += seen * saturate(0.5f * (shape->rows + 1) -
                                               fabs(row - sight->middle_row + k * step));
    }

    const float nearest = column + ROUNDER;
    const pair across = twice(column - (nearest - ROUNDER));
    const int origin = (as_int(nearest) - ROUNDER_BITS) * FOOT_PITCH - ROUNDER_BITS;
#pragma unroll
    for (int k = 0; k < BACK_RUN; k++) {
        const float position = row + k * step, cell = position + ROUNDER;
        const uint2 patch = footprint[origin + as_int(cell)];
        const float2 line = widen(pair_fma(across, patch.y, patch.x));
        run->sums[k] += density * (line.x + (position - (cell - ROUNDER)) * line.y);
    }
}

/* The column of the tile that a work-item takes. A warp takes a patch, whose voxels share cells. */
INLINE int2 place_of(int id)
{
    return (int2)(id % 4 + id / 16 % (TILE / 4) * 4, id / 4 % 4 + id / (4 * TILE) * 4);
}

/* Neighbouring work-items now take neighbouring slices, so that memory is written in whole sectors.
 */
INLINE void apply(local const float4 *corrections, const struct shape *shape, int3 corner,
                  struct update update, global float *volume, float scale, global half *packed)
{
    offset_t indices[QUADS];
    float4 values[QUADS];
    int room[QUADS]; /* slices from there to the slab's end */
#pragma unroll
    for (int k = 0; k < QUADS; k++) {
        const int id = get_local_id(0) + k * GROUP;
        const int3 voxel = corner + (int3)(place_of(id / QUADS), id % QUADS * 4);
        indices[k] = shape->origin + (offset_t)voxel.y * shape->y_stride +
                     (offset_t)voxel.x * shape->x_stride + voxel.z;
        room[k] = voxel.x < shape->nx && voxel.y < shape->ny ? shape->depth - voxel.z : 0;
        values[k] = room[k] > 0 ? load4(volume + indices[k]) : 0;
    }
#pragma unroll
    for (int k = 0; k < QUADS; k++) {
        const int id = get_local_id(0) + k * GROUP;
        float4 four = clamp(values[k] + corrections[id + id / QUADS], update.low, update.high);
        four = select((float4)(0), four, (int4)(0, 1, 2, 3) < room[k]);
        const float4 fitted = scale * four;
        if (room[k] > 0) {
            *(global float4 *)(volume + indices[k]) = four;
            if (PACKS)
                *(global uint2 *)(packed + indices[k]) =
                    (uint2)(narrow(fitted.xy), narrow(fitted.zw));
        }
    }
}

KERNEL void back(struct shape shape, view_ref views, int first_step, int end_step,
                 struct update update, global const uint2 *restrict staged, global float *volume,
                 float scale, global half *packed)
{
    local struct sight sights[VIEW_BATCH];
    local union {
        uint2 footprints[2][FOOT_COLUMNS * FOOT_PITCH];
        float4 corrections[GROUP * (QUADS + 1)];
    } room;
    const int id = get_local_id(0);
    const int3 corner = group_place() * (int3)(TILE, TILE_Y, BACK_RUN);
    const int2 last = min((int2)(TILE, TILE_Y), (int2)(shape.nx, shape.ny) - corner.xy) - 1;
    const float2 voxel = convert_float2(min(place_of(id), last));
    struct run run = {{0}, {0}, 0};
    struct parcel parcel = {0};

    for (int first = first_step; first < end_step; first += VIEW_BATCH) {
        const int count = min(VIEW_BATCH, end_step - first);
        if (id < count)
            sights[id] = sight_of(views + first + id, &shape,
                                  convert_float3(corner + (int3)(0, 0, shape.first_slice)),
                                  (float3)(convert_float2(last), BACK_RUN - 1));
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch(&parcel, &sights[0], shape.columns, staged);
        for (int i = 0; i < count; i++) {
            deliver(&parcel, room.footprints[i % 2]);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i + 1 < count)
                fetch(&parcel, &sights[i + 1], shape.columns, staged);
            if (sights[i].cells.x > 0)
                add_view(&run, &sights[i], room.footprints[i % 2], voxel, &shape, update);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
    for (int k = 0; k < BACK_RUN; k++)
        run.sums[k] *=
            update.relax * reciprocal(divisor(update, run.common_weight + run.weights[k]));
#pragma unroll
    for (int k = 0; k < QUADS; k++)
        room.corrections[id * (QUADS + 1) + k] = vload4(k, run.sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    apply(room.corrections, &shape, corner, update, volume, scale, packed);
}
