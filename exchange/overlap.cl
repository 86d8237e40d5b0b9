/* `pieces` is [sheet][neighbour], in slab order, and the slab itself is neighbour `self`. The host
 * defines NARROW, as in struct sharing. Both kernels are bound by memory. */

static position_t within(global const struct piece *piece, int line, int index)
{
    return (position_t)line * piece->pitch + (index - piece->first);
}

#if NARROW

/* The least of the group's values in x, and in y. */
static float2 group_least(float2 own, local float2 *room)
{
    const int item = get_local_id(0);
    room[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 1; i < 8; i++)
        own = fmin(own, room[item ^ i]);
    room[GROUP + item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 8; i < GROUP; i += 8)
        own = fmin(own, room[GROUP + (item ^ i)]);
    return own;
}

/* A group takes a line. Its last word may have 16 bits to spare. */
static void pack_line(global const float *values, int count, global float *line, local float2 *room)
{
    float2 ends = INFINITY;
    for (int i = get_local_id(0); i < count; i += GROUP)
        ends = fmin(ends, (float2)(values[i], -values[i]));
    ends = group_least(ends, room);
    const float step = fmax((-ends.y - ends.x) / 65535, FLT_MIN);
    for (int i = get_local_id(0); i < count + count % 2; i += GROUP)
        ((global ushort *)(line + 2))[i] =
            i < count ? convert_ushort_sat_rte((values[i] - ends.x) / step) : 0;
    if (get_local_id(0) == 0 && count > 0)
        vstore2((float2)(ends.x, step), 0, line);
}

#endif

static float value_of(global const float *line, int index)
{
    return NARROW ? fma(((global const ushort *)(line + 2))[index], line[1], line[0]) : line[index];
}

/* Gathers what a neighbour also holds into the message for it. A launch serves up to PARCELS. */
kernel void pack(global const struct piece *pieces, int neighbours, int self, int first_sheet,
                 int lines, global const float *values, struct parcel one, global float *message,
                 struct parcel two, global float *second, struct parcel three, global float *third)
{
    const int turn = get_global_id(2);
    const int neighbour = turn == 0 ? one.neighbour : turn == 1 ? two.neighbour : three.neighbour;
    message = turn == 0   ? message + one.start
              : turn == 1 ? second + two.start
                          : third + three.start;
    pieces += (first_sheet + get_global_id(1)) * neighbours;
    const int first = pieces[neighbour].first, count = pieces[neighbour].end - first;
    values += pieces[self].start;
    message += pieces[neighbour].start;
#if NARROW
    local float2 room[2 * GROUP];
    const int line = get_group_id(0);
    pack_line(values + within(pieces + self, line, first), count,
              message + within(pieces + neighbour, line, first), room);
#else
    const int item = get_global_id(0);
    if (item < count * lines)
        message[item] = values[within(pieces + self, item / count, first + item % count)];
#endif
}

/* A work-item takes one index of SUMMED_LINES neighbouring lines. */
kernel void sum(global const struct piece *pieces, int neighbours, int self, int first_sheet,
                int lines, global float *values, global const float *inbox)
{
    pieces += (first_sheet + get_global_id(1)) * neighbours;
    const int count = pieces[self].end - pieces[self].first, item = get_global_id(0);
    if (count == 0 || item / count * SUMMED_LINES >= lines)
        return;
    const int first = item / count * SUMMED_LINES, index = pieces[self].first + item % count;
    values += pieces[self].start;
    float totals[SUMMED_LINES] = {0};
    bool shared = false;
    for (global const struct piece *piece = pieces; piece < pieces + neighbours; piece++) {
        if (index < piece->first || index >= piece->end)
            continue;
        shared |= piece != pieces + self;
        for (int i = 0; i < SUMMED_LINES; i++) {
            const position_t start = (position_t)min(first + i, lines - 1) * piece->pitch;
            totals[i] += piece == pieces + self
                             ? values[start + index - piece->first]
                             : value_of(inbox + piece->received + start, index - piece->first);
        }
    }
    for (int i = 0; i < SUMMED_LINES; i++)
        if (shared && first + i < lines)
            values[within(pieces + self, first + i, index)] = totals[i];
}
