/* Launches residual.cl: what becomes of a subset's projections once they are complete. */
#include "projectors/projector.h"

double scale_to_one(double largest)
{
    int exponent = 0;
    frexp(largest, &exponent);
    return ldexp(1, MIN(MAX(-exponent, -100), 100));
}

struct operand projector_partial(const struct projector *projector)
{
    return (struct operand){.buffer = projector->buffers[WORK_PARTIAL]};
}

sartre_status projector_find_residuals(struct projector *projector, struct span steps,
                                       struct operand measured, struct operand weights, int plain,
                                       double largest, struct error *error)
{
    const struct shape *shape = &projector->shape;
    const cl_mem *buffers = projector->buffers;
    const float scale = (float)scale_to_one(largest);
    return launch_plain(
        projector, KERNEL_RESIDUAL, (int64_t)shape->columns * shape->tallest_band, 1,
        ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[WORK_VIEWS]), ARGUMENT(steps.first),
                  ARGUMENT(steps.end), ARGUMENT(plain), ARGUMENT(scale), BUFFER(measured.buffer),
                  ARGUMENT(measured.start), BUFFER(weights.buffer), BUFFER(buffers[WORK_PARTIAL]),
                  BUFFER(buffers[WORK_SQUARES])),
        error);
}

sartre_status projector_keep(struct projector *projector, int subset, struct operand measured,
                             int subtracts, struct operand rays, struct error *error)
{
    const offset_t count = layout_subset_bytes(projector->layout, subset) / 4;
    return launch_plain(projector, KERNEL_KEEP, count, 1,
                        ARGUMENTS(ARGUMENT(count), ARGUMENT(subtracts), BUFFER(measured.buffer),
                                  ARGUMENT(measured.start),
                                  BUFFER(projector->buffers[WORK_PARTIAL]), BUFFER(rays.buffer),
                                  ARGUMENT(rays.start)),
                        error);
}

/* A total for each column passes through the scratch buffer and the staging. */
sartre_status projector_take_misfit(struct projector *projector, double largest, double *misfit,
                                    struct error *error)
{
    const struct shape *shape = &projector->shape;
    struct store *store = projector->store;
    float *totals = store->staging.halves[0].memory;
    TRY(launch_plain(projector, KERNEL_COLLECT, shape->columns, 1,
                     ARGUMENTS(ARGUMENT(*shape), BUFFER(projector->buffers[WORK_SQUARES]),
                               BUFFER(store->scratch)),
                     error));
    TRY(device_read(store->device, store->scratch, 0, INT64_C(4) * shape->columns, totals, error));
    *misfit = 0;
    for (int column = 0; column < shape->columns; column++)
        *misfit += totals[column] / pow(scale_to_one(largest), 2);
    return SARTRE_OK;
}
