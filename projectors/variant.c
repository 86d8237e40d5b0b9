#include "projectors/variant.h"

static const char portable_source[] = {
#include "projectors/portable/portable.cl.inc"
    0};
static const char upright_source[] = {
#include "projectors/upright/back.cl.inc"
#include "projectors/upright/forward.cl.inc"
    0};
static const char stack_source[] = {
#include "projectors/stack/stack.cl.inc"
    0};

/* The least power of two that covers `count`, up to `limit`. */
static int power_covering(int count, int limit)
{
    int power = 1;
    while (power < count && power < limit)
        power *= 2;
    return power;
}

struct request {
    const struct view_matrices *matrices;
    int depth, tallest_band, slab_count;
    bool for_gpu, few_views;
    const struct device_info *device;
};

static struct variant with_groups(struct variant variant, struct request request, int group)
{
    variant.group = variant.forward_group =
        request.for_gpu && request.device->max_group >= group ? group : 64;
    variant.chunks_first = request.for_gpu && request.few_views;
    for (variant.tile = 1; variant.tile * variant.tile < variant.group / variant.back.lanes;)
        variant.tile *= 2;
    return variant;
}

static struct variant portable(struct request request)
{
    const struct tiling tiling = {request.for_gpu ? power_covering(request.depth, 32) : 8, 1};
    return with_groups((struct variant){"portable", portable_source, .alignment = 1,
                                        .cell_bytes = 4, .forward = tiling, .back = tiling},
                       request, 256);
}

static void tile_upright_forward(struct variant *variant, struct request request,
                                 double slices_a_row)
{
    /* A thin slab's band goes in one piece, so no exchange overlaps its projection. Among many
     * slabs most rows are shared, and little is lost. */
    variant->thin = request.depth <= 128 && request.slab_count > 4;
    const int lanes = variant->thin && request.depth > 64 ? 16 : 8;
    /* A sliding window of 8 slices a lane holds the chunk's rays, a slice more, and 7 lost to
     * alignment. */
    const double rows = (8 * lanes - 9.1) / slices_a_row + 1;
    const int run = variant->thin ? MIN(round_up(divide_up(request.tallest_band, lanes), 2), 24)
                                  : (int)fmin(rows / lanes, 6);
    variant->forward = (struct tiling){lanes, run};
    variant->forward_group = request.few_views ? 32 : 64;
    /* Of halves, what the chunks in flight can reach should be a few dozen MiB. */
    variant->block = request.depth > 256 ? 256 : 512;
}

/* False if a footprint would not fit in local memory. */
static bool fit_upright(struct variant *variant, struct request request, int max_run)
{
    /* Equal runs, so that the last one is not mostly empty. */
    const int run = round_up(divide_up(request.depth, divide_up(request.depth, max_run)), 4);
    *variant = with_groups((struct variant){"upright", upright_source, .halves = true,
                                            .alignment = 8, .cell_bytes = 8, .back = {1, run}},
                           request, 128);
    const int tile_y = variant->group / variant->tile;
    const struct stretch stretch =
        matrices_stretch(request.matrices, (vec3){variant->tile - 1, tile_y - 1, run - 1});
    variant->foot_columns = round_up((int)fmin(stretch.columns + 2.1, 1000), 4);
    variant->foot_rows = round_up((int)fmin(stretch.rows + 2.1, 1000), 16);
    tile_upright_forward(variant, request, stretch.slices_a_row);
    const int64_t local_bytes =
        8192 + INT64_C(16) * variant->foot_columns * (variant->foot_rows + 3);
    return variant->forward.run > 0 &&
           MAX(local_bytes, 28 << 10) <= MIN(request.device->local_memory, 64 << 10);
}

/* Wide cones and coarse voxels have large footprints, and get shorter runs. */
static bool upright(struct variant *variant, struct request request)
{
    return request.for_gpu && request.matrices->alignment >= ALIGNMENT_UPRIGHT &&
           (fit_upright(variant, request, 32) || fit_upright(variant, request, 16) ||
            fit_upright(variant, request, 8));
}

/* A run is 16 bytes of halves on a GPU, and up to a cache line of floats on a CPU. */
static bool stack(struct variant *variant, struct request request)
{
    const bool for_gpu = request.for_gpu;
    const int run = power_covering(request.depth, for_gpu ? 8 : 16);
    const struct tiling tiling = {for_gpu ? power_covering(divide_up(request.depth, run), 8) : 1,
                                  run};
    *variant = with_groups(
        (struct variant){"stack", stack_source, .halves = for_gpu, .by_slice = true,
                         .alignment = run, .cell_bytes = for_gpu ? 2 : 4,
                         .block = for_gpu ? 512 : 128, .forward = tiling, .back = tiling},
        request, 256);
    return request.matrices->alignment == ALIGNMENT_STACK;
}

struct variant variant_choose(const struct plan *plan, const struct slab *slab,
                              const struct device_info *device, enum kernels kernels)
{
    /* The first that accepts the job is taken. */
    static bool (*const tuned[])(struct variant *, struct request) = {stack, upright};
    const struct request request = {plan->matrices,
                                    span_count(slab->slices),
                                    slab->tallest_band,
                                    plan->slab_count,
                                    !device->is_cpu || kernels == KERNELS_GPU,
                                    plan->schedule->view_count <= 4 * plan->schedule->subset_count,
                                    device};
    struct variant variant;
    for (int i = 0; i < COUNT(tuned) && kernels != KERNELS_PORTABLE && !plan->needs.ray_by_ray; i++)
        if (tuned[i](&variant, request)) {
            variant.block =
                request.few_views ? 0 : variant.block; /* too few to use a block again */
            return variant;
        }
    return portable(request);
}
