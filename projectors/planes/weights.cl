/* SART's weight of a voxel: the sum over a subset's views of its magnification squared, times the
 * part of it that is on the detector. That is what backprojecting rays of 1 would give. */

enum exposure { HIDDEN, PARTLY_SEEN, WHOLLY_SEEN };

INLINE float value_of(float4 plane, float3 point)
{
    return plane.x * point.x + (plane.y * point.y + (plane.z * point.z + plane.w));
}

INLINE float spread_of(float4 plane, float3 reach)
{
    return fabs(plane.x) * reach.x + fabs(plane.y) * reach.y + fabs(plane.z) * reach.z;
}

/* Of the box from middle - reach to middle + reach. */
INLINE enum exposure exposure_of(pose_ref pose, float3 middle, float3 reach)
{
    bool hidden = false, whole = true;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const float4 edge = load4(pose->edges[i]), top = edge - load4(pose->depth);
        hidden |= value_of(edge, middle) + spread_of(edge, reach) <= 0;
        whole &= value_of(top, middle) - spread_of(top, reach) >= 0;
    }
    return hidden ? HIDDEN : whole ? WHOLLY_SEEN : PARTLY_SEEN;
}

INLINE float8 values_above(global const float *plane, float3 voxel)
{
    const float4 p = load4(plane);
    return value_of(p, voxel) + p.z * EIGHT;
}

INLINE float8 magnifications_of(float8 depths)
{
#if PTX
    return (float8)(reciprocal(depths.s0), reciprocal(depths.s1), reciprocal(depths.s2),
                    reciprocal(depths.s3), reciprocal(depths.s4), reciprocal(depths.s5),
                    reciprocal(depths.s6), reciprocal(depths.s7));
#else
    return 1 / depths;
#endif
}

/* One view's part, for a voxel and the next seven along z. */
INLINE float8 weights_above(pose_ref pose, float3 voxel)
{
    const float8 magnifications = magnifications_of(values_above(pose->depth, voxel));
    float8 weights = magnifications * magnifications;
#pragma unroll
    for (int i = 0; i < 4; i += 2)
        weights *= min(max(magnifications * min(values_above(pose->edges[i], voxel),
                                                values_above(pose->edges[i + 1], voxel)),
                           0.0f),
                       1.0f);
    return weights;
}

/* The term of a voxel's update: a factor with WEIGH_UP and WEIGH_DOWN, and otherwise a summand. The
 * floor keeps the update continuous where a voxel leaves the detector. */
INLINE float8 term_of(struct correction correction, float8 sums, float8 weights)
{
    weights = max(weights, 0.125f);
    if (correction.weighing == WEIGH_UP)
        return weights;
    return (correction.weighing == WEIGH_DOWN ? (float8)(1) : correction.relax * sums) *
           (correction.weighing == WEIGH_NOTHING ? (float8)(1) : magnifications_of(weights));
}

#define UPDATED(correction, voxels, terms)                                                         \
    min(max((correction).weighing >= WEIGH_UP ? (voxels) * (terms) : (voxels) + (terms),           \
            (correction).low),                                                                     \
        (correction).high)
