/* A slab's slices, to and from the host. They pass through BUFFER_PARTIAL, a batch at a time. */
#include "partition/staging.h"
#include "projectors/projector.h"

/* A slab's part of a volume that is the middle of the grid. */
struct window {
    int margin, below;  /* voxels of the grid beside and below the volume */
    struct span slices; /* of the grid */
    int batch;
    int64_t page_bytes;
};

static struct window window_of(const struct projector *projector, struct span slices,
                               const struct image *volume)
{
    const struct shape *shape = &projector->layout->shape;
    const int below = (shape->nz - volume->pages) / 2;
    const int64_t page_bytes = INT64_C(4) * volume->columns * volume->rows;
    return (struct window){(shape->nx - volume->columns) / 2, below,
                           span_intersect(slices, (struct span){below, below + volume->pages}),
                           (int)MIN(projector->layout->bytes[BUFFER_PARTIAL] / page_bytes, 16),
                           page_bytes};
}

static sartre_status turn_slices(struct projector *projector, struct window window, int slice,
                                 int count, enum turn turn, struct error *error)
{
    const struct shape *shape = &projector->layout->shape;
    const cl_mem *buffers = projector->buffers;
    const int first = slice - shape->first_slice, how = (int)turn;
    const float scale = (float)(turn == TURN_IN ? projector->scale : 1 / projector->scale);
    TRY(projector_hold(projector, BUFFER_VOLUME, turn == TURN_IN ? USE_CHANGE : USE_READ, error));
    return projector_launch(
        projector, KERNEL_TURN_SLICES, shape->nx - 2 * window.margin, shape->ny - 2 * window.margin,
        ARGUMENTS(ARGUMENT(*shape), ARGUMENT(first), ARGUMENT(count), ARGUMENT(window.margin),
                  ARGUMENT(how), ARGUMENT(scale), BUFFER(buffers[BUFFER_PARTIAL]),
                  BUFFER(buffers[BUFFER_VOLUME]), BUFFER(buffers[BUFFER_MIRROR])),
        error);
}

sartre_status projector_load_volume(struct projector *projector, const struct image *volume,
                                    struct error *error)
{
    const struct window window = window_of(projector, projector->slab->slices, volume);
    for (int slice = window.slices.first; slice < window.slices.end; slice += window.batch) {
        const int count = MIN(window.batch, window.slices.end - slice);
        TRY(device_write(projector->device, projector->buffers[BUFFER_PARTIAL], 0,
                         count * window.page_bytes, image_row(volume, slice - window.below, 0),
                         error));
        TRY(turn_slices(projector, window, slice, count, TURN_IN, error));
    }
    return SARTRE_OK;
}

static sartre_status read_extremes(struct projector *projector, struct window window,
                                   const struct image *extremes, struct error *error)
{
    for (int page = 0; page < 2; page++) {
        TRY(turn_slices(projector, window, window.slices.first, span_count(window.slices),
                        page ? TURN_HIGHEST : TURN_LOWEST, error));
        TRY(device_read(projector->device, projector->buffers[BUFFER_PARTIAL], 0, window.page_bytes,
                        image_row(extremes, page, 0), error));
    }
    return SARTRE_OK;
}

sartre_status projector_survey(struct projector *projector, const struct image *shape,
                               struct statistics *values, struct error *error)
{
    const struct window window = window_of(projector, projector->slab->own, shape);
    if (span_count(window.slices) == 0)
        return SARTRE_OK;
    struct image extremes;
    TRY(image_create(&extremes, shape->columns, shape->rows, 2, error));
    const sartre_status status = read_extremes(projector, window, &extremes, error);
    struct statistics own = image_statistics(&extremes);
    own.finite = own.finite / 2 * span_count(window.slices);
    *values = statistics_merge(*values, own);
    image_free(&extremes);
    return status;
}

/* The writer takes one batch while the device makes and copies the next. */
static sartre_status stream_slices(struct projector *projector, struct window window,
                                   struct image pages, struct staging *staging,
                                   const struct page_writer *writer, struct error *error)
{
    const int batches = divide_up(span_count(window.slices), window.batch);
    for (int i = 0; i <= batches; i++) {
        const int next = window.slices.first + i * window.batch, last = next - window.batch;
        const int count = MIN(window.batch, window.slices.end - next);
        if (i < batches) {
            TRY(turn_slices(projector, window, next, count, TURN_OUT, error));
            TRY(staging_download(staging, i % 2, projector->buffers[BUFFER_PARTIAL],
                                 count * window.page_bytes, error));
        }
        if (i > 0) {
            TRY(staging_await(staging, (i - 1) % 2, error));
            pages.pages = MIN(window.batch, window.slices.end - last);
            pages.values = staging->halves[(i - 1) % 2].memory;
            TRY(writer->put(writer->context, last - window.below, &pages, error));
        }
    }
    return SARTRE_OK;
}

sartre_status projector_save_volume(struct projector *projector, const struct image *shape,
                                    const struct page_writer *writer, struct error *error)
{
    const struct window window = window_of(projector, projector->slab->own, shape);
    struct staging staging;
    sartre_status status =
        staging_create(&staging, projector->device, window.batch * window.page_bytes, error);
    if (status == SARTRE_OK)
        status = stream_slices(projector, window, *shape, &staging, writer, error);
    staging_free(&staging);
    return status;
}
