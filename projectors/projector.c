#include "projectors/launching.h"

#include <stdio.h>
#include <stdlib.h>

static const char shared_source[] = {
// clang-format off
#include "projectors/records.h.inc"
#include "projectors/common.cl.inc"
#include "projectors/halves.cl.inc"
#include "projectors/residual.cl.inc"
#include "projectors/transfer.cl.inc"
#include "projectors/blend.cl.inc"
#include "projectors/art/kaczmarz.cl.inc"
#include "projectors/smooth.cl.inc"
    // clang-format on
    0};

_Static_assert(sizeof(struct view_record) % 16 == 0, "kernels load its arrays as float4");

static sartre_status build(struct projector *projector, struct error *error)
{
    static const char *const names[KERNEL_COUNT] = {
        [KERNEL_FORWARD] = "forward",
        [KERNEL_RESIDUAL] = "residual",
        [KERNEL_STAGE] = "stage",
        [KERNEL_BACK] = "back",
        [KERNEL_COLLECT] = "collect",
        [KERNEL_TURN_RAYS] = "turn_rays",
        [KERNEL_TURN_SLICES] = "turn_slices",
        [KERNEL_BLEND] = "blend",
        [KERNEL_GATHER] = "gather",
        [KERNEL_SCATTER] = "scatter",
        [KERNEL_EXPORT_SLICE] = "export_slice",
        [KERNEL_STEEPEN_FLOW] = "steepen_flow",
        [KERNEL_APPLY_FLOW] = "apply_flow",
    };
    for (int i = 0; i < KERNEL_COUNT; i++)
        projector->kernels[i].name = names[i];
    const struct variant *variant = &projector->layout->variant;
    const char *sources[] = {shared_source, variant->source};
    char defines[256];
    snprintf(defines, sizeof defines,
             "-DCONE=%d -DHALVES=%d -DGROUP=%d -DTILE=%d -DFORWARD_LANES=%d "
             "-DFORWARD_RUN=%d -DBACK_LANES=%d -DBACK_RUN=%d -DFORWARD_GROUP=%d -DFOOT_COLUMNS=%d "
             "-DFOOT_ROWS=%d -DCHUNKS_FIRST=%d -DTHIN=%d",
             projector->plan->matrices->beam == BEAM_CONE, variant->halves, variant->group,
             variant->tile, variant->forward.lanes, variant->forward.run, variant->back.lanes,
             variant->back.run, variant->forward_group, variant->foot_columns, variant->foot_rows,
             variant->chunks_first, variant->thin);
    return kernels_build(projector->device, sources, COUNT(sources), defines, projector->kernels,
                         KERNEL_COUNT, error);
}

/* Brings the largest value near 2^13. Typical voxels are a ray's length below that, and their
 * residuals still far above the smallest halves. */
double projector_scale_for(double largest)
{
    int exponent = 0;
    frexp(largest, &exponent);
    return ldexp(1, MIN(MAX(13 - exponent, -100), 100));
}

sartre_status projector_open(struct projector *projector, struct store *store, int slab,
                             const struct layout *layout, double largest, struct error *error)
{
    *projector = (struct projector){layout,
                                    store,
                                    slab,
                                    store->device,
                                    store->plan,
                                    &store->plan->slabs[slab],
                                    .scale = projector_scale_for(largest)};
    TRY(ALLOCATE(projector->per_column, store->plan->matrices->columns, error));
    for (enum buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
        projector->buffers[buffer] = store_find(store, slab, buffer);
    return build(projector, error);
}

void projector_close(struct projector *projector)
{
    kernels_release(projector->kernels, KERNEL_COUNT);
    free(projector->per_column);
    *projector = (struct projector){0};
}

/* Whatever changes a slab may write halves too, and so spoil another slab's in a shared mirror. */
sartre_status projector_hold(struct projector *projector, enum buffer buffer, enum use use,
                             struct error *error)
{
    struct store *store = projector->store;
    if (use == USE_CHANGE && store->mirrored != projector->index)
        store->mirrored = -1;
    return store_take(store, projector->index, buffer, 0, use, &projector->buffers[buffer], error);
}

sartre_status projector_hold_rays(struct projector *projector, int subset, enum use use,
                                  struct error *error)
{
    return store_take(projector->store, projector->index, BUFFER_MEASURED, subset, use,
                      &projector->buffers[BUFFER_MEASURED], error);
}

static bool lacks_mirror(const struct projector *projector)
{
    return projector->layout->variant.halves && projector->slab->streaming >= STREAM_SLABS &&
           projector->store->mirrored != projector->index;
}

/* For a kernel that then writes every voxel's half. Each slab has its padding in other places. */
static sartre_status claim_mirror(struct projector *projector, struct error *error)
{
    if (!lacks_mirror(projector))
        return SARTRE_OK;
    projector->store->mirrored = projector->index;
    return device_fill(projector->device, projector->buffers[BUFFER_MIRROR],
                       projector->layout->bytes[BUFFER_MIRROR], 0, error);
}

sartre_status projector_launch(struct projector *projector, int kernel, int64_t x, int64_t y,
                               const struct argument *arguments, struct error *error)
{
    const struct launch launch = {{x, y, 1}, projector->layout->variant.group};
    return kernel_launch(projector->device, &projector->kernels[kernel], launch, arguments, error);
}

/* The counterpart of group_place. */
static struct launch launch_groups(const struct variant *variant, int group, int x, int y,
                                   int chunks)
{
    if (variant->chunks_first)
        return (struct launch){{(int64_t)chunks * group, x, y}, group};
    return (struct launch){{(int64_t)x * group, y, chunks}, group};
}

sartre_status projector_forward(struct projector *projector, int subset, enum rows part,
                                struct error *error)
{
    const struct layout *layout = projector->layout;
    const bool streamed = projector->slab->streaming >= STREAM_SLABS;
    if (streamed ? part == ROWS_ALONE : part == ROWS_SHARED && !layout->shares_rows)
        return SARTRE_OK;
    TRY(projector_hold(projector, BUFFER_VOLUME, USE_READ, error));
    if (lacks_mirror(projector))
        TRY(projector_blend(projector, BLEND_SETTLE, (struct update){0, -INFINITY, INFINITY, 0},
                            error));
    const struct shape *shape = &layout->shape;
    const struct tiling tiling = layout->variant.forward;
    const struct span steps = projector->plan->schedule->subsets[subset];
    const cl_mem *buffers = projector->buffers;
    const cl_mem *source = &buffers[layout->variant.halves ? BUFFER_MIRROR : BUFFER_VOLUME];
    const int rows = layout->variant.by_slice ? shape->depth : shape->tallest_band;
    const int group = layout->variant.forward_group;
    const struct launch launch =
        launch_groups(&layout->variant, group, divide_up(shape->columns, group / tiling.lanes),
                      span_count(steps), divide_up(rows, tiling.lanes * tiling.run));
    const int block = layout->variant.block > 0 ? layout->variant.block : MAX_DIMENSION;
    const int width = divide_up(shape->nx, divide_up(shape->nx, block));
    const int height = divide_up(shape->ny, divide_up(shape->ny, block));
    for (int y = 0; y < shape->ny; y += height)
        for (int x = 0; x < shape->nx; x += width) {
            const struct pass pass = {steps.first, streamed ? ROWS_SHARED | ROWS_ALONE : (int)part,
                                      x,           MIN(x + width, shape->nx),
                                      y,           MIN(y + height, shape->ny)};
            TRY(kernel_launch(projector->device, &projector->kernels[KERNEL_FORWARD], launch,
                              ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]),
                                        ARGUMENT(pass), BUFFER(*source),
                                        BUFFER(buffers[BUFFER_PARTIAL])),
                              error));
        }
    return SARTRE_OK;
}

struct update projector_scaled(const struct projector *projector, struct update update)
{
    update.low *= (float)projector->scale;
    update.high *= (float)projector->scale;
    return update;
}

sartre_status projector_backproject(struct projector *projector, int subset, struct update update,
                                    struct error *error)
{
    const struct span steps = projector->plan->schedule->subsets[subset];
    update = projector_scaled(projector, update);
    TRY(claim_mirror(projector, error));
    TRY(projector_hold(projector, BUFFER_VOLUME, USE_CHANGE, error));
    const struct shape *shape = &projector->layout->shape;
    const struct variant *variant = &projector->layout->variant;
    const cl_mem *buffers = projector->buffers;
    const int64_t cells =
        (int64_t)(shape->columns + STAGED_PAD) * projector->layout->widest_staged_pitch;
    TRY(projector_launch(projector, KERNEL_STAGE, cells, span_count(steps),
                         ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]),
                                   ARGUMENT(steps.first), BUFFER(buffers[BUFFER_PARTIAL]),
                                   BUFFER(buffers[BUFFER_STAGED])),
                         error));
    const struct launch launch =
        launch_groups(variant, variant->group, divide_up(shape->nx, variant->tile),
                      divide_up(shape->ny, variant->group / variant->back.lanes / variant->tile),
                      divide_up(shape->depth, variant->back.lanes * variant->back.run));
    return kernel_launch(projector->device, &projector->kernels[KERNEL_BACK], launch,
                         ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]),
                                   ARGUMENT(steps.first), ARGUMENT(steps.end), ARGUMENT(update),
                                   BUFFER(buffers[BUFFER_STAGED]), BUFFER(buffers[BUFFER_VOLUME]),
                                   BUFFER(buffers[BUFFER_MIRROR])),
                         error);
}

sartre_status projector_find_residuals(struct projector *projector, int subset, struct error *error)
{
    const struct span steps = projector->plan->schedule->subsets[subset];
    const struct shape *shape = &projector->layout->shape;
    const cl_mem *buffers = projector->buffers;
    TRY(projector_hold_rays(projector, subset, USE_READ, error));
    return projector_launch(
        projector, KERNEL_RESIDUAL, (int64_t)shape->columns * shape->tallest_band, 1,
        ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]), ARGUMENT(steps.first),
                  ARGUMENT(steps.end), BUFFER(buffers[BUFFER_MEASURED]),
                  BUFFER(buffers[BUFFER_PARTIAL]), BUFFER(buffers[BUFFER_SQUARES])),
        error);
}

sartre_status projector_correct(struct projector *projector, int subset, struct update update,
                                struct error *error)
{
    TRY(projector_find_residuals(projector, subset, error));
    return projector_backproject(projector, subset, update, error);
}

sartre_status projector_add_weight(struct projector *projector, int subset, struct error *error)
{
    TRY(device_fill(projector->device, projector->buffers[BUFFER_PARTIAL],
                    projector->layout->subset_bytes, 1, error));
    return projector_backproject(projector, subset, (struct update){1, 0, INFINITY, RULE_CORRECT},
                                 error);
}

sartre_status projector_blend(struct projector *projector, enum blend step, struct update update,
                              struct error *error)
{
    const struct shape *shape = &projector->layout->shape;
    const struct span own = projector->slab->own;
    const cl_mem *buffers = projector->buffers;
    const cl_int which = (cl_int)step;
    const enum buffer other = step == BLEND_EXTRAPOLATE  ? BUFFER_PREVIOUS
                              : step == BLEND_KEEP_ROUGH ? BUFFER_ROUGH
                                                         : BUFFER_SHARES;
    update = projector_scaled(projector, update);
    if (step == BLEND_SETTLE || step == BLEND_EXTRAPOLATE)
        TRY(claim_mirror(projector, error));
    TRY(projector_hold(projector, BUFFER_VOLUME, USE_CHANGE, error));
    TRY(projector_hold(projector, other, USE_CHANGE, error));
    return projector_launch(projector, KERNEL_BLEND, (int64_t)shape->nx * shape->depth, shape->ny,
                            ARGUMENTS(ARGUMENT(*shape), ARGUMENT(which), ARGUMENT(own.first),
                                      ARGUMENT(own.end), ARGUMENT(update), BUFFER(buffers[other]),
                                      BUFFER(buffers[BUFFER_VOLUME]),
                                      BUFFER(buffers[BUFFER_MIRROR])),
                            error);
}

sartre_status projector_take_misfit(struct projector *projector, double *misfit,
                                    struct error *error)
{
    const struct shape *shape = &projector->layout->shape;
    const cl_mem *buffers = projector->buffers;
    TRY(projector_launch(projector, KERNEL_COLLECT, shape->columns, 1,
                         ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_SQUARES]),
                                   BUFFER(buffers[BUFFER_TOTALS])),
                         error));
    TRY(device_read(projector->device, buffers[BUFFER_TOTALS], 0,
                    projector->layout->bytes[BUFFER_TOTALS], projector->per_column, error));
    double sum = 0;
    for (int column = 0; column < shape->columns; column++)
        sum += projector->per_column[column];
    const double unit = projector->plan->matrices->grid.voxel / projector->scale;
    *misfit = sum * unit * unit;
    return SARTRE_OK;
}
