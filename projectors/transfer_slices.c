/* A slab's slices, to and from the host. They pass through BUFFER_PARTIAL, a batch at a time. */
#include "data/threads.h"
#include "partition/memory/staging.h"
#include "projectors/launching.h"

/* A slab's part of a volume that is the middle of the grid. */
struct window {
    enum buffer array;
    int margin, below;  /* voxels of the grid beside and below the volume */
    struct span slices; /* of the grid */
    int batch;
    int64_t page_bytes;
};

enum { MOST_PAGES = 16 };

int64_t projector_slice_staging(const struct layout *layout)
{
    const struct shape *shape = &layout->shape;
    return MIN(layout->bytes[BUFFER_PARTIAL], INT64_C(4) * shape->nx * shape->ny * MOST_PAGES);
}

static struct window window_of(const struct projector *projector, enum buffer array,
                               struct span slices, const struct image *volume)
{
    const struct shape *shape = &projector->layout->shape;
    const int below = (shape->nz - volume->pages) / 2;
    const int64_t page_bytes = INT64_C(4) * volume->columns * volume->rows;
    return (struct window){
        array,
        (shape->nx - volume->columns) / 2,
        below,
        span_intersect(slices, (struct span){below, below + volume->pages}),
        (int)MIN(projector->layout->bytes[BUFFER_PARTIAL] / page_bytes, MOST_PAGES),
        page_bytes};
}

static bool is_flow(enum buffer array)
{
    return array >= BUFFER_FLOW_X && array <= BUFFER_FLOW_Z;
}

/* A flow has no padding, and starts a slice below the slab's own (see smooth.cl). */
static struct shape shape_of(const struct projector *projector, enum buffer array)
{
    struct shape shape = projector->layout->shape;
    if (is_flow(array)) {
        shape.origin = 0;
        shape.first_slice = projector->slab->own.first - 1;
        shape.depth = shape.x_stride = projector->slab->own.end - shape.first_slice;
        shape.y_stride = shape.nx * shape.x_stride;
    }
    return shape;
}

static sartre_status turn_slices(struct projector *projector, struct window window, int slice,
                                 int count, enum turn turn, struct error *error)
{
    const struct shape shape = shape_of(projector, window.array);
    const cl_mem *buffers = projector->buffers;
    const bool inwards = turn == TURN_IN;
    const int first = slice - shape.first_slice;
    const int how = inwards && window.array != BUFFER_VOLUME ? TURN_IN_UNMIRRORED : (int)turn;
    const float scale = (float)(inwards ? projector->scale : 1 / projector->scale);
    TRY(projector_hold(projector, window.array, inwards ? USE_CHANGE : USE_READ, error));
    return projector_launch(
        projector, KERNEL_TURN_SLICES, shape.nx - 2 * window.margin, shape.ny - 2 * window.margin,
        ARGUMENTS(ARGUMENT(shape), ARGUMENT(first), ARGUMENT(count), ARGUMENT(window.margin),
                  ARGUMENT(how), ARGUMENT(scale), BUFFER(buffers[BUFFER_PARTIAL]),
                  BUFFER(buffers[window.array]), BUFFER(buffers[BUFFER_MIRROR])),
        error);
}

struct batch {
    const struct page_reader *reader;
    int first;
    struct image pages;
};

static sartre_status read_page(void *context, int page, struct error *error)
{
    const struct batch *batch = context;
    return batch->reader->read(batch->reader->context, batch->first + page,
                               (struct span){0, batch->pages.rows},
                               image_row(&batch->pages, page, 0), error);
}

/* Threads read one batch while the device takes the last. */
static sartre_status take_slices(struct projector *projector, struct window window,
                                 struct batch batch, struct staging *staging, struct error *error)
{
    int half = 0;
    for (int slice = window.slices.first; slice < window.slices.end;
         slice += window.batch, half = !half) {
        const int count = MIN(window.batch, window.slices.end - slice);
        batch.first = slice - window.below;
        batch.pages.values = staging->halves[half].memory;
        TRY(staging_await(staging, half, error));
        TRY(threads_try(count, read_page, &batch, error));
        TRY(staging_upload(staging, half, 0, projector->buffers[BUFFER_PARTIAL], 0,
                           count * window.page_bytes, error));
        TRY(turn_slices(projector, window, slice, count, TURN_IN, error));
    }
    return SARTRE_OK;
}

sartre_status projector_load_slices(struct projector *projector, enum buffer array,
                                    const struct page_reader *volume, struct error *error)
{
    const struct shape shape = shape_of(projector, array);
    const struct batch batch = {volume, 0, {volume->columns, volume->rows, volume->pages, NULL}};
    const struct window window =
        window_of(projector, array,
                  (struct span){shape.first_slice, shape.first_slice + shape.depth}, &batch.pages);
    struct staging staging;
    sartre_status status =
        staging_create(&staging, projector->device, window.batch * window.page_bytes, error);
    if (status == SARTRE_OK)
        status = take_slices(projector, window, batch, &staging, error);
    staging_free(&staging);
    return status;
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
    const struct window window = window_of(projector, BUFFER_VOLUME, projector->slab->own, shape);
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

sartre_status projector_save_slices(struct projector *projector, enum buffer array,
                                    const struct image *shape, const struct page_writer *writer,
                                    struct error *error)
{
    const struct window window = window_of(projector, array, projector->slab->own, shape);
    struct staging staging;
    sartre_status status =
        staging_create(&staging, projector->device, window.batch * window.page_bytes, error);
    if (status == SARTRE_OK)
        status = stream_slices(projector, window, *shape, &staging, writer, error);
    staging_free(&staging);
    return status;
}
