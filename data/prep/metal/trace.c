#include "data/prep/metal/trace.h"

#include <stdlib.h>

/* Just under half a pixel, so that a slice of a stack shadows no row but its own. */
#define HALF_PIXEL 0.49

static bool holds(const struct metal_voxels *voxels, int x, int y, int z)
{
    const int64_t index = metal_voxels_seek(voxels, x, y, z);
    const struct metal_voxel *found = voxels->list + index;
    return index < voxels->count && found->x == x && found->y == y && found->z == z;
}

/* The rays of a stack stay in their slice, and so never enter the metal from above or below. */
static bool is_buried(const struct metal_voxels *voxels, struct metal_voxel at, bool is_stack)
{
    for (int side = -1; side <= 1; side += 2)
        if (!holds(voxels, at.x + side, at.y, at.z) || !holds(voxels, at.x, at.y + side, at.z) ||
            !(is_stack || holds(voxels, at.x, at.y, at.z + side)))
            return false;
    return true;
}

sartre_status metal_trace_create(struct metal_trace *trace, const struct metal_voxels *voxels,
                                 const struct geometry *geometry, const struct grid *grid,
                                 struct error *error)
{
    struct metal_voxels *surface = &trace->surface;
    TRY(matrices_create(&trace->matrices, geometry, grid, error));
    TRY(ALLOCATE(surface->list, voxels->count, error));
    for (int64_t i = 0; i < voxels->count; i++)
        if (!is_buried(voxels, voxels->list[i], trace->matrices.alignment == ALIGNMENT_STACK))
            surface->list[surface->count++] = voxels->list[i];
    return SARTRE_OK;
}

void metal_trace_free(struct metal_trace *trace)
{
    matrices_free(&trace->matrices);
    free(trace->surface.list);
}

/* The pixels that a voxel shadows along one axis, on which a point lands at `position` / `depth`.
 */
static struct span shadow_along(struct plane position, struct plane depth, vec3 voxel,
                                struct span within)
{
    const double scale = 1 / plane_at(depth, voxel), middle = plane_at(position, voxel) * scale;
    const vec3 slope = vec3_step(position.slope, -middle, depth.slope);
    const double reach = (fabs(slope.x) + fabs(slope.y) + fabs(slope.z)) * scale / 2 + HALF_PIXEL;
    const double first = MIN(MAX(ceil(middle - reach), within.first), within.end);
    return (struct span){(int)first, (int)MAX(MIN(floor(middle + reach) + 1, within.end), first)};
}

void metal_trace_mark(const struct metal_trace *trace, int view, struct span rows, bool *marks)
{
    const struct view_matrices *matrices = &trace->matrices;
    const struct view_matrix *matrix = &matrices->views[view];
    const struct plane row_depth =
        matrices->beam == BEAM_CONE ? matrix->depth : (struct plane){.offset = 1};
    const struct span all = {0, matrices->columns};
    for (int64_t first = 0, end; first < trace->surface.count; first = end) {
        const int z = trace->surface.list[first].z;
        end = metal_voxels_seek(&trace->surface, 0, 0, z + 1);
        /* The slices beside it are included, since a voxel's shadow here is a whole rectangle. */
        const struct span near =
            span_intersect((struct span){z - 1, z + 2}, (struct span){0, matrices->grid.nz});
        if (span_count(span_intersect(matrices_shadow(matrices, view, near), rows)) == 0)
            continue;
        for (const struct metal_voxel *at = trace->surface.list + first;
             at < trace->surface.list + end; at++) {
            const vec3 voxel = {at->x, at->y, at->z};
            const struct span down = shadow_along(matrix->row, row_depth, voxel, rows),
                              across = shadow_along(matrix->column, matrix->depth, voxel, all);
            FOR_SPAN (row, down)
                FOR_SPAN (column, across)
                    marks[(int64_t)(row - rows.first) * all.end + column] = true;
        }
    }
}
