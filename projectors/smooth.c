/* Launches smooth.cl. */
#include "projectors/launching.h"

sartre_status projector_export_slice(struct projector *projector, enum side side, struct place to,
                                     struct error *error)
{
    if (!to.buffer)
        return SARTRE_OK;
    const struct shape *shape = &projector->layout->shape;
    const struct span own = projector->slab->own;
    const int slice = side == SIDE_BELOW ? own.first : own.end - 1;
    const offset_t start = to.offset / 4;
    TRY(projector_hold(projector, BUFFER_VOLUME, USE_READ, error));
    return projector_launch(projector, KERNEL_EXPORT_SLICE, shape->nx, shape->ny,
                            ARGUMENTS(ARGUMENT(*shape), ARGUMENT(slice),
                                      BUFFER(projector->buffers[BUFFER_VOLUME]), ARGUMENT(start),
                                      BUFFER(to.buffer)),
                            error);
}

static sartre_status launch_on_flow(struct projector *projector, int kernel,
                                    const struct argument *arguments, struct error *error)
{
    const struct shape *shape = &projector->layout->shape;
    const bool steepens = kernel == KERNEL_STEEPEN_FLOW;
    TRY(projector_hold(projector, BUFFER_VOLUME, steepens ? USE_READ : USE_CHANGE, error));
    for (enum buffer flow = BUFFER_FLOW_X; flow <= BUFFER_FLOW_Z; flow++)
        TRY(projector_hold(projector, flow, steepens ? USE_CHANGE : USE_READ, error));
    return projector_launch(projector, kernel,
                            (int64_t)shape->nx * (span_count(projector->slab->own) + 1), shape->ny,
                            arguments, error);
}

sartre_status projector_steepen_flow(struct projector *projector, double weight, struct place below,
                                     struct place above, struct error *error)
{
    const struct span own = projector->slab->own;
    const struct smoothing job = {below.offset / 4,
                                  above.offset / 4,
                                  own.first,
                                  own.end,
                                  (float)(weight * projector->scale),
                                  0};
    const cl_mem *buffers = projector->buffers;
    cl_mem halos = below.buffer ? below.buffer : above.buffer;
    return launch_on_flow(projector, KERNEL_STEEPEN_FLOW,
                          ARGUMENTS(ARGUMENT(projector->layout->shape), ARGUMENT(job),
                                    BUFFER(buffers[BUFFER_VOLUME]), BUFFER(halos),
                                    BUFFER(buffers[BUFFER_FLOW_X]), BUFFER(buffers[BUFFER_FLOW_Y]),
                                    BUFFER(buffers[BUFFER_FLOW_Z])),
                          error);
}

sartre_status projector_apply_flow(struct projector *projector, struct update limits,
                                   struct error *error)
{
    const struct smoothing job = {.first = projector->slab->own.first,
                                  .end = projector->slab->own.end};
    const cl_mem *buffers = projector->buffers;
    limits = projector_scaled(projector, limits);
    TRY(projector_hold(projector, BUFFER_ROUGH, USE_READ, error));
    return launch_on_flow(projector, KERNEL_APPLY_FLOW,
                          ARGUMENTS(ARGUMENT(projector->layout->shape), ARGUMENT(job),
                                    ARGUMENT(limits), BUFFER(buffers[BUFFER_ROUGH]),
                                    BUFFER(buffers[BUFFER_FLOW_X]), BUFFER(buffers[BUFFER_FLOW_Y]),
                                    BUFFER(buffers[BUFFER_FLOW_Z]), BUFFER(buffers[BUFFER_VOLUME]),
                                    BUFFER(buffers[BUFFER_MIRROR])),
                          error);
}
