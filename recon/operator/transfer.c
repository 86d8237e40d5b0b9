#include "recon/operator/transfer.h"

#include "partition/memory/slices.h"
#include "recon/operator/average.h"
#include "recon/operator/passes.h"
#include "recon/operator/ramp.h"

struct loading {
    const struct array *array;
    const struct page_reader *pages;
    double factor;
    double *largest; /* [worker] */
};

static sartre_status raise_largest(void *largest, int subset, double size, struct error *error)
{
    (void)subset, (void)error;
    *(double *)largest = fmax(*(double *)largest, size);
    return SARTRE_OK;
}

static sartre_status load_slab(struct linear_operator *op, struct store *store, int slab,
                               const void *context, struct error *error)
{
    const struct loading *job = context;
    if (job->array->kind == ARRAY_VOLUME)
        return slab_load_slices(store, slab, job->array, job->pages, error);
    const struct ray_target target = {job->array, NULL, raise_largest,
                                      &job->largest[op->pair.plan.slabs[slab].worker]};
    return slab_load_rays(store, &op->pair.layouts[slab], job->pages, job->factor, target, error);
}

sartre_status operator_load(struct linear_operator *op, const struct array *array,
                            const struct page_reader *pages, struct error *error)
{
    return operator_each_slab(op, load_slab,
                              &(struct loading){array, pages, 1, (double[MAX_WORKERS]){0}}, error);
}

sartre_status operator_load_measured(struct linear_operator *op,
                                     const struct page_reader *projections, double *energy,
                                     struct error *error)
{
    double largest[MAX_WORKERS] = {0};
    const struct loading job = {&measured_array, projections, 1 / op->pair.matrices.grid.voxel,
                                largest};
    TRY(operator_each_slab(op, load_slab, &job, error));
    FOR_SPAN (worker, op->local_workers)
        op->largest = fmax(op->largest, largest[worker]);
    ranks_combine(&op->hardware.ranks, MAX_DOUBLES, &op->largest, 1);
    return array_dot(op, &measured_array, &measured_array, energy, error);
}

struct dumping {
    const struct array *array;
    struct row_writer writer;
    int first; /* the slices that are being put */
    const struct image *pages;
};

static sartre_status put_slice(void *context, int page, struct error *error)
{
    const struct dumping *job = context;
    return job->writer.put(job->writer.context, job->first + page,
                           (struct span){0, job->pages->rows}, image_row(job->pages, page, 0),
                           error);
}

static sartre_status put_slices(void *context, int first, const struct image *pages,
                                struct error *error)
{
    const struct dumping *job = context;
    return threads_try(pages->pages, put_slice, &(struct dumping){NULL, job->writer, first, pages},
                       error);
}

static sartre_status dump_slab(struct linear_operator *op, struct store *store, int slab,
                               const void *context, struct error *error)
{
    struct dumping job = *(const struct dumping *)context;
    if (job.array->kind == ARRAY_VOLUME)
        return slab_save_slices(store, slab, job.array, &op->pair.matrices.grid,
                                &(struct page_writer){NULL, put_slices, &job}, error);
    struct ray_outlet outlet = {job.writer, .factor = 1};
    for (int subset = 0; subset < op->pair.schedule.subset_count; subset++) {
        struct operand rays;
        TRY(store_take(store, slab, job.array, subset, USE_READ, &rays, error));
        TRY(slab_save_rays(store, slab, subset, rays, &outlet, error));
    }
    return outlet_drain(&outlet, error);
}

sartre_status operator_dump(struct linear_operator *op, const struct array *array,
                            struct row_writer writer, struct error *error)
{
    return operator_each_slab(op, dump_slab, &(struct dumping){array, .writer = writer}, error);
}

sartre_status operator_save_volume(struct linear_operator *op, const struct grid *window,
                                   const struct page_writer *writer, int turns, struct error *error)
{
    const struct ranks *ranks = &op->hardware.ranks;
    const struct image shape = {window->nx, window->ny, window->nz, NULL};
    struct limits range;
    TRY(array_range(op, &volume_array, window, &range, error));
    const struct statistics values = {(float)range.low, (float)range.high, image_count(&shape)};
    TRY(writer->begin(writer->context, shape,
                      range.high < INFINITY ? values : (struct statistics){0}, error));
    turns = turns > 0 ? turns : ranks->others + 1;
    const int own_turn = ranks->rank % turns;
    for (int turn = 0; turn < turns; turn++) {
        for (int i = op->local_slabs.first; turn == own_turn && i < op->local_slabs.end; i++)
            TRY(slab_save_slices(op->pair.projectors[i].store, i, &volume_array, window, writer,
                                 error));
        ranks_meet(ranks);
    }
    return SARTRE_OK;
}

/* One slab's backprojection of rays that are not kept. Each subset gets the scale that suits it,
 * since none meets another but in float32. */
struct adding {
    struct linear_operator *op;
    struct projector *projector;
    int slab;
};

static sartre_status add_transpose(void *context, int subset, double largest, struct error *error)
{
    const struct adding *job = context;
    if (isinf(largest))
        return REFUSE(error, "the projections have infinite values; NaN leaves a ray out");
    return slab_add_transpose(job->op, job->slab, subset, projector_partial(job->projector),
                              job->op->pair.matrices.grid.voxel, &volume_array, largest, error);
}

static sartre_status add_rays(struct linear_operator *op, struct store *store, int slab,
                              const void *projections, struct error *error)
{
    struct adding job = {op, &op->pair.projectors[slab], slab};
    const struct ray_target target = {NULL, projector_partial(job.projector).buffer, add_transpose,
                                      &job};
    return slab_load_rays(store, job.projector->layout, projections, 1, target, error);
}

sartre_status operator_add_rays(struct linear_operator *op, const struct page_reader *projections,
                                struct error *error)
{
    TRY(operator_each_slab(op, add_rays, projections, error));
    return slices_sum(op, &volume_array, error);
}

static sartre_status add_weighted(void *context, int subset, double largest, struct error *error)
{
    const struct adding *job = context;
    struct operand volume;
    TRY(device_catch_up(job->projector->store->device, error));
    TRY(store_take(job->projector->store, job->slab, &volume_array, 0, USE_CHANGE, &volume, error));
    return job->projector->variant->back(
        job->projector, subset, projector_partial(job->projector), volume,
        (struct update){1, -INFINITY, INFINITY, RULE_FILTERED}, largest, error);
}

static sartre_status add_filtered_slab(struct linear_operator *op, struct store *store, int slab,
                                       const struct ramp *ramp, struct error *error)
{
    const bool second = op->second.projectors;
    struct adding job = {op, &(second ? &op->second : &op->pair)->projectors[slab], slab};
    sartre_status status = second ? projector_open(job.projector, store, error) : SARTRE_OK;
    const struct ray_target target = {NULL, projector_partial(job.projector).buffer, add_weighted,
                                      &job};
    if (status == SARTRE_OK)
        status = slab_load_bands(store, job.projector->layout, ramp_source(ramp), target, error);
    if (second) {
        device_drain(store->device); /* so that its memory is free for the next slab's */
        projector_close(job.projector);
    }
    return status;
}

static sartre_status add_filtered(void *context, int worker, struct error *error)
{
    struct linear_operator *op = context;
    struct store *store = &op->stores[worker];
    struct ramp ramp = ramp_plan(op->demands.filtering, store->device->info, op->hardware.kernels);
    sartre_status status = ramp_open(&ramp, store, error);
    for (int slab = store->slabs.first; slab < store->slabs.end && status == SARTRE_OK; slab++)
        status = add_filtered_slab(op, store, slab, &ramp, error);
    ramp_close(&ramp, store);
    return status;
}

sartre_status operator_add_filtered(struct linear_operator *op, struct error *error)
{
    return workers_run(&op->workers, add_filtered, op, error);
}

struct projecting {
    struct linear_operator *op;
    double largest;
    struct row_writer writer;
};

static sartre_status project_and_put(void *context, int worker, struct error *error)
{
    const struct projecting *job = context;
    struct linear_operator *op = job->op;
    struct ray_outlet outlet = {job->writer, .factor = op->pair.matrices.grid.voxel};
    for (int subset = 0; subset < op->pair.schedule.subset_count; subset++) {
        TRY(worker_project(op, worker, subset, &volume_array, job->largest, error));
        FOR_SPAN (slab, op->stores[worker].slabs)
            TRY(slab_save_rays(&op->stores[worker], slab, subset,
                               projector_partial(&op->pair.projectors[slab]), &outlet, error));
    }
    return outlet_drain(&outlet, error);
}

sartre_status operator_put_projections(struct linear_operator *op, double largest,
                                       struct row_writer writer, struct error *error)
{
    return workers_run(&op->workers, project_and_put, &(struct projecting){op, largest, writer},
                       error);
}
