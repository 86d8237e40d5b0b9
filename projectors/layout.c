#include "projectors/layout.h"

#include <stdlib.h>

static void store(float to[4], vec3 vector, double last)
{
    to[0] = (float)vector.x;
    to[1] = (float)vector.y;
    to[2] = (float)vector.z;
    to[3] = (float)last;
}

static struct view_record record_of(const struct view_matrix *matrix, const struct band *band)
{
    struct view_record record = {.first_row = band->rows.first,
                                 .end_row = band->rows.end,
                                 .first_alone = band->alone.first,
                                 .end_alone = band->alone.end,
                                 .first_counted = band->counted.first};
    store(record.column, matrix->column.slope, matrix->column.offset);
    store(record.row, matrix->row.slope, matrix->row.offset);
    store(record.depth, matrix->depth.slope, matrix->depth.offset);
    const struct ray rays[3] = {matrix->corner, matrix->per_column, matrix->per_row};
    for (int i = 0; i < 3; i++) {
        store(record.origin[i], rays[i].origin, 0);
        store(record.direction[i], rays[i].direction, 0);
    }
    return record;
}

/* The zeros after one column of voxels are also those before the next. Columns start on aligned
 * addresses where that wastes at most an eighth. */
static int column_pitch(const struct variant *variant, int depth)
{
    int alignment = variant->alignment;
    while (alignment < 32 && 16 * alignment <= depth)
        alignment *= 2;
    return round_up(depth + (variant->by_slice ? 0 : VOLUME_PAD), alignment);
}

static sartre_status lay_out_volume(struct layout *layout, const struct view_matrices *matrices,
                                    const struct slab *slab, struct error *error)
{
    const struct span slices = slab->slices;
    enum { LEAD = 64 }; /* the zeros before the first column */
    const struct grid *grid = &matrices->grid;
    const int pitch = column_pitch(&layout->variant, span_count(slices));
    const int64_t y_stride = (int64_t)(grid->nx + 2 * VOLUME_PAD) * pitch;
    if (y_stride > INT32_MAX ||
        (int64_t)(matrices->columns + 3) * (matrices->rows + pitch) > INT32_MAX)
        return REFUSE(error, "a view or a plane of the grid has over 2^31 values; reduce --size");
    layout->shape = (struct shape){.origin = LEAD + VOLUME_PAD * (y_stride + pitch),
                                   .x_stride = pitch,
                                   .y_stride = (int)y_stride,
                                   .nx = grid->nx,
                                   .ny = grid->ny,
                                   .nz = grid->nz,
                                   .first_slice = slices.first,
                                   .depth = span_count(slices),
                                   .columns = matrices->columns,
                                   .rows = matrices->rows,
                                   .tallest_band = slab->tallest_band,
                                   .rise = 1.0F / (float)(1 + matrices->fades[0]),
                                   .fall = 1.0F / (float)(1 + matrices->fades[1])};
    const int64_t voxels = LEAD + (grid->ny + 2 * VOLUME_PAD) * y_stride;
    layout->bytes[BUFFER_VOLUME] = 4 * voxels;
    layout->bytes[BUFFER_MIRROR] = layout->variant.halves ? 2 * voxels : 0;
    /* Slices travel a few at a time, so that their reads from the slab use whole sectors. */
    const int batch = MIN(16, divide_up(span_count(slices), 16));
    layout->bytes[BUFFER_PARTIAL] = INT64_C(4) * grid->nx * grid->ny * batch;
    return SARTRE_OK;
}

static void lay_out_companions(int64_t *bytes, const struct plan *plan, const struct slab *slab)
{
    const struct grid *grid = &plan->matrices->grid;
    bytes[BUFFER_SHARES] = plan->sync == SYNC_ITERATION ? bytes[BUFFER_VOLUME] : 0;
    bytes[BUFFER_PREVIOUS] = plan->needs.momentum ? bytes[BUFFER_VOLUME] : 0;
    if (plan->needs.smoothing_steps == 0)
        return;
    bytes[BUFFER_ROUGH] = bytes[BUFFER_VOLUME];
    bytes[BUFFER_FLOW_X] = bytes[BUFFER_FLOW_Y] = bytes[BUFFER_FLOW_Z] =
        INT64_C(4) * grid->nx * grid->ny * (span_count(slab->own) + 1);
}

static void lay_out_subset(struct layout *layout, const struct plan *plan, int slab, int subset)
{
    int64_t *bytes = layout->bytes, rays = 0, cells = 0;
    const int64_t kept =
        plan->needs.one_pass || plan->slabs[slab].streaming ? 0 : bytes[BUFFER_MEASURED] / 4;
    struct shape *shape = &layout->shape;
    FOR_SPAN (step, plan->schedule->subsets[subset]) {
        const struct band *band = &plan->slabs[slab].bands[step];
        const int rows = span_count(band->rows);
        struct view_record *record = &layout->views[step];
        *record = record_of(&plan->matrices->views[plan->schedule->views[step]], band);
        record->staged_pitch = layout->variant.by_slice ? shape->x_stride : rows + STAGED_PAD;
        record->staged_offset = cells;
        record->partial_offset = rays;
        record->measured_offset = kept + rays;
        rays += (int64_t)rows * shape->columns;
        cells += (int64_t)record->staged_pitch * (shape->columns + STAGED_PAD);
        layout->widest_staged_pitch = MAX(layout->widest_staged_pitch, record->staged_pitch);
        layout->shares_rows |= span_count(band->alone) < rows;
    }
    bytes[BUFFER_MEASURED] = MAX(bytes[BUFFER_MEASURED], 4 * (kept + rays));
    layout->subset_bytes = MAX(layout->subset_bytes, 4 * rays);
    bytes[BUFFER_PARTIAL] = MAX(bytes[BUFFER_PARTIAL], 4 * rays);
    bytes[BUFFER_STAGED] = MAX(bytes[BUFFER_STAGED], cells * layout->variant.cell_bytes);
}

sartre_status layout_create(struct layout *layout, const struct plan *plan, int slab,
                            const struct device_info *device, enum kernels kernels,
                            struct error *error)
{
    const struct view_matrices *matrices = plan->matrices;
    *layout = (struct layout){.variant = variant_choose(plan, &plan->slabs[slab], device, kernels)};
    TRY(lay_out_volume(layout, matrices, &plan->slabs[slab], error));
    lay_out_companions(layout->bytes, plan, &plan->slabs[slab]);
    TRY(ALLOCATE(layout->views, matrices->count, error));
    for (int subset = 0; subset < plan->schedule->subset_count; subset++)
        lay_out_subset(layout, plan, slab, subset);
    layout->bytes[BUFFER_TOTALS] = INT64_C(4) * matrices->columns;
    layout->bytes[BUFFER_SQUARES] = layout->bytes[BUFFER_TOTALS] * layout->shape.tallest_band;
    layout->bytes[BUFFER_VIEWS] = matrices->count * (int64_t)sizeof *layout->views;
    return SARTRE_OK;
}

void layout_free(struct layout *layout)
{
    free(layout->views);
    layout->views = NULL;
}
