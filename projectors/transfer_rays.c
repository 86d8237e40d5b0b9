/* A slab's detector rows, to and from the host. */
#include "data/threads.h"
#include "partition/memory/staging.h"
#include "projectors/launching.h"

#include <stdlib.h>

static sartre_status turn_rays(struct projector *projector, int subset, enum turn turn,
                               double factor, struct error *error)
{
    const struct shape *shape = &projector->layout->shape;
    const cl_mem *buffers = projector->buffers;
    const float scale = (float)factor;
    const int how = (int)turn;
    const struct span steps = projector->plan->schedule->subsets[subset];
    TRY(projector_hold_rays(projector, subset, turn == TURN_OUT ? USE_READ : USE_CHANGE, error));
    return projector_launch(projector, KERNEL_TURN_RAYS,
                            (int64_t)shape->columns * shape->tallest_band, span_count(steps),
                            ARGUMENTS(ARGUMENT(*shape), BUFFER(buffers[BUFFER_VIEWS]),
                                      ARGUMENT(steps.first), ARGUMENT(how), ARGUMENT(scale),
                                      BUFFER(buffers[BUFFER_PARTIAL]),
                                      BUFFER(buffers[BUFFER_MEASURED])),
                            error);
}

static double device_units(const struct projector *projector)
{
    return projector->scale / projector->plan->matrices->grid.voxel;
}

/* Some steps of the schedule, which threads read into one half of the staging memory. */
struct batch {
    struct projector *projector;
    const struct page_reader *reader;
    /* Takes a subset's rays, which are in BUFFER_PARTIAL as the host has them. */
    sartre_status (*arrived)(const struct batch *batch, int subset, struct error *error);
    struct update update;

    struct span steps;
    float *values;
    struct arrival {
        int64_t start; /* floats in all steps before */
        float largest;
    } * arrivals; /* [step], and one more */
};

/* In floats, from the start of the batch. */
static int64_t place_in(const struct batch *batch, int step)
{
    return batch->arrivals[step].start - batch->arrivals[batch->steps.first].start;
}

static double largest_in(const struct batch *batch, struct span steps)
{
    double largest = 0;
    FOR_SPAN (step, steps)
        largest = fmax(largest, batch->arrivals[step].largest);
    return largest;
}

static sartre_status read_band(void *context, int index, struct error *error)
{
    const struct batch *batch = context;
    const int step = batch->steps.first + index;
    const struct span rows = batch->projector->slab->bands[step].rows;
    if (span_count(rows) == 0)
        return SARTRE_OK;
    float *values = batch->values + place_in(batch, step), largest = 0;
    TRY(batch->reader->read(batch->reader->context, batch->projector->plan->schedule->views[step],
                            rows, values, error));
    for (int64_t i = 0; i < (int64_t)span_count(rows) * batch->reader->columns; i++)
        largest = fabsf(values[i]) > largest ? fabsf(values[i]) : largest;
    batch->arrivals[step].largest = largest;
    return SARTRE_OK;
}

static sartre_status pass_batches(struct batch batch, struct staging *staging, int64_t half_bytes,
                                  struct error *error)
{
    struct projector *projector = batch.projector;
    const struct schedule *schedule = projector->plan->schedule;
    for (int half = 0, subset = 0; batch.steps.end < schedule->view_count; half = !half) {
        batch.steps.first = batch.steps.end;
        while (batch.steps.end < schedule->view_count &&
               4 * place_in(&batch, batch.steps.end + 1) <= half_bytes)
            batch.steps.end++;
        batch.values = staging->halves[half].memory;
        TRY(staging_await(staging, half, error));
        TRY(threads_try(span_count(batch.steps), read_band, &batch, error));
        FOR_SPAN (step, batch.steps) {
            const int64_t start = place_in(&batch, step), end = place_in(&batch, step + 1);
            TRY(staging_upload(staging, half, 4 * start, projector->buffers[BUFFER_PARTIAL],
                               4 * projector->layout->views[step].partial_offset, 4 * (end - start),
                               error));
            if (step + 1 == schedule->subsets[subset].end)
                TRY(batch.arrived(&batch, subset++, error));
        }
    }
    return SARTRE_OK;
}

/* Enough views to keep the host's cores busy, within reason. */
int64_t projector_ray_staging(const struct layout *layout)
{
    const int64_t band_bytes = INT64_C(4) * layout->shape.columns * layout->shape.tallest_band;
    return MAX(band_bytes, MIN(32 * band_bytes, 256 << 20));
}

static sartre_status stream_rays(struct batch batch, double *largest, struct error *error)
{
    const struct slab *slab = batch.projector->slab;
    const struct span steps = {0, batch.reader->pages};
    const int64_t columns = batch.reader->columns;
    TRY(ALLOCATE(batch.arrivals, steps.end + 1, error));
    FOR_SPAN (step, steps)
        batch.arrivals[step + 1].start =
            batch.arrivals[step].start + columns * span_count(slab->bands[step].rows);
    const int64_t half_bytes = projector_ray_staging(batch.projector->layout);
    struct staging staging;
    sartre_status status = staging_create(&staging, batch.projector->device, half_bytes, error);
    if (status == SARTRE_OK)
        status = pass_batches(batch, &staging, half_bytes, error);
    staging_free(&staging);
    *largest = fmax(*largest, largest_in(&batch, steps));
    free(batch.arrivals);
    return status;
}

static sartre_status keep_subset(const struct batch *batch, int subset, struct error *error)
{
    struct projector *projector = batch->projector;
    return turn_rays(projector, subset, TURN_IN, device_units(projector), error);
}

sartre_status projector_load_rays(struct projector *projector,
                                  const struct page_reader *projections, double *largest,
                                  struct error *error)
{
    return stream_rays(
        (struct batch){.projector = projector, .reader = projections, .arrived = keep_subset},
        largest, error);
}

/* Each subset gets the scale that suits it, since none meets another but in float32. */
static sartre_status add_subset(const struct batch *batch, int subset, struct error *error)
{
    struct projector *projector = batch->projector;
    const struct plan *plan = projector->plan;
    const struct span steps = plan->schedule->subsets[subset];
    const double scale = projector_scale_for(largest_in(batch, steps));
    struct update update = batch->update;
    update.relax *= (float)(projector->scale / scale);
    TRY(turn_rays(projector, subset, TURN_IN, scale, error));
    if (plan->needs.ray_by_ray) {
        const int classes = classes_count(plan->classes);
        for (int round = steps.first * classes; round < steps.end * classes; round++)
            TRY(projector_scatter(projector, round, update, error));
        return SARTRE_OK;
    }
    TRY(turn_rays(projector, subset, TURN_TO_PARTIAL, 1, error));
    return projector_backproject(projector, subset, update, error);
}

sartre_status projector_add_rays(struct projector *projector, const struct page_reader *projections,
                                 enum rule rule, double factor, struct error *error)
{
    const struct batch batch = {.projector = projector,
                                .reader = projections,
                                .arrived = add_subset,
                                .update = {(float)factor, -INFINITY, INFINITY, (int)rule}};
    return stream_rays(batch, &(double){0}, error);
}

sartre_status projector_rescale(struct projector *projector, double largest, struct error *error)
{
    const struct schedule *schedule = projector->plan->schedule;
    const double factor = projector_scale_for(largest) / projector->scale;
    projector->scale *= factor;
    for (int subset = 0; subset < schedule->subset_count; subset++) {
        TRY(turn_rays(projector, subset, TURN_IN_PLACE, factor, error));
        /* Against a projection of zero, the misfit is the measured rays' own size. */
        TRY(device_fill(projector->device, projector->buffers[BUFFER_PARTIAL],
                        projector->layout->subset_bytes, 0, error));
        TRY(projector_find_residuals(projector, subset, error));
    }
    return SARTRE_OK;
}

sartre_status projector_save_rays(struct projector *projector, int subset,
                                  struct image *projections, struct error *error)
{
    const struct schedule *schedule = projector->plan->schedule;
    const int64_t row_bytes = INT64_C(4) * projections->columns;
    TRY(turn_rays(projector, subset, TURN_OUT, 1 / device_units(projector), error));
    FOR_SPAN (step, schedule->subsets[subset]) {
        const struct band *band = &projector->slab->bands[step];
        const int64_t offset = 4 * projector->layout->views[step].measured_offset +
                               (band->counted.first - band->rows.first) * row_bytes;
        TRY(device_read(projector->device, projector->buffers[BUFFER_MEASURED], offset,
                        span_count(band->counted) * row_bytes,
                        image_row(projections, schedule->views[step], band->counted.first), error));
    }
    return SARTRE_OK;
}
