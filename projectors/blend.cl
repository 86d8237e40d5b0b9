/* The steps of enum blend, which combine a slab with another array of its shape. A work-item a
 * voxel; bound by memory. */

KERNEL void blend(struct shape shape, int step, int first_own, int end_own, struct update update,
                  global float *other, global float *volume, global stored *mirror)
{
    const int x = (int)get_global_id(0) / shape.depth;
    const int z = shape.first_slice + (int)get_global_id(0) % shape.depth;
    if (x >= shape.nx)
        return;
    const offset_t index = voxel_index(&shape, x, get_global_id(1), z);
    const bool own = z >= first_own && z < end_own;
    const float value = volume[index];
    switch (step) {
    case BLEND_KEEP_WEIGHT: /* a voxel that no ray sees follows the slab that writes it out */
        other[index] = volume[index] = value + (own ? 1e-6f : 0);
        break;
    case BLEND_FIND_SHARE:
        other[index] = other[index] == value ? 1 : other[index] / value;
        store_voxel(volume, mirror, index, 0);
        break;
    case BLEND_WEIGH:
        volume[index] = value * other[index];
        break;
    case BLEND_KEEP_OWN:
        volume[index] = own ? value : 0;
        break;
    case BLEND_KEEP_ROUGH:
        other[index] = value;
        break;
    case BLEND_EXTRAPOLATE:
        store_voxel(volume, mirror, index,
                    bound(value + update.relax * (value - other[index]), update.low, update.high));
        other[index] = value;
        break;
    default:
        store_voxel(volume, mirror, index, bound(value, update.low, update.high));
    }
}
