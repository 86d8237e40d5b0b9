/* Arithmetic that NVIDIA's GPUs do in one instruction and OpenCL C 1.2 cannot ask for. Each helper
 * has a portable twin with the same result, so the kernels' logic runs on any device. */

typedef uint pair; /* two halves */

/* A float of this size has no fraction, and holds small integers in its low bits. Adding it is
 * four times as fast as a conversion. */
#define ROUNDER 12582912.0f
#define ROUNDER_BITS 0x4B400000

#if PTX

INLINE float2 widen(pair both)
{
    float low, high;
    asm("{.reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}"
        : "=f"(low), "=f"(high)
        : "r"(both));
    return (float2)(low, high);
}

INLINE pair narrow(float2 values)
{
    pair both;
    asm("{.reg .b16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h};}"
        : "=r"(both)
        : "f"(values.x), "f"(values.y));
    return both;
}

/* floor(value) + ROUNDER */
INLINE float raised_floor(float value)
{
    asm("add.rm.f32 %0, %1, 0f4B400000;" : "=f"(value) : "f"(value));
    return value;
}

INLINE pair low_twice(pair both)
{
    asm("{.reg .b16 l, h; mov.b32 {l, h}, %0; mov.b32 %0, {l, l};}" : "+r"(both));
    return both;
}

INLINE pair high_twice(pair both)
{
    asm("{.reg .b16 l, h; mov.b32 {l, h}, %0; mov.b32 %0, {h, h};}" : "+r"(both));
    return both;
}

INLINE float saturate(float value)
{
    asm("cvt.sat.f32.f32 %0, %1;" : "=f"(value) : "f"(value));
    return value;
}

/* For values that are not tiny, which spares the test for those. */
INLINE float reciprocal(float value)
{
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(value) : "f"(value));
    return value;
}

#else

INLINE float2 widen(pair both)
{
    return vload_half2(0, (const half *)&both);
}

INLINE pair narrow(float2 values)
{
    pair both;
    vstore_half2(values, 0, (half *)&both);
    return both;
}

INLINE float raised_floor(float value)
{
    return floor(value) + ROUNDER;
}

INLINE pair low_twice(pair both)
{
    return as_uint(as_ushort2(both).xx);
}

INLINE pair high_twice(pair both)
{
    return as_uint(as_ushort2(both).yy);
}

INLINE float saturate(float value)
{
    return clamp(value, 0.0f, 1.0f);
}

INLINE float reciprocal(float value)
{
    return 1 / value;
}

#endif

/* Both, saturated to 16 bits. */
INLINE uint two_shorts(int2 values)
{
#if PTX >= 75
    uint both;
    asm("cvt.pack.sat.s16.s32 %0, %2, %1;" : "=r"(both) : "r"(values.x), "r"(values.y));
    return both;
#else
    return as_uint(convert_short2_sat(values));
#endif
}

/* Arithmetic on halves came with compute capability 5.3, and on 6.1 has 1/64 of the rate. */
#define HALF_ARITHMETIC (PTX >= 53 && PTX != 61)

#if HALF_ARITHMETIC

INLINE pair pair_fma(pair a, pair b, pair c)
{
    asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c));
    return a;
}

INLINE pair pair_mul(pair a, pair b)
{
    asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    return a;
}

INLINE pair pair_add(pair a, pair b)
{
    asm("add.rn.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    return a;
}

INLINE pair pair_sub(pair a, pair b)
{
    asm("sub.rn.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
    return a;
}

#else

INLINE pair pair_fma(pair a, pair b, pair c)
{
    return narrow(widen(a) * widen(b) + widen(c));
}

INLINE pair pair_mul(pair a, pair b)
{
    return narrow(widen(a) * widen(b));
}

INLINE pair pair_add(pair a, pair b)
{
    return narrow(widen(a) + widen(b));
}

INLINE pair pair_sub(pair a, pair b)
{
    return narrow(widen(a) - widen(b));
}

#endif

INLINE pair twice(float value)
{
    return narrow((float2)(value));
}

INLINE uint4 pairs_lerp(uint4 from, uint4 to, pair fraction)
{
    return (uint4)(pair_fma(fraction, pair_sub(to.x, from.x), from.x),
                   pair_fma(fraction, pair_sub(to.y, from.y), from.y),
                   pair_fma(fraction, pair_sub(to.z, from.z), from.z),
                   pair_fma(fraction, pair_sub(to.w, from.w), from.w));
}
