/* Projection onto an upright detector, whose columns run along z. All rays of a column follow one
 * track in the plane, so the interpolation splits in two. First the column's lanes blend the two
 * columns of voxels beside the track, eight halves each, into a window in local memory. Then each
 * lane interpolates that window along z for its run of rows. Several planes are in flight at once,
 * to hide the memory's latency. Bound by instruction issue. */

#define BATCH 4 /* planes */
#define COLUMNS (FORWARD_GROUP / FORWARD_LANES)
#define CHUNK (FORWARD_LANES * FORWARD_RUN)
/* In eights of halves. The two spare ones put a warp's columns on different banks. */
#define WINDOW (FORWARD_LANES + 2)

/* A ray's slice within the slab in plane i is start + i * slope. */
struct climb {
    float start, slope;
};

INLINE struct climb climb_of(view_ref view, struct ray first, const struct track *track,
                             const struct shape *shape, float row)
{
    const float slope = (first.direction.z + row * view->direction[2][2]) * track->slowness;
    const float origin = first.origin.z - shape->first_slice + row * view->origin[2][2];
    return (struct climb){origin - track->origin * slope, slope};
}

FORWARD_KERNEL void forward(struct shape shape, view_ref views, struct pass pass,
                            global const uint4 *restrict volume, global float *partial)
{
    local uint4 windows[2][BATCH][COLUMNS][WINDOW];
    local int longest;
    struct forward_item item;
    if (!find_chunk(&item, views, pass, false, &shape, partial))
        return;
    const bool wanted = item.column < shape.columns;
    const struct ray first = pixel_ray(item.view, item.column, item.first_row);
    const struct track track = track_of(first, &shape, pass);

    const float lowest = item.view->origin[2][2] > 0 ? 0 : CHUNK - 1;
    const struct climb bottom = climb_of(item.view, first, &track, &shape, lowest);
    const struct climb top = climb_of(item.view, first, &track, &shape, CHUNK - 1 - lowest);
    const int2 planes =
        whole_planes(keep_below(keep_below(track.planes, bottom.start, bottom.slope, shape.depth),
                                -top.start, -top.slope, 1));
    const int count = wanted ? planes.y - planes.x + 1 : 0;

    /* Barriers need the same number of turns for the whole group. */
    if (get_local_id(0) == 0)
        longest = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item.lane == 0)
        atomic_max(&longest, count);
    barrier(CLK_LOCAL_MEM_FENCE);
    const int turns = longest;
    if (turns == 0 && !is_first(pass))
        return;

    struct climb rays[FORWARD_RUN];
    float sums[FORWARD_RUN];
#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++) {
        rays[k] = climb_of(item.view, first, &track, &shape, item.lane + k * FORWARD_LANES);
        sums[k] = 0;
    }

    /* Addresses count eights of halves, and wrap round ROUNDER_BITS. */
    const uint plane_stride = track.plane_stride / 8, side_stride = track.side_stride / 8;
    const uint eights = shape.x_stride / 8;
    const struct climb window = {(bottom.start - 0.01f) / 8, bottom.slope / 8};
    uint plane = (uint)(track.edge / 8) + planes.x * plane_stride - ROUNDER_BITS * side_stride;
    const int column = get_local_id(0) / FORWARD_LANES;

    for (int done = 0; done < turns; done += BATCH) {
        local uint4(*own)[COLUMNS][WINDOW] = windows[done / BATCH % 2];
        const float first_plane = planes.x + done;
        uint4 near[BATCH], far[BATCH];
        pair fractions[BATCH];
        int starts[BATCH];
        if (done < count) {
#pragma unroll
            for (int p = 0; p < BATCH; p++, plane += plane_stride) {
                const float side = track.side + (first_plane + p) * track.drift;
                const float whole = raised_floor(side);
                fractions[p] = twice(side - (whole - ROUNDER));
                const float base = raised_floor(window.start + (first_plane + p) * window.slope);
                starts[p] = as_int(base) - ROUNDER_BITS;
                const uint eight = starts[p] + item.lane;
                const bool inside = eight < eights && done + p < count;
                const uint address = inside ? plane + as_uint(whole) * side_stride + eight : 0;
                near[p] = volume[address]; /* the slab begins with zeros */
                far[p] = volume[address + side_stride];
            }
#pragma unroll
            for (int p = 0; p < BATCH; p++)
                own[p][column][item.lane] = (uint4)(pair_lerp(near[p].x, far[p].x, fractions[p]),
                                                    pair_lerp(near[p].y, far[p].y, fractions[p]),
                                                    pair_lerp(near[p].z, far[p].z, fractions[p]),
                                                    pair_lerp(near[p].w, far[p].w, fractions[p]));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < FORWARD_RUN; k++) {
            /* In a thin slab, many of a chunk's rays pass above or below it. */
            const float middle = rays[k].start + (first_plane + 0.5f * (BATCH - 1)) * rays[k].slope;
            const bool outside =
                fabs(middle - 0.5f * (shape.depth - 1)) > 0.5f * (shape.depth + BATCH);
            if (done >= count || (THIN && outside))
                continue;
#pragma unroll
            for (int p = 0; p < BATCH; p++) {
                const float z = rays[k].start + (first_plane + p) * rays[k].slope;
                const float whole = raised_floor(z);
                local const ushort *below = (local const ushort *)own[p][column] +
                                            (as_int(whole) - (ROUNDER_BITS + 8 * starts[p]));
                sums[k] += lerp(widen(below[0]).x, widen(below[1]).x, z - (whole - ROUNDER));
            }
        }
    }

#pragma unroll
    for (int k = 0; k < FORWARD_RUN; k++) {
        const int row = item.first_row + item.lane + k * FORWARD_LANES;
        const float step = sqrt(1 + track.drift * track.drift + rays[k].slope * rays[k].slope);
        if (wanted && row < item.end_row)
            store_ray(&item, pass, row, sums[k] * step);
    }
}
