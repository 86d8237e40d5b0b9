/* Between a view's image and its screens, in both directions. From the image, one pass resamples
 * along the lines q, which turns p into u, and another along the lines u, which turns q into v. The
 * weight between a pixel and a cell is the part of the pixel's tent that lies in the cell. Both
 * directions gather, and compute that weight from the same positions, so one is the other's
 * transpose. All kernels are bound by instruction issue. */

/* One pass of a screen, as its `maps` give it. */
struct mapping {
    int pass;
    float4 first, change;
    struct raster from;
};

INLINE struct mapping mapping_of(screen_ref screen, int pass, struct raster from)
{
    return (struct mapping){pass, load4(screen->maps[pass][0]), load4(screen->maps[pass][1]), from};
}

struct map {
    floats a, b, c, d;
};

INLINE struct map map_of(const struct mapping *mapping, ints line)
{
    const floats at = to_floats(line);
    return (struct map){fma(at, (floats)(mapping->change.x), (floats)(mapping->first.x)),
                        fma(at, (floats)(mapping->change.y), (floats)(mapping->first.y)),
                        fma(at, (floats)(mapping->change.z), (floats)(mapping->first.z)),
                        (floats)(mapping->first.w)};
}

/* What is past the horizon goes far away. */
#define HORIZON 1e-6f

INLINE floats pixel_at(const struct map *map, floats cell)
{
    return QUOTIENT(fma(map->b, cell, map->a), max(fma(map->d, cell, map->c), HORIZON));
}

/* Half the part of a tent of area 1 that lies between its middle and this distance from it. */
INLINE floats tent_to(floats distance)
{
    const floats x = saturated(fma(distance, (floats)(0.5f), (floats)(0.5f))) - 0.5f;
    return fma(-fabs(x), x, x);
}

/* Most sums have three terms. Those are loaded together, and any more one by one. */
#define SURE 3

/* The whole number at or below a position, but with SURE values of the lines from it on. */
INLINE ints floor_within(const struct lines *lines, floats position)
{
    const floats first = to_floats(lines->firsts);
    return lines->firsts +
           to_ints(max(min(position, to_floats(lines->ends - SURE)), first) - first);
}

INLINE floats cell_from_pixels(const struct mapping *mapping, int2 place)
{
    const ints line = lanes_at(place, !mapping->pass, BACK_AXIS);
    struct lines lines = lines_of(&mapping->from, mapping->pass, line);
    const struct map map = map_of(mapping, line);
    const floats cell = to_floats(lanes_at(place, mapping->pass, BACK_AXIS));
    const floats one = pixel_at(&map, cell - 0.5f), other = pixel_at(&map, cell + 0.5f);
    const floats low = min(one, other), high = max(one, other);
    const floats end = min(high + 1, to_floats(lines.ends));
    const ints first = floor_within(&lines, low);
    const bool in_line = mapping->pass == 0 && most_of(first) == -most_of(-first);
    floats sum = 0, pixel = to_floats(first);
    const ints at = lines.starts + first * lines.stride;
#pragma unroll
    for (int i = 0; i < SURE; i++, pixel += 1, lines.values += lines.stride)
        sum += (tent_to(high - pixel) - tent_to(low - pixel)) *
               fetch(lines.values, at, lines.firsts < lines.ends, in_line);
#pragma nounroll
    for (; any_of(pixel < end); pixel += 1, lines.values += lines.stride)
        sum += (tent_to(high - pixel) - tent_to(low - pixel)) *
               fetch(lines.values, at, pixel < end, in_line);
    return 2 * sum;
}

/* How far a sum over cells has come. */
struct reach {
    floats edge, distance, before; /* the latter two: from the pixel, and its tent up to there */
};

/* Moves on by a cell, and returns that cell's weight. */
INLINE floats next_cell(struct reach *reach, const struct map *map, floats pixel)
{
    const floats before = reach->before;
    reach->edge += 1;
    reach->distance = pixel_at(map, reach->edge) - pixel;
    reach->before = tent_to(reach->distance);
    return reach->before - before;
}

/* Where pixels fall as cells rise, both the map and the pixel are negated. */
INLINE floats pixel_from_cells(const struct mapping *mapping, int2 place)
{
    const ints line = lanes_at(place, !mapping->pass, 1);
    struct lines lines = lines_of(&mapping->from, mapping->pass, line);
    struct map map = map_of(mapping, line);
    const floats sense = map.b * map.c < map.a * map.d ? (floats)(-1) : (floats)(1);
    map.a *= sense, map.b *= sense;
    const floats pixel = sense * to_floats(lanes_at(place, mapping->pass, 1)), rim = pixel - 1;
    const ints first = floor_within(
        &lines, QUOTIENT(rim * map.c - map.a, max(map.b - rim * map.d, HORIZON)) + 0.5f);
    const bool in_line = mapping->pass == 0 && most_of(first) == -most_of(-first);
    const floats end = to_floats(lines.ends) - 0.5f;
    const ints at = lines.starts + first * lines.stride;
    struct reach reach = {to_floats(first) - 1.5f};
    next_cell(&reach, &map, pixel);
    floats sum = 0;
#pragma unroll
    for (int i = 0; i < SURE; i++, lines.values += lines.stride)
        sum += next_cell(&reach, &map, pixel) *
               fetch(lines.values, at, lines.firsts < lines.ends, in_line);
#pragma nounroll
    for (; any_of(reach.distance < 1 && reach.edge < end); lines.values += lines.stride) {
        const floats value =
            fetch(lines.values, at, reach.distance < 1 && reach.edge < end, in_line);
        sum += next_cell(&reach, &map, pixel) * value;
    }
    return 2 * sum;
}

/* The place in this round of an item whose lanes run along `axis`. */
INLINE int2 place_after(int2 place, int round, int axis)
{
    return place + (axis ? (int2)(round, 0) : (int2)(0, round));
}

KERNEL void image_to_halfway(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(2);
    const struct mapping mapping = mapping_of(
        screen, 0, raster_of(&poses[screen->pose].image, scratch + batch.images, BACK_AXIS));
    const struct raster to = raster_of(&screen->halfway, scratch + batch.halfway, BACK_AXIS);
    const int2 first = place_in(&to, BACK_AXIS, ROUNDS);
    for (int round = 0; round < ROUNDS && is_in(&to, first); round++) {
        const int2 place = place_after(first, round, BACK_AXIS);
        put_floats(cell_from_pixels(&mapping, place), to.values + index_in(&to, place));
    }
}

KERNEL void halfway_to_cells(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(2);
    const struct mapping mapping =
        mapping_of(screen, 1, raster_of(&screen->halfway, scratch + batch.halfway, BACK_AXIS));
    const struct raster to = raster_of(&screen->cells, scratch, BACK_AXIS);
    global stored *cells = (global stored *)scratch + (batch.cells + screen->cells.start);
    const int2 first = place_in(&to, BACK_AXIS, ROUNDS);
    for (int round = 0; round < ROUNDS && is_in(&to, first); round++) {
        const int2 place = place_after(first, round, BACK_AXIS);
        const floats sum = cell_from_pixels(&mapping, place);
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
    const struct mapping mapping =
        mapping_of(screen, 1, raster_of(&screen->cells, scratch + batch.cells, 1));
    const struct raster to = raster_of(&screen->halfway, scratch + batch.halfway, 1);
    const int2 first = place_in(&to, 1, ROUNDS);
    for (int round = 0; round < ROUNDS && is_in(&to, first); round++) {
        const int2 place = place_after(first, round, 1);
        put_floats(pixel_from_cells(&mapping, place), to.values + index_in(&to, place));
    }
}

/* Sums a view's screens. */
KERNEL void halfway_to_image(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens, float scale)
{
    pose_ref pose = poses + batch.first_pose + get_group_id(2);
    const struct raster to = raster_of(&pose->image, scratch + batch.images, 1);
    const int2 first = place_in(&to, 1, ROUNDS);
    if (!is_in(&to, first))
        return;
    floats sums[ROUNDS] = {0};
#pragma nounroll
    for (screen_ref screen = screens + pose->first_screen; screen < screens + pose->end_screen;
         screen++) {
        const struct mapping mapping =
            mapping_of(screen, 0, raster_of(&screen->halfway, scratch + batch.halfway, 1));
        UNROLL_SCALARS
        for (int round = 0; round < ROUNDS; round++)
            sums[round] += pixel_from_cells(&mapping, place_after(first, round, 1));
    }
    UNROLL_SCALARS
    for (int round = 0; round < ROUNDS; round++) {
        const int2 place = place_after(first, round, 1);
        put_floats(scale * sums[round] * ray_factor(pose, true, place, 1),
                   to.values + index_in(&to, place));
    }
}
