/* The x that minimises |x - noisy|^2 / 2 + weight * sum |grad x| is noisy + div dual, clamped, for
 * a dual field that is nowhere longer than the weight. These kernels find that field by projected
 * gradient steps. A work-item takes one voxel, and both are bound by memory.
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

/* The parameter is the weight. */
kernel void ascend(struct stencil_site site, global const float *halos, struct box box,
                   global const float *volume, struct box duals, global float *dual_x,
                   struct box same_y, global float *dual_y, struct box same_z, global float *dual_z)
{
    const int id = get_global_id(0), depth = site.end - site.first + 2;
    const int x = id / depth, y = get_global_id(1), z = site.first - 1 + id % depth;
    if (x >= box.nx || z < 0 || z == site.end)
        return;
    const float3 next =
        (float3)(voxel_at(site, halos, &box, volume, min(x + 1, box.nx - 1), y, z),
                 voxel_at(site, halos, &box, volume, x, min(y + 1, box.ny - 1), z),
                 voxel_at(site, halos, &box, volume, x, y, min(z + 1, site.nz - 1)));
    const float3 gradient = next - voxel_at(site, halos, &box, volume, x, y, z);
    /* Just under 2 / |div|^2, the longest step that converges. */
    const float step = site.nz > 1 ? 0.16f : 0.24f, weight = site.parameters[0];
    const offset_t index = box_index(&duals, x, y, z);
    float3 dual = (float3)(dual_x[index], dual_y[index], dual_z[index]) + step * gradient;
    const float size = length(dual);
    dual *= size > weight ? weight / size : 1;
    dual_x[index] = dual.x;
    dual_y[index] = dual.y;
    dual_z[index] = dual.z;
}

/* The parameters are the limits of a voxel. */
kernel void denoise(struct stencil_site site, global const float *halos, struct box box,
                    global float *volume, struct box duals, global const float *dual_x,
                    struct box same_y, global const float *dual_y, struct box same_z,
                    global const float *dual_z, struct box same, global const float *noisy)
{
    const int id = get_global_id(0), depth = site.end - site.first + 2;
    const int x = id / depth, y = get_global_id(1), z = site.first - 1 + id % depth;
    if (x >= box.nx || z < site.first || z == site.end)
        return;
    const offset_t index = box_index(&duals, x, y, z), voxel = box_index(&box, x, y, z);
    const float divergence = (dual_x[index] - (x > 0 ? dual_x[index - duals.x_stride] : 0)) +
                             (dual_y[index] - (y > 0 ? dual_y[index - duals.y_stride] : 0)) +
                             (dual_z[index] - (z > 0 ? dual_z[index - 1] : 0));
    volume[voxel] = min(max(noisy[voxel] + divergence, site.parameters[0]), site.parameters[1]);
}
