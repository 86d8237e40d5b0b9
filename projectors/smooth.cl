/* Total variation. The x that minimises |x - rough|^2 / 2 + weight * sum |grad x| is
 * rough + div flow, clamped, for a flow no longer than the weight anywhere. These kernels find that
 * flow by projected gradient steps. A work-item a voxel; bound by memory.
 *
 * The flow is stored [y][x][slice], from the slice below the slab's own. The slab below works that
 * slice out too, and the same way, so only voxels need to travel. */

KERNEL void export_slice(struct shape shape, int slice, global const float *volume, offset_t start,
                         global float *message)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < shape.nx)
        message[start + (offset_t)y * shape.nx + x] = volume[voxel_index(&shape, x, y, slice)];
}

INLINE float voxel_at(const struct shape *shape, struct smoothing job, global const float *volume,
                      global const float *halos, int x, int y, int z)
{
    if (z >= job.first && z < job.end)
        return volume[voxel_index(shape, x, y, z)];
    return halos[(z < job.first ? job.below : job.above) + (offset_t)y * shape->nx + x];
}

KERNEL void steepen_flow(struct shape shape, struct smoothing job, global const float *volume,
                         global const float *halos, global float *flow_x, global float *flow_y,
                         global float *flow_z)
{
    const int id = get_global_id(0), pitch = job.end - job.first + 1;
    const int x = id / pitch, y = get_global_id(1), z = job.first - 1 + id % pitch;
    if (x >= shape.nx || z < 0)
        return;
    const offset_t index = (offset_t)y * shape.nx * pitch + id;
    const float3 next =
        (float3)(voxel_at(&shape, job, volume, halos, min(x + 1, shape.nx - 1), y, z),
                 voxel_at(&shape, job, volume, halos, x, min(y + 1, shape.ny - 1), z),
                 voxel_at(&shape, job, volume, halos, x, y, min(z + 1, shape.nz - 1)));
    const float3 gradient = next - voxel_at(&shape, job, volume, halos, x, y, z);
    /* Just under 2 / |div|^2, the longest step that converges. */
    const float step = shape.nz > 1 ? 0.16f : 0.24f;
    float3 flow = (float3)(flow_x[index], flow_y[index], flow_z[index]) + step * gradient;
    const float size = length(flow);
    flow *= size > job.weight ? job.weight / size : 1;
    flow_x[index] = flow.x;
    flow_y[index] = flow.y;
    flow_z[index] = flow.z;
}

KERNEL void apply_flow(struct shape shape, struct smoothing job, struct update update,
                       global const float *rough, global const float *flow_x,
                       global const float *flow_y, global const float *flow_z, global float *volume,
                       global stored *mirror)
{
    const int id = get_global_id(0), pitch = job.end - job.first + 1;
    const int x = id / pitch, y = get_global_id(1), z = job.first - 1 + id % pitch;
    if (x >= shape.nx || z < job.first)
        return;
    const offset_t line = (offset_t)shape.nx * pitch, index = y * line + id;
    const float divergence = (flow_x[index] - (x > 0 ? flow_x[index - pitch] : 0)) +
                             (flow_y[index] - (y > 0 ? flow_y[index - line] : 0)) +
                             (flow_z[index] - flow_z[index - 1]);
    const offset_t voxel = voxel_index(&shape, x, y, z);
    store_voxel(volume, mirror, voxel, bound(rough[voxel] + divergence, update.low, update.high));
}
