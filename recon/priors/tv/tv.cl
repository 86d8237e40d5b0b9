/* The x that minimises |x - noisy|^2 / 2 + weight * sum |grad x| is noisy + div dual, clamped, for
 * a dual field that is nowhere longer than the weight. These kernels find that field by projected
 * gradient steps. Where voxels have steps of their own, those multiply the divergence. A work-item
 * takes one voxel, and all are bound by memory.
 *
 * A slab also works out the dual in the slice below its own. The slab below does that too, and in
 * the same way, so only voxels need to travel. */

static float voxel_at(struct stencil_site site, global const float *halos, const struct box *box,
                      global const float *volume, int x, int y, int z)
{
    if (z >= site.first && z < site.end)
        return volume[box_index(box, x, y, z)];
    return halos[(z < site.first ? site.below : site.above) + (offset_t)y * box->nx + x];
}

/* The values of the next voxel along each axis. */
static float3 next_to(struct stencil_site site, global const float *halos, const struct box *box,
                      global const float *volume, int x, int y, int z)
{
    return (float3)(voxel_at(site, halos, box, volume, min(x + 1, box->nx - 1), y, z),
                    voxel_at(site, halos, box, volume, x, min(y + 1, box->ny - 1), z),
                    voxel_at(site, halos, box, volume, x, y, min(z + 1, site.nz - 1)));
}

/* A dual's stride is 1 / (4 d) in d dimensions, over the mean step of the two voxels that it joins.
 * That is half of what SART's map takes, since a descent that moves between maps would make a
 * longer one unstable. */
kernel void find_strides(struct stencil_site site, global const float *halos, struct box box,
                         global const float *steps, struct box duals, global float *strides)
{
    const int id = get_global_id(0), depth = site.end - site.first + 2;
    const int x = id / depth, y = get_global_id(1), z = site.first - 1 + id % depth;
    if (x >= box.nx || z < 0 || z == site.end)
        return;
    const float3 next = next_to(site, halos, &box, steps, x, y, z);
    const float both =
        voxel_at(site, halos, &box, steps, x, y, z) + max(max(next.x, next.y), next.z);
    strides[box_index(&duals, x, y, z)] = 1 / ((site.nz > 1 ? 6 : 4) * both);
}

/* The parameters are the weight, Huber's edge over the weight, the factor of the steps, and the
 * quadratic term's weight. */
kernel void ascend(struct stencil_site site, global const float *halos, struct box box,
                   global const float *volume, struct box duals, global float *dual_x,
                   struct box same_y, global float *dual_y, struct box same_z, global float *dual_z,
                   struct box same, global const float *strides)
{
    const int id = get_global_id(0), depth = site.end - site.first + 2;
    const int x = id / depth, y = get_global_id(1), z = site.first - 1 + id % depth;
    if (x >= box.nx || z < 0 || z == site.end)
        return;
    const float3 gradient =
        next_to(site, halos, &box, volume, x, y, z) - voxel_at(site, halos, &box, volume, x, y, z);
    const offset_t index = box_index(&duals, x, y, z);
    /* With no strides it is just under 2 / |div|^2, the longest that converges. */
    const float stride = strides       ? strides[index] / site.parameters[2]
                         : site.nz > 1 ? 0.16f
                                       : 0.24f;
    const float weight = site.parameters[0], rounding = site.parameters[1],
                quadratic = site.parameters[3];
    float3 dual = (float3)(dual_x[index], dual_y[index], dual_z[index]) + stride * gradient;
    /* The shrinking below Huber's edge, and above it. With neither an edge nor a quadratic term,
     * the dual is just cut to the weight. */
    const float below = 1 + quadratic * rounding, size = length(dual);
    dual *= min(below / (below + stride * rounding),
                size > weight ? (quadratic + stride * weight / size) / (quadratic + stride) : 1);
    dual_x[index] = dual.x;
    dual_y[index] = dual.y;
    dual_z[index] = dual.z;
}

/* The parameters are the limits of a voxel, and the factor of the steps. */
kernel void denoise(struct stencil_site site, global const float *halos, struct box box,
                    global float *volume, struct box duals, global const float *dual_x,
                    struct box same_y, global const float *dual_y, struct box same_z,
                    global const float *dual_z, struct box same, global const float *noisy,
                    struct box same_too, global const float *steps)
{
    const int id = get_global_id(0), depth = site.end - site.first + 2;
    const int x = id / depth, y = get_global_id(1), z = site.first - 1 + id % depth;
    if (x >= box.nx || z < site.first || z == site.end)
        return;
    const offset_t index = box_index(&duals, x, y, z), voxel = box_index(&box, x, y, z);
    const float divergence = (dual_x[index] - (x > 0 ? dual_x[index - duals.x_stride] : 0)) +
                             (dual_y[index] - (y > 0 ? dual_y[index - duals.y_stride] : 0)) +
                             (dual_z[index] - (z > 0 ? dual_z[index - 1] : 0));
    const float step = steps ? site.parameters[2] * steps[voxel] : 1;
    volume[voxel] =
        min(max(noisy[voxel] + step * divergence, site.parameters[0]), site.parameters[1]);
}
