#include "projectors/launches.h"

#include "data/image.h"

sartre_status launch_plain(struct projector *projector, int kernel, int64_t x, int64_t y,
                           const struct argument *arguments, struct error *error)
{
    return kernel_launch(projector->store->device, &projector->kernels[kernel],
                         (struct launch){{x, y, 1}, projector->tuning.group}, arguments, error);
}

/* The counterpart of group_place in common.cl. */
static struct launch launch_groups(const struct tuning *tuning, int group, int x, int y, int chunks)
{
    if (tuning->chunks_first)
        return (struct launch){{(int64_t)chunks * group, x, y}, group};
    return (struct launch){{(int64_t)x * group, y, chunks}, group};
}

/* `source` holds the volume times `scale`. */
static sartre_status launch_forward(struct projector *projector, int subset, enum rows rows,
                                    cl_mem source, float scale, struct error *error)
{
    const struct shape *shape = &projector->shape;
    const struct tuning *tuning = &projector->tuning;
    const struct span steps = steps_of(projector, subset);
    const int group = tuning->forward_group, lanes = tuning->forward.lanes;
    const struct launch launch =
        launch_groups(tuning, group, divide_up(shape->columns, group / lanes), span_count(steps),
                      divide_up(tuning->by_slice ? shape->depth : shape->tallest_band,
                                lanes * tuning->forward.run));
    const int block = tuning->block > 0 ? tuning->block : MAX_DIMENSION;
    const int width = divide_up(shape->nx, divide_up(shape->nx, block));
    const int height = divide_up(shape->ny, divide_up(shape->ny, block));
    for (int y = 0; y < shape->ny; y += height)
        for (int x = 0; x < shape->nx; x += width) {
            const struct pass pass = {
                steps.first, (int)rows, x, MIN(x + width, shape->nx), y, MIN(y + height, shape->ny),
                1 / scale};
            TRY(kernel_launch(projector->store->device, &projector->kernels[KERNEL_FORWARD], launch,
                              ARGUMENTS(ARGUMENT(*shape), BUFFER(projector->buffers[WORK_VIEWS]),
                                        ARGUMENT(pass), BUFFER(source),
                                        BUFFER(projector->buffers[WORK_PARTIAL])),
                              error));
        }
    return SARTRE_OK;
}

/* The rays are staged times `scale`. A packed copy gets the new voxels times that too. */
static sartre_status launch_back(struct projector *projector, int subset, struct operand rays,
                                 struct operand volume, struct update update, float scale,
                                 struct error *error)
{
    const struct span steps = steps_of(projector, subset);
    const struct shape *shape = &projector->shape;
    const struct tuning *tuning = &projector->tuning;
    cl_mem views = projector->buffers[WORK_VIEWS], staged = projector->store->scratch;
    const int64_t cells = (int64_t)(shape->columns + STAGED_PAD) * projector->widest_staged_pitch;
    TRY(launch_plain(projector, KERNEL_STAGE, cells, span_count(steps),
                     ARGUMENTS(ARGUMENT(*shape), BUFFER(views), ARGUMENT(steps.first),
                               ARGUMENT(scale), BUFFER(rays.buffer), ARGUMENT(rays.start),
                               BUFFER(staged)),
                     error));
    update.relax /= scale;
    const struct launch launch =
        launch_groups(tuning, tuning->group, divide_up(shape->nx, tuning->tile),
                      divide_up(shape->ny, tuning->group / tuning->back.lanes / tuning->tile),
                      divide_up(shape->depth, tuning->back.lanes * tuning->back.run));
    return kernel_launch(projector->store->device, &projector->kernels[KERNEL_BACK], launch,
                         ARGUMENTS(ARGUMENT(*shape), BUFFER(views), ARGUMENT(steps.first),
                                   ARGUMENT(steps.end), ARGUMENT(update), BUFFER(staged),
                                   BUFFER(volume.buffer), ARGUMENT(scale),
                                   BUFFER(projector->packer->buffers[WORK_PACKED])),
                         error);
}

sartre_status floats_forward(struct projector *projector, int subset, enum rows rows,
                             struct operand volume, double largest, struct error *error)
{
    (void)largest;
    return launch_forward(projector, subset, rows, volume.buffer, 1, error);
}

sartre_status floats_back(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, double largest,
                          struct error *error)
{
    (void)largest;
    return launch_back(projector, subset, rays, volume, update, 1, error);
}

/* Brings the largest value near 2^13. In SART that is a whole ray's worth in one voxel, so typical
 * voxels are a ray's length below it, and their residuals still far above the smallest halves. */
static float scale_for_halves(double largest)
{
    return (float)(8192 * scale_to_one(largest));
}

sartre_status halves_forward(struct projector *projector, int subset, enum rows rows,
                             struct operand volume, double largest, struct error *error)
{
    struct packed *packed = &projector->packer->packed;
    cl_mem halves = projector->packer->buffers[WORK_PACKED];
    const float scale = scale_for_halves(largest);
    const offset_t count = layout_volume_bytes(projector->layout, &(struct array){0}) / 4;
    if (packed->slab != projector || packed->version != volume.version || packed->scale != scale)
        TRY(launch_plain(
            projector, KERNEL_PACK, count, 1,
            ARGUMENTS(ARGUMENT(count), ARGUMENT(scale), BUFFER(volume.buffer), BUFFER(halves)),
            error));
    *packed = (struct packed){projector, volume.version, scale};
    return launch_forward(projector, subset, rows, halves, scale, error);
}

/* `back` writes every voxel's half, but not the padding, which lies elsewhere in another slab's
 * copy. SART's limits are tightened to keep those halves finite, which spares the kernel a second
 * clamp. Other rules must not clamp, and so leave the copy useless. */
sartre_status halves_back(struct projector *projector, int subset, struct operand rays,
                          struct operand volume, struct update update, double largest,
                          struct error *error)
{
    struct packed *packed = &projector->packer->packed;
    const float scale = scale_for_halves(largest);
    const bool fits = update.rule == RULE_CORRECT;
    update.low = fits ? fmaxf(update.low, -LARGEST_HALF / scale) : update.low;
    update.high = fits ? fminf(update.high, LARGEST_HALF / scale) : update.high;
    *packed = (struct packed){fits && packed->slab == projector ? projector : NULL, volume.version,
                              scale};
    return launch_back(projector, subset, rays, volume, update, scale, error);
}
