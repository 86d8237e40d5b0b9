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
    return QUOTIENT(fma(map->b, cell, map->a), fmax(fma(map->d, cell, map->c), HORIZON));
}

/* Half the part of a tent of area 1 that lies between its middle and a point. The tent goes from 0
 * to 1 on the point's scale. */
INLINE floats tent_to(floats point)
{
    const floats x = saturated(point) - 0.5f;
    return fma(-fabs(x), x, x);
}

/* A work-item has a sum in each of ROUNDS rounds, at neighbouring places. */
#define EACH_ROUND(round) UNROLL_SCALARS for (int round = 0; round < ROUNDS; round++)

/* The place in this round of an item whose lanes run along `axis`. */
INLINE int2 place_after(int2 place, int round, int axis)
{
    return place + (axis ? (int2)(round, 0) : (int2)(0, round));
}

/* Each sum takes `count` neighbours on its line, from firsts[round] on. The sums advance together,
 * a term at a time, so that their loads overlap and the work-items stay in step. */
struct terms {
    global const float *values;
    int stride, count;
    ints firsts[ROUNDS], places[ROUNDS];
    ints wanted[ROUNDS];  /* whether the line exists */
    bool in_line[ROUNDS]; /* whether two loads of eight hold all lanes' terms, and stay in bounds */
};

/* The whole number at or below a position, but at most 1 beyond either end of the lines. */
INLINE ints floor_near(const struct mapping *mapping, floats position)
{
    const struct raster *from = &mapping->from;
    const float low = (mapping->pass ? from->first.y : from->first.x) - 1,
                high = mapping->pass ? from->end.y : from->end.x;
    return whole_below(fmin(fmax(position, low), high));
}

/* The `firsts` have been set, and the sums need at most `most` terms. Some start earlier, so as to
 * stay on their lines. Only an image has lines that its screens' regions lack. */
INLINE void place_terms(struct terms *terms, const struct mapping *mapping, int2 place, int axis,
                        ints most, bool to_image)
{
    const struct raster *from = &mapping->from;
    const int first = mapping->pass ? from->first.y : from->first.x,
              end = mapping->pass ? from->end.y : from->end.x;
    terms->values = from->values;
    terms->count = min(most_of(most), end - first);
    EACH_ROUND (round) {
        const struct lines lines = lines_of(
            from, mapping->pass, lanes_at(place_after(place, round, axis), !mapping->pass, axis));
        const ints own = max(min(terms->firsts[round], (ints)(end - terms->count)), (ints)(first));
        terms->stride = lines.stride;
        terms->firsts[round] = own;
        terms->places[round] = lines.starts + own * lines.stride;
        terms->wanted[round] = lines.firsts < lines.ends || (ints)(!to_image);
        terms->in_line[round] =
            are_in_two_lines(terms->places[round]) &&
            (mapping->pass
                 ? LAST_LANE(own) - 7 >= first && FIRST_LANE(own) + 7 + terms->count <= end
                 : FIRST_LANE(terms->wanted[round]) && LAST_LANE(terms->wanted[round]));
    }
}

INLINE floats next_term(const struct terms *terms, int round)
{
    return fetch_near(terms->values, terms->places[round], terms->wanted[round],
                      terms->in_line[round]);
}

/* Adds half of each cell's value. */
INLINE void add_pixels(floats sums[ROUNDS], const struct mapping *mapping, int2 first)
{
    struct terms terms;
    floats ones[ROUNDS], others[ROUNDS];
    ints most = 0;
    EACH_ROUND (round) {
        const int2 place = place_after(first, round, BACK_AXIS);
        const struct map map = map_of(mapping, lanes_at(place, !mapping->pass, BACK_AXIS));
        const ints cell = lanes_at(place, mapping->pass, BACK_AXIS);
        ones[round] = pixel_at(&map, to_floats(cell) - 0.5f);
        others[round] = pixel_at(&map, to_floats(cell + 1) - 0.5f);
        const ints one = floor_near(mapping, ones[round]),
                   other = floor_near(mapping, others[round]);
        terms.firsts[round] = min(one, other);
        most = max(most, max(one, other) - min(one, other));
    }
    place_terms(&terms, mapping, first, BACK_AXIS, most + 2, false);
    EACH_ROUND (round) {
        ones[round] -= to_floats(terms.firsts[round]);
        others[round] -= to_floats(terms.firsts[round]);
    }
    float shift = 0.5f;
#pragma nounroll
    for (; terms.count > 0; terms.count--, terms.values += terms.stride, shift -= 0.5f)
        EACH_ROUND (round)
            sums[round] +=
                fabs(tent_to(0.5f * ones[round] + shift) - tent_to(0.5f * others[round] + shift)) *
                next_term(&terms, round);
}

/* The cell that holds this position on the detector: the inverse of pixel_at. */
INLINE ints cell_at(const struct mapping *mapping, const struct map *map, floats pixel)
{
    const floats cell = QUOTIENT(pixel * map->c - map->a, fmax(map->b - pixel * map->d, HORIZON));
    return floor_near(mapping, cell + 0.5f);
}

/* Unrolled, the layers' loads overlap. With more rounds, that would take too many registers. */
#if ROUNDS <= 4
#define EACH_LATER_LAYER(layer, count)                                                             \
    UNROLL_SCALARS for (int layer = 1; layer < MOST_LAYERS; layer++) if (layer < (count))
#else
#define EACH_LATER_LAYER(layer, count)                                                             \
    _Pragma("nounroll") for (int layer = 1; layer < (count); layer++)
#endif

/* Each sum's next term, added up over `layers` that lie `stride` apart. */
INLINE void next_terms(floats values[ROUNDS], const struct terms *terms, int layers, int stride)
{
    EACH_ROUND (round)
        values[round] = next_term(terms, round);
#if HALVES
    EACH_LATER_LAYER (layer, layers)
        EACH_ROUND (round)
            values[round] += (terms->values + layer * stride)[terms->places[round]];
#endif
}

/* Adds half of each pixel's value. Where pixels fall as cells rise, both the map and the pixels are
 * negated. */
INLINE void add_cells(floats sums[ROUNDS], const struct mapping *mapping, int2 first, int layers,
                      int layer_stride)
{
    struct terms terms;
    struct map maps[ROUNDS];
    floats shifts[ROUNDS], edges[ROUNDS], befores[ROUNDS];
    ints most = 0;
    EACH_ROUND (round) {
        const int2 place = place_after(first, round, 1);
        struct map map = map_of(mapping, lanes_at(place, !mapping->pass, 1));
        const floats sense = map.b * map.c < map.a * map.d ? (floats)(-1) : (floats)(1);
        map.a *= sense, map.b *= sense;
        const floats pixel = sense * to_floats(lanes_at(place, mapping->pass, 1));
        maps[round] = map;
        shifts[round] = 0.5f - 0.5f * pixel;
        terms.firsts[round] = cell_at(mapping, &map, pixel - 1);
        most = max(most, cell_at(mapping, &map, pixel + 1) - terms.firsts[round]);
    }
    place_terms(&terms, mapping, first, 1, most + 1, mapping->pass == 0);
    EACH_ROUND (round) {
        edges[round] = to_floats(terms.firsts[round]) - 0.5f;
        befores[round] =
            tent_to(fma(pixel_at(maps + round, edges[round]), (floats)(0.5f), shifts[round]));
    }
#pragma nounroll
    for (; terms.count > 0; terms.count--, terms.values += terms.stride) {
        floats values[ROUNDS];
        next_terms(values, &terms, layers, layer_stride);
        EACH_ROUND (round) {
            const floats before = befores[round];
            edges[round] += 1;
            befores[round] =
                tent_to(fma(pixel_at(maps + round, edges[round]), (floats)(0.5f), shifts[round]));
            sums[round] += (befores[round] - before) * values[round];
        }
    }
}

KERNEL void image_to_halfway(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(2);
    const struct mapping mapping = mapping_of(
        screen, 0, raster_of(&poses[screen->pose].image, scratch + batch.images, BACK_AXIS));
    const struct raster to = raster_of(&screen->halfway, scratch + batch.halfway, BACK_AXIS);
    const int2 first = place_in(&to, BACK_AXIS, ROUNDS);
    if (!is_in(&to, first))
        return;
    floats sums[ROUNDS] = {0};
    add_pixels(sums, &mapping, first);
    EACH_ROUND (round)
        put_floats(sums[round], to.values + index_in(&to, place_after(first, round, BACK_AXIS)));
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
    if (!is_in(&to, first))
        return;
    floats sums[ROUNDS] = {0};
    add_pixels(sums, &mapping, first);
    EACH_ROUND (round) {
        global stored *cell = cells + index_in(&to, place_after(first, round, BACK_AXIS));
#if HALVES
        put_halves(fmin(fmax(4 * sums[round], -LARGEST_HALF), LARGEST_HALF), cell);
#else
        put_floats(4 * sums[round], cell);
#endif
    }
}

KERNEL void cells_to_halfway(struct batch batch, pose_ref poses, global float *scratch,
                             screen_ref screens, struct forward_pass pass)
{
    screen_ref screen = screens + batch.first_screen + get_group_id(2);
    const struct mapping mapping =
        mapping_of(screen, 1, raster_of(&screen->cells, scratch + batch.cells, 1));
    const struct raster to = raster_of(&screen->halfway, scratch + batch.halfway, 1);
    const int2 first = place_in(&to, 1, ROUNDS);
    if (!is_in(&to, first))
        return;
    floats sums[ROUNDS] = {0};
    if (HALVES && pass.layers > 1)
        add_cells(sums, &mapping, first, count_layers(screen, &pass), pass.layer_stride);
    else
        add_cells(sums, &mapping, first, 1, 0);
    EACH_ROUND (round)
        put_floats(sums[round], to.values + index_in(&to, place_after(first, round, 1)));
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
        if (first.y + LANES > mapping.from.first.y && first.y < mapping.from.end.y)
            add_cells(sums, &mapping, first, 1, 0);
    }
    EACH_ROUND (round) {
        const int2 place = place_after(first, round, 1);
        put_floats(4 * scale * sums[round] * ray_factor(pose, true, place, 1),
                   to.values + index_in(&to, place));
    }
}
