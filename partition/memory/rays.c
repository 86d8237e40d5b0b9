#include "partition/memory/rays.h"

#include "data/threads.h"

enum { MOST_VIEWS = 256 };

/* The buffer that rays pass through, and the bytes of it that a slab may use. */
struct route {
    struct conduit conduit;
    int64_t room;
};

static struct route route_of(const struct store *store, const struct layout *layout,
                             bool in_batches)
{
    return in_batches && layout->transit_bytes > 0
               ? (struct route){store->transit, layout->transit_bytes}
               : (struct route){scratch_conduit(store), layout->scratch_bytes};
}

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

/* The end of the steps from `first` on, within its subset, whose packets can travel as one copy. */
static int travel_with(const struct band_reading *job, int subset, int first, int64_t room)
{
    const int last = MIN(job->steps.end, job->layout->plan->schedule->subsets[subset].end);
    const int64_t *starts = &job->starts[first - job->steps.first];
    int count = 1;
    while (job->source.travels_in_batches && first + count < last &&
           4 * (starts[count + 1] - starts[0]) <= room)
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
            const struct route route = route_of(store, layout, source.travels_in_batches);
            if (index == sent.end) {
                sent = (struct span){index,
                                     travel_with(&job, subset, step, route.room) - job.steps.first};
                TRY(staging_upload(&store->staging, half, 4 * job.starts[index], route.conduit,
                                   4 * (job.starts[sent.end] - job.starts[index]), error));
            }
            const struct place packet = {route.conduit.buffer,
                                         4 * (job.starts[index] - job.starts[sent.first])};
            TRY(source.unpack(source.context, store, packet, band, operand.buffer, error));
            if (route.conduit.vacated && index + 1 == sent.end)
                TRY(device_mark(store->device, &store->transit.vacated, error));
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
    return store_reorder(store, (struct operand){.buffer = rays}, band, true, (float)job->factor,
                         packet, error);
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
    const struct route route = route_of(store, layout, true);
    const int64_t room = MIN(route.room, layout->staging_bytes);
    for (struct span steps = {all.first, all.first}; steps.end < all.end; steps.first = steps.end) {
        int64_t bytes = 0;
        if (route.conduit.vacated) /* the last copy may still be reading the buffer */
            TRY(outlet_drain(outlet, error));
        for (; steps.end < MIN(all.end, steps.first + MOST_VIEWS); steps.end++) {
            const struct box band = box_cut(layout_band(layout, subset, steps.end),
                                            layout->slab->bands[steps.end].counted);
            if (bytes + box_bytes(band) > room)
                break;
            TRY(store_reorder(store, rays, band, false, (float)outlet->factor,
                              (struct place){route.conduit.buffer, bytes}, error));
            bytes += box_bytes(band);
        }
        TRY(staging_download(&store->staging, !outlet->half, route.conduit, bytes, error));
        TRY(outlet_drain(outlet, error));
        *outlet = (struct ray_outlet){outlet->writer, outlet->factor, &store->staging,
                                      layout,         steps,          !outlet->half};
    }
    return SARTRE_OK;
}
