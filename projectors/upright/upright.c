#include "projectors/launches.h"

static const char source[] = {
#include "projectors/upright/back.cl.inc"
#include "projectors/upright/forward.cl.inc"
    0};

static void tile_forward(struct tuning *tuning, struct request request, double slices_a_row)
{
    /* A thin slab's band goes in one piece, so no exchange overlaps its projection. Among many
     * slabs most rows are shared, and little is lost. */
    tuning->thin = request.depth <= 128 && request.plan->slab_count > 4;
    const int lanes = tuning->thin && request.depth > 64 ? 16 : 8;
    const int band = request.plan->slabs[request.slab].tallest_band;
    /* The sliding window has 8 slices for each lane. It must hold the chunk's rays, one slice more
     * for interpolating, and up to 7 that are lost to alignment. */
    const double rows = (8 * lanes - 9.1) / slices_a_row + 1;
    const int run =
        tuning->thin ? MIN(round_up(divide_up(band, lanes), 2), 24) : (int)fmin(rows / lanes, 6);
    tuning->forward = (struct tiling){lanes, run};
    tuning->forward_group = request.few_views ? 32 : 64;
    /* The halves that the chunks in flight can reach should be a few dozen MiB, to stay in the
     * cache. With few views a block would not be used again. */
    tuning->block = request.few_views ? 0 : request.depth > 256 ? 256 : 512;
}

/* False if a tile's footprint on the detector would not fit in local memory. */
static bool fit(struct tuning *tuning, struct request request, int max_run)
{
    /* Equal runs, so that the last one is not mostly empty. */
    const int run = round_up(divide_up(request.depth, divide_up(request.depth, max_run)), 4);
    *tuning = tuning_with_groups(
        (struct tuning){.alignment = 8, .packed_bytes = 2, .cell_bytes = 8, .back = {1, run}},
        request, 128);
    const int tile_y = tuning->group / tuning->tile;
    const struct stretch stretch =
        matrices_stretch(request.plan->matrices, (vec3){tuning->tile - 1, tile_y - 1, run - 1});
    tuning->foot_columns = round_up((int)fmin(stretch.columns + 2.1, 1000), 4);
    tuning->foot_rows = round_up((int)fmin(stretch.rows + 2.1, 1000), 16);
    tile_forward(tuning, request, stretch.slices_a_row);
    const int64_t local_bytes = 8192 + INT64_C(16) * tuning->foot_columns * (tuning->foot_rows + 3);
    return tuning->forward.run > 0 &&
           MAX(local_bytes, 28 << 10) <= MIN(request.device->local_memory, 64 << 10);
}

/* Wide cones and coarse voxels have large footprints, and get shorter runs. */
static bool tune(struct tuning *tuning, struct request request)
{
    return request.for_gpu && request.plan->matrices->alignment >= ALIGNMENT_UPRIGHT &&
           (fit(tuning, request, 32) || fit(tuning, request, 16) || fit(tuning, request, 8));
}

const struct variant upright_halves = {"upright", source, tune, halves_forward,
                                       .back = halves_back};
