/* Between the host's order of axes and the device's. Each runs once a job; the bus bounds them. */

/* A work-item a ray. Measured rays come in as [row][column] through `partial`; computed ones go
 * out as [row][column] through `measured`. */
KERNEL void turn_rays(struct shape shape, view_ref views, int first_step, int turn, float scale,
                      global float *partial, global float *measured)
{
    view_ref view = views + first_step + get_global_id(1);
    const int rows = view->end_row - view->first_row, ray = (int)get_global_id(0);
    if (ray >= rows * shape.columns)
        return;
    const int source = turn == TURN_IN ? ray % rows * shape.columns + ray / rows
                                       : ray % shape.columns * rows + ray / shape.columns;
    global float *value = measured + view->measured_offset + ray;
    if (turn == TURN_TO_PARTIAL)
        partial[view->partial_offset + ray] = isnan(*value) ? 0 : *value;
    else
        *value = scale * (turn == TURN_IN_PLACE ? *value : partial[view->partial_offset + source]);
}

/* A work-item a column of voxels. `pages` is [count][ny - 2 margin][nx - 2 margin]. */
KERNEL void turn_slices(struct shape shape, int first, int count, int margin, int turn, float scale,
                        global float *pages, global float *volume, global stored *mirror)
{
    const int x = (int)get_global_id(0), y = (int)get_global_id(1);
    const int width = shape.nx - 2 * margin, height = shape.ny - 2 * margin;
    if (x >= width)
        return;
    const offset_t column = voxel_index(&shape, x + margin, y + margin, shape.first_slice + first);
    float low = INFINITY, high = -INFINITY, poison = 0; /* NaN once a value is not finite */
    for (int page = 0; page < count; page++) {
        const offset_t pixel = ((offset_t)page * height + y) * width + x;
        if (turn == TURN_IN)
            store_voxel(volume, mirror, column + page, scale * pages[pixel]);
        if (turn == TURN_IN_UNMIRRORED)
            volume[column + page] = scale * pages[pixel];
        const float value = scale * volume[column + page];
        if (turn == TURN_OUT)
            pages[pixel] = value;
        low = min(low, value);
        high = max(high, value);
        poison += 0 * value;
    }
    if (turn == TURN_LOWEST || turn == TURN_HIGHEST)
        pages[(offset_t)y * width + x] = (turn == TURN_LOWEST ? low : high) + poison;
}
