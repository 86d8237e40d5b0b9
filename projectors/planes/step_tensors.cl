/* The step of window.cl on tensor cores. A warp has two shares, each of 16 outputs on each of 64
 * lines. They are neighbours in a plane of a forward tile, or in neighbouring planes of a back
 * tile, so that they can use the same weights or the same loads.
 *
 * A share is two products with banded matrices. The first goes along a block of 8 lines, and takes
 * 24 inputs of each. Item 4 g + t supplies four of the 16 near ones, which is one load, and two of
 * the 8 far ones. The second goes across two such blocks, and gives 8 lines of sums. A block's even
 * lines come before its odd ones, which puts the loads of each half of a warp on different banks.
 */
#if TENSORS

#define SHARES 2
#define SUMS 32
#define WINDOW_ROOM TENSOR_ROOM

#define ITEM_G ((uint)get_local_id(0) % 32 / 4)
#define ITEM_T ((uint)get_local_id(0) % 4)
#define ITEM_LINE (ITEM_G % 4 * 2 + ITEM_G / 4)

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

/* A weight is a trapezoid of the distance between an output and an input. Distances are scaled to
 * give its sides a slope of 1: inputs are then `step` apart, and outputs `stride`. */
struct sight {
    float along;     /* the first output's distance from the first input */
    float across[2]; /* the same in the middle of each run of four blocks */
    float step, stride;
    pair drifts;    /* how much further each block is than the last */
    pair shape;     /* where the trapezoid's sides would meet, and a factor for the weights */
    ushort2 starts; /* of each run in the ring of windows, in pairs */
} __attribute__((aligned(16)));

/* The runs start on these `lines` of the window. The trapezoid's top is rounded to a half. */
INLINE struct sight sight_of(struct placing placing, int2 lines, int2 starts)
{
    const float scale = placing.scale;
    const float top = fma(0.5f, max(scale, reciprocal(scale)), 8192.5f) - 8192;
    const float step = top * reciprocal(fma(0.5f, scale, 0.5f)), drift = 8 * step * (scale - 1);
    const float2 across =
        step * (placing.at.y - convert_float2(lines) + (float2)(0, 32) * scale) + 1.5f * drift;
    return (struct sight){step * placing.at.x,
                          {across.x, across.y},
                          step,
                          step * scale,
                          twice(drift),
                          narrow((float2)(top, placing.gain * reciprocal(step * step))),
                          convert_ushort2(starts)};
}

/* The weights of two neighbouring inputs. */
INLINE pair weights_along(struct sight sight, float distance)
{
    const pair distances = narrow((float2)(distance, distance - sight.step));
    return pair_mul(pair_tent(distances, low_twice(sight.shape)), high_twice(sight.shape));
}

/* The item's weights for one block of a run, and for the block after it. */
INLINE uint2 weights_across(struct sight sight, int run, int block)
{
    const float step = sight.step, line = ITEM_T % 2 * 4 + ITEM_T / 2;
    const float middle = fma(ITEM_G, sight.stride, fma(-line, step, sight.across[run]));
    const pair offset = block == 0   ? 0xBE00BE00  /* -1.5 */
                        : block == 1 ? 0xB800B800  /* -0.5 */
                        : block == 2 ? 0x38003800  /* 0.5 */
                                     : 0x3E003E00; /* 1.5 */
    const pair first = narrow((float2)(middle, fma(-2, step, middle))),
               second = narrow((float2)(fma(-8, step, middle), fma(-10, step, middle)));
    return (uint2)(pair_tent(pair_fma(sight.drifts, offset, first), low_twice(sight.shape)),
                   pair_tent(pair_fma(sight.drifts, offset, second), low_twice(sight.shape)));
}

/* Where the item's inputs lie in the ring of windows, in a run's first block. Both count pairs. */
struct inputs {
    uint near, far;
};

struct share {
    struct sight sight;
    uint4 near; /* the weights */
    pair far;
    struct inputs inputs[2];
};

/* The share's first output is at this `distance` from its first near input. The far ones come after
 * those, and reach only the last 8 outputs, or before them and reach only the first 8. */
INLINE struct share share_of(struct sight sight, float distance, bool far_after,
                             struct inputs first, struct inputs second)
{
    const float step = sight.step, steps = ITEM_T * step;
    const float upper = fma(ITEM_G, sight.stride, fma(-4, steps, distance));
    const float lower = fma(8, sight.stride, upper);
    const float far = fma(2, steps, far_after ? fma(-16, step, lower) : fma(8, step, upper));
    return (struct share){sight,
                          (uint4)(weights_along(sight, upper), weights_along(sight, lower),
                                  weights_along(sight, fma(-2, step, upper)),
                                  weights_along(sight, fma(-2, step, lower))),
                          weights_along(sight, far),
                          {first, second}};
}

/* Both shares' first products of the block at `block`. If their far inputs are the same, one
 * product serves both, since each needs only half of its rows. */
INLINE void multiply_along(uint2 products[SHARES], const struct share shares[SHARES],
                           local const pair *block, int run, bool forward, local uint *tensor_room)
{
    const uint2 weights = (uint2)(shares[1].far, shares[0].far);
    const uint2 far = mma_halves_8(weights, block[shares[0].inputs[run].far], (uint2)(0));
    const pair second = forward || PAIRS_PLANES
                            ? far.x
                            : mma_halves_8(weights, block[shares[1].inputs[run].far], (uint2)(0)).x;
    UNROLL
    for (int i = 0; i < SHARES; i++)
        products[i] = mma_halves(
            shares[i].near, *(local const uint2 *)(block + shares[i].inputs[run].near), (uint2)(0));
    products[0].y = pair_add(products[0].y, far.y);
    if (forward)
        products[1].x = pair_add(products[1].x, second);
    else
        products[1].y = pair_add(products[1].y, second);
}

/* Each of two runs adds 32 lines of sums, from five blocks. In a forward window the runs meet in
 * one block. */
INLINE void add_shares(float sums[SHARES][SUMS], const struct share shares[SHARES],
                       local const pair *ring, bool forward, local uint *tensor_room)
{
    const int pitch = 8 * 4 * (forward ? FORWARD_EIGHTS : BACK_EIGHTS);
    uint4 blocks[SHARES] = {0}; /* two first products, which take turns in the two halves */
    UNROLL
    for (int run = 0; run < 2; run++) {
        UNROLL
        for (int block = forward && run; block < 5; block++) {
            uint2 next[SHARES];
            multiply_along(next, shares, ring + block * pitch, run, forward, tensor_room);
            UNROLL
            for (int i = 0; i < SHARES; i++) {
                blocks[i] =
                    block % 2 ? (uint4)(blocks[i].lo, next[i]) : (uint4)(next[i], blocks[i].hi);
                if (block == 0)
                    continue;
                const uint2 weights = weights_across(shares[i].sight, run, block - 1);
                float *four = sums[i] + 4 * (4 * run + block - 1);
                vstore4(mma_floats(blocks[i], block % 2 ? weights : weights.yx, vload4(0, four)), 0,
                        four);
            }
        }
    }
}

/* ---- Forward ----
 *
 * An asynchronous copy asks the L2 cache for a line of 128 bytes several times, unless those bytes
 * also share an aligned 128 in local memory. So a window starts as far into such a row as it does
 * in the volume. Its lines are a whole number of half rows apart, as they are in all but thin
 * slabs. Within a row, the sectors are shuffled to spread the lines over the banks. */

#define FORWARD_LINES PLANE_LINES
#define FORWARD_WINDOW (FORWARD_LINES * FORWARD_EIGHTS + 8)
#define LINES_AT_ONCE (WHOLE_COLUMNS ? 8 : FORWARD_TALL / FORWARD_EIGHTS / 2 * 2)

/* The bits of an index that the shuffle flips, if `each` of its kind make an eight. They repeat
 * after four rows, and so after 8 lines or four turns. */
INLINE uint shuffle_of(uint index, uint each)
{
    return index >> 2 & 6 * each;
}

/* Here `along` is not scaled. It is where the first warp's inputs start, in halves from the start
 * of the window's row, before forward_shares rounds that down. */
INLINE struct sight forward_sight(struct placing placing, struct cutting cutting, uint start)
{
    const uint skew = cutting.start % 8;
    struct sight sight = sight_of(placing, (int2)(0, 32), (int2)(start, 4 * skew));
    sight.along = fma(15.5f, placing.scale,
                      placing.at.x + (WHOLE_COLUMNS ? 0 : 8 * skew) + 0.5f - MIDDLE_INPUT);
    return sight;
}

/* A work-item takes an eight in each turn. */
INLINE void fetch_plane(local uint4 *window, global const uint4 *restrict volume,
                        struct cutting cutting, int stride)
{
    const uint item = get_local_id(0), skew = cutting.start % 8;
    const uint each_turn = LINES_AT_ONCE * FORWARD_EIGHTS;
    if (item >= each_turn)
        return;
    const uint place = item < skew ? item + each_turn : item;
    /* A short division, which is exact for the up to 160 eights of a turn. */
    const uint line = (place - skew) * (4095 / FORWARD_EIGHTS + 1) >> 12;
    const uint eight = place - skew - line * FORWARD_EIGHTS;
    const uint beyond = line - cutting.lines.x, count = wanted_lines(cutting, eight);
    volume += cutting.start + line * stride + eight;
    UNROLL
    for (int turn = PLANE_LINES / LINES_AT_ONCE - 1; turn >= 0; turn--) {
        volume -= LINES_AT_ONCE * stride;
        const uint shuffle = shuffle_of(place + turn % 4 * each_turn, 1);
        copy_start(window + (place ^ shuffle) + turn * each_turn, volume,
                   beyond + turn * LINES_AT_ONCE < count);
    }
}

/* The twins of the tensor cores need all warps. */
INLINE bool is_useful(uint eights)
{
    return !WARPS_MAY_PART || eights >> forward_corner(0).x / 8 & 15;
}

/* Where this pair of a line lies in the ring of windows. Whole columns end in an eight of zeros,
 * which stands for all that is above or below the slab. */
INLINE uint pair_in_ring(struct sight sight, uint index)
{
    if (WHOLE_COLUMNS)
        index = min(index, 4U * (FORWARD_EIGHTS - 1)) + sight.starts.y;
    index += ITEM_LINE * 4 * FORWARD_EIGHTS;
    return sight.starts.x + (index ^ shuffle_of(index, 4));
}

/* The warp takes 40 inputs of a line. The 8 in the middle are the far ones of both shares. */
INLINE void forward_shares(struct share shares[SHARES], struct sight sight, float scale)
{
    const float at = fma(forward_corner(0).x, scale, sight.along);
    const int raised = as_int(raised_floor(at)) & ~3;
    const float middle = sight.step * (at - (as_float(raised) - ROUNDER) + (MIDDLE_INPUT - 0.5f));
    const uint first = raised - ROUNDER_BITS >> 1;
    const uint far = pair_in_ring(sight, first + 8 + ITEM_T), run = 32 * 4 * FORWARD_EIGHTS;
    UNROLL
    for (int i = 0; i < SHARES; i++) {
        const uint near = pair_in_ring(sight, first + 12 * i + 2 * ITEM_T);
        shares[i] =
            share_of(sight,
                     i ? fma(0.5f, sight.stride, fma(-24, sight.step, middle))
                       : fma(-15.5f, sight.stride, middle),
                     i == 0, (struct inputs){near, far}, (struct inputs){near + run, far + run});
    }
}

/* ---- Back ---- */

/* With PAIRS_PLANES, a warp's two planes take the same inputs. The host sets it if they are shifted
 * so little that those serve both. */
INLINE struct sight back_sight(struct placing own, struct placing other, uint start)
{
    other = PAIRS_PLANES ? other : own;
    const int first =
        min(first_input(own.at.x, own.scale, 0), first_input(other.at.x, other.scale, 0)) & ~3;
    int lines[2];
    UNROLL
    for (int run = 0; run < 2; run++)
        lines[run] = min(first_input(fma(32 * run, own.scale, own.at.y), own.scale, 24),
                         first_input(fma(32 * run, other.scale, other.at.y), other.scale, 24));
    own.at.x -= first;
    return sight_of(own, vload2(0, lines),
                    (int)start + vload2(0, lines) * 4 * BACK_EIGHTS + first / 2);
}

/* `sights` has one for each plane of the tile. */
INLINE void back_shares(struct share shares[SHARES], local const struct sight *sights)
{
    UNROLL
    for (int i = 0; i < SHARES; i++) {
        const struct sight sight = sights[back_corner(i).z];
        const uint2 near =
                        convert_uint2(i && PAIRS_PLANES ? shares[0].sight.starts : sight.starts) +
                        (ITEM_LINE * 4 * BACK_EIGHTS + 2 * ITEM_T),
                    far = near + (8 - ITEM_T);
        shares[i] = share_of(sight, sight.along, true, (struct inputs){near.x, far.x},
                             (struct inputs){near.y, far.y});
    }
}

#endif
