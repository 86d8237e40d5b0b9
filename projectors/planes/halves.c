/* The variant for GPUs, which reads halves that are scaled to suit the values. The packed copy of
 * the volume is made when a projection needs it, and SART's update keeps it up to date. */
#include "projectors/planes/planes.h"

#include "data/image.h"

#include <stdio.h>
#include <string.h>

static const char source[] = {
// clang-format off
#include "projectors/planes/records.h.inc"
#include "projectors/planes/screens.cl.inc"
#include "projectors/planes/resample.cl.inc"
#include "projectors/planes/weights.cl.inc"
#include "projectors/planes/window.cl.inc"
#include "projectors/planes/forward.cl.inc"
#include "projectors/planes/back.cl.inc"
    // clang-format on
    0};

enum { TILE_LINES = 74 }; /* see window.cl */

/* How far the corner of a back tile can move over a screen, from its first plane to its last. */
static double tile_shift(const struct screen *screen, int side, struct span voxels)
{
    const int tile = side ? 64 : 16, last = voxels.first + (span_count(voxels) - 1) / tile * tile;
    double most = 0;
    for (int i = 0; i < 4; i++) {
        const double cell =
            screen_cell(screen, side, i & 1 ? screen->end_plane - 1 : screen->first_plane,
                        i & 2 ? last : voxels.first);
        const double seen =
            fmin(fmax(cell, screen->cells.first[side] - (double)LARGEST_SCALE * tile - 1),
                 screen->cells.end[side] + 1);
        most = fmax(most, fabs(screen->drifts[side] + screen->rate * seen));
    }
    return most * LARGEST_SCALE * MIN(15, screen->end_plane - screen->first_plane - 1);
}

/* The eights and the lines of a back window that serves all screens. False if one lies across z.
 * An odd number of eights puts a warp's lines on different banks. The lines are
 * rounded, so that similar slabs share a program. */
static bool find_window(struct request request, int *eights, int *lines)
{
    const struct grid *grid = &request.plan->matrices->grid;
    double across = 0, up = 0;
    for (int i = 0; i < request.screens->count; i++) {
        const struct screen *screen = &request.screens->list[i];
        if (screen->axis == 2)
            return false;
        across = fmax(across,
                      tile_shift(screen, 0, (struct span){0, screen->axis ? grid->nx : grid->ny}));
        up = fmax(up, tile_shift(screen, 1, request.plan->slabs[request.slab].slices) +
                          fmin(56 * 15 * 1.25 * fabs((double)screen->rate), 5.5));
    }
    *eights = (int)ceil(fmin(across + 28, 1e4) / 8) | 1;
    *lines = round_up(TILE_LINES + (int)ceil(fmin(up + 2.2, 1e4)), 8);
    return true;
}

static bool is_level(struct request request)
{
    for (int step = 0; step < request.plan->matrices->count; step++)
        if (fabsf(request.screens->poses[step].depth[2]) > 1e-9F)
            return false;
    return true;
}

/* With few views, short forward tiles and a deeper pipeline keep more of the memory's reads in
 * flight. With many, the planes of one pass stay in the cache through all views. */
static bool tune(struct tuning *tuning, struct request request)
{
    int eights = 0, lines = 0;
    if (!request.screens || !request.for_gpu || request.plan->rounds == ROUNDS_BY_CLASS ||
        !find_window(request, &eights, &lines))
        return false;
    /* A CPU only tests these kernels, and takes seconds to compile each size of window. */
    if (request.device->is_cpu && request.kernels == KERNELS_NO_PTX &&
        request.device->local_memory >= 48 << 10 && eights <= 9 && lines <= 104)
        eights = 9, lines = 104;
    *tuning = (struct tuning){.packed_bytes = 2};
    planes_tune(tuning, request);
    struct planes_tuning *planes = &tuning->planes;
    const bool tensors =
        request.ptx >= 80 || (request.device->is_cpu && request.kernels == KERNELS_GPU);
    const int sums = tensors ? 32 : 64;
    const int64_t memory = request.device->local_memory;
    const bool roomy = memory >= 48 << 10;
    const int tall = roomy && !request.few_views ? 128 : 64;
    /* What back.cl's tables leave for its windows. */
    const int64_t room = roomy ? (48 << 10) - 17500 : (32 << 10) - 7250;
    const int64_t window = INT64_C(16) * eights * lines;
    const int back_stages = (int)MIN(room / window, tensors ? 3 : 2);
    planes->forward_items = 64 * tall / sums;
    planes->forward_cells[0] = 64;
    planes->forward_cells[1] = tall;
    planes->pass = request.few_views ? MAX_DIMENSION : 128;
    planes->back_items = 16 * 16 * 64 / sums;
    memcpy(planes->back_voxels, (int[]){16, 16, 64}, sizeof planes->back_voxels);
    const size_t used = strlen(tuning->defines);
    snprintf(tuning->defines + used, sizeof tuning->defines - used,
             " -DTENSORS=%d -DFORWARD_TALL=%d -DFORWARD_EIGHTS=%d -DFORWARD_STAGES=%d "
             "-DBACK_EIGHTS=%d -DBACK_LINES=%d -DBACK_STAGES=%d -DPART=%d -DLEVEL=%d -DON_CPU=%d",
             tensors, tall, tall == 128 ? 19 : 11, tensors && tall == 64 ? 3 : 2, eights, lines,
             back_stages, roomy ? 32 : 16, is_level(request), request.device->is_cpu);
    return back_stages >= 2 && memory >= 32 << 10 &&
           request.device->max_group >= planes->back_items;
}

/* Brings the largest value near 2^13. In SART that is a whole ray's worth in one voxel, so typical
 * voxels are a ray's length below it, and their residuals still far above the smallest halves. */
static float scale_for_halves(double largest)
{
    return (float)(8192 * scale_to_one(largest));
}

static sartre_status forward(struct projector *projector, int subset, enum rows rows,
                             struct operand volume, double largest, struct error *error)
{
    struct packed *packed = &projector->packer->packed;
    cl_mem halves = projector->packer->buffers[WORK_PACKED];
    const float scale = scale_for_halves(largest);
    const offset_t fours = layout_volume_bytes(projector->layout, &(struct array){0}) / 16;
    if (packed->slab != projector || packed->version != volume.version || packed->scale != scale)
        TRY(launch_plain(
            projector, KERNEL_PACK, fours, 1,
            ARGUMENTS(ARGUMENT(fours), ARGUMENT(scale), BUFFER(volume.buffer), BUFFER(halves)),
            error));
    *packed = (struct packed){projector, volume.version, scale};
    return planes_forward(projector, subset, rows, halves, scale, error);
}

/* The update writes every voxel's half, but not the padding, which lies elsewhere in another slab's
 * copy. SART's limits are tightened to keep those halves finite, which spares the kernel a second
 * clamp. Other rules must not clamp, and so leave the copy useless. */
static sartre_status back(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, double largest,
                          struct error *error)
{
    struct packed *packed = &projector->packer->packed;
    const float scale = scale_for_halves(largest);
    const bool fits = update.rule == RULE_CORRECT, packs = fits && packed->slab == projector;
    update.low = fits ? fmaxf(update.low, -LARGEST_HALF / scale) : update.low;
    update.high = fits ? fminf(update.high, LARGEST_HALF / scale) : update.high;
    *packed = (struct packed){packs ? projector : NULL, volume.version, scale};
    const struct scales scales = {
        scale_for_halves(largest * projector->screens.gains[update.rule == RULE_SUM]),
        packs ? scale : 0};
    return planes_back(projector, subset, rays, volume.buffer, update, scales, error);
}

static const char *const kernels[] = {PLANES_KERNELS, "pack", NULL};

const struct variant planes_halves = {"planes", source,  tune,          forward,
                                      back,     kernels, planes_reserve};
