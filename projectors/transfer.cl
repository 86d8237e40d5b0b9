/* Between the host's order of axes and the device's. Each runs once a job; the bus bounds them. */

/* A work-item a ray. Measured rays come in as [row][column] through `partial`; computed ones go
 * out as [row][column] through `measured`. */
KERNEL void turn_rays(struct shape shape, view_ref views, int first_step, int inwards, float scale,
                      global float *partial, global float *measured)
{
    view_ref view = views + first_step + get_global_id(1);
    const int rows = view->end_row - view->first_row, ray = (int)get_global_id(0);
    if (ray >= rows * shape.columns)
        return;
    const int source = inwards ? ray % rows * shape.columns + ray / rows
                               : ray % shape.columns * rows + ray / shape.columns;
    measured[view->measured_offset + ray] = scale * partial[view->partial_offset + source];
}

/* A work-item a column of voxels. `pages` is [count][ny - 2 margin][nx - 2 margin]. */
KERNEL void turn_slices(struct shape shape, int first, int count, int margin, int inwards,
                        float scale, global float *pages, global float *volume,
                        global stored *mirror)
{
    const int x = (int)get_global_id(0), y = (int)get_global_id(1);
    const int width = shape.nx - 2 * margin, height = shape.ny - 2 * margin;
    if (x >= width)
        return;
    const offset_t column = shape.origin + (offset_t)(y + margin) * shape.y_stride +
                            (offset_t)(x + margin) * shape.x_stride + first;
    for (int page = 0; page < count; page++) {
        global float *pixel = pages + ((offset_t)page * height + y) * width + x;
        if (inwards)
            store_voxel(volume, mirror, column + page, scale * *pixel);
        else
            *pixel = scale * volume[column + page];
    }
}
