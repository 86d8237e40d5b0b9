/* SART's weight of a voxel: the sum over a subset's views of its magnification squared, times the
 * part of it that is on the detector. That is what backprojecting rays of 1 would give. */

/* A box's exposure to a view has a bit for each edge whose ramp reaches it, and one if it is
 * hidden. */
enum { WHOLLY_SEEN = 0, SIDE_EDGES = 3, ALL_EDGES = 15, HIDDEN = 16 };

INLINE float value_of(float4 plane, float3 point)
{
    return plane.x * point.x + (plane.y * point.y + (plane.z * point.z + plane.w));
}

INLINE float spread_of(float4 plane, float3 reach)
{
    return fabs(plane.x) * reach.x + fabs(plane.y) * reach.y + fabs(plane.z) * reach.z;
}

/* Of the box from middle - reach to middle + reach. */
INLINE uint exposure_of(pose_ref pose, float3 middle, float3 reach)
{
    uint exposure = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const float4 edge = load4(pose->edges[i]), top = edge - load4(pose->depth);
        exposure |= value_of(edge, middle) + spread_of(edge, reach) <= 0 ? HIDDEN : 0;
        exposure |= value_of(top, middle) - spread_of(top, reach) >= 0 ? 0 : 1 << i;
    }
    return exposure;
}

/* Four voxels after the update. With WEIGH_NOTHING the weights must be 1. The floor keeps the
 * update continuous where a voxel leaves the detector. */
INLINE float4 updated(struct correction correction, float4 voxels, float4 sums, float4 weights)
{
    weights = max(weights, 0.125f);
    const float4 inverses = (float4)(reciprocal(weights.x), reciprocal(weights.y),
                                     reciprocal(weights.z), reciprocal(weights.w));
    if (correction.weighing == WEIGH_UP)
        voxels = correction.factors[0] * weights * voxels + correction.relax * sums;
    else if (correction.weighing == WEIGH_DOWN)
        voxels = (voxels + correction.relax * sums) * correction.factors[1] * inverses;
    else
        voxels += correction.relax * sums * inverses;
    return min(max(voxels, correction.low), correction.high);
}
