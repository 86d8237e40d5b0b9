/* Launches vectors.cl. */
#include "projectors/stack/stack.h"

#include "data/image.h"

#include <stdio.h>

static const char source[] = {
#include "projectors/stack/stack.cl.inc"
#include "projectors/stack/vectors.cl.inc"
    0};

/* A run is up to a cache line on a CPU, and 16 bytes on a GPU. With few views a block would not be
 * used again, so the grid is then not cut into any. */
static bool tune(struct tuning *tuning, struct request request, int value_bytes)
{
    const bool for_gpu = request.for_gpu;
    const int run = power_covering(request.depth, (for_gpu ? 16 : 64) / value_bytes);
    const int lanes = for_gpu ? power_covering(divide_up(request.depth, run), 8) : 1;
    const int group = for_gpu && request.device->max_group >= 256 ? 256 : 64;
    const int block = for_gpu ? 512 : 128;
    int tile = 1;
    while (tile * tile < group / lanes)
        tile *= 2;
    *tuning = (struct tuning){.by_slice = true,
                              .unpadded = true,
                              .alignment = run,
                              .halves = value_bytes == 2,
                              .cell_bytes = value_bytes,
                              .group = group,
                              .stack.vectors = {lanes, run, tile,
                                                request.few_views ? MAX_DIMENSION : block,
                                                for_gpu && request.few_views}};
    const struct view_matrices *scan = request.plan->matrices;
    snprintf(tuning->defines, sizeof tuning->defines,
             "-DFAN=%d -DSHUFFLED=0 -DLANES=%d -DRUN=%d -DSIDE=%d -DSLICES_FIRST=%d",
             scan->beam == BEAM_FAN, lanes, run, tile, tuning->stack.vectors.chunks_first);
    return scan->alignment == ALIGNMENT_STACK;
}

/* ART's kernels read no packed copy. */
static bool tune_halves(struct tuning *tuning, struct request request)
{
    return request.for_gpu && request.plan->rounds != ROUNDS_BY_CLASS && tune(tuning, request, 2);
}

static bool tune_floats(struct tuning *tuning, struct request request)
{
    return tune(tuning, request, 4);
}

/* The counterpart of place_of_group in vectors.cl. */
static struct launch over_groups(const struct projector *projector, int x, int y)
{
    const struct stack_tuning *tuning = &projector->tuning.stack;
    const int group = projector->tuning.group;
    const int chunks =
        divide_up(projector->shape.depth, tuning->vectors.lanes * tuning->vectors.run);
    if (tuning->vectors.chunks_first)
        return (struct launch){{(int64_t)chunks * group, x, y}, group};
    return (struct launch){{(int64_t)x * group, y, chunks}, group};
}

static sartre_status forward(struct projector *projector, int subset, int wave,
                             struct operand volume, struct error *error)
{
    (void)wave;
    const struct shape *shape = &projector->shape;
    const struct tuning *tuning = &projector->tuning;
    if (tuning->halves)
        TRY(stack_pack(projector, volume, error));
    cl_mem *buffers = projector->buffers;
    cl_mem values = tuning->halves ? projector->packer->buffers[WORK_PACKED] : volume.buffer;
    const struct box rays = stack_rays(projector, subset, 0);
    const int first_step = steps_of(projector, subset).first;
    const struct launch launch = over_groups(
        projector, divide_up(shape->columns, tuning->group / tuning->stack.vectors.lanes), rays.ny);
    const int width = divide_up(shape->nx, divide_up(shape->nx, tuning->stack.vectors.block));
    const int height = divide_up(shape->ny, divide_up(shape->ny, tuning->stack.vectors.block));
    for (int y = 0; y < shape->ny; y += height)
        for (int x = 0; x < shape->nx; x += width) {
            const float block[4] = {(float)x, (float)MIN(x + width, shape->nx), (float)y,
                                    (float)MIN(y + height, shape->ny)};
            TRY(projector_launch(projector, KERNEL_FORWARD, launch,
                                 ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[WORK_VIEWS]),
                                           ARGUMENT(first_step), ARGUMENT(block), BUFFER(values),
                                           BUFFER(buffers[WORK_OWN]), ARGUMENT(rays),
                                           BUFFER(buffers[WORK_PARTIAL])),
                                 error));
        }
    return SARTRE_OK;
}

static sartre_status back(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, double largest,
                          struct error *error)
{
    (void)largest;
    const struct shape *shape = &projector->shape;
    const struct span steps = steps_of(projector, subset);
    const int count = span_count(steps), tile = projector->tuning.stack.vectors.tile;
    const int places = projector->tuning.group / projector->tuning.stack.vectors.lanes;
    int packs;
    TRY(stack_stage(projector, subset, rays, volume, update, &packs, error));
    return projector_launch(
        projector, update.rule == RULE_SUM ? KERNEL_TRANSPOSE : KERNEL_BACK,
        over_groups(projector, divide_up(shape->nx, tile), divide_up(shape->ny, places / tile)),
        ARGUMENTS(ARGUMENT(*shape), BUFFER(projector->buffers[WORK_VIEWS]), ARGUMENT(steps.first),
                  ARGUMENT(count), ARGUMENT(update), BUFFER(projector->store->scratch),
                  BUFFER(projector->buffers[WORK_OWN]), BUFFER(volume.buffer), ARGUMENT(packs),
                  BUFFER(projector->packer->buffers[WORK_PACKED])),
        error);
}

static const char *const kernels[] = {STACK_KERNELS, NULL};

const struct variant stack_halves = {"stack", source,  tune_halves,   forward,
                                     back,    kernels, stack_reserve, NULL};
const struct variant stack_floats = {"stack", source,  tune_floats,   forward,
                                     back,    kernels, stack_reserve, NULL};
