/* The step of window.cl without tensor cores. A work-item takes 8 outputs on each of 8 lines. */
#if !TENSORS

#define SHARES 1
#define SUMS 64
#define WINDOW_ROOM(items) local uint *const tensor_room = 0
#define FORWARD_LINES 74 /* the last two get weights of 0, and need only be finite */
#define FORWARD_WINDOW (FORWARD_LINES * FORWARD_EIGHTS)

struct sight {
    float2 at;
    float scale, gain;
    uint start; /* the pair in the ring of windows from which `at` counts */
} __attribute__((aligned(16)));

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

/* A sight from the work-item's corner. */
struct share {
    struct sight sight;
};

INLINE struct share share_of(struct sight sight, int2 corner)
{
    sight.at += sight.scale * convert_float2(corner);
    return (struct share){sight};
}

INLINE void add_shares(float sums[SHARES][SUMS], const struct share shares[SHARES],
                       local const pair *ring, bool forward, local uint *tensor_room)
{
    const struct sight sight = shares->sight;
    const int pitch = 4 * (forward ? FORWARD_EIGHTS : BACK_EIGHTS);
    const int2 first = (int2)(first_input(sight.at.x, sight.scale, 7),
                              max(first_input(sight.at.y, sight.scale, 7), 0));
    const float2 at = sight.at - convert_float2(first);
    float2 along[8]; /* only the outer taps, to spare registers */
    UNROLL
    for (int i = 0; i < 8; i++)
        along[i] = taps_of(at.x, sight.scale, i).xz;
    const float gain = sight.gain * sight.scale * sight.scale;
    local const pair *line = ring + (sight.start + first.y * pitch + (first.x >> 1));
    UNROLL
    for (int k = 0; k < 10; k++, line += pitch) {
        float inputs[10];
        UNROLL
        for (int i = 0; i < 5; i++)
            vstore2(widen((uint)(upsample(line[i + 1], line[i]) >> (first.x & 1) * 16)), i, inputs);
        UNROLL
        for (int i = 0; i < 8; i++) {
            const float value = fma(along[i].y, inputs[i + 2] - inputs[i + 1],
                                    fma(-along[i].x, inputs[i + 1] - inputs[i], inputs[i + 1]));
            if (k < 8)
                sums[0][8 * i + k] += gain * taps_of(at.y, sight.scale, k).x * value;
            if (k >= 1 && k < 9)
                sums[0][8 * i + k - 1] += gain * taps_of(at.y, sight.scale, k - 1).y * value;
            if (k >= 2)
                sums[0][8 * i + k - 2] += gain * taps_of(at.y, sight.scale, k - 2).z * value;
        }
    }
}

INLINE struct sight forward_sight(struct placing placing, struct cutting cutting, uint start)
{
    return (struct sight){placing.at, placing.scale, placing.gain, start};
}

INLINE void fetch_plane(local uint4 *window, global const uint4 *restrict volume,
                        struct cutting cutting, int stride)
{
    fetch_window(window, fetch_of(volume, cutting, FORWARD_EIGHTS, PLANE_LINES, FORWARD_TALL));
}

INLINE bool is_useful(uint eights)
{
    return eights >> forward_corner(0).x / 8 & 1;
}

INLINE void forward_shares(struct share shares[SHARES], struct sight sight, float scale)
{
    *shares = share_of(sight, forward_corner(0));
}

INLINE struct sight back_sight(struct placing own, struct placing other, uint start)
{
    return (struct sight){own.at, own.scale, own.gain, start};
}

INLINE void back_shares(struct share shares[SHARES], local const struct sight *sights)
{
    *shares = share_of(sights[back_corner(0).z], back_corner(0).xy);
}

#endif
