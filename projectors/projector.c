#include "projectors/projector.h"

#include <stdio.h>
#include <stdlib.h>

static const char shared_source[] = {
// clang-format off
#include "partition/memory/box.h.inc"
#include "projectors/records.h.inc"
#include "projectors/common.cl.inc"
#include "projectors/halves.cl.inc"
#include "projectors/tensor.cl.inc"
#include "projectors/residual.cl.inc"
#include "projectors/art/kaczmarz.cl.inc"
    // clang-format on
    0};

enum { REFORMING_TURNS = 32 }; /* more would save little memory, and each takes two commands */

_Static_assert(sizeof(struct view_record) % 16 == 0, "kernels load its arrays as float4");

static void put_four(float to[4], vec3 vector, double last)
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
                                 .first_counted = band->counted.first};
    put_four(record.column, matrix->column.slope, matrix->column.offset);
    put_four(record.depth, matrix->depth.slope, matrix->depth.offset);
    const struct ray rays[3] = {matrix->corner, matrix->per_column, matrix->per_row};
    for (int i = 0; i < 3; i++) {
        put_four(record.origin[i], rays[i].origin, 0);
        put_four(record.direction[i], rays[i].direction, 0);
    }
    return record;
}

static void record_subset(struct projector *projector, int subset)
{
    const struct layout *layout = projector->layout;
    const struct plan *plan = layout->plan;
    FOR_SPAN (step, plan->schedule->subsets[subset]) {
        const struct band *band = &layout->slab->bands[step];
        struct view_record *record = &projector->views[step];
        *record = record_of(&plan->matrices->views[plan->schedule->views[step]], band);
        record->weight = plan->schedule->weights[step];
        record->ray_offset = layout_band(layout, subset, step).origin;
    }
}

static struct shape shape_of(const struct layout *layout)
{
    const struct view_matrices *scan = layout->plan->matrices;
    const struct box box = layout->voxels;
    return (struct shape){.origin = box.origin,
                          .x_stride = box.x_stride,
                          .y_stride = box.y_stride,
                          .nx = box.nx,
                          .ny = box.ny,
                          .nz = scan->grid.nz,
                          .first_slice = box.first_z,
                          .depth = box.depth,
                          .columns = scan->columns,
                          .rows = scan->rows,
                          .tallest_band = layout->slab->tallest_band,
                          .rise = 1.0F / (float)(1 + scan->fades[0]),
                          .fall = 1.0F / (float)(1 + scan->fades[1])};
}

sartre_status projector_plan(struct projector *projector, struct layout *layout,
                             struct request request, const struct projector *beside,
                             struct error *error)
{
    const struct plan *plan = request.plan;
    projector->ptx = request.ptx = ptx_for(request.device, request.kernels);
    request.for_gpu = !request.device->is_cpu || request.kernels >= KERNELS_NO_PTX;
    if (plan->matrices->alignment != ALIGNMENT_STACK) {
        TRY(screens_create(&projector->screens, plan, request.slab, error));
        request.screens = &projector->screens;
    }
    projector->variant =
        variant_choose(request, beside ? beside->variant : NULL, &projector->tuning);
    const struct tuning *master = beside ? &beside->tuning : &projector->tuning;
    if (!projector->variant || master->by_slice != projector->tuning.by_slice)
        return FAIL(error, "no kernels suit both scans; try --kernels portable");
    TRY(layout_create(layout, plan, request.slab, master->alignment, !master->unpadded, error));
    projector->layout = layout;
    projector->packer = projector;
    projector->shape = shape_of(layout);
    TRY(ALLOCATE(projector->views, plan->matrices->count, error));
    for (int subset = 0; subset < plan->schedule->subset_count; subset++)
        record_subset(projector, subset);
    int64_t *bytes = projector->bytes;
    bytes[WORK_PARTIAL] = layout->subset_bytes;
    bytes[WORK_VIEWS] = plan->matrices->count * (int64_t)sizeof *projector->views;
    projector->variant->reserve(projector, layout);
    if (plan->rounds == ROUNDS_NONE)
        return SARTRE_OK;
    if (projector->tuning.splits)
        layout->reformed_rows = divide_up(layout->voxels.ny, REFORMING_TURNS);
    else if (projector->tuning.halves)
        bytes[WORK_PACKED] = layout_volume_bytes(layout, &(struct array){0}) / 2;
    bytes[WORK_NORMS] = plan->rounds == ROUNDS_BY_CLASS ? layout->subset_bytes : 0;
    bytes[WORK_SQUARES] = INT64_C(4) * plan->matrices->columns * layout->slab->tallest_band;
    return SARTRE_OK;
}

void projector_free(struct projector *projector)
{
    free(projector->views);
    screens_free(&projector->screens);
}

void projectors_share(struct projector *projectors, int count)
{
    for (struct projector *other = projectors + 1; other < projectors + count; other++) {
        projectors->bytes[WORK_PACKED] =
            MAX(projectors->bytes[WORK_PACKED], other->bytes[WORK_PACKED]);
        other->bytes[WORK_PACKED] = 0;
        other->packer = projectors;
    }
}

sartre_status projector_open(struct projector *projector, struct store *store, struct error *error)
{
    static const char *const names[KERNEL_OWN] = {"forward", "back",   "residual", "collect",
                                                  "keep",    "gather", "scatter"};
    TRY(screens_add_filters(&projector->screens, projector->layout->plan, error));
    const void *contents[WORK_COUNT] = {[WORK_VIEWS] = projector->views,
                                        [WORK_POSES] = projector->screens.poses,
                                        [WORK_FILTERS] = projector->screens.filters,
                                        [WORK_SCREENS] = projector->screens.list};
    projector->store = store;
    projector->packed = (struct packed){0};
    projector->own_version = -1;
    projector->ahead = 0;
    for (enum work_buffer work = 0; work < WORK_COUNT; work++)
        if (projector->bytes[work] > 0 || work == WORK_PARTIAL)
            TRY(device_allocate(store->device, projector->bytes[work], contents[work],
                                &projector->buffers[work], error));
    int count = 0;
    for (; count < KERNEL_OWN; count++)
        projector->kernels[count].name = names[count];
    for (const char *const *name = projector->variant->own_kernels; *name; name++)
        projector->kernels[count++].name = *name;
    const struct tuning *tuning = &projector->tuning;
    const char *sources[] = {shared_source, projector->variant->source};
    char defines[sizeof tuning->defines + 96];
    snprintf(defines, sizeof defines, "-DPTX=%d -DHALVES=%d -DVOLUME_PAD=%d -DGROUP=%d %s",
             projector->ptx, tuning->halves, VOLUME_PAD, tuning->group, tuning->defines);
    return kernels_build(store->device, sources, COUNT(sources), defines, projector->kernels, count,
                         error);
}

sartre_status projector_launch(struct projector *projector, int kernel, struct launch launch,
                               const struct argument *arguments, struct error *error)
{
    return kernel_launch(projector->store->device, &projector->kernels[kernel], launch, arguments,
                         error);
}

sartre_status launch_plain(struct projector *projector, int kernel, int64_t x, int64_t y,
                           const struct argument *arguments, struct error *error)
{
    return projector_launch(projector, kernel, (struct launch){{x, y, 1}, projector->tuning.group},
                            arguments, error);
}

void projector_close(struct projector *projector)
{
    kernels_release(projector->kernels, KERNEL_COUNT);
    for (enum work_buffer work = 0; work < WORK_COUNT && projector->store; work++)
        device_release(projector->store->device, &projector->buffers[work]);
    projector->store = NULL;
}
