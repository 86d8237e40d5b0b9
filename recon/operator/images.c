#include "recon/operator/images.h"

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

static sartre_status put_rows(void *image, int view, struct span rows, const float *values,
                              struct error *error)
{
    (void)error;
    const struct image *to = image;
    memcpy(image_row(to, view, rows.first), values,
           sizeof *values * (size_t)span_count(rows) * (size_t)to->columns);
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
    memset(projections->values, 0, sizeof(float) * (size_t)image_count(projections));
    return operator_put_projections(op, MAX(-values.low, values.high),
                                    (struct row_writer){put_rows, projections}, error);
}

sartre_status operator_backproject(struct linear_operator *op, const struct image *projections,
                                   struct image *volume, struct error *error)
{
    for (int64_t i = 0; i < image_count(projections); i++)
        if (isinf(projections->values[i]))
            return REFUSE(error, "the projections have infinite values; NaN leaves a ray out");
    const struct page_reader views = reader_of(projections);
    const struct page_writer slices = writer_over(volume);
    TRY(array_axpby(op, 0, NULL, 0, &volume_array, error));
    TRY(operator_add_rays(op, &views, error));
    return operator_save_volume(op, &op->pair.matrices.grid, &slices, error);
}
