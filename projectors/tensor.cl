/* The tensor cores and asynchronous copies of NVIDIA's GPUs, from compute capability 8.0.
 *
 * The 32 work-items of a warp must call a product together, and each holds a part of every matrix.
 * For the item with get_local_id(0) % 32 = 4 g + t:
 *   a, 16 x 16   pairs along a row, from (g, 2t), (g + 8, 2t), (g, 2t + 8) and (g + 8, 2t + 8)
 *   b, 16 x 8    pairs down a column, from (2t, g) and (2t + 8, g)
 *   c, 16 x 8    two neighbours along a row, from (g, 2t) and (g + 8, 2t)
 * In a product of depth 8, a and b have only the first half of their pairs. */

#if PTX >= 80

/* a b + c, summed in floats. */
INLINE float4 mma_floats(uint4 a, uint2 b, float4 c)
{
    float c0 = c.x, c1 = c.y, c2 = c.z, c3 = c.w;
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return (float4)(c0, c1, c2, c3);
}

/* a b + c, summed in halves. */
INLINE uint2 mma_halves(uint4 a, uint2 b, uint2 c)
{
    pair c0 = c.x, c1 = c.y;
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 "
                 "{%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
                 : "+r"(c0), "+r"(c1)
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
    return (uint2)(c0, c1);
}

/* The same, of depth 8. */
INLINE uint2 mma_halves_8(uint2 a, pair b, uint2 c)
{
    pair c0 = c.x, c1 = c.y;
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 "
                 "{%0, %1}, {%2, %3}, {%4}, {%0, %1};"
                 : "+r"(c0), "+r"(c1)
                 : "r"(a.x), "r"(a.y), "r"(b));
    return (uint2)(c0, c1);
}

/* Starts to copy 16 aligned bytes. Unless `inside`, it reads nothing and writes zeros. */
INLINE void copy_start(local void *to, global const void *from, bool inside)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"((uint)(size_t)to), "l"(from), "r"(inside ? 16 : 0)
                 : "memory");
}

/* Makes one batch of the copies that this item has started since the last. It may be empty. */
INLINE void copies_commit(void)
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

/* Waits for all of this item's batches but the `newest`, which must be a constant. Other items see
 * the bytes only after a barrier. */
#define COPIES_WAIT(newest) asm volatile("cp.async.wait_group %0;" ::"n"(newest) : "memory")

#endif
