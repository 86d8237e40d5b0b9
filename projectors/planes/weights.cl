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

/* The terms of four voxels' update: factors with WEIGH_UP and WEIGH_DOWN, and otherwise summands.
 * The floor keeps the update continuous where a voxel leaves the detector. */
INLINE float4 terms_of(struct correction correction, float4 sums, float4 weights)
{
    if (correction.weighing == WEIGH_NOTHING)
        return correction.relax * sums;
    weights = max(weights, 0.125f);
    const float4 inverses = (float4)(reciprocal(weights.x), reciprocal(weights.y),
                                     reciprocal(weights.z), reciprocal(weights.w));
    return correction.weighing == WEIGH_SUM  ? correction.relax * sums * inverses
           : correction.weighing == WEIGH_UP ? weights
                                             : inverses;
}

INLINE float4 updated(struct correction correction, float4 voxels, float4 terms)
{
    const float4 values = correction.weighing >= WEIGH_UP ? voxels * terms : voxels + terms;
    return min(max(values, correction.low), correction.high);
}
