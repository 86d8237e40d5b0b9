/* Averaging slabs that overlap: the steps of enum blend. A work-item a voxel; bound by memory. */

KERNEL void blend(struct shape shape, int step, int first_own, int end_own, struct update update,
                  global float *shares, global float *volume, global stored *mirror)
{
    const int x = (int)get_global_id(0) / shape.depth, slice = (int)get_global_id(0) % shape.depth;
    if (x >= shape.nx)
        return;
    const offset_t index = shape.origin + (offset_t)get_global_id(1) * shape.y_stride +
                           (offset_t)x * shape.x_stride + slice;
    const int z = shape.first_slice + slice;
    switch (step) {
    case BLEND_KEEP_WEIGHT: /* a voxel that no ray sees follows the slab that writes it out */
        shares[index] = volume[index] += z >= first_own && z < end_own ? 1e-6f : 0;
        break;
    case BLEND_FIND_SHARE:
        shares[index] = shares[index] == volume[index] ? 1 : shares[index] / volume[index];
        store_voxel(volume, mirror, index, 0);
        break;
    case BLEND_WEIGH:
        volume[index] *= shares[index];
        break;
    default:
        store_voxel(volume, mirror, index, bound(volume[index], update.low, update.high));
    }
}
