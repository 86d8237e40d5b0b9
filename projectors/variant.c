#include "projectors/variant.h"

static const char portable_source[] = {
#include "projectors/portable.cl.inc"
};
static const char upright_source[] = {
#include "projectors/upright.cl.inc"
};
static const char stack_source[] = {
#include "projectors/stack.cl.inc"
};

/* The least power of two that covers `count`, up to `limit`. */
static int power_covering(int count, int limit)
{
    int power = 1;
    while (power < count && power < limit)
        power *= 2;
    return power;
}

/* Cuts `count` into equal chunks, so that the last one is not mostly empty. */
static struct tiling tiling_for(int count, int max_lanes, int max_run)
{
    const int lanes = power_covering(count, max_lanes);
    const int chunks = divide_up(count, lanes * max_run);
    return (struct tiling){lanes, divide_up(count, lanes * chunks)};
}

static struct variant portable(int depth, bool for_gpu)
{
    const struct tiling tiling = {for_gpu ? power_covering(depth, 32) : 8, 1};
    return (struct variant){"portable", portable_source, .cell_bytes = 4, .forward = tiling,
                            .back = tiling};
}

static struct variant upright(int depth, bool for_gpu)
{
    (void)for_gpu;
    return (struct variant){"upright",
                            upright_source,
                            .halves = true,
                            .cell_bytes = 8,
                            .forward = tiling_for(depth, 32, 1),
                            .back = tiling_for(depth, 16, 8)};
}

/* A run is 16 bytes of halves on a GPU, and up to a cache line of floats on a CPU. */
static struct variant stack(int depth, bool for_gpu)
{
    const int run = power_covering(depth, for_gpu ? 8 : 16);
    const struct tiling tiling = {for_gpu ? power_covering(divide_up(depth, run), 8) : 1, run};
    return (struct variant){"stack",
                            stack_source,
                            .halves = for_gpu,
                            .by_slice = true,
                            .cell_bytes = for_gpu ? 2 : 4,
                            .forward = tiling,
                            .back = tiling};
}

/* The first row whose needs are met is taken. */
static const struct {
    enum alignment alignment;
    bool needs_gpu;
    struct variant (*make)(int depth, bool for_gpu);
} variants[] = {
    {ALIGNMENT_STACK, false, stack},
    {ALIGNMENT_UPRIGHT, true, upright},
    {ALIGNMENT_NONE, false, portable},
};

struct variant variant_choose(const struct frames *frames, int depth,
                              const struct device_info *device, enum kernels kernels)
{
    const bool for_gpu = !device->is_cpu || kernels == KERNELS_GPU;
    const enum alignment alignment =
        kernels == KERNELS_PORTABLE ? ALIGNMENT_NONE : frames->alignment;
    int row = 0;
    while (variants[row].alignment > alignment || (variants[row].needs_gpu && !for_gpu))
        row++;
    struct variant variant = variants[row].make(depth, for_gpu);
    variant.group = for_gpu && device->max_group >= 256 ? 256 : 64;
    while (variant.tile * variant.tile < variant.group / variant.back.lanes)
        variant.tile = MAX(1, 2 * variant.tile);
    return variant;
}
