/* The tensor cores and asynchronous copies of NVIDIA's GPUs, from compute capability 8.0.
 *
 * The 32 work-items of a warp must call a product together, and each holds a part of every matrix.
 * For the item with get_local_id(0) % 32 = 4 g + t:
 *   a, 16 x 16   pairs along a row, from (g, 2t), (g + 8, 2t), (g, 2t + 8) and (g + 8, 2t + 8)
 *   b, 16 x 8    pairs down a column, from (2t, g) and (2t + 8, g)
 *   c, 16 x 8    two neighbours along a row, from (g, 2t) and (g + 8, 2t)
 * In a product of depth 8, a and b have only the first half of their pairs.
 *
 * Each helper has a slow portable twin, so that a CPU can test a kernel's indexing. The twins pass
 * their parts through local memory, 24 bytes an item. A kernel declares that with TENSOR_ROOM, and
 * hands `tensor_room` to its functions under the same name. The twins hold barriers, so all items
 * of the group must call them together, unless WARPS_MAY_PART. */

#if PTX >= 80

#define WARPS_MAY_PART 1
#define TENSOR_ROOM(items) local uint *const tensor_room = 0
/* For a loop round a product. Unrolled, the twins' barriers would take minutes to compile. */
#define UNROLLED _Pragma("unroll")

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

/* Loads four 8 x 8 matrices of halves. Item 8 m + r names row r of matrix m, as 16 aligned bytes.
 * Each item gets of each matrix the pair down a column from (2t, g). */
INLINE uint4 load_transposed(local const uint4 *row)
{
    pair m0, m1, m2, m3;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m0), "=r"(m1), "=r"(m2), "=r"(m3)
                 : "r"((uint)(size_t)row)
                 : "memory");
    return (uint4)(m0, m1, m2, m3);
}

/* The weights of linear interpolation at two distances: max(0, 1 - |distance|). */
INLINE pair tents(float first, float second)
{
    pair both;
    asm("{.reg .b32 d; cvt.rn.f16x2.f32 d, %2, %1; abs.f16x2 d, d; sub.sat.f16x2 %0, %3, d;}"
        : "=r"(both)
        : "f"(first), "f"(second), "r"(0x3C003C00));
    return both;
}

/* Asks for a line of 128 bytes to be brought into the L2 cache. */
INLINE void prefetch_line(global const void *address)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* Starts to copy 16 aligned bytes. Unless `inside`, it reads nothing and writes zeros. */
INLINE void copy_start(local void *to, global const void *from, uint inside)
{
    asm volatile("{.reg .pred p; setp.eq.u32 p, %2, 0;"
                 "cp.async.cg.shared.global [%0], [%1], 16, p;}"
                 :
                 : "r"((uint)(size_t)to), "l"(from), "r"(inside)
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

#else

#define WARPS_MAY_PART 0
#define TENSOR_ROOM(items) local uint tensor_room[6 * (items)] __attribute__((aligned(16)))
#define UNROLLED _Pragma("nounroll")

INLINE float sum_of_products(float16 a, float16 b)
{
    const float16 terms = a * b;
    const float8 eight = terms.lo + terms.hi;
    return dot(eight.lo + eight.hi, (float4)(1));
}

/* A warp's room holds the rows of a, and then the columns of b. */
INLINE float4 twin_product(local uint *room, uint4 a, uint2 b, float4 c)
{
    const int item = get_local_id(0), g = item % 32 / 4, t = item % 4;
    room += item / 32 * 192;
    local uint *own = room + 8 * g + t;
    own[0] = a.x, own[64] = a.y, own[4] = a.z, own[68] = a.w, own[128] = b.x, own[132] = b.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    local const half *lines = (local const half *)room;
    const float16 upper = vload_half16(g, lines), lower = vload_half16(g + 8, lines);
    const float16 left = vload_half16(16 + 2 * t, lines), right = vload_half16(17 + 2 * t, lines);
    c += (float4)(sum_of_products(upper, left), sum_of_products(upper, right),
                  sum_of_products(lower, left), sum_of_products(lower, right));
    barrier(CLK_LOCAL_MEM_FENCE);
    return c;
}

INLINE uint2 twin_halves(local uint *room, uint4 a, uint2 b, uint2 c)
{
    const float4 sums = twin_product(room, a, b, (float4)(widen(c.x), widen(c.y)));
    return (uint2)(narrow(sums.lo), narrow(sums.hi));
}

INLINE uint4 twin_transposed(local uint *room, local const uint4 *row)
{
    const int item = get_local_id(0), g = item % 32 / 4, t = item % 4;
    room += item / 32 * 192;
    vstore4(*row, item % 32, room);
    barrier(CLK_LOCAL_MEM_FENCE);
    local const uint *own = room + 8 * t + g / 2;
    const uint4 upper = (uint4)(own[0], own[32], own[64], own[96]) >> 16 * (g % 2);
    const uint4 lower = (uint4)(own[4], own[36], own[68], own[100]) >> 16 * (g % 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    return (upper & 0xFFFF) | lower << 16;
}

#define mma_floats(a, b, c) twin_product(tensor_room, a, b, c)
#define mma_halves(a, b, c) twin_halves(tensor_room, a, b, c)
#define mma_halves_8(a, b, c) twin_halves(tensor_room, (uint4)(a, 0, 0), (uint2)(b, 0), c)
#define load_transposed(row) twin_transposed(tensor_room, row)

INLINE pair tents(float first, float second)
{
    return narrow(max(1 - fabs(widen(narrow((float2)(first, second)))), 0.0f));
}

INLINE void prefetch_line(global const void *address)
{
}

INLINE void copy_start(local void *to, global const void *from, uint inside)
{
    *(local uint4 *)to = inside ? *(global const uint4 *)from : (uint4)(0);
}

INLINE void copies_commit(void)
{
}

#define COPIES_WAIT(newest)

#endif

/* top - |distances|, clamped to between 0 and 1. */
INLINE pair pair_tent(pair distances, pair tops)
{
#if PTX >= 80
    asm("{.reg .b32 d; abs.f16x2 d, %1; sub.sat.f16x2 %0, %2, d;}"
        : "=r"(tops)
        : "r"(distances), "r"(tops));
    return tops;
#else
    return narrow(clamp(widen(tops) - fabs(widen(distances)), 0.0f, 1.0f));
#endif
}
