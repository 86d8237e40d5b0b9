/* Launches kaczmarz.cl. */
#include "projectors/launching.h"

static struct ray_class class_of(const struct projector *projector, int round)
{
    const struct classes classes = projector->plan->classes;
    const int step = round / classes_count(classes), index = round % classes_count(classes);
    const struct span rows = class_rows(classes, index, projector->slab->bands[step].rows);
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

sartre_status projector_gather(struct projector *projector, int round, struct error *error)
{
    const struct shape *shape = &projector->layout->shape;
    const struct ray_class rays = class_of(projector, round);
    const cl_mem *buffers = projector->buffers;
    TRY(projector_hold(projector, BUFFER_VOLUME, USE_READ, error));
    return projector_launch(projector, KERNEL_GATHER, ray_count(shape, rays), 1,
                            ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]),
                                      ARGUMENT(rays), BUFFER(buffers[BUFFER_VOLUME]),
                                      BUFFER(buffers[BUFFER_PARTIAL]),
                                      BUFFER(buffers[BUFFER_STAGED])),
                            error);
}

sartre_status projector_scatter(struct projector *projector, int round, struct update update,
                                struct error *error)
{
    const struct shape *shape = &projector->layout->shape;
    const struct ray_class rays = class_of(projector, round);
    const cl_mem *buffers = projector->buffers;
    /* A class has too few rays to fill a GPU. */
    const int items_a_ray = projector->device->info->is_cpu ? 1 : 32;
    update = projector_scaled(projector, update);
    TRY(projector_hold(projector, BUFFER_VOLUME, USE_CHANGE, error));
    TRY(projector_hold_rays(projector, rays.step, USE_READ, error));
    return projector_launch(
        projector, KERNEL_SCATTER, ray_count(shape, rays), items_a_ray,
        ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]), ARGUMENT(rays), ARGUMENT(update),
                  BUFFER(buffers[BUFFER_MEASURED]), BUFFER(buffers[BUFFER_PARTIAL]),
                  BUFFER(buffers[BUFFER_STAGED]), BUFFER(buffers[BUFFER_SQUARES]),
                  BUFFER(buffers[BUFFER_VOLUME])),
        error);
}
