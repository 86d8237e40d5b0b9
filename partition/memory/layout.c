#include "partition/memory/layout.h"

#include <stdlib.h>

enum { LEAD = 64 }; /* the zeros before the first column of voxels */

/* The zeros after one column of voxels are also those before the next. Columns get a wider
 * alignment than was asked for where that wastes at most an eighth. */
static int column_pitch(int depth, int alignment, bool padded)
{
    while (alignment < 32 && 16 * alignment <= depth)
        alignment *= 2;
    return round_up(depth + (padded ? VOLUME_PAD : 0), alignment);
}

sartre_status layout_create(struct layout *layout, const struct plan *plan, int slab, int alignment,
                            bool padded, struct error *error)
{
    const struct view_matrices *scan = plan->matrices;
    const struct grid *grid = &scan->grid;
    const struct slab *own = &plan->slabs[slab];
    const int depth = span_count(own->slices), pitch = column_pitch(depth, alignment, padded);
    const int64_t y_stride = (int64_t)(grid->nx + 2 * VOLUME_PAD) * pitch;
    if (y_stride > INT32_MAX || (int64_t)(scan->columns + 3) * (scan->rows + pitch) > INT32_MAX)
        return REFUSE(error, "a view or a plane of the grid has over 2^31 values; reduce --size");
    *layout =
        (struct layout){plan, own,
                        .voxels = {LEAD + VOLUME_PAD * (y_stride + pitch), pitch, (int)y_stride,
                                   grid->nx, grid->ny, own->slices.first, depth}};
    TRY(ALLOCATE(layout->ray_starts, scan->count + 1, error));
    for (int step = 0; step < scan->count; step++)
        layout->ray_starts[step + 1] =
            layout->ray_starts[step] + (int64_t)scan->columns * span_count(own->bands[step].rows);
    for (int subset = 0; subset < plan->schedule->subset_count; subset++)
        layout->subset_bytes = MAX(layout->subset_bytes, layout_subset_bytes(layout, subset));
    /* There is room for 8 slices of a deep slab, so that they are read in whole sectors. Views are
     * staged up to 32 at a time, to keep the host's cores busy with reading them. */
    const int64_t band = INT64_C(4) * scan->columns * own->tallest_band;
    const int64_t slices = INT64_C(4) * grid->nx * grid->ny * MIN(8, divide_up(depth, 16));
    layout->scratch_bytes = MAX(MAX(band, slices), 512);
    layout->staging_bytes = MAX(layout->scratch_bytes, MIN(32 * band, 256 << 20));
    return SARTRE_OK;
}

void layout_free(struct layout *layout)
{
    free(layout->ray_starts);
}

struct box layout_volume(const struct layout *layout, const struct array *array)
{
    if (array->halo == 0)
        return layout->voxels;
    const struct grid *grid = &layout->plan->matrices->grid;
    const struct span own = layout->slab->own;
    const int first = MAX(own.first - array->halo, 0);
    const int depth = MIN(own.end + array->halo, grid->nz) - first;
    return (struct box){0, depth, grid->nx * depth, grid->nx, grid->ny, first, depth};
}

int64_t layout_volume_bytes(const struct layout *layout, const struct array *array)
{
    const struct box box = layout_volume(layout, array);
    return 4 * (array->halo > 0 ? (int64_t)box.ny * box.y_stride
                                : LEAD + (int64_t)(box.ny + 2 * VOLUME_PAD) * box.y_stride);
}

struct box layout_band(const struct layout *layout, int subset, int step)
{
    const struct span rows = layout->slab->bands[step].rows;
    const int first_step = layout->plan->schedule->subsets[subset].first;
    return (struct box){.origin = layout->ray_starts[step] - layout->ray_starts[first_step],
                        .x_stride = span_count(rows),
                        .nx = layout->plan->matrices->columns,
                        .ny = 1,
                        .first_z = rows.first,
                        .depth = span_count(rows)};
}

int64_t layout_subset_bytes(const struct layout *layout, int subset)
{
    const struct span steps = layout->plan->schedule->subsets[subset];
    return 4 * (layout->ray_starts[steps.end] - layout->ray_starts[steps.first]);
}

struct box box_cut(struct box box, struct span z)
{
    z = span_intersect(z, (struct span){box.first_z, box.first_z + box.depth});
    box.origin += z.first - box.first_z;
    box.first_z = z.first;
    box.depth = span_count(z);
    return box;
}
