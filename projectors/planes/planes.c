#include "projectors/planes/planes.h"

#include "data/geometry/facing_filters.h"
#include "data/image.h"

#include <stdio.h>

enum {
    KERNEL_RAYS_TO_IMAGE = KERNEL_OWN,
    KERNEL_IMAGE_TO_RAYS,
    KERNEL_IMAGE_TO_HALFWAY,
    KERNEL_HALFWAY_TO_CELLS,
    KERNEL_CELLS_TO_HALFWAY,
    KERNEL_HALFWAY_TO_IMAGE
};

const char *const planes_kernels[] = {"rays_to_image",
                                      "image_to_rays",
                                      "image_to_halfway",
                                      "halfway_to_cells",
                                      "cells_to_halfway",
                                      "halfway_to_image",
                                      NULL};

void planes_tune(struct tuning *tuning, struct request request)
{
    struct planes_tuning *planes = &tuning->planes;
    const bool for_gpu = request.for_gpu, halves = tuning->halves;
    const int depth = span_count(request.plan->slabs[request.slab].slices);
    /* step_tensors.cl copies columns of voxels faster if they are a multiple of 64 bytes apart, or
     * else of 32. That may waste an eighth of the slab. */
    tuning->alignment = !halves ? 8 : depth > 96 ? 32 : 16;
    while (tuning->alignment > 8 && 8 * (round_up(depth, tuning->alignment) - depth) > depth)
        tuning->alignment /= 2;
    tuning->group = !for_gpu || request.device->max_group < 256 ? 64 : halves ? 128 : 256;
    planes->pass = MAX_DIMENSION;
    planes->lanes = for_gpu ? 1 : 8;
    planes->wide = for_gpu ? 32 : 4;
    planes->rounds = for_gpu && !request.few_views ? 8 : 4;
    planes->chunks_first = for_gpu && request.few_views;
    snprintf(tuning->defines, sizeof tuning->defines,
             "-DLANES=%d -DWIDE=%d -DROUNDS=%d -DCHUNKS_FIRST=%d", planes->lanes, planes->wide,
             planes->rounds, planes->chunks_first);
}

enum regions { IMAGES, HALFWAY, CELLS };

/* The most values along each side of a batch's regions, and then how many regions there are. */
static void measure(const struct projector *projector, struct batch batch, enum regions regions,
                    int sizes[3])
{
    const struct screens *screens = &projector->screens;
    const struct span all = regions == IMAGES ? (struct span){batch.first_pose, batch.end_pose}
                                              : (struct span){batch.first_screen, batch.end_screen};
    sizes[0] = sizes[1] = 0;
    sizes[2] = span_count(all);
    FOR_SPAN (i, all)
        for (int side = 0; side < 2; side++)
            sizes[side] =
                MAX(sizes[side], region_size(regions == IMAGES    ? &screens->poses[i].image
                                             : regions == HALFWAY ? &screens->list[i].halfway
                                                                  : &screens->list[i].cells,
                                             side));
}

/* The counterpart of place_in in rasters.cl. The kernels that use it all start with the same
 * arguments. */
static sartre_status resample(struct projector *projector, int kernel, struct batch batch,
                              enum regions regions, int axis, const struct argument *more,
                              struct error *error)
{
    const struct planes_tuning *tuning = &projector->tuning.planes;
    const int group = projector->tuning.group;
    const int wide = tuning->wide,
              run = kernel <= KERNEL_IMAGE_TO_RAYS ? FILTER_RUN : tuning->rounds;
    int sizes[3];
    measure(projector, batch, regions, sizes);
    struct argument arguments[12] = {ARGUMENT(batch), BUFFER(projector->buffers[WORK_POSES]),
                                     BUFFER(projector->store->scratch)};
    for (int i = 0; more[i].value; i++)
        arguments[3 + i] = more[i];
    const struct launch launch = {{(int64_t)divide_up(sizes[axis], wide * tuning->lanes) * group,
                                   divide_up(sizes[!axis], group / wide * run), sizes[2]},
                                  group};
    return projector_launch(projector, kernel, launch, arguments, error);
}

static sartre_status cells_to_rays(struct projector *projector, struct batch piece,
                                   struct forward_pass pass, float scale, struct error *error)
{
    const cl_mem *buffers = projector->buffers;
    TRY(resample(projector, KERNEL_CELLS_TO_HALFWAY, piece, HALFWAY, 1,
                 ARGUMENTS(BUFFER(buffers[WORK_SCREENS]), ARGUMENT(pass)), error));
    TRY(resample(projector, KERNEL_HALFWAY_TO_IMAGE, piece, IMAGES, 1,
                 ARGUMENTS(BUFFER(buffers[WORK_SCREENS]), ARGUMENT(scale)), error));
    return resample(projector, KERNEL_IMAGE_TO_RAYS, piece, IMAGES, 1,
                    ARGUMENTS(BUFFER(buffers[WORK_FILTERS]), BUFFER(buffers[WORK_VIEWS]),
                              ARGUMENT(projector->shape.columns), BUFFER(buffers[WORK_PARTIAL])),
                    error);
}

static sartre_status rays_to_cells(struct projector *projector, struct batch piece, int rule,
                                   struct operand rays, float scale, struct error *error)
{
    const struct argument *screens = ARGUMENTS(BUFFER(projector->buffers[WORK_SCREENS]));
    const int axis = !projector->tuning.halves;
    TRY(resample(projector, KERNEL_RAYS_TO_IMAGE, piece, IMAGES, 1,
                 ARGUMENTS(BUFFER(projector->buffers[WORK_FILTERS]),
                           BUFFER(projector->buffers[WORK_VIEWS]),
                           ARGUMENT(projector->shape.columns), BUFFER(rays.buffer),
                           ARGUMENT(rays.start), ARGUMENT(rule), ARGUMENT(scale)),
                 error));
    TRY(resample(projector, KERNEL_IMAGE_TO_HALFWAY, piece, HALFWAY, axis, screens, error));
    return resample(projector, KERNEL_HALFWAY_TO_CELLS, piece, CELLS, axis, screens, error);
}

static sartre_status planes_to_cells(struct projector *projector, struct batch batch,
                                     struct forward_pass pass, cl_mem values, struct error *error)
{
    const struct planes_tuning *tuning = &projector->tuning.planes;
    const struct shape *shape = &projector->shape;
    int sizes[3];
    measure(projector, batch, CELLS, sizes);
    pass.tiles = pass.layers * (divide_up(sizes[1], tuning->forward_cells[1]) + (pass.layers > 1));
    const struct launch launch = {
        {(int64_t)divide_up(sizes[0], tuning->forward_cells[0]) * tuning->forward_items, pass.tiles,
         sizes[2]},
        tuning->forward_items};
    for (; pass.first_plane < MAX(shape->nx, shape->ny); pass.first_plane = pass.end_plane) {
        pass.end_plane += tuning->pass;
        TRY(projector_launch(projector, KERNEL_FORWARD, launch,
                             ARGUMENTS(ARGUMENT(*shape), ARGUMENT(batch),
                                       BUFFER(projector->buffers[WORK_SCREENS]), ARGUMENT(pass),
                                       BUFFER(values), BUFFER(projector->store->scratch)),
                             error));
    }
    return SARTRE_OK;
}

static float scale_of(struct operand volume)
{
    return volume.scale != 0 ? volume.scale : 1;
}

sartre_status planes_forward(struct projector *projector, int subset, int wave,
                             struct operand volume, struct error *error)
{
    struct span poses = plan_wave(projector->layout->plan, subset, wave);
    while (poses.first < poses.end) {
        const struct batch batch = batch_of(projector, poses, FORWARDS);
        const struct forward_pass pass = layers_of(projector, batch);
        TRY(planes_to_cells(projector, batch, pass, volume.buffer, error));
        while (poses.first < batch.end_pose) {
            const struct batch piece = piece_of(projector, batch, poses.first);
            TRY(cells_to_rays(projector, piece, pass, 1 / scale_of(volume), error));
            poses.first = piece.end_pose;
        }
    }
    return SARTRE_OK;
}

/* The counterpart of group_place in screens.cl. The kernel works in the units of the volume's form,
 * and the limits keep the halves of a split one finite. */
static sartre_status cells_to_volume(struct projector *projector, struct batch batch,
                                     struct correction correction, struct operand volume,
                                     struct error *error)
{
    const struct planes_tuning *tuning = &projector->tuning.planes;
    const struct shape *shape = &projector->shape;
    const int sizes[3] = {shape->nx, shape->ny, shape->depth};
    struct launch launch = {.group = tuning->back_items};
    for (int i = 0; i < 3; i++)
        launch.items[(i + tuning->chunks_first) % 3] = divide_up(sizes[i], tuning->back_voxels[i]);
    launch.items[0] *= launch.group;
    const float scale = scale_of(volume), most = volume.scale != 0 ? LARGEST_HALF : INFINITY;
    correction.split = volume.scale != 0;
    correction.relax *= scale;
    correction.low = fminf(fmaxf(scale * correction.low, -most), most);
    correction.high = fminf(fmaxf(scale * correction.high, -most), most);
    return projector_launch(projector, KERNEL_BACK, launch,
                            ARGUMENTS(ARGUMENT(*shape), ARGUMENT(batch),
                                      BUFFER(projector->buffers[WORK_SCREENS]),
                                      BUFFER(projector->buffers[WORK_POSES]), ARGUMENT(correction),
                                      BUFFER(projector->store->scratch), BUFFER(volume.buffer)),
                            error);
}

/* A power of two that brings the SART weights of all voxels to about 1 or less. */
static float shrinking_of(const struct projector *projector, struct span steps)
{
    double weight = 0;
    FOR_SPAN (step, steps)
        weight += projector->views[step].weight;
    return (float)scale_to_one(weight * projector->screens.gains[0]);
}

/* The cells hold the rays times this. */
static float cell_scale(const struct projector *projector, struct update update, double largest)
{
    const double gain = projector->screens.gains[update.rule == RULE_SUM];
    return projector->tuning.halves ? scale_for_halves(largest * gain) : 1;
}

/* Resamples these steps of a batch of the subset. */
static sartre_status fill_cells(struct projector *projector, int subset, struct batch batch,
                                struct span steps, struct operand rays, struct update update,
                                double largest, struct error *error)
{
    const int rule =
        update.rule == RULE_CORRECT
            ? (int)facing_correction(projector->screens.overshoots,
                                     span_count(steps_of(projector, subset)), update.relax)
            : update.rule;
    batch.end_pose = steps.end;
    while (steps.first < steps.end) {
        const struct batch piece = piece_of(projector, batch, steps.first);
        TRY(rays_to_cells(projector, piece, rule, rays, cell_scale(projector, update, largest),
                          error));
        steps.first = piece.end_pose;
    }
    return SARTRE_OK;
}

/* Only the first batch has room. */
sartre_status planes_stage(struct projector *projector, int subset, struct operand rays,
                           struct update update, double largest, struct error *error)
{
    const struct batch batch = batch_of(projector, steps_of(projector, subset), BACKWARDS);
    const struct span steps = {batch.first_pose,
                               MIN(batch.first_pose + projector->ahead, batch.end_pose)};
    return fill_cells(projector, subset, batch, steps, rays, update, largest, error);
}

static enum weighing weighing_of(bool first_batch, bool last_batch)
{
    if (first_batch)
        return last_batch ? WEIGH_SUM : WEIGH_UP;
    return last_batch ? WEIGH_DOWN : WEIGH_NOTHING;
}

sartre_status planes_back(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, double largest,
                          struct error *error)
{
    const struct span all = steps_of(projector, subset);
    const bool weighs = update.rule == RULE_CORRECT;
    const bool at_once = batch_of(projector, all, BACKWARDS).end_pose == all.end;
    const float shrinking = weighs && !at_once ? shrinking_of(projector, all) : 1;
    struct correction correction = {.relax = shrinking * update.relax /
                                             cell_scale(projector, update, largest),
                                    .factors = {shrinking, 1 / shrinking},
                                    .first_step = all.first,
                                    .end_step = all.end};
    for (struct span left = all; left.first < left.end;) {
        const struct batch batch = batch_of(projector, left, BACKWARDS);
        const bool first = left.first == all.first, last = batch.end_pose == all.end;
        const struct span steps = {left.first + (first ? projector->ahead : 0), batch.end_pose};
        TRY(fill_cells(projector, subset, batch, steps, rays, update, largest, error));
        correction.weighing = weighs ? (int)weighing_of(first, last) : WEIGH_NOTHING;
        correction.low = last ? update.low : -INFINITY;
        correction.high = last ? update.high : INFINITY;
        TRY(cells_to_volume(projector, batch, correction, volume, error));
        left.first = batch.end_pose;
    }
    return SARTRE_OK;
}
