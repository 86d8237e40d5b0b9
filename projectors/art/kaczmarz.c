#include "projectors/art/kaczmarz.h"

static struct ray_class class_of(const struct projector *projector, int round)
{
    const struct classes classes = projector->layout->plan->classes;
    const int step = round / classes_count(classes), index = round % classes_count(classes);
    const struct span rows = class_rows(classes, index, projector->layout->slab->bands[step].rows);
    return (struct ray_class){.step = step,
                              .first_column = index % classes.columns,
                              .column_step = classes.columns,
                              .first_row = index / classes.columns + rows.first * classes.rows,
                              .row_step = classes.rows,
                              .rows = span_count(rows)};
}

static int64_t ray_count(const struct shape *shape, struct ray_class rays)
{
    return (int64_t)divide_up(shape->columns, rays.column_step) * rays.rows;
}

sartre_status art_gather(struct projector *projector, int round, struct operand volume,
                         struct error *error)
{
    const struct shape *shape = &projector->shape;
    const struct ray_class rays = class_of(projector, round);
    const cl_mem *buffers = projector->buffers;
    return launch_plain(projector, KERNEL_GATHER, ray_count(shape, rays), 1,
                        ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[WORK_VIEWS]), ARGUMENT(rays),
                                  BUFFER(volume.buffer), BUFFER(buffers[WORK_PARTIAL]),
                                  BUFFER(buffers[WORK_NORMS])),
                        error);
}

sartre_status art_scatter(struct projector *projector, int round, struct operand measured,
                          struct art_weighting weighting, struct operand volume,
                          struct update update, double largest, struct error *error)
{
    const struct shape *shape = &projector->shape;
    const struct ray_class rays = class_of(projector, round);
    const cl_mem *buffers = projector->buffers;
    const float scale = (float)scale_to_one(largest);
    /* A class has too few rays to fill a GPU. */
    const int items_a_ray = projector->store->device->info->is_cpu ? 1 : 32;
    return launch_plain(projector, KERNEL_SCATTER, ray_count(shape, rays), items_a_ray,
                        ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[WORK_VIEWS]), ARGUMENT(rays),
                                  ARGUMENT(update), ARGUMENT(scale), BUFFER(measured.buffer),
                                  ARGUMENT(measured.start), BUFFER(buffers[WORK_PARTIAL]),
                                  BUFFER(buffers[WORK_NORMS]), BUFFER(buffers[WORK_SQUARES]),
                                  BUFFER(volume.buffer), BUFFER(weighting.weights.buffer),
                                  BUFFER(weighting.pace.buffer)),
                        error);
}
