/* Fits the windows of forward.cl and back.cl to a scan, and launches those kernels. */
#include "projectors/stack/stack.h"

#include <stdio.h>

static const char source[] = {
// clang-format off
#include "projectors/stack/stack.cl.inc"
#include "projectors/stack/tensors.cl.inc"
#include "projectors/stack/forward.cl.inc"
#include "projectors/stack/back.cl.inc"
    // clang-format on
    0};

enum {
    LOCAL_BYTES = 48 << 10, /* the most that NVIDIA's OpenCL gives a group */
    WIDEST_SPAN = 24,       /* beyond it most weights are zeros */
    MOST_CLUSTERED = 8,     /* more views would spread so fast that blocks became short */
    LONGEST_BLOCK = 256,    /* planes; those of the groups in flight should stay in the L2 cache */
    /* A backprojecting group's voxels. Its sums then take 32 registers an item. */
    TILE_X = 16,
    TILE_Y = 8,
    SLICES = 64,
    REGISTERS = 80, /* with fewer the kernels spill; three groups fit on a multiprocessor */
    /* The chunks of slices that run together. Two fill a cache line of the packed copy. */
    FORWARD_TOGETHER = 2,
    BACK_TOGETHER = 2
};

/* Across the ray of a column. Its length is the columns a voxel there, times the depth. */
static vec3 normal_of(const struct view_matrix *view, double column)
{
    const vec3 normal = vec3_step(view->column.slope, -column, view->depth.slope);
    return (vec3){normal.x, normal.y, 0};
}

/* How closely a scan's rays lie, in columns a voxel. */
struct crowding {
    double least; /* along a plane that the ray steps across */
    double most;  /* in any direction; infinite if the fan is too wide or its source too near */
};

/* The bounds hold up to `margin` voxels outside the grid. */
static struct crowding crowding_of(const struct view_matrices *scan, double margin)
{
    struct crowding crowding = {INFINITY, 0};
    for (const struct view_matrix *view = scan->views; view < scan->views + scan->count; view++) {
        const vec3 first = normal_of(view, 0), last = normal_of(view, scan->columns - 1);
        double nearest = INFINITY, farthest = 0, longest = 0;
        for (int corner = 0; corner < 4; corner++) {
            const vec3 point = {corner & 1 ? scan->grid.nx + margin : -margin,
                                corner & 2 ? scan->grid.ny + margin : -margin, 0};
            nearest = fmin(nearest, plane_at(view->depth, point));
            farthest = fmax(farthest, plane_at(view->depth, point));
            longest = fmax(longest, vec3_length(normal_of(view, matrix_column(view, point))));
        }
        /* In a fan of under 44 degrees, the outer rays tell along which axes all others step. */
        if (nearest < 0.25 || vec3_dot(first, last) < 0.72 * vec3_length(first) * vec3_length(last))
            return (struct crowding){0, INFINITY};
        const vec3 turn = view->depth.slope;
        const double shortest = scan->beam == BEAM_FAN
                                    ? fabs(vec3_cross(first, turn).z) / hypot(turn.x, turn.y)
                                    : vec3_length(first);
        crowding = (struct crowding){fmin(crowding.least, shortest * M_SQRT1_2 / 1.001 / farthest),
                                     fmax(crowding.most, longest / nearest)};
    }
    return crowding;
}

/* The columns round the middle of a box of voxels that reach any of them. */
static int columns_reaching(int width, int height, double crowding)
{
    return 2 * (int)ceil(hypot(width - 1, height - 1) / 2 * crowding + fmax(crowding, 1) + 0.01);
}

/* About half of a subset's views step along each axis. They are dealt out evenly. */
static int cluster_for(const struct schedule *schedule)
{
    const int views = divide_up(schedule->view_count, 2 * schedule->subset_count);
    return MAX(divide_up(views, divide_up(views, MOST_CLUSTERED)), 4);
}

/* A CPU runs the helpers' twins on request, as a test. Slabs are padded to 16 slices, and thin ones
 * to which that would add much are left to vectors.c. So are subsets of few views, where memory is
 * the bound. */
static bool is_wanted(struct request request)
{
    return (request.device->is_cpu ? request.kernels == KERNELS_GPU : request.ptx >= 80) &&
           request.device->max_group >= 512 && request.device->local_memory >= LOCAL_BYTES &&
           request.plan->matrices->alignment == ALIGNMENT_STACK &&
           request.plan->rounds != ROUNDS_BY_CLASS && !request.few_views &&
           7 * round_up(request.depth, 16) <= 8 * round_up(request.depth, 8) && request.depth > 8;
}

static bool tune(struct tuning *tuning, struct request request)
{
    const struct view_matrices *scan = request.plan->matrices;
    const int narrowest = MIN(scan->grid.nx, scan->grid.ny);
    const int longest = MIN(round_up(divide_up(narrowest, 3), 4), LONGEST_BLOCK);
    const struct crowding crowding =
        is_wanted(request) ? crowding_of(scan, MAX(longest / 2 + 2, 16)) : (struct crowding){0};
    if (7 > (MIN(WIDEST_SPAN, narrowest / 4 * 4) - 2) * crowding.least || crowding.most > 8)
        return false;
    const int span = round_up((int)ceil(7 / crowding.least) + 2, 4);
    const int cluster = cluster_for(request.plan->schedule);
    /* Besides their rings the kernels need small tables, and the twins 24 bytes an item. */
    const int twin_bytes = request.ptx >= 80 ? 0 : 24;
    const int window = (LOCAL_BYTES - 1024 - twin_bytes * 32 * cluster) / 512;
    const double strip = 31.98 / crowding.most;

    const int shadow = round_up(columns_reaching(4, 4, crowding.most), 8);
    const int foot = MAX(columns_reaching(TILE_X, TILE_Y, crowding.most), shadow);
    const int windows =
        (LOCAL_BYTES - 4096 - twin_bytes * 2 * TILE_X * TILE_Y) / (foot * (2 * SLICES + 16));
    const int views = windows >= 8 ? 4 : 2, stages = MIN(windows / views, 3);

    *tuning = (struct tuning){.by_slice = true,
                              .unpadded = true,
                              .alignment = 16,
                              .halves = true,
                              .cell_bytes = 2,
                              .group = 256,
                              .stack.tensors = {cluster, window, (float)strip, longest}};
    char cap[32] = "";
    if (request.ptx >= 80 && request.device->is_gpu)
        snprintf(cap, sizeof cap, "-cl-nv-maxrregcount=%d", REGISTERS);
    snprintf(tuning->defines, sizeof tuning->defines,
             "-DFAN=%d -DSHUFFLED=1 -DCLUSTER=%d -DWINDOW=%d -DSPAN=%d -DLONGEST=%d -DTILE_X=%d "
             "-DTILE_Y=%d -DSLICES=%d -DFOOT=%d -DSHADOW=%d -DVIEWS=%d -DSTAGES=%d %s",
             scan->beam == BEAM_FAN, cluster, window, span, longest, TILE_X, TILE_Y, SLICES, foot,
             shadow, views, stages, cap);
    /* A window must leave room for blocks of 16 planes at least. See block_length. */
    return stages >= 2 && strip + 24 <= window;
}

/* The scratch buffer holds the staged rays, and then a factor for each column of voxels. */
static void reserve(struct projector *projector, struct layout *layout)
{
    const int64_t factors = INT64_C(4) * projector->shape.nx * projector->shape.ny;
    stack_reserve(projector, layout);
    for (int subset = 0; subset < layout->plan->schedule->subset_count; subset++)
        layout->scratch_bytes =
            MAX(layout->scratch_bytes, stack_staged_bytes(projector, subset) + factors);
}

/* ---- Projection ---- */

struct drifts {
    double low, high; /* low is above high if there is none */
};

/* Of those rays of a view that may step along y (axis 0) or x. The view counts round the subset. */
static struct drifts drifts_of(const struct projector *projector, struct span steps, int view,
                               int axis)
{
    const struct plan *plan = projector->layout->plan;
    const struct view_matrix *matrix =
        &plan->matrices->views[plan->schedule->views[steps.first + view % span_count(steps)]];
    double drifts[2];
    for (int end = 0; end < 2; end++) {
        const vec3 normal = normal_of(matrix, end * (plan->matrices->columns - 1));
        drifts[end] = axis ? -normal.x / normal.y : -normal.y / normal.x;
    }
    const double steepest = 1.001; /* covers the kernels' bias and rounding */
    if (fmin(fabs(drifts[0]), fabs(drifts[1])) > steepest)
        return (struct drifts){INFINITY, -INFINITY};
    return (struct drifts){fmax(fmin(drifts[0], drifts[1]), -steepest),
                           fmin(fmax(drifts[0], drifts[1]), steepest)};
}

static bool uses_axis(const struct projector *projector, struct span steps, int view, int axis)
{
    const struct drifts drifts = drifts_of(projector, steps, view, axis);
    return drifts.low <= drifts.high;
}

/* The first run of views with rays along this axis that starts at `from` or later. The views of a
 * subset go round in order, so a parallel beam has one run for each axis, and a fan two. */
static struct span next_run(const struct projector *projector, struct span steps, int from,
                            int axis)
{
    const int count = span_count(steps);
    struct span run = {from, from};
    while (run.first < count && (!uses_axis(projector, steps, run.first, axis) ||
                                 uses_axis(projector, steps, run.first + count - 1, axis)))
        run.first++;
    if (run.first >= count) /* no run starts: either all views use the axis, or none is left */
        return from == 0 && uses_axis(projector, steps, 0, axis) ? (struct span){0, count}
                                                                 : (struct span){count, count};
    for (run.end = run.first; uses_axis(projector, steps, run.end, axis);)
        run.end++;
    return run;
}

/* The most by which the drifts in any of a run's clusters differ. */
static double spread_of(const struct projector *projector, struct span steps, struct span run,
                        int axis)
{
    const int count = span_count(run);
    const int clusters = divide_up(count, projector->tuning.stack.tensors.cluster);
    double spread = 0;
    for (int64_t i = 0; i < clusters; i++) {
        struct drifts all = {INFINITY, -INFINITY};
        for (int64_t view = count * i / clusters; view < count * (i + 1) / clusters; view++) {
            const struct drifts drifts = drifts_of(projector, steps, run.first + (int)view, axis);
            all = (struct drifts){fmin(all.low, drifts.low), fmax(all.high, drifts.high)};
        }
        spread = fmax(spread, all.high - all.low);
    }
    return spread;
}

/* A window holds a strip, what the rays spread from a block's middle to its end, up to 4 voxels
 * that they drift within a stage, and 3 for interpolation and rounding. */
static int block_length(const struct projector *projector, double spread)
{
    const struct stack_tuning *tuning = &projector->tuning.stack;
    const double room = (double)tuning->tensors.window - tuning->tensors.strip - 7;
    const int most = (int)fmin(2 * room / fmax(spread, 0.01), tuning->tensors.longest) / 4 * 4;
    const int planes = MAX(projector->shape.nx, projector->shape.ny);
    return round_up(divide_up(planes, divide_up(planes, most)), 4);
}

/* The counterpart of chunk_of_group in tensors.cl. */
static struct launch over_groups(int group, int x, int y, int chunks, int together)
{
    return (struct launch){{(int64_t)x * together * group, y, divide_up(chunks, together)}, group};
}

static sartre_status project_runs(struct projector *projector, int subset,
                                  const struct span runs[2], struct error *error)
{
    const struct shape *shape = &projector->shape;
    const struct span steps = steps_of(projector, subset);
    const int cluster = projector->tuning.stack.tensors.cluster;
    const float strip = projector->tuning.stack.tensors.strip;
    const int length = block_length(projector, fmax(spread_of(projector, steps, runs[0], 0),
                                                    spread_of(projector, steps, runs[1], 1)));
    const int counted[4] = {runs[0].first, span_count(runs[0]), runs[1].first, span_count(runs[1])};
    const int planes = MAX(shape->nx, shape->ny), chunks = divide_up(shape->depth, 32);
    const int together = MIN(chunks, FORWARD_TOGETHER);
    const struct launch launch = over_groups(
        32 * cluster, (int)((planes + length + 4) / (double)strip) + 1,
        divide_up(counted[1], cluster) + divide_up(counted[3], cluster), chunks, together);
    const struct box rays = stack_rays(projector, subset, 0);
    cl_mem *buffers = projector->buffers;
    for (int plane = 0; plane < planes; plane += length)
        TRY(projector_launch(
            projector, KERNEL_FORWARD, launch,
            ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[WORK_VIEWS]), ARGUMENT(steps.first),
                      ARGUMENT(counted), ARGUMENT(plane), ARGUMENT(length), ARGUMENT(strip),
                      ARGUMENT(together), BUFFER(projector->packer->buffers[WORK_PACKED]),
                      BUFFER(buffers[WORK_OWN]), ARGUMENT(rays), BUFFER(buffers[WORK_PARTIAL])),
            error));
    return SARTRE_OK;
}

static sartre_status forward(struct projector *projector, int subset, int wave,
                             struct operand volume, struct error *error)
{
    (void)wave;
    const struct span steps = steps_of(projector, subset);
    const offset_t count = layout_subset_bytes(projector->layout, subset) / 4;
    TRY(stack_pack(projector, volume, error));
    TRY(projector_launch(
        projector, KERNEL_CLEAR, (struct launch){{(count + 3) / 4, 1, 1}, projector->tuning.group},
        ARGUMENTS(ARGUMENT(count), BUFFER(projector->buffers[WORK_PARTIAL])), error));
    for (struct span runs[2] = {{0, 0}, {0, 0}};;) {
        for (int axis = 0; axis < 2; axis++)
            runs[axis] = next_run(projector, steps, runs[axis].end, axis);
        if (span_count(runs[0]) + span_count(runs[1]) == 0)
            return SARTRE_OK;
        TRY(project_runs(projector, subset, runs, error));
    }
}

/* ---- Backprojection ---- */

static sartre_status back(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, double largest,
                          struct error *error)
{
    (void)largest;
    const struct shape *shape = &projector->shape;
    const struct span steps = steps_of(projector, subset);
    const int count = span_count(steps), chunks = divide_up(shape->depth, SLICES);
    const offset_t factors = stack_staged_bytes(projector, subset) / 4;
    cl_mem views = projector->buffers[WORK_VIEWS], scratch = projector->store->scratch;
    int packs;
    TRY(stack_stage(projector, subset, rays, volume, update, &packs, error));
    TRY(projector_launch(projector, KERNEL_WEIGH,
                         (struct launch){{shape->nx, shape->ny, 1}, projector->tuning.group},
                         ARGUMENTS(ARGUMENT(*shape), BUFFER(views), ARGUMENT(steps.first),
                                   ARGUMENT(count), ARGUMENT(update), BUFFER(scratch),
                                   ARGUMENT(factors)),
                         error));
    const int together = MIN(chunks, BACK_TOGETHER);
    return projector_launch(
        projector, update.rule == RULE_SUM ? KERNEL_TRANSPOSE : KERNEL_BACK,
        over_groups(2 * TILE_X * TILE_Y, divide_up(shape->nx, TILE_X), divide_up(shape->ny, TILE_Y),
                    chunks, together),
        ARGUMENTS(ARGUMENT(*shape), BUFFER(views), ARGUMENT(steps.first), ARGUMENT(count),
                  ARGUMENT(update), ARGUMENT(together), BUFFER(scratch), ARGUMENT(factors),
                  BUFFER(projector->buffers[WORK_OWN]), BUFFER(volume.buffer), ARGUMENT(packs),
                  BUFFER(projector->packer->buffers[WORK_PACKED])),
        error);
}

static const char *const kernels[] = {STACK_KERNELS, "weigh", "clear", NULL};

const struct variant stack_tensors = {"stack", source, tune, forward, back, kernels, reserve, NULL};
