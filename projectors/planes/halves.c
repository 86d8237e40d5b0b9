/* The variant for GPUs, which reads halves that are scaled to suit the values. It projects the
 * volume in its split form, and SART's update leaves it in that form. */
#include "projectors/planes/planes.h"

#include "data/image.h"

#include <stdio.h>
#include <string.h>

static const char source[] = {
// clang-format off
#include "projectors/planes/records.h.inc"
#include "projectors/planes/screens.cl.inc"
#include "projectors/planes/rasters.cl.inc"
#include "projectors/planes/filter.cl.inc"
#include "projectors/planes/resample.cl.inc"
#include "projectors/planes/weights.cl.inc"
#include "projectors/planes/window.cl.inc"
#include "projectors/planes/step_plain.cl.inc"
#include "projectors/planes/step_tensors.cl.inc"
#include "projectors/planes/forward.cl.inc"
#include "projectors/planes/update.cl.inc"
#include "projectors/planes/back.cl.inc"
    // clang-format on
    0};

enum { TILE_LINES = 76 }; /* a plane's second run of 40 lines starts up to 36 after its first */

/* The bytes of back.cl's tables, for each size of part. Parts of 16 slices are slower. */
enum { TABLES_OF_32 = 16640, TABLES_OF_16 = 6400 };

static double largest_scale(const struct screen *screen)
{
    return 1 / (1 + fmin(((double)screen->first_plane - screen->middle) * screen->rate,
                         (screen->end_plane - 1.0 - screen->middle) * screen->rate));
}

/* How many cells the corner of a back tile can move over a screen, from one plane to the next. */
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
    return most * largest_scale(screen);
}

/* A back window that serves all screens. */
struct window {
    int eights, lines;
    bool pairs_planes; /* see step_tensors.cl */
};

/* False if a screen lies across z. An odd number of eights puts a warp's lines on different banks.
 * The lines are rounded, so that similar slabs share a program. Two planes can be paired if 24
 * inputs, from a multiple of 4 on, serve 16 outputs of both, and 40 lines serve 32. */
static bool find_window(struct request request, struct window *window)
{
    const struct grid *grid = &request.plan->matrices->grid;
    double across = 0, up = 0;
    window->pairs_planes = true;
    for (int i = 0; i < request.screens->count; i++) {
        const struct screen *screen = &request.screens->list[i];
        if (screen->axis == 2)
            return false;
        const int steps = MIN(15, screen->end_plane - screen->first_plane - 1);
        const double growth = 1.25 * fabs((double)screen->rate), scale = largest_scale(screen);
        const double shifts[2] = {
            tile_shift(screen, 0, (struct span){0, screen->axis ? grid->nx : grid->ny}),
            tile_shift(screen, 1, request.plan->slabs[request.slab].slices)};
        across = fmax(across, steps * shifts[0]);
        up = fmax(up, steps * shifts[1] + fmin(56 * 15 * growth, 5.5));
        window->pairs_planes &=
            shifts[0] + 16 * scale < 19.95 && shifts[1] + 32 * (scale + growth) < 38.95;
    }
    window->eights = (int)ceil(fmin(across + 28, 1e4) / 8) | 1;
    window->lines = round_up(TILE_LINES + (int)ceil(fmin(up + 2.2, 1e4)), 8);
    return true;
}

/* Whether z changes no voxel's depth, and with `sides` not its place between the detector's sides
 * either. */
static bool is_level(struct request request, bool sides)
{
    for (int step = 0; step < request.plan->matrices->count; step++) {
        const struct pose *pose = &request.screens->poses[step];
        if (fabsf(pose->depth[2]) > 1e-9F ||
            (sides && fabsf(pose->edges[0][2]) + fabsf(pose->edges[1][2]) > 1e-9F))
            return false;
    }
    return true;
}

/* A forward window, and how many of them are on their way at once. */
struct forward_window {
    int eights, stages;
};

/* The window of a thin slab holds whole columns of voxels, and one tile should hold their shadow.
 * That of a layer is little taller than the slab. */
static int tall_enough(struct request request, bool layered)
{
    int height = request.depth <= 88 ? 96 : 160;
    for (int i = 0; i < request.screens->count && !layered; i++)
        height = MAX(height, region_size(&request.screens->list[i].cells, 1));
    return round_up(MIN(height, 192), 32);
}

/* These rules follow from trials on an H100 and an H200, each of whose compute units runs 512
 * work-items or four groups at once. Tall tiles read the least, and layers make up for their small
 * number. On a wide grid, passes keep their planes in the cache through all views. A thin slab
 * fills the GPU twice with layers half as thick, in which opposite views stay closer in step and so
 * share more of the cache. The thinnest have room for a deeper pipeline. */
static struct forward_window tune_forward(struct planes_tuning *planes, struct request request,
                                          bool roomy, bool tensors)
{
    const struct plan *plan = request.plan;
    const int width = MAX(plan->matrices->grid.nx, plan->matrices->grid.ny);
    const int views =
        divide_up(plan->schedule->view_count, plan->schedule->subset_count * plan->waves);
    const int64_t tiles = (int64_t)views * divide_up(width, 64) * divide_up(request.depth, 64) /
                          MAX(request.device->compute_units, 1);
    planes->whole_columns = tensors && request.depth <= 152;
    const int tall = planes->whole_columns ? tall_enough(request, tiles < 1) : roomy ? 128 : 64;
    planes->forward_items = planes->forward_cells[1] = tall;
    planes->forward_cells[0] = 64;
    if (width > 768 && tiles >= 28)
        planes->pass = 128;
    else
        planes->slots =
            (1 + planes->whole_columns) * MIN(512 / tall, 4) * request.device->compute_units;
    const int eights =
        planes->whole_columns ? (request.depth <= 88 ? 12 : 20) : (roomy ? 19 + tensors : 11);
    return (struct forward_window){eights, tensors && eights == 12 ? 3 : 2};
}

/* Two groups of `back` fit on one of NVIDIA's multiprocessors only with a limit on registers. With
 * no denormal floats, a division that is not PTX's own takes fewer instructions. */
static bool tune(struct tuning *tuning, struct request request)
{
    const struct device_info *device = request.device;
    struct window window;
    if (!request.screens || !request.for_gpu || request.plan->rounds == ROUNDS_BY_CLASS ||
        !find_window(request, &window))
        return false;
    const bool roomy = device->local_memory >= 48 << 10;
    /* A CPU only tests these kernels, and takes seconds to compile each size of window. */
    if (device->is_cpu && request.kernels == KERNELS_NO_PTX && roomy && window.eights <= 9 &&
        window.lines <= 104)
        window = (struct window){9, 104, false};
    *tuning = (struct tuning){.halves = true, .splits = true};
    planes_tune(tuning, request);
    struct planes_tuning *planes = &tuning->planes;
    planes->back_items = 256;
    memcpy(planes->back_voxels, (int[]){16, 16, 64}, sizeof planes->back_voxels);

    const bool tensors =
        roomy && (request.ptx >= 80 || (device->is_cpu && request.kernels == KERNELS_GPU));
    const bool limits = device->is_gpu && device->compute_capability > 0;
    const struct forward_window forward = tune_forward(planes, request, roomy, tensors);
    tuning->unpadded = planes->whole_columns;
    const int64_t memory = roomy ? 48 << 10 : 32 << 10;
    const int64_t each = INT64_C(16) * window.eights * window.lines;
    const int part = roomy && 2 * each <= memory - TABLES_OF_32 ? 32 : 16;
    const int64_t room = memory - (part == 32 ? TABLES_OF_32 : TABLES_OF_16);
    const int back_stages = (int)MIN(room / each, tensors ? 3 : 2);
    const size_t used = strlen(tuning->defines);
    snprintf(tuning->defines + used, sizeof tuning->defines - used,
             " -DWHOLE_COLUMNS=%d -DTENSORS=%d -DFORWARD_TALL=%d -DFORWARD_EIGHTS=%d "
             "-DFORWARD_STAGES=%d "
             "-DBACK_EIGHTS=%d -DBACK_LINES=%d -DBACK_STAGES=%d -DPAIRS_PLANES=%d -DPART=%d "
             "-DLEVEL=%d -DUPRIGHT=%d -DON_CPU=%d -DLIMITS_REGISTERS=%d%s%s",
             planes->whole_columns, tensors, planes->forward_cells[1], forward.eights,
             forward.stages, window.eights, window.lines, back_stages,
             tensors && window.pairs_planes, part, is_level(request, false),
             is_level(request, true), device->is_cpu, limits,
             limits ? " -cl-nv-maxrregcount=128" : "", tensors ? "" : " -cl-denorms-are-zero");
    return back_stages >= 2 && device->local_memory >= 32 << 10 &&
           device->max_group >= planes->back_items;
}

const struct variant planes_halves = {"planes",    source,         tune,           planes_forward,
                                      planes_back, planes_kernels, planes_reserve, planes_stage};
