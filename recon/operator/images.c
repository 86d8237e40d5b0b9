#include "recon/operator/images.h"

#include "data/threads.h"
#include "recon/operator/transfer.h"
#include "recon/operator/vectors.h"

#include <string.h>

sartre_status operator_for_images(struct linear_operator **opened, const struct hardware *hardware,
                                  const struct geometry *geometry, const struct grid *grid,
                                  struct error *error)
{
    TRY(operator_plan(opened, hardware, geometry, grid, (struct demands){.passes_rays = true},
                      error));
    return operator_open(*opened, error);
}

/* An image whose pages are views, or else sinograms. */
struct rays {
    const struct image *image;
    bool are_sinograms;
};

static float *row_of(const struct rays *rays, int view, int row)
{
    return rays->are_sinograms ? image_row(rays->image, row, view)
                               : image_row(rays->image, view, row);
}

static sartre_status put_rows(void *context, int view, struct span rows, const float *values,
                              struct error *error)
{
    (void)error;
    const struct rays *rays = context;
    const int64_t columns = rays->image->columns;
    FOR_SPAN (row, rows)
        memcpy(row_of(rays, view, row), values + (row - rows.first) * columns,
               sizeof *values * (size_t)columns);
    return SARTRE_OK;
}

static sartre_status read_rows(const void *context, int view, struct span rows, float *values,
                               struct error *error)
{
    (void)error;
    const struct rays *rays = context;
    const int64_t columns = rays->image->columns;
    FOR_SPAN (row, rows)
        memcpy(values + (row - rows.first) * columns, row_of(rays, view, row),
               sizeof *values * (size_t)columns);
    return SARTRE_OK;
}

struct clearing {
    const struct plan *plan;
    struct rays rays;
};

/* Writes the zeros of the rows that miss the grid. */
static void clear_misses(void *context, int step)
{
    const struct clearing *job = context;
    const struct plan *plan = job->plan;
    for (int row = 0; row < plan->matrices->rows; row++) {
        bool hits = false;
        for (const struct slab *slab = plan->slabs; slab < plan->slabs + plan->slab_count; slab++)
            hits |= row >= slab->bands[step].counted.first && row < slab->bands[step].counted.end;
        if (!hits)
            memset(row_of(&job->rays, plan->schedule->views[step], row), 0,
                   sizeof(float) * (size_t)plan->matrices->columns);
    }
}

sartre_status operator_project(struct linear_operator *op, const struct image *volume,
                               struct image *projections, struct error *error)
{
    const struct page_reader slices = reader_of(volume);
    double largest = 0;
    TRY(operator_load(op, &volume_array, &slices, error));
    TRY(array_bound(op, &volume_array, &largest, error));
    if (isinf(largest))
        return REFUSE(error, "the volume has %lld values that are NaN or infinite; replace them",
                      (long long)(image_count(volume) - image_statistics(volume).finite));
    struct clearing job = {&op->pair.plan, {projections, op->takes_sinograms}};
    threads_each(op->pair.schedule.view_count, clear_misses, &job);
    return operator_put_projections(op, largest, (struct row_writer){put_rows, &job.rays}, error);
}

sartre_status operator_backproject(struct linear_operator *op, const struct image *projections,
                                   struct image *volume, struct error *error)
{
    const struct rays rays = {projections, op->takes_sinograms};
    const struct page_reader views = {projections->columns, op->pair.matrices.rows,
                                      op->pair.schedule.view_count, read_rows, .context = &rays};
    const struct page_writer slices = writer_over(volume);
    TRY(array_axpby(op, 0, NULL, 0, &volume_array, error));
    TRY(operator_add_rays(op, &views, error));
    return operator_save_volume(op, &op->pair.matrices.grid, &slices, 0, error);
}
