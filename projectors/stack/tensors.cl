/* What the stack's pair on tensor cores shares. The 2D projector is a sparse matrix, and the slices
 * are the columns that it multiplies. Warps compute small dense pieces of it in registers. The
 * values pass from memory through a ring of windows in local memory, whose bandwidth is the bound.
 */

#define TENSOR_KERNEL(items) kernel __attribute__((reqd_work_group_size(items, 1, 1)))

/* floor(value), kept from 0 to `most`. */
INLINE int floor_within(float value, int most)
{
    return clamp(as_int(raised_floor(value)), ROUNDER_BITS, ROUNDER_BITS + most) - ROUNDER_BITS;
}

/* Faster than a conversion, for a number that is small. */
INLINE float small_float(int whole)
{
    return as_float(whole + ROUNDER_BITS) - ROUNDER;
}

/* Groups start in the order of their first index. That counts `together` chunks of slices, and then
 * a place across the grid, so that the groups in flight share few slices in the cache but still
 * read memory in long runs. */
INLINE int chunk_of_group(int together)
{
    return (int)get_group_id(2) * together + (int)get_group_id(0) % together;
}
