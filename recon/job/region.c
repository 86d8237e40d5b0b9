#include "recon/job/region.h"

#include <string.h>

sartre_status region_place(struct grid_region *region, const double middle[2], int width,
                           bool on_axis, struct geometry *geometry, struct grid *grid,
                           struct error *error)
{
    const double field = geometry->columns * geometry_pitch(geometry).column;
    if (hypot(middle[0], middle[1]) > field)
        return REFUSE(error,
                      "--origin %g,%g is outside the field, which is about %.4g wide; give it in "
                      "the unit of --pixel, from the axis",
                      middle[0], middle[1], field);
    int *const sizes[] = {&grid->nx, &grid->ny}, *const firsts[] = {&region->column, &region->row};
    for (int i = 0; i < 2; i++) {
        const double voxel = i ? -grid->voxel : grid->voxel; /* rows count down y */
        const double shift = middle[i] / voxel, own = *sizes[i];
        const double size = on_axis ? fmax(width, own + 2 * ceil(fabs(shift) - 1e-6)) : own;
        if (size > MAX_DIMENSION)
            return REFUSE(error, "--origin is too many voxels from the axis; raise --voxel");
        *sizes[i] = (int)size;
        *firsts[i] = on_axis ? (int)lround((size - own) / 2 + shift) : 0;
        const double rest = (size - own) / 2 + shift - *firsts[i];
        geometry->middle[i] = fabs(rest) < 1e-6 ? 0 : rest * voxel;
    }
    geometry->whole_width = on_axis ? 0 : width * grid->voxel;
    return SARTRE_OK;
}

static sartre_status begin_region(void *context, struct image shape, struct statistics values,
                                  struct error *error)
{
    const struct grid_region *region = context;
    TRY(writer_check_finite(shape, values, error));
    shape.columns = region->grid.nx;
    shape.rows = region->grid.ny;
    values.finite = image_count(&shape);
    return region->to.begin(region->to.context, shape, values, error);
}

static sartre_status put_region(void *context, int first, const struct image *pages,
                                struct error *error)
{
    const struct grid_region *region = context;
    const struct grid *grid = &region->grid;
    if (pages->columns == grid->nx && pages->rows == grid->ny)
        return region->to.put(region->to.context, first, pages, error);
    struct image kept;
    TRY(image_create(&kept, grid->nx, grid->ny, pages->pages, error));
    for (int page = 0; page < kept.pages; page++)
        for (int row = 0; row < kept.rows; row++)
            memcpy(image_row(&kept, page, row),
                   image_row(pages, page, region->row + row) + region->column,
                   sizeof *kept.values * (size_t)kept.columns);
    const sartre_status status = region->to.put(region->to.context, first, &kept, error);
    image_free(&kept);
    return status;
}

struct page_writer region_writer(struct grid_region *region, struct page_writer to)
{
    region->to = to;
    return (struct page_writer){begin_region, put_region, region};
}

static sartre_status read_region(const void *context, int page, struct span rows, float *values,
                                 struct error *error)
{
    const struct grid_region *region = context;
    const struct page_reader *from = &region->from;
    const int64_t columns = region->columns;
    memset(values, 0, sizeof *values * (size_t)(columns * span_count(rows)));
    const struct span own =
        span_intersect((struct span){rows.first - region->row, rows.end - region->row},
                       (struct span){0, from->rows});
    if (span_count(own) == 0)
        return SARTRE_OK;
    struct image kept;
    TRY(image_create(&kept, from->columns, span_count(own), 1, error));
    const sartre_status status = from->read(from->context, page, own, kept.values, error);
    FOR_SPAN (row, own)
        memcpy(values + (row + region->row - rows.first) * columns + region->column,
               image_row(&kept, 0, row - own.first), sizeof *values * (size_t)kept.columns);
    image_free(&kept);
    return status;
}

struct page_reader region_reader(struct grid_region *region, const struct grid *grid,
                                 struct page_reader from)
{
    region->from = from;
    region->columns = grid->nx;
    return (struct page_reader){grid->nx, grid->ny, grid->nz, read_region, region, from.memory};
}
