/* A work-item a word. Bound by the path under test. */

static uint pattern(uint seed, size_t word)
{
    return (seed + (uint)word) * 2654435761u;
}

kernel void write_pattern(global uint *message, long start, long count, uint seed)
{
    if (get_global_id(0) < count)
        message[start + get_global_id(0)] = pattern(seed, get_global_id(0));
}

kernel void check_pattern(global const uint *inbox, long start, long count, uint seed,
                          global int *wrong)
{
    if (get_global_id(0) < count &&
        inbox[start + get_global_id(0)] != pattern(seed, get_global_id(0)))
        atomic_or(wrong, 1);
}

/* Bound by arithmetic. The rare store only keeps the compiler from dropping the loop. */
kernel void keep_busy(int steps, global int *sink)
{
    uint value = (uint)get_global_id(0);
    for (int i = 0; i < steps; i++)
        value = pattern(value, value >> 15);
    if (value == 0)
        atomic_or(sink, 0);
}
