/* The arithmetic on arrays, and their reordering for the host. All of it is bound by memory. */

/* One voxel in split form, whose half is at `bits`. */
static float load_split(global const short *bits, int y_stride, float scale)
{
    const float nearest = vload_half(0, (global const half *)bits);
    const float inverse = as_float(2 * as_int(1.0f) - as_int(scale)); /* a division may round */
    return inverse * as_float(as_int(nearest) + bits[y_stride]);
}

static void store_split(float value, global short *bits, int y_stride, float scale)
{
    short nearest;
    value = clamp(scale * value, -LARGEST_HALF, LARGEST_HALF);
    vstore_half(value, 0, (half *)&nearest);
    bits[0] = nearest;
    bits[y_stride] = convert_short_sat(as_int(value) - as_int(vload_half(0, (half *)&nearest)));
}

/* Rewrites rows of a volume from a copy of them, in another form. A scale of 0 stands for floats. A
 * work-item takes one value. */
kernel void reform(global const float *copy, float old_scale, global float *rows, offset_t start,
                   int y_stride, float scale)
{
    const int index = get_global_id(0);
    if (index >= y_stride)
        return;
    copy += get_global_id(1) * y_stride;
    rows += start + get_global_id(1) * y_stride;
    const float value = old_scale != 0
                            ? load_split((global const short *)copy + index, y_stride, old_scale)
                            : copy[index];
    if (scale != 0)
        store_split(value, (global short *)rows + index, y_stride, scale);
    else
        rows[index] = value;
}

/* A work-item takes one value. The arrays have the same box, from different starts. Unless the
 * weights are NULL, x is multiplied by them first. y is in split form unless `y_scale` is 0. */
kernel void combine(struct box box, struct formula f, global float *xs, offset_t x_start,
                    global float *ys, offset_t y_start, float y_scale, global const float *weights,
                    offset_t weights_start)
{
    const int column = (int)get_global_id(0) / box.depth;
    if (column >= box.nx)
        return;
    const offset_t index =
        box_index(&box, column, get_global_id(1), box.first_z + (int)get_global_id(0) % box.depth);
    const float weight = weights ? weights[weights_start + index] : 1;
    global short *split =
        (global short *)ys + (y_scale != 0 ? SPLIT_INDEX(&box, get_global_id(1), index) : 0);
    const float x = xs ? weight * xs[x_start + index] : 0;
    const float y = y_scale != 0 ? load_split(split, box.y_stride, y_scale)
                    : f.b != 0   ? ys[y_start + index]
                                 : 0;
    float result;
    switch (f.operation) {
    case OPERATION_AXPBY:
        result = f.a * x + f.b * y;
        break;
    case OPERATION_SHIFT:
        result = f.a + f.b * y;
        break;
    case OPERATION_MULTIPLY:
        result = x * y;
        break;
    case OPERATION_DIVIDE:
        result = x == y ? 1 : y / x;
        break;
    case OPERATION_INVERT:
        result = f.a / y;
        break;
    case OPERATION_LARGER:
        result = max(x, y);
        break;
    default:
        result = y + f.a * (y - x);
        xs[x_start + index] = y;
    }
    result = isnan(result) ? result : min(max(result, f.low), f.high);
    if (y_scale != 0)
        store_split(result, split, box.y_stride, y_scale);
    else
        ys[y_start + index] = result;
}

/* Each work-item adds its part of the box to its own total, in a fixed order. With a second array,
 * a total is Kahan's sum of the weighted products and its correction. With none, it is the largest
 * value and the largest negated one, and a value that is not finite makes both infinite. */
kernel void reduce(struct box box, int skips_nan, float scale, global const float *xs,
                   offset_t x_start, global const float *ys, offset_t y_start,
                   global const float *weights, offset_t weights_start, global float2 *totals)
{
    float2 total = totals[get_global_id(0)];
    for (int i = get_global_id(0); i < box.nx * box.depth; i += get_global_size(0)) {
        offset_t index = box_index(&box, i / box.depth, 0, box.first_z + i % box.depth);
        for (int line = 0; line < box.ny; line++, index += box.y_stride) {
            const float x = xs[x_start + index];
            if (skips_nan && isnan(x))
                continue;
            if (ys) {
                const float weight = weights ? weights[weights_start + index] : 1;
                const float term = (x * scale * weight) * (ys[y_start + index] * scale) + total.y;
                const float sum = total.x + term;
                total = (float2)(sum, term - (sum - total.x));
            } else {
                total = isfinite(x) ? max(total, (float2)(x, -x)) : (float2)(INFINITY);
            }
        }
    }
    totals[get_global_id(0)] = total;
}

/* Copies between a box and `pages`, which is stored [z][y][x] as on the host. A work-item takes
 * REORDER_RUN values along z, so that both sides move in whole sectors. */
kernel void reorder(struct box box, int inwards, float factor, global float *values,
                    global float *pages, offset_t start)
{
    const int x = get_global_id(0), y = get_global_id(1), first = get_global_id(2) * REORDER_RUN;
    if (x >= box.nx)
        return;
    values += box_index(&box, x, y, box.first_z);
    for (int z = first; z < min(first + REORDER_RUN, box.depth); z++) {
        global float *pixel = pages + start + ((offset_t)z * box.ny + y) * box.nx + x;
        if (inwards)
            values[z] = factor * *pixel;
        else
            *pixel = factor * values[z];
    }
}
