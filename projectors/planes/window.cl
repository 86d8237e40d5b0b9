/* The inner step of forward.cl and back.cl: a window of halves in local memory is scaled, shifted
 * and added to a tile of sums. The weights are those of floats.cl. A pair of coordinates is first
 * along the window's lines, and then across them.
 *
 * The step comes in two forms, which deal out a tile's sums in different ways. Each defines:
 *   SUMS               how many a work-item has
 *   forward_corner()   where the item's share starts in a forward tile
 *   back_corner()      the same in a plane of a back tile, and then that plane
 *   first_sum()        where its first sum lies from that corner
 *   sum_offset(i)      where sum i lies from the first */

/* A CPU only tests these kernels, and would take minutes to compile them unrolled. */
#if ON_CPU
#define UNROLL _Pragma("nounroll")
#else
#define UNROLL _Pragma("unroll")
#endif

#define TILE_KERNEL(items) kernel __attribute__((reqd_work_group_size(items, 1, 1)))

/* How a tile lies in a window: its corner is at `at`, and each step from there moves by `scale`. A
 * weight is a trapezoid of the distance. Distances times `step` give its sides a slope of 1, and
 * they would meet at `top`. One work-item finds all this, for the many that use it. */
struct sight {
    float2 at;
    float scale, gain, step, top;
    int line;      /* of the window, from which `at` counts */
    short2 eights; /* of the window, outside which it is 0: the first, and how many */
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

/* A warp takes 16 outputs on each of 64 lines, as two products of banded matrices. */
#define SUMS 32
#define WINDOW_ROOM TENSOR_ROOM

INLINE int2 forward_corner(void)
{
    return (int2)((uint)get_local_id(0) / 32 * 16, 0);
}

INLINE int3 back_corner(void)
{
    return (int3)(0, 0, (uint)get_local_id(0) / 32);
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

/* The window's lines are `pitch` pairs long. Each product across them takes two blocks of 8 lines,
 * which take turns in the two halves of `blocks`. */
INLINE void add_window(float *sums, local const pair *window, int pitch, struct sight sight,
                       int2 corner, local uint *tensor_room)
{
    const int2 own = first_sum();
    const float step = sight.step, top = sight.top, gain = sight.gain, stride = step * sight.scale;
    const float at = fma(corner.x, sight.scale, sight.at.x);
    const int first = first_input(at, sight.scale, 0) & ~1;
    const float2 distance =
        step * (float2)(at - first, sight.at.y) + (own.x * stride - own.y * step);
    const float lower = distance.x + 8 * stride;
    const uint4 near =
        (uint4)(near_weights(distance.x, step, top, gain), near_weights(lower, step, top, gain),
                near_weights(distance.x - 8 * step, step, top, gain),
                near_weights(lower - 8 * step, step, top, gain));
    const uint2 far = (uint2)(0, near_weights(lower - 16 * step, step, top, gain));

    /* The distances across are found in halves, from the middle of each four blocks. */
    const float drift = 8 * (stride - step);
    const pair drifts = twice(drift), tops = twice(top);
    local const pair *line = window + ((sight.line + own.x) * pitch + (first + own.y >> 1));
    uint4 blocks;
    blocks.lo = mma_halves_8(far, line[8], mma_halves(near, (uint2)(line[0], line[4]), (uint2)(0)));
    UNROLL
    for (int block = 0; block < 8; block++) {
        line += 8 * pitch;
        const uint2 next =
            mma_halves_8(far, line[8], mma_halves(near, (uint2)(line[0], line[4]), (uint2)(0)));
        blocks = block % 2 ? (uint4)(next, blocks.hi) : (uint4)(blocks.lo, next);
        const float2 middle = distance.y + (block / 4 * 4 + 1.5f) * drift - (float2)(0, step);
        const pair offset = block % 4 == 0   ? 0xBE00BE00 /* -1.5 */
                            : block % 4 == 1 ? 0xB800B800 /* -0.5 */
                            : block % 4 == 2 ? 0x38003800
                                             : 0x3E003E00;
        const uint2 weights =
            (uint2)(pair_tent(pair_fma(drifts, offset, narrow(middle)), tops),
                    pair_tent(pair_fma(drifts, offset, narrow(middle - 8 * step)), tops));
        vstore4(mma_floats(blocks, block % 2 ? weights.yx : weights, vload4(block, sums)), block,
                sums);
    }
}

#else

/* A work-item takes 8 outputs on each of 8 lines. */
#define SUMS 64
#define WINDOW_ROOM(items) local uint *const tensor_room = 0

INLINE int2 forward_corner(void)
{
    const uint item = get_local_id(0);
    return 8 * (int2)(item % (FORWARD_TALL / 8), item / (FORWARD_TALL / 8));
}

INLINE int3 back_corner(void)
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
    return (int2)(i % 8, i / 8);
}

/* Output i's weights for the inputs i, i + 1 and i + 2. */
INLINE float3 taps_of(float at, float scale, int i)
{
    const float position = at + i * (scale - 1);
    const float low = fmin(fmax(0.5f + 0.5f * scale - position, 0), scale);
    const float high = fmin(fmax(position + (0.5f * scale - 1.5f), 0), scale);
    return (float3)(low, scale - low - high, high);
}

INLINE void add_window(float *sums, local const pair *window, int pitch, struct sight sight,
                       int2 corner, local uint *tensor_room)
{
    sight.at += sight.scale * convert_float2(corner);
    const int2 first = (int2)(first_input(sight.at.x, sight.scale, 7),
                              max(first_input(sight.at.y, sight.scale, 7), 0));
    const float2 at = sight.at - convert_float2(first);
    float3 along[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        along[i] = sight.gain * taps_of(at.x, sight.scale, i);
    local const pair *line = window + ((sight.line + first.y) * pitch + (first.x >> 1));
    UNROLL
    for (int k = 0; k < 10; k++, line += pitch) {
        float inputs[10];
        UNROLL
        for (int i = 0; i < 5; i++)
            vstore2(widen(first.x & 1 ? as_uint(as_ushort4((uint2)(line[i], line[i + 1])).yz)
                                      : line[i]),
                    i, inputs);
        UNROLL
        for (int i = 0; i < 8; i++) {
            const float value =
                along[i].x * inputs[i] + along[i].y * inputs[i + 1] + along[i].z * inputs[i + 2];
            if (k < 8)
                sums[8 * k + i] += taps_of(at.y, sight.scale, k).x * value;
            if (k >= 1 && k < 9)
                sums[8 * (k - 1) + i] += taps_of(at.y, sight.scale, k - 1).y * value;
            if (k >= 2)
                sums[8 * (k - 2) + i] += taps_of(at.y, sight.scale, k - 2).z * value;
        }
    }
}

#endif

/* Where a window comes from, in eights of halves. What is not `wanted` becomes zeros. */
struct cutting {
    uint start, stride;
    short2 eights, lines; /* those that are wanted: the first, and how many */
} __attribute__((aligned(16)));

INLINE short2 wanted_of(int first, int end)
{
    return (short2)(first, max(end - first, 0));
}

/* The group's `items` start to copy a window. Two neighbours take the two halves of a sector of 32
 * bytes, since the cache would otherwise deliver it twice. */
INLINE void fetch_window(local uint4 *window, global const uint4 *restrict source,
                         struct cutting cutting, uint eights, uint lines, uint items)
{
    const uint item = get_local_id(0), at_once = items / (eights + 1), line = item / (eights + 1);
    const uint eight = item % (eights + 1) - cutting.start % 2;
    const uint count = eight - cutting.eights.x < cutting.eights.y ? cutting.lines.y : 0;
    const uint from = cutting.start + line * cutting.stride + eight;
    if (line >= at_once || eight >= eights)
        return;
    window += line * eights + eight;
    UNROLL
    for (uint done = 0; done < lines; done += at_once)
        if (done + at_once <= lines || done + line < lines)
            copy_start(window + done * eights, source + (from + done * cutting.stride),
                       done + line - cutting.lines.x < count);
}
