/* `pieces` is [sheet][neighbour], in slab order, and the slab itself is neighbour `self`.
 * A work-item takes one value. Both kernels are bound by memory. */

static position_t within(global const struct piece *piece, int line, int index)
{
    return (position_t)line * piece->pitch + (index - piece->first);
}

/* Gathers what one neighbour also holds into the message for it. */
kernel void pack(global const struct piece *pieces, int neighbours, int self, int first_sheet,
                 int lines, global const float *values, int neighbour, position_t start,
                 global float *message)
{
    pieces += (first_sheet + get_global_id(1)) * neighbours;
    const int count = pieces[neighbour].end - pieces[neighbour].first, item = get_global_id(0);
    if (item >= count * lines)
        return;
    const int line = item / count, index = pieces[neighbour].first + item % count;
    message[start + pieces[neighbour].start + within(pieces + neighbour, line, index)] =
        values[pieces[self].start + within(pieces + self, line, index)];
}

kernel void sum(global const struct piece *pieces, int neighbours, int self, int first_sheet,
                int lines, global float *values, global const float *inbox)
{
    pieces += (first_sheet + get_global_id(1)) * neighbours;
    const int count = pieces[self].end - pieces[self].first, item = get_global_id(0);
    if (item >= count * lines)
        return;
    const int line = item / count, index = pieces[self].first + item % count;
    global float *own = values + pieces[self].start + within(pieces + self, line, index);
    float total = 0;
    bool shared = false;
    for (int i = 0; i < neighbours; i++)
        if (i == self) {
            total += *own;
        } else if (pieces[i].first <= index && index < pieces[i].end) {
            total += inbox[pieces[i].received + within(pieces + i, line, index)];
            shared = true;
        }
    if (shared)
        *own = total;
}
