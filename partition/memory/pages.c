#include "partition/memory/pages.h"

#include "data/threads.h"
#include "partition/memory/arithmetic.h"

#include <stdlib.h>

static int64_t box_bytes(struct box box)
{
    return INT64_C(4) * box.nx * box.ny * box.depth;
}

static sartre_status reorder(struct store *store, struct operand operand, struct box box,
                             int inwards, float factor, struct place pages, struct error *error)
{
    const offset_t start = pages.offset / 4;
    box.origin += operand.start;
    const struct launch launch = {{box.nx, box.ny, divide_up(box.depth, REORDER_RUN)}, STORE_GROUP};
    return kernel_launch(store->device, &store->kernels[STORE_REORDER], launch,
                         ARGUMENTS(ARGUMENT(box), ARGUMENT(inwards), ARGUMENT(factor),
                                   BUFFER(operand.buffer), BUFFER(pages.buffer), ARGUMENT(start)),
                         error);
}

static sartre_status download(struct store *store, int half, struct operand operand, struct box box,
                              struct error *error)
{
    TRY(reorder(store, operand, box, false, 1, (struct place){store->scratch, 0}, error));
    return staging_download(&store->staging, half, store->device->queue, store->scratch,
                            box_bytes(box), error);
}

/* The slices of a box, cut into batches that fit the scratch buffer and the staging. */
struct batches {
    struct box all;
    int size, count;
    int below; /* the slices of the grid under the host's volume */
};

enum { MOST_SLICES = 2 * REORDER_RUN };

static struct batches batches_of(const struct layout *layout, struct box box,
                                 const struct grid *window)
{
    const int nz = layout->plan->matrices->grid.nz;
    box = box_window(box, nz, window);
    const int64_t room = MIN(layout->scratch_bytes, layout->staging_bytes);
    const int size = (int)MIN(room / (INT64_C(4) * box.nx * box.ny), MOST_SLICES);
    return (struct batches){box, size, divide_up(box.depth, size), (nz - window->nz) / 2};
}

static struct box batch_at(const struct batches *batches, int index)
{
    const int first = batches->all.first_z + index * batches->size;
    return box_cut(batches->all, (struct span){first, first + batches->size});
}

struct slice_reading {
    const struct page_reader *reader;
    int first;
    struct image pages;
};

static sartre_status read_slice(void *context, int page, struct error *error)
{
    const struct slice_reading *job = context;
    return job->reader->read(job->reader->context, job->first + page,
                             (struct span){0, job->pages.rows}, image_row(&job->pages, page, 0),
                             error);
}

sartre_status slab_load_slices(struct store *store, int slab, const struct array *array,
                               const struct page_reader *volume, struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const struct grid window = {volume->columns, volume->rows, .nz = volume->pages};
    const struct batches batches = batches_of(layout, layout_volume(layout, array), &window);
    struct operand operand;
    TRY(store_take(store, slab, array, 0, USE_CHANGE, &operand, error));
    for (int i = 0; i < batches.count; i++) {
        const struct box box = batch_at(&batches, i);
        struct slice_reading job = {
            volume,
            box.first_z - batches.below,
            {box.nx, box.ny, box.depth, store->staging.halves[i % 2].memory}};
        TRY(staging_await(&store->staging, i % 2, error));
        TRY(threads_try(box.depth, read_slice, &job, error));
        TRY(staging_upload(&store->staging, i % 2, 0, store->scratch, box_bytes(box), error));
        TRY(reorder(store, operand, box, true, 1, (struct place){store->scratch, 0}, error));
    }
    return SARTRE_OK;
}

sartre_status slab_save_slices(struct store *store, int slab, const struct array *array,
                               const struct grid *window, const struct page_writer *writer,
                               struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const struct batches batches =
        batches_of(layout, box_cut(layout_volume(layout, array), layout->slab->own), window);
    struct operand operand;
    TRY(store_take(store, slab, array, 0, USE_READ, &operand, error));
    for (int i = -1; i < batches.count; i++) {
        if (i + 1 < batches.count)
            TRY(download(store, (i + 1) % 2, operand, batch_at(&batches, i + 1), error));
        if (i < 0)
            continue;
        const struct box box = batch_at(&batches, i);
        const struct image pages = {box.nx, box.ny, box.depth, store->staging.halves[i % 2].memory};
        TRY(staging_await(&store->staging, i % 2, error));
        TRY(writer->put(writer->context, box.first_z - batches.below, &pages, error));
    }
    return SARTRE_OK;
}

sartre_status slab_export_slice(struct store *store, int slab, const struct array *array, int slice,
                                struct place to, struct error *error)
{
    const struct box box = layout_volume(&store->layouts[slab], array);
    struct operand operand;
    TRY(store_take(store, slab, array, 0, USE_READ, &operand, error));
    return reorder(store, operand, box_cut(box, (struct span){slice, slice + 1}), false, 1, to,
                   error);
}

enum { MOST_VIEWS = 256 };

/* Some steps of the schedule, whose packets threads read into one half of the staging. */
struct band_reading {
    const struct layout *layout;
    struct band_source source;
    struct span steps;
    float *half;
    int64_t starts[MOST_VIEWS + 1]; /* of the packets, in floats */
    double largest[MOST_VIEWS];
};

/* Moves on to as many of the next steps as fit. */
static void take_steps(struct band_reading *job)
{
    const struct layout *layout = job->layout;
    job->steps.first = job->steps.end;
    for (int i = 0; i < MOST_VIEWS && job->steps.end < layout->plan->schedule->view_count; i++) {
        const struct span rows = layout->slab->bands[job->steps.end].rows;
        job->starts[i + 1] =
            job->starts[i] +
            (span_count(rows) > 0 ? job->source.floats(job->source.context, rows) : 0);
        if (4 * job->starts[i + 1] > layout->staging_bytes)
            return;
        job->steps.end++;
    }
}

static sartre_status read_packet(void *context, int index, struct error *error)
{
    struct band_reading *job = context;
    const int step = job->steps.first + index;
    const struct span rows = job->layout->slab->bands[step].rows;
    job->largest[index] = 0;
    if (span_count(rows) == 0)
        return SARTRE_OK;
    return job->source.read(job->source.context, job->layout->plan->schedule->views[step], rows,
                            job->half + job->starts[index], &job->largest[index], error);
}

static bool is_in_transit(const struct band_reading *job)
{
    return job->source.travels_in_batches && job->layout->transit_bytes > 0;
}

/* Queues the copy of some packets, which count from the first of this half. */
static sartre_status send_packets(struct store *store, const struct band_reading *job, int half,
                                  struct span packets, struct error *error)
{
    const int64_t start = 4 * job->starts[packets.first],
                  bytes = 4 * job->starts[packets.end] - start;
    return is_in_transit(job)
               ? staging_upload_beside(&store->staging, half, start, store->transit_queue,
                                       store->unpacked, store->transit, bytes, error)
               : staging_upload(&store->staging, half, start, store->scratch, bytes, error);
}

/* The end of the steps from `first` on, within its subset, whose packets can travel as one copy. */
static int travel_with(const struct band_reading *job, int subset, int first)
{
    const int last = MIN(job->steps.end, job->layout->plan->schedule->subsets[subset].end);
    const int64_t *starts = &job->starts[first - job->steps.first];
    int count = 1;
    while (job->source.travels_in_batches && first + count < last &&
           4 * (starts[count + 1] - starts[0]) <=
               (is_in_transit(job) ? job->layout->transit_bytes : job->layout->scratch_bytes))
        count++;
    return first + count;
}

sartre_status slab_load_bands(struct store *store, const struct layout *layout,
                              struct band_source source, struct ray_target target,
                              struct error *error)
{
    const struct schedule *schedule = layout->plan->schedule;
    const int slab = (int)(layout->slab - layout->plan->slabs);
    struct band_reading job = {layout, .source = source};
    struct operand operand = {.buffer = target.buffer};
    double largest = 0;
    for (int half = 0, subset = 0; job.steps.end < schedule->view_count; half = !half) {
        take_steps(&job);
        job.half = store->staging.halves[half].memory;
        TRY(staging_await(&store->staging, half, error));
        TRY(threads_try(span_count(job.steps), read_packet, &job, error));
        struct span sent = {0}; /* the packets on the device, counted in this half */
        FOR_SPAN (step, job.steps) {
            const int index = step - job.steps.first;
            if (target.array)
                TRY(store_take(store, slab, target.array, subset, USE_CHANGE, &operand, error));
            struct box band = layout_band(layout, subset, step);
            band.origin += operand.start;
            if (index == sent.end) {
                sent = (struct span){index, travel_with(&job, subset, step) - job.steps.first};
                TRY(send_packets(store, &job, half, sent, error));
            }
            const struct place packet = {is_in_transit(&job) ? store->transit : store->scratch,
                                         4 * (job.starts[index] - job.starts[sent.first])};
            TRY(source.unpack(source.context, store, packet, band, operand.buffer, error));
            if (is_in_transit(&job) && index + 1 == sent.end)
                TRY(device_mark(store->device, &store->unpacked, error));
            largest = fmax(largest, job.largest[index]);
            if (step + 1 < schedule->subsets[subset].end)
                continue;
            TRY(target.arrived(target.context, subset++, largest, error));
            largest = 0;
        }
    }
    return SARTRE_OK;
}

/* A band_source whose packets are a reader's rows. */
struct plain_rows {
    const struct page_reader *reader;
    double factor;
};

static int64_t count_rows(const void *context, struct span rows)
{
    const struct plain_rows *job = context;
    return (int64_t)span_count(rows) * job->reader->columns;
}

static sartre_status read_rows(const void *context, int view, struct span rows, float *packet,
                               double *largest, struct error *error)
{
    const struct plain_rows *job = context;
    TRY(job->reader->read(job->reader->context, view, rows, packet, error));
    *largest = job->factor * magnitude_of(packet, count_rows(job, rows)).largest;
    return SARTRE_OK;
}

static sartre_status unpack_rows(const void *context, struct store *store, struct place packet,
                                 struct box band, cl_mem rays, struct error *error)
{
    const struct plain_rows *job = context;
    return reorder(store, (struct operand){.buffer = rays}, band, true, (float)job->factor, packet,
                   error);
}

sartre_status slab_load_rays(struct store *store, const struct layout *layout,
                             const struct page_reader *projections, double factor,
                             struct ray_target target, struct error *error)
{
    const struct plain_rows rows = {projections, factor};
    return slab_load_bands(store, layout,
                           (struct band_source){count_rows, read_rows, unpack_rows, &rows, true},
                           target, error);
}

static int64_t counted_floats(const struct layout *layout, int step)
{
    return (int64_t)span_count(layout->slab->bands[step].counted) * layout->plan->matrices->columns;
}

static sartre_status put_band(void *context, int index, struct error *error)
{
    const struct ray_outlet *outlet = context;
    const int step = outlet->steps.first + index;
    const float *values = outlet->staging->halves[outlet->half].memory;
    for (int earlier = outlet->steps.first; earlier < step; earlier++)
        values += counted_floats(outlet->layout, earlier);
    if (counted_floats(outlet->layout, step) == 0)
        return SARTRE_OK;
    return outlet->writer.put(outlet->writer.context, outlet->layout->plan->schedule->views[step],
                              outlet->layout->slab->bands[step].counted, values, error);
}

sartre_status outlet_drain(struct ray_outlet *outlet, struct error *error)
{
    if (span_count(outlet->steps) == 0)
        return SARTRE_OK;
    TRY(staging_await(outlet->staging, outlet->half, error));
    TRY(threads_try(span_count(outlet->steps), put_band, outlet, error));
    outlet->steps.first = outlet->steps.end;
    return SARTRE_OK;
}

sartre_status slab_save_rays(struct store *store, int slab, int subset, struct operand rays,
                             struct ray_outlet *outlet, struct error *error)
{
    const struct layout *layout = &store->layouts[slab];
    const struct span all = layout->plan->schedule->subsets[subset];
    const bool apart = layout->transit_bytes > 0;
    cl_mem buffer = apart ? store->transit : store->scratch;
    const int64_t room =
        MIN(apart ? layout->transit_bytes : layout->scratch_bytes, layout->staging_bytes);
    for (struct span steps = {all.first, all.first}; steps.end < all.end; steps.first = steps.end) {
        int64_t bytes = 0;
        if (apart) /* the last copy may still be reading the buffer */
            TRY(outlet_drain(outlet, error));
        for (; steps.end < MIN(all.end, steps.first + MOST_VIEWS); steps.end++) {
            const struct box band = box_cut(layout_band(layout, subset, steps.end),
                                            layout->slab->bands[steps.end].counted);
            if (bytes + box_bytes(band) > room)
                break;
            TRY(reorder(store, rays, band, false, (float)outlet->factor,
                        (struct place){buffer, bytes}, error));
            bytes += box_bytes(band);
        }
        TRY(staging_download(&store->staging, !outlet->half,
                             apart ? store->transit_queue : store->device->queue, buffer, bytes,
                             error));
        TRY(outlet_drain(outlet, error));
        *outlet = (struct ray_outlet){outlet->writer, outlet->factor, &store->staging,
                                      layout,         steps,          !outlet->half};
    }
    return SARTRE_OK;
}
