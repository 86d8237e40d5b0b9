#include "projectors/art/kaczmarz.h"
#include "projectors/launches.h"

static const char source[] = {
#include "projectors/portable/portable.cl.inc"
    0};

static bool tune(struct tuning *tuning, struct request request)
{
    const struct tiling tiling = {request.for_gpu ? power_covering(request.depth, 32) : 8, 1};
    *tuning = tuning_with_groups(
        (struct tuning){.alignment = 1, .cell_bytes = 4, .forward = tiling, .back = tiling},
        request, 256);
    return true;
}

const struct variant portable_floats = {"portable",     source,      tune,
                                        floats_forward, floats_back, .transpose = art_transpose};
