/* Launches stack.cl. */
#include "projectors/stack/stack.h"

enum { SCALE_ARRAYS = 5 }; /* see stack.cl */

static bool has_halves(const struct projector *projector)
{
    return projector->tuning.halves;
}

/* All views of a stack have the same band. */
struct box stack_rays(const struct projector *projector, int subset, offset_t start)
{
    const struct span steps = steps_of(projector, subset);
    struct box rays = layout_band(projector->layout, subset, steps.first);
    rays.origin += start;
    rays.y_stride = rays.nx * rays.x_stride;
    rays.ny = span_count(steps);
    rays.first_z -= projector->layout->plan->matrices->row_shift;
    return rays;
}

int64_t stack_staged_bytes(const struct projector *projector, int subset)
{
    return (int64_t)span_count(steps_of(projector, subset)) *
           (projector->shape.columns + STAGED_PAD) * projector->shape.x_stride *
           projector->tuning.cell_bytes;
}

void stack_reserve(struct projector *projector, struct layout *layout)
{
    for (int subset = 0; subset < layout->plan->schedule->subset_count; subset++)
        layout->scratch_bytes = MAX(layout->scratch_bytes, stack_staged_bytes(projector, subset));
    if (has_halves(projector))
        projector->bytes[WORK_OWN] = INT64_C(4) * SCALE_ARRAYS * projector->shape.x_stride;
}

/* For kernels that take a box's values. On a GPU an item takes 8 of them along y, so that it has
 * several loads in flight. */
static struct launch over_box(const struct projector *projector, int nx, int ny, int depth)
{
    const int each = projector->store->device->info->is_cpu ? 1 : 8;
    return (struct launch){{(int64_t)nx * depth, divide_up(ny, each), 1}, projector->tuning.group};
}

/* Finds the scales of the volume or, with `of_rays`, those of the rays for this update. */
static sartre_status find_scales(struct projector *projector, struct box box, cl_mem values,
                                 int of_rays, struct update update, struct error *error)
{
    const struct shape *shape = &projector->shape;
    cl_mem scales = projector->buffers[WORK_OWN];
    const int group = projector->tuning.group;
    TRY(projector_launch(
        projector, KERNEL_SURVEY, (struct launch){{(int64_t)box.nx * box.depth, 1, 1}, group},
        ARGUMENTS(ARGUMENT(*shape), ARGUMENT(box), BUFFER(values), BUFFER(scales)), error));
    return projector_launch(
        projector, KERNEL_SETTLE, (struct launch){{shape->x_stride, 1, 1}, group},
        ARGUMENTS(ARGUMENT(*shape), ARGUMENT(of_rays), ARGUMENT(update), BUFFER(scales)), error);
}

/* Streamed slabs take turns with one packed copy. Each keeps its own scales, so that streaming
 * changes no bit. */
sartre_status stack_pack(struct projector *projector, struct operand volume, struct error *error)
{
    struct packed *packed = &projector->packer->packed;
    const struct shape *shape = &projector->shape;
    const bool scaled = projector->own_version == volume.version;
    if (scaled && packed->slab == projector && packed->version == volume.version)
        return SARTRE_OK;
    if (!scaled)
        TRY(find_scales(projector, projector->layout->voxels, volume.buffer, false,
                        (struct update){0}, error));
    projector->own_version = volume.version;
    *packed = (struct packed){projector, .version = volume.version};
    return projector_launch(projector, KERNEL_PACK_SLICES,
                            over_box(projector, shape->nx + 2 * VOLUME_PAD,
                                     shape->ny + 2 * VOLUME_PAD, shape->x_stride),
                            ARGUMENTS(ARGUMENT(*shape), BUFFER(projector->buffers[WORK_OWN]),
                                      BUFFER(volume.buffer),
                                      BUFFER(projector->packer->buffers[WORK_PACKED])),
                            error);
}

/* SART's update carries the scales and the packed copy from each subset to the next. They lapse
 * after the last subset, so that an iteration depends on the volume alone and a run resumes bit for
 * bit. The update does not write the copy's padding, which lies elsewhere in another slab's. */
sartre_status stack_stage(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, int *packs,
                          struct error *error)
{
    const struct shape *shape = &projector->shape;
    const struct box box = stack_rays(projector, subset, rays.start);
    const int first_step = steps_of(projector, subset).first;
    struct packed *packed = &projector->packer->packed;
    const bool carries = has_halves(projector) && update.rule == RULE_CORRECT &&
                         subset + 1 < projector->layout->plan->schedule->subset_count &&
                         projector->own_version >= 0;
    projector->own_version = carries ? volume.version : -1;
    *packs = carries && packed->slab == projector;
    if (*packs)
        packed->version = volume.version;
    if (has_halves(projector))
        TRY(find_scales(projector, box, rays.buffer, true, update, error));
    return projector_launch(
        projector, KERNEL_STAGE,
        over_box(projector, shape->columns + STAGED_PAD, box.ny, shape->x_stride),
        ARGUMENTS(ARGUMENT(*shape), BUFFER(projector->buffers[WORK_VIEWS]), ARGUMENT(first_step),
                  ARGUMENT(update.rule), ARGUMENT(box), BUFFER(rays.buffer),
                  BUFFER(projector->buffers[WORK_OWN]), BUFFER(projector->store->scratch)),
        error);
}
