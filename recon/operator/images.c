#include "recon/operator/images.h"

#include "data/threads.h"
#include "recon/operator/transfer.h"
#include "recon/operator/vectors.h"

#include <string.h>

sartre_status operator_for_images(struct linear_operator **opened, const struct hardware *hardware,
                                  const struct geometry *geometry, const struct grid *grid,
                                  struct error *error)
{
    TRY(operator_plan(opened, hardware, geometry, grid, (struct demands){0}, error));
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

static void clear_page(void *image, int page)
{
    const struct image *pages = image;
    memset(image_row(pages, page, 0), 0,
           sizeof(float) * (size_t)pages->rows * (size_t)pages->columns);
}

static sartre_status refuse_infinity(void *image, int page, struct error *error)
{
    const struct image *pages = image;
    if (isinf(
            magnitude_of(image_row(pages, page, 0), (int64_t)pages->rows * pages->columns).largest))
        return REFUSE(error, "the projections have infinite values; NaN leaves a ray out");
    return SARTRE_OK;
}

sartre_status operator_project(struct linear_operator *op, const struct image *volume,
                               struct image *projections, struct error *error)
{
    const struct statistics values = image_statistics(volume);
    if (values.finite < image_count(volume))
        return REFUSE(error, "the volume has %lld values that are NaN or infinite; replace them",
                      (long long)(image_count(volume) - values.finite));
    const struct page_reader slices = reader_of(volume);
    TRY(operator_load(op, &volume_array, &slices, error));
    threads_each(projections->pages, clear_page, projections);
    return operator_put_projections(
        op, MAX(-values.low, values.high),
        (struct row_writer){put_rows, &(struct rays){projections, op->takes_sinograms}}, error);
}

sartre_status operator_backproject(struct linear_operator *op, const struct image *projections,
                                   struct image *volume, struct error *error)
{
    TRY(threads_try(projections->pages, refuse_infinity, (void *)projections, error));
    const struct rays rays = {projections, op->takes_sinograms};
    const struct page_reader views = {projections->columns, op->pair.matrices.rows,
                                      op->pair.schedule.view_count, read_rows, .context = &rays};
    const struct page_writer slices = writer_over(volume);
    TRY(array_axpby(op, 0, NULL, 0, &volume_array, error));
    TRY(operator_add_rays(op, &views, error));
    return operator_save_volume(op, &op->pair.matrices.grid, &slices, false, error);
}
