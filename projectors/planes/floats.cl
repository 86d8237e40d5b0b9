/* Between the planes and their screens, in float32, for any view on any device. The weight between
 * a voxel and a cell is the part of the cell that the voxel's shadow covers.
 *
 * A work-item takes SIDE lines, of RUNS times eight values along v. Since the scale is close to 1,
 * output i needs only the inputs i, i + 1 and i + 2 of a window, so a CPU loads whole vectors and
 * gathers nothing. Both kernels are bound by those loads and their multiply-adds. */

#define LINES_KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))

/* OpenCL's own prefetch does nothing on PoCL. */
#if defined(__x86_64__) || defined(__aarch64__)
#define FETCH_AHEAD(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define FETCH_AHEAD(address)
#endif

/* Eight outputs' weights for their three inputs. */
struct taps {
    union {
        float8 all;
        float each[8];
    } weights[3];
    int first; /* the window's first input */
};

INLINE int floor_of(float value)
{
    const int whole = (int)value;
    return whole - (value < whole);
}

/* Where the edges of cells lie in a plane. */
INLINE float8 edges_at(float8 cells, float scale, float shift)
{
    return fma(cells, (float8)(scale), (float8)(shift));
}

/* The part of each voxel that lies below an edge, less a half. */
INLINE float8 covered(float8 edges, float8 voxels)
{
    return min(max(edges - voxels, -0.5f), 0.5f);
}

INLINE float8 keep_within(float8 weights, float8 positions, int first, int end)
{
    return positions >= (float)first && positions < (float)end ? weights : (float8)(0);
}

/* The window's inputs from `first` to `end` exist. */
INLINE void keep_taps(struct taps *taps, int first, int end)
{
    if (taps->first < first || taps->first + 10 > end)
#pragma unroll
        for (int k = 0; k < 3; k++)
            taps->weights[k].all =
                keep_within(taps->weights[k].all, (float)(taps->first + k) + EIGHT, first, end);
}

/* Where the window of the cells from `cell` on starts. */
INLINE int first_voxel(float scale, float shift, int cell)
{
    return floor_of(min(fma(cell - 0.5f, scale, shift), fma(cell + 6.5f, scale, shift) - 7) + 0.5f);
}

/* For those cells, whose window starts at `voxel`, of the voxels from `first` to `end`. */
INLINE struct taps voxel_taps(float scale, float shift, int cell, int voxel, int first, int end,
                              float gain)
{
    const float8 low = edges_at(cell - 0.5f + EIGHT, scale, shift);
    const float8 high = edges_at(cell + 0.5f + EIGHT, scale, shift);
    struct taps taps;
    taps.first = voxel;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const float8 voxels = (float)(taps.first + k) + EIGHT;
        taps.weights[k].all = gain * (covered(high, voxels) - covered(low, voxels));
    }
    keep_taps(&taps, first, end);
    return taps;
}

/* The window of the voxels from `voxel` on starts a little early, to allow for rounding. */
INLINE int first_cell(float scale, float shift, int voxel)
{
    const float inverse = 1 / scale, low = (voxel - 0.5f - shift) * inverse;
    return floor_of(low + min(0.0f, 7 * (inverse - 1)) + 0.45f);
}

/* For those voxels, whose window starts at `cell`, of the cells from `first` to `end`. */
INLINE struct taps cell_taps(float scale, float shift, int voxel, int cell, int first, int end,
                             float gain)
{
    struct taps taps;
    taps.first = cell;
    float8 parts[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
        parts[k] =
            covered(edges_at(taps.first + EIGHT + (k - 0.5f), scale, shift), (float)voxel + EIGHT);
        if (k > 0)
            taps.weights[k - 1].all = gain * (parts[k] - parts[k - 1]);
    }
    keep_taps(&taps, first, end);
    return taps;
}

INLINE bool meets(const struct taps *taps, int first, int end)
{
    return taps->first > first - 10 && taps->first < end;
}

/* The inputs of a window. `values` is where (0, 0) would lie. */
struct source {
    global const float *values;
    int2 strides, first, end;
};

/* The lines of a window, and their weights for each output line. */
struct sweep {
    global const float *lines[SIDE + 2];
    struct taps across;
};

INLINE struct sweep sweep_of(const struct source *source, struct taps across)
{
    struct sweep sweep;
    sweep.across = across;
#pragma unroll
    for (int i = 0; i < SIDE + 2; i++)
        sweep.lines[i] =
            source->values + (offset_t)clamp(across.first + i, source->first.x, source->end.x - 1) *
                                 source->strides.x;
    return sweep;
}

/* A contiguous line is read past its ends, where the taps are 0 and the values finite. */
INLINE float8 load_line(global const float *line, const struct source *source, int first)
{
    if (source->strides.y == 1)
        return EIGHT_AT(line + first);
    float values[8];
    for (int i = 0; i < 8; i++)
        values[i] = line[(offset_t)clamp(first + i, source->first.y, source->end.y - 1) *
                         source->strides.y];
    return vload8(0, values);
}

INLINE void add_window(float8 *sums, int stride, const struct source *source,
                       const struct sweep *sweep, struct taps along)
{
    if (!meets(&along, source->first.y, source->end.y))
        return;
    float8 lines[SIDE + 2];
#pragma unroll
    for (int i = 0; i < SIDE + 2; i++) {
        lines[i] = along.weights[0].all * load_line(sweep->lines[i], source, along.first) +
                   along.weights[1].all * load_line(sweep->lines[i], source, along.first + 1) +
                   along.weights[2].all * load_line(sweep->lines[i], source, along.first + 2);
        if (i >= 2)
            sums[(i - 2) * stride] = sums[(i - 2) * stride] +
                                     sweep->across.weights[0].each[i - 2] * lines[i - 2] +
                                     sweep->across.weights[1].each[i - 2] * lines[i - 1] +
                                     sweep->across.weights[2].each[i - 2] * lines[i];
    }
}

INLINE void project_planes(float8 sums[RUNS][SIDE], screen_ref screen, int2 cell, int runs,
                           struct source source, int plane_stride)
{
    const int2 planes = planes_seen(screen, cell, (int2)(SIDE, 8 * runs), source.first, source.end);
    source.values += (offset_t)planes.x * plane_stride;
    for (int plane = planes.x; plane <= planes.y; plane++, source.values += plane_stride) {
        const float t = plane - screen->middle, scale = fma(t, screen->rate, 1);
        const float2 shifts =
            fma((float2)(t), vload2(0, screen->drifts), vload2(0, screen->offsets));
        const struct sweep sweep = sweep_of(
            &source, voxel_taps(scale, shifts.x, cell.x, first_voxel(scale, shifts.x, cell.x),
                                source.first.x, source.end.x, 1 / (scale * scale)));
        int firsts[RUNS]; /* found apart, or a CPU would wait for each */
        for (int run = 0; run < RUNS; run++)
            firsts[run] = first_voxel(scale, shifts.y, cell.y + 8 * run);
        struct taps along[RUNS];
        for (int run = 0; run < runs; run++)
            along[run] = voxel_taps(scale, shifts.y, cell.y + 8 * run, firsts[run], source.first.y,
                                    source.end.y, 1);
        for (int run = 0; run < runs; run++) {
#pragma unroll
            for (int i = 0; i < SIDE + 2; i += 2)
                FETCH_AHEAD(sweep.lines[i + run % 2] + plane_stride + along[run].first);
            add_window(sums[run], 1, &source, &sweep, along[run]);
        }
    }
}

/* A group has COLUMN work-items along v. */
LINES_KERNEL void forward(struct shape shape, struct batch batch, screen_ref screens,
                          struct forward_pass pass, global const float *volume,
                          global float *scratch)
{
    int tile;
    screen_ref screen = projected_screen(screens, &batch, &pass, &tile);
    const struct raster to = raster_of(&screen->cells, scratch + batch.cells, 1);
    const int id = get_local_id(0);
    const int2 cell =
        to.first + (int2)(((int)get_group_id(0) * (ITEMS / COLUMN) + id / COLUMN) * SIDE,
                          (tile * COLUMN + id % COLUMN) * 8 * RUNS);
    const int runs = min((to.end.y - cell.y) / 8, RUNS);
    if (cell.x >= to.end.x || runs <= 0)
        return;
    float8 sums[RUNS][SIDE];
    for (int i = 0; i < runs * SIDE; i++)
        sums[i / SIDE][i % SIDE] = 0;
    volume += shape.origin - shape.first_slice;
    const bool by_x = screen->axis == 0;
    if (screen->axis < 2)
        project_planes(
            sums, screen, cell, runs,
            (struct source){volume, (int2)(by_x ? shape.y_stride : shape.x_stride, 1),
                            (int2)(0, shape.first_slice),
                            (int2)(by_x ? shape.ny : shape.nx, shape.first_slice + shape.depth)},
            by_x ? shape.x_stride : shape.y_stride);
    else
        project_planes(sums, screen, cell, runs,
                       (struct source){volume, (int2)(shape.x_stride, shape.y_stride), (int2)(0),
                                       (int2)(shape.nx, shape.ny)},
                       1);
    for (int i = 0; i < runs * SIDE; i++)
        EIGHT_AT(to.values + index_in(&to, cell + (int2)(i % SIDE, i / SIDE * 8))) =
            sums[i / SIDE][i % SIDE];
}

/* Adds what a screen gives to SIDE lines of a plane. Each run has a block of its own. */
INLINE void add_screen(float8 *sums, int stride, int runs, screen_ref screen,
                       const struct source *source, int plane, int2 voxel)
{
    const float t = plane - screen->middle, scale = fma(t, screen->rate, 1);
    const float2 shifts = fma((float2)(t), vload2(0, screen->drifts), vload2(0, screen->offsets));
    const struct sweep sweep =
        sweep_of(source, cell_taps(scale, shifts.x, voxel.x, first_cell(scale, shifts.x, voxel.x),
                                   source->first.x, source->end.x, 1 / (scale * scale)));
    if (!meets(&sweep.across, source->first.x, source->end.x))
        return;
    int firsts[RUNS];
    for (int run = 0; run < RUNS; run++)
        firsts[run] = first_cell(scale, shifts.y, voxel.y + 8 * run);
    struct taps along[RUNS];
    for (int run = 0; run < runs; run++)
        along[run] = cell_taps(scale, shifts.y, voxel.y + 8 * run, firsts[run], source->first.y,
                               source->end.y, 1);
    for (int run = 0; run < runs; run++)
        add_window(sums + run * SIDE * SIDE, stride, source, &sweep, along[run]);
}

union block {
    float8 columns[SIDE * SIDE]; /* [y][x] */
    float voxels[SIDE][SIDE][8];
};

INLINE void add_screens(union block *blocks, int runs, int3 corner, struct batch batch,
                        screen_ref screens, global float *scratch)
{
    for (screen_ref screen = screens + batch.first_screen; screen < screens + batch.end_screen;
         screen++) {
        const struct raster cells = raster_of(&screen->cells, scratch + batch.cells, 1);
        const struct source source = {cells.values + index_in(&cells, (int2)(0)),
                                      (int2)(cells.strides.x, 1), cells.first + (int2)(1, 0),
                                      cells.end - (int2)(1, 0)};
        const int axis = screen->axis, first = axis == 0   ? corner.x
                                               : axis == 1 ? corner.y
                                                           : corner.z;
        const int end = min(first + (axis == 2 ? 8 * runs : SIDE), screen->end_plane);
        for (int plane = max(first, screen->first_plane); plane < end; plane++) {
            if (axis < 2) {
                add_screen(blocks->columns + (plane - first) * (axis ? SIDE : 1), axis ? 1 : SIDE,
                           runs, screen, &source, plane, axis ? corner.xz : corner.yz);
                continue;
            }
            union block slice; /* its first SIDE columns hold [x][y] */
            for (int x = 0; x < SIDE; x++)
                slice.columns[x] = 0;
            add_screen(slice.columns, 1, 1, screen, &source, plane, corner.xy);
            for (int i = 0; i < SIDE * SIDE; i++)
                blocks[(plane - first) / 8].voxels[i / SIDE][i % SIDE][(plane - first) % 8] +=
                    slice.voxels[0][i % SIDE][i / SIDE];
        }
    }
}

/* Adds one view's weights of a block, whose first voxel is `first`. */
INLINE void add_partly_seen(union block *block, pose_ref pose, float3 first)
{
    for (int y = 0; y < SIDE; y++) {
        float8 values[5]; /* of the edges and the depth, in one column */
        float slopes[5];
#pragma unroll
        for (int i = 0; i < 5; i++) {
            const float4 plane = load4(i < 4 ? pose->edges[i] : pose->depth);
            values[i] = value_of(plane, first) + y * plane.y + plane.z * EIGHT;
            slopes[i] = plane.x;
        }
        for (int x = 0; x < SIDE; x++) {
            const float8 magnifications = 1 / (values[4] + x * slopes[4]);
            float8 weights = magnifications * magnifications;
#pragma unroll
            for (int i = 0; i < 4; i += 2) {
                const float8 nearest =
                    min(values[i] + x * slopes[i], values[i + 1] + x * slopes[i + 1]);
                const float8 ramp = min(max(magnifications * nearest, 0.0f), 1.0f);
                weights *= i ? ramp * ramp : ramp;
            }
            block->columns[y * SIDE + x] += weights;
        }
    }
}

/* Most views see all of a block, and at one depth along z. Those take one division a column. */
INLINE void add_weights(union block *block, int3 corner, struct correction correction,
                        pose_ref poses)
{
    const float3 first = convert_float3(corner), reach = 0.5f * (float3)(SIDE - 1, SIDE - 1, 7);
    union block level; /* its first SIDE columns hold [y][x] */
    for (int y = 0; y < SIDE; y++)
        level.columns[y] = 0;
    for (pose_ref pose = poses + correction.first_step; pose < poses + correction.end_step;
         pose++) {
        const uint exposure = exposure_of(pose, first + reach, reach);
        const float4 depth = load4(pose->depth);
        if (exposure == WHOLLY_SEEN && fabs(depth.z) < 1e-9f) {
            for (int y = 0; y < SIDE; y++) {
                const float8 depths = value_of(depth, first) + depth.y * y + depth.x * EIGHT;
                level.columns[y] += 1 / (depths * depths);
            }
        } else if (exposure < HIDDEN) {
            add_partly_seen(block, pose, first);
        }
    }
    for (int i = 0; i < SIDE * SIDE; i++)
        block->columns[i] += level.voxels[0][i / SIDE][i % SIDE];
}

INLINE void update_block(const union block *sums, int3 corner, const struct shape *shape,
                         struct correction correction, pose_ref poses, global float *volume)
{
    union block weights;
    for (int i = 0; i < SIDE * SIDE; i++)
        weights.columns[i] = correction.weighing == WEIGH_NOTHING ? 1 : 0;
    if (correction.weighing != WEIGH_NOTHING)
        add_weights(&weights, corner, correction, poses);
    for (int y = 0; y < min(SIDE, shape->ny - corner.y); y++)
        for (int x = 0; x < min(SIDE, shape->nx - corner.x); x++) {
            global float *voxels =
                volume + voxel_index(shape, corner.x + x, corner.y + y, corner.z);
            FETCH_AHEAD(voxels + 24);
            const float8 old = EIGHT_AT(voxels), sum = sums->columns[y * SIDE + x],
                         weight = weights.columns[y * SIDE + x];
            const float8 values = (float8)(updated(correction, old.lo, sum.lo, weight.lo),
                                           updated(correction, old.hi, sum.hi, weight.hi));
            EIGHT_AT(voxels) =
                keep_within(values, EIGHT, 0, shape->first_slice + shape->depth - corner.z);
        }
}

/* A work-item takes SIDE x SIDE columns of voxels, and a group has COLUMN work-items along z. */
LINES_KERNEL void back(struct shape shape, struct batch batch, screen_ref screens, pose_ref poses,
                       struct correction correction, global float *scratch, global float *volume)
{
    const int3 group = group_place();
    const int id = get_local_id(0), slice = (group.z * COLUMN + id % COLUMN) * 8 * RUNS;
    const int3 corner = (int3)((group.x * (ITEMS / COLUMN) + id / COLUMN) * SIDE, group.y * SIDE,
                               shape.first_slice + slice);
    const int runs = min((shape.depth - slice + 7) / 8, RUNS);
    if (corner.x >= shape.nx || runs <= 0)
        return;
    union block sums[RUNS];
    for (int i = 0; i < runs * SIDE * SIDE; i++)
        sums[i / (SIDE * SIDE)].columns[i % (SIDE * SIDE)] = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        FETCH_AHEAD(volume +
                    voxel_index(&shape, corner.x + i % SIDE, corner.y + i / SIDE, corner.z));
    add_screens(sums, runs, corner, batch, screens, scratch);
    for (int run = 0; run < runs; run++)
        update_block(&sums[run], corner + (int3)(0, 0, 8 * run), &shape, correction, poses, volume);
}
