#include "projectors/launches.h"

static const char source[] = {
#include "projectors/stack/stack.cl.inc"
    0};

/* A run is up to a cache line of floats on a CPU, and 16 bytes of halves on a GPU. With few views a
 * block would not be used again, so the grid is then not cut into any. */
static bool tune(struct tuning *tuning, struct request request)
{
    const bool for_gpu = request.for_gpu;
    const int run = power_covering(request.depth, for_gpu ? 8 : 16), block = for_gpu ? 512 : 128;
    const struct tiling tiling = {for_gpu ? power_covering(divide_up(request.depth, run), 8) : 1,
                                  run};
    *tuning = tuning_with_groups(
        (struct tuning){true, run, .packed_bytes = for_gpu ? 2 : 0, .cell_bytes = for_gpu ? 2 : 4,
                        .block = request.few_views ? 0 : block, .forward = tiling, .back = tiling},
        request, 256);
    return request.plan->matrices->alignment == ALIGNMENT_STACK;
}

static bool tune_halves(struct tuning *tuning, struct request request)
{
    return request.for_gpu && tune(tuning, request);
}

const struct variant stack_halves = {"stack",        source,      tune_halves,
                                     halves_forward, halves_back, NULL};
const struct variant stack_floats = {"stack", source, tune, floats_forward, floats_back, NULL};
