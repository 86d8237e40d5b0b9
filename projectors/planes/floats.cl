/* Between the planes and their screens, in float32, for any view on any device. The weight between
 * a voxel and a cell is the part of the cell that the voxel's shadow covers.
 *
 * A work-item takes SIDE lines of eight values along v. Since the scale is close to 1, output i
 * needs only the inputs i, i + 1 and i + 2 of a window, so a CPU loads whole vectors and gathers
 * nothing. Both kernels are bound by those loads and their multiply-adds. */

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

INLINE float8 overlaps(float8 low, float8 high, float8 voxels)
{
    return min(max(high - voxels, -0.5f), 0.5f) - min(max(low - voxels, -0.5f), 0.5f);
}

INLINE float8 keep_within(float8 weights, float8 positions, int first, int end)
{
    return positions >= (float)first && positions < (float)end ? weights : (float8)(0);
}

/* For the cells from `cell` on, of the voxels from `first` to `end`. */
INLINE struct taps voxel_taps(float scale, float shift, int cell, int first, int end, float gain)
{
    const float8 low = edges_at(cell - 0.5f + EIGHT, scale, shift);
    const float8 high = edges_at(cell + 0.5f + EIGHT, scale, shift);
    struct taps taps;
    taps.first = floor_of(min(low.s0, low.s7 - 7) + 0.5f);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const float8 voxels = (float)(taps.first + k) + EIGHT;
        taps.weights[k].all = keep_within(gain * overlaps(low, high, voxels), voxels, first, end);
    }
    return taps;
}

/* For the voxels from `voxel` on, of the cells from `first` to `end`. The window starts a little
 * early, to allow for rounding. */
INLINE struct taps cell_taps(float scale, float shift, int voxel, int first, int end, float gain)
{
    const float inverse = 1 / scale, low = (voxel - 0.5f - shift) * inverse;
    struct taps taps;
    taps.first = floor_of(low + min(0.0f, 7 * (inverse - 1)) + 0.45f);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const float8 cells = (float)(taps.first + k) + EIGHT;
        const float8 weights = overlaps(edges_at(cells - 0.5f, scale, shift),
                                        edges_at(cells + 0.5f, scale, shift), (float)voxel + EIGHT);
        taps.weights[k].all = keep_within(gain * weights, cells, first, end);
    }
    return taps;
}

/* The inputs of a window. `values` is where (0, 0) would lie. */
struct source {
    global const float *values;
    int2 strides, first, end;
};

/* A contiguous line is read past its ends, where the taps are 0 and the values finite. */
INLINE float8 load_line(global const float *line, const struct source *source, int first)
{
    if (source->strides.y == 1)
        return vload8(0, line + first);
    float values[8];
    for (int i = 0; i < 8; i++)
        values[i] =
            line[(offset_t)clamp(first + i, source->first.y, source->end.y - 1) * source->strides.y];
    return vload8(0, values);
}

INLINE void add_window(float8 *sums, int stride, const struct source *source,
                       const struct taps *across, const struct taps *along)
{
    float8 lines[SIDE + 2];
#pragma unroll
    for (int i = 0; i < SIDE + 2; i++) {
        global const float *line =
            source->values + (offset_t)clamp(across->first + i, source->first.x, source->end.x - 1) *
                                 source->strides.x;
        lines[i] = along->weights[0].all * load_line(line, source, along->first) +
                   along->weights[1].all * load_line(line, source, along->first + 1) +
                   along->weights[2].all * load_line(line, source, along->first + 2);
        if (i >= 2)
            sums[(i - 2) * stride] += across->weights[0].each[i - 2] * lines[i - 2] +
                                      across->weights[1].each[i - 2] * lines[i - 1] +
                                      across->weights[2].each[i - 2] * lines[i];
    }
}

INLINE void project_planes(float8 *sums, screen_ref screen, int2 cell, struct source source,
                           int plane_stride)
{
    const int2 planes = planes_seen(screen, cell, (int2)(SIDE, 8), source.first, source.end);
    source.values += (offset_t)planes.x * plane_stride;
    for (int plane = planes.x; plane <= planes.y; plane++, source.values += plane_stride) {
        const float t = plane - screen->middle, scale = fma(t, screen->rate, 1);
        const struct taps across = voxel_taps(scale, t * screen->drifts[0], cell.x, source.first.x,
                                              source.end.x, 1 / (scale * scale));
        const struct taps along =
            voxel_taps(scale, t * screen->drifts[1], cell.y, source.first.y, source.end.y, 1);
        add_window(sums, 1, &source, &across, &along);
    }
}

KERNEL void forward(struct shape shape, struct batch batch, screen_ref screens, int first_plane,
                    int end_plane, global const float *volume, global float *scratch)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(1);
    const struct raster to = raster_of(&screen->cells, scratch + batch.cells, 1);
    const int id = get_local_id(0);
    const int2 cell = to.first + (int2)(((int)get_group_id(0) * (GROUP / 8) + id / 8) * SIDE,
                                        ((int)get_group_id(2) * 8 + id % 8) * 8);
    if (cell.x >= to.end.x || cell.y >= to.end.y)
        return;
    float8 sums[SIDE];
    for (int i = 0; i < SIDE; i++)
        sums[i] = 0;
    volume += shape.origin - shape.first_slice;
    const bool by_x = screen->axis == 0;
    if (screen->axis < 2)
        project_planes(sums, screen, cell,
                       (struct source){volume, (int2)(by_x ? shape.y_stride : shape.x_stride, 1),
                                       (int2)(0, shape.first_slice),
                                       (int2)(by_x ? shape.ny : shape.nx,
                                              shape.first_slice + shape.depth)},
                       by_x ? shape.x_stride : shape.y_stride);
    else
        project_planes(sums, screen, cell,
                       (struct source){volume, (int2)(shape.x_stride, shape.y_stride), (int2)(0),
                                       (int2)(shape.nx, shape.ny)},
                       1);
    for (int i = 0; i < SIDE; i++)
        vstore8(sums[i], 0, to.values + index_in(&to, cell + (int2)(i, 0)));
}

/* Adds what a screen gives to SIDE x 8 voxels of a plane. */
INLINE void add_screen(float8 *sums, int stride, screen_ref screen, const struct source *source,
                       int plane, int2 voxel)
{
    const float t = plane - screen->middle, scale = fma(t, screen->rate, 1);
    const struct taps across = cell_taps(scale, t * screen->drifts[0], voxel.x, source->first.x,
                                         source->end.x, 1 / (scale * scale));
    const struct taps along =
        cell_taps(scale, t * screen->drifts[1], voxel.y, source->first.y, source->end.y, 1);
    if (across.first > source->first.x - 10 && across.first < source->end.x &&
        along.first > source->first.y - 10 && along.first < source->end.y)
        add_window(sums, stride, source, &across, &along);
}

union block {
    float8 columns[SIDE * SIDE]; /* [y][x] */
    float voxels[SIDE][SIDE][8];
};

INLINE void add_screens(union block *block, int3 corner, struct batch batch, screen_ref screens,
                        global float *scratch)
{
    for (screen_ref screen = screens + batch.first_screen; screen < screens + batch.end_screen;
         screen++) {
        const struct raster cells = raster_of(&screen->cells, scratch + batch.cells, 1);
        const struct source source = {cells.values + index_in(&cells, (int2)(0)),
                                      (int2)(cells.strides.x, 1), cells.first + (int2)(1, 0),
                                      cells.end - (int2)(1, 0)};
        const int axis = screen->axis, first = axis == 0 ? corner.x : axis == 1 ? corner.y : corner.z;
        const int end = min(first + (axis == 2 ? 8 : SIDE), screen->end_plane);
        for (int plane = max(first, screen->first_plane); plane < end; plane++) {
            if (axis < 2) {
                add_screen(block->columns + (plane - first) * (axis ? SIDE : 1), axis ? 1 : SIDE,
                           screen, &source, plane, axis ? corner.xz : corner.yz);
                continue;
            }
            union block slice; /* its first SIDE columns hold [x][y] */
            for (int x = 0; x < SIDE; x++)
                slice.columns[x] = 0;
            add_screen(slice.columns, 1, screen, &source, plane, corner.xy);
            for (int i = 0; i < SIDE * SIDE; i++)
                block->voxels[i / SIDE][i % SIDE][plane - first] +=
                    slice.voxels[0][i % SIDE][i / SIDE];
        }
    }
}

INLINE float8 values_above(global const float *plane, float3 voxel)
{
    const float4 p = load4(plane);
    return value_of(p, voxel) + p.z * EIGHT;
}

/* One view's weights of a voxel and the next seven along z. */
INLINE float8 weights_above(pose_ref pose, float3 voxel)
{
    const float8 magnifications = 1 / values_above(pose->depth, voxel);
    float8 weights = magnifications * magnifications;
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
        const float8 nearest =
            min(values_above(pose->edges[i], voxel), values_above(pose->edges[i + 1], voxel));
        weights *= min(max(magnifications * nearest, 0.0f), 1.0f);
    }
    return weights;
}

/* Most views see all of a block, and at one depth along z. Those take one division a column. */
INLINE void add_weights(union block *block, int3 corner, struct correction correction,
                        pose_ref poses)
{
    const float3 first = convert_float3(corner), reach = 0.5f * (float3)(SIDE - 1, SIDE - 1, 7);
    union block level; /* its first SIDE columns hold [y][x] */
    for (int y = 0; y < SIDE; y++)
        level.columns[y] = 0;
    for (pose_ref pose = poses + correction.first_step; pose < poses + correction.end_step; pose++) {
        const enum exposure exposure = exposure_of(pose, first + reach, reach);
        const float4 depth = load4(pose->depth);
        if (exposure == WHOLLY_SEEN && fabs(depth.z) < 1e-9f) {
            for (int y = 0; y < SIDE; y++) {
                const float8 depths = value_of(depth, first) + depth.y * y + depth.x * EIGHT;
                level.columns[y] += 1 / (depths * depths);
            }
        } else if (exposure != HIDDEN) {
            for (int i = 0; i < SIDE * SIDE; i++)
                block->columns[i] += weights_above(pose, first + (float3)(i % SIDE, i / SIDE, 0));
        }
    }
    for (int i = 0; i < SIDE * SIDE; i++)
        block->columns[i] += level.voxels[0][i / SIDE][i % SIDE];
}

/* A work-item takes SIDE x SIDE columns of eight voxels, and a group 8 of those along z. */
KERNEL void back(struct shape shape, struct batch batch, screen_ref screens, pose_ref poses,
                 struct correction correction, global float *scratch, global float *volume,
                 float scale, global half *packed)
{
    const int3 group = group_place();
    const int id = get_local_id(0), slice = (group.z * 8 + id % 8) * 8;
    const int3 corner = (int3)((group.x * (GROUP / 8) + id / 8) * SIDE, group.y * SIDE,
                               shape.first_slice + slice);
    if (corner.x >= shape.nx || slice >= shape.depth)
        return;
    union block sums, weights;
    for (int i = 0; i < SIDE * SIDE; i++)
        sums.columns[i] = weights.columns[i] = 0;
    add_screens(&sums, corner, batch, screens, scratch);
    if (correction.weighing != WEIGH_NOTHING)
        add_weights(&weights, corner, correction, poses);
    for (int y = 0; y < min(SIDE, shape.ny - corner.y); y++)
        for (int x = 0; x < min(SIDE, shape.nx - corner.x); x++) {
            global float *voxels = volume + voxel_index(&shape, corner.x + x, corner.y + y, corner.z);
            const float8 old = vload8(0, voxels), sum = sums.columns[y * SIDE + x],
                         weight = weights.columns[y * SIDE + x];
            const float8 values =
                (float8)(updated(correction, old.lo, terms_of(correction, sum.lo, weight.lo)),
                         updated(correction, old.hi, terms_of(correction, sum.hi, weight.hi)));
            vstore8(keep_within(values, EIGHT, 0, shape.depth - slice), 0, voxels);
        }
}
