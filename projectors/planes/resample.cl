/* Between a view's rays and its screens, in both directions. From the rays, a filter along each
 * axis of the detector gives the image, and then two passes resample that: along the lines q, which
 * turns p into u, and along the lines u, which turns q into v. The weight between a pixel and a
 * cell is the part of the pixel's tent that lies in the cell. Both directions gather, and compute
 * that weight by the same operations, so one is the other's transpose.
 *
 * A work-item takes LANES neighbours along the axis that is contiguous in what it writes, on ROUNDS
 * lines. All kernels are bound by instruction issue. */

/* The contiguous axis on the way to a backprojection. On the way from a projection it is 1. */
#define BACK_AXIS (!HALVES)

#if PTX
#define QUOTIENT(a, b) ((a)*reciprocal(b))
#else
#define QUOTIENT(a, b) ((a) / (b))
#endif

#if LANES == 8

typedef float8 floats;
typedef int8 ints;
#define LANE ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
#define to_ints convert_int8
#define to_floats convert_float8
#define put_floats(values, at) (EIGHT_AT(at) = (values))
#define put_halves(values, at) vstore_half8(values, 0, at)

/* If `in_line`, the lanes' places follow each other. */
INLINE floats fetch(global const float *values, ints at, ints wanted, bool in_line)
{
    if (in_line && wanted.s0 && wanted.s7)
        return as_float8(as_int8(EIGHT_AT(values + at.s0)) & wanted);
    at &= wanted;
    const floats got = (floats)(values[at.s0], values[at.s1], values[at.s2], values[at.s3],
                                values[at.s4], values[at.s5], values[at.s6], values[at.s7]);
    return as_float8(as_int8(got) & wanted);
}

INLINE int most_of(ints values)
{
    const int4 four = max(values.lo, values.hi);
    return max(max(four.x, four.y), max(four.z, four.w));
}

#else

typedef float floats;
typedef int ints;
#define LANE 0
#define to_ints convert_int
#define to_floats convert_float
#define put_floats(values, at) (*(at) = (values))
#define put_halves(values, at) vstore_half(values, 0, at)

INLINE floats fetch(global const float *values, ints at, ints wanted, bool in_line)
{
    return wanted ? values[at] : 0;
}

INLINE int most_of(ints values)
{
    return values;
}

#endif

/* A region's values, with an axis that is contiguous. */
struct raster {
    global float *values;
    int2 first, end, strides;
};

INLINE struct raster raster_of(global const struct region *region, global float *base, int axis)
{
    const int2 first = vload2(0, region->first), end = vload2(0, region->end);
    return (struct raster){base + region->start, first, end,
                           axis ? (int2)(end.y - first.y, 1) : (int2)(1, end.x - first.x)};
}

INLINE struct raster band_of(view_ref view, pose_ref pose, int columns, global float *rays)
{
    const int2 first = (int2)(0, pose->first_row), end = (int2)(columns, pose->end_row);
    const int2 strides = (int2)(view->end_row - view->first_row, 1);
    rays += view->ray_offset + (pose->first_row - view->first_row);
    return pose->sideways ? (struct raster){rays, first.yx, end.yx, strides.yx}
                          : (struct raster){rays, first, end, strides};
}

INLINE int index_in(const struct raster *raster, int2 place)
{
    place = (place - raster->first) * raster->strides;
    return place.x + place.y;
}

/* Lines of a raster along one axis, one for each lane. */
struct lines {
    global const float *values;
    ints starts, firsts, ends; /* a line that misses the raster is empty */
    int stride;
};

INLINE struct lines lines_of(const struct raster *raster, int axis, ints line)
{
    const int2 first = axis ? raster->first.yx : raster->first;
    const int2 end = axis ? raster->end.yx : raster->end;
    const int2 strides = axis ? raster->strides.yx : raster->strides;
    return (struct lines){
        raster->values, (line - first.y) * strides.y - first.x * strides.x, (ints)(first.x),
        line >= first.y && line < end.y ? (ints)(end.x) : (ints)(first.x), strides.x};
}

/* A group takes a patch that is `wide` work-items across the contiguous axis. False if the item has
 * nothing to do in this round. */
INLINE bool find_place(int2 *place, const struct raster *raster, int axis, int wide, int round)
{
    const int id = get_local_id(0);
    const int2 offset =
        (int2)(((int)get_group_id(0) * wide + id % wide) * LANES,
               ((int)get_group_id(1) * ROUNDS + round) * (GROUP / wide) + id / wide);
    *place = raster->first + (axis ? offset.yx : offset);
    return place->x < raster->end.x && place->y < raster->end.y;
}

/* One coordinate of the lanes' places, when they run along `axis`. */
INLINE ints lanes_at(int2 place, int coordinate, int axis)
{
    return (coordinate ? place.y : place.x) + (coordinate == axis ? LANE : (ints)(0));
}

/* ---- The filter ---- */

INLINE floats value_at(const struct lines *lines, ints position, bool in_line)
{
    const floats value = fetch(lines->values, lines->starts + position * lines->stride,
                               position >= lines->firsts && position < lines->ends, in_line);
    return value == value ? value : (floats)(0); /* NaN is a ray that is left out */
}

INLINE floats filtered(const struct raster *from, pose_ref pose, filters_ref filters, int rule,
                       int along, int2 place, int axis)
{
    const struct lines lines = lines_of(from, along, lanes_at(place, !along, axis));
    const ints middle = lanes_at(place, along, axis);
    const bool in_line = (axis ? from->strides.y : from->strides.x) == 1;
    global const float *taps = filters[pose->step].taps[rule][along];
    floats sum = taps[0] * value_at(&lines, middle, in_line);
#pragma nounroll
    for (int i = 1; i <= pose->radii[along]; i++)
        sum += taps[i] *
               (value_at(&lines, middle - i, in_line) + value_at(&lines, middle + i, in_line));
    return sum;
}

/* For the matched pair, a ray's length from plane to plane. Otherwise the factor that makes a cell
 * the mean of its pixels, times its magnification squared. */
INLINE floats ray_factor(pose_ref pose, bool matched, int2 place, int axis)
{
    const floats p = to_floats(lanes_at(place, 0, axis)), q = to_floats(lanes_at(place, 1, axis));
    const float4 corner = load4(pose->directions[0]), per_p = load4(pose->directions[1]),
                 per_q = load4(pose->directions[2]);
    const floats x = corner.x + p * per_p.x + q * per_q.x, y = corner.y + p * per_p.y + q * per_q.y,
                 z = corner.z + p * per_p.z + q * per_q.z;
    const floats length = sqrt(x * x + y * y + z * z);
    const floats across = fabs(pose->axis == 0 ? x : pose->axis == 1 ? y : z);
    return (matched ? length : (floats)(pose->tube)) / max(across, 1e-3f * length);
}

/* The filter's first half: along q from the rays or, unless `from_rays`, from the image. */
KERNEL void filter_lines(struct batch batch, pose_ref poses, global float *scratch,
                         filters_ref filters, int rule, int from_rays, view_ref views, int columns,
                         global float *rays, offset_t start)
{
    pose_ref pose = poses + batch.first_pose + get_group_id(2);
    const struct raster to = raster_of(&pose->image, scratch + batch.filtered, 1);
    const struct raster from = from_rays ? band_of(views + pose->step, pose, columns, rays + start)
                                         : raster_of(&pose->image, scratch + batch.images, 1);
    int2 place;
    for (int round = 0; round < ROUNDS && find_place(&place, &to, 1, WIDE, round); round++)
        put_floats(filtered(&from, pose, filters, rule, 1, place, 1),
                   to.values + index_in(&to, place));
}

/* Its second half, along p. The patches are narrow, since this may turn the image over. */
KERNEL void filter_to_image(struct batch batch, pose_ref poses, global float *scratch,
                            filters_ref filters, int rule, float scale)
{
    pose_ref pose = poses + batch.first_pose + get_group_id(2);
    const struct raster from = raster_of(&pose->image, scratch + batch.filtered, 1);
    const struct raster to = raster_of(&pose->image, scratch + batch.images, BACK_AXIS);
    int2 place;
    for (int round = 0; round < ROUNDS && find_place(&place, &to, BACK_AXIS, NARROW, round);
         round++)
        put_floats(scale * filtered(&from, pose, filters, rule, 0, place, BACK_AXIS) *
                       ray_factor(pose, rule == RULE_SUM, place, BACK_AXIS),
                   to.values + index_in(&to, place));
}

KERNEL void filter_to_rays(struct batch batch, pose_ref poses, global float *scratch,
                           filters_ref filters, view_ref views, int columns, global float *rays)
{
    pose_ref pose = poses + batch.first_pose + get_group_id(2);
    const struct raster from = raster_of(&pose->image, scratch + batch.filtered, 1);
    const struct raster to = band_of(views + pose->step, pose, columns, rays);
    int2 place;
    for (int round = 0; round < ROUNDS && find_place(&place, &to, 1, WIDE, round); round++) {
        const union {
            floats all;
            float each[LANES];
        } sums = {filtered(&from, pose, filters, RULE_SUM, 0, place, 1)};
        for (int lane = 0; lane < min(LANES, to.end.y - place.y); lane++)
            to.values[index_in(&to, place + (int2)(0, lane))] = sums.each[lane];
    }
}

/* ---- Resampling ---- */

struct map {
    floats a, b, c, d;
};

INLINE struct map map_of(screen_ref screen, int pass, ints line)
{
    const float4 first = load4(screen->maps[pass][0]), change = load4(screen->maps[pass][1]);
    const floats at = to_floats(line);
    return (struct map){fma(at, (floats)(change.x), (floats)(first.x)),
                        fma(at, (floats)(change.y), (floats)(first.y)),
                        fma(at, (floats)(change.z), (floats)(first.z)), (floats)(first.w)};
}

/* What is past the horizon goes far away. */
#define HORIZON 1e-6f

INLINE floats pixel_at(const struct map *map, floats cell)
{
    return QUOTIENT(fma(map->b, cell, map->a), max(fma(map->d, cell, map->c), HORIZON));
}

/* The part of a tent of area 1 that lies between its middle and this distance from it. */
INLINE floats tent_to(floats distance)
{
    distance = min(max(distance, -1.0f), 1.0f);
    return distance * fma(fabs(distance), (floats)(-0.5f), (floats)(1));
}

/* The whole number at or below a position, but within the lines. */
INLINE ints floor_within(const struct lines *lines, floats position)
{
    const floats first = to_floats(lines->firsts);
    return lines->firsts + to_ints(min(max(position, first), to_floats(lines->ends)) - first);
}

INLINE floats cell_from_pixels(screen_ref screen, int pass, const struct raster *from, int2 place)
{
    const ints line = lanes_at(place, !pass, BACK_AXIS);
    const struct lines lines = lines_of(from, pass, line);
    const struct map map = map_of(screen, pass, line);
    const floats cell = to_floats(lanes_at(place, pass, BACK_AXIS));
    const floats one = pixel_at(&map, cell - 0.5f), other = pixel_at(&map, cell + 0.5f);
    const floats low = min(one, other), high = max(one, other);
    const ints first = floor_within(&lines, low), count = floor_within(&lines, high + 2) - first;
    floats sum = 0, pixel = to_floats(first);
    ints at = lines.starts + first * lines.stride;
    const bool in_line = pass == 0 && most_of(first) == -most_of(-first);
#pragma nounroll
    for (int i = 0, most = most_of(count); i < most; i++, pixel += 1, at += lines.stride)
        sum += (tent_to(high - pixel) - tent_to(low - pixel)) *
               fetch(lines.values, at, i < count, in_line);
    return sum;
}

INLINE floats pixel_from_cells(screen_ref screen, int pass, const struct raster *from, int2 place)
{
    const ints line = lanes_at(place, !pass, 1);
    const struct lines lines = lines_of(from, pass, line);
    const struct map map = map_of(screen, pass, line);
    const floats pixel = to_floats(lanes_at(place, pass, 1));
    const floats sense = map.b * map.c < map.a * map.d ? (floats)(-1) : (floats)(1);
    floats ends[2];
    for (int i = 0; i < 2; i++) {
        const floats rim = pixel + (2 * i - 1) * sense;
        ends[i] =
            QUOTIENT(sense * (rim * map.c - map.a), max(sense * (map.b - rim * map.d), HORIZON));
    }
    const ints first = floor_within(&lines, ends[0] + 0.5f);
    const ints count = floor_within(&lines, ends[1] + 1.5f) - first;
    floats sum = 0, edge = to_floats(first) - 0.5f, before = tent_to(pixel_at(&map, edge) - pixel);
    ints at = lines.starts + first * lines.stride;
    const bool in_line = pass == 0 && most_of(first) == -most_of(-first);
#pragma nounroll
    for (int i = 0, most = most_of(count); i < most; i++, at += lines.stride) {
        edge += 1;
        const floats after = tent_to(pixel_at(&map, edge) - pixel);
        sum += fabs(after - before) * fetch(lines.values, at, i < count, in_line);
        before = after;
    }
    return sum;
}

KERNEL void image_to_halfway(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(2);
    const struct raster from =
        raster_of(&poses[screen->pose].image, scratch + batch.images, BACK_AXIS);
    const struct raster to = raster_of(&screen->halfway, scratch + batch.halfway, BACK_AXIS);
    int2 place;
    for (int round = 0; round < ROUNDS && find_place(&place, &to, BACK_AXIS, WIDE, round); round++)
        put_floats(cell_from_pixels(screen, 0, &from, place), to.values + index_in(&to, place));
}

KERNEL void halfway_to_cells(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(2);
    const struct raster from = raster_of(&screen->halfway, scratch + batch.halfway, BACK_AXIS);
    const struct raster to = raster_of(&screen->cells, scratch, BACK_AXIS);
    global stored *cells = (global stored *)scratch + (batch.cells + screen->cells.start);
    int2 place;
    for (int round = 0; round < ROUNDS && find_place(&place, &to, BACK_AXIS, WIDE, round);
         round++) {
        const floats sum = cell_from_pixels(screen, 1, &from, place);
#if HALVES
        put_halves(FIT_HALF(sum), cells + index_in(&to, place));
#else
        put_floats(sum, cells + index_in(&to, place));
#endif
    }
}

KERNEL void cells_to_halfway(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(2);
    const struct raster from = raster_of(&screen->cells, scratch + batch.cells, 1);
    const struct raster to = raster_of(&screen->halfway, scratch + batch.halfway, 1);
    int2 place;
    for (int round = 0; round < ROUNDS && find_place(&place, &to, 1, WIDE, round); round++)
        put_floats(pixel_from_cells(screen, 1, &from, place), to.values + index_in(&to, place));
}

/* Sums a view's screens. */
KERNEL void halfway_to_image(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens, float scale)
{
    pose_ref pose = poses + batch.first_pose + get_group_id(2);
    const struct raster to = raster_of(&pose->image, scratch + batch.images, 1);
    int2 place;
    for (int round = 0; round < ROUNDS && find_place(&place, &to, 1, WIDE, round); round++) {
        floats sum = 0;
        for (screen_ref screen = screens + pose->first_screen; screen < screens + pose->end_screen;
             screen++) {
            const struct raster from = raster_of(&screen->halfway, scratch + batch.halfway, 1);
            sum += pixel_from_cells(screen, 0, &from, place);
        }
        put_floats(scale * sum * ray_factor(pose, true, place, 1),
                   to.values + index_in(&to, place));
    }
}
