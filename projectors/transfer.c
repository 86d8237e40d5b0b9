/* A projector's traffic with the host: each slab takes and gives only its own rows and slices. */
#include "projectors/projector.h"

static sartre_status turn_rays(struct projector *projector, struct span steps, cl_int inwards,
                               struct error *error)
{
    const struct shape *shape = &projector->layout.shape;
    const cl_mem *buffers = projector->buffers;
    const double factor = projector->scale / projector->plan->frames->grid.voxel;
    const float scale = (float)(inwards ? factor : 1 / factor);
    const struct launch launch = {
        {(int64_t)shape->columns * shape->tallest_band, span_count(steps), 1},
        projector->layout.variant.group};
    return kernel_launch(projector->device, &projector->kernels[KERNEL_TURN_RAYS], launch,
                         ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]),
                                   ARGUMENT(steps.first), ARGUMENT(inwards), ARGUMENT(scale),
                                   BUFFER(buffers[BUFFER_PARTIAL]),
                                   BUFFER(buffers[BUFFER_MEASURED])),
                         error);
}

sartre_status projector_load_rays(struct projector *projector, const struct image *projections,
                                  const float *column_weights, struct error *error)
{
    const struct schedule *schedule = projector->plan->schedule;
    const int64_t row_bytes = INT64_C(4) * projections->columns;
    for (int column = 0; column < projections->columns; column++)
        projector->per_column[column] = column_weights ? column_weights[column] : 1;
    TRY(device_write(projector->device, projector->buffers[BUFFER_WEIGHTS], 0, row_bytes,
                     projector->per_column, error));

    for (int subset = 0; subset < schedule->subset_count; subset++) {
        FOR_SPAN (step, schedule->subsets[subset]) {
            const struct span rows = projector->slab->bands[step].rows;
            TRY(device_write(projector->device, projector->buffers[BUFFER_PARTIAL],
                             4 * projector->layout.views[step].partial_offset,
                             span_count(rows) * row_bytes,
                             image_row(projections, schedule->views[step], rows.first), error));
        }
        TRY(turn_rays(projector, schedule->subsets[subset], true, error));
    }
    return SARTRE_OK;
}

sartre_status projector_save_rays(struct projector *projector, int subset,
                                  struct image *projections, struct error *error)
{
    const struct schedule *schedule = projector->plan->schedule;
    const int64_t row_bytes = INT64_C(4) * projections->columns;
    TRY(turn_rays(projector, schedule->subsets[subset], false, error));
    FOR_SPAN (step, schedule->subsets[subset]) {
        const struct band *band = &projector->slab->bands[step];
        const int64_t offset = 4 * projector->layout.views[step].measured_offset +
                               (band->counted.first - band->rows.first) * row_bytes;
        TRY(device_read(projector->device, projector->buffers[BUFFER_MEASURED], offset,
                        span_count(band->counted) * row_bytes,
                        image_row(projections, schedule->views[step], band->counted.first), error));
    }
    return SARTRE_OK;
}

static sartre_status move_slices(struct projector *projector, const struct image *volume,
                                 cl_int inwards, struct error *error)
{
    const struct shape *shape = &projector->layout.shape;
    const cl_mem *buffers = projector->buffers;
    const int margin = (shape->nx - volume->columns) / 2, below = (shape->nz - volume->pages) / 2;
    const struct span slices =
        span_intersect(inwards ? projector->slab->slices : projector->slab->own,
                       (struct span){below, below + volume->pages});
    const int64_t page_bytes = INT64_C(4) * volume->columns * volume->rows;
    const int batch = (int)MIN(projector->layout.bytes[BUFFER_PARTIAL] / page_bytes, 32);
    const float scale = (float)(inwards ? projector->scale : 1 / projector->scale);
    const struct launch launch = {{volume->columns, volume->rows, 1},
                                  projector->layout.variant.group};

    for (int slice = slices.first; slice < slices.end; slice += batch) {
        const int first = slice - shape->first_slice, count = MIN(batch, slices.end - slice);
        float *pages = image_row(volume, slice - below, 0);
        if (inwards)
            TRY(device_write(projector->device, buffers[BUFFER_PARTIAL], 0, count * page_bytes,
                             pages, error));
        TRY(kernel_launch(projector->device, &projector->kernels[KERNEL_TURN_SLICES], launch,
                          ARGUMENTS(ARGUMENT(*shape), ARGUMENT(first), ARGUMENT(count),
                                    ARGUMENT(margin), ARGUMENT(inwards), ARGUMENT(scale),
                                    BUFFER(buffers[BUFFER_PARTIAL]), BUFFER(buffers[BUFFER_VOLUME]),
                                    BUFFER(buffers[BUFFER_MIRROR])),
                          error));
        if (!inwards)
            TRY(device_read(projector->device, buffers[BUFFER_PARTIAL], 0, count * page_bytes,
                            pages, error));
    }
    return SARTRE_OK;
}

sartre_status projector_load_volume(struct projector *projector, const struct image *volume,
                                    struct error *error)
{
    return move_slices(projector, volume, true, error);
}

sartre_status projector_save_volume(struct projector *projector, struct image *volume,
                                    struct error *error)
{
    return move_slices(projector, volume, false, error);
}
