/* The inner step of forward.cl and back.cl: a window of halves in local memory is scaled, shifted
 * and added to a tile of sums. The weights are those of floats.cl. A pair of coordinates is first
 * along the window's lines, and then across them.
 *
 * The step comes in two forms, which deal out a tile's sums in different ways. Each defines:
 *   SUMS                how many a work-item has in each of its SHARES
 *   SHARE_LENGTH        the outputs of a share along the lines
 *   forward_corner(s)   where the item's share s starts in a forward tile
 *   back_corner(s)      the same in a plane of a back tile, and then that plane
 *   first_sum()         where its first sum lies from that corner
 *   sum_offset(i)       where sum i lies from the first; each two are on neighbouring lines */

/* A CPU only tests these kernels, and would take minutes to compile them unrolled. */
#if ON_CPU
#define UNROLL _Pragma("nounroll")
#else
#define UNROLL _Pragma("unroll")
#endif

/* NVIDIA's compiler ignores the host's limit on registers if it is told the size of the groups. */
#if LIMITS_REGISTERS
#define TILE_KERNEL(items) kernel
#else
#define TILE_KERNEL(items) kernel __attribute__((reqd_work_group_size(items, 1, 1)))
#endif

/* How a tile lies in a window: its corner is at `at`, and each step from there moves by `scale`. A
 * weight is a trapezoid of the distance. Distances times `step` give its sides a slope of 1, and
 * they would meet at `top`. One work-item finds all this, for the many that use it. */
struct sight {
    float2 at;
    float scale, gain, step, top;
    uint start;  /* the pair in the ring of windows from which `at` counts */
    uint useful; /* in a projection, a bit for each 8 outputs along the lines that get anything */
} __attribute__((aligned(16)));

/* The top is rounded to a half. */
INLINE struct sight sight_of(float2 at, float scale, float gain)
{
    const float top = fma(0.5f, max(scale, reciprocal(scale)), 8192.5f) - 8192;
    const float step = top * reciprocal(fma(0.5f, scale, 0.5f));
    return (struct sight){at, scale, TENSORS ? gain * reciprocal(step * step) : gain, step, top};
}

/* The first input that a run of outputs reaches, if the first of them lies at `at`. The inputs are
 * counted so that they keep step with the outputs, of which the last is `last`. */
INLINE int first_input(float at, float scale, int last)
{
    const float lowest = fma(-0.5f, scale, at) + min(0.5f, fma(last, scale, 0.5f - last));
    return as_int(raised_floor(lowest)) - ROUNDER_BITS;
}

/* The outputs of a tile lie on 64 lines, and need this many of its window. */
#define TILE_LINES 74
#define USED_LINES 72 /* the others get weights of 0, and need only be finite */

#if TENSORS

/* A warp's share is 16 outputs on each of 64 lines, as two products of banded matrices. */
#define SHARES 2
#define SUMS 32
#define SHARE_LENGTH 16
#define WINDOW_ROOM TENSOR_ROOM

INLINE int2 forward_corner(int share)
{
    return (int2)(((uint)get_local_id(0) / 32 * SHARES + share) * 16, 0);
}

INLINE int3 back_corner(int share)
{
    return (int3)(0, 0, (uint)get_local_id(0) / 32 * SHARES + share);
}

INLINE int2 first_sum(void)
{
    const uint item = get_local_id(0);
    return (int2)(item % 32 / 4, item % 4 * 2);
}

INLINE int2 sum_offset(int i)
{
    return (int2)(i % 4 / 2 * 8, i / 4 * 8 + i % 2);
}

/* The weights of two neighbouring inputs, which are `step` apart. */
INLINE pair near_weights(float distance, float step, float top, float gain)
{
    return narrow(gain *
                  (float2)(saturate(top - fabs(distance)), saturate(top - fabs(distance - step))));
}

/* The product along 8 lines, of 24 inputs each. Item t of a line's four supplies the inputs from 4t
 * to 4t + 3, which is one load, and then 16 + 2t and the next. */
INLINE uint2 along_lines(uint4 near, uint2 far, local const pair *line, int t,
                         local uint *tensor_room)
{
    return mma_halves_8(far, line[8 - t], mma_halves(near, *(local const uint2 *)line, (uint2)(0)));
}

/* The window's lines are `pitch` pairs long. Each product across them takes two blocks of 8 lines,
 * which take turns in the two halves of `blocks`. A block's even lines come before its odd ones,
 * which puts the loads of each half of a warp on different banks. */
INLINE void add_window(float *sums, local const pair *ring, int pitch, struct sight sight,
                       int2 corner, local uint *tensor_room)
{
    const uint g = get_local_id(0) % 32 / 4, t = get_local_id(0) % 4;
    const float step = sight.step, top = sight.top, gain = sight.gain, stride = step * sight.scale;
    const float at = fma(corner.x, sight.scale, sight.at.x);
    const int raised = as_int(raised_floor(at + fma(-0.5f, sight.scale, 0.5f))) & ~3;
    const float upper = fma(g, stride, step * (at - (as_float(raised) - (ROUNDER - 4.0f * t))));
    const float lower = fma(8, stride, upper);
    const uint4 near =
        (uint4)(near_weights(upper, step, top, gain), near_weights(lower, step, top, gain),
                near_weights(fma(-2, step, upper), step, top, gain),
                near_weights(fma(-2, step, lower), step, top, gain));
    const pair zero = as_uint(top) >> 31; /* as a constant, it would be set anew for each product */
    const uint2 far = (uint2)(zero, near_weights(fma(2.0f * t - 16, step, lower), step, top, gain));

    /* The distances across are found in halves, from the middle of each four blocks. */
    const float across = fma(g, stride, step * (sight.at.y - (t % 2 * 4 + t / 2)));
    const float drift = 8 * (stride - step);
    const pair drifts = twice(drift), tops = twice(top);
    local const pair *line =
        ring + ((g % 4 * 2 + g / 4) * pitch + 2 * t) + (sight.start + (raised - ROUNDER_BITS >> 1));
    uint4 blocks;
    blocks.lo = along_lines(near, far, line, t, tensor_room);
    UNROLL
    for (int block = 0; block < 8; block++) {
        line += 8 * pitch;
        const uint2 next = along_lines(near, far, line, t, tensor_room);
        blocks = block % 2 ? (uint4)(next, blocks.hi) : (uint4)(blocks.lo, next);
        const float middle = fma(block / 4 * 4 + 1.5f, drift, across);
        const pair offset = block % 4 == 0   ? 0xBE00BE00 /* -1.5 */
                            : block % 4 == 1 ? 0xB800B800 /* -0.5 */
                            : block % 4 == 2 ? 0x38003800
                                             : 0x3E003E00;
        const pair first = narrow((float2)(middle, fma(-2, step, middle))),
                   second = narrow((float2)(fma(-8, step, middle), fma(-10, step, middle)));
        const uint2 weights = (uint2)(pair_tent(pair_fma(drifts, offset, first), tops),
                                      pair_tent(pair_fma(drifts, offset, second), tops));
        vstore4(mma_floats(blocks, block % 2 ? weights.yx : weights, vload4(block, sums)), block,
                sums);
    }
}

#else

/* A work-item takes 8 outputs on each of 8 lines. */
#define SHARES 1
#define SUMS 64
#define SHARE_LENGTH 8
#define WINDOW_ROOM(items) local uint *const tensor_room = 0

INLINE int2 forward_corner(int share)
{
    const uint item = get_local_id(0);
    return 8 * (int2)(item % (FORWARD_TALL / 8), item / (FORWARD_TALL / 8));
}

INLINE int3 back_corner(int share)
{
    const uint item = get_local_id(0);
    return (int3)(item % 2 * 8, item / 32 * 8, item / 2 % 16);
}

INLINE int2 first_sum(void)
{
    return 0;
}

INLINE int2 sum_offset(int i)
{
    return (int2)(i / 8, i % 8);
}

/* Output i's weights for the inputs i, i + 1 and i + 2, divided by the scale. */
INLINE float3 taps_of(float at, float scale, int i)
{
    const float inverse = reciprocal(scale), drift = 1 - inverse;
    const float low = saturate(fma(-i, drift, fma(0.5f - at, inverse, 0.5f)));
    const float high = saturate(fma(i, drift, fma(at - 1.5f, inverse, 0.5f)));
    return (float3)(low, 1 - low - high, high);
}

INLINE void add_window(float *sums, local const pair *ring, int pitch, struct sight sight,
                       int2 corner, local uint *tensor_room)
{
    sight.at += sight.scale * convert_float2(corner);
    const int2 first = (int2)(first_input(sight.at.x, sight.scale, 7),
                              max(first_input(sight.at.y, sight.scale, 7), 0));
    const float2 at = sight.at - convert_float2(first);
    float3 along[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        along[i] = sight.gain * sight.scale * sight.scale * taps_of(at.x, sight.scale, i);
    local const pair *line = ring + (sight.start + first.y * pitch + (first.x >> 1));
    UNROLL
    for (int k = 0; k < 10; k++, line += pitch) {
        float inputs[10];
        UNROLL
        for (int i = 0; i < 5; i++)
            vstore2(widen((uint)(upsample(line[i + 1], line[i]) >> (first.x & 1) * 16)), i, inputs);
        UNROLL
        for (int i = 0; i < 8; i++) {
            const float value =
                along[i].x * inputs[i] + along[i].y * inputs[i + 1] + along[i].z * inputs[i + 2];
            if (k < 8)
                sums[8 * i + k] += taps_of(at.y, sight.scale, k).x * value;
            if (k >= 1 && k < 9)
                sums[8 * i + k - 1] += taps_of(at.y, sight.scale, k - 1).y * value;
            if (k >= 2)
                sums[8 * i + k - 2] += taps_of(at.y, sight.scale, k - 2).z * value;
        }
    }
}

#endif

/* Where a window comes from, in eights of halves. What is not wanted becomes zeros. */
struct cutting {
    uint start; /* of the line after the last, since the first may lie before the buffer */
    int stride;
    uint eights;   /* a bit for each that is wanted */
    ushort2 lines; /* the first that is wanted, and the end */
} __attribute__((aligned(16)));

/* The bits from `first` to just below `end`, which are from 0 to 31 and in order. */
INLINE uint bits_between(uint first, uint end)
{
    return (1U << end) - (1U << first);
}

/* The eights and the lines from `first` to `end` exist, counted from the window's corner. */
INLINE struct cutting cutting_of(uint start, uint stride, int2 first, int2 end, int2 size)
{
    first = clamp(first, (int2)(0), size);
    end = clamp(end, first, size);
    return (struct cutting){start + size.y * stride, stride, bits_between(first.x, end.x),
                            (ushort2)(first.y, end.y)};
}

/* The group's `items` start to copy a window. Two neighbours take the two halves of a sector of 32
 * bytes, since the cache would otherwise deliver it twice. */
INLINE void fetch_window(local uint4 *window, global const uint4 *restrict source,
                         struct cutting cutting, uint eights, uint lines, uint items)
{
    const uint item = get_local_id(0), at_once = items / (eights + 1), line = item / (eights + 1);
    const uint eight = item % (eights + 1) - (eights > 8 ? cutting.start % 2 : 0);
    const uint2 turns = (convert_uint2(cutting.lines) + (at_once - 1 - line)) / at_once;
    const uint wanted = cutting.eights >> eight & 1 ? bits_between(turns.x, turns.y) : 0;
    if (eight >= eights || line >= at_once)
        return;
    window += line * eights + eight;
    source += cutting.start + line * cutting.stride + eight;
    UNROLL
    for (int done = 0; done < lines; done += at_once)
        if (done + at_once <= lines || done + line < lines)
            copy_start(window + done * eights,
                       source + (offset_t)cutting.stride * (done - (int)lines),
                       wanted & 1U << done / at_once);
}
